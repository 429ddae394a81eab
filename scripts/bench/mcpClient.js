import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, environment } from "./measure.js";

export async function connectMcpClient(flags, env = {}) {
  const client = new Client({ name: "bench", version: "0" });
  const server = {
    command: process.execPath,
    args: [CLI, "mcp", ...flags],
    env: { ...environment, ...env },
    stderr: "ignore",
  };
  await client.connect(new StdioClientTransport(server));
  return {
    async call(name, args = {}) {
      const { isError, content } = await client.callTool({ name, arguments: args });
      if (isError) throw new Error(`${name}: ${content[0].text}`);
    },
    close: () => client.close(),
  };
}
