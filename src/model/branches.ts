import { type Msg, msg } from "../i18n/msg.ts";
import { groupBy } from "../shared/collections.ts";
import type { Chat, Message } from "./chat.ts";

export type MessageTree = Pick<Chat, "messages" | "currentId">;

/** A user message and the replies that follow it. */
export interface Round {
  /** The 1-based position on the branch. */
  number: number;
  /** Absent when the branch starts with a reply. */
  question?: Message;
  replies: Message[];
}

function findNewestLeaf(messages: Message[]): Message | undefined {
  const parents = new Set(messages.map((message) => message.parentId));
  return messages.findLast((message) => !parents.has(message.id)) ?? messages.at(-1);
}

/** Whether each message is the child of the previous one. This is the fast path for most chats. */
const isLinear = (messages: Message[]): boolean =>
  messages.every((message, index) => message.parentId === (index === 0 ? null : messages[index - 1]?.id));

/** Returns the branch that ends at `currentId`, and the messages on it whose parent is missing (`orphans`). */
function walkCurrentBranch({ messages, currentId }: MessageTree): { path: Message[]; orphans: Message[] } {
  if (isLinear(messages) && (currentId ?? messages.at(-1)?.id) === messages.at(-1)?.id)
    return { path: [...messages], orphans: [] };

  const indexes = new Map(messages.map((message, index) => [message.id, index]));
  const path = new Set<Message>();
  const orphans: Message[] = [];
  let message = messages[indexes.get(currentId ?? "") ?? -1] ?? findNewestLeaf(messages);
  while (message && !path.has(message)) {
    path.add(message);
    if (message.parentId === null) break;
    let parent = messages[indexes.get(message.parentId) ?? -1];
    if (!parent || path.has(parent)) {
      orphans.push(message);
      // Continue from the previously created message, to keep the messages before the missing one.
      parent = messages[(indexes.get(message.id) ?? 0) - 1];
    }
    message = parent;
  }
  return { path: [...path].reverse(), orphans: orphans.reverse() };
}

export const getCurrentBranch = (chat: MessageTree): Message[] => walkCurrentBranch(chat).path;

/** Reports a missing parent on the current branch, and a `currentId` that matches no message. */
export function findIncompleteReasons(chat: MessageTree): Msg[] {
  const reasons: Msg[] = [];
  const { orphans } = walkCurrentBranch(chat);
  if (orphans[0]) reasons.push(msg("chat.missingMessage", orphans[0].id, orphans.length));
  if (chat.currentId !== undefined && !chat.messages.some((message) => message.id === chat.currentId)) {
    reasons.push(msg("chat.missingLastMessage", chat.currentId));
  }
  return reasons;
}

function groupIntoRounds(path: Message[], firstNumber = 1): Round[] {
  const rounds: Round[] = [];
  for (const message of path) {
    const number = firstNumber + rounds.length;
    const lastRound = rounds.at(-1);
    if (message.role === "user") rounds.push({ number, question: message, replies: [] });
    else if (lastRound) lastRound.replies.push(message);
    else rounds.push({ number, replies: [message] });
  }
  return rounds;
}

export const getRounds = (chat: MessageTree): Round[] => groupIntoRounds(getCurrentBranch(chat));

export const getRoundMessages = ({ question, replies }: Round): Message[] =>
  question ? [question, ...replies] : replies;

export const groupByParent = (messages: Message[]): Map<string | null, Message[]> =>
  groupBy(messages, (message) => message.parentId);

/** `version 2 of 3` for each message that was edited or regenerated. */
export function getVersionLabels(chat: MessageTree): Map<Message, string> {
  const labels = new Map<Message, string>();
  if (isLinear(chat.messages)) return labels;
  for (const siblings of groupByParent(chat.messages).values()) {
    if (siblings.length === 1) continue;
    for (const [index, message] of siblings.entries())
      labels.set(message, `version ${index + 1} of ${siblings.length}`);
  }
  return labels;
}

/** Partitions the messages outside the current branch into paths from a fork to a leaf, grouped into rounds. */
export function getOtherBranches(chat: MessageTree): Round[][] {
  const children = groupByParent(chat.messages);
  const roundNumbers = new Map<string | null, number>();
  const recordRoundNumbers = (rounds: Round[]): Round[] => {
    for (const round of rounds)
      for (const message of getRoundMessages(round)) roundNumbers.set(message.id, round.number);
    return rounds;
  };
  recordRoundNumbers(getRounds(chat));

  const branches: Round[][] = [];
  for (const start of chat.messages) {
    const path = new Set<Message>();
    let message: Message | undefined = start;
    while (message && !roundNumbers.has(message.id) && !path.has(message)) {
      path.add(message);
      message = children.get(message.id)?.at(-1);
    }
    if (path.size === 0) continue;
    const parentRoundNumber = roundNumbers.get(start.parentId) ?? 0;
    const firstNumber = start.role === "user" ? parentRoundNumber + 1 : Math.max(parentRoundNumber, 1);
    branches.push(recordRoundNumbers(groupIntoRounds([...path], firstNumber)));
  }
  return branches;
}
