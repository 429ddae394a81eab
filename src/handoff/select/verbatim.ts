// Selects the rounds that a pack prints in full.
import { getLeaves, parseMarkdown } from "../../markdown/parse/tree.ts";
import { FAREWELL, isCourtesy, isOnlyResumeWords, PLEASANTRY, RESUME, STALL_COMPLAINT } from "../language/words.ts";
import type { MaskedMessage, MaskedRound } from "../segment/maskedRounds.ts";
import { estimateTokens } from "../tokens.ts";
import { isWrapUpRequest } from "../wrapUp.ts";

const DEFAULT_VERBATIM_COUNT = 2;
const MAX_RESUMPTIONS = 5;
const SHORT_QUESTION_CHARS = 100;
const SHORT_ANSWER_TOKENS = 100;
const ANNOUNCEMENT_TOKENS = 40;
const CODE_NUMBER_OR_LIST = /[`|\d]|^\s*[-*#] /m;

const isShortQuestion = ({ text, attachments }: MaskedMessage): boolean =>
  text.length <= SHORT_QUESTION_CHARS && attachments.length === 0;
const isStallComplaint = (question: MaskedMessage): boolean =>
  isShortQuestion(question) && STALL_COMPLAINT.test(question.text) && isOnlyResumeWords(question.text);
const isResumeRequest = (question: MaskedMessage): boolean =>
  isShortQuestion(question) && RESUME.test(question.text) && isOnlyResumeWords(question.text);

/** True for thanks and a farewell, or for a complaint about a stall that got only an apology or a promise. */
function isTrivialRound({ question, answer }: MaskedRound): boolean {
  const answerTokens = estimateTokens(answer.text);
  if (!isShortQuestion(question) || answerTokens > SHORT_ANSWER_TOKENS || CODE_NUMBER_OR_LIST.test(answer.text))
    return false;
  if (answerTokens <= ANNOUNCEMENT_TOKENS && isStallComplaint(question)) return true;
  if (!isCourtesy(question.text)) return false;
  const clauses = answer.text.split(/[.,!?;\n。，！？；~～]+/);
  const otherClauses = clauses.filter(
    (clause) => !PLEASANTRY.test(clause) && !FAREWELL.test(clause) && !isCourtesy(clause),
  );
  return otherClauses.length === 0 || (FAREWELL.test(answer.text) && otherClauses.length * 2 < clauses.length);
}

function hasFailed({ text, status }: MaskedMessage): boolean {
  return !text.trim() || ((status === "failed" || status === "filtered") && estimateTokens(text) < SHORT_ANSWER_TOKENS);
}

/** Export files have no status, so an unclosed fence or a missing final punctuation mark counts too. */
function isTruncatedAnswer({ text, status }: MaskedMessage): boolean {
  if (status !== "finished") return true;
  const last = getLeaves(parseMarkdown(text, "assistant")).at(-1);
  return last?.kind === "fence" ? !last.closed : !/[.!?。！？|\udc00-\udfff][*_"”)）]*$/.test(text.trimEnd().slice(-8));
}

/** Yields each round that neither is trivial nor failed, last first, with the rounds that resume its truncated answer. */
function* iterateSubstantiveGroups(rounds: MaskedRound[]): Generator<MaskedRound[], undefined> {
  for (let end = rounds.length; end > 0; ) {
    let start = end - 1;
    for (; end - start <= MAX_RESUMPTIONS; start--) {
      const [previous, round] = [rounds[start - 1], rounds[start]];
      if (!previous || round?.number !== previous.number + 1 || isTrivialRound(round)) break;
      if (!isStallComplaint(round.question) && !(isResumeRequest(round.question) && isTruncatedAnswer(previous.answer)))
        break;
    }
    const group = rounds.slice(start, end);
    if (group.some((round) => !hasFailed(round.answer) && !isTrivialRound(round))) yield group;
    end = start;
  }
}

/** Returns the last substantive group of `rounds` if it starts with a wrap-up request, otherwise []. */
export function findWrapUpRounds(rounds: MaskedRound[]): MaskedRound[] {
  const last = iterateSubstantiveGroups(rounds).next().value ?? [];
  return isWrapUpRequest(last[0]?.question.text ?? "") ? last : [];
}

/** Returns the last `keep` rounds, or the last two substantive groups if `keep` is undefined. */
export function selectVerbatimRounds(rounds: MaskedRound[], keep: number | undefined): MaskedRound[] {
  if (keep !== undefined) return rounds.slice(Math.max(0, rounds.length - keep));
  const groups: MaskedRound[][] = [];
  for (const group of iterateSubstantiveGroups(rounds)) if (groups.unshift(group) === DEFAULT_VERBATIM_COUNT) break;
  return groups.length > 0 ? groups.flat() : rounds.slice(-DEFAULT_VERBATIM_COUNT);
}
