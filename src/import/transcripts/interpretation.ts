// Chooses the speaker labels for a whole file. An interpretation has one style for the user's labels and one for the
// assistant's. All interpretations are built, scored and compared.
import { createRangeCursor } from "../../markdown/code.ts";
import { type CodeBlock, findCodeBlocks } from "./codeBlocks.ts";
import { getProseLines, HEADER_FIELD, splitTitle } from "./header.ts";
import { groupLabels, hasBothRoles, inferOtherSpeaker, isAlternating, removeContentLabels } from "./labelFilters.ts";
import { DURATION_STYLE, findLabelCandidates, type SpeakerLabel } from "./labelSyntax.ts";

/** For each role, this many styles are tried by first appearance and as many by frequency. */
const STYLE_LIMIT = 3;
export const QUOTED_STYLE = "quoted";
const QUOTED_QUESTION = /^#{1,6} (?<heading>.*)\n\s*(?<quote>(?:>.*\n)+)\s*/gm;

export interface Interpretation {
  /** The labels at which messages begin. */
  labels: SpeakerLabel[];
  /** Every line outside code that has the form of a label. */
  candidates: SpeakerLabel[];
  codeBlocks: CodeBlock[];
}

export const countRounds = (labels: SpeakerLabel[]): number =>
  labels.filter(({ role }, index) => role === "user" && labels[index + 1]?.role === "assistant").length;

/** The user labels that another user label follows. */
export const getUnansweredLabels = (labels: SpeakerLabel[]): SpeakerLabel[] =>
  labels.filter(({ role }, index) => role === "user" && labels[index + 1]?.role === "user");

/** For each of the ascending offsets in `starts`, the sorted `items` that start from it and before the next. */
export function partitionByOffset<Item extends { start: number }>(items: Item[], starts: number[]): Item[][] {
  const groups = starts.map((): Item[] => []);
  let index = -1;
  for (const item of items) {
    while ((starts[index + 1] ?? Infinity) <= item.start) index++;
    groups[index]?.push(item);
  }
  return groups;
}

/** For each of `labels`, the `candidates` between it and the next label. */
export function getInnerLabels({ labels, candidates }: Interpretation): SpeakerLabel[][] {
  const starts = labels.map(({ start }) => start);
  return partitionByOffset(candidates, starts).map((group, index) =>
    group.filter(({ start }) => start !== starts[index]),
  );
}

/** Whether the label is a header field, such as `User: Ann` above `Created: …`, or `Model: R1`. */
function isHeaderField(text: string, { start, name }: SpeakerLabel): boolean {
  const [line = "", nextLine = ""] = text.slice(start, start + 300).split(/\s*\n\s*/);
  return name === "model" || (/[:：][*_ ]*[^*_ ]/.test(line) && HEADER_FIELD.test(nextLine));
}

/** Adds a candidate in another style where a turn is missing and no other candidate could begin that turn. */
function fillMissingTurns(interpretation: Interpretation): SpeakerLabel[] {
  const { labels } = interpretation;
  const names = new Set([DURATION_STYLE, ...labels.map(({ name }) => name)]);
  // Agents write many replies in a row, so there a repeated assistant does not imply a missing question.
  const hasReplyRuns = labels.filter(({ role }) => role === "assistant").length > 2 * countRounds(labels);
  return getInnerLabels(interpretation).flatMap((inner, index) => {
    const label = labels[index] as SpeakerLabel;
    const [first, ...others] = inner.filter(({ role, isAmbiguous }) => role && !isAmbiguous);
    const isMissing =
      label.role === "user"
        ? labels[index + 1]?.role !== "assistant"
        : labels[index + 1]?.role === label.role && !hasReplyRuns;
    const isOnlyLabel = others.every(({ style }) => style === DURATION_STYLE);
    const fillsTurn = first && isOnlyLabel && first.role !== label.role && names.has(first.name);
    return isMissing && fillsTurn ? [label, first] : [label];
  });
}

