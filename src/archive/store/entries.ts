// Builds manifest entries from snapshots.
import { getCurrentBranch } from "../../model/branches.ts";
import { type Chat, getPartTexts, toChatSummary } from "../../model/chat.ts";
import { compareByAge, type OrderedSnapshot } from "../../model/merge/order.ts";
import { NO_MESSAGE_IDS } from "../../model/snapshot.ts";
import { DswebError } from "../../shared/errors.ts";
import { computeChecksum } from "../hashes.ts";
import type { ArchiveLayout } from "../layout.ts";
import { findAttachmentFiles } from "./attachments.ts";
import { isFinished } from "./freshness.ts";
import { type ChatEntry, type ChatMetadata, type Manifest, readManifest } from "./manifest.ts";
import {
  listSnapshotNames,
  mergeStoredSnapshots,
  readSnapshots,
  type SnapshotsByName,
  type StoredChat,
} from "./snapshotFiles.ts";

/** Number of trailing characters of each text that `computeChatVersion` hashes. */
const SUFFIX_LENGTH = 16;

/**
 * Hashes the length and suffix of each text, which is much faster than hashing all of it. It can miss a change, so it
 * never decides whether a snapshot is kept.
 */
function computeChatVersion(chat: Chat): string {
  let digestInput = `${chat.title} ${chat.pinned} ${chat.gaps.length}`;
  for (const { id, status, parts } of getCurrentBranch(chat)) {
    digestInput += ` ${id} ${status}`;
    for (const part of parts)
      for (const text of getPartTexts(part)) digestInput += ` ${text.length} ${text.slice(-SUFFIX_LENGTH)}`;
  }
  return computeChecksum(digestInput);
}

/** Derives the manifest metadata of `chat`, which is the result of merging `snapshots`. */
export function createChatMetadata(
  layout: ArchiveLayout,
  key: string,
  chat: Chat,
  snapshots: SnapshotsByName,
): ChatMetadata {
  const sortedSnapshots = [...snapshots.values()];
  const newest = sortedSnapshots.sort(compareByAge).at(-1) as OrderedSnapshot;
  return {
    key,
    ...toChatSummary(chat),
    copies: [...snapshots.keys()].sort(),
    version: computeChatVersion(chat),
    exact: (!newest.lossy && isFinished(newest.chat)) || undefined,
    undated: sortedSnapshots.every(({ fidelity }) => fidelity === NO_MESSAGE_IDS) || undefined,
    incomplete: sortedSnapshots.some((snapshot) => snapshot.chat.gaps.length > 0) || undefined,
    files: findAttachmentFiles(layout, key, chat),
  };
}

/**
 * Creates a manifest entry from `metadata`. Of `previous`, it keeps every other field if the snapshot names are equal, and
 * otherwise only `savedAt`, `onSite` and the file records (`notes`).
 */
export function createEntry(metadata: ChatMetadata, previous: ChatEntry | undefined): ChatEntry {
  if (previous && previous.copies.join() === metadata.copies.join()) return { ...previous, ...metadata };
  return { ...metadata, seen: [], savedAt: previous?.savedAt, onSite: previous?.onSite, notes: previous?.notes ?? {} };
}

/** Rebuilds the entry for `key` from `snapshots`. If there are none, the entry stays for its file records. */
export function rebuildEntry(
  layout: ArchiveLayout,
  { chats }: Manifest,
  key: string,
  snapshots: SnapshotsByName,
): void {
  const [previous, chat] = [chats.get(key), mergeStoredSnapshots(snapshots)];
  if (chat) chats.set(key, createEntry(createChatMetadata(layout, key, chat, snapshots), previous));
  else if (previous) chats.set(key, createEntry({ ...previous, copies: [] }, previous));
}

/** Lists the chats whose snapshots on disk differ from the manifest's, as after a crash, a deletion or a backup restore. */
export function findManifestMismatches(layout: ArchiveLayout, { chats }: Manifest): StoredChat[] {
  const onDisk = listSnapshotNames(layout);
  return [...new Set([...chats.keys(), ...onDisk.keys()])]
    .map((key) => ({ key, copies: onDisk.get(key) ?? [] }))
    .filter(({ key, copies }) => copies.join() !== chats.get(key)?.copies.join());
}

/** Lists the entries that have no snapshot on disk, or only some of the listed ones. */
export function findEntriesWithLostSnapshots(layout: ArchiveLayout): ChatEntry[] {
  // Read the manifest first: a concurrent export writes it last, so that export's new chats do not count as lost.
  const { chats } = readManifest(layout);
  const onDisk = listSnapshotNames(layout);
  return [...chats.values()].filter(({ key, copies, noteOnly }) => {
    if (noteOnly) return false;
    const names = onDisk.get(key);
    // An unlisted snapshot has replaced the missing ones.
    return !names || (names.length < copies.length && names.every((name) => copies.includes(name)));
  });
}

/** Reads the manifest, and rebuilds mismatched entries in memory. Takes no lock and writes nothing. */
export function readReconciledManifest(layout: ArchiveLayout): { manifest: Manifest; problems: DswebError[] } {
  const manifest = readManifest(layout);
  const problems: DswebError[] = [];
  for (const stored of findManifestMismatches(layout, manifest)) {
    try {
      rebuildEntry(layout, manifest, stored.key, readSnapshots(layout, stored));
    } catch (error) {
      if (!(error instanceof DswebError)) throw error;
      problems.push(error);
    }
  }
  return { manifest, problems };
}
