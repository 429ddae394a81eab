// Decides whether a sync must read a chat again.
import { getCurrentBranch } from "../../model/branches.ts";
import type { Chat, ChatSummary } from "../../model/chat.ts";
import { TIME_TOLERANCE_MS } from "../../model/merge/order.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { computeChecksum } from "../hashes.ts";
import type { ChatEntry, LastRead } from "./manifest.ts";

/** Allowed skew in ms between the list's and the chat's `updatedAt`. */
const MAX_LIST_SKEW_MS = 999;
/** A chat can stay empty or unfinished forever. After this many such reads it is `improvable`, not `outdated`. */
const MAX_PRIORITY_RETRIES = 3;
/** A site may never return a full snapshot. After `immediateCount` lossy reads, retry once per `intervalMs`. */
const LOSSY_RETRY = { immediateCount: 5, intervalMs: 24 * 3_600_000 };

export type Freshness =
  | "current"
  /** The chat is new or changed, or its last read was stale or unfinished. */
  | "outdated"
  /** The list shows no change, but a live read may have more detail than the stored snapshots. */
  | "improvable";

/** Whether the chat has all its messages, and ends in a reply that is no longer being written. */
export function isFinished(chat: Chat): boolean {
  const last = getCurrentBranch(chat).at(-1);
  return (
    chat.gaps.length === 0 && last?.role === "assistant" && !chat.messages.some(({ status }) => status === "generating")
  );
}

/** Whether `chat` is older than `knownTime`, its update time according to the site. */
export const isOlderThan = (chat: Chat, knownTime: number): boolean => chat.updatedAt < knownTime - MAX_LIST_SKEW_MS;

/** Whether `chat` is empty or older than `knownTime`, as a response from a lagging server is. */
export const isStaleRead = (chat: Chat, knownTime: number): boolean =>
  chat.messages.length === 0 || isOlderThan(chat, knownTime);

const hashListRow = ({ updatedAt, title, pinned }: ChatSummary): string =>
  computeChecksum(`${updatedAt} ${pinned} ${title}`);

/** Records a live read. `row` is the chat's row in the site's list. The counts restart when that row changes. */
export function createLastRead(
  { chat, lossy }: ChatSnapshot,
  row: ChatSummary,
  previous: LastRead | undefined,
): LastRead {
  const rowHash = hashListRow(row);
  const { doubtful = 0, lossyCount = 0 } = previous?.row === rowHash ? previous : {};
  const isComplete = isFinished(chat) && !isStaleRead(chat, row.updatedAt);
  return {
    at: Date.now(),
    row: rowHash,
    doubtful: isComplete ? 0 : doubtful + 1,
    lossyCount: lossy ? lossyCount + 1 : 0,
  };
}

/** Whether the last live read was lossy, and another is due. Without `lossyCount`, only `exact` tells. */
function isLossyRetryDue({ exact }: ChatEntry, { at: readAt, lossyCount = exact ? 0 : 1 }: LastRead): boolean {
  return lossyCount > 0 && (lossyCount < LOSSY_RETRY.immediateCount || Date.now() - readAt > LOSSY_RETRY.intervalMs);
}

/** Compares `entry` with its list `row`. Any difference counts: a time can decrease, and a rename may keep it. */
export function getFreshness(entry: ChatEntry | undefined, row: ChatSummary): Freshness {
  if (!entry || entry.copies.length === 0) return "outdated";
  const { lastRead } = entry;
  if (lastRead?.row === hashListRow(row)) {
    if (lastRead.doubtful === 0) return isLossyRetryDue(entry, lastRead) ? "improvable" : "current";
    return lastRead.doubtful < MAX_PRIORITY_RETRIES ? "outdated" : "improvable";
  }
  if (lastRead || Math.abs(entry.updatedAt - row.updatedAt) > TIME_TOLERANCE_MS || entry.title !== row.title)
    return "outdated";
  if (!entry.exact) return "improvable";
  return entry.pinned === row.pinned ? "current" : "outdated";
}
