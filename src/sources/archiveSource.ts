import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { createFileOnlyEntry } from "../archive/files/fileOnlyEntries.ts";
import { type ParsedChatFile, parseChatFile } from "../archive/files/parseChatFile.ts";
import { findUnbackedFiles, type UnbackedFile } from "../archive/files/unbackedFiles.ts";
import { type ArchiveLayout, getArchiveLayout } from "../archive/layout.ts";
import { findEntryByFileName } from "../archive/lookup.ts";
import { readReconciledManifest } from "../archive/store/entries.ts";
import type { ChatEntry, Manifest } from "../archive/store/manifest.ts";
import {
  createLostSnapshotError,
  getSnapshotPath,
  readArchivedChat,
  readSnapshotBytes,
} from "../archive/store/snapshotFiles.ts";
import { createDiskEntry, type FileEntry } from "../import/containers/entry.ts";
import { type ChatRecord, serializeChatJson } from "../import/records.ts";
import { getCurrentBranch } from "../model/branches.ts";
import { compareNewestFirst, toChatSummary } from "../model/chat.ts";
import { DswebError } from "../shared/errors.ts";
import { createNoChatsOfSiteError, RecordStream } from "./recordStream.ts";
import { type BaseSource, createNoSuchChatError } from "./source.ts";

export interface ArchiveSource extends BaseSource {
  kind: "archive";
  /** Throws a `no-such-chat` error for the first of `ids` that the archive lacks. */
  assertHasChats(ids: string[]): Promise<void>;
  /** The records of the chats with `ids`, or of all chats. */
  stream(ids?: string[]): RecordStream;
  /** When the archive last saved the chat, in epoch milliseconds. */
  getSavedTime(id: string): number | undefined;
  /** The id of the chat whose file has `name` as its file name, its path or the hash in its name. */
  findIdByFileName(name: string): string | undefined;
}

/** Whether `entry` is undated and its chat file has no more messages than its snapshots. */
const isOutdatedChatFile = (layout: ArchiveLayout, entry: ChatEntry, { chat }: ParsedChatFile): boolean =>
  entry.undated === true && getCurrentBranch(chat).length <= getCurrentBranch(readArchivedChat(layout, entry)).length;

/** Updates `manifest` from the chat files that no snapshot backs, and returns them by key. Appends errors to `problems`. */
function applyUnbackedFiles(
  layout: ArchiveLayout,
  manifest: Manifest,
  problems: DswebError[],
): Map<string, UnbackedFile> {
  const chatFiles = new Map<string, UnbackedFile>();
  for (const chatFile of findUnbackedFiles(layout, manifest)) {
    const { key, version } = chatFile.signature;
    const entry = manifest.chats.get(key);
    try {
      const parsed = parseChatFile(layout, chatFile);
      if (entry?.copies.length && isOutdatedChatFile(layout, entry, parsed)) continue;
      const { title, updatedAt, pinned } = parsed.chat;
      const updated = entry ? { ...entry, title, updatedAt, pinned } : createFileOnlyEntry(key, parsed.chat, version);
      manifest.chats.set(key, updated);
      chatFiles.set(key, chatFile);
    } catch (error) {
      if (!(error instanceof DswebError)) throw error;
      problems.push(error);
    }
  }
  for (const { key, noteOnly } of manifest.chats.values())
    if (noteOnly && !chatFiles.has(key)) manifest.chats.delete(key);
  return chatFiles;
}

/** Opens the archive in `directory`, filtered by `site`, without locking it. Reads snapshots, or else chat files. */
export function openArchiveSource(directory: string, site?: string): ArchiveSource {
  const layout = getArchiveLayout(directory);
  const { manifest, problems: readErrors } = readReconciledManifest(layout);
  const chatFiles = applyUnbackedFiles(layout, manifest, readErrors);
  const entries = [...manifest.chats.values()]
    .filter((entry) => (site ?? entry.site) === entry.site)
    .sort(compareNewestFirst);
  if (site && entries.length === 0 && manifest.chats.size > 0) {
    const otherSites = [...manifest.chats.values()].map((entry) => entry.site);
    throw createNoChatsOfSiteError(directory, site, otherSites);
  }
  const findEntry = (id: string): ChatEntry | undefined => entries.find((entry) => entry.id === id);

  function findAttachment({ files }: ChatEntry, exportPath: string): FileEntry | undefined {
    const path = files && Object.hasOwn(files, exportPath) && files[exportPath];
    return path && existsSync(join(layout.root, path)) ? createDiskEntry(join(layout.root, path), path) : undefined;
  }

  function* readRecords(entry: ChatEntry): Generator<ChatRecord> {
    const snapshotBuffers = entry.copies.map((name) => readSnapshotBytes(layout, entry.key, name));
    for (const bytes of snapshotBuffers)
      if (bytes) yield { bytes, origin: entry.id, findAttachment: (exportPath) => findAttachment(entry, exportPath) };
    const chatFile = chatFiles.get(entry.key);
    if (chatFile) {
      const { json } = parseChatFile(layout, chatFile);
      yield { ...serializeChatJson(json), origin: chatFile.path, findAttachment: () => undefined };
    }
    if ((snapshotBuffers.length === 0 && !entry.noteOnly) || snapshotBuffers.includes(undefined))
      throw createLostSnapshotError(entry);
  }

  /** The fallback for `savedAt`, which a format 1 manifest and a rebuilt manifest lack. */
  function getLatestFileTime({ key, copies }: ChatEntry): number | undefined {
    const times = copies.map(
      (name) => statSync(getSnapshotPath(layout, key, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    );
    return Math.floor(Math.max(0, ...times)) || undefined;
  }

  return {
    kind: "archive",
    async *list() {
      const gaps = readErrors.map(({ problem }) => problem);
      yield { chats: entries.map(toChatSummary), completeAfter: -Infinity, gaps };
    },
    async read(id) {
      const entry = findEntry(id);
      if (!entry) throw createNoSuchChatError(id);
      const chatFile = chatFiles.get(entry.key);
      if (!chatFile) return readArchivedChat(layout, entry);
      const { chat } = parseChatFile(layout, chatFile);
      if (chatFile.hasSnapshot || entry.noteOnly) return chat;
      return { ...chat, gaps: [...chat.gaps, createLostSnapshotError(entry).problem] };
    },
    async assertHasChats(ids) {
      for (const id of ids) if (!findEntry(id)) throw createNoSuchChatError(id);
    },
    getSavedTime(id) {
      const entry = findEntry(id);
      return entry && (entry.savedAt ?? getLatestFileTime(entry));
    },
    findIdByFileName: (name) =>
      findEntryByFileName(layout, new Map(entries.map((entry) => [entry.key, entry])), name)?.id,
    stream: (ids) =>
      new RecordStream(directory, function* (problems) {
        if (!ids) problems.push(...readErrors);
        for (const entry of entries.filter(({ id }) => !ids || ids.includes(id))) {
          try {
            yield* readRecords(entry);
          } catch (error) {
            if (!(error instanceof DswebError)) throw error;
            problems.push(error);
          }
        }
      }),
    async close() {},
  };
}
