// Splits a JSON file into its chats without parsing it. Streaming parsers took 1.7 to 14 times as long as JSON.parse,
// and cannot move the parsing to a worker thread.
import { type Msg, msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { formatByteSize } from "../../shared/text.ts";
import { LIMITS } from "../limits.ts";
import type { Chunks } from "../text.ts";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const SPACE = 0x20;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
/** `Buffer.indexOf` is faster than a loop only for a string longer than this many bytes. */
const SHORT_STRING = 40;
const WRAPPER_KEY = /"conversations"\s*:\s*$/;
/** A single chat may have these keys too, so they mark a wrapper only before any other array or object. */
const FIRST_WRAPPER_KEY = /^\{[^[{]*"(?:chats|data)"\s*:\s*$/;
const WRAPPER_HEAD_BYTES = 1000;

const createInputError = (problem: Msg): DswebError => new DswebError("input", problem);

/** Yields the items of a top-level array or of a wrapper like `{"data": […]}`, or else each top-level object. */
class JsonSplitter {
  #depth = 0;
  /** The nesting depth of the items: 0 for bare objects, 1 in an array, 2 in a wrapper. */
  #itemDepth = 0;
  #inItem = false;
  #inString = false;
  #escaped = false;
  /** The bytes of the current item that were in earlier chunks. */
  #bufferedChunks: Buffer[] = [];
  #bufferedBytes = 0;

  *push(chunk: Buffer): Generator<Buffer> {
    let start = 0;
    for (let offset = this.#inString ? this.#findStringEnd(chunk, 0) : 0; offset < chunk.length; offset++) {
      if (!this.#inItem) {
        if (!this.#startsItem(chunk[offset] as number)) {
          if (chunk[offset] === QUOTE) offset = this.#findStringEnd(chunk, offset + 1) - 1;
          continue;
        }
        this.#inItem = true;
        start = offset;
      }
      offset = this.#findItemEnd(chunk, start, offset);
      if (offset === chunk.length || !this.#inItem) continue;
      // A bare object includes its closing brace. In an array, the comma or bracket at `offset` is scanned again.
      yield this.#takeItem(chunk.subarray(start, this.#itemDepth === 0 ? offset + 1 : offset--));
    }
    if (this.#inItem) this.#bufferChunk(chunk.subarray(start));
  }

  /** Throws if the input is truncated, after yielding the last item if that is complete. */
  *end(): Generator<Buffer> {
    if (this.#depth === 0 && !this.#inString) return;
    const isComplete = this.#inItem && !this.#inString && this.#depth === this.#itemDepth;
    if (isComplete && this.#bufferedChunks[0]?.[0] === OPEN_OBJECT) yield this.#takeItem(Buffer.alloc(0));
    throw createInputError(msg("files.jsonTruncated"));
  }

  #bufferChunk(chunk: Buffer): void {
    this.#bufferedChunks.push(chunk);
    this.#bufferedBytes += chunk.length;
    if (this.#bufferedBytes > LIMITS.chatBytes) {
      throw createInputError(msg("files.chatTooLarge", formatByteSize(LIMITS.chatBytes)));
    }
  }

  #takeItem(lastChunk: Buffer): Buffer {
    const item = this.#bufferedChunks.length === 0 ? lastChunk : Buffer.concat([...this.#bufferedChunks, lastChunk]);
    this.#resetItem();
    return item;
  }

  #resetItem(): void {
    this.#inItem = false;
    this.#bufferedChunks = [];
    this.#bufferedBytes = 0;
  }

  /** Consumes a `byte` between items, and returns whether it starts one. */
  #startsItem(byte: number): boolean {
    if (byte <= SPACE && byte !== 0) return false;
    if (this.#depth === 0) {
      if (BYTE_ORDER_MARK.includes(byte)) return false;
      if (byte !== OPEN_ARRAY && byte !== OPEN_OBJECT) throw createInputError(msg("files.textOutsideJson"));
      this.#itemDepth = this.#depth = byte === OPEN_ARRAY ? 1 : 0;
      return byte === OPEN_OBJECT;
    }
    const inArray = this.#depth === this.#itemDepth;
    if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      this.#depth--;
      // The fields after a wrapper's array contain no chats.
      this.#itemDepth = -1;
      return false;
    }
    if (!inArray && (byte === OPEN_ARRAY || byte === OPEN_OBJECT)) this.#depth++;
    return inArray && byte !== COMMA;
  }

  /** The offset of the byte that ends the item at `start`, scanning from `from`, or `chunk.length`. */
  #findItemEnd(chunk: Buffer, start: number, from: number): number {
    const itemDepth = this.#itemDepth;
    let depth = this.#depth;
    let offset = from;
    for (; offset < chunk.length; offset++) {
      const byte = chunk[offset];
      if (byte === QUOTE) offset = this.#findStringEnd(chunk, offset + 1) - 1;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (++depth > LIMITS.jsonNesting) throw createInputError(msg("files.jsonTooDeep", LIMITS.jsonNesting));
        const isTopLevelArrayField = itemDepth === 0 && depth === 2 && byte === OPEN_ARRAY;
        if (isTopLevelArrayField && this.#isAfterWrapperKey(chunk.subarray(start, offset))) {
          this.#resetItem();
          this.#itemDepth = depth;
          break;
        }
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (depth === itemDepth || --depth === 0) break;
      } else if (byte === COMMA && depth === itemDepth) break;
    }
    this.#depth = depth;
    return offset;
  }

  #isAfterWrapperKey(itemSoFar: Buffer): boolean {
    const isNearStart = this.#bufferedBytes + itemSoFar.length <= WRAPPER_HEAD_BYTES;
    if (isNearStart && FIRST_WRAPPER_KEY.test(Buffer.concat([...this.#bufferedChunks, itemSoFar]).toString("latin1")))
      return true;
    const tail = [...this.#bufferedChunks.slice(-SHORT_STRING), itemSoFar].map((chunk) =>
      chunk.subarray(-SHORT_STRING),
    );
    return WRAPPER_KEY.test(Buffer.concat(tail).toString("latin1"));
  }

  /** The offset after the closing quote of the string that continues at `from`, or `chunk.length`. */
  #findStringEnd(chunk: Buffer, from: number): number {
    let offset = from + Number(this.#escaped);
    for (;;) {
      for (const stop = Math.min(chunk.length, offset + SHORT_STRING); offset < stop; offset++) {
        if (chunk[offset] === BACKSLASH) offset++;
        else if (chunk[offset] === QUOTE) {
          this.#inString = this.#escaped = false;
          return offset + 1;
        }
      }
      if (offset >= chunk.length) break;
      // Skip to the next quote, then step back over the backslashes that may escape it.
      const searchStart = offset;
      const quote = chunk.indexOf(QUOTE, offset);
      offset = quote < 0 ? chunk.length : quote;
      while (offset > searchStart && chunk[offset - 1] === BACKSLASH) offset--;
    }
    this.#inString = true;
    this.#escaped = offset > chunk.length;
    return chunk.length;
  }
}

export async function* splitJson(chunks: Chunks): AsyncGenerator<Buffer> {
  const splitter = new JsonSplitter();
  for await (const chunk of chunks) yield* splitter.push(chunk);
  yield* splitter.end();
}
