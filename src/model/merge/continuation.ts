// Compares a chat with a snapshot that has no message ids: a saved page, or a reimported Markdown file.

import { CITATION_LINK } from "../../markdown/links.ts";
import { getCurrentBranch } from "../branches.ts";
import { type Chat, getMessageText, type Message } from "../chat.ts";
import { type ChatSnapshot, NO_MESSAGE_IDS } from "../snapshot.ts";

/** Markup that differs between such snapshots and the site: list numbers, fence lines, link targets and tags. */
const MARKUP = /^[ \t>]*(?:\d+[.)] |(?:```|~~~).*)|\]\([^\s()]*\)|<\/?[a-z]+ ?\/?>|&\w{2,6};/gm;
const LETTER_OR_DIGIT_RUN = /[\p{L}\p{N}]+/gu;

export const isSavedPageOrChatFile = ({ chat, fidelity, isReimported }: ChatSnapshot): boolean =>
  fidelity === NO_MESSAGE_IDS && (isReimported === true || chat.site !== "transcript");

/** The letters and digits of each line of the message's text. */
function listNormalizedLines(message: Message): string[] {
  const lines = getMessageText(message).replace(CITATION_LINK, "").replace(MARKUP, "").split("\n");
  return lines.flatMap((line) => line.match(LETTER_OR_DIGIT_RUN)?.join("") ?? []);
}

export const normalizeMessage = (message: Message): string =>
  `${message.role} ${listNormalizedLines(message).join("")}`;

/** The number of distinct messages in `snapshots` whose text no message of `chat` contains. */
export function countMissingMessages(chat: Chat, snapshots: ChatSnapshot[]): number {
  if (snapshots.length === 0) return 0;
  const texts = chat.messages.map(normalizeMessage);
  const messagesByText = new Map(
    snapshots.flatMap((snapshot) => snapshot.chat.messages).map((message) => [normalizeMessage(message), message]),
  );
  for (const text of texts) messagesByText.delete(text);
  // A merged message may contain several versions, or more of a reply than the snapshot, so test for containment.
  return [...messagesByText.values()].filter((message) => {
    const lines = listNormalizedLines(message);
    return (
      lines.length > 0 &&
      !texts.some((text) => text.startsWith(message.role) && lines.every((line) => text.includes(line)))
    );
  }).length;
}

/**
 * Appends to `chat` the messages that follow its last message in `snapshot`. Returns `chat` unchanged unless `snapshot`
 * contains its last round unambiguously, and agrees with it in all earlier messages that both have.
 */
export function appendLaterMessages(chat: Chat, snapshot: Chat): Chat {
  const [branch, snapshotBranch] = [getCurrentBranch(chat), getCurrentBranch(snapshot)];
  const [texts, snapshotTexts] = [branch.map(normalizeMessage), snapshotBranch.map(normalizeMessage)];
  const isOverlap = (length: number): boolean =>
    length >= Math.min(2, texts.length) &&
    snapshotTexts.slice(0, length).every((text, index) => text === texts[texts.length - length + index]);
  const overlapLengths = snapshotTexts.flatMap((text, index) =>
    text === texts.at(-1) && isOverlap(index + 1) ? index + 1 : [],
  );
  const uniqueLength = overlapLengths.length === 1 ? overlapLengths[0] : undefined;
  const overlapLength = overlapLengths.includes(texts.length) ? texts.length : uniqueLength;
  let parentId = branch.at(-1)?.id;
  if (!overlapLength || overlapLength === snapshotBranch.length || parentId === undefined) return chat;
  if (chat.messages.some((message) => message.parentId === parentId)) return chat;
  const appended = snapshotBranch.slice(overlapLength).map((message, index) => {
    const linked = { ...message, id: `appended-${branch.length + index + 1}`, parentId: parentId ?? null };
    parentId = linked.id;
    return linked;
  });
  return { ...chat, messages: [...chat.messages, ...appended], currentId: parentId };
}
