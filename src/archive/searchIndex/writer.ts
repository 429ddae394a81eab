import { appendFileSync, closeSync, fstatSync, openSync, truncateSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { ArchiveLayout } from "../layout.ts";
import type { StoredChat } from "../store/snapshotFiles.ts";
import { EMPTY_INDEX, encodeRecord, type IndexRecord, readIndex, readText, type SavedRecord } from "./record.ts";

/** Both files are rebuilt once this fraction of the text belongs to outdated records. */
const MAX_OUTDATED_RATIO = 1 / 3;

const getRecordId = ({ key, copies }: StoredChat | SavedRecord): string => `${key} ${copies}`;

/** Appends chats to the search cache. The caller must hold the archive's lock. */
export class SearchIndexWriter {
  readonly #textFd: number;
  readonly #indexFd: number;
  readonly #recordIds: Set<string>;
  #checksum: number;

  /** `chats` are the archive's current chats, which determine the outdated records. */
  constructor(layout: ArchiveLayout, chats: Iterable<StoredChat>) {
    this.#textFd = openSync(layout.searchText, "a+", 0o600);
    this.#indexFd = openSync(layout.searchIndex, "a+", 0o600);
    const saved = readIndex(this.#indexFd);
    const { bytes, records, checksum } = this.#canExtend(saved.records, chats) ? saved : EMPTY_INDEX;
    this.#recordIds = new Set(records.map(getRecordId));
    this.#checksum = checksum;
    // Truncate by path, since Windows cannot truncate through a descriptor in append mode.
    const [indexEnd, textEnd] = [bytes.byteLength, records.at(-1)?.textEnd ?? 0];
    if (fstatSync(this.#indexFd).size > indexEnd) truncateSync(layout.searchIndex, indexEnd);
    if (fstatSync(this.#textFd).size > textEnd) truncateSync(layout.searchText, textEnd);
  }

  has(chat: StoredChat): boolean {
    return this.#recordIds.has(getRecordId(chat));
  }

  add(chat: StoredChat, record: IndexRecord): void {
    const encoded = encodeRecord(chat, record, this.#checksum);
    appendFileSync(this.#textFd, record.bytes);
    appendFileSync(this.#indexFd, encoded);
    this.#checksum = crc32(encoded, this.#checksum);
    this.#recordIds.add(getRecordId(chat));
  }

  close(): void {
    closeSync(this.#textFd);
    closeSync(this.#indexFd);
  }

  /** Whether the existing files can be appended to. If not, they are rebuilt. */
  #canExtend(records: SavedRecord[], chats: Iterable<StoredChat>): boolean {
    const last = records.at(-1);
    // If the last record's text does not match, the two files are out of sync.
    if (!last || readText(this.#textFd, last) === undefined) return false;
    const current = new Set(Array.from(chats, getRecordId));
    let outdatedBytes = 0;
    for (const record of records)
      if (!current.has(getRecordId(record))) outdatedBytes += record.textEnd - record.textStart;
    return outdatedBytes <= MAX_OUTDATED_RATIO * last.textEnd;
  }
}
