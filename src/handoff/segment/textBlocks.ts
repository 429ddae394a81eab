// Flattens a message's Markdown tree into the blocks that the segmenter reads, and adds the conventions of chats that
// are not Markdown: code pasted without a fence, box-drawn tables, informal headings, and bullets such as "•" or "1、".

import type { CodeInfo } from "../../code/codeBlocks.ts";
import { type BlockNode, getCode, getLeaves, type LeafNode } from "../../markdown/parse/tree.ts";
import { findBareItemNumber, parseItemNumber } from "../language/numbering.ts";
import { isWrapped } from "../language/sentences.ts";
import { findPasteEnd } from "./pasted.ts";

/** `indent` is the block's source column. */
export type TextBlock =
  /** `isPaste` marks code that was recognized by its content, and so cannot be prose. */
  | { kind: "code"; code: string; info: string; indent: number; isPaste?: boolean; metadata?: CodeInfo }
  /** `rows` includes a Markdown table's delimiter row. `columnCount` is 0 for a box-drawn table. */
  | { kind: "table"; rows: string[]; columnCount: number; indent: number }
  /** `source` is the trimmed source line, and `prefix` its quote and list markers. */
  | { kind: "heading"; level: number; source: string; prefix: string; content: string }
  /** A line of a paragraph, joined with the lines that it wraps onto. `text` includes its quote and list markers. */
  | { kind: "line"; text: string; indent: number; isItem: boolean; itemNumber: number; followsBlankLine: boolean };

export interface TextStyle {
  isUser: boolean;
  /** True for text that a page shows literally: a user's message, or a code block that holds prose. */
  isLiteral: boolean;
}

/** The source lines between two fences. `nodes[index]` is the leaf of `lines[index]`, which starts at `offsets[index]`. */
type SourceLines = { lines: string[]; nodes: (LeafNode | undefined)[]; offsets: number[] };
/** `end` is the index of the first line after the match. */
type Match = { block?: TextBlock; end: number } | undefined;

