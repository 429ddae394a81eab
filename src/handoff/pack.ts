// Runs the packer's stages: segment, score, select and format. No stage changes its input.
import { formatLine } from "./format/line.ts";
import { type PackChat, PackTemplate } from "./format/template.ts";
import { renderTruncatedPack } from "./format/truncate.ts";
import { scoreSegments } from "./score/score.ts";
import { getRoundSize } from "./segment/maskedRounds.ts";
import { type ParsedRound, parseRounds } from "./segment/parsedRounds.ts";
import { findVersions } from "./segment/versions.ts";
import { selectArtifacts } from "./select/artifacts.ts";
import { dropLongReferences, selectExcerpts } from "./select/excerpts.ts";
import { getTotalLineSize, MIN_LINE_TEXT_SIZE, selectRounds } from "./select/rounds.ts";
import { findWrapUpRounds, selectVerbatimRounds } from "./select/verbatim.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, estimateTokens, type Measure, sumBy } from "./tokens.ts";

export interface PackLimits {
  /** The number of verbatim rounds, not counting a wrap-up. Default: the last two substantive rounds. */
  keep?: number;
  /** The mean length of a line in characters. */
  lineChars?: number;
  /** A hard limit on the estimate for the whole pack. The earlier rounds get the remaining budget. */
  maxTokens?: number;
  /** Gives the earlier rounds `MIN_BUDGET`. */
  short?: boolean;
}

/** Bounds of the default budget for the earlier rounds. */
const MIN_BUDGET = 2000 * DECITOKENS_PER_TOKEN;
const MAX_BUDGET = 6000 * DECITOKENS_PER_TOKEN;
/** `leavesMuchOut` is true when the pack omits more than this size and more than half of the earlier rounds. */
const WRAP_UP_HINT_SIZE = 6000 * DECITOKENS_PER_TOKEN;

/** Returns a third of `earlierSize`, or the minimum for one line per round plus 10% for artifact names if that is more. */
function getDefaultBudget(earlierRounds: ParsedRound[], earlierSize: number, hasWrapUp: boolean): number {
  const lineBudget = hasWrapUp ? 0 : 1.1 * getTotalLineSize(earlierRounds, MIN_LINE_TEXT_SIZE.default);
  return Math.min(MAX_BUDGET, Math.max(MIN_BUDGET, earlierSize / 3, lineBudget));
}

export function buildPack(
  chats: PackChat[],
  goal: string,
  { keep, lineChars, maxTokens = Infinity, short }: PackLimits,
  maskedCount: number,
): { pack: string; leavesMuchOut: boolean } {
  const allRounds = chats.flatMap((chat) => chat.rounds);
  const wrapUps = new Set(chats.flatMap((chat) => findWrapUpRounds(chat.rounds)));
  const ordinaryRounds = allRounds.filter((round) => !wrapUps.has(round));
  const verbatimRounds = new Set([...wrapUps, ...selectVerbatimRounds(ordinaryRounds, keep)]);
  const verbatim = new Map([...verbatimRounds].map((round) => [round, round]));
  const template = new PackTemplate(chats, goal, wrapUps, maskedCount);
  /** Returns the size of a pack that has a line for each of `rounds`, not counting those lines or the artifacts. */
  const getFixedSize = (rounds: readonly ParsedRound[]): number => {
    const lines = new Map(rounds.map(({ source }) => [source, ""]));
    return countDecitokens(template.render({ lines, verbatim })) - rounds.length * countDecitokens("\n");
  };

  const parsed = verbatim.size < allRounds.length ? parseRounds(allRounds, verbatimRounds) : [];
  const earlier = parsed.filter(({ source }) => !verbatim.has(source));
  // A wrap-up summarizes its chat, so that chat's earlier rounds add nothing to the budget.
  const summarizedChats = new Set([...wrapUps].map(({ chatIndex }) => chatIndex));
  const earlierSize = sumBy(earlier, ({ source }) =>
    summarizedChats.has(source.chatIndex) ? 0 : getRoundSize(source),
  );
  const fixedSize = getFixedSize(earlier);
  const defaultBudget = short ? MIN_BUDGET : getDefaultBudget(earlier, earlierSize, wrapUps.size > 0);
  const hasLimit = maxTokens !== Infinity;
  const maxSize = Math.min(DECITOKENS_PER_TOKEN * maxTokens, hasLimit && !short ? Infinity : fixedSize + defaultBudget);
  const budget = maxSize - fixedSize;
  const minTextSize = MIN_LINE_TEXT_SIZE[hasLimit ? "limited" : "default"];

  const candidates = lineChars === undefined ? dropLongReferences(parsed, earlier, budget) : parsed;
  const scored = {
    rounds: candidates.filter(({ source }) => !verbatim.has(source)),
    scores: scoreSegments(candidates, goal, lineChars ? countDecitokens(" ") * lineChars * earlier.length : budget),
  };
  const namesOnly = lineChars !== undefined || getTotalLineSize(scored.rounds, minTextSize) > budget;
  const { rounds, scores, artifactLines } = selectArtifacts(scored, findVersions(parsed), budget, template, namesOnly);
  const renderPack = (selectedRounds: readonly ParsedRound[], lineBudget: number, measure: Measure): string => {
    const excerpts = selectExcerpts(selectedRounds, scores, lineBudget, measure);
    const lines = new Map(selectedRounds.map((round) => [round.source, formatLine(round, excerpts)]));
    return template.render({ lines, verbatim, artifactLines });
  };

  // `lineChars` does not count the line break.
  let pack = lineChars && renderPack(rounds, (lineChars + 1) * rounds.length, (text) => text.length);
  if (!pack || estimateTokens(pack) > maxTokens) {
    const artifactSize = sumBy(artifactLines, (line) => countDecitokens(`${line}\n`));
    const lineBudget = budget - artifactSize;
    const getLineBudget = (selectedRounds: readonly ParsedRound[]): number =>
      maxSize - getFixedSize(selectedRounds) - artifactSize;
    const isWithinBudget = getTotalLineSize(rounds, minTextSize) <= lineBudget;
    const selectedRounds = isWithinBudget ? rounds : selectRounds(rounds, scores, getLineBudget([]));
    pack = renderPack(selectedRounds, isWithinBudget ? lineBudget : getLineBudget(selectedRounds), countDecitokens);
  }
  if (hasLimit && estimateTokens(pack) > maxTokens) {
    const orderedVerbatim = allRounds.filter((round) => verbatim.has(round));
    pack = renderTruncatedPack(template, orderedVerbatim, maxTokens);
  }
  const omittedSize = earlierSize - Math.max(0, countDecitokens(pack) - fixedSize);
  const omitsMuch = omittedSize > Math.max(WRAP_UP_HINT_SIZE, earlierSize / 2);
  return { pack, leavesMuchOut: omitsMuch && !summarizedChats.has(chats.length - 1) };
}
