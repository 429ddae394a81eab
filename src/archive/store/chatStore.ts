import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { msg } from "../../i18n/msg.ts";
import type { ChatRecord } from "../../import/records.ts";
import { decodeText } from "../../import/text.ts";
import type { Chat, ChatRef, ChatSummary } from "../../model/chat.ts";
import { computeAsOfTime, getSnapshotTime, type OrderedSnapshot } from "../../model/merge/order.ts";
import { isRedundantSnapshot } from "../../model/merge/redundancy.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { maskTitle } from "../../secrets/mask.ts";
import { flushDirectory, renameWithRetry } from "../../shared/atomicWrite.ts";
import { DswebError } from "../../shared/errors.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { parseSnapshot } from "../../sites/parseSnapshot.ts";
import type { ArchiveLayout } from "../layout.ts";
import type { LockedWriter } from "../lockedWriter.ts";
import { copyAttachment, mapAttachmentPaths } from "./attachments.ts";
import { createChatMetadata, createEntry, findManifestMismatches, rebuildEntry } from "./entries.ts";
import { createLastRead, isStaleRead } from "./freshness.ts";
import {
  type ChatEntry,
  type ChatMetadata,
  type FileRecord,
  type Manifest,
  readManifest,
  resolveChatKey,
} from "./manifest.ts";
import {
  createLostSnapshotError,
  formatSnapshotName,
  getSnapshotPath,
  mergeStoredSnapshots,
  readSnapshotBytes,
  readSnapshots,
  type SnapshotsByName,
  type StoredChat,
} from "./snapshotFiles.ts";

/** Maximum length of `ChatEntry.seen`. */
const MAX_FINGERPRINT_COUNT = 4;

/** A snapshot to add to the archive, from a file or from a site. */
export interface IncomingSnapshot {
  /** The JSON, without private fields. */
  bytes: Uint8Array;
  /** The parse of `bytes`, unless it stayed in the worker thread. */
  snapshot?: ChatSnapshot;
  /** The chat's metadata if this were its only snapshot. */
  metadata: ChatMetadata;
  /** For a file: the fingerprint of the unscrubbed JSON, and the lookup of the export's attachments. */
  file?: { fingerprint: string; findAttachment: ChatRecord["findAttachment"] };
  /** For a live read: the chat's row in the site's list, unless the chat was requested by id. */
  live?: { row?: ChatSummary };
}

/** The snapshots and attachments of a locked archive, and the manifest that lists them. */
export class ChatStore {
  readonly manifest: Manifest;
  readonly #writer: LockedWriter;
  readonly #layout: ArchiveLayout;
  readonly #reporter: Reporter;
  /** Chat keys by the fingerprints of earlier inputs. */
  #keysByInput: Map<string, string> | undefined;
  /** The result of the last `add`, so that rendering its chat does not parse the files that were just written. */
  #lastAdded: { entry: ChatEntry; snapshots: SnapshotsByName } | undefined;

  constructor(writer: LockedWriter, reporter: Reporter) {
    this.#writer = writer;
    this.#layout = writer.layout;
    this.#reporter = reporter;
    this.manifest = readManifest(writer.layout);
  }

  getEntry(chat: ChatRef): ChatEntry | undefined {
    return this.manifest.chats.get(resolveChatKey(this.manifest, chat));
  }

