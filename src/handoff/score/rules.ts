// The scoring rules. `npm run eval` measures the effect of a change to these numbers.
import type { Term } from "../language/terms.ts";
import { CHATTER, CONSTRAINT, CORRECTION, EXAMPLE, INSTRUCTION, VERDICT } from "../language/words.ts";
import { getAncestors, type Segment } from "../segment/segment.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, sumBy } from "../tokens.ts";

/** What the rules need from a segment's ancestors. It is computed once per parent. */
export interface Ancestry {
  /** The size of the ancestors' text in decitokens. */
  size: number;
  hasVerdict: boolean;
  hasExample: boolean;
  isDeclined: boolean;
}

/** A segment with its context in the chat. */
export interface Candidate {
  segment: Segment;
  ancestry: Ancestry;
  terms: Term[];
  /** 0-based: even for questions, odd for answers. */
  messageIndex: number;
  /** The tokens before and after `segment` in its message. */
  tokensBefore: number;
  tokensAfter: number;
  /** True if an earlier segment has the same text. */
  isRepeat: boolean;
  matchesGoal: boolean;
  /** True if the user's next message is a correction that shares terms with `segment`. */
  isCorrected: boolean;
}

type Rule = [name: string, role: "user" | "assistant" | "both", factor: number, matches: (c: Candidate) => boolean];

const RULES: Rule[] = [
  ["user text", "user", 4, () => true],
  ["start or end of the message", "user", 2, (c) => Math.min(c.tokensBefore, c.tokensAfter) < 60],
  ["constraint", "user", 5, (c) => CONSTRAINT.test(c.segment.text)],
  ["correction", "user", 5, (c) => CORRECTION.test(c.segment.text)],
  ["start of the answer", "assistant", 1.3, (c) => c.tokensBefore < 100],
  ["early in the answer", "assistant", 1.5, (c) => c.tokensBefore < 300],
  ["child of a verdict", "assistant", 1.3, (c) => c.ancestry.hasVerdict],
  ["verdict", "assistant", 1.6, (c) => VERDICT.test(c.segment.text)],
  ["instruction", "assistant", 2, (c) => INSTRUCTION.test(c.segment.text)],
  [
    "annotation or formula",
    "assistant",
    0.3,
    (c) => c.segment.kind === "annotation" || /\\[a-z]{3}/.test(c.segment.text),
  ],
  ["declined option", "assistant", 0.2, (c) => c.segment.isDeclined || c.ancestry.isDeclined],
  ["bold", "assistant", 1.4, (c) => c.segment.hasBold],
  ["example", "assistant", 0.4, (c) => c.ancestry.hasExample || EXAMPLE.test(c.segment.text.slice(0, 30))],
  ["praise, apology or offer", "assistant", 0.2, (c) => CHATTER.test(c.segment.text)],
  ["question or exclamation", "assistant", 0.3, (c) => /[?？!！]\W{0,3}$/.test(c.segment.text.slice(-4))],
  ["heading or header", "assistant", 0.05, (c) => c.segment.kind === "heading" || c.segment.kind === "tableHeader"],
  ["corrected", "assistant", 0.6, (c) => c.isCorrected],
  ["repeat", "both", 0.1, (c) => c.isRepeat],
  ["matches the goal", "both", 30, (c) => c.matchesGoal],
  ["referent of a verbatim reply", "assistant", 1000, (c) => c.segment.isReferent],
];

const selectRules = (speaker: Rule[1]) =>
  RULES.filter(([, role]) => role === speaker || role === "both").map(([, , factor, matches]) => ({ factor, matches }));
const USER_RULES = selectRules("user");
const ASSISTANT_RULES = selectRules("assistant");

const TERM_WEIGHTS: Record<Term["kind"], number> = { stop: 0, word: 0.3, pair: 0.25, name: 3 };
/** Applies to a term that an earlier message introduced. */
const OLD_TERM_FACTOR = 0.5;
/** Applies to a term that this message introduces and that is still used two or more messages later. */
const LASTING_TERM_FACTOR = 2;
/** Added to each segment's cost, so that a fragment does not outrank a sentence only by being short. */
const SEGMENT_OVERHEAD_TOKENS = 10;
/** The fraction of its ancestors' size that is added to a segment's cost. Its siblings share the rest. */
const ANCESTOR_COST_RATIO = 0.3;
const MAX_ANCESTOR_CHARS = 200;

export function describeAncestry(segment: Segment): Ancestry {
  const ancestors = getAncestors(segment);
  const text = ancestors.reduce((joined, { text }) => `${joined} ${text.slice(0, MAX_ANCESTOR_CHARS)}`, "");
  return {
    size: countDecitokens(text),
    hasVerdict: VERDICT.test(text),
    hasExample: EXAMPLE.test(text),
    isDeclined: ancestors.some(({ isDeclined }) => isDeclined),
  };
}

function getTermWeight({ kind, firstMessage, lastMessage }: Term, messageIndex: number): number {
  if (firstMessage < messageIndex) return TERM_WEIGHTS[kind] * OLD_TERM_FACTOR;
  return TERM_WEIGHTS[kind] * (lastMessage > messageIndex + 1 ? LASTING_TERM_FACTOR : 1);
}

/** Returns the term weight per token, multiplied by each matching rule's `factor`. */
export function scoreCandidate(candidate: Candidate): number {
  const { segment, ancestry, terms, messageIndex } = candidate;
  let weight = 0.2 + sumBy(terms, (term) => getTermWeight(term, messageIndex));
  for (const rule of messageIndex % 2 === 0 ? USER_RULES : ASSISTANT_RULES)
    if (rule.matches(candidate)) weight *= rule.factor;
  const cost = segment.size + ANCESTOR_COST_RATIO * ancestry.size;
  return weight / (cost / DECITOKENS_PER_TOKEN + SEGMENT_OVERHEAD_TOKENS);
}
