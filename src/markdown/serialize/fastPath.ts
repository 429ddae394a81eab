// Recognises text that needs no rewriting: words, simple bold, simple code and regular tables, which all viewers render
// alike. That is most of a chat, and copying it is several times faster than parsing it.
import type { Range } from "../parse/blocks.ts";
import { matchesAtOffset } from "../sticky.ts";

const SPECIAL_CHARACTERS = String.raw`\x60$\\[\]<&*_~#=%^/`;
const SPECIAL_CHARACTER = new RegExp(`[${SPECIAL_CHARACTERS}]`, "g");
const LETTER = String.raw`[a-zA-Z\d\u4e00-\u9fff]`;
const PORTABLE_MARKUP = new RegExp(
  [
    String.raw`(?<![\w)\]*/])\*\*${LETTER}[^${SPECIAL_CHARACTERS}|\r\n]*(?<=${LETTER})\*\*(?!\*)`,
    String.raw`\x60[^\x60|\r\n]+\x60(?!\x60)`,
    String.raw`\[\(\d+\)\]\(https?://[\w\-.~:/?#@&+,=%]+\)(?<!!\[\(\d+\)\]\([^)]+\))`,
    `(?<=${LETTER})_(?=${LETTER})`,
    String.raw`(?<![^\n])#{3,6} `,
    "/(?!/)|%(?!%)",
    // An equals sign at the end of a line may be a setext underline.
    String.raw`=(?!=|[ \t]*(?:[\r\n]|$))`,
  ].join("|"),
  "y",
);

/** Returns a function that tests whether a range of `text` needs no rewriting. Call it with ascending ranges. */
export function createPlainRangeChecker(text: string): (range: Range) => boolean {
  if (text.includes("www.")) return () => false;
  let specialOffset = -1;
  const findSpecialCharacter = (from: number): number => {
    SPECIAL_CHARACTER.lastIndex = from;
    return SPECIAL_CHARACTER.test(text) ? SPECIAL_CHARACTER.lastIndex - 1 : Infinity;
  };
  return ({ start, end }) => {
    if (specialOffset < start) specialOffset = findSpecialCharacter(start);
    while (specialOffset < end && matchesAtOffset(PORTABLE_MARKUP, text, specialOffset))
      specialOffset = findSpecialCharacter(PORTABLE_MARKUP.lastIndex);
    return specialOffset >= end;
  };
}

/** Dashes at the end of a line may make a heading of the line above. */
const UNDERLINE = /-[ \t]*(?:[\r\n]|$)/;

/** Whether each line with a pipe is a row between pipes, with as many cells as the others since the last blank line. */
function hasRegularTables(text: string): boolean {
  let [expectedPipeCount, rowEnd] = [0, 0];
  for (let offset = text.indexOf("|"); offset >= 0; ) {
    if (offset > 0 && text[offset - 1] !== "\n") return false;
    const isFirstRow = expectedPipeCount === 0 || (offset > rowEnd + 1 && text.slice(rowEnd, offset).includes("\n\n"));
    const lineBreak = text.indexOf("\n", offset);
    rowEnd = lineBreak < 0 ? text.length : lineBreak;
    let pipeCount = 0;
    for (; offset >= 0 && offset < rowEnd; offset = text.indexOf("|", offset + 1)) pipeCount++;
    if (text[rowEnd - 1] !== "|" || (!isFirstRow && pipeCount !== expectedPipeCount)) return false;
    expectedPipeCount = pipeCount;
  }
  return true;
}

/** The opening line of a fence at column 0 whose language is not Markdown, which could contain nested fences. */
const SIMPLE_FENCE = /(?<![^\n])```(?!md|markdown)[\w+#-]*\n/iy;
const FENCE_END = /(?<=\n)```(?![^\n])/y;

const isPlainProse = (text: string): boolean =>
  createPlainRangeChecker(text)({ start: 0, end: text.length }) &&
  !(text.includes("-") && UNDERLINE.test(text)) &&
  hasRegularTables(text);

/** Whether `serializeAnswer` can return `text` without parsing it. */
export function isPlainAnswer(text: string): boolean {
  for (let start = 0; ; ) {
    const fence = text.indexOf("```", start);
    if (!isPlainProse(text.slice(start, fence < 0 ? undefined : fence))) return false;
    if (fence < 0) return true;
    const close = text.indexOf("```", fence + 3);
    if (close < 0 || !matchesAtOffset(SIMPLE_FENCE, text, fence) || !matchesAtOffset(FENCE_END, text, close))
      return false;
    start = close + 3;
  }
}

/** One line that starts with a letter and has none of `SPECIAL_CHARACTERS`. */
const PLAIN_QUESTION = new RegExp(String.raw`^(?!\d)${LETTER}[^${SPECIAL_CHARACTERS}\r\n]*$`);

export const isPlainQuestion = (text: string): boolean => PLAIN_QUESTION.test(text);
