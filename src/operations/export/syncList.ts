// The steps of a sync before any chat is read: the account check and the site's chat list.
import { computeChatKey } from "../../archive/hashes.ts";
import { ensureSiteState } from "../../archive/settings.ts";
import type { ChatEntry } from "../../archive/store/manifest.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { type ChatSummary, type Listing, SHARE_PREFIX } from "../../model/chat.ts";
import { isInPeriod } from "../../model/period.ts";
import { DswebError } from "../../shared/errors.ts";
import { readListing } from "../../sources/chooseChat.ts";
import type { LiveSource } from "../../sources/liveSource.ts";
import type { ExportContext } from "./exportContext.ts";

/** The archive's chats from `site`, without the shares, which belong to no account. */
const getAccountChats = ({ archive }: ExportContext, site: string): ChatEntry[] =>
  [...archive.store.manifest.chats.values()].filter((chat) => chat.site === site && !chat.id.startsWith(SHARE_PREFIX));

/** In a shared workspace a chat is listed only for its author, so a chat from an earlier live read identifies the user. */
async function assertListHasKnownChat(run: ExportContext, site: string): Promise<void> {
  const liveChats = getAccountChats(run, site).filter(({ onSite, lastRead }) => onSite || lastRead);
  if (liveChats.length === 0) return;
  const knownIds = new Set(liveChats.map(({ id }) => id));
  const hasKnownChat = ({ chats }: Listing): boolean => chats.some(({ id }) => knownIds.has(id));
  const listing = await readListing(run.context, hasKnownChat);
  if (hasKnownChat(listing)) return;
  const incompleteReason = listing.gaps[0] ?? listing.skippedLists?.find(({ isOptional }) => !isOptional)?.reason;
  if (incompleteReason)
    throw new DswebError("unavailable", msg("archive.accountNotVerified", incompleteReason), msg("live.tryLater"));
  throw new DswebError("usage", msg("archive.otherTeamMember"), msg("archive.useProfile"));
}

/** Throws unless the signed-in account is the archive's, so that the chats of two people never mix. */
export async function checkAccount(run: ExportContext, source: LiveSource): Promise<void> {
  const { id, label, otherIds = [], isShared } = await source.fetchAccount(run.context.signal);
  const state = ensureSiteState(run.archive.settings, source.site);
  const owner = state.account;
  if (owner && ![id, ...otherIds].map(computeChatKey).includes(owner.key))
    throw new DswebError("usage", msg("archive.wrongAccount", owner.label, label), msg("archive.useProfile"), {
      reason: "wrong-account",
    });
  if (owner && (isShared || owner.key !== computeChatKey(id))) await assertListHasKnownChat(run, source.site);
  state.account = { key: owner && isShared ? owner.key : computeChatKey(id), label };
  run.archive.saveSettings();
}

/**
 * Returns the reasons of the skipped lists that may contain archived chats, and updates `hasChatsByList`. Other skipped
 * lists are only warnings, so that a list which the site always refuses does not fail every sync.
 */
function checkSkippedLists(run: ExportContext, site: string, listing: Listing): Msg[] {
  const state = ensureSiteState(run.archive.settings, site);
  const hasChatsByList = { ...state.hasChatsByList };
  for (const name of listing.populatedLists ?? []) hasChatsByList[computeChatKey(name)] = true;
  const listedIds = new Set(listing.chats.map(({ id }) => id));
  const unlistedChats = getAccountChats(run, site).filter(({ id }) => !listedIds.has(id));
  const isReadToEnd = listing.completeAfter === -Infinity;
  const incompleteReasons: Msg[] = [];
  for (const { name, reason, isOptional, isExclusive = false } of listing.skippedLists ?? []) {
    // `hadChats` is undefined if no sync has recorded the list, as in a clone. Unlisted chats then make every sync
    // incomplete for an exclusive list, and only one sync for any other list.
    const hadChats = hasChatsByList[computeChatKey(name)];
    const hasUnlistedChats = unlistedChats.some(
      ({ onSite, lastRead, noteOnly }) => onSite || (isExclusive && (lastRead || noteOnly)),
    );
    const isIncomplete = isReadToEnd ? hasUnlistedChats && hadChats !== false : hadChats === true;
    if (isReadToEnd) hasChatsByList[computeChatKey(name)] = hasUnlistedChats && (hadChats ?? isExclusive);
    if (isIncomplete) incompleteReasons.push(msg("common.sentences", reason, msg("archive.skippedListHadChats")));
    else if (!isOptional) run.context.reporter.info(reason);
  }
  if (Object.keys(hasChatsByList).length > 0) state.hasChatsByList = hasChatsByList;
  return incompleteReasons;
}

/** Reads the site's list, records in the archive which chats the site has, and returns those of the run's period. */
export async function readSyncList(run: ExportContext, site: string): Promise<ChatSummary[]> {
  const { archive, context, period } = run;
  const listing = await readListing(context, ({ completeAfter }) => completeAfter < (period.since ?? -Infinity));
  const { chats } = listing;
  const incompleteReasons = [...listing.gaps, ...checkSkippedLists(run, site, listing)];
  const state = ensureSiteState(archive.settings, site);
  const archivedCount = getAccountChats(run, site).length;
  if (chats.length === 0 && archivedCount > 0) {
    // The first empty list is more likely a site error than a deletion of all chats.
    if (state.listed === 0) context.reporter.info(msg("archive.emptyList", archivedCount));
    else incompleteReasons.push(msg("archive.emptyList", archivedCount));
  }
  for (const reason of incompleteReasons) context.reporter.incomplete(reason);
  const isComplete = period.since === undefined && incompleteReasons.length === 0;
  if (isComplete || chats.length === 0) state.listed = chats.length;
  archive.store.markListed(site, chats, isComplete);
  return chats.filter(({ updatedAt }) => isInPeriod(period, updatedAt));
}
