// The search cache has two files, since opening 10,000 chat files takes longer than grep does:
//
//   search.text    each chat's `buildSearchText` as UTF-16, which decodes at the speed of a memory copy
//   search.index   one record per chat, in the same order: a header, the chat's key, its snapshot names, a Bloom
//                  filter, and a running checksum, so that the last checksum validates the whole file
//
// A record names the snapshots that it was built from, and checksums cover the rest, so a stale or corrupt record is
// never used.
import { readFileSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { Chat } from "../../model/chat.ts";
import { createBloomFilter } from "../../search/bloomFilter.ts";
import { buildSearchText } from "../../search/searchText.ts";
import type { StoredChat } from "../store/snapshotFiles.ts";

/** Seeds the index checksum. Increment when the same snapshots would give a different text or Bloom filter. */
const CACHE_VERSION = 8;
/** Byte offsets in a record. `key` and `copies` are ASCII, `updatedAt` is a float64, and the others are uint32. */
const FIELD_OFFSETS = {
  copiesBytes: 0,
  filterBytes: 4,
  textBytes: 8,
  textChecksum: 12,
  site: 16,
  updatedAt: 20,
  key: 28,
  copies: 44,
};
const CHECKSUM_BYTES = 4;

/** One chat's input to the search cache. Plain data, so that a worker thread can produce it. */
export interface IndexRecord {
  /** The result of `buildSearchText`, as UTF-16. */
  bytes: Uint8Array;
  site: string;
  updatedAt: number;
}

/** A record as read from `search.index`. */
export interface SavedRecord {
  key: string;
  /** The snapshot names, joined by commas. */
  copies: string;
  /** Offset and length of the Bloom filter in `search.index`. */
  filterStart: number;
  filterBytes: number;
  /** See `hashSiteName`. */
  site: number;
  updatedAt: number;
  textChecksum: number;
  textStart: number;
  textEnd: number;
}

/** The valid prefix of `search.index`. */
export interface SavedIndex {
  bytes: DataView;
  records: SavedRecord[];
  /** Running CRC of `bytes`, which seeds the next record's checksum. */
  checksum: number;
}

export const EMPTY_INDEX: SavedIndex = {
  bytes: new DataView(new ArrayBuffer(0)),
  records: [],
  checksum: CACHE_VERSION,
};

/** Hashes `site` to fit the fixed-size record header. */
export const hashSiteName = (site: string): number => crc32(site);

export const createIndexRecord = (chat: Chat): IndexRecord => ({
  bytes: Buffer.from(buildSearchText(chat), "utf16le"),
  site: chat.site,
  updatedAt: chat.updatedAt,
});

/** Encodes one record of `search.index`. `checksum` is the running CRC of the file before it. */
export function encodeRecord({ key, copies }: StoredChat, record: IndexRecord, checksum: number): Buffer {
  const { bytes: textBytes, site, updatedAt } = record;
  const names = copies.join();
  const filter = createBloomFilter(textBytes);
  const label = Buffer.from(key + names, "latin1");
  const bytes = Buffer.concat([Buffer.alloc(FIELD_OFFSETS.key), label, filter, Buffer.alloc(CHECKSUM_BYTES)]);
  bytes.writeUInt32LE(names.length, FIELD_OFFSETS.copiesBytes);
  bytes.writeUInt32LE(filter.length, FIELD_OFFSETS.filterBytes);
  bytes.writeUInt32LE(textBytes.length, FIELD_OFFSETS.textBytes);
  bytes.writeUInt32LE(crc32(textBytes), FIELD_OFFSETS.textChecksum);
  bytes.writeUInt32LE(hashSiteName(site), FIELD_OFFSETS.site);
  bytes.writeDoubleLE(updatedAt, FIELD_OFFSETS.updatedAt);
  // Big-endian, since a CRC that continues over its own little-endian value becomes a constant.
  bytes.writeUInt32BE(crc32(bytes.subarray(0, -CHECKSUM_BYTES), checksum), bytes.length - CHECKSUM_BYTES);
  return bytes;
}

/** Reads `search.index` without a truncated last record. Returns `EMPTY_INDEX` if it is corrupt or outdated. */
export function readIndex(fd: number): SavedIndex {
  const file = readFileSync(fd);
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const records: SavedRecord[] = [];
  let start = 0;
  for (let textStart = 0; start + FIELD_OFFSETS.copies <= file.length; ) {
    const filterStart = start + FIELD_OFFSETS.copies + view.getUint32(start + FIELD_OFFSETS.copiesBytes, true);
    const filterBytes = view.getUint32(start + FIELD_OFFSETS.filterBytes, true);
    const end = filterStart + filterBytes + CHECKSUM_BYTES;
    if (end > file.length) break;
    const textEnd = textStart + view.getUint32(start + FIELD_OFFSETS.textBytes, true);
    const label = file.toString("latin1", start + FIELD_OFFSETS.key, filterStart);
    records.push({
      key: label.slice(0, FIELD_OFFSETS.copies - FIELD_OFFSETS.key),
      copies: label.slice(FIELD_OFFSETS.copies - FIELD_OFFSETS.key),
      filterStart,
      filterBytes,
      site: view.getUint32(start + FIELD_OFFSETS.site, true),
      updatedAt: view.getFloat64(start + FIELD_OFFSETS.updatedAt, true),
      textChecksum: view.getUint32(start + FIELD_OFFSETS.textChecksum, true),
      textStart,
      textEnd,
    });
    start = end;
    textStart = textEnd;
  }
  if (start === 0) return EMPTY_INDEX;
  const last = start - CHECKSUM_BYTES;
  const expected = view.getUint32(last);
  if (crc32(file.subarray(0, last), CACHE_VERSION) !== expected) return EMPTY_INDEX;
  const checksum = crc32(file.subarray(last, start), expected);
  return { bytes: new DataView(file.buffer, file.byteOffset, start), records, checksum };
}

/** Reads a record's text from `search.text`. Undefined if its length or checksum does not match. */
export function readText(fd: number, { textStart, textEnd, textChecksum }: SavedRecord): string | undefined {
  const bytes = Buffer.allocUnsafe(textEnd - textStart);
  const isComplete = readSync(fd, bytes, 0, bytes.length, textStart) === bytes.length;
  return isComplete && crc32(bytes) === textChecksum ? bytes.toString("utf16le") : undefined;
}
