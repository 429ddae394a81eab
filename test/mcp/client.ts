import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { CLI, createEnvironment } from "../support/cli.ts";

/** The SDK's real client, connected to the built program for the length of a test. */
export async function connectMcpClient(flags = [], env = {}, clientOptions = {}) {
  const client = new Client({ name: "test", version: "1" }, clientOptions);
  const server = {
    command: process.execPath,
    args: [CLI, "mcp", ...flags],
    env: createEnvironment(env),
    stderr: "ignore",
  };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());

  const createToolCaller = (isError) => async (name, args, options) => {
    const result = await client.callTool({ name, arguments: args }, options);
    const [{ text }] = result.content;
    expect(result.isError ?? false, text).toBe(isError);
    return text;
  };
  return { client, callTool: createToolCaller(false), getToolError: createToolCaller(true) };
}
