import type { Fence } from "../markdown/parse/blocks.ts";
import type { BlockNode } from "../markdown/parse/tree.ts";
import { getRoundMessages, getRounds } from "../model/branches.ts";
import { type Chat, getMessageText, type Message, type Part } from "../model/chat.ts";
import { toSafeFileName } from "../shared/fileNames.ts";
import { hasElision } from "./elision.ts";
import { type CodeSummary, isExcerpt, summarizeCode } from "./excerpts.ts";
import { type ExtractedCode, extractFencedCode } from "./fencedCode.ts";
import { getLanguageExtension, isKnownFile, matchesFileType } from "./languages.ts";
import { isPathLike } from "./mentions.ts";

/** Why a block is not a complete file. An `excerpt` is an addition, a replacement, or the rest of a cut-off block. */
type IncompleteKind = "cut-off" | "elided" | "excerpt";

export interface CodeInfo {
  /** In lower case; empty when the chat gives none. */
  language: string;
  /** The path that the chat gives the code, with forward slashes. Untrusted. */
  name?: string;
  code: string;
  incompleteKind?: IncompleteKind;
  /** Absent for a document part. */
  fence?: Fence;
}

export interface CodeBlock extends CodeInfo {
  /** 1-based position along the branch. */
  number: number;
  round: number;
  role: Message["role"];
}

interface PartContext {
  /** The text of the round's question. */
  question: string;
  /** Whether the part is the last of an unfinished message. */
  isTruncated: boolean;
  /** The part's tree with the role "assistant", if the caller has already parsed it. */
  nodes?: BlockNode[];
}

const MAX_TITLE_BYTES = 100;
const CONTINUE_REQUEST = /^\W*(?:please |请)?(?:continue|go on|keep going|继续|接着)/i;

function extractPartCode(part: Part, { isTruncated, nodes }: PartContext): ExtractedCode[] {
  if (part.type === "text") return extractFencedCode(part.text, nodes);
  if (part.type !== "document" || !part.text.trim()) return [];
  const language = part.language?.toLowerCase() ?? "markdown";
  const isFileName =
    isPathLike(part.name.replaceAll(" ", "_")) && (isKnownFile(part.name) || matchesFileType(language, part.name));
  const name = isFileName
    ? part.name
    : `${toSafeFileName(part.name, MAX_TITLE_BYTES) || "document"}.${getLanguageExtension(language)}`;
  return [{ language, name, code: part.text, cutOff: isTruncated, introduction: "" }];
}

function getIncompleteKind(
  extracted: ExtractedCode,
  previous: CodeSummary | undefined,
  question: string,
): IncompleteKind | undefined {
  if (extracted.cutOff) return "cut-off";
  if (hasElision(extracted.code, extracted.language)) return "elided";
  const isContinuation = previous?.cutOff === true && CONTINUE_REQUEST.test(question.slice(0, 40));
  return extracted.name && isExcerpt(extracted, previous, isContinuation) ? "excerpt" : undefined;
}

/** Returns a function to call for each part of one chat, in order. It compares each file with its previous version. */
export function createCodeExtractor(): (part: Part, context: PartContext) => CodeInfo[] {
  const versions = new Map<string | undefined, CodeSummary>();
  return (part, context) =>
    extractPartCode(part, context).map((extracted) => {
      const { language, code, cutOff, fence } = extracted;
      const name = extracted.name?.replaceAll("\\", "/").replace(/^(?:\.\/)+/, "");
      const previous = versions.get(name);
      const incompleteKind = getIncompleteKind(extracted, previous, context.question);
      if (name && (!previous || !incompleteKind || cutOff)) versions.set(name, summarizeCode(extracted));
      return { language, name, code, incompleteKind, fence };
    });
}

/** Returns the code blocks on the current branch of `chat`, including the user's. Reasoning and tool calls are skipped. */
export function extractChatCodeBlocks(chat: Chat): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  const extractCode = createCodeExtractor();
  for (const round of getRounds(chat)) {
    const question = round.question ? getMessageText(round.question) : "";
    for (const { role, parts, status } of getRoundMessages(round)) {
      for (const part of parts) {
        const isTruncated = status !== "finished" && part === parts.at(-1);
        for (const info of extractCode(part, { question, isTruncated }))
          blocks.push({ ...info, number: blocks.length + 1, round: round.number, role });
      }
    }
  }
  return blocks;
}
