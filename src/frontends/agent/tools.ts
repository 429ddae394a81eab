import { type Chat, type ChatSummary, DEFAULT_COUNT } from "../../model/chat.ts";
import { parsePeriod } from "../../model/period.ts";
import { parseRoundsOption } from "../../model/roundRanges.ts";
import { buildHandoff, type Handoff, type PackCommands } from "../../operations/handoff.ts";
import { createSiteLabelFormatter, listChats } from "../../operations/listChats.ts";
import { readChat, readChatsToPack } from "../../operations/readChat.ts";
import { buildTranscript } from "../../operations/transcript.ts";
import { maskTitle } from "../../secrets/mask.ts";
import { formatCount, toSingleLine } from "../../shared/text.ts";
import { formatLocalMinute } from "../../shared/time.ts";
import type { AgentCall, AgentSession } from "./session.ts";
import type { ToolArguments, ToolId, ToolNames } from "./toolSpecs.ts";

interface ToolContext {
  session: AgentSession;
  call: AgentCall;
  names: ToolNames;
}

/** Returns a tool's unpaginated result, with secrets masked. `args` has passed the tool's schema. */
type Tool = (args: ToolArguments, context: ToolContext) => Promise<string>;
type HandoffArguments = ToolArguments & { short?: boolean };

const formatChatRow = (id: string, updatedAt: number, description: string): string =>
  `${toSingleLine(id)}  ${formatLocalMinute(updatedAt)}  ${description}`;

const formatRoundRow = ({ round, snippet }: { round: number | null; snippet: string }): string =>
  round === null ? snippet : `Round ${round}: ${snippet}`;

const formatRows = (rows: string[], footer: string | false): string =>
  (rows.join("\n") || "No chats found.") + (footer ? `\n\nNote: ${footer}` : "");

const readRequestedChat = ({ chat, site }: ToolArguments, { session, call }: ToolContext): Promise<Chat> =>
  session.read(call, site, (context) => readChat(context, chat, session.readCachedChat));

const runListTool: Tool = async ({ query, site, count = DEFAULT_COUNT, ...dates }, { session, call }) => {
  const listQuery = { words: query, count, ...parsePeriod(dates) };
  const { chats } = await session.read(call, site, (context) => listChats(context, listQuery));
  const formatSiteLabel = createSiteLabelFormatter(chats);
  const rows = chats.map(({ id, updatedAt, site, title, pinned }) =>
    formatChatRow(id, updatedAt, formatSiteLabel(site) + title + (pinned ? " (pinned)" : "")),
  );
  const footer = `These are the newest ${count}. For older ones, raise count or give until.`;
  return formatRows(rows, chats.length === count && footer);
};

const searchAllChats: Tool = async ({ query = "", site, count = DEFAULT_COUNT, ...dates }, { session, call }) => {
  const { searchChats } = await import("../../operations/searchChats.ts");
  const options = session.getSourceOptions(site);
  const { hits, total } = await searchChats({ words: query, count, ...parsePeriod(dates) }, options, call, call.signal);
  const formatSiteLabel = createSiteLabelFormatter(hits);
  return formatRows(
    hits.map((hit) => {
      const header = formatChatRow(hit.id, Date.parse(hit.updatedAt), formatSiteLabel(hit.site) + hit.title);
      // Without a `site` argument, an id is looked up on the default site only.
      const argument = session.formatSiteArgument(hit.site, site);
      return `${header}${argument && `  (read it with${argument})`}\n  ${formatRoundRow(hit)}`;
    }),
    total > hits.length && `These are the best ${hits.length} of ${formatCount(total, "matching chat")}.`,
  );
};

const searchOneChat: Tool = async (args, context) => {
  const { searchRounds } = await import("../../operations/searchRounds.ts");
  const chat = await readRequestedChat(args, context);
  const rows = searchRounds(chat, args.query ?? "").map(formatRoundRow);
  const header = formatChatRow(chat.id, chat.updatedAt, maskTitle(chat.title));
  return `${header}\n${rows.join("\n") || "No round has all of those words."}`;
};

/** Reads the requested chats, never from the cache, and packs them. The pack's commands are calls of `names.tools`. */
export async function buildAgentHandoff(
  args: HandoffArguments,
  { session, call, names }: ToolContext,
): Promise<Handoff> {
  const { chat, site, goal, maxTokens, full, short } = args;
  const rounds = parseRoundsOption(args.rounds);
  const queries = [...(chat ? [chat] : []), ...(args.chats ?? [])];
  const { chats, ...origin } = await session.read(call, site, (context) => readChatsToPack(context, queries));
  session.cachePackedChats(chats.filter((chat) => origin.savedAt(chat) === undefined));
  const formatCall = (tool: ToolId, chat: ChatSummary): string =>
    `${names.tools[tool]} chat="${chat.id}"${session.formatSiteArgument(chat.site, site)}`;
  const commands: PackCommands = {
    show: (chat, rounds) => `${formatCall("rounds", chat)} rounds="${rounds}"`,
    search: (chat) => `${formatCall("search", chat)} query="WORDS"`,
    handoff: (chat, rounds) => `${formatCall("handoff", chat)} rounds="${rounds}"`,
  };
  return buildHandoff(chats, { goal, maxTokens, full, short, rounds, commands, ...origin });
}

export const TOOLS: Record<ToolId, Tool> = {
  list: runListTool,
  search: (args, context) => (args.chat ? searchOneChat : searchAllChats)(args, context),
  handoff: async (args, context) => (await buildAgentHandoff(args, context)).pack,
  async rounds(args, context) {
    const options = { rounds: parseRoundsOption(args.rounds), thinking: args.thinking };
    return buildTranscript(await readRequestedChat(args, context), options).transcript;
  },
};
