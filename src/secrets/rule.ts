import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";

/**
 * Finds the ranges of one family of secrets. For linear time, every repetition that can fail must be bounded. Write
 * `x{8}x*` for `x{8,}`, and bound repeated groups: V8 uses backtrack stack for each iteration of either.
 */
export type SecretRule = (text: string) => Iterable<Range>;

export const createRange = (start: number, value: string): Range => ({ start, end: start + value.length });

/** Like `matchAll`, but does not clone `pattern` for every text. */
export function* iterateMatches(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  for (
    let match = matchAtOffset(pattern, text, 0);
    match;
    match = matchAtOffset(pattern, text, match.index + (match[0].length || 1))
  )
    yield match;
}

/** Creates a rule whose candidate is the last participating group of `pattern`, which must end the match. */
export const createPatternRule = (pattern: RegExp, isSecret: (value: string) => boolean = () => true): SecretRule =>
  function* (text) {
    for (const match of iterateMatches(pattern, text)) {
      const value = match.findLast((group) => group !== undefined) ?? "";
      if (isSecret(value)) yield createRange(match.index + match[0].length - value.length, value);
    }
  };

/** Joins `patterns` into one alternation, so that a text is scanned once. */
export const combinePatterns = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** Splits a whitespace-separated list. */
export const splitWordList = (list: string): string[] => list.trim().split(/\s+/);
