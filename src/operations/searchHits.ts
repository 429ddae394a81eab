import type { Chat, ChatSummary } from "../model/chat.ts";
import { isInPeriod, type Period } from "../model/period.ts";
import type { Term } from "../search/query.ts";
import { computeRelevance, type Relevance } from "../search/ranking.ts";
import { buildSearchText } from "../search/searchText.ts";
import { maskTitle } from "../secrets/mask.ts";
import type { Reporter } from "../shared/reporter.ts";
import type { MaskedTitle } from "../shared/text.ts";
import type { SourceOptions } from "../sources/source.ts";

/** The parameters of one search in an archive or a file. */
export interface SearchContext extends Period {
  terms: Term[];
  count: number;
  options: SourceOptions;
  reporter: Reporter;
  signal?: AbortSignal;
}

/** One row of the result, with secrets masked. */
export interface SearchHit {
  id: string;
  site: string;
  title: MaskedTitle;
  /** ISO 8601. */
  updatedAt: string;
  /** The round of the snippet. Null when only the title matches. */
  round: number | null;
  snippet: string;
  /** Set only for an archive: the path of the chat file, or null if the user deleted it. */
  note?: string | null;
}

export interface SearchResult {
  /** The top `count` matches, best first. */
  hits: SearchHit[];
  /** How many chats match in all. */
  total: number;
  /** The chats that were searched come from more than one site. */
  hasSeveralSites: boolean;
  /**
   * The source for reading the first hit: its site if the chat is known to be there, since that has the newest version.
   */
  bestSource: SourceOptions;
}

/** Returns the relevance of `chat`, or undefined if it is outside the period or lacks a term. */
export const matchChat = (chat: Chat, search: SearchContext): Relevance | undefined =>
  isInPeriod(search, chat.updatedAt)
    ? computeRelevance(buildSearchText(chat), chat.updatedAt, search.terms)
    : undefined;

export const toSearchHit = (
  chat: ChatSummary,
  { round, snippet }: Pick<SearchHit, "round" | "snippet">,
): SearchHit => ({
  id: chat.id,
  site: chat.site,
  title: maskTitle(chat.title),
  updatedAt: new Date(chat.updatedAt).toISOString(),
  round,
  snippet,
});
