import { join } from "node:path";
import { findUnbackedFiles, readScanCache, type UnbackedFile } from "../archive/files/unbackedFiles.ts";
import { type ArchiveLayout, getArchiveLayout } from "../archive/layout.ts";
import { getHitDetails } from "../archive/lookup.ts";
import { searchIndex } from "../archive/searchIndex/reader.ts";
import { hashSiteName } from "../archive/searchIndex/record.ts";
import { readSettings } from "../archive/settings.ts";
import { findEntriesWithLostSnapshots } from "../archive/store/entries.ts";
import { readArchivedChat, type StoredChat } from "../archive/store/snapshotFiles.ts";
import { describeSync } from "../archive/syncState.ts";
import { msg } from "../i18n/msg.ts";
import type { Chat } from "../model/chat.ts";
import { isInPeriod } from "../model/period.ts";
import { compareByRelevance, type Relevance } from "../search/ranking.ts";
import { findLastMatchingRound } from "../search/snippet.ts";
import { MASK, maskSecrets, maskTitle } from "../secrets/mask.ts";
import { yieldToEventLoop } from "../shared/async.ts";
import { DswebError } from "../shared/errors.ts";
import { toSafeFileName } from "../shared/fileNames.ts";
import { toSingleLine } from "../shared/text.ts";
import { openSource } from "../sources/openSource.ts";
import type { SourceOptions } from "../sources/source.ts";
import { matchChat, type SearchContext, type SearchHit, type SearchResult, toSearchHit } from "./searchHits.ts";

/** With this many unindexed chats, the user is told why the search is slow. */
const UNINDEXED_WARNING_COUNT = 500;

/** If `file` is set, the chat is read from it and not from its snapshots. */
interface Candidate {
  stored: StoredChat;
  file?: UnbackedFile;
}

/** Masks a secret from the chat's `title` in the name of `file`, which an older release may have written unmasked. */
function maskFilePath(file: string, { title }: Chat): string {
  const [beforeMask = "", ...afterMask] = maskTitle(title).split(MASK);
  if (afterMask.length === 0) return file;
  const [, directory = "", name = "", suffix = ""] = /^(.*[\\/])(.*?)((?: \(\w+\))?\.\w+)$/s.exec(file) ?? [];
  // A file name lacks the punctuation by which the masker finds a secret.
  const prefix = toSafeFileName(beforeMask, 255);
  const hasSecret = prefix !== "" && name.startsWith(prefix) && !name.includes("REDACTED");
  return directory + (hasSecret ? `${prefix} ${MASK}` : maskSecrets(name).text) + suffix;
}

/** Reports the chats with lost snapshots that could have matched, except those whose chat file the user deleted too. */
function reportLostChats(layout: ArchiveLayout, search: SearchContext): void {
  const { options, reporter } = search;
  const relevant = findEntriesWithLostSnapshots(layout).filter(
    ({ site, updatedAt }) => (options.site ?? site) === site && isInPeriod(search, updatedAt),
  );
  const details = getHitDetails(
    layout,
    relevant.filter(({ copies }) => copies.length === 0).map(({ key }) => key),
  );
  const [first, ...others] = relevant.filter(({ key, copies }) => copies.length > 0 || details.get(key)?.filePath);
  if (first) reporter.incomplete(msg("search.lost", maskTitle(toSingleLine(first.title)), others.length));
}

/** Searches the search cache, the snapshots of the chats that it lacks, and the unbacked chat files. */
export async function searchArchive(directory: string, search: SearchContext): Promise<SearchResult> {
  const { terms, count, options, reporter, signal } = search;
  const layout = getArchiveLayout(directory);
  reporter.info(describeSync(readSettings(layout), options.site));
  const readCandidate = async ({ stored, file }: Candidate): Promise<Chat | undefined> => {
    try {
      if (file) return (await import("../archive/files/parseChatFile.ts")).parseChatFile(layout, file).chat;
      return readArchivedChat(layout, stored, (problem) => reporter.incomplete(problem));
    } catch (error) {
      if (!(error instanceof DswebError)) throw error;
      return void reporter.incomplete(error.problem);
    }
  };

  const result = searchIndex(layout, { ...search, site: options.site });
  const { unindexed, sites } = result;
  // Finding lost chats parses the manifest, so it is skipped if both caches agree with the files on disk.
  if (result.hasOrphanRecords || unindexed.length > 0 || !readScanCache(layout).isClean)
    reportLostChats(layout, search);
  if (unindexed.length >= UNINDEXED_WARNING_COUNT) reporter.info(msg("search.unindexed", unindexed.length));
  const matches = new Map<string, Relevance & Candidate>(result.matches.map((match) => [match.stored.key, match]));
  const fileCandidates = findUnbackedFiles(layout).map((file) => ({
    stored: { key: file.signature.key, copies: [] },
    file,
  }));
  for (const candidate of [...unindexed.map((stored) => ({ stored })), ...fileCandidates]) {
    await yieldToEventLoop(signal);
    const chat = await readCandidate(candidate);
    if (!chat || (options.site ?? chat.site) !== chat.site) continue;
    sites.add(hashSiteName(chat.site));
    const relevance = matchChat(chat, search);
    if (relevance) matches.set(candidate.stored.key, { ...relevance, ...candidate });
  }

  // Opening the archive with a site of which it has no chats throws the error that names the sites it has.
  if (options.site && sites.size === 0) await openSource({ from: directory, site: options.site }, reporter);

  const best = [...matches.values()].sort(compareByRelevance).slice(0, count);
  const keys = best.map(({ stored }) => stored.key);
  const details = getHitDetails(layout, keys);
  const hits: SearchHit[] = [];
  let bestSource: SourceOptions = { from: options.from ?? directory };
  for (const match of best) {
    const chat = await readCandidate(match);
    if (!chat) continue;
    const { filePath: recordedPath = null, onSite } = details.get(match.stored.key) ?? {};
    const file = match.file ? join(layout.root, match.file.path) : recordedPath;
    if (hits.length === 0 && onSite) bestSource = { profile: options.profile, attach: options.attach };
    hits.push({ ...toSearchHit(chat, findLastMatchingRound(chat, terms)), note: file && maskFilePath(file, chat) });
  }
  return { hits, total: matches.size, hasSeveralSites: sites.size > 1, bestSource };
}
