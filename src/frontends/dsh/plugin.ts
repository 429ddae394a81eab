// The plugin's entry point in the DSH host. An uncaught error would terminate DSH, so errors become responses.

import { formatEnglish } from "../../i18n/english.ts";
import { describeError } from "../../shared/errors.ts";
import { formatToolError } from "../agent/toolErrors.ts";
import type { Backend } from "./backend.ts";
import { addRoutes, type Harness } from "./harness.ts";
import { loadPanelTranslator, toPanelFailure } from "./panelMessages.ts";
import { createToolDefinition, TOOL_NAMES } from "./tool.ts";

export const name = "dsweb";
export const inject = ["tools"];

// biome-ignore lint/suspicious/noConsole: without routes, DSH's terminal is the only place to show an error
const logError = (error: unknown): void => console.error(`dsweb: ${formatEnglish(describeError(error))}`);

function createFailedBackend(error: unknown): Backend {
  logError(error);
  return {
    callTool: () => Promise.reject(new Error(formatToolError(error, TOOL_NAMES))),
    handleRequest: async (_route, query) => ({ failure: toPanelFailure(error, await loadPanelTranslator(query)) }),
    async close() {},
  };
}

async function loadBackend(config: unknown): Promise<Backend> {
  (await import("../../browser/guard/selfCheck.ts")).runSelfCheck();
  return (await import("./backend.ts")).createBackend(config);
}

export function apply(ctx: Harness, config?: unknown): void {
  const backend = loadBackend(config).catch(createFailedBackend);
  try {
    ctx.effect(() => async () => (await backend).close().catch(logError));
    addRoutes(ctx, async (route, query, signal) => (await backend).handleRequest(route, query, signal), logError);
    const tool = createToolDefinition(async (args, execution) => (await backend).callTool(args, execution?.signal));
    ctx.effect(() => ctx.tools.register(tool));
  } catch (error) {
    logError(error);
  }
}
