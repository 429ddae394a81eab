import { isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { LIMITS } from "../limits.ts";
import { readBytes, readChunks } from "./entry.ts";

/** The location and encoding of one file in a zip. */
export interface ZipItem {
  path: string;
  headerOffset: number;
  compressedSize: number;
  /** `size` and `checksum` are undefined for the last file of a truncated zip. */
  size?: number;
  checksum?: number;
  compression: number;
  encrypted: boolean;
}

const LOCAL_HEADER = { signature: 0x04034b50, size: 30 };
const DESCRIPTOR = Buffer.from("PK\x07\x08", "latin1");
const FLAGS = { encrypted: 1, sizesFollowData: 8 };
const ZIP64 = { marker: 0xffffffff, extraField: 1 };

function decodeItemPath(flags: number, name: Buffer, extraFields: yauzl.ExtraField[]): string {
  // macOS writes UTF-8 names without the UTF-8 flag, and in decomposed form (NFD).
  const text = isUtf8(name) ? name.toString() : yauzl.getFileNameLowLevel(flags, name, extraFields, false);
  return text
    .replaceAll("\\", "/")
    .replace(/^(\.?\/)+/, "")
    .normalize();
}

function checkItemCount(count: number): void {
  if (count <= LIMITS.filesInExport) return;
  throw new DswebError("input", msg("files.tooManyFiles", LIMITS.filesInExport));
}

/** Reads the zip's central directory. Throws if there is none. */
export async function readZipIndex(fd: number): Promise<ZipItem[]> {
  const zip = await yauzl.fromFdPromise(fd, { autoClose: false, decodeStrings: false, validateEntrySizes: false });
  checkItemCount(zip.entryCount);
  const items: ZipItem[] = [];
  for await (const entry of zip.eachEntry()) {
    items.push({
      path: decodeItemPath(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields),
      headerOffset: entry.relativeOffsetOfLocalHeader,
      compressedSize: entry.compressedSize,
      size: entry.uncompressedSize,
      checksum: entry.crc32,
      compression: entry.compressionMethod,
      encrypted: entry.isEncrypted(),
    });
  }
  return items;
}

/** The local file header at `offset`, and the offset of that file's data. */
export function readLocalHeader(fd: number, offset: number): { header: Buffer; dataStart: number } | undefined {
  const header = readBytes(fd, offset, LOCAL_HEADER.size);
  if (header.length < LOCAL_HEADER.size || header.readUInt32LE(0) !== LOCAL_HEADER.signature) return undefined;
  return { header, dataStart: offset + LOCAL_HEADER.size + header.readUInt16LE(26) + header.readUInt16LE(28) };
}

type Extent = Pick<ZipItem, "compressedSize" | "size" | "checksum"> & { next: number };

/** Finds the data descriptor after a streamed entry: the first whose compressed size equals its distance from `dataStart`. */
function findDescriptor(fd: number, dataStart: number, zipSize: number): Extent | undefined {
  let overlap = Buffer.alloc(0);
  let position = dataStart;
  for (const nextChunk of readChunks(fd, dataStart, zipSize)) {
    const chunk = Buffer.concat([overlap, nextChunk]);
    for (let index = chunk.indexOf(DESCRIPTOR); index >= 0; index = chunk.indexOf(DESCRIPTOR, index + 1)) {
      const offset = position - overlap.length + index;
      const fields = readBytes(fd, offset, 24);
      if (fields.length < 16 || fields.readUInt32LE(8) !== (offset - dataStart) % 2 ** 32) continue;
      const isZip64 = fields.length === 24 && fields.toString("latin1", 16, 18) !== "PK";
      const size = isZip64 ? Number(fields.readBigUInt64LE(16)) : fields.readUInt32LE(12);
      const next = offset + (isZip64 ? 24 : 16);
      return { compressedSize: offset - dataStart, size, checksum: fields.readUInt32LE(4), next };
    }
    position += nextChunk.length;
    overlap = chunk.subarray(1 - DESCRIPTOR.length);
  }
  return undefined;
}

function parseHeaderExtent(header: Buffer, dataStart: number, extraFields: yauzl.ExtraField[]): Extent {
  const zip64Field = extraFields.find(({ id, data }) => id === ZIP64.extraField && data.length >= 16)?.data;
  const readSizeField = (offset: number, zip64Offset: number): number =>
    zip64Field && header.readUInt32LE(offset) === ZIP64.marker
      ? Number(zip64Field.readBigUInt64LE(zip64Offset))
      : header.readUInt32LE(offset);
  const [compressedSize, size] = [readSizeField(18, 8), readSizeField(22, 0)];
  return { compressedSize, size, checksum: header.readUInt32LE(14), next: dataStart + compressedSize };
}

/** Lists a truncated zip, which has no central directory, from its local headers. */
export function recoverZipIndex(fd: number, zipSize: number): ZipItem[] {
  const items: ZipItem[] = [];
  for (let headerOffset = 0; ; ) {
    const local = readLocalHeader(fd, headerOffset);
    if (!local || local.dataStart > zipSize) return items;
    const { header, dataStart } = local;
    const flags = header.readUInt16LE(6);
    const names = readBytes(fd, headerOffset + LOCAL_HEADER.size, dataStart - headerOffset - LOCAL_HEADER.size);
    const extraFields = yauzl.parseExtraFields(names.subarray(header.readUInt16LE(26)));
    const found =
      flags & FLAGS.sizesFollowData
        ? findDescriptor(fd, dataStart, zipSize)
        : parseHeaderExtent(header, dataStart, extraFields);
    const truncatedExtent = { compressedSize: zipSize - dataStart, next: zipSize };
    const { next, ...extent } = found && found.next <= zipSize ? found : truncatedExtent;
    const path = decodeItemPath(flags, names.subarray(0, header.readUInt16LE(26)), extraFields);
    const encrypted = Boolean(flags & FLAGS.encrypted);
    items.push({ path, headerOffset, ...extent, compression: header.readUInt16LE(8), encrypted });
    checkItemCount(items.length);
    headerOffset = next;
  }
}
