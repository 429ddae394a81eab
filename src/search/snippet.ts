import { CITATION_LINK } from "../markdown/links.ts";
import { getRounds, type Round } from "../model/branches.ts";
import type { Chat } from "../model/chat.ts";
import { MASK, maskSecrets } from "../secrets/mask.ts";
import { toSingleLine, trimLoneSurrogate } from "../shared/text.ts";
import { normalizeCharacters, toOriginalOffset } from "./normalize.ts";
import { filterMatchingTerms, type Term } from "./query.ts";
import { listSearchableTexts, SEPARATOR } from "./searchText.ts";

/** Characters before the match, and in the whole snippet. */
const CONTEXT_LENGTH = 20;
const SNIPPET_LENGTH = 140;
/** Matches only paired bold delimiters, so that `(a+b)**2` and `**kwargs` stay unchanged in a snippet. */
const BOLD = /(?<![\w)\]/*])\*\*(?=[^\s*/])([^*\n]{1,300})(?<=\S)\*\*(?![\w*])/g;

export interface RoundHit {
  round: number;
  /** One line around the match, with secrets masked. */
  snippet: string;
}

/** Returns the first of `items` whose text has the most `terms`. Undefined if none has any. */
function findBestMatch<T>(items: T[], getText: (item: T) => string, terms: Term[]): T | undefined {
  let best: { item?: T; count: number } = { count: 0 };
  for (const item of items) {
    const count = filterMatchingTerms(normalizeCharacters(getText(item)), terms).length;
    if (count > best.count) best = { item, count };
    if (count === terms.length) break;
  }
  return best.item;
}

function findFirstMatchOffset(text: string, terms: Term[]): number | undefined {
  const normalized = normalizeCharacters(text);
  const offsets = terms.map(({ pattern }) => normalized.search(pattern)).filter((offset) => offset >= 0);
  return offsets.length > 0 ? toOriginalOffset(text, Math.min(...offsets)) : undefined;
}

function extractLine(text: string, offset: number): string {
  const start = Math.max(0, offset - CONTEXT_LENGTH);
  // Start at a word boundary, and never inside a mask or a surrogate pair.
  const prefix =
    start > 0 ? text.slice(start, offset).replace(/^[A-Z]*\]|^\w*\s|^[\udc00-\udfff]/, "") : text.slice(0, offset);
  const suffix = trimLoneSurrogate(text.slice(offset, start + SNIPPET_LENGTH));
  return `${start > 0 ? "…" : ""}${toSingleLine(prefix + suffix)}${start + SNIPPET_LENGTH < text.length ? "…" : ""}`;
}

/** Masks secrets before truncating, since a truncated secret would not be detected. */
function createSnippet(round: Round, terms: Term[]): string {
  const texts = listSearchableTexts(round);
  const best = findBestMatch(texts, (text) => text, terms);
  const masked = maskSecrets(best ?? texts[0] ?? "").text;
  const plainText = masked.replace(BOLD, "$1").replaceAll("`", "").replace(/\s+/g, " ");
  if (best === undefined) return extractLine(plainText, 0);
  // Show a citation's URL only if the match is in it.
  for (const text of [plainText.replace(CITATION_LINK, ""), plainText]) {
    const offset = findFirstMatchOffset(text, terms);
    if (offset !== undefined) return extractLine(text, offset);
  }
  return extractLine(plainText, Math.max(0, plainText.indexOf(MASK)));
}

const joinRoundTexts = (round: Round): string => listSearchableTexts(round).join(SEPARATOR);

/**
 * Finds the round with the most `terms`, and of those the last, since later rounds supersede earlier ones. If only the
 * title matches, `round` is null and `snippet` is the start of the chat.
 */
export function findLastMatchingRound(chat: Chat, terms: Term[]): { round: number | null; snippet: string } {
  const rounds = getRounds(chat);
  const matching = findBestMatch(rounds.toReversed(), joinRoundTexts, terms);
  const snippetRound = matching ?? rounds[0];
  return { round: matching?.number ?? null, snippet: snippetRound ? createSnippet(snippetRound, terms) : "" };
}

/** Returns every round that contains all `terms`, in order. */
export function findMatchingRounds(chat: Chat, terms: Term[]): RoundHit[] {
  return getRounds(chat)
    .filter((round) => filterMatchingTerms(normalizeCharacters(joinRoundTexts(round)), terms).length === terms.length)
    .map((round) => ({ round: round.number, snippet: createSnippet(round, terms) }));
}
