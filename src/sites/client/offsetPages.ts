// Paging by offset through a list that is sorted by update time and may change between two requests.
import type { ChatSummary } from "../../model/chat.ts";

/** A page repeats this many rows of the previous page, so that as many deletions between two requests skip no row. */
const OVERLAP_ROW_COUNT = 5;

/** The offset of the page after one that starts at `offset` and has `rowCount` rows. */
export const getNextOffset = (offset: number, rowCount: number): number =>
  offset + rowCount - Math.min(OVERLAP_ROW_COUNT, Math.ceil(rowCount / 2));

/** Whether `rows` has `chat` with the same update time, and so at the same position in the sort order. */
export const hasUnchangedRow = (rows: ChatSummary[], chat: ChatSummary): boolean =>
  rows.some(({ id, updatedAt }) => id === chat.id && updatedAt === chat.updatedAt);

/** Whether `reread`, a later read of the first page, reaches past all chats that were updated since `firstPage`. */
export function containsAllUpdates(firstPage: ChatSummary[], reread: ChatSummary[]): boolean {
  const [oldest, oldestReread] = [firstPage.at(-1), reread.at(-1)];
  if (!oldest || !oldestReread) return false;
  return oldestReread.updatedAt <= oldest.updatedAt || hasUnchangedRow(firstPage, oldestReread);
}
