// Backslash-escapes only those characters of plain text that GitHub, VS Code or Obsidian would read as markup.

import { createRangeCursor } from "../code.ts";
import type { Range } from "../parse/blocks.ts";
import { matchesAtOffset } from "../sticky.ts";

/** A paragraph, heading or cell whose spans are serialized, and whose plain text is not yet escaped. */
export interface UnescapedText {
  text: string;
  /** The ranges of the spans, which are never escaped. */
  spans: Range[];
  /** The ranges of link labels. */
  labels: Range[];
}

const ESCAPE_CANDIDATE = /\*+|_+|~+|`+|\$+|=+|[\\[\]<&#%!^]|:(?=\/\/)|\.(?<=www\.)/gi;
const WORD = /[\p{L}\p{N}]/u;
const UNINTENDED_MARKUP = new RegExp(
  [
    /\\[!-/:-@[-`{-~\n]/, // An escape.
    /<(?:[a-z/!?]|[^\s<>@]{1,64}@)/, // An HTML tag or an email autolink.
    /&#?\w{1,32};/, // An entity.
    /\]\(|!\[/, // A link or an image.
    /\[[[^]|(?<=[[^])\[/, // Obsidian's wiki links, and footnotes.
    /\[(?<=^[ \t]{0,40}\[)[\s\S]{1,999}?\]:/, // A link's definition, which is not shown.
    /(?<![^\s*_~>|])#\d*[^\s\d!-,.:-@[-^`{-~]/, // A tag in Obsidian.
    /(?<=%)%|(?<=\s)\^[\w-]+$/, // Obsidian's comments and block names.
    /(?:(?<=http|https|ftp):|\.)[^\s]{0,500}?[*_~`$\\[\]<&]/, // An autolink would absorb the markup after it.
  ]
    .map(({ source }) => source)
    .join("|"),
  "imy",
);
/** A block marker at the start of a line. Whichever group matches is the part to escape. */
const BLOCK_MARKER =
  /^[ \t]*(?:\d{1,9}([.)])(?=[ \t]|$)|([*_][*_ \t]+[*_](?=[ \t]*$)|#(?=#{0,5}(?:[ \t]|$))|>|[-+*](?=[ \t]|$)|=(?==*[ \t]*$)|(?=[|: \t]*-[-|: \t]*$)[-|:]|`{3,}|~{3,}))/gm;

/** The pattern of a run that may open emphasis, and of one that may close it, in the most lenient viewer. */
const EMPHASIS: Record<string, [opens: RegExp, closes: RegExp]> = {
  "*": [/\*(?=[^\s*])/g, /(?<=[^\s*])\*/g],
  "~": [/~(?=[^\s~])/g, /(?<=[^\s~])~/g],
  _: [/(?<![\p{L}\p{N}_])_+(?=[^\s_])/gu, /(?<=[^\s_])_+(?![\p{L}\p{N}_])/gu],
};

/** Returns a test of whether the delimiter `run` at `start` could pair with another. Searches `text` once per character. */
function createPairDetector(text: string): (run: string, start: number) => boolean {
  const boundsByCharacter = new Map<string, [firstOpener: number, lastCloser: number]>();
  const counts = new Map<string, number>();
  return (run, start) => {
    const [character, end] = [run.charAt(0), start + run.length];
    const [opens, closes] = EMPHASIS[character] ?? [];
    if (!opens || !closes) {
      const pattern = character === "=" ? /={2,}/g : character === "$" ? /\$/g : /`+/g;
      if (!counts.has(character)) counts.set(character, text.match(pattern)?.length ?? 0);
      return (counts.get(character) ?? 0) > 1;
    }
    if (!boundsByCharacter.has(character))
      boundsByCharacter.set(character, [text.search(opens), [...text.matchAll(closes)].at(-1)?.index ?? -1]);
    const [firstOpener = -1, lastCloser = -1] = boundsByCharacter.get(character) ?? [];
    const [before, after] = [text.charAt(start - 1), text.charAt(end)];
    const mayOpen = after.trim() !== "" && !(character === "_" && WORD.test(before));
    const mayClose = before.trim() !== "" && !(character === "_" && WORD.test(after));
    return (mayOpen && lastCloser >= end) || (mayClose && firstOpener >= 0 && firstOpener < start);
  };
}

function findInlineEscapeOffsets({ text, spans, labels }: UnescapedText): number[] {
  const offsets: number[] = [];
  const [isInSpan, isInLabel] = [createRangeCursor(spans), createRangeCursor(labels)];
  let hasMatchingDelimiter: ReturnType<typeof createPairDetector> | undefined;
  let spanIndex = 0;
  ESCAPE_CANDIDATE.lastIndex = 0;
  for (let match = ESCAPE_CANDIDATE.exec(text); match; match = ESCAPE_CANDIDATE.exec(text)) {
    const { 0: run, index: matchOffset } = match;
    while ((spans[spanIndex]?.end ?? Infinity) <= matchOffset) spanIndex++;
    const { start = Infinity, end = 0 } = spans[spanIndex] ?? {};
    if (start <= matchOffset && matchOffset + run.length <= end) {
      ESCAPE_CANDIDATE.lastIndex = end;
      continue;
    }
    const plainOffsets: number[] = [];
    for (let offset = matchOffset; offset < matchOffset + run.length; offset++)
      if (!isInSpan(offset)) plainOffsets.push(offset);
    if (plainOffsets.length === 0) continue;
    let needsEscape: boolean;
    if (run[0] === "=" && (run.length < 2 || run.length > 3)) needsEscape = false;
    else if ("*_~`$=".includes(run.charAt(0))) {
      hasMatchingDelimiter ??= createPairDetector(text);
      needsEscape = plainOffsets.length < run.length || hasMatchingDelimiter(run, matchOffset);
    } else if (isInLabel(matchOffset) && "[]:.".includes(run)) needsEscape = "[]".includes(run);
    else needsEscape = matchesAtOffset(UNINTENDED_MARKUP, text, matchOffset);
    if (needsEscape) for (const offset of plainOffsets) offsets.push(offset);
  }
  return offsets;
}

function findBlockEscapeOffsets({ text, spans }: UnescapedText): number[] {
  const isInSpan = createRangeCursor(spans);
  return [...text.matchAll(BLOCK_MARKER)].flatMap(({ 0: match, 1: dot, 2: other, index: matchOffset }) => {
    const marker = dot ?? other ?? "";
    const start = matchOffset + match.length - marker.length;
    return [...marker.matchAll(/\S/g)].map(({ index }) => start + index).filter((offset) => !isInSpan(offset));
  });
}

/** Set `escapesBlockMarkers` if a line could start a new block, as in a question, which was not parsed as CommonMark. */
export function escapePlainText(input: UnescapedText, escapesBlockMarkers: boolean): string {
  const { text } = input;
  let offsets = findInlineEscapeOffsets(input);
  if (escapesBlockMarkers && text.search(BLOCK_MARKER) >= 0)
    offsets = [...new Set(offsets.concat(findBlockEscapeOffsets(input)))].sort((a, b) => a - b);
  let [result, position] = ["", 0];
  for (const offset of offsets) {
    result += `${text.slice(position, offset)}\\`;
    position = offset;
  }
  return result + text.slice(position);
}
