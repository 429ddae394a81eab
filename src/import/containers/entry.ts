import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { formatByteSize } from "../../shared/text.ts";
import { LIMITS } from "../limits.ts";
import { type Chunks, decodeText } from "../text.ts";

/** A file in a directory or a zip. */
export interface FileEntry {
  /** With forward slashes. A zip entry's path is untrusted, so it is only a lookup key and never a path on disk. */
  path: string;
  /** The path on disk. Undefined for a zip entry and for standard input. */
  file?: string;
  /** For a zip entry: the uncompressed size that its header states. */
  size?: number;
  getModifiedTime(): number;
  chunks(): Chunks;
}

const CHUNK_BYTES = 1 << 18;

/** Reads from `position`. The result is shorter than `length` at the end of the file. */
export function readBytes(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
}

/** The first `length` bytes of the file at `path`, or an empty buffer if it cannot be read. */
export function readFilePrefix(path: string, length: number): Buffer {
  let fd: number | undefined;
  try {
    fd = openSync(path, "r");
    return readBytes(fd, 0, length);
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function* readChunks(fd: number, start: number, end: number): Generator<Buffer> {
  for (let position = start; position < end; ) {
    const chunk = readBytes(fd, position, Math.min(CHUNK_BYTES, end - position));
    if (chunk.length === 0) return;
    position += chunk.length;
    yield chunk;
  }
}

export function createDiskEntry(file: string, path: string): FileEntry {
  return {
    path,
    file,
    getModifiedTime: () => Math.round(statSync(file).mtimeMs),
    *chunks() {
      const fd = openSync(file, "r");
      try {
        yield* readChunks(fd, 0, statSync(file).size);
      } finally {
        closeSync(fd);
      }
    },
  };
}

/** Returns the descriptor of an unlinked file, which the system deletes when it is closed or the process ends. */
export async function copyToTemporaryFile(chunks: Chunks): Promise<number> {
  const path = join(tmpdir(), `dsweb-${randomUUID()}`);
  const fd = openSync(path, "wx+", 0o600);
  try {
    unlinkSync(path);
    for await (const chunk of chunks) writeFileSync(fd, chunk);
    return fd;
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

let stdinEntry: Promise<FileEntry> | undefined;

/** Copies standard input to a temporary file, since a pipe can be read only once and a command may need two passes. */
export function readStdinEntry(): Promise<FileEntry> {
  if (process.stdin.isTTY) throw new DswebError("usage", msg("files.nothingPiped"), msg("files.pipeLikeThis"));
  stdinEntry ??= copyToTemporaryFile(process.stdin).then((fd) => {
    const now = Date.now();
    return { path: "", getModifiedTime: () => now, chunks: () => readChunks(fd, 0, fstatSync(fd).size) };
  });
  return stdinEntry;
}

export async function readAllBytes(chunks: Chunks): Promise<Buffer> {
  const buffers: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    buffers.push(chunk);
    size += chunk.length;
    if (size > LIMITS.chatBytes) throw new DswebError("input", msg("files.tooLarge", formatByteSize(LIMITS.chatBytes)));
  }
  return Buffer.concat(buffers);
}

export const readAllText = async (chunks: Chunks): Promise<string> => decodeText(await readAllBytes(chunks));
