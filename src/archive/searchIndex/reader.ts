import { closeSync, openSync } from "node:fs";
import { isInPeriod, type Period } from "../../model/period.ts";
import { createBloomMatcher } from "../../search/bloomFilter.ts";
import type { Term } from "../../search/query.ts";
import { computeRelevance, type Relevance } from "../../search/ranking.ts";
import type { ArchiveLayout } from "../layout.ts";
import { listSnapshotNames, type StoredChat } from "../store/snapshotFiles.ts";
import { EMPTY_INDEX, hashSiteName, readIndex, readText } from "./record.ts";

export interface IndexQuery extends Period {
  terms: Term[];
  site?: string;
}

export interface IndexResult {
  matches: (Relevance & { stored: StoredChat })[];
  /** Chats with no valid, current record. The caller must search their snapshots. */
  unindexed: StoredChat[];
  /** A record belongs to a chat that has no snapshot on disk. */
  hasOrphanRecords: boolean;
  /** The `hashSiteName` of each site whose chats were searched. */
  sites: Set<number>;
}

function openIfReadable(path: string): number | undefined {
  try {
    return openSync(path, "r");
  } catch {
    // Search is only slower without its cache.
    return undefined;
  }
}

/** Searches the search cache. Needs no lock, since a concurrent export only appends to it. */
export function searchIndex(layout: ArchiveLayout, query: IndexQuery): IndexResult {
  const { terms } = query;
  const site = query.site === undefined ? undefined : hashSiteName(query.site);
  const unindexed = listSnapshotNames(layout);
  const matches: IndexResult["matches"] = [];
  const sites = new Set<number>();
  let hasOrphanRecords = false;
  const [textFd, indexFd] = [layout.searchText, layout.searchIndex].map(openIfReadable);
  try {
    const { bytes, records } = indexFd === undefined ? EMPTY_INDEX : readIndex(indexFd);
    const mayMatch = createBloomMatcher(
      terms.flatMap(({ words }) => words),
      bytes,
    );
    for (const record of records) {
      const { key } = record;
      const snapshotNames = unindexed.get(key);
      hasOrphanRecords ||= !snapshotNames;
      if (snapshotNames?.join() !== record.copies) continue;
      const isOfSite = site === undefined || site === record.site;
      if (isOfSite) sites.add(record.site);
      if (isOfSite && isInPeriod(query, record.updatedAt) && mayMatch(record.filterStart, record.filterBytes)) {
        const text = textFd === undefined ? undefined : readText(textFd, record);
        if (text === undefined) continue;
        const relevance = computeRelevance(text, record.updatedAt, terms);
        if (relevance) matches.push({ ...relevance, stored: { key, copies: snapshotNames } });
      }
      unindexed.delete(key);
    }
  } finally {
    for (const fd of [textFd, indexFd]) if (fd !== undefined) closeSync(fd);
  }
  return { matches, unindexed: Array.from(unindexed, ([key, copies]) => ({ key, copies })), hasOrphanRecords, sites };
}
