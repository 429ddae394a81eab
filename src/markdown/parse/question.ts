// Users paste code and logs without a fence, and Markdown rules would corrupt them (`__init__`, `# comment`,
// indentation). A question is therefore literal text, apart from the fences that it does have.
import { applyEdits } from "../code.ts";
import { type Fence, type Range, scanDocument } from "./blocks.ts";
import { findFormulas } from "./math.ts";
import type { LeafNode, Paragraph, PastedText } from "./tree.ts";

const NON_BLANK_LINE = /[^ \t\r\n][^\r\n]*/g;
const INDENTED = /^(?: {2}| ?\t)/m;
/** A line with aligned columns, or with a start or an end that only code has. */
const CODE_LINE =
  /\S(?:\t| {3,})\S|[;{}]$|^ \S|^(?:#include|#define|#!|\/\/|import |from \S+ import |<\/?\w+[\s/>]|\|)/gm;
const SENTENCE_END = /[.?!:。？！：]\s*$|^[^\0-\x7f]/;

/** A line that cannot be code: Chinese, or at least four Latin words with a capital and final punctuation. */
const SENTENCE = String.raw`(?:[\u4e00-\u9fff][\u3001-\u9fffa-zA-Z\d，：；？！?]{0,200}[。：？！?:]|[A-Z][a-z']*,?(?: [a-zA-Z']+[,.]?){3,40}[.?!:]) ?`;
const LEADING_SENTENCE = new RegExp(String.raw`^(${SENTENCE})\r?\n(?=\S)`);
const TRAILING_SENTENCE = new RegExp(String.raw`\r?\n(${SENTENCE})$`);

/** Viewers hide a fence's opening line, so a fence whose `info` is more than a language stays literal text. */
function isIntentionalFence(text: string, { start, end, info, marker, closed }: Fence): boolean {
  const isAtLineStart = /(?:^|[\r\n])[ \t]*$/.test(text.slice(Math.max(0, start - 40), start));
  const isCutOff = marker.startsWith("`") && end >= text.trimEnd().length;
  return isAtLineStart && /^[\w+#./-]*$/.test(info) && (closed || isCutOff);
}

function isPastedCode(paragraph: string): boolean {
  const masks = findFormulas(paragraph, [], true).map(({ start, end }) => ({ start, end, text: "x" }));
  const text = applyEdits(paragraph, masks);
  return INDENTED.test(text) || (text.includes("\n") && (text.match(CODE_LINE)?.length ?? 0) > 1);
}

function createParagraph(text: string, start: number, end: number): Paragraph {
  return { kind: "paragraph", start, end, content: text.slice(start, end).replace(/\r\n?/g, "\n"), prefix: "" };
}

/** Returns the runs of non-blank lines between the offsets `from` and `to`, with their indentation. */
function findParagraphs(text: string, from: number, to: number): Range[] {
  const paragraphs: Range[] = [];
  for (const { 0: line, index: matchOffset } of text.slice(from, to).matchAll(NON_BLANK_LINE)) {
    let start = from + matchOffset;
    while (text[start - 1] === " " || text[start - 1] === "\t") start--;
    const [last, end] = [paragraphs.at(-1), from + matchOffset + line.length];
    if (last && /^(?:\r\n?|\n)$/.test(text.slice(last.end, start))) last.end = end;
    else paragraphs.push({ start, end });
  }
  return paragraphs;
}

/** Pasted code may contain paragraphs that do not look like code, so two pasted runs merge unless a sentence separates them. */
function appendTextNodes(text: string, from: number, to: number, nodes: LeafNode[]): void {
  let pasted: PastedText | undefined;
  for (const { start, end } of findParagraphs(text, from, to)) {
    const paragraph = text.slice(start, end);
    if (!isPastedCode(paragraph)) {
      if (SENTENCE_END.test(paragraph)) pasted = undefined;
      nodes.push(createParagraph(text, start, end));
    } else if (pasted) {
      pasted.end = end;
      nodes.length = nodes.lastIndexOf(pasted) + 1;
    } else {
      pasted = { kind: "pasted", start, end };
      nodes.push(pasted);
    }
  }
}

/** Splits a sentence on the first or last line of pasted text into a paragraph: users often ask right there. */
function splitOffSentences(text: string, { start, end }: PastedText): LeafNode[] {
  const [leading = "", firstSentence = ""] = LEADING_SENTENCE.exec(text.slice(start, end)) ?? [];
  const [trailing = "", lastSentence = ""] = TRAILING_SENTENCE.exec(text.slice(start + leading.length, end)) ?? [];
  const nodes: LeafNode[] = [
    createParagraph(text, start, start + firstSentence.length),
    { kind: "pasted", start: start + leading.length, end: end - trailing.length },
    createParagraph(text, end - lastSentence.length, end),
  ];
  return nodes.filter((node) => node.start < node.end);
}

/** Returns paragraphs, pasted text and fences, with only whitespace between them. */
export function parseQuestion(text: string, fencePadding: Map<number, string> | undefined): LeafNode[] {
  const hasFence = text.includes("```") || text.includes("~~~");
  const nodes: LeafNode[] = [];
  let offset = 0;
  for (const block of hasFence ? scanDocument(text, fencePadding).blocks : []) {
    if (block.kind !== "fence" || !isIntentionalFence(text, block)) continue;
    appendTextNodes(text, offset, block.start, nodes);
    nodes.push(block);
    offset = block.end;
  }
  appendTextNodes(text, offset, text.length, nodes);
  return nodes.flatMap((node) => (node.kind === "pasted" ? splitOffSentences(text, node) : node));
}
