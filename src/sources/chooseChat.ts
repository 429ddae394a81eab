import { getArchiveLayout } from "../archive/layout.ts";
import { type Msg, msg } from "../i18n/msg.ts";
import { type ChatSummary, type Listing, SHARE_PREFIX, type SkippedList } from "../model/chat.ts";
import { maskTitle } from "../secrets/mask.ts";
import { DswebError } from "../shared/errors.ts";
import { isLoopbackHost } from "../shared/loopback.ts";
import type { Reporter } from "../shared/reporter.ts";
import { formatLocalDate } from "../shared/time.ts";
import { findSiteByHost } from "../sites/registry.ts";
import { createIdShortener, findBestMatches, isChatFileName, isShortId, parseChatId } from "./chatNames.ts";
import { isArchiveOnlySite } from "./openSource.ts";
import { type ChatSource, createNoSuchChatError } from "./source.ts";
import type { SourceSet } from "./sourceSet.ts";

/** A title match is accepted only after this many of the newest chats have been listed. */
export const MIN_TITLE_SEARCH_COUNT = 100;
const MAX_CANDIDATE_COUNT = 20;

export interface OperationContext {
  /** The source that the flags select. */
  source: ChatSource;
  /** The other sources that a chat's URL or file name may select. */
  sources: SourceSet;
  reporter: Reporter;
  signal?: AbortSignal;
  /** The time at which listing stops and the list is reported as incomplete, in epoch milliseconds. */
  deadline?: number;
  /** Called with each incomplete reason or warning of a list, after it has been reported. */
  onListProblem?: (problem: Msg) => void;
  /** Lets the user choose among several chats. Without it, several matches are an error. */
  pick?: (candidates: ChatSummary[]) => Promise<ChatSummary>;
}

export interface ChatChoice {
  id: string;
  source: ChatSource;
}

/** The chats that are newer than every chat on a later page. This excludes an old pinned chat on the first page. */
export const getConfirmedNewest = ({ chats, completeAfter }: Listing): ChatSummary[] =>
  chats.filter((chat) => chat.updatedAt >= completeAfter);

/** Reads pages until `isEnough` returns true. */
export async function readListing(
  context: OperationContext,
  isEnough: (listing: Listing) => boolean,
): Promise<Listing> {
  let latest: Listing = { chats: [], completeAfter: -Infinity, gaps: [] };
  for await (latest of context.source.list(context.signal, context.deadline)) if (isEnough(latest)) break;
  return latest.verify?.() ?? latest;
}

/** Those of `skippedLists` in which a sync of the default archive has found chats. */
async function findPopulatedLists(
  { source, sources }: OperationContext,
  skippedLists: SkippedList[],
): Promise<SkippedList[]> {
  if (source.kind !== "live" || skippedLists.length === 0) return [];
  const { computeChatKey } = await import("../archive/hashes.ts");
  const { readSettings } = await import("../archive/settings.ts");
  const hasChatsByList = readSettings(getArchiveLayout(sources.archivePath)).sites[source.site]?.hasChatsByList ?? {};
  return skippedLists.filter(({ name }) => hasChatsByList[computeChatKey(name)]);
}

/** Reports the problems of `listing`. A skipped list that is not known to have chats is only a warning. */
export async function reportListing(context: OperationContext, { gaps, skippedLists = [] }: Listing): Promise<void> {
  const populated = await findPopulatedLists(context, skippedLists);
  const incompleteReasons = [...gaps, ...populated.map(({ reason }) => reason)];
  const warnings = skippedLists.flatMap((list) => (list.isOptional || populated.includes(list) ? [] : list.reason));
  for (const reason of incompleteReasons) context.reporter.incomplete(reason);
  for (const warning of warnings) context.reporter.info(warning);
  for (const problem of [...incompleteReasons, ...warnings]) context.onListProblem?.(problem);
}

/** Reads pages until `isEnough` returns true, and reports the problems of the list. */
export async function listUntil(context: OperationContext, isEnough: (listing: Listing) => boolean): Promise<Listing> {
  const listing = await readListing(context, isEnough);
  await reportListing(context, listing);
  return listing;
}

/** Every chat of a local `source`. List problems are not reported, since they do not affect a chat that is found. */
export async function listLocalChats(source: ChatSource, signal?: AbortSignal): Promise<ChatSummary[]> {
  for await (const { chats } of source.list(signal)) return chats;
  return [];
}

/** The live site that a chat's URL belongs to. */
export const findSiteByUrl = (input: string): string | undefined =>
  findSiteByHost(parseChatId(input.trim())?.host ?? "");

async function chooseById(context: OperationContext, { id, host }: { id: string; host?: string }): Promise<ChatChoice> {
  const { source, sources, signal } = context;
  if (!sources.isLive) {
    // A saved share of some sites has the id from its URL, with no prefix.
    const unprefixedId = id.startsWith(SHARE_PREFIX) ? id.slice(SHARE_PREFIX.length) : undefined;
    const hasUnprefixedChat =
      unprefixedId && (await listLocalChats(source, signal)).some((chat) => chat.id === unprefixedId);
    return { id: hasUnprefixedChat ? unprefixedId : id, source };
  }
  if (host === undefined || isLoopbackHost(host)) return { id, source };
  const site = findSiteByHost(host);
  if (!site) throw new DswebError("usage", msg("choose.siteNotLive", host), msg("choose.saveItFirst"));
  return { id, source: await sources.open(site) };
}

