// Finds what a reply such as "yes", "the second one" or "3. No" refers to in the previous answer.
import { parseItemNumber } from "../language/numbering.ts";
import { splitSentences, truncateAtWord } from "../language/sentences.ts";
import { ASSENT, CHOICE, OFFER, OPTION_LABEL, ORDINALS } from "../language/words.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, sumBy } from "../tokens.ts";
import { getAncestors, type Segment } from "./segment.ts";

export interface References {
  /** Maps a segment of the question to the segments of the previous answer that it refers to. */
  referentsByReply: Map<Segment, Segment[]>;
  /** The options in the previous answer that the user did not pick. */
  declined: Segment[];
}

type Segments = readonly Segment[];

const SHORT_REPLY_CHARS = 60;
const SHORT_ITEM_SIZE = 10 * DECITOKENS_PER_TOKEN;
const MAX_SUMMARY_SIZE = 36 * DECITOKENS_PER_TOKEN;
const MAX_SUMMARY_CHARS = 240;
/** The maximum length of a section, and the maximum distance of an offer from the end of its answer, in segments. */
const MAX_SEGMENT_DISTANCE = 8;

const isQuestion = ({ text }: Segment): boolean => /[?？]/.test(text);

/** Returns the 1-based ordinal that the last matched group of `pattern` names in `text`, or 0. */
function parseOrdinal(text: string, pattern: RegExp): number {
  const name = pattern.exec(text)?.findLast(Boolean)?.toLowerCase();
  return name ? 1 + ORDINALS.findIndex((names) => names.split(" ").includes(name)) : 0;
}

/** Returns `answer[index]` and its first descendants. */
function getSection(answer: Segments, index: number): Segment[] {
  const [head, ...rest] = answer.slice(index, index + MAX_SEGMENT_DISTANCE);
  return head ? [head, ...rest.filter((segment) => getAncestors(segment).includes(head))] : [];
}

/** Returns each numbered section of `answer` that has a question, as its first segment and its questions. */
function findNumberedQuestions(answer: Segments): Segment[][] {
  return answer.flatMap((head, index) => {
    if (head.itemNumber === 0) return [];
    const questions = getSection(answer, index).slice(1).filter(isQuestion);
    const isGroupHeading = head.kind === "heading" && questions.some(({ itemNumber }) => itemNumber > 0);
    return (isQuestion(head) || questions.length > 0) && !isGroupHeading ? [[head, ...questions]] : [];
  });
}

function findNumberedReferents(question: Segments, answer: Segments): [reply: Segment, referents: Segment[]][] {
  const replies = question.filter(({ itemNumber }) => itemNumber > 0);
  const [first] = replies;
  if (!first) return [];
  const sections = findNumberedQuestions(answer);
  const sectionsByNumber = new Map(sections.map((section) => [section[0]?.itemNumber, section]));
  // A bare number may start a sentence, as in "2 weeks is too long", so it must be the number of the first question.
  if (parseItemNumber(first.text) === 0 && first.itemNumber !== (sections[0]?.[0]?.itemNumber ?? 1)) return [];
  const areShort = question[0] === first && sumBy(replies, ({ size }) => size) <= SHORT_ITEM_SIZE * replies.length;
  // Questions with no numbers, or with duplicate numbers, are matched to `replies` by position.
  const ordered = sections.length > 0 ? sections : answer.filter(isQuestion).map((segment) => [segment]);
  const hasAmbiguousNumbers = ordered.length > Math.max(1, sectionsByNumber.size);
  if (ordered.length === replies.length && hasAmbiguousNumbers && (areShort || sections.length > 0))
    return replies.map((reply, index) => [reply, ordered[index] ?? []]);
  // Long items that mostly match no question are the user's own list. Short items may refer to any numbered item.
  const matchCount = replies.filter(({ itemNumber }) => sectionsByNumber.has(itemNumber)).length;
  if (matchCount * 2 <= replies.length && !areShort) return [];
  const items = new Map(answer.map((segment) => [segment.itemNumber, [segment]]));
  return replies.map((reply) => [reply, sectionsByNumber.get(reply.itemNumber) ?? items.get(reply.itemNumber) ?? []]);
}

function findOption(answer: Segments, ordinal: number): Segment | undefined {
  return (
    answer.find(({ text }) => parseOrdinal(text, OPTION_LABEL) === ordinal) ??
    answer.find(({ itemNumber }) => itemNumber === ordinal) ??
    answer.filter(({ kind }) => kind === "row")[ordinal - 1] ??
    answer.filter(({ kind }) => kind === "item")[ordinal - 1]
  );
}

function findOffer(answer: Segments): Segment[] {
  const index = answer.findLastIndex(({ text }) => OFFER.test(text));
  return index >= 0 && index >= answer.length - MAX_SEGMENT_DISTANCE ? getSection(answer, index) : [];
}

/** Resolves the replies in `question` against `answer`, which is the answer of the previous round. */
export function findReferences(question: Segments, answer: Segments): References {
  const entries = findNumberedReferents(question, answer);
  const [reply] = question;
  let declined: Segment[] = [];
  if (reply && entries.length === 0) {
    const prefix = reply.text.slice(0, SHORT_REPLY_CHARS);
    const ordinal = parseOrdinal(prefix, CHOICE);
    const option = ordinal > 0 && findOption(answer, ordinal);
    if (option) {
      entries.push([reply, [option]]);
      const isOtherOption = ({ text }: Segment): boolean => ![0, ordinal].includes(parseOrdinal(text, OPTION_LABEL));
      declined = answer.filter((segment) => segment !== option && isOtherOption(segment));
    } else if (ordinal === 0 && question.length === 1 && prefix === reply.text && ASSENT.test(prefix))
      entries.push([reply, findOffer(answer)]);
  }
  return { referentsByReply: new Map(entries.filter(([, referents]) => referents.length > 0)), declined };
}

/** Joins `referents` up to about `MAX_SUMMARY_SIZE`. The result includes their first question, if they have one. */
export function summarizeReferents(referents: Segments): string {
  const [first = "", ...others] = referents.map(({ text }) =>
    text.replace(/^\*\*|\*\*$/g, "").replace(/^(?:-|\d+\.) /, ""),
  );
  const offer = splitSentences(first).find((sentence) => OFFER.test(sentence));
  let summary = offer && countDecitokens(first) > MAX_SUMMARY_SIZE ? offer.trim() : first;
  for (const [index, text] of others.entries()) {
    if ((index > 0 || /[?？]/.test(summary)) && countDecitokens(summary + text) > MAX_SUMMARY_SIZE)
      return `${summary.slice(0, MAX_SUMMARY_CHARS)} …`;
    summary += `${/[?？:：.。]$/.test(summary) ? "" : index === 0 ? ":" : ";"} ${text}`;
  }
  return summary.length > MAX_SUMMARY_CHARS ? `${truncateAtWord(summary, MAX_SUMMARY_CHARS)}…` : summary;
}
