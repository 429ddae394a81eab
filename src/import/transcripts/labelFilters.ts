// Filters for the labels of one interpretation, since a message may contain lines in the style of the transcript's labels.
import { groupBy } from "../../shared/collections.ts";
import { EMOJI, type SpeakerLabel } from "./labelSyntax.ts";
import { findSpeaker } from "./speakers.ts";

const HAS_EMOJI = new RegExp(EMOJI, "u");
const ENDS_IN_RULE = /\n(?:-{3,}|\*{3,}|_{3,})\s*$/;

export const isAfterRule = (text: string, { start }: SpeakerLabel): boolean =>
  ENDS_IN_RULE.test(text.slice(Math.max(0, start - 100), start));

export const isCapitalized = (text: string, { start }: SpeakerLabel): boolean => !/[a-z]/.test(text.charAt(start));

export const hasBothRoles = (labels: SpeakerLabel[]): boolean =>
  new Set(labels.flatMap(({ role }) => role ?? [])).size === 2;

/** Groups `labels` by the value of `key`, in order of first appearance. */
export const groupLabels = (labels: SpeakerLabel[], key: "name" | "style"): SpeakerLabel[][] => [
  ...groupBy(labels, (label) => label[key]).values(),
];

/** The labels with the most frequent name. */
const findLargestGroup = (labels: SpeakerLabel[]): SpeakerLabel[] =>
  groupLabels(labels, "name").sort((a, b) => b.length - a.length)[0] ?? [];

export const isAlternating = (labels: SpeakerLabel[]): boolean =>
  labels.every(({ role }, index) => role !== labels[index - 1]?.role);

/** If `labels` have one known speaker, gives the other role to a name that alternates with it at least twice. Else empty. */
export function inferOtherSpeaker(labels: SpeakerLabel[]): SpeakerLabel[] {
  const known = labels.find(({ isAmbiguous }) => !isAmbiguous);
  const other = findLargestGroup(labels.filter(({ role }) => !role));
  if (!known || other.length < 2 || hasBothRoles(labels.filter(({ isAmbiguous }) => !isAmbiguous))) return [];
  const pair = labels.filter(({ name }) => name === known.name || name === other[0]?.name);
  if (pair.some(({ name }, index) => name === pair[index - 1]?.name)) return [];
  return pair.map((label) => (label.role ? label : { ...label, role: known.role === "user" ? "assistant" : "user" }));
}

/** The user's most frequent name, and the assistant name that answers the most questions. */
function findPrimaryNames(labels: SpeakerLabel[]): Set<string | undefined> {
  // If a role's first label is unambiguous, its later ambiguous labels are message content.
  const getRoleLabels = (role: SpeakerLabel["role"]): SpeakerLabel[] =>
    labels
      .filter((label) => label.role === role)
      .filter(({ isAmbiguous }, _, roleLabels) => roleLabels[0]?.isAmbiguous || !isAmbiguous);
  const user = findLargestGroup(getRoleLabels("user"))[0]?.name;
  const mayAnswer = new Set(getRoleLabels("assistant"));
  const answering: SpeakerLabel[] = [];
  const inRound = new Set<string>();
  for (const label of labels) {
    if (label.name === user) inRound.clear();
    else if (mayAnswer.has(label) && !inRound.has(label.name)) answering.push(label);
    inRound.add(label.name);
  }
  // If the user's name is unambiguous, unambiguous assistant names count twice, so that "Kimi" outranks "Answer".
  const unambiguous = findSpeaker(user ?? "")?.isAmbiguous ? [] : answering.filter(({ isAmbiguous }) => !isAmbiguous);
  return new Set([user, findLargestGroup([...unambiguous, ...answering])[0]?.name]);
}

/** Removes the labels without a primary name, such as a heading "Answer" inside an answer. */
function filterByPrimaryNames(labels: SpeakerLabel[]): SpeakerLabel[] {
  const names = findPrimaryNames(labels);
  const retainedLabels: SpeakerLabel[] = [];
  let nextPrimary = 0;
  for (const [index, label] of labels.entries()) {
    while (nextPrimary < labels.length && (nextPrimary <= index || !names.has(labels[nextPrimary]?.name)))
      nextPrimary++;
    // Another name is kept where its turn would otherwise be missing, as after a change of model.
    const fillsTurn =
      !label.isAmbiguous && retainedLabels.at(-1)?.role !== label.role && labels[nextPrimary]?.role !== label.role;
    const isAnswered = label.role === "assistant" || (nextPrimary === index + 1 && nextPrimary < labels.length);
    if (names.has(label.name) || (fillsTurn && isAnswered)) retainedLabels.push(label);
  }
  return retainedLabels;
}

/**
 * Removes the `labels` that fail `hasDecoration`, if the rest alternate. The first label is exempt, since it has no
 * rule above it, and so are the trailing ones, which may have been added by hand.
 */
function filterByDecoration(labels: SpeakerLabel[], hasDecoration: (label: SpeakerLabel) => boolean): SpeakerLabel[] {
  const last = labels.findLastIndex(hasDecoration);
  const decorated = labels.filter((label, index) => index === 0 || index > last || hasDecoration(label));
  const firstReply = labels.find(({ role }) => role !== labels[0]?.role);
  const isPattern = firstReply && hasDecoration(firstReply) && labels.slice(1).filter(hasDecoration).length >= 3;
  return isPattern && isAlternating(decorated) ? decorated : labels;
}

/** Removes a label that breaks the alternation and is among an answer's own headings, such as `## User` in a list of roles. */
function removeAnswerSections(labels: SpeakerLabel[], candidates: SpeakerLabel[]): SpeakerLabel[] {
  const byStart = new Map(labels.map((label) => [label.start, label]));
  const withSections = new Set<SpeakerLabel | undefined>();
  let current: SpeakerLabel | undefined;
  for (const { start, style } of candidates) {
    if (byStart.has(start)) current = byStart.get(start);
    else if (style === current?.style) withSections.add(current);
  }
  const retainedLabels: SpeakerLabel[] = [];
  for (const [index, label] of labels.entries()) {
    const [before, after] = [withSections.has(labels[index - 1]), withSections.has(label)];
    // Two questions in a row are common, so a user label is removed only if it is a heading between two other headings.
    const isUnanswered = labels[index + 1]?.role === "user";
    const isSection =
      label.role === "assistant" ? before || after : isUnanswered && before && after && label.style.startsWith("#");
    if (!isSection || retainedLabels.at(-1)?.role !== "assistant") retainedLabels.push(label);
  }
  return retainedLabels;
}

/** Removes from `styled` the labels that are message content. `candidates` are all labels outside code. */
export function removeContentLabels(text: string, styled: SpeakerLabel[], candidates: SpeakerLabel[]): SpeakerLabel[] {
  let labels = filterByPrimaryNames(styled);
  labels = filterByDecoration(labels, ({ start, end }) => HAS_EMOJI.test(text.slice(start, end)));
  labels = filterByDecoration(labels, (label) => isAfterRule(text, label));
  labels = filterByDecoration(labels, (label) => isCapitalized(text, label));
  return removeAnswerSections(labels, candidates);
}
