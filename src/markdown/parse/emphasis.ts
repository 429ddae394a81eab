// Pairs asterisks, underscores and tildes by CommonMark's rules, with two exceptions: Chinese needs no spaces around a
// bold phrase, and an operator or wildcard, as in `2*3*4` or `*.py`, is not a delimiter.

import { matchesAtOffset } from "../sticky.ts";
import type { Range } from "./blocks.ts";

export interface EmphasisDelimiter extends Range {
  kind: "open" | "close";
  tag: "em" | "strong" | "del";
}

/** A run of one character. Its range shrinks as delimiters are paired; `length` stays the original length. */
interface DelimiterRun extends Range {
  character: string;
  length: number;
  opens: boolean;
  closes: boolean;
  /** Whether it has a letter or digit on both sides. */
  isInWord: boolean;
}

const SPACE = /^\s?$/;
export const PUNCTUATION = /[\p{P}\p{S}]/u;
const CJK = /[\u2e80-\ud7ff\uf900-\ufaff\uff00-\uffef“”‘’…—]/;
const OPENING_BRACKET = /[\p{Ps}\p{Pi}]/u;
/** Chinese punctuation that follows a phrase, and so never starts one. */
const PHRASE_END = /[，。、；：！？）》」』】]/;
/** Matches `*.py`, `COUNT(*)`, `a/*` or `A*算法`, given a run with one character before it and two after. */
const WILDCARD = /^(?:[\s\S]?\*(?:\.\w|[,:;)\]/>])|\/\*|\w\*[\u4e00-\u9fff])/;
/** Either globstar around a directory name. */
const DIRECTORY_GLOB = /\*\*\/[\w.-]{1,40}\/\*\*|\*\*(?<=\*\*\/[\w.-]{1,40}\/\*\*)/y;
const PYTHON_ARGUMENTS = /^(?:\*args|\*\*kwargs)\b(?!\*)/;
const PYTHON_NAMES =
  "init|main|name|all|file|str|repr|call|new|del|len|dict|class|pycache|eq|lt|gt|hash|add|iter|next|enter|exit|doc|slots|future|version|[gs]et(?:item|attr)?|proto|tests";
const PYTHON_NAME = new RegExp(String.raw`^__(?:(?:${PYTHON_NAMES})__|[a-z_]+__(?:\(|\.\w))`);
/** An equals sign in the same clause, as in `体积=长*宽*高`. */
const EQUALS_BEFORE = /[=＝≈] ?[^\s，。；：,;:]*$/;
const EQUALS_AFTER = /^[^\s，。；：,;:]* ?[=＝≈]/;
/** How far down the stack a closer searches for its opener. An unbounded search would take quadratic time. */
const MAX_UNPAIRED = 20;

const getCharacterBefore = (text: string, offset: number): string =>
  text.slice(Math.max(0, offset - ((text.codePointAt(offset - 2) ?? 0) > 0xffff ? 2 : 1)), offset);
const getCharacterAtOffset = (text: string, offset: number): string =>
  text.slice(offset, offset + ((text.codePointAt(offset) ?? 0) > 0xffff ? 2 : 1));

function classifyRun(text: string, { start, end }: Range): DelimiterRun {
  const [character, length] = [text.charAt(start), end - start];
  const run = { start, end, character, length, opens: false, closes: false, isInWord: false };
  // One tilde is a range, as in `3~5`. Four asterisks mask a number, and four underscores are a form field.
  if (character === "~" ? length !== 2 : length > 3) return run;
  if (matchesAtOffset(DIRECTORY_GLOB, text, start)) return run;
  const [before, after] = [getCharacterBefore(text, start), getCharacterAtOffset(text, end)];
  const [spaceBefore, spaceAfter] = [SPACE.test(before), SPACE.test(after)];
  const wordBefore = !spaceBefore && !PUNCTUATION.test(before);
  const wordAfter = !spaceAfter && !PUNCTUATION.test(after);
  run.isInWord = wordBefore && wordAfter;
  run.opens = !spaceAfter && (wordAfter || !wordBefore);
  run.closes = !spaceBefore && (wordBefore || !wordAfter);
  if (character === "_") {
    run.opens &&= !wordBefore && !(before === "." && length === 2) && !PYTHON_NAME.test(text.slice(start, start + 40));
    run.closes &&= !wordAfter;
    return run;
  }
  const isChinese = CJK.test(before + after);
  run.opens ||= !spaceAfter && (length > 1 ? isChinese : CJK.test(after));
  run.closes ||=
    !spaceBefore && !OPENING_BRACKET.test(before) && (length > 1 ? isChinese || before === ":" : CJK.test(before));
  if (PHRASE_END.test(after) && !wordBefore) run.opens = false;
  if (character !== "*") return run;
  if (PYTHON_ARGUMENTS.test(text.slice(start, end + 7))) run.opens = false;
  if (before === "(" && after === ")") run.closes = false;
  const isOperator = /[\w)\]]/.test(before) && /[\w(]/.test(after) && (length === 1 || /\d/.test(before + after));
  if (isOperator || WILDCARD.test(before + text.slice(start, end + 2))) run.opens = false;
  if (length === 1 && (/^\.[a-z]/.test(text.slice(end, end + 2)) || (isOperator && /\d/.test(after))))
    run.closes = false;
  return run;
}

/** CommonMark's "rule of three", which lets `*a**b**c*` nest. */
const canPair = (opener: DelimiterRun, closer: DelimiterRun): boolean =>
  opener.character === closer.character &&
  !((opener.closes || closer.opens) && (opener.length + closer.length) % 3 === 0 && closer.length % 3 !== 0);

/** Whether `opener` and `closer` are multiplication or exponentiation operators. */
function areOperators(text: string, opener: DelimiterRun, closer: DelimiterRun): boolean {
  if (opener.character !== "*" || !opener.isInWord || !closer.isInWord) return false;
  const between = text.slice(opener.end, Math.min(closer.start, opener.end + 100));
  if (opener.length > 1) return /^\w+ ?[-+/=,] ?\w+$/.test(between) && /\w/.test(text.charAt(opener.start - 1));
  const before = text.slice(Math.max(0, opener.start - 20), opener.start);
  const after = text.slice(closer.end, closer.end + 20);
  return /[，。；=＝+＋]/.test(between) || EQUALS_BEFORE.test(before) || EQUALS_AFTER.test(after);
}

/** Pairs the sorted `runs`, which must be either all in one link's label or all outside links. */
export function findEmphasisDelimiters(text: string, runs: Range[]): EmphasisDelimiter[] {
  const delimiters: EmphasisDelimiter[] = [];
  const openers: DelimiterRun[] = [];
  for (const range of runs) {
    const run = classifyRun(text, range);
    const lowest = Math.max(0, openers.length - MAX_UNPAIRED);
    for (let index = openers.length - 1; run.closes && run.start < run.end && index >= lowest; index--) {
      const opener = openers[index];
      if (!opener || !canPair(opener, run) || areOperators(text, opener, run)) continue;
      const width = Math.min(2, opener.end - opener.start, run.end - run.start);
      const tag = run.character === "~" ? "del" : width === 2 ? "strong" : "em";
      delimiters.push(
        { kind: "open", start: opener.end - width, end: opener.end, tag },
        { kind: "close", start: run.start, end: run.start + width, tag },
      );
      opener.end -= width;
      run.start += width;
      openers.length = opener.start < opener.end ? index + 1 : index;
      index = openers.length;
    }
    if (run.opens && run.start < run.end) openers.push(run);
  }
  return delimiters;
}
