import { getRounds } from "../model/branches.ts";
import { type Chat, type ChatSummary, compareNewestFirst, getMessageText } from "../model/chat.ts";
import { groupBy } from "../shared/collections.ts";
import { toSingleLine } from "../shared/text.ts";
import { formatLocalDate } from "../shared/time.ts";

export const INDEX_TITLE = "Chat archive";

/** The characters kept from each end of a long question: the request usually precedes or follows the pasted text. */
const QUESTION_END_CHARACTERS = 3000;

export interface IndexEntry extends ChatSummary {
  site: string;
  /** The path of the chat's file, relative to the index and not encoded. */
  path: string;
  /** From `getIndexQuestions`. Only the HTML index uses them. */
  questions?: string[];
}

/** Returns each round's question on the current branch as one line, or "" for a round without one. */
export function getIndexQuestions(chat: Chat): string[] {
  return getRounds(chat).map(({ question }) => {
    const text = question ? getMessageText(question) : "";
    if (text.length <= 2 * QUESTION_END_CHARACTERS) return toSingleLine(text);
    return toSingleLine(`${text.slice(0, QUESTION_END_CHARACTERS)} … ${text.slice(-QUESTION_END_CHARACTERS)}`);
  });
}

/** Returns the sorted sites of `entries`, or none if there is only one, which needs no label. */
export function getSitesToLabel(entries: IndexEntry[]): string[] {
  const sites = [...new Set(entries.map(({ site }) => site))].sort();
  return sites.length > 1 ? sites : [];
}

/** Groups `entries` by the month of their last update, newest first. */
export function groupByMonth(entries: IndexEntry[]): [month: string, chats: IndexEntry[]][] {
  const getMonth = ({ updatedAt }: IndexEntry): string => formatLocalDate(updatedAt).slice(0, -3);
  return [...groupBy(entries.toSorted(compareNewestFirst), getMonth)];
}
