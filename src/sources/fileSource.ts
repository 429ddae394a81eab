import { msg } from "../i18n/msg.ts";
import type { Zip } from "../import/containers/zip.ts";
import { getDisplayPath, readExport } from "../import/readExport.ts";
import { type ChatRecord, createFileError } from "../import/records.ts";
import { computeEarlierIds, isContentId } from "../import/transcripts/identity.ts";
import { type Chat, type ChatSummary, compareNewestFirst, type Listing, toChatSummary } from "../model/chat.ts";
import { countMissingMessages, isSavedPageOrChatFile } from "../model/merge/continuation.ts";
import { mergeSnapshots } from "../model/merge/merge.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import type { DswebError } from "../shared/errors.ts";
import { type ReadRecords, RecordStream } from "./recordStream.ts";
import { type BaseSource, createNoSuchChatError } from "./source.ts";

/** The index caches parsed records up to this size of JSON. Reading any other chat costs a second pass over the file. */
const MAX_CACHED_BYTES = 8 << 20;

interface IndexedChat {
  summary: ChatSummary;
  /** The indexes of the file's records that contain this chat. */
  positions: number[];
}

interface FileIndex {
  chats: Map<string, IndexedChat>;
  /** Parsed records, by position. */
  cache: Map<number, ChatRecord>;
  /** The pass that built the index, for its errors. */
  stream: RecordStream;
}

/** An export, a saved file or standard input. Memory use depends on the largest chat, not on the file size. */
export class FileSource implements BaseSource {
  readonly kind = "file";
  readonly #path: string;
  readonly #site: string | undefined;
  /** They stay open until `close`, since a record's attachments are read later than the record. */
  readonly #openZips: Zip[] = [];
  #index: FileIndex | undefined;

  /** With a `site`, the chats of other sites are filtered out. */
  constructor(path: string, site?: string) {
    this.#path = path;
    this.#site = site;
  }

  async *list(signal?: AbortSignal): AsyncGenerator<Listing> {
    const { chats, stream } = await this.#getIndex(signal);
    const summaries = [...chats.values()].map(({ summary }) => summary).sort(compareNewestFirst);
    yield { chats: summaries, completeAfter: -Infinity, gaps: stream.gaps };
  }

  async read(id: string, signal?: AbortSignal): Promise<Chat> {
    await this.assertHasChats([id], signal);
    const snapshots: ChatSnapshot[] = [];
    for await (const { snapshot } of this.stream([id]).parseRecords(signal)) snapshots.push(snapshot);
    const [first, ...rest] = snapshots;
    if (!first) throw createNoSuchChatError(id);
    const chat = mergeSnapshots([first, ...rest]);
    const missingCount = countMissingMessages(chat, rest.length > 0 ? snapshots.filter(isSavedPageOrChatFile) : []);
    return missingCount > 0 ? { ...chat, gaps: [...chat.gaps, msg("files.messagesNotShown", missingCount)] } : chat;
  }

  /** Throws the most specific error for the first of `ids` that the file lacks. */
  async assertHasChats(ids: string[], signal?: AbortSignal): Promise<void> {
    const { chats, stream } = await this.#getIndex(signal, ids);
    const missingId = ids.find((id) => !chats.has(id));
    if (missingId === undefined) return;
    const failure = stream.failures.find(({ id }) => id === missingId);
    if (failure) throw createFileError(failure.origin, failure.problem, failure.fix);
    // The chat may be in a part of the export that could not be read.
    throw stream.problems[0] ?? createNoSuchChatError(missingId);
  }

  /** The current id of the one transcript that had `id` before messages were appended to it. */
  async findCurrentId(id: string, signal?: AbortSignal): Promise<string | undefined> {
    if (!isContentId(id) || (await this.#getIndex(signal, [id])).chats.has(id)) return undefined;
    const ids = new Set<string>();
    for await (const { snapshot } of this.stream().parseRecords(signal)) {
      const { chat } = snapshot;
      if (isContentId(chat.id) && computeEarlierIds(chat).includes(id)) ids.add(chat.id);
    }
    return ids.size === 1 ? [...ids][0] : undefined;
  }

  /** The records of the chats with `ids`, or of all chats. */
  stream(ids?: string[]): RecordStream {
    const read: ReadRecords = (problems) => (ids ? this.#readRecordsById(ids) : this.#readRecords(problems));
    return new RecordStream(getDisplayPath(this.#path), read, this.#site);
  }

  async close(): Promise<void> {
    this.#index = undefined;
    for (const zip of this.#openZips.splice(0)) zip.close();
  }

  #readRecords(problems: DswebError[]): AsyncGenerator<ChatRecord> {
    return readExport(this.#path, { problems, openZips: this.#openZips });
  }

  async *#readRecordsById(ids: string[]): AsyncGenerator<ChatRecord> {
    const { chats, cache } = await this.#getIndex();
    const positions = new Set(ids.flatMap((id) => chats.get(id)?.positions ?? []).sort((a, b) => a - b));
    const cached = [...positions].flatMap((position) => cache.get(position) ?? []);
    if (cached.length === positions.size) return yield* cached;
    let position = 0;
    // The index already has the errors of the files.
    for await (const record of this.#readRecords([])) {
      if (positions.delete(position++)) yield record;
      if (positions.size === 0) return;
    }
  }

  /** If this call builds the index, the records of `requestedIds` are cached whatever their position. */
  async #getIndex(signal?: AbortSignal, requestedIds: string[] = []): Promise<FileIndex> {
    if (this.#index) return this.#index;
    const chats: FileIndex["chats"] = new Map();
    const cache: FileIndex["cache"] = new Map();
    const stream = this.stream();
    let bytesRead = 0;
    let newest: IndexedChat | undefined;
    for await (const record of stream.parseRecords(signal)) {
      const summary = toChatSummary(record.snapshot.chat);
      const chat = chats.get(summary.id) ?? { summary, positions: [] };
      chats.set(summary.id, chat);
      if (summary.updatedAt > chat.summary.updatedAt) chat.summary = summary;
      chat.positions.push(record.position);
      bytesRead += record.bytes.length;
      const isCacheFull = bytesRead > MAX_CACHED_BYTES;
      // A command that names no chat reads the newest, so that one is always cached.
      const isNewest = requestedIds.length === 0 && (!newest || compareNewestFirst(summary, newest.summary) < 0);
      if (isNewest && isCacheFull) for (const position of newest?.positions ?? []) cache.delete(position);
      if (isNewest) newest = chat;
      if (isNewest || !isCacheFull || requestedIds.includes(summary.id)) cache.set(record.position, record);
    }
    if (chats.size === 0) throw stream.emptyError;
    this.#index = { chats, cache, stream };
    return this.#index;
  }
}