function removeLabelsInCode(labels: SpeakerLabel[], codeBlocks: CodeBlock[]): SpeakerLabel[] {
  const isInCode = createRangeCursor(codeBlocks);
  return labels.filter(({ start }) => !isInCode(start));
}

function buildInterpretation(text: string, allLabels: SpeakerLabel[], styledLabels: SpeakerLabel[]): Interpretation {
  const codeBlocks = findCodeBlocks(text, styledLabels);
  const candidates = removeLabelsInCode(allLabels, codeBlocks);
  const labels = removeContentLabels(text, removeLabelsInCode(styledLabels, codeBlocks), candidates).filter(
    (label, index, kept) => label.style !== DURATION_STYLE || kept[index - 1]?.role !== "assistant",
  );
  if (labels[0] && labels[0].role === labels[1]?.role && isHeaderField(text, labels[0])) labels.shift();
  const filled = fillMissingTurns({ labels, candidates, codeBlocks });
  // No later label confirms the last reply, so its label must have a style that is already in use.
  const hasNewStyle = filled.findIndex(({ style }) => style === filled.at(-1)?.style) === filled.length - 1;
  if (hasNewStyle && countRounds(filled) > 1 && filled.at(-1)?.role === "assistant") filled.pop();
  return { labels: filled, candidates, codeBlocks };
}

function listStyles(allLabels: SpeakerLabel[], role: SpeakerLabel["role"]): string[] {
  const roleLabels = allLabels.filter((label) => label.role === role);
  const groups = groupLabels(roleLabels, "style");
  const byFrequency = groups.toSorted((a, b) => b.length - a.length);
  const chosen = [...groups.slice(0, STYLE_LIMIT), ...byFrequency.slice(0, STYLE_LIMIT)];
  return [...new Set(chosen.map(([label]) => label?.style ?? ""))];
}

/** The labels of each interpretation, in order of preference: one style, one style for each role, one unknown name. */
function listLabelSets(text: string, allLabels: SpeakerLabel[]): SpeakerLabel[][] {
  const [userStyles, assistantStyles] = [listStyles(allLabels, "user"), listStyles(allLabels, "assistant")];
  const byStyle = [...new Set([...userStyles, ...assistantStyles])].map((style) =>
    allLabels.filter((label) => label.style === style),
  );
  const unambiguous = allLabels.filter(({ isAmbiguous }) => !isAmbiguous);
  const mixed = userStyles.flatMap((userStyle) =>
    assistantStyles
      .filter((style) => style !== userStyle)
      .map((assistantStyle) =>
        unambiguous.filter(({ role, style }) => style === (role === "user" ? userStyle : assistantStyle)),
      ),
  );
  const named = byStyle.map((labels) => labels.filter(({ role }) => role));
  const guessed = byStyle.map((labels, index) =>
    inferOtherSpeaker(removeLabelsInCode(labels, findCodeBlocks(text, named[index] ?? []))),
  );
  return [...named, ...mixed, ...guessed];
}

/** The interpretation for exporters that write each question as a block quote under a heading, with no label for the user. */
function buildQuotedInterpretation(text: string, allLabels: SpeakerLabel[]): Interpretation {
  const unambiguous = allLabels.filter(({ isAmbiguous }) => !isAmbiguous);
  const replies = new Map(unambiguous.map((label) => [label.start, label]));
  const hasOnlyReplies = unambiguous.every(({ role }) => role === "assistant");
  const labels = [...text.matchAll(QUOTED_QUESTION)].flatMap(({ 0: block, index, groups = {} }): SpeakerLabel[] => {
    const end = index + block.length;
    const reply = replies.get(end);
    if (!/^chat-\d+\s*$/.test(groups.heading ?? "") && !(reply && hasOnlyReplies)) return [];
    const shared = { style: QUOTED_STYLE, isAmbiguous: false };
    return [
      { ...shared, start: index, end: text.indexOf("\n", index), name: "user", role: "user" },
      { ...shared, start: end, end: reply?.end ?? end, name: "assistant", role: "assistant" },
    ];
  });
  return buildInterpretation(text, allLabels, labels);
}

