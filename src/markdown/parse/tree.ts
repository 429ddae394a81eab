// The one Markdown tree, from which Markdown files, HTML pages, `dsweb code` and packs are built.
import { applyEdits, findCodeRanges, stripContainerPrefix } from "../code.ts";
import { type Block, type Container, type Fence, type Range, scanDocument, type TextBlock } from "./blocks.ts";
import { findFormulas } from "./math.ts";
import { findFencePadding } from "./nestedFences.ts";
import { parseQuestion } from "./question.ts";

/** `content` has LF line breaks and no container prefixes. `prefix` continues the enclosing containers on a new line. */
export type Paragraph = Range & { kind: "paragraph"; content: string; prefix: string };
type Heading = Range & { kind: "heading"; content: string; level: number };
/** `rows[1]` is the delimiter row. `parseRowCells` splits a row. */
type Table = Range & { kind: "table"; rows: Range[]; columnCount: number };
/** Unfenced text in a question whose whitespace is significant. It has no code spans or formulas. */
export type PastedText = Range & { kind: "pasted" };
export type CodeNode = Fence | PastedText | (Range & { kind: "indented"; prefix: string });
/** `isUnderline` marks `---` directly below several lines, which CommonMark would read as a setext heading. */
type ThematicBreak = Range & { kind: "rule"; isUnderline: boolean };
/** Any other setext underline below several lines. It is literal text. */
type Underline = Range & { kind: "underline"; prefix: string };
export type LeafNode = Paragraph | Heading | Table | CodeNode | ThematicBreak | Underline;

/** `marker` is a bullet, or a number with its delimiter. */
export type ListItem = Range & { kind: "item"; marker: string; children: BlockNode[] };
/** A list is loose if a blank line separates two items, or two children of one item. */
type List = Range & { kind: "list"; items: ListItem[]; isLoose: boolean };
type BlockQuote = Range & { kind: "quote"; children: BlockNode[] };
export type BlockNode = LeafNode | List | BlockQuote;

const DISPLAY_DELIMITERS = [
  ["\\[", "\\]"],
  ["$$", "$$"],
  ["\\begin{", undefined],
] as const;
const TWO_LINE_BREAKS = /(?:\r\n|\r(?!\n)|\n)[^\r\n]*[\r\n]/;

/** Whether a paragraph in `blocks` has `opener` without `closer`. This is rare, and quicker to test than to parse. */
function hasUnclosedFormula(text: string, blocks: Block[], opener: string, closer: string | undefined): boolean {
  let offset = text.indexOf(opener);
  for (const { kind, end } of offset < 0 ? [] : blocks) {
    while (offset >= 0 && offset < end) {
      const close = kind !== "paragraph" ? end - 2 : closer ? text.indexOf(closer, offset + 2) : -1;
      if (close < 0 || close >= end) return true;
      offset = text.indexOf(opener, close + 2);
    }
  }
  return false;
}

/** Finds the display formulas that `blocks` split, because a line of theirs is blank or looks like a block marker. */
function findSplitFormulas(text: string, blocks: Block[]): Range[] {
  if (!DISPLAY_DELIMITERS.some(([opener, closer]) => hasUnclosedFormula(text, blocks, opener, closer))) return [];
  const prose = blocks.filter((block) => block.kind !== "indented" && (block.kind === "fence" || !block.isRow));
  const rows = blocks.filter((block) => block.kind === "paragraph" && block.isRow);
  const excluded = [...findCodeRanges(text, prose), ...rows].sort((a, b) => a.start - b.start);
  let index = 0;
  return findFormulas(text, excluded).filter(({ start, end }) => {
    while ((blocks[index]?.end ?? Infinity) <= start) index++;
    return blocks[index]?.kind === "paragraph" && (blocks[index]?.end ?? end) < end;
  });
}

function toParagraph(text: string, { start, end, prefix }: TextBlock): Paragraph {
  let content = text.slice(start, end);
  if (content.includes("\r")) content = content.replace(/\r\n?/g, "\n");
  const firstBreak = prefix ? content.indexOf("\n") : -1;
  if (firstBreak >= 0) content = content.slice(0, firstBreak) + stripContainerPrefix(content.slice(firstBreak), prefix);
  return { kind: "paragraph", start, end, content, prefix };
}

