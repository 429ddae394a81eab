import { type Fence, type Range, scanBlocks } from "../markdown/parse/blocks.ts";
import { type BlockNode, getCode, getLeaves, type LeafNode, parseMarkdown } from "../markdown/parse/tree.ts";
import { findFileLabel } from "./mentions.ts";
import { findNameInComment, findNameInProse, isUsageIntroduction, parseFenceInfo } from "./names.ts";
import type { CodeSnippet } from "./plausibility.ts";

export interface ExtractedCode extends CodeSnippet {
  name?: string;
  cutOff: boolean;
  /** The last line of prose before the code. */
  introduction: string;
  /** Absent for a document part. */
  fence?: Fence;
}

/** No line that names a file is longer, and truncating bounds the work per block. */
const MAX_LINE_LENGTH = 400;

/** Markdown `code` that ends in an open fence was ended early by that inner fence's closing marker. */
function isCutOff(fence: Fence, { language, code }: CodeSnippet): boolean {
  const last = /^(?:markdown|md)$/.test(language) ? scanBlocks(code).at(-1) : undefined;
  return !fence.closed || (last?.kind === "fence" && !last.closed);
}

const getLines = (text: string, { start, end }: Range): string[] => text.slice(start, end).split(/\r\n?|\n/);
const getFirstLine = (text: string, range: Range): string => getLines(text, range)[0]?.slice(0, MAX_LINE_LENGTH) ?? "";

function getLastLine(text: string, node: LeafNode | undefined): string {
  if (!node) return "";
  const line = node.kind === "heading" ? getLines(text, node)[0] : getLines(text, node).at(-1);
  return line?.slice(-MAX_LINE_LENGTH) ?? "";
}

/** Whether `node` is a heading, or starts with a line that acts as one: all bold, or only a file name. */
function isHeadingLike(text: string, node: LeafNode): boolean {
  const line = getFirstLine(text, node);
  if (node.kind === "heading" || /^\*\*[^*]+\*\*[:：]?$/.test(line)) return true;
  // A name that starts a bullet item belongs to a list of files.
  const followsBullet = /[-*+] +$/.test(text.slice(Math.max(0, node.start - 4), node.start));
  return !followsBullet && findFileLabel(line) !== undefined;
}

/**
 * Returns the non-empty fences of `text`, each with the file name that the text gives it. A user's text is also parsed
 * with the role "assistant", since the role "user" ignores fences that have a name in their info string.
 */
export function extractFencedCode(text: string, nodes?: BlockNode[]): ExtractedCode[] {
  if (!text.includes("```") && !text.includes("~~~")) return [];
  const extracted: ExtractedCode[] = [];
  /** The nearest heading, until a fence has taken its name from it. */
  let heading = "";
  /** The nodes since the previous fence. */
  let prose: LeafNode[] = [];
  for (const node of getLeaves(nodes ?? parseMarkdown(text, "assistant"))) {
    if (node.kind === "paragraph" || node.kind === "heading" || node.kind === "table") prose.push(node);
    if (node.kind !== "fence") continue;
    const headingNode = prose.findLast((candidate) => isHeadingLike(text, candidate));
    if (headingNode) heading = getFirstLine(text, headingNode);
    const introduction = getLastLine(text, prose.at(-1));
    const { language, name: infoName } = parseFenceInfo(node.info.slice(0, MAX_LINE_LENGTH));
    const snippet = { language, code: getCode(text, node) };
    const isUsage = introduction !== heading && isUsageIntroduction(introduction, snippet);
    const headingName = isUsage ? undefined : findNameInProse(heading, snippet);
    const candidate = infoName ?? findNameInComment(snippet) ?? findNameInProse(introduction, snippet) ?? headingName;
    // A patch is not the file that it changes.
    const name = language === "diff" && !/\.(?:diff|patch)$/.test(candidate ?? "") ? undefined : candidate;
    if (snippet.code.trim())
      extracted.push({ ...snippet, name, cutOff: isCutOff(node, snippet), introduction, fence: node });
    if (headingName) heading = "";
    prose = [];
  }
  return extracted;
}
