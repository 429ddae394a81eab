import type { Chat } from "../model/chat.ts";
import { compareByRelevance, type Relevance } from "../search/ranking.ts";
import { findLastMatchingRound } from "../search/snippet.ts";
import { FileSource } from "../sources/fileSource.ts";
import { matchChat, type SearchContext, type SearchResult, toSearchHit } from "./searchHits.ts";

type Match = Relevance & { chat: Chat };

/** Searches an export or a saved file in one pass, keeping at most `2 * count` matching chats in memory. */
export async function searchFiles(path: string, search: SearchContext): Promise<SearchResult> {
  const { terms, count, options, reporter, signal } = search;
  const source = new FileSource(path, options.site);
  const stream = source.stream();
  const sites = new Set<string>();
  const matchingIds = new Set<string>();
  let best = new Map<string, Match>();
  const rankMatches = (): Match[] => [...best.values()].sort(compareByRelevance).slice(0, count);

  try {
    for await (const { snapshot } of stream.parseRecords(signal)) {
      const { chat } = snapshot;
      sites.add(chat.site);
      const relevance = matchChat(chat, search);
      if (!relevance) continue;
      matchingIds.add(chat.id);
      // A directory may have several snapshots of a chat. Keep the newest, whose rounds `handoff` shows.
      if (chat.updatedAt >= (best.get(chat.id)?.updatedAt ?? -Infinity)) best.set(chat.id, { ...relevance, chat });
      if (best.size > 2 * count) best = new Map(rankMatches().map((match) => [match.chat.id, match]));
    }
  } finally {
    await source.close();
  }
  if (sites.size === 0) throw stream.emptyError;
  for (const reason of stream.gaps) reporter.incomplete(reason);

  const hits = rankMatches().map(({ chat }) => toSearchHit(chat, findLastMatchingRound(chat, terms)));
  return { hits, total: matchingIds.size, hasSeveralSites: sites.size > 1, bestSource: options };
}
