import { isAscii, isUtf8, transcode } from "node:buffer";
import { TextDecoder } from "node:util";
import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** The encoding given by the byte order mark, or else UTF-8. Windows PowerShell's `>` writes UTF-16 with such a mark. */
function detectEncoding([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

const createDecoder = (bytes: Uint8Array): TextDecoder => new TextDecoder(detectEncoding(bytes), { fatal: true });

/** Three times as fast as `TextDecoder` for text that is not ASCII. */
function decodeValidUtf8(bytes: Uint8Array): string {
  if (isAscii(bytes)) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const text = transcode(bytes, "utf8", "utf16le").toString("utf16le");
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

/** Decodes `bytes` without the byte order mark. Throws an `input` error for an invalid byte sequence. */
export function decodeText(bytes: Uint8Array, streamDecoder?: TextDecoder): string {
  try {
    if (!streamDecoder && isUtf8(bytes)) return decodeValidUtf8(bytes);
    return (streamDecoder ?? createDecoder(bytes)).decode(bytes, { stream: streamDecoder !== undefined });
  } catch {
    throw new DswebError("input", msg("files.badEncoding"), msg("files.saveAsUtf8"));
  }
}

/** Transcodes `chunks` to UTF-8, which the JSON splitter and the archive require. */
export async function* convertToUtf8(chunks: Chunks): AsyncGenerator<Buffer> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of chunks) {
    decoder ??= createDecoder(chunk);
    yield decoder.encoding === "utf-8" ? chunk : Buffer.from(decodeText(chunk, decoder));
  }
}
