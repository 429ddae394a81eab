import { applyEdits, createClosingFenceEdits, createFencePaddingEdits, type Edit, wrapInFence } from "../code.ts";
import { scanBlocks } from "../parse/blocks.ts";
import { parseSpans } from "../parse/spans.ts";
import { type BlockNode, getCode, parseMarkdown } from "../parse/tree.ts";
import { isPlainQuestion } from "./fastPath.ts";
import { serializeInline } from "./inline.ts";

/** Viewers take the first word as the language. The second distinguishes this fence from one that the user wrote. */
const PASTED_FENCE_INFO = "text typed";

function createNodeEdits(text: string, node: BlockNode): Edit[] {
  const { start, end } = node;
  if (node.kind === "paragraph")
    return [{ start, end, text: serializeInline(node.content.replace(/^ /, ""), "question", "loose lines") }];
  if (node.kind !== "fence") return [{ start, end, text: wrapInFence(text.slice(start, end), PASTED_FENCE_INFO) }];
  if (!node.prefix) return [...createFencePaddingEdits(text, node), ...createClosingFenceEdits(text, [node])];
  // The enclosing list is escaped to plain text, so the fence moves to column 0.
  let lineStart = start;
  while (text[lineStart - 1] === " " || text[lineStart - 1] === "\t") lineStart--;
  return [{ start: lineStart, end, text: wrapInFence(getCode(text, node), node.info) }];
}

/** Rewrites a question so that a viewer shows it literally. Pasted text is fenced, which keeps it exact. */
export function serializeQuestion(text: string): string {
  if (isPlainQuestion(text)) return text;
  const edits = parseMarkdown(text, "user").flatMap((node) => createNodeEdits(text, node));
  return applyEdits(text, edits);
}

function deserializeParagraph(serialized: string): string {
  // Serialized formulas use dollar signs, so `\[` is always an escape here.
  const edits = parseSpans(serialized.replace(/\\[\\[]/g, "\\!"), "answer").flatMap((span): Edit[] => {
    const { start, end } = span;
    if (span.kind === "escape") return [{ start, end: start + 1, text: "" }];
    if (span.kind === "address") return [{ start, end, text: span.label }];
    return [];
  });
  return applyEdits(serialized, edits)
    .replace(/\[(www\.[^\s\]]+)\]\(http:\/\/www\.[^\s)]+\)/g, "$1")
    .replace(/ {2}(?=\r?\n)/g, "");
}

/** The inverse of `serializeQuestion`, except that formulas keep their dollar signs and a fence stays closed. */
export function deserializeQuestion(markdown: string): string {
  const edits = scanBlocks(markdown).flatMap((block): Edit[] => {
    const { start, end } = block;
    if (block.kind === "paragraph") return [{ start, end, text: deserializeParagraph(markdown.slice(start, end)) }];
    return block.kind === "fence" && block.info === PASTED_FENCE_INFO
      ? [{ start, end, text: getCode(markdown, block) }]
      : [];
  });
  return applyEdits(markdown, edits);
}