const BOLD_LINE_LEVEL = 7;
export const BULLET = /^[-*+•·] +/;
const BOLD_LINE = /^[^\w*\u4e00-\u9fff]{0,4}\*\*[^*]{0,80}[^*.。!！]\*\*$/;
/** A line with no text: only quote markers, or a separator or box border. */
const DECORATION = /^(?:[> ]*|[-=*_─━┌┐└┘├┤┬┴┼ ]{3,})$/;
/** Exactly three dashes below a list item are a rule. */
const UNDERLINE = /^(?:={3,}|-{4,})\s*$/;
const BOX_ROW = /^ *│ *[^│ ][^│]*│[^│]+│/;
const NEVER_STARTS_PASTE = /^(?:[-*|>─-╿\u4e00-\u9fff]|#+ |\d+\. )/;
const NEVER_CONTINUES_LINE = /^\s*(?:[-*+#|>•]|\d+[.、)])/;

function splitLines(text: string, start: number, end: number, leaves: LeafNode[]): SourceLines {
  // Masking has replaced every lone CR with LF.
  const lines = text.slice(start, end).split("\n");
  const [nodes, offsets]: [SourceLines["nodes"], number[]] = [[], []];
  let [offset, leafIndex] = [start, 0];
  for (const { length } of lines) {
    while ((leaves[leafIndex]?.end ?? Infinity) < offset) leafIndex++;
    const leaf = leaves[leafIndex];
    nodes.push(leaf && leaf.start <= offset + length ? leaf : undefined);
    offsets.push(offset);
    offset += length + 1;
  }
  return { lines, nodes, offsets };
}

function matchPaste({ lines }: SourceLines, index: number): Match {
  const end = findPasteEnd(lines, index);
  if (end === 0) return undefined;
  return { block: { kind: "code", code: lines.slice(index, end).join("\n"), info: "", indent: 0, isPaste: true }, end };
}

function matchBoxTable({ lines }: SourceLines, index: number): Match {
  const first = lines[index] ?? "";
  if (!BOX_ROW.test(first)) return undefined;
  let end = index + 1;
  while (/^\s*[│├]/.test(lines[end] ?? "")) end++;
  const source = lines.slice(index, end);
  // If there is a border between all rows, a row may span several lines.
  const sections = source.join("\n").split(/├[─┼]*┤/);
  const rows = sections.length > 2 ? sections : source.filter((line) => !line.includes("├"));
  return { block: { kind: "table", rows, columnCount: 0, indent: first.search(/\S/) }, end };
}

/** Matches the heading, table, rule or indented code that the tree has at line `index`. */
function matchNode(text: string, { lines, nodes, offsets }: SourceLines, index: number, style: TextStyle): Match {
  const node = nodes[index];
  if (!node || node.kind === "paragraph" || node === nodes[index - 1]) return undefined;
  const source = lines[index]?.trim() ?? "";
  // A user's quotation is neither their heading nor their table.
  if (style.isUser && source.startsWith(">")) return undefined;
  const indent = node.start - (offsets[index] ?? 0);
  let end = index + 1;
  while (nodes[end] === node) end++;
  switch (node.kind) {
    case "rule":
      return { end };
    case "indented":
      if (style.isLiteral) return undefined;
      return { block: { kind: "code", code: getCode(text, node), info: "", indent: node.prefix.length }, end };
    case "heading": {
      // Users type dashes as a separator, not as an underline.
      if (style.isUser && end > index + 1) return undefined;
      const prefix = text.slice(node.start - indent, node.start).trimStart();
      return { block: { kind: "heading", level: node.level, source, prefix, content: node.content }, end };
    }
    case "table": {
      const rows = node.rows.map((row) => text.slice(row.start, row.end));
      // Users go on typing directly below a table, which Markdown reads as further rows.
      const textIndex = style.isUser ? rows.findIndex((row, rowIndex) => rowIndex > 1 && !row.includes("|")) : -1;
      const rowCount = textIndex < 0 ? rows.length : textIndex;
      const { columnCount } = node;
      return { block: { kind: "table", rows: rows.slice(0, rowCount), columnCount, indent }, end: index + rowCount };
    }
  }
  return undefined;
}

/** Matches a bold line, or a numbered line with an underline, which Markdown reads as a list item. */
function matchInformalHeading({ lines }: SourceLines, index: number, isUser: boolean): Match {
  const source = lines[index]?.trimEnd() ?? "";
  if (/^\s/.test(source)) return undefined;
  const underline = !isUser && /^\d/.test(source) ? UNDERLINE.exec(lines[index + 1] ?? "")?.[0] : undefined;
  if (!underline && !BOLD_LINE.test(source)) return undefined;
  const level = underline ? 1 + Number(underline[0] === "-") : BOLD_LINE_LEVEL;
  return { block: { kind: "heading", level, source, prefix: "", content: source }, end: index + 1 };
}

function matchLine({ lines, nodes, offsets }: SourceLines, index: number, isUser: boolean): NonNullable<Match> {
  const [source = "", node] = [lines[index], nodes[index]];
  let text = source.trim();
  let end = index + 1;
  if (DECORATION.test(text)) return { end };
  while (nodes[end] === node && isWrapped(lines[end - 1], lines[end]) && !NEVER_CONTINUES_LINE.test(lines[end] ?? ""))
    text += ` ${lines[end++]?.trim()}`;
  // In the tree, anything but quote markers and spaces before a leaf is a list marker.
  const markerColumn = source.slice(0, Math.max(0, (node?.start ?? 0) - (offsets[index] ?? 0))).search(/[^\s>]/);
  const indent = markerColumn < 0 ? source.search(/\S/) : markerColumn;
  const itemNumber = parseItemNumber(source.slice(indent)) || (isUser ? findBareItemNumber(lines, index) : 0);
  const isItem = markerColumn >= 0 || itemNumber > 0 || BULLET.test(text);
  const followsBlankLine = !lines[index - 1]?.trim();
  return { block: { kind: "line", text, indent, isItem, itemNumber, followsBlankLine }, end };
}

/** `nodes` is the tree of `text`. `codeInfos` has the file name and completeness of its fences. */
export function toTextBlocks(
  text: string,
  nodes: BlockNode[],
  style: TextStyle,
  codeInfos: CodeInfo[] = [],
): TextBlock[] {
  const blocks: TextBlock[] = [];
  const infoByFence = new Map(codeInfos.map((info) => [info.fence, info]));
  let start = 0;
  let leaves: LeafNode[] = [];
  const addLinesUpTo = (end: number): void => {
    const source = splitLines(text, start, end, leaves);
    for (let index = 0; index < source.lines.length; ) {
      const line = source.lines[index]?.trim();
      const mayStartPaste = line && !NEVER_STARTS_PASTE.test(line);
      const match =
        matchNode(text, source, index, style) ??
        (mayStartPaste ? matchPaste(source, index) : matchBoxTable(source, index)) ??
        matchInformalHeading(source, index, style.isUser) ??
        matchLine(source, index, style.isUser);
      if (match.block) blocks.push(match.block);
      index = match.end;
    }
  };
  for (const leaf of getLeaves(nodes)) {
    if (leaf.kind === "fence") {
      addLinesUpTo(leaf.start);
      const metadata = infoByFence.get(leaf);
      blocks.push({ kind: "code", code: getCode(text, leaf), info: leaf.info, indent: leaf.prefix.length, metadata });
      start = leaf.end;
      leaves = [];
    } else leaves.push(leaf);
  }
  addLinesUpTo(text.length);
  return blocks;
}
