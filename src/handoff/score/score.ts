// The second stage: gives each segment a score.
import { groupBy } from "../../shared/collections.ts";
import { Vocabulary } from "../language/terms.ts";
import { CORRECTION, VERDICT } from "../language/words.ts";
import { getFullSize, type ParsedMessage, type ParsedRound } from "../segment/parsedRounds.ts";
import type { Segment } from "../segment/segment.ts";
import { DECITOKENS_PER_TOKEN, sumBy } from "../tokens.ts";
import { type Ancestry, describeAncestry, scoreCandidate } from "./rules.ts";

/** A segment that is absent has the score 0. */
export type Scores = Pick<ReadonlyMap<Segment, number>, "get">;

/** Only this many leading segments are searched for a correction, since a long paste has such words by chance. */
const CORRECTION_SEGMENT_COUNT = 3;
/** A correction applies to a segment of the previous answer with which it shares this many terms. */
const MIN_SHARED_TERMS = 2;
/** Every segment is scored unless the chat's size exceeds both `size` and `budgetFactor` times the budget. */
const LARGE_CHAT = { size: 40_000 * DECITOKENS_PER_TOKEN, budgetFactor: 6 };
/** The minimum size of the scored prefix of an answer in a large chat. */
const MIN_PREFIX_SIZE = 120 * DECITOKENS_PER_TOKEN;
/** The weight of a list's mean score in the score of each of its items. */
const LIST_MEAN_WEIGHT = 0.7;

export const isCorrection = ({ isUser, segments }: ParsedMessage): boolean =>
  isUser && segments.slice(0, CORRECTION_SEGMENT_COUNT).some(({ text }) => CORRECTION.test(text));

/** Moves the scores of sibling items and rows towards their mean, since a complete list is worth more than single items. */
function adjustListScores(scores: Map<Segment, number>, segments: readonly Segment[]): void {
  const listItems = segments.filter(({ kind }) => kind === "item" || kind === "row");
  const getScore = (item: Segment): number => scores.get(item) ?? 0;
  for (const items of groupBy(listItems, ({ parent }) => parent).values()) {
    const mean = sumBy(items, getScore) / items.length;
    for (const item of items) scores.set(item, getScore(item) ** (1 - LIST_MEAN_WEIGHT) * mean ** LIST_MEAN_WEIGHT);
  }
}

/**
 * Returns the segments to score in a large chat, where an answer keeps only a sentence or two: its first `prefixSize`
 * decitokens, and as much again of later verdicts and bold sentences.
 */
function selectCandidates({ isUser, segments }: ParsedMessage, prefixSize: number): Segment[] {
  let prefixBudget = prefixSize;
  let highlightBudget = prefixSize;
  return segments.filter(({ kind, text, size, hasBold, isReferent, artifact }) => {
    if (isUser || isReferent || artifact) return true;
    prefixBudget -= size;
    if (prefixBudget + size > 0) return true;
    if (highlightBudget <= 0 || kind === "heading") return false;
    const isHighlight = (hasBold && kind === "sentence" && highlightBudget > prefixSize / 2) || VERDICT.test(text);
    if (isHighlight) highlightBudget -= size;
    return isHighlight;
  });
}

/** `rounds` includes the verbatim rounds, which show the terms that stayed in use. `budget` is in decitokens. */
export function scoreSegments(rounds: readonly ParsedRound[], goal: string, budget: number): Map<Segment, number> {
  const vocabulary = new Vocabulary();
  const goalTerms = new Set(vocabulary.extractTerms(goal));
  const messages = rounds.flatMap((round) => round.messages);
  const isLarge = !goal && sumBy(messages, getFullSize) > Math.max(LARGE_CHAT.size, LARGE_CHAT.budgetFactor * budget);
  const prefixSize = Math.max(MIN_PREFIX_SIZE, (2 * budget) / rounds.length);
  const segmentsByMessage = messages.map((message) =>
    isLarge ? selectCandidates(message, prefixSize) : message.segments,
  );
  const termsByMessage = segmentsByMessage.map((segments, messageIndex) =>
    segments.map(({ text }) => vocabulary.extractTerms(text, messageIndex)),
  );
  const seenTexts = new Set<string>();
  const scores = new Map<Segment, number>();

  for (const [messageIndex, segments] of segmentsByMessage.entries()) {
    const next = messages[messageIndex + 1];
    const correctionTerms = new Set(next && isCorrection(next) ? termsByMessage[messageIndex + 1]?.flat() : []);
    const totalSize = sumBy(segments, ({ size }) => size);
    const ancestryByParent = new Map<Segment | undefined, Ancestry>();
    let sizeBefore = 0;
    for (const [index, segment] of segments.entries()) {
      const terms = termsByMessage[messageIndex]?.[index] ?? [];
      const ancestry = ancestryByParent.get(segment.parent) ?? describeAncestry(segment);
      ancestryByParent.set(segment.parent, ancestry);
      const score = scoreCandidate({
        segment,
        ancestry,
        terms,
        messageIndex,
        tokensBefore: sizeBefore / DECITOKENS_PER_TOKEN,
        tokensAfter: (totalSize - sizeBefore - segment.size) / DECITOKENS_PER_TOKEN,
        isRepeat: seenTexts.size === seenTexts.add(segment.text).size,
        matchesGoal: goalTerms.size > 0 && terms.some((term) => goalTerms.has(term)),
        isCorrected:
          correctionTerms.size > 0 && terms.filter((term) => correctionTerms.has(term)).length >= MIN_SHARED_TERMS,
      });
      scores.set(segment, score);
      sizeBefore += segment.size;
    }
    adjustListScores(scores, segments);
  }
  return scores;
}
