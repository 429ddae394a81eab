import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { trimLoneSurrogate } from "../../shared/text.ts";
import type { MaskedMessage, MaskedRound } from "../segment/maskedRounds.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, estimateTokens, getFittingLength, sumBy } from "../tokens.ts";
import type { PackTemplate } from "./template.ts";

/** No message is truncated below this size. Older rounds are omitted instead. */
const MIN_MESSAGE_SIZE = 40 * DECITOKENS_PER_TOKEN;
const HEAD_RATIO = 0.65;
const SENTENCE_BOUNDARY = /\n|[。！？]|(?<!\d)[.!?] /g;

const findBoundaries = (text: string): number[] =>
  Array.from(text.matchAll(SENTENCE_BOUNDARY), (match) => match.index + match[0].length);

/** Shortens `text` to `size` by replacing its middle with a notice, at line or sentence boundaries if it has any. */
function removeMiddle(text: string, size: number, marker: string): string {
  const formatOmission = (count: number): string => `\n${marker} ${count} characters left out here.\n`;
  const budget = size - countDecitokens(formatOmission(text.length));
  const start = text.slice(0, getFittingLength(text, budget * HEAD_RATIO, countDecitokens));
  const head = trimLoneSurrogate(start.slice(0, findBoundaries(start).at(-1)));
  const end = text.slice(text.length - getFittingLength(text, budget - countDecitokens(head), countDecitokens, true));
  // A partial sentence may have lost its negation, so the tail starts at a boundary or is empty.
  const tail = end.slice(findBoundaries(end)[0] ?? end.length);
  return head + formatOmission(text.length - head.length - tail.length) + tail;
}

/** Returns the largest cap at which the sum of the capped `sizes` fits in `budget`. */
function findSizeCap(sizes: number[], budget: number): number {
  let remaining = budget;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const evenShare = Math.floor(remaining / (sizes.length - index));
    if (size > evenShare) return evenShare;
    remaining -= size;
  }
  return remaining < 0 ? 0 : Infinity;
}

/** Returns `round` itself if both messages fit in `maxSize`, and otherwise a truncated copy. */
function truncateRound(round: MaskedRound, maxSize: number, marker: string): MaskedRound {
  const truncateMessage = (message: MaskedMessage): MaskedMessage =>
    countDecitokens(message.text) > maxSize
      ? { ...message, text: removeMiddle(message.text, maxSize, marker) }
      : message;
  const [question, answer] = [truncateMessage(round.question), truncateMessage(round.answer)];
  return question === round.question && answer === round.answer ? round : { ...round, question, answer };
}

/** Renders only the verbatim `rounds`. To fit `maxTokens`, it truncates the longest messages, then omits the oldest rounds. */
export function renderTruncatedPack(template: PackTemplate, rounds: MaskedRound[], maxTokens: number): string {
  const renderRounds = (kept: MaskedRound[], brief: boolean, maxSize = Infinity): string => {
    const verbatim = new Map(kept.map((round) => [round, truncateRound(round, maxSize, template.marker)]));
    return template.render({ lines: new Map(), verbatim, brief });
  };
  for (let kept = rounds; kept.length > 0; kept = kept.slice(Math.ceil(kept.length / 8))) {
    const sizes = kept.flatMap(({ question, answer }) => [question.text, answer.text].map(countDecitokens));
    for (const brief of [false, true]) {
      const untruncated = renderRounds(kept, brief);
      if (estimateTokens(untruncated) <= maxTokens) return untruncated;
      const fixedSize = countDecitokens(untruncated) + template.maxFooterGrowth - sumBy(sizes, Number);
      const cap = findSizeCap(sizes, DECITOKENS_PER_TOKEN * maxTokens - fixedSize);
      if (cap >= MIN_MESSAGE_SIZE) return renderRounds(kept, brief, cap);
    }
  }
  const empty = renderRounds([], true);
  const minTokens = estimateTokens(empty);
  if (minTokens <= maxTokens) return empty;
  throw new DswebError("usage", msg("handoff.limitTooSmall", maxTokens, minTokens), msg("handoff.raiseLimit"));
}
