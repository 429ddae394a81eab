import type { ChatSummary } from "../model/chat.ts";
import { isInPeriod, type Period } from "../model/period.ts";
import { type MaskedSummary, maskSummary } from "../secrets/mask.ts";
import { createTitleMatcher } from "../sources/chatNames.ts";
import { getConfirmedNewest, listUntil, type OperationContext } from "../sources/chooseChat.ts";

export interface ListQuery extends Period {
  /** Words that the title must contain. */
  words?: string;
  /** The maximum number of chats. Unlimited when absent. */
  count?: number;
}

/**
 * Returns the newest `chats` that match `query`, masked, and every chat that was read (`seen`). Reads as few pages as
 * possible.
 */
export async function listChats(
  context: OperationContext,
  query: ListQuery,
): Promise<{ chats: MaskedSummary[]; seen: ChatSummary[] }> {
  const { count = Infinity, since = -Infinity } = query;
  const matchesTitle = query.words ? createTitleMatcher(query.words) : (): boolean => true;
  const matchesQuery = (chat: ChatSummary): boolean => isInPeriod(query, chat.updatedAt) && matchesTitle(chat);
  const { chats } = await listUntil(
    context,
    (listing) =>
      listing.completeAfter < since ||
      (count < Infinity && getConfirmedNewest(listing).filter(matchesQuery).length >= count),
  );
  return { chats: chats.filter(matchesQuery).slice(0, count).map(maskSummary), seen: chats };
}

export interface ListedChat {
  id: string;
  site: string;
  title: string;
  /** ISO 8601. */
  updatedAt: string;
  pinned: boolean;
}

/** Converts a chat to its form in JSON output. */
export function toListedChat({ id, site, title, updatedAt, pinned }: MaskedSummary): ListedChat {
  return { id, site, title, updatedAt: new Date(updatedAt).toISOString(), pinned };
}

/** Returns a function that pads a site's name to a column, or returns "" if all `chats` are from one site. */
export function createSiteLabelFormatter(chats: Pick<ChatSummary, "site">[]): (site: string) => string {
  const sites = [...new Set(chats.map(({ site }) => site))];
  const width = Math.max(...sites.map((site) => site.length));
  return (site) => (sites.length > 1 ? `${site.padEnd(width)}  ` : "");
}