  /** Lists the chats whose snapshots on disk differ from the manifest's, or whose entries are not migrated yet. */
  listChatsToRepair(): StoredChat[] {
    const unmigrated = [...this.manifest.chats.values()].filter(({ version, copies }) => !version && copies.length > 0);
    const all = [...unmigrated, ...findManifestMismatches(this.#layout, this.manifest)];
    return [...new Map(all.map((stored) => [stored.key, stored])).values()];
  }

  /** Checks the snapshots of `entry` against their fingerprints, and repairs the entry if one is corrupt. */
  verify(entry: ChatEntry): void {
    if (entry.copies.some((name) => !readSnapshotBytes(this.#layout, entry.key, name))) this.repair(entry);
  }

  /** Rebuilds a chat's entry from the snapshots in `stored`, and returns the valid ones. */
  repair(stored: StoredChat): SnapshotsByName {
    const { key } = stored;
    const previous = this.manifest.chats.get(key);
    const snapshots = readSnapshots(this.#layout, stored);
    for (const name of stored.copies) if (!snapshots.has(name)) this.#quarantineIfCorrupt(key, name);
    const wasReplaced = [...snapshots.keys()].some((name) => !previous?.copies.includes(name));
    // A run may have been killed between writing a snapshot and removing the ones that it makes redundant.
    if (wasReplaced) this.#removeSnapshots(key, removeRedundant(snapshots, previous?.copies));
    rebuildEntry(this.#layout, this.manifest, key, snapshots);

    if (!previous || wasReplaced) return snapshots;
    const hasLostSnapshot = previous.copies.some((name) => !snapshots.has(name));
    if (hasLostSnapshot) this.#reporter.info(msg("archive.copyWasLost", maskTitle(previous.title)));
    for (const record of Object.values<FileRecord>(previous.notes)) {
      if (hasLostSnapshot) record.orphaned = true;
      // A migrated record has no `version`. Its file was rendered from the listed snapshots.
      else record.version ??= this.manifest.chats.get(key)?.version;
    }
    return snapshots;
  }

  /** The intact snapshots of `entry`. */
  loadSnapshots(entry: ChatEntry): SnapshotsByName {
    return entry === this.#lastAdded?.entry ? this.#lastAdded.snapshots : readSnapshots(this.#layout, entry);
  }

  /** Merges the snapshots of `entry`. Throws if one is missing or corrupt. */
  load(entry: ChatEntry): Chat {
    const snapshots = this.loadSnapshots(entry);
    const chat = snapshots.size === entry.copies.length ? mergeStoredSnapshots(snapshots) : undefined;
    if (!chat) {
      this.repair(entry);
      throw createLostSnapshotError(entry);
    }
    // An older manifest may have a title that was truncated within a secret.
    entry.title = chat.title;
    return chat;
  }

  /** Finds the entry that was imported from input with `fingerprint`, unless it lacks messages or attachments. */
  findEntryByFingerprint(fingerprint: string): ChatEntry | undefined {
    const { chats } = this.manifest;
    this.#keysByInput ??= new Map(
      [...chats.values()].flatMap(({ key, copies, seen }) => [...copies, ...seen].map((input) => [input, key])),
    );
    const entry = chats.get(this.#keysByInput.get(fingerprint) ?? "");
    const hasFiles = Object.values(entry?.files ?? {}).every(
      (path) => path && existsSync(join(this.#layout.root, path)),
    );
    return hasFiles && !entry?.incomplete ? entry : undefined;
  }

  /** Stores `incoming` unless it is redundant, removes the snapshots that it supersedes, and returns the new entry. */
  async add(incoming: IncomingSnapshot): Promise<ChatEntry> {
    const { bytes, snapshot, metadata, file, live } = incoming;
    const [name = ""] = metadata.copies;
    const key = resolveChatKey(this.manifest, metadata);
    const previous = this.manifest.chats.get(key);
    // A chat's first snapshot needs no merge, which is the usual case in an import.
    const isFirstSnapshot = (!previous || previous.noteOnly) && !live && !metadata.files;
    if (isFirstSnapshot) this.#writer.write(getSnapshotPath(this.#layout, key, name), bytes);
    const { entry, snapshots } = isFirstSnapshot
      ? { entry: createEntry({ ...metadata, key }, previous), snapshots: snapshot && new Map([[name, snapshot]]) }
      : await this.#mergeSnapshot(key, incoming);
    this.#lastAdded = snapshots && { entry, snapshots };

    if (live || entry.copies.join() !== previous?.copies.join()) entry.savedAt = Date.now();
    if (file && !metadata.incomplete && ![...entry.copies, ...entry.seen].includes(file.fingerprint))
      entry.seen = [...entry.seen, file.fingerprint].slice(-MAX_FINGERPRINT_COUNT);
    this.manifest.chats.set(key, entry);
    return entry;
  }

  /** Sets `onSite` for the chats in `rows`. Clears it for the other chats of `site` only if `isCompleteList`. */
  markListed(site: string, rows: ChatSummary[], isCompleteList: boolean): void {
    const ids = new Set(rows.map(({ id }) => id));
    for (const entry of this.manifest.chats.values())
      if (entry.site === site && (isCompleteList || ids.has(entry.id))) entry.onSite = ids.has(entry.id) || undefined;
  }

  /** Records that the site's list shows no change in `chat`. */
  markUnchanged(chat: ChatRef): void {
    const entry = this.getEntry(chat);
    if (entry) entry.savedAt = Date.now();
  }

  async #mergeSnapshot(
    key: string,
    incoming: IncomingSnapshot,
  ): Promise<{ entry: ChatEntry; snapshots: SnapshotsByName }> {
    const { bytes, metadata, file, live } = incoming;
    const listed = this.manifest.chats.get(key);
    let snapshots = readSnapshots(this.#layout, { key, copies: listed?.copies ?? [] });
    if (listed && snapshots.size < listed.copies.length) snapshots = this.repair(listed);
    const parsed = incoming.snapshot ?? parseSnapshot(JSON.parse(decodeText(bytes)));

    const others = [...snapshots.values()];
    const incomingChat = parsed.chat;
    const knownTime =
      live?.row?.updatedAt ?? Math.max(0, ...others.map((other) => getSnapshotTime({ ...other, asOf: undefined })));
    const asOf = live && !isStaleRead(incomingChat, knownTime) ? computeAsOfTime(parsed, others) : undefined;
    const snapshot: OrderedSnapshot = { ...parsed, asOf };
    const name = formatSnapshotName(metadata.copies[0] ?? "", asOf);
    if (!snapshots.has(name) && !isRedundantSnapshot(snapshot, others, "after")) {
      const older = [...snapshots.keys()];
      const redundant = removeRedundant(snapshots.set(name, snapshot), older);
      // Flush the new snapshot to disk before an old one is removed.
      this.#writer.write(getSnapshotPath(this.#layout, key, name), bytes, { flush: redundant.length > 0 });
      this.#removeSnapshots(key, redundant);
    }

    const chat = mergeStoredSnapshots(snapshots) ?? incomingChat;
    if (file) await this.#copyAttachments(key, chat, file.findAttachment);
    const entry = createEntry(createChatMetadata(this.#layout, key, chat, snapshots), this.manifest.chats.get(key));
    if (!live) return { entry, snapshots };
    const lastRead = createLastRead(parsed, live.row ?? incomingChat, listed?.lastRead);
    return { entry: { ...entry, onSite: true, lastRead }, snapshots };
  }

  #removeSnapshots(key: string, names: string[]): void {
    if (names.length > 0) flushDirectory(this.#layout.raw);
    for (const name of names) this.#writer.remove(getSnapshotPath(this.#layout, key, name));
  }

  /** Renames a corrupt snapshot to `.damaged`. It is never deleted, since it may be the only source of some text. */
  #quarantineIfCorrupt(key: string, name: string): void {
    const path = getSnapshotPath(this.#layout, key, name);
    this.#writer.lock.assertHeld();
    if (existsSync(path) && !readSnapshotBytes(this.#layout, key, name)) renameWithRetry(path, `${path}.damaged`);
  }

  async #copyAttachments(key: string, chat: Chat, findAttachment: ChatRecord["findAttachment"]): Promise<void> {
    for (const [exportPath, path] of mapAttachmentPaths(key, chat)) {
      const source = findAttachment(exportPath);
      if (!source || statSync(join(this.#layout.root, path), { throwIfNoEntry: false })?.size) continue;
      this.#writer.lock.assertHeld();
      await copyAttachment(this.#layout, source, path).catch((error: unknown) => {
        if (!(error instanceof DswebError)) throw error;
        this.#reporter.incomplete(msg("archive.attachmentNotCopied", maskTitle(chat.title), error.problem));
      });
    }
  }
}

/** Deletes from `snapshots` each of `candidates` that the others make redundant, and returns the deleted names. */
function removeRedundant(snapshots: SnapshotsByName, candidates = [...snapshots.keys()]): string[] {
  return candidates.filter((name) => {
    const snapshot = snapshots.get(name);
    const others = [...snapshots.values()].filter((other) => other !== snapshot);
    return snapshot && isRedundantSnapshot(snapshot, others, "before") && snapshots.delete(name);
  });
}
