// Finds formulas, and distinguishes their delimiters from prices, shell variables and escaped brackets.

import { hasOccurrenceOutside, isEscaped } from "../code.ts";
import { matchAtOffset, matchesAtOffset } from "../sticky.ts";
import type { Range } from "./blocks.ts";

export interface Formula extends Range {
  kind: "formula";
  /** The text between the delimiters, untrimmed. A bare environment keeps its `\begin` and `\end`. */
  tex: string;
  display: boolean;
}

const OPENER =
  /\\[\\([$]|\$+|\\begin\{(?:equation|align(?:ed|at)?|gather(?:ed)?|multline|split|cases|array|[pbBvV]?matrix)\*?\}/g;
const CLOSERS: Record<string, string> = { "\\(": "\\)", "\\[": "\\]", $$: "$$", $: "$" };
const LOOKS_LIKE_TEX = /\\[a-zA-Z]{2}|[\^_=]/;
const COMMAND = /\\[a-zA-Z]{2}/;
const CHINESE = /[\u2e80-\ud7ff\uff00-\uffef]/;
const HAS_WORD = /(?:^|\s)[a-z]{2,}(?:[\s,.]|$)|[^\0-\u2e7f]/i;
/** A start or end that no formula has, but the text between two dollar signs in prose often does: `($) and (`, `5-`, `HOME/`. */
const PROSE_FRAGMENT = /^[),;:/}"'”’），。；：、][\s\S]|[^\\][(/{"“‘（，。；：、]$|[\w\s][-*~,:]$|^\*|^\d[\d.,]*\*\*/;
const BLANK_LINE = /\n[ \t>]*\r?\n/g;
const LINE_END = /[ \t]*(?:[\r\n]|$)/y;
const LINE_START = /(?<=(?:^|[\r\n])[ \t>]{0,40}(?:(?:[-+*]|\d{1,9}[.)]) {1,4})?)/y;

/** Returns a search for the next unescaped `needle` that caches its last result, so unclosed openers cost one pass in all. */
function createCachedSearch(text: string): (needle: string | RegExp, from: number) => number {
  const cachedOffsets = new Map<string | RegExp, number>();
  const findUncached = (needle: string | RegExp, from: number): number => {
    if (typeof needle !== "string") return matchAtOffset(needle, text, from)?.index ?? Infinity;
    for (let offset = text.indexOf(needle, from); offset >= 0; offset = text.indexOf(needle, offset + 1)) {
      if (!isEscaped(text, offset)) return offset;
    }
    return Infinity;
  };
  return (needle, from) => {
    if ((cachedOffsets.get(needle) ?? -1) < from) cachedOffsets.set(needle, findUncached(needle, from));
    return cachedOffsets.get(needle) ?? Infinity;
  };
}

export const isAtLineStart = (text: string, offset: number): boolean => matchesAtOffset(LINE_START, text, offset);
const isAtLineEnd = (text: string, offset: number): boolean => matchesAtOffset(LINE_END, text, offset);

function isSingleDollarFormula(text: string, { start, end, tex }: Formula): boolean {
  const [before, after, trimmed] = [text.charAt(start - 1), text.charAt(end), tex.trim()];
  if (/[\d$]/.test(after) || PROSE_FRAGMENT.test(trimmed)) return false;
  // Chinese has no spaces to show that "用$符号和$符号" is prose.
  if (CHINESE.test(tex) && !LOOKS_LIKE_TEX.test(tex)) return false;
  // "$HOME.$USER" belongs to a shell, but "$n$th" is math.
  if (/[a-z_{]/i.test(after) && !/^.$|[\\^]/.test(tex)) return false;
  if (trimmed === tex)
    return LOOKS_LIKE_TEX.test(tex) || !(HAS_WORD.test(tex) && /\d/.test(before + tex[0] + tex.at(-1)));
  // "$ x^2 $" is math, but "5 $ or 6 $" is money and "$ a=1 $ ls" is a shell's prompt.
  if (!/^\s.*\s$/.test(tex) || /\d ?$/.test(text.slice(Math.max(0, start - 2), start))) return false;
  return COMMAND.test(tex) || (!HAS_WORD.test(tex) && /^[a-z]$|[\^_=+<>(]/i.test(trimmed));
}

function isFormula(text: string, formula: Formula, opener: string, isUserText: boolean): boolean {
  const { start, end, tex } = formula;
  if (!tex.trim() || tex.includes("`")) return false;
  if (isUserText && (!LOOKS_LIKE_TEX.test(tex) || /[\w"'/^]/.test(text.charAt(start - 1)))) return false;
  if (opener === "$") return isSingleDollarFormula(text, formula);
  if (opener === "$$" && text[end] === "$") return false;
  if (opener === "\\(" || LOOKS_LIKE_TEX.test(tex)) return true;
  const standsAlone = isAtLineStart(text, start) && isAtLineEnd(text, end);
  // `\[1\]` and `\[see above\]` in a line are escaped brackets, and "$$ or $$" are price classes.
  return standsAlone || (!HAS_WORD.test(tex) && (opener === "$$" ? /\w/ : /[\\+<>\s]/).test(tex));
}

/**
 * Returns the formulas outside the sorted `codeRanges`, in any of the four delimiters or as a bare environment.
 * `isUserText` applies stricter rules, since a user's `\(` is often part of a pasted regular expression.
 */
export function findFormulas(text: string, codeRanges: Range[], isUserText = false): Formula[] {
  const formulas: Formula[] = [];
  if (!hasOccurrenceOutside(text, "\\", codeRanges) && !hasOccurrenceOutside(text, "$", codeRanges)) return formulas;
  const findNext = createCachedSearch(text);
  let codeIndex = 0;
  OPENER.lastIndex = 0;
  for (let match = OPENER.exec(text); match; match = OPENER.exec(text)) {
    const { 0: opener, index: start } = match;
    while ((codeRanges[codeIndex]?.end ?? Infinity) <= start) codeIndex++;
    const nextCode = codeRanges[codeIndex]?.start ?? Infinity;
    const isEnvironment = !isUserText && opener.startsWith("\\begin");
    const closer = isEnvironment ? opener.replace("begin", "end") : CLOSERS[opener];
    if (nextCode <= start) OPENER.lastIndex = codeRanges[codeIndex]?.end ?? text.length;
    if (nextCode <= start || !closer) continue;

    const from = start + opener.length;
    const close = findNext(closer, from);
    const end = close + closer.length;
    if (close >= nextCode || (opener !== closer && findNext(opener, from) < close)) continue;
    const display = opener !== "\\(" && opener !== "$";
    // Only a formula on its own lines, or a `\[` formula with a TeX command, may contain a blank line.
    const isBlock = display && (isAtLineEnd(text, from) || (isAtLineStart(text, start) && isAtLineEnd(text, end)));
    const lineBreak = isBlock ? Infinity : findNext(opener === "$" ? "\n" : BLANK_LINE, from);
    if (close >= lineBreak && !(opener === "\\[" && COMMAND.test(text.slice(from, lineBreak)))) continue;

    const tex = isEnvironment ? text.slice(start, end) : text.slice(from, close);
    const formula: Formula = { kind: "formula", start, end, tex, display };
    if (!isFormula(text, formula, opener, isUserText)) continue;
    formulas.push(formula);
    OPENER.lastIndex = end;
  }
  return formulas;
}
