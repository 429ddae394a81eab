// Orders the snapshots of a chat by age. `updatedAt` alone is not enough: a rename may not change it, and a wrong clock
// can set it years ahead.
import type { ChatSnapshot } from "../snapshot.ts";

/** A site's list and its exports may round the same timestamp differently. */
export const TIME_TOLERANCE_MS = 1;
/** A timestamp is invalid only if it is over half a year ahead, since the local clock may be behind. */
const MAX_CLOCK_SKEW_MS = 182 * 86_400_000;

export interface OrderedSnapshot extends ChatSnapshot {
  /** Set for a live read: a time later than that of every snapshot that was stored when it was read. */
  asOf?: number;
}

/** Whether `time` is more than `MAX_CLOCK_SKEW_MS` ahead of the local clock. */
export const isInFuture = (time: number): boolean => time > Date.now() + MAX_CLOCK_SKEW_MS;

/** Returns `asOf`, or else `updatedAt`. An `updatedAt` in the future is replaced by the last valid message time. */
export function getSnapshotTime({ asOf, chat }: OrderedSnapshot): number {
  if (asOf !== undefined || !isInFuture(chat.updatedAt)) return asOf ?? chat.updatedAt;
  return chat.messages.findLast(({ createdAt }) => createdAt && !isInFuture(createdAt))?.createdAt ?? 0;
}

/** Computes `asOf` for `liveSnapshot`, so that only an export with a later `updatedAt` counts as newer. */
export const computeAsOfTime = (liveSnapshot: ChatSnapshot, stored: OrderedSnapshot[]): number =>
  Math.max(getSnapshotTime(liveSnapshot) + TIME_TOLERANCE_MS, ...stored.map(getSnapshotTime)) + 1;

/** Sorts oldest first. Ties are ordered by `fidelity`, then by message count. */
export const compareByAge = (a: OrderedSnapshot, b: OrderedSnapshot): number =>
  getSnapshotTime(a) - getSnapshotTime(b) || a.fidelity - b.fidelity || a.chat.messages.length - b.chat.messages.length;
