import { type Msg, msg } from "../i18n/msg.ts";
import { getCurrentBranch } from "../model/branches.ts";
import { type Chat, type Listing, listUnknownPartNames, type Part } from "../model/chat.ts";
import { maskTitle } from "../secrets/mask.ts";
import { DswebError } from "../shared/errors.ts";
import {
  type ChatChoice,
  getConfirmedNewest,
  listLocalChats,
  type OperationContext,
  reportListing,
  resolveChats,
} from "../sources/chooseChat.ts";
import { formatSourceFlags } from "../sources/openSource.ts";
import type { SourceSet } from "../sources/sourceSet.ts";

interface ReadResult {
  chat: Chat;
  /** When the archive stored the chat. Absent for any other source. */
  savedAt?: number;
}

export interface ChatsToPack {
  /** Oldest first. */
  chats: Chat[];
  savedAt(chat: Chat): number | undefined;
  /** Why the site's list, from which the chats were chosen, may lack the chat that the user meant. */
  listProblems: Msg[];
}

/** Reads one chat. A frontend may pass a reader that uses a cache. */
export type ChatReader = (choice: ChatChoice, signal?: AbortSignal) => Promise<Chat>;

export const readFromSource: ChatReader = ({ id, source }, signal) => source.read(id, signal);

/** A notice, such as "This message is empty", is the site's text and not content. */
const isBlank = (part: Part): boolean => part.type === "notice" || (part.type === "text" && !part.text.trim());

/** Sites keep chats that were opened and never used. An incomplete chat never counts as empty. */
const isEmpty = (chat: Chat): boolean =>
  chat.gaps.length === 0 && getCurrentBranch(chat).every(({ parts }) => parts.every(isBlank));

/** Reports the incomplete reasons and the unknown part types of `chat`. */
function reportChatProblems({ reporter }: OperationContext, { id, source }: ChatChoice, chat: Chat): ReadResult {
  for (const reason of chat.gaps) reporter.incomplete(reason);
  for (const name of listUnknownPartNames(chat)) reporter.info(msg("chat.unknownPart", name));
  return { chat, savedAt: source.kind === "archive" ? source.getSavedTime(id) : undefined };
}

async function readNewestWithContent(context: OperationContext, read: ChatReader): Promise<ReadResult> {
  const { source, reporter, signal } = context;
  const empty = new Set<string>();
  let latest: Listing | undefined;
  try {
    for await (const listing of source.list(signal, context.deadline)) {
      latest = listing;
      for (const { id } of getConfirmedNewest(listing).filter((chat) => !empty.has(chat.id))) {
        const chat = await read({ id, source }, signal);
        if (isEmpty(chat)) empty.add(id);
        else {
          if (empty.size > 0) reporter.info(msg("choose.skippedEmpty", empty.size));
          return reportChatProblems(context, { id, source }, chat);
        }
      }
    }
    throw new DswebError("no-such-chat", msg(empty.size > 0 ? "choose.onlyEmptyChats" : "choose.noChats"));
  } finally {
    if (latest) await reportListing(context, latest);
  }
}

/** If the site no longer has the chat but the archive does, returns `error` with a fix that names the archive. */
async function addArchiveHint(sources: SourceSet, { id, source }: ChatChoice, error: unknown): Promise<unknown> {
  if (source.kind !== "live" || !(error instanceof DswebError) || error.kind !== "no-such-chat") return error;
  const archive = await sources.openArchive().catch(() => undefined);
  const isArchived =
    archive && (await listLocalChats(archive)).some((chat) => chat.id === id && chat.site === source.site);
  if (!isArchived) return error;
  const flags = formatSourceFlags({ from: sources.archivePath }).trim();
  return new DswebError(error.kind, error.problem, msg("choose.inArchive", flags));
}

async function readRequestedChats(context: OperationContext, args: string[], read: ChatReader): Promise<ReadResult[]> {
  if (args.every((arg) => !arg.trim())) return [await readNewestWithContent(context, read)];
  const chats: ReadResult[] = [];
  for (const choice of await resolveChats(context, args)) {
    try {
      chats.push(reportChatProblems(context, choice, await read(choice, context.signal)));
    } catch (error) {
      throw await addArchiveHint(context.sources, choice, error);
    }
  }
  return chats;
}

/** Reads the chat that `query` identifies, by default the newest non-empty one, and reports its problems. */
export async function readChat(context: OperationContext, query = "", read = readFromSource): Promise<Chat> {
  const [{ chat }] = (await readRequestedChats(context, [query], read)) as [ReadResult];
  return chat;
}

/** Reads the chats that `args` identify. Throws if one is empty, since its pack would look like a valid result. */
export async function readChatsToPack(context: OperationContext, args: string[]): Promise<ChatsToPack> {
  const listProblems: Msg[] = [];
  const onListProblem =
    context.source.kind === "live" ? (problem: Msg): void => void listProblems.push(problem) : undefined;
  const read = await readRequestedChats({ ...context, onListProblem }, args, readFromSource);
  const chats = read.map(({ chat }) => chat);
  const empty = chats.find(isEmpty);
  if (empty)
    throw new DswebError("no-such-chat", msg("choose.emptyChat", maskTitle(empty.title)), msg("choose.listOrSearch"));
  return {
    chats: chats.sort((a, b) => a.updatedAt - b.updatedAt || (a.createdAt ?? 0) - (b.createdAt ?? 0)),
    savedAt: (requested) => read.find(({ chat }) => chat === requested)?.savedAt,
    listProblems,
  };
}
