// The first stage: splits each message into segments, and links replies to what they answer.
import { createCodeExtractor } from "../../code/codeBlocks.ts";
import { parseMarkdown } from "../../markdown/parse/tree.ts";
import { trimLoneSurrogate } from "../../shared/text.ts";
import { countDecitokens, sumBy } from "../tokens.ts";
import { isWrapUpRequest } from "../wrapUp.ts";
import type { MaskedMessage, MaskedRound } from "./maskedRounds.ts";
import { collapseTemplate } from "./promptTemplates.ts";
import { findReferences, summarizeReferents } from "./replies.ts";
import { copySegments, createSegment, formatAnnotation, type Segment } from "./segment.ts";
import { segmentMessage } from "./segmenter.ts";
import { type TextBlock, toTextBlocks } from "./textBlocks.ts";

export interface ParsedMessage {
  readonly isUser: boolean;
  readonly segments: readonly Segment[];
  /** Annotations for attachments and status, which a line prints after the selected segments. */
  readonly suffix: string;
}

export interface ParsedRound {
  readonly source: MaskedRound;
  readonly messages: readonly [question: ParsedMessage, answer: ParsedMessage];
}

const SPACE_SIZE = countDecitokens(" ");
const MAX_LISTED_FILES = 3;
const MAX_FILE_NAME_CHARS = 60;

/** Returns the decitokens that a line needs for all of `segments`. */
export const getFullSize = ({ segments }: ParsedMessage): number =>
  sumBy(
    segments,
    ({ size, reference }) => size + SPACE_SIZE + (reference ? SPACE_SIZE + countDecitokens(reference) : 0),
  );

/** Copies `rounds`, with the segments that `getSegments` returns for each message. */
export function replaceSegments(
  rounds: readonly ParsedRound[],
  getSegments: (message: ParsedMessage) => readonly Segment[],
): ParsedRound[] {
  const copyMessage = (message: ParsedMessage): ParsedMessage => ({ ...message, segments: getSegments(message) });
  return rounds.map(({ source, messages }) => ({
    source,
    messages: [copyMessage(messages[0]), copyMessage(messages[1])],
  }));
}

/** Copies `rounds`, with the fields that `getChanges` returns for each segment. Unchanged messages keep their segments. */
export const updateSegments = (
  rounds: readonly ParsedRound[],
  getChanges: (segment: Segment) => Partial<Segment> | undefined,
): ParsedRound[] =>
  replaceSegments(rounds, ({ segments }) =>
    segments.some(getChanges) ? copySegments(segments, getChanges) : segments,
  );

function formatSuffix({ text, attachments, status }: MaskedMessage): string {
  const names = attachments
    .slice(0, MAX_LISTED_FILES)
    .map((name) => trimLoneSurrogate(name.slice(0, MAX_FILE_NAME_CHARS)));
  if (attachments.length > MAX_LISTED_FILES) names.push(`${attachments.length - MAX_LISTED_FILES} more`);
  const labels = names.length > 0 ? [`file: ${names.join(", ")}`] : [];
  if (!text.trim() && names.length === 0) labels.push(status === "finished" ? "none" : "failed");
  else if (status !== "finished") labels.push("unfinished");
  return labels.map(formatAnnotation).join(" ");
}

/** `question` is the text of the round's question. `extractCode` must have seen the chat's earlier messages. */
function parseMessage(
  message: MaskedMessage,
  isUser: boolean,
  question = "",
  extractCode = createCodeExtractor(),
): ParsedMessage {
  const blocks = message.parts.flatMap((part): TextBlock[] => {
    const isTruncated = message.status !== "finished" && part === message.parts.at(-1);
    // The role "user" would give no headings, lists or tables, which a question's segments need too.
    const nodes = part.type === "text" ? parseMarkdown(part.text, "assistant") : [];
    const codeInfos = extractCode(part, { question, isTruncated, nodes });
    if (part.type === "text") return toTextBlocks(part.text, nodes, { isUser, isLiteral: isUser }, codeInfos);
    return [{ kind: "code", code: part.text, info: part.language ?? "markdown", indent: 0, metadata: codeInfos[0] }];
  });
  let segments = segmentMessage(blocks, isUser);
  if (isUser && isWrapUpRequest(message.text))
    segments = [createSegment("annotation", formatAnnotation("asks for a summary of the chat so far"))];
  else if (isUser) segments = collapseTemplate(segments);
  return { isUser, segments, suffix: formatSuffix(message) };
}

/** Copies `rounds`, with `reference`, `isReferent` and `isDeclined` set on the segments that replies connect. */
function linkReplies(rounds: ParsedRound[], verbatim: ReadonlySet<MaskedRound>): ParsedRound[] {
  const changes = new Map<Segment, Partial<Segment>>();
  const addChange = (segment: Segment, change: Partial<Segment>) =>
    changes.set(segment, { ...changes.get(segment), ...change });
  for (const [index, { source, messages }] of rounds.entries()) {
    if (source.number === 1) continue;
    const answer = source.previousAnswer ? parseMessage(source.previousAnswer, false) : rounds[index - 1]?.messages[1];
    const { referentsByReply, declined } = findReferences(messages[0].segments, answer?.segments ?? []);
    for (const segment of declined) addChange(segment, { isDeclined: true });
    for (const [reply, referents] of referentsByReply) {
      // A verbatim reply cannot be annotated, so the previous round's line must include its referents.
      if (verbatim.has(source)) for (const referent of referents) addChange(referent, { isReferent: true });
      else addChange(reply, { reference: formatAnnotation(`re: ${summarizeReferents(referents)}`) });
    }
  }
  return updateSegments(rounds, (segment) => changes.get(segment));
}

/** `verbatim` is the subset of `rounds` that the pack prints in full. */
export function parseRounds(rounds: MaskedRound[], verbatim: ReadonlySet<MaskedRound>): ParsedRound[] {
  const extractCode = createCodeExtractor();
  const parsed = rounds.map((source): ParsedRound => {
    const question = parseMessage(source.question, true, source.question.text, extractCode);
    const answer = parseMessage(source.answer, false, source.question.text, extractCode);
    return { source, messages: [question, answer] };
  });
  return linkReplies(parsed, verbatim);
}
