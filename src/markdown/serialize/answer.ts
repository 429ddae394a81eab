import { applyEdits, createClosingFenceEdits, createFencePaddingEdits } from "../code.ts";
import type { Range } from "../parse/blocks.ts";
import { parseRowCells } from "../parse/tables.ts";
import { getLeaves, type LeafNode, type Paragraph, parseMarkdown } from "../parse/tree.ts";
import { createPlainRangeChecker, isPlainAnswer } from "./fastPath.ts";
import { serializeInline } from "./inline.ts";

/** Levels 1 and 2 are reserved for the chat's title and the speakers. */
const MIN_HEADING_LEVEL = 3;

const escapePipes = (cell: string): string =>
  cell.includes("|") ? cell.replace(/\\.|\|/g, (match) => (match === "|" ? "\\|" : match)) : cell;

/** Whether `row` starts and ends with a pipe, and has exactly `columnCount` + 1 pipes. */
function hasOnlyDelimiterPipes(row: string, columnCount: number): boolean {
  let offset = row.startsWith("|") ? 0 : -1;
  for (let cell = 0; cell < columnCount && offset >= 0; cell++) offset = row.indexOf("|", offset + 1);
  return offset === row.length - 1;
}

/** Returns undefined if `row` needs no change. */
function serializeRow(row: string, columnCount: number, isPlain: boolean): string | undefined {
  if (isPlain && hasOnlyDelimiterPipes(row, columnCount)) return undefined;
  const cells = parseRowCells(row, columnCount);
  const inline = cells.map((cell) => serializeInline(cell, "cell", "one line"));
  const serialized = inline.map(escapePipes);
  const isChanged = serialized.some((cell, index) => cell !== cells[index]) || row.startsWith("$$");
  return isChanged ? `| ${serialized.join(" | ")} |` : undefined;
}

/** Returns undefined if `content` needs no change. */
function serializeParagraph({ content, prefix }: Paragraph): string | undefined {
  const serialized = serializeInline(content, "answer", "paragraph");
  if (serialized === content) return undefined;
  if (!prefix) return serialized;
  // A lazy continuation line gains `prefix` here, and could then start a block unless its marker is escaped.
  const lines = content.includes("\n") ? serializeInline(content, "answer", "loose lines") : serialized;
  return lines.replaceAll("\n", `\n${prefix}`);
}

function serializeHeading(content: string, level: number, isPlain: boolean): string {
  const inline = isPlain ? content : serializeInline(content, "answer", "one line");
  return `${"#".repeat(level)} ${inline.endsWith("#") ? inline.replace(/(?<=^| )#+$/, "\\$&") : inline}`;
}

/** Maps each heading level to the level it is written at: at least `MIN_HEADING_LEVEL`, with used levels kept distinct. */
export function mapHeadingLevels(leaves: LeafNode[]): number[] {
  const outputLevels: number[] = [];
  let nextLevel = MIN_HEADING_LEVEL;
  const headings = leaves.filter((leaf) => leaf.kind === "heading");
  for (let level = 1; level <= 6; level++) {
    const outputLevel = Math.max(level, nextLevel);
    outputLevels[level] = Math.min(6, outputLevel);
    if (headings.some((heading) => heading.level === level)) nextLevel = outputLevel + 1;
  }
  return outputLevels;
}

/** Rewrites an answer so that it reads the same in every viewer and cannot affect the rest of the file. Code stays exact. */
export function serializeAnswer(text: string): string {
  if (isPlainAnswer(text)) return text;
  const leaves = getLeaves(parseMarkdown(text, "assistant"));
  const isPlain = createPlainRangeChecker(text);
  const headingLevels = mapHeadingLevels(leaves);
  const edits = createClosingFenceEdits(text, leaves);
  const replaceRange = ({ start, end }: Range, serialized: string | undefined): void => {
    if (serialized !== undefined && serialized !== text.slice(start, end)) edits.push({ start, end, text: serialized });
  };
  for (const leaf of leaves) {
    switch (leaf.kind) {
      case "paragraph":
        if (!isPlain(leaf)) replaceRange(leaf, serializeParagraph(leaf));
        break;
      case "heading": {
        const { content, level } = leaf;
        const start = text.indexOf(content, leaf.start);
        const isContentPlain = isPlain({ start, end: start + content.length });
        replaceRange(leaf, serializeHeading(content, headingLevels[level] ?? level, isContentPlain));
        break;
      }
      case "table":
        for (const row of leaf.rows)
          replaceRange(row, serializeRow(text.slice(row.start, row.end), leaf.columnCount, isPlain(row)));
        break;
      case "fence":
        edits.push(...createFencePaddingEdits(text, leaf));
        break;
      case "rule":
        // Unlike dashes, underscores do not turn the lines above into a heading.
        if (leaf.isUnderline) replaceRange(leaf, "___");
        break;
      case "underline":
        replaceRange(leaf, `\n${leaf.prefix}\\${text.slice(leaf.start, leaf.end)}\n${leaf.prefix}`);
    }
  }
  return applyEdits(text, edits);
}
