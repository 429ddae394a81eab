import { groupBy } from "../shared/collections.ts";
import { type Block, type Fence, type Range, scanBlocks } from "./parse/blocks.ts";
import { splitCells } from "./parse/tables.ts";
import type { LeafNode } from "./parse/tree.ts";

/** Whether an odd number of backslashes precedes `offset`. */
export function isEscaped(text: string, offset: number): boolean {
  let start = offset;
  while (start > 0 && text[start - 1] === "\\") start--;
  return (offset - start) % 2 === 1;
}

/** Appends the code spans of `text`, one paragraph or cell, to `spans`, with their offsets shifted by `offset`. */
export function collectCodeSpans(text: string, offset: number, spans: Range[]): void {
  const runs: Range[] = [];
  for (let start = text.indexOf("`"), end = 0; start >= 0; start = text.indexOf("`", end)) {
    for (end = start + 1; text[end] === "`"; ) end++;
    runs.push({ start, end });
  }
  // For each length, a stack of the remaining runs with the nearest on top, which keeps pairing linear.
  const runsByLength = groupBy(runs.toReversed(), ({ start, end }) => end - start);
  let position = 0;
  for (const run of runs) {
    if (run.start < position) continue;
    const start = run.start + Number(isEscaped(text, run.start));
    const closers = runsByLength.get(run.end - start) ?? [];
    while ((closers.at(-1)?.start ?? Infinity) < run.end) closers.pop();
    const closer = closers.at(-1);
    if (!closer) continue;
    spans.push({ start: offset + start, end: offset + closer.end });
    position = closer.end;
  }
}

/** Returns the ranges of fences, indented code and code spans, in order. */
export function findCodeRanges(text: string, blocks: Block[] = scanBlocks(text)): Range[] {
  const ranges: Range[] = [];
  let backtick = text.indexOf("`");
  for (const block of blocks) {
    if (backtick >= 0 && backtick < block.start) backtick = text.indexOf("`", block.start);
    if (block.kind === "fence" || block.kind === "indented") ranges.push(block);
    else if (backtick >= 0 && backtick < block.end) {
      const content = text.slice(block.start, block.end);
      let offset = block.start;
      for (const segment of block.isRow ? splitCells(content) : [content]) {
        collectCodeSpans(segment, offset, ranges);
        offset += segment.length + 1;
      }
    }
  }
  return ranges;
}

/** Returns a function that tests whether an offset is in one of the sorted `ranges`. Call it with ascending offsets. */
export function createRangeCursor(ranges: Range[]): (offset: number) => boolean {
  let index = 0;
  return (offset) => {
    while ((ranges[index]?.end ?? Infinity) <= offset) index++;
    return (ranges[index]?.start ?? Infinity) <= offset;
  };
}

/** Whether `needle` starts anywhere outside the sorted `ranges`. Much faster than a regex search that finds nothing. */
export function hasOccurrenceOutside(text: string, needle: string, ranges: Range[]): boolean {
  let offset = text.indexOf(needle);
  for (const { start, end } of ranges) {
    if (offset < start) break;
    if (offset < end) offset = text.indexOf(needle, end);
  }
  return offset >= 0;
}

export interface Edit extends Range {
  text: string;
}

export const createInsertion = (offset: number, text: string): Edit => ({ start: offset, end: offset, text });

/**
 * Sorts `edits` by offset and applies them, dropping any that overlaps an earlier one.
 * An inserted link that would follow "!", and so become an image, gets a space before it.
 */
export function applyEdits(text: string, edits: Edit[]): string {
  let result = "";
  let position = 0;
  let followsExclamation = false;
  for (const edit of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start < position) continue;
    if (edit.start > position) followsExclamation = text[edit.start - 1] === "!";
    const separator = followsExclamation && edit.text.startsWith("[") ? " " : "";
    result += text.slice(position, edit.start) + separator + edit.text;
    if (edit.text) followsExclamation = edit.text.endsWith("!");
    position = edit.end;
  }
  return result + text.slice(position);
}

/** Text that contains none of these has no code, and need not be scanned. */
const CODE_MARKERS = ["`", "~~~", "    ", "\t"];

/** Replaces the matches of the global `pattern` that start outside code. */
export function replaceOutsideCode(text: string, pattern: RegExp, replace: (match: RegExpExecArray) => string): string {
  let isInCode: ((offset: number) => boolean) | undefined;
  const edits: Edit[] = [];
  for (const match of text.matchAll(pattern)) {
    isInCode ??= createRangeCursor(CODE_MARKERS.some((needle) => text.includes(needle)) ? findCodeRanges(text) : []);
    if (isInCode(match.index)) continue;
    edits.push({ start: match.index, end: match.index + match[0].length, text: replace(match) });
  }
  return applyEdits(text, edits);
}

/** Removes as much of `prefix` as `line` has. A partly consumed tab leaves spaces, as in CommonMark. */
function stripLinePrefix(line: string, prefix: string[]): string {
  let [offset, column, unusedColumns] = [0, 0, 0];
  const skipWhitespace = (columns: number): void => {
    for (let remaining = columns; remaining > 0; remaining--, unusedColumns--, column++) {
      if (unusedColumns > 0) continue;
      if (line[offset] !== " " && line[offset] !== "\t") return;
      unusedColumns = line[offset++] === " " ? 1 : 4 - (column % 4);
    }
  };
  for (const segment of prefix) {
    if (segment === "> ") {
      skipWhitespace(3);
      if (line[offset] !== ">") break;
      offset++;
      column++;
    }
    skipWhitespace(segment === "> " ? 1 : segment.length);
  }
  return " ".repeat(unusedColumns) + line.slice(offset);
}

/** Removes `prefix`, the indentation and quote markers of the enclosing containers, from each of `lines`. */
export function stripContainerPrefix(lines: string, prefix: string): string {
  const segments = prefix.match(/> | +/g);
  return segments ? lines.replace(/[^\r\n]+/g, (line) => stripLinePrefix(line, segments)) : lines;
}

/** Returns the edit that closes the last of `blocks` if it is a fence that is still open at the end of `text`. */
export function createClosingFenceEdits(text: string, blocks: (Block | LeafNode)[]): Edit[] {
  const last = blocks.at(-1);
  if (last?.kind !== "fence" || last.closed || text.slice(last.end).trim()) return [];
  return [createInsertion(last.end, `\n${last.prefix}${last.marker}`)];
}

/** Returns the edits that add `padding` to both markers, so that a viewer also reads the nested fences as code. */
export function createFencePaddingEdits(text: string, { start, body, closed, padding }: Fence): Edit[] {
  if (!padding) return [];
  const offsets = closed ? [start, text.indexOf("`", body.end)] : [start];
  return offsets.map((offset) => createInsertion(offset, padding));
}

/** Wraps `code` in a fence whose marker is longer than any run of backticks in `code`. */
export function wrapInFence(code: string, info: string): string {
  let longest = 2;
  for (const [run] of code.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const marker = "`".repeat(longest + 1);
  return `${marker}${info}\n${code}${code.endsWith("\n") ? "" : "\n"}${marker}`;
}

/** `wrapInFence` for an untrusted `language`. */
export const formatCodeFence = (code: string, language = ""): string =>
  wrapInFence(code, language.replace(/[^\w+#.-]/g, ""));