function toHeading(text: string, { start, end }: Range): Heading {
  let level = 1;
  while (text[start + level] === "#") level++;
  const line = text.slice(start + level, end).trim();
  const content = line.endsWith("#") ? line.replace(/(?:^|[ \t])#+$/, "").trim() : line;
  return { kind: "heading", start, end, level, content };
}

/** An underline makes a heading of a one-line paragraph only. Below several lines, the author meant a rule or text. */
function appendUnderline(text: string, { start, end, prefix }: TextBlock, nodes: BlockNode[]): void {
  const above = nodes.at(-1);
  if (above?.kind === "paragraph" && !above.content.includes("\n")) {
    const level = text[start] === "=" ? 1 : 2;
    nodes[nodes.length - 1] = { kind: "heading", start: above.start, end, level, content: above.content.trim() };
  } else if (text.startsWith("---", start)) nodes.push({ kind: "rule", start, end, isUnderline: true });
  else nodes.push({ kind: "underline", start, end, prefix });
}

const hasBlankLineBetween = (text: string, previous: Range | undefined, next: Range): boolean =>
  previous !== undefined && TWO_LINE_BREAKS.test(text.slice(previous.end, next.start));

/** Appends a quote or a list item. An item joins the preceding list if that has the same bullet or delimiter. */
function appendContainer(text: string, container: Container, nodes: BlockNode[]): void {
  const { start, marker } = container;
  const children = buildNodes(text, container.children);
  const end = Math.max(container.end, children.at(-1)?.end ?? 0);
  if (marker === ">") {
    nodes.push({ kind: "quote", start, end, children });
    return;
  }
  const item: ListItem = { kind: "item", start, end, marker, children };
  const isLoose = children.some((child, index) => hasBlankLineBetween(text, children[index - 1], child));
  const list = nodes.at(-1);
  if (list?.kind === "list" && list.items[0]?.marker.at(-1) === marker.at(-1)) {
    list.isLoose ||= isLoose || hasBlankLineBetween(text, list, item);
    list.items.push(item);
    list.end = end;
  } else nodes.push({ kind: "list", start, end, items: [item], isLoose });
}

/** Converts the scanner's `blocks` of one container: merges rows into tables, lines into code and items into lists. */
function buildNodes(text: string, blocks: Container["children"]): BlockNode[] {
  const nodes: BlockNode[] = [];
  for (const block of blocks) {
    const { start, end } = block;
    const last = nodes.at(-1);
    if (block.kind === "container") appendContainer(text, block, nodes);
    else if (block.kind === "fence") nodes.push(block);
    else if (block.kind === "heading") nodes.push(toHeading(text, block));
    else if (block.kind === "underline") appendUnderline(text, block, nodes);
    else if (block.kind === "rule") nodes.push({ kind: "rule", start, end, isUnderline: false });
    else if (block.kind === "indented") {
      if (last?.kind === "indented") last.end = end;
      else nodes.push({ kind: "indented", start, end, prefix: block.prefix });
    } else if (!block.isRow) nodes.push(toParagraph(text, block));
    else if (block.columnCount === 0 && last?.kind === "table") {
      last.rows.push(block);
      last.end = end;
    } else nodes.push({ kind: "table", start, end, rows: [block], columnCount: block.columnCount });
  }
  return nodes;
}

/**
 * Parses one message; all offsets are into `text`. The role "assistant" gives CommonMark with GFM tables, with nested
 * fences repaired and each display formula kept in one paragraph. The role "user" gives `parseQuestion`'s literal reading.
 */
export function parseMarkdown(text: string, role: "user" | "assistant"): BlockNode[] {
  const fencePadding = findFencePadding(text);
  if (role === "user") return parseQuestion(text, fencePadding);
  const { root, blocks } = scanDocument(text, fencePadding);
  const masks = findSplitFormulas(text, blocks).map(({ start, end }) => ({
    start,
    end,
    text: "x".repeat(end - start),
  }));
  return buildNodes(text, masks.length === 0 ? root : scanDocument(applyEdits(text, masks), fencePadding).root);
}

/** Returns the leaves of `nodes` in document order, appended to `leaves`. */
export function getLeaves(nodes: BlockNode[], leaves: LeafNode[] = []): LeafNode[] {
  for (const node of nodes) {
    if (node.kind === "quote") getLeaves(node.children, leaves);
    else if (node.kind === "list") for (const item of node.items) getLeaves(item.children, leaves);
    else leaves.push(node);
  }
  return leaves;
}

/** Returns the code of `node`, without fence lines, container prefixes or the indentation that marks it as code. */
export function getCode(text: string, node: CodeNode): string {
  if (node.kind === "fence") return stripContainerPrefix(text.slice(node.body.start, node.body.end), node.prefix);
  if (node.kind === "pasted") return text.slice(node.start, node.end);
  let lineStart = node.start;
  while (lineStart > 0 && text[lineStart - 1] !== "\n" && text[lineStart - 1] !== "\r") lineStart--;
  // The first line may have list markers where the other lines have spaces.
  const margin = text.slice(lineStart, node.start).replace(/[^\s>]/g, " ");
  return stripContainerPrefix(margin + text.slice(node.start, node.end), `${node.prefix}    `);
}
