// Rewrites emphasis that `findEmphasisDelimiters` accepts but CommonMark's flanking rules reject.
import { PUNCTUATION } from "../parse/emphasis.ts";
import type { Span } from "../parse/spans.ts";

/** A serialized span and the plain text before it. The last token has only that text. */
export interface InlineToken {
  before: string;
  serialized: string;
  span?: Span;
  /** Whether the span is a formula on its own lines. */
  isBlock?: boolean;
}

/** Punctuation and emoji that mean nothing in Markdown, and so may move across a delimiter. */
const MOVABLE = String.raw`(?:[.,:;?"'()%+ ]|!(?!\[)|(?![\0-\x7f])[\p{P}\p{S}\ufe0f\u200d])`;
const MOVABLE_START = new RegExp(`^${MOVABLE}{1,20}`, "u");
const MOVABLE_END = new RegExp(`${MOVABLE}{1,20}$`, "u");
/** Whitespace or punctuation to every viewer. Viewers disagree on symbols such as emoji. */
const PORTABLE_BOUNDARY = /^(?:[\s!-/:-@[-`{-~]|(?=[\0-\uffff])\p{P}|$)/u;
const BRACKETED = /^[“‘《「『【（"(][\p{L}\p{N}][^“”‘’《》「」『』【】（）"()]*(?<=[\p{L}\p{N}])[”’》」』】）")]$/u;

const toEntity = (character: string): string => `&#x${character.codePointAt(0)?.toString(16).toUpperCase()};`;
const getFirstCharacter = (text: string): string => [...text.slice(0, 2)][0] ?? "";
const getLastCharacter = (text: string): string => [...text.slice(-2)].at(-1) ?? "";

/**
 * Fixes the delimiter run from `tokens[firstIndex]` to `tokens[lastIndex]`. CommonMark rejects a run with punctuation inside
 * and a letter outside, as in `**注意：**面团`, so the punctuation moves outside. If it cannot, the letter becomes an entity.
 */
function fixDelimiterRun(tokens: InlineToken[], firstIndex: number, lastIndex: number): void {
  const [previous, first] = [tokens[firstIndex - 1], tokens[firstIndex]];
  const [last, next] = [tokens[lastIndex], tokens[lastIndex + 1]];
  if (!first || !last || !next) return;
  const left = getLastCharacter(first.before || (previous?.serialized ?? ""));
  const right = getFirstCharacter(next.before || next.serialized);
  if (first.span?.kind === "open" && PUNCTUATION.test(right) && !PORTABLE_BOUNDARY.test(left) && first.before) {
    const moved = MOVABLE_START.exec(next.before)?.[0] ?? "";
    const rest = next.before.slice(moved.length);
    if (/^[\p{L}\p{N}]/u.test(rest)) [first.before, next.before] = [first.before + moved, rest];
    else [first.before, first.serialized] = [first.before.slice(0, -left.length), toEntity(left) + first.serialized];
  }
  if (last.span?.kind === "close" && PUNCTUATION.test(left) && !PORTABLE_BOUNDARY.test(right) && next.before) {
    const moved = MOVABLE_END.exec(first.before.slice(-40))?.[0] ?? "";
    const rest = first.before.slice(0, first.before.length - moved.length);
    const canClose = rest ? /[\p{L}\p{N}]$/u.test(rest.slice(-2)) : previous && previous.span?.kind !== "open";
    if (moved && canClose && PORTABLE_BOUNDARY.test(moved)) [first.before, next.before] = [rest, moved + next.before];
    else [last.serialized, next.before] = [last.serialized + toEntity(right), next.before.slice(right.length)];
  }
}

/** Moves both quotes or brackets of `**“重点”**` outside the delimiters, so that the pair is not left half bold. */
function moveBracketsOutside(open: InlineToken, close: InlineToken, next: InlineToken): void {
  const hasValidFlanking = PORTABLE_BOUNDARY.test(getLastCharacter(open.before)) && PORTABLE_BOUNDARY.test(next.before);
  if (hasValidFlanking || !BRACKETED.test(close.before)) return;
  open.before += close.before.charAt(0);
  next.before = close.before.slice(-1) + next.before;
  close.before = close.before.slice(1, -1);
}

export function fixEmphasisFlanking(tokens: InlineToken[]): void {
  let runStartIndex = 0;
  for (const [index, token] of tokens.entries()) {
    const [kind, next, afterNext] = [token.span?.kind, tokens[index + 1], tokens[index + 2]];
    if (kind === "open" && next?.span?.kind === "close" && afterNext && runStartIndex === index)
      moveBracketsOutside(token, next, afterNext);
    if (next && (kind === "open" || kind === "close")) {
      // Adjacent delimiters, as in `***`, are one run to a viewer.
      if (!next.before && next.span?.kind === kind && next.serialized[0] === token.serialized[0]) continue;
      fixDelimiterRun(tokens, runStartIndex, index);
    }
    runStartIndex = index + 1;
  }
}
