import type { Term } from "./query.ts";
import { SEPARATOR } from "./searchText.ts";

// The usual constants of BM25, and the length of a typical chat in characters.
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;
const TYPICAL_LENGTH = 15_000;

/** How well one chat matches. It depends on no other chat, so the order is the same in an archive of any size. */
export interface Relevance {
  titleTermCount: number;
  /** The sum of the terms' BM25 frequency scores. */
  score: number;
  updatedAt: number;
}

/** Scores `text`, the result of `buildSearchText`. Undefined if it lacks one of `terms`. */
export function computeRelevance(text: string, updatedAt: number, terms: Term[]): Relevance | undefined {
  const relevance = { titleTermCount: 0, score: 0, updatedAt };
  // Each repeat of a term counts for less than the one before, and for less in a long text.
  const damping = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * text.length) / TYPICAL_LENGTH);
  for (const { pattern } of terms) {
    const first = text.search(pattern);
    if (first < 0) return undefined;
    if (text.lastIndexOf(SEPARATOR, first) < 0) relevance.titleTermCount++;
    let count = 0;
    for (pattern.lastIndex = first; pattern.test(text); ) count++;
    relevance.score += count / (count + damping);
  }
  return relevance;
}

export const compareByRelevance = (a: Relevance, b: Relevance): number =>
  b.titleTermCount - a.titleTermCount || b.score - a.score || b.updatedAt - a.updatedAt;
