// The tools and their arguments, as plain data. The DSH plugin must describe its tool even after a failed self-check,
// so this file must not import code that reads chats.
import { formatList } from "../../shared/text.ts";
import { LIVE_SITE_DISPLAY_NAMES, LIVE_SITE_IDS } from "../../sites/liveSiteList.ts";

interface ArgumentSpec {
  type: "string" | "integer" | "boolean" | "array";
  description: string;
  items?: { type: "string" };
  format?: "date";
}

/** The `site` value that selects the archive. Agents have no `--from`, and search also finds chats that no site has. */
export const ARCHIVE_SITE = "archive";

const ARGUMENT_SPECS = {
  chat: { type: "string", description: "An id, a chat or share URL, or words from the title" },
  chats: {
    type: "array",
    items: { type: "string" },
    description: "Several chats for one pack, each named as `chat` is. Use it when a plan goes on in another chat",
  },
  query: { type: "string", description: 'Words that must all occur. Put a phrase in "quotes"' },
  site: {
    type: "string",
    description: `${formatList([`${LIVE_SITE_IDS[0]} (the usual default)`, ...LIVE_SITE_IDS.slice(1)], "or")}; a URL chooses its own. "${ARCHIVE_SITE}" reads the saved copies, for a chat that was deleted or comes from any other site`,
  },
  rounds: { type: "string", description: "Only these rounds, such as 7, 3-5,9, or 21- for all from there on" },
  goal: { type: "string", description: "Your task. The pack favours what bears on it" },
  maxTokens: { type: "integer", description: "A hard limit on the pack's estimated tokens" },
  full: { type: "boolean", description: "Keep every round verbatim" },
  thinking: { type: "boolean", description: "Include the model's reasoning" },
  count: { type: "integer", description: "How many chats. Default: 20" },
  since: { type: "string", format: "date", description: "Last updated on or after this day, as YYYY-MM-DD" },
  until: { type: "string", format: "date", description: "Last updated on or before this day, as YYYY-MM-DD" },
  page: { type: "integer", description: "Which page of a long result. Default: 1" },
} as const satisfies Record<string, ArgumentSpec>;

export type ArgumentName = keyof typeof ARGUMENT_SPECS;
export const ARGUMENTS: Record<ArgumentName, ArgumentSpec> = ARGUMENT_SPECS;
type ArgumentValueTypes = { string: string; integer: number; boolean: boolean; array: string[] };
export type ToolArguments = { [Name in ArgumentName]?: ArgumentValueTypes[(typeof ARGUMENT_SPECS)[Name]["type"]] };

export type ToolId = "list" | "search" | "handoff" | "rounds";

/** The names under which a frontend offers the tools, so that results and errors can refer to them. */
export interface ToolNames {
  tools: Record<ToolId, string>;
  /** A sentence about this frontend's alternative to `dsweb login`. */
  signIn?: string;
}

interface ToolSpec {
  title: string;
  description: string;
  argumentNames: ArgumentName[];
  requiredArgument?: ArgumentName;
}

export const TOOL_SPECS: Record<ToolId, ToolSpec> = {
  list: {
    title: "List chats",
    description: "List the user's web chats, newest first: id, last update and title. `query` filters the titles.",
    argumentNames: ["query", "site", "count", "since", "until", "page"],
  },
  search: {
    title: "Search chats",
    description:
      "Search the full text of the user's archived chats, best match first, each with a round and a snippet. The " +
      "archive lacks chats made since the user's last export. With `chat`, get every matching round of that one chat.",
    argumentNames: ["query", "chat", "site", "count", "since", "until", "page"],
    requiredArgument: "query",
  },
  handoff: {
    title: "Hand off a chat",
    description:
      "Get a web chat, by default the newest, as a compact pack: a numbered line for each earlier round, what the " +
      "chat settled, and the last exchanges verbatim. Use it when the user refers to something that they discussed " +
      `with ${LIVE_SITE_DISPLAY_NAMES.join(", ")} or another AI on the web.`,
    argumentNames: ["chat", "chats", "site", "goal", "rounds", "full", "maxTokens", "page"],
  },
  rounds: {
    title: "Read rounds of a chat",
    description: "Read rounds of a web chat, by default the newest, in full, by the numbers that its pack gives them.",
    argumentNames: ["chat", "site", "rounds", "thinking", "page"],
  },
};
