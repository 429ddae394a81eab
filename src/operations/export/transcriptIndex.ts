// Finds the archived chat of which a transcript is a version. A transcript's own id changes whenever it grows.
import { hash } from "node:crypto";
import type { Archive } from "../../archive/archive.ts";
import { mergeStoredSnapshots } from "../../archive/store/snapshotFiles.ts";
import type { ChatRecord } from "../../import/records.ts";
import {
  computeContentId,
  computeSignature,
  isContinuation,
  type TranscriptSignature,
} from "../../import/transcripts/identity.ts";
import { isParsedFromSameFile, listOpeningLines } from "../../import/transcripts/legacyMatch.ts";
import type { Chat } from "../../model/chat.ts";
import { normalizeMessage } from "../../model/merge/continuation.ts";
import { DswebError } from "../../shared/errors.ts";

/** The fields with which a transcript is stored. Of a chat's snapshots, the one with the highest `revision` is shown. */
export interface Placement {
  id: string;
  title: string;
  revision: number;
}

interface StoredTranscript {
  chat: Chat;
  signature: TranscriptSignature;
  /** 0 for a chat that an earlier release imported, or that was read from a chat file. */
  revision: number;
  /** The archive has no snapshot of the chat, as in a git clone, so `chat` was parsed from its chat file. */
  isFileOnly: boolean;
}

const SITE = "transcript";
const REPLY_PREFIX_LENGTH = 48;

/**
 * `storeKeys` index a chat, and `lookupKeys` find its other versions. Many chats can share a first message, so a key
 * includes a prefix of the second, unless that message is so short that the prefix may be truncated.
 */
function computeKeys({ messages: [first = "", second = ""] }: TranscriptSignature): {
  storeKeys: string[];
  lookupKeys: string[];
} {
  const firstKey = hash("sha256", first);
  const shortReplyKey = `${firstKey} short`;
  if (second.length < 2 * REPLY_PREFIX_LENGTH) return { storeKeys: [firstKey, shortReplyKey], lookupKeys: [firstKey] };
  const replyKey = hash("sha256", firstKey + second.slice(0, REPLY_PREFIX_LENGTH));
  return { storeKeys: [firstKey, replyKey], lookupKeys: [replyKey, shortReplyKey] };
}

const lookUpIds = (index: Map<string, Set<string>>, keys: string[]): Set<string> =>
  new Set(keys.flatMap((key) => [...(index.get(key) ?? [])]));

export class TranscriptIndex {
  readonly #archive: Archive;
  readonly #idsByKey = new Map<string, Set<string>>();
  /** Only chats with revision 0. */
  readonly #idsByOpeningLine = new Map<string, Set<string>>();
  /** Holds only the chats that were a candidate for some transcript. */
  readonly #cache = new Map<string, StoredTranscript | undefined>();

  constructor(archive: Archive) {
    this.#archive = archive;
    for (const { site, id } of archive.store.manifest.chats.values()) if (site === SITE) this.refreshChat(id);
  }