async function chooseByFileName(context: OperationContext, name: string): Promise<ChatChoice | undefined> {
  const { source, sources, signal } = context;
  const archive = sources.isLive ? await sources.openArchive() : source;
  if (archive?.kind !== "archive") return undefined;
  const id = archive.findIdByFileName(name);
  if (id === undefined) return undefined;
  const site = sources.isLive && (await listLocalChats(archive, signal)).find((chat) => chat.id === id)?.site;
  return { id, source: site && !isArchiveOnlySite(site) ? await sources.open(site) : archive };
}

/** The chat that `input` identifies by an id, a URL or a file name, or undefined if titles must be searched. */
async function chooseWithoutListing(context: OperationContext, input: string): Promise<ChatChoice | undefined> {
  const named = parseChatId(input);
  if (named) return chooseById(context, named);
  const currentId = context.source.kind === "file" && (await context.source.findCurrentId(input, context.signal));
  if (currentId) return { id: currentId, source: context.source };
  if (context.sources.isLive && /^https?:\/\/\S+$/i.test(input)) {
    throw new DswebError("usage", msg("choose.notAChatUrl"), msg("choose.copyTheUrl"));
  }
  return isChatFileName(input) ? chooseByFileName(context, input) : undefined;
}

function createAmbiguousChatError(input: string, candidates: ChatSummary[]): DswebError {
  const shortenId = createIdShortener(candidates);
  const rows = candidates
    .slice(0, MAX_CANDIDATE_COUNT)
    .map(({ id, updatedAt, title }) => `\n  ${shortenId(id)}  ${formatLocalDate(updatedAt)}  ${maskTitle(title)}`);
  const problem = msg("choose.severalChats", candidates.length, input, rows.join(""), candidates.length - rows.length);
  return new DswebError("several-chats", problem, msg("choose.narrowDown"));
}

/** Whether `listing` has enough pages to resolve `input`. */
function canChoose(listing: Listing, input: string): boolean {
  if (!input) return getConfirmedNewest(listing).length > 0;
  const canMatch = isShortId(input) || listing.chats.length >= MIN_TITLE_SEARCH_COUNT;
  return canMatch && findBestMatches(listing.chats, input).length > 0;
}

async function chooseByTitle(context: OperationContext, chats: ChatSummary[], input: string): Promise<ChatChoice> {
  const { source, pick } = context;
  const [first, ...others] = input ? findBestMatches(chats, input) : chats.slice(0, 1);
  if (!first) throw input ? createNoSuchChatError(input) : new DswebError("no-such-chat", msg("choose.noChats"));
  if (others.length === 0) return { id: first.id, source };
  if (!pick) throw createAmbiguousChatError(input, [first, ...others]);
  return { id: (await pick([first, ...others])).id, source };
}

/**
 * Resolves `args` to one chat if, joined, they match a title or a chat file's name, and otherwise to one chat each.
 * Empty `args` select the newest chat.
 */
export async function resolveChats(context: OperationContext, args: string[]): Promise<ChatChoice[]> {
  const names = args.length > 0 ? args.map((arg) => arg.trim()) : [""];
  const directChoices: (ChatChoice | undefined)[] = [];
  for (const name of names) directChoices.push(await chooseWithoutListing(context, name));
  const rest = names.filter((_, index) => !directChoices[index]);
  const joinedName = names.join(" ");
  // An unquoted title or file name arrives as one argument for each word.
  const mayBeOneName =
    names.length > 1 && names.every((name) => !/\s/.test(name) && !parseChatId(name) && !isShortId(name));
  const fileChoice =
    mayBeOneName && rest.length >= names.length - 1 && (await chooseWithoutListing(context, joinedName));
  if (fileChoice) return [fileChoice];

  // Such a title may be on an older page, even though each of its words is in some newer title.
  const isEnough = (listing: Listing): boolean =>
    canChoose(listing, joinedName) || (!mayBeOneName && rest.every((name) => canChoose(listing, name)));
  const { chats } = rest.length > 0 ? await listUntil(context, isEnough) : { chats: [] };
  if (rest.length > 0 && findBestMatches(chats, joinedName).length > 0)
    return [await chooseByTitle(context, chats, joinedName)];
  // If no argument matches, they were probably meant as one title, so the error quotes `joinedName`.
  const unmatched = rest.filter((name) => name && findBestMatches(chats, name).length === 0);
  if (unmatched[0]) throw createNoSuchChatError(unmatched.length === names.length ? joinedName : unmatched[0]);

  const choices = new Map<string, ChatChoice>();
  for (const [index, name] of names.entries()) {
    const choice = directChoices[index] ?? (await chooseByTitle(context, chats, name));
    choices.set(choice.id, choice);
  }
  return [...choices.values()];
}

/** The ids of the named chats, for an operation that works on `context.source` alone. */
export async function resolveChatIds(context: OperationContext, args: string[]): Promise<string[]> {
  const choices = await resolveChats(context, args);
  if (choices.every(({ source }) => source === context.source)) return choices.map(({ id }) => id);
  throw new DswebError("usage", msg("choose.otherSite"), msg("choose.oneSiteARun"));
}
