// The line scanner behind `parseMarkdown`: finds CommonMark's blocks and containers in one pass, with offsets.
// marked's lexer gives no offsets, is four times slower, and takes quadratic time on some input.
// HTML blocks and link definitions are scanned as paragraphs, since dsweb shows them as text.
import { countTableColumns } from "./tables.ts";

/** Character offsets; `end` is exclusive. A block starts after its line's quote markers and list indentation. */
export interface Range {
  start: number;
  end: number;
}

export interface Fence extends Range {
  kind: "fence";
  /** The opening run of backticks or tildes, plus `padding`. */
  marker: string;
  /** The backticks that the written markers lack to enclose nested fences. See `findFencePadding`. */
  padding: string;
  /** The info string: usually a language. */
  info: string;
  /** The line prefix that continues the enclosing containers, up to the marker's column. */
  prefix: string;
  /** From the line after the opening marker to the end of the last line of code. */
  body: Range;
  closed: boolean;
}

export interface TextBlock extends Range {
  /** An `underline` is the `===` or `---` line of a setext heading. Each `indented` block is one line. */
  kind: "paragraph" | "heading" | "underline" | "indented" | "rule";
  /** Each table row is a separate paragraph with this flag. */
  isRow: boolean;
  /** The table's column count on its header row, and 0 on every other block. */
  columnCount: number;
  /** The line prefix that continues the enclosing containers. */
  prefix: string;
}

export type Block = Fence | TextBlock;

/** A block quote or a list item. `end` covers only the lines that carry its marker; children may extend past it. */
export interface Container extends Range {
  kind: "container";
  /** ">", a bullet, or a number with its delimiter. */
  marker: string;
  /** The number of columns by which a list item's content is indented; 0 for a quote. */
  width: number;
  children: (Block | Container)[];
}

/** Deeper quote markers and bullets are scanned as text, which bounds the work per line and the tree's depth. */
const MAX_NESTING = 100;
const FENCE_OPENER = /`{3,}(?=[^`\r\n]*(?:[\r\n]|$))|~{3,}/y;
const FENCE_CLOSER = /(?:`+|~+)[ \t]*(?=[\r\n]|$)/y;
const HEADING = /#{1,6}(?=[ \t\r\n]|$)/y;
const UNDERLINE = /(?:=+|-+)[ \t]*(?=[\r\n]|$)/y;
const RULE = /(?:-[ \t]*-[ \t]*-[- \t]*|\*[ \t]*\*[ \t]*\*[* \t]*|_[ \t]*_[ \t]*_[_ \t]*)(?=[\r\n]|$)/y;
const BULLET = /(?:[-+*]|\d{1,9}[.)])(?=[ \t\r\n]|$)/y;
const BLOCK_START_CHARACTERS = "`~#=-*_+>|:0123456789";
const MAY_OPEN_BLOCK = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(BLOCK_START_CHARACTERS.includes(String.fromCharCode(code))),
);
const [TAB, SPACE] = [9, 32];

class Scanner {
  /** The top level of the container tree. */
  readonly root: Container["children"] = [];
  /** The same blocks without their containers, and without thematic breaks. */
  readonly blocks: Block[] = [];
  readonly #text: string;
  readonly #fencePadding: Map<number, string> | undefined;
  /** The open containers, outermost first. */
  readonly #containers: Container[] = [];
  #openBlock: Block | undefined;
  #isInEmptyItem = false;
  /** The start of the open paragraph's last line, and the end of the line before it. */
  #lastLineStart = 0;
  #earlierLinesEnd = 0;
  #lineEnd = 0;
  /** The offset and column of the line's next character that is not a space or a tab. */
  #offset = 0;
  #column = 0;
  /** The column at which the content of the innermost matched container begins. */
  #margin = 0;

  constructor(text: string, fencePadding: Map<number, string> | undefined) {
    this.#text = text;
    this.#fencePadding = fencePadding;
  }

  readLine(start: number, end: number, nextLine: number): void {
    this.#offset = start;
    this.#lineEnd = end;
    this.#column = 0;
    this.#margin = 0;
    this.#advance(0);
    const depth = this.#matchContainers();
    this.#isInEmptyItem = false;
    if (this.#openBlock?.kind === "fence" && depth === this.#containers.length) this.#readFenceLine(this.#openBlock);
    else this.#readContent(depth, nextLine);
  }

  get #isBlank(): boolean {
    return this.#offset >= this.#lineEnd;
  }