  /** Indexes the stored snapshots of the chat with `id`. */
  refreshChat(id: string): void {
    this.#cache.delete(id);
    const stored = this.#readChat(id);
    if (!stored) return;
    const addId = (index: Map<string, Set<string>>, key: string): unknown =>
      index.set(key, (index.get(key) ?? new Set<string>()).add(id));
    for (const key of computeKeys(stored.signature).storeKeys) addId(this.#idsByKey, key);
    if (stored.revision === 0) for (const line of listOpeningLines(stored.chat)) addId(this.#idsByOpeningLine, line);
  }

  async findPlacement(chat: Chat, record: ChatRecord): Promise<Placement> {
    const signature = computeSignature(chat);
    const replaceChat = (stored: StoredTranscript): Placement => ({
      id: stored.chat.id,
      title: signature.title ?? stored.signature.title ?? chat.title,
      revision: stored.revision + 1,
    });
    const candidates = this.#getChats(lookUpIds(this.#idsByKey, computeKeys(signature).lookupKeys));
    const continuations = candidates.filter((stored) => isContinuation(stored.signature, signature));
    const identical = continuations.find((stored) => isContinuation(signature, stored.signature));
    if (identical && isImprovement(chat, signature, identical)) return replaceChat(identical);
    const containing = identical ?? continuations.find(({ isFileOnly }) => !isFileOnly);
    if (containing) return { id: containing.chat.id, title: chat.title, revision: 0 };

    const earlier =
      candidates.find((stored) => isContinuation(signature, stored.signature)) ??
      (await this.#findLegacyChat(chat, record));
    if (earlier) return replaceChat(earlier);
    // A transcript from another archive keeps its id, unless that id belongs to a different chat here.
    let id = this.#readChat(chat.id) ? computeContentId(chat) : chat.id;
    while (this.#readChat(id)?.revision) id = hash("sha256", id).slice(0, id.length);
    return { id, title: chat.title, revision: 1 };
  }

  async #findLegacyChat(chat: Chat, record: ChatRecord): Promise<StoredTranscript | undefined> {
    const ids = lookUpIds(this.#idsByOpeningLine, listOpeningLines(chat));
    const candidates = this.#getChats(ids).filter(({ revision }) => revision === 0);
    const sourceText = candidates.length > 0 ? await record.readSourceText?.() : undefined;
    return candidates.find(
      (stored) => matchesChatFile(stored, chat) || isParsedFromSameFile(stored.chat, chat, sourceText),
    );
  }

  /** Longest first, then by id, so that the result does not depend on the order of earlier imports. */
  #getChats(ids: Iterable<string>): StoredTranscript[] {
    const chats = [...ids].flatMap((id) => {
      if (!this.#cache.has(id)) this.#cache.set(id, this.#readChat(id));
      return this.#cache.get(id) ?? [];
    });
    return chats.sort((a, b) => b.chat.messages.length - a.chat.messages.length || (a.chat.id < b.chat.id ? -1 : 1));
  }

  #readChat(id: string): StoredTranscript | undefined {
    const { store } = this.#archive;
    const entry = store.getEntry({ site: SITE, id });
    if (!entry) return undefined;
    try {
      const snapshots = store.loadSnapshots(entry);
      const chat = mergeStoredSnapshots(snapshots) ?? this.#archive.readChatFromFile(entry);
      const revision = Math.max(0, ...[...snapshots.values()].map(({ revision }) => revision ?? 0));
      return chat && { chat, signature: computeSignature(chat), revision, isFileOnly: snapshots.size === 0 };
    } catch (error) {
      // The export reports an unreadable snapshot when it verifies the archive.
      if (error instanceof DswebError) return undefined;
      throw error;
    }
  }
}

/** Whether `stored` is a chat file of `chat` or of a prefix of it. Only words are compared, since a file rewrites markup. */
function matchesChatFile({ chat: storedChat, signature, isFileOnly }: StoredTranscript, chat: Chat): boolean {
  if (!isFileOnly || signature.title !== computeSignature(chat).title) return false;
  return storedChat.messages.every((message, index) => {
    const other = chat.messages[index];
    const hasTools = message.parts.some(({ type }) => type === "tool");
    return other !== undefined && !hasTools && normalizeMessage(message) === normalizeMessage(other);
  });
}

/** Whether `chat`, which has the same messages as `stored`, has metadata that should replace the stored metadata. */
function isImprovement(chat: Chat, signature: TranscriptSignature, stored: StoredTranscript): boolean {
  return (
    stored.revision === 0 ||
    chat.gaps.length < stored.chat.gaps.length ||
    Boolean(signature.title && !stored.signature.title) ||
    Boolean(signature.header && !stored.signature.header) ||
    (chat.currentId !== stored.chat.currentId && chat.updatedAt > stored.chat.updatedAt)
  );
}
