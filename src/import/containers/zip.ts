import { closeSync, fstatSync, openSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { constants, crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import { msg } from "../../i18n/msg.ts";
import { DswebError, getErrorCode } from "../../shared/errors.ts";
import { LIMITS } from "../limits.ts";
import type { Chunks } from "../text.ts";
import { copyToTemporaryFile, type FileEntry, readBytes, readChunks } from "./entry.ts";
import { readLocalHeader, readZipIndex, recoverZipIndex, type ZipItem } from "./zipIndex.ts";

const [STORED, DEFLATED] = [0, 8];
/** A file up to this size is unpacked in one call. */
const SMALL_BYTES = 8 << 20;

export interface Zip {
  entries: FileEntry[];
  /** The zip has no central directory, and `entries` are the files that were recovered from local headers. */
  truncated: boolean;
  /** Subtracts the sizes of `entries` from the `UnpackBudget`, and throws if that is exceeded. */
  reserve(entries: FileEntry[]): void;
  close(): void;
}

/** The bytes that may still be unpacked, shared by a zip and the zips inside it. */
export interface UnpackBudget {
  bytes?: number;
}

const createChecksumError = (): DswebError =>
  new DswebError("input", msg("files.zipChecksum"), msg("files.downloadAgain"));

const createZipBombError = (): DswebError => new DswebError("input", msg("files.zipBomb", LIMITS.zipRatio));

const getMaxUnpackedSize = (compressedSize: number): number =>
  Math.max(LIMITS.chatBytes, compressedSize * LIMITS.zipRatio);

function inflateItem(fd: number, item: ZipItem): Chunks {
  const start = readLocalHeader(fd, item.headerOffset)?.dataStart;
  if (start === undefined) throw createChecksumError();
  const compressed = readChunks(fd, start, start + item.compressedSize);
  if (item.compression === STORED) return compressed;
  if (Math.max(item.size ?? Infinity, item.compressedSize) <= SMALL_BYTES) {
    return [inflateRawSync(readBytes(fd, start, item.compressedSize), { maxOutputLength: SMALL_BYTES })];
  }
  // Z_SYNC_FLUSH yields the available data of a truncated stream, where the default mode fails.
  const inflater = createInflateRaw({ chunkSize: 1 << 18, finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(Readable.from(compressed, { highWaterMark: 1 }), inflater, () => {});
}

async function* readVerifiedChunks(fd: number, item: ZipItem): AsyncGenerator<Buffer> {
  if (item.encrypted) throw new DswebError("input", msg("files.zipPassword"), msg("files.unzip"));
  if (item.compression !== STORED && item.compression !== DEFLATED) {
    throw new DswebError("input", msg("files.zipMethod", item.compression), msg("files.unzip"));
  }
  if ((item.size ?? 0) > getMaxUnpackedSize(item.compressedSize)) throw createZipBombError();

  // No chunk is yielded before the checksum matches. To bound memory, a file over `SMALL_BYTES` is inflated twice.
  const buffered: Buffer[] = [];
  let [size, checksum] = [0, 0];
  try {
    for await (const chunk of inflateItem(fd, item)) {
      size += chunk.length;
      checksum = crc32(chunk, checksum);
      if (size > (item.size ?? getMaxUnpackedSize(item.compressedSize)))
        throw item.size === undefined ? createZipBombError() : createChecksumError();
      if (size <= SMALL_BYTES) buffered.push(chunk);
    }
  } catch (error) {
    throw /^(Z_|ERR_BUFFER)/.test(getErrorCode(error) ?? "") ? createChecksumError() : error;
  }
  if (checksum !== (item.checksum ?? checksum)) throw createChecksumError();
  yield* size <= SMALL_BYTES ? buffered : inflateItem(fd, item);
}

async function listItems(fd: number, zipSize: number): Promise<{ items: ZipItem[]; truncated: boolean }> {
  try {
    return { items: await readZipIndex(fd), truncated: false };
  } catch (error) {
    if (error instanceof DswebError) throw error;
    return { items: recoverZipIndex(fd, zipSize), truncated: true };
  }
}

export async function openZip(zipEntry: FileEntry, budget: UnpackBudget): Promise<Zip> {
  // A zip needs random access, so a nested or piped one is first copied to a temporary file.
  const fd = zipEntry.file ? openSync(zipEntry.file, "r") : await copyToTemporaryFile(zipEntry.chunks());
  const zipSize = fstatSync(fd).size;
  const { items, truncated } = await listItems(fd, zipSize).catch((error: unknown) => {
    closeSync(fd);
    throw error;
  });
  const { getModifiedTime } = zipEntry;
  return {
    entries: items
      .filter(({ path }) => path && !path.endsWith("/"))
      .map((item) => ({
        path: item.path,
        size: item.size,
        getModifiedTime,
        chunks: () => readVerifiedChunks(fd, item),
      })),
    truncated,
    reserve(entries) {
      budget.bytes ??= getMaxUnpackedSize(zipSize);
      for (const entry of entries) budget.bytes -= entry.size ?? 0;
      if (budget.bytes < 0) throw createZipBombError();
    },
    close: () => closeSync(fd),
  };
}
