// Divides a budget among the segments of all lines.

import { ELLIPSIS, type Excerpts, formatSegment, getEmptyLineSize } from "../format/line.ts";
import { extractTrailingConstraint, splitSentences, truncateSafely } from "../language/sentences.ts";
import { isCorrection, type Scores } from "../score/score.ts";
import { getFullSize, type ParsedMessage, type ParsedRound, updateSegments } from "../segment/parsedRounds.ts";
import { getAncestors, type Segment } from "../segment/segment.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, getFittingLength, type Measure, sumBy } from "../tokens.ts";

/** Reserve per message: min(`chars` Latin characters, `ratio` × budget / message count). */
const RESERVE = { chars: 80, ratio: 0.25 };
/** A message whose best segment is shorter than this gets further segments before the global ranking. */
const MIN_EXCERPT_CHARS = 55;
/** The fraction of the budget that is kept for excerpts when the user's messages do not all fit in full. */
const EXCERPT_RATIO = 0.25;
/** The score of an answer's segment is halved once this many characters of that answer rank above it. */
const HALVING_CHARS = 1000;
/** Segments that score below `maxScore`, as praise does, are skipped once fewer than `minFreeChars` are free. */
const WEAK_SEGMENT = { maxScore: 0.03, minFreeChars: 120 };
const SHORT_REPLY_SIZE = 10 * DECITOKENS_PER_TOKEN;
const MAX_TRUNCATION_ATTEMPTS = 5;
const MIN_TRUNCATED_CHARS = 8;

/** If the questions of `earlier` need too much of `budget`, removes `reference` from all but the short replies in `rounds`. */
export function dropLongReferences(rounds: ParsedRound[], earlier: ParsedRound[], budget: number): ParsedRound[] {
  if (sumBy(earlier, ({ messages }) => getFullSize(messages[0])) <= (1 - EXCERPT_RATIO) * budget) return rounds;
  return updateSegments(rounds, ({ reference, size }) =>
    reference && size > SHORT_REPLY_SIZE ? { reference: "" } : undefined,
  );
}

/** The part of the budget that one message has used. */
interface Allocation {
  message: ParsedMessage;
  /** The segments with a positive score, best first. */
  ranked: { segment: Segment; score: number }[];
  /** The cost of selecting every segment. */
  fullSize: number;
  spent: number;
  /** Budget that only this message may use. Its first selection releases what is left. */
  reserved: number;
}

/** The state of one `selectExcerpts` call. All sizes are in the unit of `measure`. */
class ExcerptSelector {
  readonly excerpts: Excerpts = new Map();
  readonly #measure: Measure;
  readonly #charSize: number;
  readonly #ellipsisSize: number;
  readonly #reserve: number;
  /** The index of each segment in its message. */
  readonly #indexes = new Map<Segment, number>();
  /** The allocations of the messages that are not selected in full. */
  #partial: Allocation[] = [];
  /** Budget that is neither spent nor reserved. */
  #free: number;

