import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { msg } from "../../../i18n/msg.ts";
import { AgentSession } from "../../agent/session.ts";
import { createServer } from "../../mcp/server.ts";
import type { CommandInput } from "../commandTable.ts";
import { getSourceOptions } from "../flagValues.ts";
import { printStderr } from "../terminal.ts";

/** Resolves when the client closes stdin or stdout, or when `signal` aborts. */
function waitForDisconnect(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    process.stdin.once("end", resolve).once("close", resolve);
    process.stdout.once("error", resolve);
    signal.addEventListener("abort", resolve);
  });
}

export async function runCommand({ flags, reporter, signal }: CommandInput): Promise<void> {
  const session = new AgentSession({ ...getSourceOptions(flags), interactive: false }, reporter);
  if (process.stdin.isTTY) printStderr(msg("mcp.forAgents"));
  const connection = serveStdio(() => createServer(session), { onerror: (error) => reporter.debug(error.message) });
  await waitForDisconnect(signal);
  await connection.close();
  await session.close();
}
