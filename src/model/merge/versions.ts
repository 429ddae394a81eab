// Merges the versions of one message without losing an answer. Versions differ when a reply was continued, a format
// omitted something, or the site replaced the answer with a refusal under the same id.

import { CITATION_LINK } from "../../markdown/links.ts";
import { type Attachment, getMessageLength, getPartTexts, type Message, type Part } from "../chat.ts";
import type { ChatSnapshot } from "../snapshot.ts";
import { getSnapshotTime } from "./order.ts";

/** Two texts are the same answer when the longer contains this fraction of the shorter one's n-grams. */
const MIN_SIMILARITY = 0.9;
const NGRAM_LENGTH = 4;

/** Separates two different answers of one message. It is in English, like all text that dsweb adds to a chat. */
const REPLACEMENT_NOTICE: Part = {
  type: "notice",
  text: "A later copy of this chat has the following in place of the text above.",
};

export interface MessageVersion {
  message: Message;
  snapshot: ChatSnapshot;
}

const getTextOfType = (message: Message, type: Part["type"]): string =>
  message.parts.flatMap((part) => (part.type === type ? getPartTexts(part) : [])).join("");

/** Removes citation links and whitespace, in which the formats of one site differ. */
export const toComparableText = (text: string): string => text.replace(CITATION_LINK, "").replace(/\s+/g, "");

function listNgrams(text: string): string[] {
  const length = Math.max(1, text.length - NGRAM_LENGTH + 1);
  return Array.from({ length }, (_, offset) => text.slice(offset, offset + NGRAM_LENGTH));
}

const countTextParts = ({ message }: MessageVersion): number =>
  message.parts.filter(({ type }) => type === "text").length;

/** Returns the version with the user's more recent edit, unless the other has answer parts that it lacks. */
function selectNewerEdit(a: MessageVersion, b: MessageVersion): MessageVersion | undefined {
  const [timeA = -1, timeB = -1] = [a.message.editedAt, b.message.editedAt];
  const order = timeA === 0 && timeB === 0 ? getSnapshotTime(b.snapshot) - getSnapshotTime(a.snapshot) : timeB - timeA;
  const [older, newer] = order > 0 ? [a, b] : [b, a];
  return order !== 0 && Math.max(1, countTextParts(newer)) >= countTextParts(older) ? newer : undefined;
}

function isSameAnswer(a: MessageVersion, b: MessageVersion): boolean {
  const texts = [getTextOfType(a.message, "text"), getTextOfType(b.message, "text")];
  if (texts[0] === texts[1] || selectNewerEdit(a, b)) return true;
  // Where `selectNewerEdit` cannot choose between two edits, both are shown, however similar they are.
  if (a.message.editedAt !== b.message.editedAt || a.message.editedAt === 0) return false;
  const [shorter = "", longer = ""] = texts.map(toComparableText).sort((x, y) => x.length - y.length);
  if (longer.startsWith(shorter)) return true;
  const [ngrams, longerNgrams] = [listNgrams(shorter), new Set(listNgrams(longer))];
  return ngrams.filter((ngram) => longerNgrams.has(ngram)).length >= MIN_SIMILARITY * ngrams.length;
}

const countCitations = (message: Message): number => getTextOfType(message, "text").match(CITATION_LINK)?.length ?? 0;

/** Selects one of two versions of the same answer. The snapshot of `later` is at least as new as that of `earlier`. */
function selectBetterVersion(earlier: MessageVersion, later: MessageVersion): MessageVersion {
  const [a, b] = [earlier.message, later.message];
  const fidelityOrder = later.snapshot.fidelity - earlier.snapshot.fidelity;
  for (const type of ["text", "thinking"] as const) {
    const [first, second] = [getTextOfType(a, type), getTextOfType(b, type)];
    const [earlierText, laterText] = first === second ? ["", ""] : [toComparableText(first), toComparableText(second)];
    if (earlierText === laterText) continue;
    // A continued reply keeps its id and grows. A later text that is only a prefix was truncated or withdrawn.
    if (earlierText.startsWith(laterText)) return earlier;
    const isAboutAsLong = laterText.length >= MIN_SIMILARITY * earlierText.length;
    const isLonger = laterText.length > earlierText.length;
    return isLonger || fidelityOrder > 0 || (fidelityOrder === 0 && isAboutAsLong) ? later : earlier;
  }
  const progressOrder = Number(a.status === "generating") - Number(b.status === "generating");
  const completenessOrder = b.parts.length - a.parts.length || getMessageLength(b) - getMessageLength(a);
  const order = countCitations(b) - countCitations(a) || fidelityOrder || progressOrder || completenessOrder;
  return order < 0 ? earlier : later;
}

/** Copies each attachment's `exportPath` from `other` to `selected`, since only an export has uploaded files. */
function mergeExportPaths(selected: Part[], other: Part[]): Part[] {
  const unmatched = other.filter((part): part is Attachment => part.type === "attachment");
  if (!unmatched.some((part) => part.exportPath)) return selected;
  const parts = selected.map((part) => {
    if (part.type !== "attachment") return part;
    const index = unmatched.findIndex(({ name }) => name === part.name);
    const [match] = index < 0 ? [] : unmatched.splice(index, 1);
    return { ...part, exportPath: part.exportPath ?? match?.exportPath };
  });
  return [...unmatched.filter((part) => part.exportPath), ...parts];
}

/** The better version, with the reasoning, documents and uploads that only the other has. */
function combineVersions(earlier: MessageVersion, later: MessageVersion): MessageVersion {
  const selected = selectNewerEdit(earlier, later) ?? selectBetterVersion(earlier, later);
  const [selectedParts, otherParts] = [selected.message.parts, (selected === later ? earlier : later).message.parts];
  const getMissingParts = (type: Part["type"]): Part[] =>
    selectedParts.some((part) => part.type === type) ? [] : otherParts.filter((part) => part.type === type);
  const parts = [
    ...getMissingParts("thinking"),
    ...mergeExportPaths(selectedParts, otherParts),
    ...getMissingParts("document"),
  ];
  return { ...selected, message: { ...selected.message, parts } };
}

/**
 * Merges the versions of one message, given oldest first. If they have different answers, filtered ones are dropped and
 * the rest are concatenated, since nothing indicates which is the original.
 */
export function mergeVersions([first, ...rest]: [MessageVersion, ...MessageVersion[]]): MessageVersion {
  const answers = [first];
  for (const version of rest) {
    const index = answers.findIndex((answer) => isSameAnswer(answer, version));
    const same = answers[index];
    if (same) answers[index] = combineVersions(same, version);
    else answers.push(version);
  }
  const unfiltered = answers.filter(({ message }) => message.status !== "filtered");
  const [selected = first, ...replacements] = unfiltered.length > 0 ? unfiltered : answers;
  if (replacements.length === 0) return selected;
  const appended = replacements.flatMap(({ message }) => [REPLACEMENT_NOTICE, ...message.parts]);
  return { ...selected, message: { ...selected.message, parts: [...selected.message.parts, ...appended] } };
}
