import { trimLoneSurrogate } from "../../shared/text.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, isLargerThan, sumBy } from "../tokens.ts";
import { CONDITION, CONSTRAINT, CORRECTION, INSTRUCTION, NEGATION, OPEN_END, PRONOUN, REFERS_BACK } from "./words.ts";

/** Group 1 is a sentence terminator. Code spans, quotations and parentheses are matched only to be skipped. */
const SENTENCE_END =
  /`[^`]*`|“[^“”]{0,300}”|\([^()]{0,300}\)|（[^（）]{0,300}）|([。！？]+[”"」*]*|[.!?]["”'*_]{0,3}(?= ))/g;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|etc|approx|mr|dr|cf)|^\W*\d+|\.)$/i;
const FULL_STOP = /[.!。！][*_)）]*$/;
/** A sentence up to this size may be a comment on the one before it, whatever its words. */
const COMMENT_SIZE = 18 * DECITOKENS_PER_TOKEN;
const MAX_GROUP_SIZE = 90 * DECITOKENS_PER_TOKEN;
/** How many characters after a truncation point are searched for a negation or a condition. */
const QUALIFIER_LOOKAHEAD_CHARS = 150;

/** Splits `line` into sentences, without dropping any character. */
export function splitSentences(line: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  SENTENCE_END.lastIndex = 0;
  for (let match = SENTENCE_END.exec(line); match; match = SENTENCE_END.exec(line)) {
    if (match[1] === undefined) continue;
    if (match[1] === "." && ABBREVIATION.test(line.slice(Math.max(start, match.index - 8), match.index))) continue;
    sentences.push(line.slice(start, SENTENCE_END.lastIndex));
    start = SENTENCE_END.lastIndex;
  }
  if (start < line.length) sentences.push(line.slice(start));
  return sentences;
}

/** Returns the index of the sentence in `group` that is least like a comment. A long group is split before it. */
function findSplitIndex(group: string[]): number {
  const rateIndependence = (sentence: string): number =>
    REFERS_BACK.test(sentence)
      ? 0
      : countDecitokens(sentence) / (NEGATION.test(sentence) || PRONOUN.test(sentence) ? 4 : 1);
  const ranks = group.map((sentence, index) => (index === 0 ? -1 : rateIndependence(sentence)));
  return ranks.lastIndexOf(Math.max(...ranks));
}

/** Groups each sentence of `line` with the following sentences that may comment on it. */
export function groupSentences(line: string): string[][] {
  const groups: string[][] = [];
  let group: string[] = [];
  for (const sentence of splitSentences(line)) {
    if (group.length > 0 && isLargerThan(sentence, COMMENT_SIZE) && !REFERS_BACK.test(sentence)) {
      groups.push(group);
      group = [];
    }
    group.push(sentence);
    if (group.length > 3 && sumBy(group.slice(1), countDecitokens) > MAX_GROUP_SIZE)
      groups.push(group.splice(0, findSplitIndex(group)));
  }
  return group.length > 0 ? [...groups, group] : groups;
}

/** True if the line break between `line` and `next` is inside a sentence. */
export function isWrapped(line = "", next = ""): boolean {
  if (!next.trim()) return false;
  const end = line.trimEnd().slice(-6);
  return OPEN_END.test(end) || (line.length > 50 && /[a-z,]$/.test(end) && /^\s*[a-z]/.test(next));
}

export const endsWithColon = (text = ""): boolean => /[:：][*_]*$/.test(text.slice(-4));

/**
 * True if `groups[0]`, the start of a line, comments on `previous`. A short line after an instruction always does, unless
 * it is an instruction too. Other lines need a cue such as a pronoun, or a list of short lines would become one segment.
 */
export function isCommentOnPrevious(groups: string[][], previous: string, isNextItem: boolean): boolean {
  const sentence = groups[0]?.[0] ?? "";
  if (isLargerThan(previous, 2 * MAX_GROUP_SIZE) || endsWithColon(previous) || endsWithColon(sentence)) return false;
  if (REFERS_BACK.test(sentence)) return true;
  if (isNextItem || isLargerThan(sentence, COMMENT_SIZE)) return false;
  const followsAdvice = groups.length === 1 && FULL_STOP.test(previous.slice(-4)) && INSTRUCTION.test(previous);
  if (followsAdvice && !INSTRUCTION.test(sentence)) return true;
  if (!FULL_STOP.test(sentence)) return false;
  return (
    countDecitokens(sentence) < COMMENT_SIZE / 3 ||
    [PRONOUN, NEGATION, CORRECTION].some((pattern) => pattern.test(sentence))
  );
}

/** Returns `group` from its first later sentence that states a self-contained constraint, or "" if it has none. */
export function extractTrailingConstraint(group: string): string {
  const sentences = splitSentences(group);
  const index = sentences.findIndex(
    (sentence, position) => position > 0 && CONSTRAINT.test(sentence) && !REFERS_BACK.test(sentence),
  );
  return index < 0 ? "" : sentences.slice(index).join("").trim();
}

/** Returns a prefix of `text` of at most `length` characters that does not end inside a word. */
export function truncateAtWord(text: string, length: number): string {
  if (text.length <= length) return text;
  let end = Math.max(0, length);
  while (end > 0 && /^[!-~]{2}$/.test(text.slice(end - 1, end + 1))) end--;
  return trimLoneSurrogate(text.slice(0, end)).trimEnd();
}

/** Like `truncateAtWord`, but returns "" if the removed text has a negation or a condition. */
export function truncateSafely(sentence: string, length: number): string {
  const start = truncateAtWord(sentence, length);
  const rest = sentence.slice(Math.max(0, start.length - 1), start.length + QUALIFIER_LOOKAHEAD_CHARS);
  return NEGATION.test(rest) || CONDITION.test(rest) ? "" : start;
}
