// Selects the rounds that keep their line when the budget is too small for all.
import { getEmptyLineSize } from "../format/line.ts";
import { isCorrection, type Scores } from "../score/score.ts";
import { getFullSize, type ParsedRound } from "../segment/parsedRounds.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, sumBy } from "../tokens.ts";

/**
 * The mean text size to which lines shrink before any round is omitted. `limited` (60 Latin or 30 Chinese characters)
 * applies with `maxTokens`, and `default` without.
 */
export const MIN_LINE_TEXT_SIZE = { limited: 18 * DECITOKENS_PER_TOKEN, default: 10 * DECITOKENS_PER_TOKEN };
/** The text size of each remaining line once rounds are omitted: a sentence or two per message. */
const KEPT_LINE_TEXT_SIZE = 60 * DECITOKENS_PER_TOKEN;
/** The size of a line such as "5-17. (left out)". */
const OMITTED_RANGE_SIZE = 7 * DECITOKENS_PER_TOKEN;

/** Returns the size of the lines of `rounds`, if each has at most `textSize` decitokens of text. */
export const getTotalLineSize = (rounds: readonly ParsedRound[], textSize: number): number =>
  sumBy(
    rounds,
    (round) => getEmptyLineSize(round, countDecitokens) + Math.min(textSize, sumBy(round.messages, getFullSize)),
  );

/** The first round states the task, so it ranks highest. Late rounds get a bonus, as they are overruled least often. */
function rankRound({ messages }: ParsedRound, scores: Scores, index: number, roundCount: number): number {
  if (index === 0) return Infinity;
  const bestScoreSum = sumBy(messages, ({ segments }) =>
    segments.reduce((max, segment) => Math.max(max, scores.get(segment) ?? 0), 0),
  );
  return bestScoreSum * (isCorrection(messages[0]) ? 3 : 1) * (1 + index / roundCount);
}

/** Returns the highest-ranked `rounds` that fit in `budget`, in chat order. */
export function selectRounds(rounds: readonly ParsedRound[], scores: Scores, budget: number): ParsedRound[] {
  const selectedIndexes = new Set<number>();
  let remaining = budget;
  const ranked = rounds.map((round, index) => ({ round, index, rank: rankRound(round, scores, index, rounds.length) }));
  for (const { round, index } of ranked.sort((a, b) => b.rank - a.rank)) {
    // A round inside an omitted range splits it (+1), and one between two selected rounds removes a range (-1).
    const rangeCountChange = 1 - Number(selectedIndexes.has(index - 1)) - Number(selectedIndexes.has(index + 1));
    remaining -= getTotalLineSize([round], KEPT_LINE_TEXT_SIZE) + rangeCountChange * OMITTED_RANGE_SIZE;
    if (remaining < 0) break;
    selectedIndexes.add(index);
  }
  return rounds.filter((_, index) => selectedIndexes.has(index));
}