/**
 * Whether `labels` can be a chat's. A name alone on a line may be a table cell or a diagram node, so it needs more
 * evidence.
 */
function isPlausible(text: string, labels: SpeakerLabel[]): boolean {
  if (!hasBothRoles(labels))
    return (
      labels.length === 1 &&
      labels[0]?.role === "assistant" &&
      isPageLabel(text, labels[0]) &&
      /^[ \t]*\n/.test(text.slice(labels[0].end))
    );
  const bareNames = labels.filter(({ style }) => style.startsWith("bare")).map(({ name }) => name);
  if (bareNames.length === 0) return true;
  if (bareNames.includes("response") !== bareNames.includes("prompt")) return false;
  const hasIntroduction = getProseLines(splitTitle(text.slice(0, labels[0]?.start)).introduction).length > 1;
  return !hasIntroduction || (isAlternating(labels) && (countRounds(labels) > 2 || !bareNames.includes("user")));
}

/** The number of labels that name one speaker in a style that the interpretation uses only for the other. */
function countContradictions(text: string, { labels, candidates }: Interpretation): number {
  const styles = new Set(labels.map(({ style }) => style));
  const roleStyles = new Set(labels.map(({ role, style }) => `${role} ${style}`));
  return candidates
    .filter(({ role, style, isAmbiguous }) => !isAmbiguous && styles.has(style) && !roleStyles.has(`${role} ${style}`))
    .filter((label) => !isHeaderField(text, label)).length;
}

/** Whether `label` is one that chat pages have for screen readers, such as `ChatGPT said:`. */
export const isPageLabel = (text: string, label: SpeakerLabel | undefined): boolean =>
  label !== undefined && /(?:said|responded|说)[:：]/.test(text.slice(label.start, label.end));

/**
 * The interpretation with the highest score, or undefined if none is plausible. A sample dialogue inside a message may
 * score higher, so only the earliest interpretation with a round and those that share a label with it are compared.
 */
export function chooseInterpretation(text: string): Interpretation | undefined {
  const allLabels = findLabelCandidates(text);
  const labelSets = listLabelSets(text, allLabels).filter((labels) => labels.length > 0);
  const ranked = [
    ...labelSets.map((labels) => buildInterpretation(text, allLabels, labels)),
    buildQuotedInterpretation(text, allLabels),
  ]
    .filter(({ labels }) => isPlausible(text, labels))
    .map((interpretation) => {
      const { labels } = interpretation;
      const [roundCount, unansweredCount] = [countRounds(labels), getUnansweredLabels(labels).length];
      const first = labels.find((label, index) => index > 1 || !isHeaderField(text, label));
      // If the first label is the assistant's, the text above it is the question.
      const hasRound = roundCount > 0 || isPageLabel(text, first);
      const start = hasRound ? (first?.start ?? text.length) : text.length + 1;
      const penalty = 2 * countContradictions(text, interpretation) + unansweredCount + Number(first !== labels[0]);
      return { interpretation, start, score: 2 * roundCount - penalty };
    });
  const earliest = ranked.toSorted((a, b) => a.start - b.start || b.score - a.score)[0]?.interpretation;
  if (!earliest) return undefined;
  const starts = new Set(earliest.labels.map(({ start }) => start));
  const [opening] = earliest.labels;
  const headerEnd = (opening?.name === "user" && opening.start > 0 ? opening : earliest.labels.at(-1))?.start ?? 0;
  // A label with only metadata between it and another interpretation, as `User: Ann`, may be a line of the header.
  const mayFollowHeader = ([first]: SpeakerLabel[]): boolean =>
    first !== undefined &&
    first.start > headerEnd &&
    getProseLines(text.slice(opening?.start, first.start)).length === 0;
  return ranked
    .filter(
      ({ interpretation: { labels } }) => labels.some(({ start }) => starts.has(start)) || mayFollowHeader(labels),
    )
    .sort((a, b) => b.score - a.score)[0]?.interpretation;
}
