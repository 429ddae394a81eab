// Decides whether the archive may discard a snapshot.

import { getCurrentBranch } from "../branches.ts";
import { type Chat, getPartTexts, type Message } from "../chat.ts";
import { NO_MESSAGE_IDS } from "../snapshot.ts";
import { countMissingMessages } from "./continuation.ts";
import { mergeSnapshots } from "./merge.ts";
import { getSnapshotTime, type OrderedSnapshot } from "./order.ts";
import { toComparableText } from "./versions.ts";

/** Whether `other` contains every text of `message`. */
function containsMessageText(other: Message | undefined, message: Message): boolean {
  if (!other) return false;
  const texts = other.parts.flatMap(getPartTexts);
  let joinedText: string | undefined;
  return message.parts.flatMap(getPartTexts).every((text) => {
    if (texts.includes(text)) return true;
    joinedText ??= toComparableText(texts.join(""));
    return joinedText.includes(toComparableText(text));
  });
}

/** Whether the text of each message is also in the same message of one of `others`. */
function isTextRedundant({ chat }: OrderedSnapshot, others: OrderedSnapshot[]): boolean {
  const messagesById = others
    .filter(({ fidelity }) => fidelity !== NO_MESSAGE_IDS)
    .map((other) => new Map(other.chat.messages.map((message) => [message.id, message])));
  return chat.messages.every((message) =>
    messagesById.some((byId) => containsMessageText(byId.get(message.id), message)),
  );
}

/** Whether the current branch of `longer` starts with the messages of `chat`, compared by text and not by id. */
function startsWithChat(longer: Chat, chat: Chat): boolean {
  const branch = getCurrentBranch(longer);
  return chat.messages.every((message, index) => containsMessageText(branch[index], message));
}

/** `other` must be as new and have as high a `fidelity`. Only a live read can replace a live read (`asOf`). */
function canReplaceSnapshot(other: OrderedSnapshot, snapshot: OrderedSnapshot): boolean {
  const isAsNew =
    snapshot.asOf === undefined ? getSnapshotTime(other) >= getSnapshotTime(snapshot) : other.asOf !== undefined;
  return isAsNew && other.fidelity >= snapshot.fidelity;
}

/**
 * Whether `others` contain all the text of `snapshot`, one of them can replace it, and the merge is the same without
 * it. `arrivalOrder` is that of `snapshot` relative to `others`: among equal times, the last to arrive is the newest.
 */
export function isRedundantSnapshot(
  snapshot: OrderedSnapshot,
  others: OrderedSnapshot[],
  arrivalOrder: "before" | "after",
): boolean {
  const [first, ...rest] = others;
  if (!first) return false;
  const mergedWithout = mergeSnapshots([first, ...rest]);
  if (snapshot.fidelity === NO_MESSAGE_IDS) {
    if (others.every(({ revision = 0 }) => revision < (snapshot.revision ?? 0))) return false;
    // A reimported Markdown file differs from its chat in escapes and labels, so only letters and digits are compared.
    const isOutdatedChatFile =
      snapshot.isReimported &&
      arrivalOrder === "after" &&
      getCurrentBranch(mergedWithout).length >= getCurrentBranch(snapshot.chat).length &&
      countMissingMessages(mergedWithout, [snapshot]) === 0;
    return (
      isOutdatedChatFile ||
      others.some(
        (other) => (snapshot.isReimported || !other.isReimported) && startsWithChat(other.chat, snapshot.chat),
      )
    );
  }
  if (!others.some((other) => canReplaceSnapshot(other, snapshot)) || !isTextRedundant(snapshot, others)) return false;
  const mergedWith = mergeSnapshots(arrivalOrder === "after" ? [first, ...rest, snapshot] : [snapshot, first, ...rest]);
  return JSON.stringify(mergedWithout) === JSON.stringify(mergedWith);
}