  get #mayOpenBlock(): boolean {
    const code = this.#text.charCodeAt(this.#offset);
    return code < MAY_OPEN_BLOCK.length && MAY_OPEN_BLOCK[code] === 1;
  }

  get #indent(): number {
    return this.#column - this.#margin;
  }

  /** Skips `length` characters and the spaces and tabs after them. */
  #advance(length: number): void {
    this.#offset += length;
    this.#column += length;
    for (; this.#offset < this.#lineEnd; this.#offset++) {
      const code = this.#text.charCodeAt(this.#offset);
      if (code === SPACE) this.#column++;
      else if (code === TAB) this.#column += 4 - (this.#column % 4);
      else return;
    }
  }

  /** Returns the length of the sticky `pattern`'s match at the current offset, or 0. */
  #matchLength(pattern: RegExp): number {
    pattern.lastIndex = this.#offset;
    return pattern.test(this.#text) ? pattern.lastIndex - this.#offset : 0;
  }

  #skipQuoteMarker(): void {
    const afterMarker = this.#column + 1;
    this.#advance(1);
    this.#margin = Math.min(this.#column, afterMarker + 1);
  }

  /** Consumes the prefixes of the open containers that this line continues, and returns their count. */
  #matchContainers(): number {
    let depth = 0;
    for (const container of this.#containers) {
      if (container.width === 0) {
        if (this.#indent > 3 || this.#text[this.#offset] !== ">") break;
        this.#skipQuoteMarker();
        container.end = this.#lineEnd;
      } else if (this.#isBlank) {
        if (this.#isInEmptyItem && depth === this.#containers.length - 1) break;
      } else if (this.#indent >= container.width) this.#margin += container.width;
      else break;
      depth++;
    }
    return depth;
  }

  #readFenceLine(fence: Fence): void {
    fence.end = this.#lineEnd;
    const marker = this.#fencePadding?.has(this.#offset) ? fence.marker.slice(fence.padding.length) : fence.marker;
    if (this.#indent < 4 && this.#text.startsWith(marker, this.#offset) && this.#matchLength(FENCE_CLOSER)) {
      fence.closed = true;
      this.#openBlock = undefined;
    } else fence.body.end = this.#lineEnd;
  }

  /** Consumes a quote or list marker at the current offset, if there is one. */
  #readContainerMarker(interruptsParagraph: boolean): Container | undefined {
    const start = this.#offset;
    const end = this.#lineEnd;
    if (this.#text[start] === ">") {
      this.#skipQuoteMarker();
      return { kind: "container", start, end, marker: ">", width: 0, children: [] };
    }
    const length = this.#matchLength(BULLET);
    if (!length) return undefined;
    const marker = this.#text.slice(start, start + length);
    const column = this.#column;
    const afterMarker = column + length;
    this.#advance(length);
    if (interruptsParagraph && (this.#isBlank || (length > 1 && Number.parseInt(marker, 10) !== 1))) {
      this.#offset = start;
      this.#column = column;
      return undefined;
    }
    const contentColumn = this.#isBlank || this.#column - afterMarker > 4 ? afterMarker + 1 : this.#column;
    const width = contentColumn - this.#margin;
    this.#margin = contentColumn;
    this.#isInEmptyItem = this.#isBlank;
    return { kind: "container", start, end, marker, width, children: [] };
  }

  #buildPrefix(depth: number): string {
    let prefix = "";
    for (let level = 0; level < depth; level++) prefix += " ".repeat(this.#containers[level]?.width ?? 0) || "> ";
    return prefix;
  }

  /** Closes the open block, and all but the outermost `depth` containers. */
  #closeBlocks(depth: number): void {
    if (this.#containers.length > depth) this.#containers.length = depth;
    this.#openBlock = undefined;
  }

  #append(depth: number, node: Block | Container): void {
    this.#closeBlocks(depth);
    (this.#containers.at(-1)?.children ?? this.root).push(node);
    if (node.kind === "container") this.#containers.push(node);
    else if (node.kind !== "rule") {
      this.blocks.push(node);
      this.#openBlock = node;
    }
  }

  #appendLine(kind: TextBlock["kind"], depth: number, isRow = false): void {
    const prefix = this.#buildPrefix(depth);
    this.#append(depth, { kind, start: this.#offset, end: this.#lineEnd, isRow, columnCount: 0, prefix });
  }

  #appendFence(markerLength: number, depth: number, nextLine: number): void {
    const start = this.#offset;
    const padding = this.#fencePadding?.get(start) ?? "";
    this.#append(depth, {
      kind: "fence",
      start,
      end: this.#lineEnd,
      marker: this.#text.slice(start, start + markerLength) + padding,
      padding,
      info: this.#text.slice(start + markerLength, this.#lineEnd).trim(),
      prefix: this.#buildPrefix(depth) + " ".repeat(this.#indent),
      body: { start: nextLine, end: nextLine },
      closed: false,
    });
  }

  /** If the current line is a delimiter row, turns the last line of `paragraph` into the table's header row. */
  #readTableStart(paragraph: TextBlock, depth: number): void {
    const start = this.#lastLineStart;
    const delimiterRow = this.#text.slice(this.#offset, this.#lineEnd);
    const columnCount = countTableColumns(this.#text.slice(start, paragraph.end), delimiterRow);
    if (columnCount === 0) return;
    if (start === paragraph.start) Object.assign(paragraph, { isRow: true, columnCount });
    else {
      this.#append(depth, { ...paragraph, start, isRow: true, columnCount });
      paragraph.end = this.#earlierLinesEnd;
    }
  }

  /** Reads the line as a fence opener, a heading, an underline or a thematic break. Returns false if it is none. */
  #readMarkedLine(character: string, depth: number, continuesParagraph: boolean, nextLine: number): boolean {
    const fenceLength = character === "`" || character === "~" ? this.#matchLength(FENCE_OPENER) : 0;
    if (fenceLength) this.#appendFence(fenceLength, depth, nextLine);
    else if (character === "#" && this.#matchLength(HEADING)) this.#appendLine("heading", depth);
    else if (continuesParagraph && this.#matchLength(UNDERLINE)) this.#appendLine("underline", depth);
    else if (this.#matchLength(RULE)) this.#appendLine("rule", depth);
    else return false;
    return true;
  }

  #readContent(matchedDepth: number, nextLine: number): void {
    let depth = matchedDepth;
    while (!this.#isBlank && this.#indent < 4 && this.#mayOpenBlock) {
      const open = this.#openBlock;
      const character = this.#text.charAt(this.#offset);
      const continuesParagraph = open?.kind === "paragraph" && !open.isRow && depth === this.#containers.length;
      if (this.#readMarkedLine(character, depth, continuesParagraph, nextLine)) return;
      if (depth >= MAX_NESTING) break;
      const container = this.#readContainerMarker(continuesParagraph);
      if (!container) {
        if (continuesParagraph && "|:-".includes(character)) this.#readTableStart(open, depth);
        break;
      }
      this.#append(depth++, container);
    }
    if (this.#isBlank) this.#closeBlocks(depth);
    else this.#readText(depth);
  }

  #readText(depth: number): void {
    const open = this.#openBlock?.kind === "paragraph" ? this.#openBlock : undefined;
    this.#lastLineStart = this.#offset;
    if (open && !open.isRow) {
      this.#earlierLinesEnd = open.end;
      open.end = this.#lineEnd;
    } else if (this.#indent > 3) this.#appendLine("indented", depth);
    else this.#appendLine("paragraph", depth, open !== undefined && depth === this.#containers.length);
  }
}

/** `fencePadding` maps the offset of a fence marker to the backticks that it is scanned as having in addition. */
export function scanDocument(text: string, fencePadding?: Map<number, string>): Pick<Scanner, "root" | "blocks"> {
  const scanner = new Scanner(text, fencePadding);
  const findOrEnd = (character: string, start: number): number => {
    const offset = text.indexOf(character, start);
    return offset < 0 ? text.length : offset;
  };
  // Both offsets are loop state. V8 can move a constant `text.includes("\r")` into the loop, which is then quadratic.
  let [carriageReturn, lineFeed] = [-1, -1];
  for (let start = 0; start < text.length; ) {
    if (carriageReturn < start) carriageReturn = findOrEnd("\r", start);
    if (lineFeed < start) lineFeed = findOrEnd("\n", start);
    const end = Math.min(carriageReturn, lineFeed);
    const next = Math.min(text.length, (lineFeed === end + 1 ? lineFeed : end) + 1);
    scanner.readLine(start, end, next);
    start = next;
  }
  return scanner;
}

/**
 * Returns the blocks of `text` by strict CommonMark, as a flat list. For text that is not one finished message, such as a
 * transcript or a site's markup, and for predicting what a viewer will see. Use `parseMarkdown` for a message.
 */
export const scanBlocks = (text: string): Block[] => scanDocument(text).blocks;