  constructor(rounds: readonly ParsedRound[], scores: Scores, budget: number, measure: Measure) {
    this.#measure = measure;
    this.#charSize = measure(" ");
    this.#ellipsisSize = measure(` ${ELLIPSIS}`);
    this.#free = budget - sumBy(rounds, (round) => getEmptyLineSize(round, measure));
    const messages = rounds.flatMap((round) => round.messages);
    // The reserve shrinks to `surplusPerRound` if that lets every question be selected in full.
    const surplus = this.#free - sumBy(rounds, ({ messages }) => Math.max(0, this.#getFullSize(messages[0])));
    const surplusPerRound = surplus >= 0 ? Math.floor(surplus / rounds.length) : Infinity;
    const evenReserve = (RESERVE.ratio * this.#free) / messages.length;
    this.#reserve = Math.max(0, Math.min(RESERVE.chars * this.#charSize, evenReserve, surplusPerRound));
    for (const message of messages.filter(({ segments }) => segments.length > 0)) {
      const ranked: Allocation["ranked"] = [];
      for (const [index, segment] of message.segments.entries()) {
        const score = scores.get(segment) ?? 0;
        if (score > 0) ranked.push({ segment, score });
        this.#indexes.set(segment, index);
      }
      ranked.sort((a, b) => b.score - a.score);
      const fullSize = this.#getFullSize(message);
      const reserved = Math.max(0, Math.min(fullSize, this.#reserve));
      this.#partial.push({ message, ranked, fullSize, reserved, spent: 0 });
    }
    this.#free -= sumBy(this.#partial, ({ reserved }) => reserved);
  }

  /** Selects every message in full if all fit. Otherwise selects questions, smallest first, with corrections and the first question at a quarter of their size. */
  selectFullMessages(): void {
    const canFit = (allocations: Allocation[]): boolean =>
      sumBy(allocations, ({ fullSize, reserved }) => fullSize - reserved) <= this.#free;
    const candidates = canFit(this.#partial) ? this.#partial : this.#partial.filter(({ message }) => message.isUser);
    const minFree = canFit(candidates) ? 0 : EXCERPT_RATIO * this.#free;
    const ordered = candidates.map((allocation, index) => ({
      allocation,
      cost: allocation.fullSize / (index === 0 || isCorrection(allocation.message) ? 4 : 1),
    }));
    const selected = new Set<Allocation>();
    for (const { allocation } of ordered.sort((a, b) => a.cost - b.cost)) {
      if (allocation.fullSize - allocation.reserved > this.#free - minFree) continue;
      for (const segment of allocation.message.segments) this.excerpts.set(segment, formatSegment(segment));
      this.#spendBudget(allocation, allocation.fullSize);
      selected.add(allocation);
    }
    this.#partial = this.#partial.filter((allocation) => !selected.has(allocation));
  }

  selectReferents(): void {
    for (const allocation of this.#partial)
      for (const { segment } of allocation.ranked)
        if (segment.isReferent) this.#trySegment(allocation, segment, this.#free);
  }

  /** Selects the best segment that fits for each message. Messages whose best is short go first, and leave budget for the others. */
  selectBestPerMessage(): void {
    const getBestSize = ({ ranked }: Allocation): number => ranked[0]?.segment.size ?? 0;
    const ordered = this.#partial.toSorted((a, b) => getBestSize(a) - getBestSize(b));
    for (const [index, allocation] of ordered.entries()) {
      const { isUser } = allocation.message;
      const remainingCount = ordered.length - index;
      const evenShare = this.#free / remainingCount;
      const othersMinimum = (remainingCount - 1) * Math.min(evenShare, RESERVE.chars * this.#charSize - this.#reserve);
      const limit = isUser ? evenShare : Math.min(2 * evenShare, this.#free - othersMinimum);
      const trySegmentOrConstraint = ({ segment }: { segment: Segment }): boolean =>
        this.#trySegment(allocation, segment, limit) || (isUser && this.#tryConstraint(allocation, segment, limit));
      if (allocation.spent > 0 || allocation.ranked.some(trySegmentOrConstraint)) continue;
      allocation.reserved += evenShare;
      this.#free -= evenShare;
    }
  }

  extendShortExcerpts(): void {
    for (const allocation of this.#partial)
      for (const { segment, score } of allocation.ranked)
        if (allocation.spent < MIN_EXCERPT_CHARS * this.#charSize && score >= WEAK_SEGMENT.maxScore)
          this.#trySegment(allocation, segment, this.#free / 2);
  }

  /** Spends the free budget on the best segments of all messages. */
  selectByGlobalRank(): void {
    const candidates = this.#partial.flatMap((allocation) => {
      let higherRankedSize = 0;
      return allocation.ranked.map(({ segment, score }) => {
        const rank = score / (1 + higherRankedSize / (HALVING_CHARS * this.#charSize));
        if (!allocation.message.isUser) higherRankedSize += this.#measureSegment(segment);
        return { allocation, segment, score, rank };
      });
    });
    for (const { allocation, segment, score } of candidates.sort((a, b) => b.rank - a.rank))
      if (score >= WEAK_SEGMENT.maxScore || this.#free > WEAK_SEGMENT.minFreeChars * this.#charSize)
        this.#trySegment(allocation, segment, this.#free);
  }

  /** Selects a truncated sentence for each message that still has no segment. */
  selectTruncatedSentences(): void {
    const empty = this.#partial.filter(({ spent }) => spent === 0);
    for (const [index, allocation] of empty.entries()) {
      const limit = this.#free / (empty.length - index);
      const attempts = allocation.ranked.slice(0, MAX_TRUNCATION_ATTEMPTS);
      if (!attempts.some(({ segment }) => this.#tryTruncated(allocation, segment, limit)))
        this.#spendBudget(allocation, 0);
    }
  }

  /** The size of an empty line includes one ellipsis per message, which a full message does not print. */
  #getFullSize({ segments }: ParsedMessage): number {
    const getCost = (segment: Segment): number =>
      this.#charSize + this.#measureSegment(segment) + (segment.reference ? this.#measure(` ${segment.reference}`) : 0);
    return sumBy(segments, getCost) - this.#ellipsisSize;
  }

  #measureSegment({ text, size }: Segment): number {
    return this.#measure === countDecitokens ? size : this.#measure(text);
  }

  #spendBudget(allocation: Allocation, size: number): void {
    this.#free += allocation.reserved - size;
    allocation.reserved = 0;
    allocation.spent += size;
  }

  /** Selects `segment` as `text`, with its ancestors, if they and their ellipses fit in `allocation.reserved + limit`. */
  #trySegment(allocation: Allocation, segment: Segment, limit: number, text = formatSegment(segment)): boolean {
    const { excerpts } = this;
    const available = allocation.reserved + limit;
    if (excerpts.has(segment) || text.length * this.#charSize > available + this.#ellipsisSize) return false;
    const added = [segment, ...getAncestors(segment).filter((ancestor) => !excerpts.has(ancestor))];
    let size = 0;
    for (const current of added) {
      const excerpt = current === segment ? text : formatSegment(current);
      excerpts.set(current, excerpt);
      // It replaces one ellipsis, and needs one for each neighbor that is not selected.
      const index = this.#indexes.get(current) ?? 0;
      const neighbors = [allocation.message.segments[index - 1], allocation.message.segments[index + 1]];
      const ellipsisCount = neighbors.filter((neighbor) => neighbor && !excerpts.has(neighbor)).length - 1;
      size += this.#measure(excerpt) + this.#charSize + ellipsisCount * this.#ellipsisSize;
    }
    if (size <= available) this.#spendBudget(allocation, size);
    else for (const current of added) excerpts.delete(current);
    return size <= available;
  }

  #tryConstraint(allocation: Allocation, segment: Segment, limit: number): boolean {
    // Without its opening bracket or fence, the end of a quotation or of code would read as the user's own text.
    if (segment.kind === "annotation" || segment.kind === "code") return false;
    const constraint = extractTrailingConstraint(segment.text);
    return constraint !== "" && this.#trySegment(allocation, segment, limit, `${ELLIPSIS} ${constraint}`);
  }

  /** Tries `segment` without its `reference`, then a prefix of its first sentence followed by its other sentences. */
  #tryTruncated(allocation: Allocation, segment: Segment, limit: number): boolean {
    const { kind, text, reference } = segment;
    if (reference && this.#trySegment(allocation, segment, limit, text)) return true;
    const available = allocation.reserved + limit;
    const [sentence = ""] = kind === "sentence" || kind === "item" ? splitSentences(text) : [];
    const comments = text.slice(sentence.length);
    // A sentence that fits on its own is not truncated to make space for its comments.
    if (comments && this.#measure(sentence) <= available) return false;
    const fixedTexts = [ELLIPSIS + comments, ...getAncestors(segment).map((ancestor) => ancestor.text)];
    const fixedSize = sumBy(fixedTexts, (fixed) => this.#measure(fixed) + this.#charSize + this.#ellipsisSize);
    const prefix = truncateSafely(sentence, getFittingLength(sentence, available - fixedSize, this.#measure));
    if (prefix.length < MIN_TRUNCATED_CHARS) return false;
    return this.#trySegment(allocation, segment, limit, prefix + ELLIPSIS + comments);
  }
}

/** Selects the text of each round's line. The lines total at most `budget`, unless they exceed it when empty. */
export function selectExcerpts(
  rounds: readonly ParsedRound[],
  scores: Scores,
  budget: number,
  measure: Measure,
): Excerpts {
  const selector = new ExcerptSelector(rounds, scores, budget, measure);
  selector.selectFullMessages();
  selector.selectReferents();
  selector.selectBestPerMessage();
  selector.extendShortExcerpts();
  selector.selectByGlobalRank();
  selector.selectTruncatedSentences();
  return selector.excerpts;
}
