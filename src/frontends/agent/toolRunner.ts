import { z } from "zod";
import { formatEnglish } from "../../i18n/english.ts";
import type { Msg } from "../../i18n/msg.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { formatCount } from "../../shared/text.ts";
import { splitIntoPages } from "./pages.ts";
import type { AgentSession } from "./session.ts";
import { createUsageError, formatToolError } from "./toolErrors.ts";
import {
  ARGUMENTS,
  type ArgumentName,
  TOOL_SPECS,
  type ToolArguments,
  type ToolId,
  type ToolNames,
} from "./toolSpecs.ts";
import { TOOLS } from "./tools.ts";

interface PagedResult {
  pages: string[];
  incomplete: boolean;
}

const MAX_CACHED_RESULT_COUNT = 8;
const MAX_ARGUMENT_LENGTH = 2000;
const MAX_CHAT_COUNT = 50;

function createArgumentSchema(name: ArgumentName, isRequired: boolean): z.ZodType {
  const { type, format, description } = ARGUMENTS[name];
  // Models may pass a single round as a number.
  const anyText = (name === "rounds" ? z.coerce.string() : z.string()).max(MAX_ARGUMENT_LENGTH);
  const text = name === "site" ? anyText.toLowerCase() : anyText;
  const schema = {
    string: format === "date" ? z.iso.date() : isRequired ? text.trim().min(1) : text,
    integer: z.int().min(1),
    boolean: z.boolean(),
    array: z.array(text.trim().min(1)).max(MAX_CHAT_COUNT),
  }[type];
  return (isRequired ? schema : schema.optional()).describe(description);
}

/** The schema is strict: if a misspelt `chat` were ignored, the agent would silently get the newest chat. */
export function createInputSchema(id: ToolId): z.ZodObject {
  const { argumentNames, requiredArgument } = TOOL_SPECS[id];
  return z.strictObject(
    Object.fromEntries(argumentNames.map((name) => [name, createArgumentSchema(name, name === requiredArgument)])),
  );
}

const formatLabeledMessages = (label: string, messages: Msg[]): string[] =>
  Array.from(new Set(messages.map(formatEnglish)), (text) => `${label}: ${maskSecrets(text).text}`);

/** Validates a tool's arguments, runs it and paginates its result, for both the MCP server and the DSH plugin. */
export class ToolRunner {
  /** Multi-page results by tool and arguments, so that later pages need no request and match page 1. */
  readonly #cachedResults = new Map<string, PagedResult>();

  constructor(
    private readonly session: AgentSession,
    private readonly names: ToolNames,
  ) {}

  /** Returns the requested page of tool `id`'s result. A thrown error's message is addressed to the agent. */
  async run(id: ToolId, input: unknown, signal?: AbortSignal): Promise<string> {
    try {
      const parsed = createInputSchema(id).safeParse(input);
      if (!parsed.success) throw createUsageError(`Invalid arguments:\n${z.prettifyError(parsed.error)}`);
      // Models pass "" for arguments that they do not need.
      const nonEmptyEntries = Object.entries(parsed.data).filter(([, value]) => value !== "");
      const { page = 1, ...args }: ToolArguments = Object.fromEntries(nonEmptyEntries);
      const key = JSON.stringify([id, args]);
      const result =
        page > 1 ? this.#cachedResults.get(key) : this.#cacheResult(key, await this.#executeTool(id, args, signal));
      // Running the tool again could read a different or longer chat, whose pages would not match the earlier ones.
      if (!result) {
        const restart = `Call ${this.names.tools[id]} with the same arguments and start at page 1.`;
        throw createUsageError(`There is no page ${page} in memory for these arguments. ${restart}`);
      }
      return this.#formatPage(id, result, page);
    } catch (error) {
      // An error may quote the site or the user's input, so it is masked too.
      throw new Error(splitIntoPages(maskSecrets(formatToolError(error, this.names)).text)[0]);
    }
  }

  async #executeTool(id: ToolId, args: ToolArguments, signal?: AbortSignal): Promise<PagedResult> {
    const { session, names } = this;
    const call = session.createCall(signal);
    const output = await TOOLS[id](args, { session, call, names });
    const reasons = formatLabeledMessages("Incomplete", call.incompleteReasons);
    const text = [...reasons, output, ...formatLabeledMessages("Note", call.infoMessages)].join("\n\n");
    return { pages: splitIntoPages(text), incomplete: reasons.length > 0 };
  }

  #cacheResult(key: string, result: PagedResult): PagedResult {
    this.#cachedResults.delete(key);
    if (result.pages.length > 1) this.#cachedResults.set(key, result);
    for (const oldKey of [...this.#cachedResults.keys()].slice(0, -MAX_CACHED_RESULT_COUNT))
      this.#cachedResults.delete(oldKey);
    return result;
  }

  #formatPage(id: ToolId, { pages, incomplete }: PagedResult, page: number): string {
    const text = pages[page - 1];
    if (text === undefined)
      throw createUsageError(`There is no page ${page}: this result has ${formatCount(pages.length, "page")}.`);
    if (pages.length === 1) return text;
    const next = `For the next, call ${this.names.tools[id]} with the same arguments and page=${page + 1}.`;
    const warning = incomplete ? " The result is incomplete; page 1 says why." : "";
    return `${text}\n[Page ${page} of ${pages.length}. ${page < pages.length ? next : "This is the last."}${warning}]`;
  }
}
