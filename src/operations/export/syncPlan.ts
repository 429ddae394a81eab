// Which chats a sync reads, and in which order.

import type { ChatStore } from "../../archive/store/chatStore.ts";
import { getFreshness } from "../../archive/store/freshness.ts";
import type { ChatSummary } from "../../model/chat.ts";
import { isInFuture } from "../../model/merge/order.ts";
import { groupBy } from "../../shared/collections.ts";

/** This many of the newest chats are always read, since the list may show a change late. */
const NEWEST_ALWAYS_READ = 3;
/** The maximum number of imported chats that one sync reads again, which bounds its duration. */
const DEFAULT_IMPROVEMENT_LIMIT = 300;

export interface SyncPlan {
  /** The new, the changed and the newest chats. */
  toRead: ChatSummary[];
  toImprove: ChatSummary[];
  unchanged: ChatSummary[];
  /** The number of `unchanged` chats that a later sync will improve. */
  postponed: number;
}

/** `rows` is the site's list, newest first. */
export function planSync(
  store: ChatStore,
  rows: ChatSummary[],
  improvementLimit = DEFAULT_IMPROVEMENT_LIMIT,
): SyncPlan {
  const groups = Object.fromEntries(groupBy(rows, (row) => getFreshness(store.getEntry(row), row)));
  const { outdated = [], improvable = [], current = [] } = groups;
  // The first retry of a lossy read comes first, then the imported chats, then those that were read longest ago.
  const getRank = (row: ChatSummary): number => {
    const lastRead = store.getEntry(row)?.lastRead;
    return lastRead?.lossyCount === 1 ? -1 : (lastRead?.at ?? 0);
  };
  // A future `updatedAt` hides later changes, so such rows are read too, without displacing the newest chats.
  const newest = [true, false].flatMap((isFuture) =>
    rows.filter((row) => isInFuture(row.updatedAt) === isFuture).slice(0, NEWEST_ALWAYS_READ),
  );

  const toRead = new Set([...outdated, ...newest]);
  const isUnread = (row: ChatSummary): boolean => !toRead.has(row);
  const candidates = improvable.filter(isUnread).sort((a, b) => getRank(a) - getRank(b));
  const postponed = candidates.slice(improvementLimit);
  return {
    toRead: [...toRead],
    toImprove: candidates.slice(0, improvementLimit),
    unchanged: [...current.filter(isUnread), ...postponed],
    postponed: postponed.length,
  };
}
