// The inverse of how `render/markdown.ts` writes the parts of one message.

import { createRangeCursor, replaceOutsideCode } from "../../markdown/code.ts";
import { scanBlocks } from "../../markdown/parse/blocks.ts";
import { type MessageStatus, type Part, STATUS_LABELS } from "../../model/chat.ts";
import type { TranscriptTurn } from "../../sites/transcript.ts";

const STATUSES = new Map(
  Object.entries(STATUS_LABELS).map(([status, label]) => [`> **${label}.**`, status as MessageStatus]),
);
const ASIDE_LABEL = "(Reasoning(?: \\(\\d+ s\\))?|Web: \\d+ pages?|Tool|Its text)";
/** A chat file has an aside as three blocks of a `<details>` element. `show` prints it as one block quote. */
const FOLDED_ASIDE = new RegExp(`^<details>\\n<summary>${ASIDE_LABEL}</summary>$`);
const QUOTED_ASIDE = new RegExp(`^> \\*\\*${ASIDE_LABEL}\\*\\*\\n> ?\\n`);
const SIZE = / \(([\d.]+) (B|KB|MB)\)$/;
const UNITS: Record<string, number> = { B: 1, KB: 1e3, MB: 1e6 };

export const unescapeMarkdown = (text: string): string =>
  text.replace(/\\([!-/:-@[-`{-~])/g, "$1").replaceAll("&lt;", "<");

const removeQuotePrefix = (quote: string): string => quote.replace(/^ {0,2}> ?/gm, "");

/** Splits `text` at the blank lines outside code blocks. */
function splitParagraphs(text: string): string[] {
  const isInCode = createRangeCursor(scanBlocks(text).filter(({ kind }) => kind === "fence"));
  const breaks = [...text.matchAll(/\n\n/g)].map(({ index }) => index).filter((index) => !isInCode(index));
  return [-2, ...breaks].map((start, index) => text.slice(start + 2, breaks[index]));
}

function parseCodeBlock(block = ""): { language: string | undefined; text: string } | undefined {
  const [opener, marker = "", language] = /^(`{3,})(.*)\n/.exec(block) ?? [];
  return opener ? { language: language || undefined, text: block.slice(opener.length, -marker.length - 1) } : undefined;
}

function toAside(label: string, text: string): Part {
  if (label.startsWith("Reasoning")) {
    return { type: "thinking", text: unescapeAnswer(text), seconds: Number(/\d+/.exec(label)?.[0]) || undefined };
  }
  if (label === "Tool") {
    const [name = "", ...rest] = splitParagraphs(text);
    const input = parseCodeBlock(rest[0]);
    const output = rest.includes("Output:") ? parseCodeBlock(rest.at(-1)) : undefined;
    return {
      type: "tool",
      name: unescapeMarkdown(name.slice(2, -2)),
      language: input?.language,
      input: input?.text,
      output: output?.text,
    };
  }
  const pages = [...text.matchAll(/^- (?:\(\d+\) )*\[(.*)\)$/gm)].map(([, link = ""]) => {
    const labelEnd = link.lastIndexOf("](");
    return { url: link.slice(labelEnd + 2), title: unescapeMarkdown(link.slice(0, labelEnd)) };
  });
  const queries = /^Searched “(.*)”$/m.exec(text)?.[1]?.split("”, “").map(unescapeMarkdown) ?? [];
  return { type: "search", queries, pages };
}

function toAttachment(line: string): Part {
  const described = line.replace(/, not included$/, "");
  const [sizeSuffix = "", amount, unit = ""] = SIZE.exec(described.slice(-30)) ?? [];
  const label = described.slice(0, described.length - sizeSuffix.length);
  const name = unescapeMarkdown(label.startsWith("[") ? label.slice(1, label.lastIndexOf("](")) : label);
  return { type: "attachment", name, size: amount ? Math.round(Number(amount) * (UNITS[unit] ?? 1)) : undefined };
}

/** The part that begins with `block`, and its number of blocks. Undefined if `block` is message text. */
function parsePart(block: string, next = "", afterNext = ""): [Part, number] | undefined {
  const folded = FOLDED_ASIDE.exec(block)?.[1];
  if (folded && afterNext === "</details>") return [toAside(folded, removeQuotePrefix(next)), 3];
  const [opener = "", quoted] = QUOTED_ASIDE.exec(block) ?? [];
  if (quoted) return [toAside(quoted, removeQuotePrefix(block.slice(opener.length))), 1];
  const [, label, rest = ""] = /^(?:> )?\*\*(Attachment|Document|Notice|Not shown):\*\* (.*)$/.exec(block) ?? [];
  if (label === "Attachment") return [toAttachment(rest), next.startsWith("![") ? 2 : 1];
  if (label === "Document" && /^(```| {0,2}>)/.test(next)) {
    const code = parseCodeBlock(next);
    const text = code?.text ?? unescapeAnswer(removeQuotePrefix(next));
    const language = code && (code.language ?? "text");
    return [{ type: "document", name: unescapeMarkdown(rest), language, text }, 2];
  }
  if (label === "Notice" && block.startsWith(">")) return [{ type: "notice", text: unescapeMarkdown(rest) }, 1];
  if (label === "Not shown")
    return [{ type: "unknown", name: unescapeMarkdown(rest.replace(/^content of the unknown type /, "")) }, 1];
  const tool = /^\*Tool: (.*)\*$/.exec(block)?.[1];
  return tool ? [{ type: "tool", name: unescapeMarkdown(tool) }, 1] : undefined;
}

/** Removes only the backslashes that the writer added, since an answer remains Markdown. */
export const unescapeAnswer = (text: string): string =>
  replaceOutsideCode(text, /\\\\|\\(?:<|!(?=\[)|\$(?=\d)|\[(?![^\n]{0,200}\\\]))|(?<=%)\\%/g, ([escaped]) =>
    escaped === "\\\\" ? escaped : escaped.slice(1),
  );

/** Parses the `text` below a message's heading. `decodeText` reverses the escaping of its text parts. */
export function parseMarkdownMessage(
  text: string,
  decodeText: (markdown: string) => string,
): Pick<TranscriptTurn, "parts" | "status"> {
  const blocks = splitParagraphs(text.replace(/^\n+/, "").trimEnd());
  const status = STATUSES.get(blocks.at(-1) ?? "");
  if (status) blocks.pop();
  const parts: Part[] = [];
  let textBlocks: string[] = [];
  const flushText = (): void => {
    const markdown = textBlocks.join("\n\n");
    if (markdown.trim()) parts.push({ type: "text", text: decodeText(markdown) });
    textBlocks = [];
  };
  for (let index = 0; index < blocks.length; ) {
    const [block = "", next = "", afterNext] = blocks.slice(index, index + 3);
    const [part, length = 1] = parsePart(block, next, afterNext) ?? [];
    index += length;
    if (part || block === "<!-- -->") flushText();
    else textBlocks.push(block);
    const last = parts.at(-1);
    if (part && last?.type === "attachment" && /^(<details>\n<summary>|> \*\*)Its text/.test(block)) {
      last.text = parseCodeBlock(removeQuotePrefix(length === 1 ? block.replace(QUOTED_ASIDE, "") : next))?.text;
    } else if (part) parts.push(part);
  }
  flushText();
  return { parts, status };
}
