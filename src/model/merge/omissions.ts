// A snapshot can omit messages: its format drops empty replies, or the site has hidden a reply. The next message's
// `parentId` then skips them, which would leave them off the current branch of the merged chat.

import { getCurrentBranch } from "../branches.ts";
import type { Message } from "../chat.ts";
import type { ChatSnapshot } from "../snapshot.ts";
import type { MessageVersion } from "./versions.ts";

type MessagesById = Map<string, Message>;

/** Returns the parent id of `message` in `otherMessages`, if `sourceMessages` omits every message between it and its `parentId`. */
function findOmittedParentId(
  otherMessages: MessagesById,
  message: Message,
  sourceMessages: MessagesById,
): string | undefined {
  const parent = otherMessages.get(otherMessages.get(message.id)?.parentId ?? "");
  if (!parent || sourceMessages.has(parent.id)) return undefined;
  let topmost = parent;
  // The step limit ends the loop if the parent links form a cycle.
  for (let steps = 0; steps < otherMessages.size; steps++) {
    const ancestor = otherMessages.get(topmost.parentId ?? "");
    if (!ancestor || sourceMessages.has(ancestor.id)) break;
    topmost = ancestor;
  }
  return topmost.parentId === message.parentId ? parent.id : undefined;
}

/** If `message` and its parent are both user messages, returns the id of the reply between them in `other`. */
function findOmittedReplyId(other: ChatSnapshot, message: Message, sourceMessages: MessagesById): string | undefined {
  if (message.role !== "user" || sourceMessages.get(message.parentId ?? "")?.role !== "user") return undefined;
  const { messages } = other.chat;
  if (messages.some(({ id, parentId }) => id === message.id && parentId === message.parentId)) return undefined;
  const isOmittedReply = ({ id, role, parentId }: Message): boolean =>
    role === "assistant" && parentId === message.parentId && !sourceMessages.has(id);
  return (getCurrentBranch(other.chat).find(isOmittedReply) ?? messages.findLast(isOmittedReply))?.id;
}

/** Returns the messages of `versions`, reparented to any messages that their own snapshot omitted. */
export function restoreOmittedParents(versions: MessageVersion[], oldestFirst: ChatSnapshot[]): Message[] {
  const messagesBySnapshot = new Map(
    oldestFirst.map((snapshot) => [snapshot, new Map(snapshot.chat.messages.map((m) => [m.id, m]))]),
  );
  const newestFirst = [...messagesBySnapshot].reverse();
  return versions.map(({ message, snapshot }) => {
    const sourceMessages = messagesBySnapshot.get(snapshot) as MessagesById;
    for (const [other, otherMessages] of newestFirst) {
      const parentId =
        other !== snapshot &&
        (findOmittedParentId(otherMessages, message, sourceMessages) ??
          findOmittedReplyId(other, message, sourceMessages));
      if (parentId) return { ...message, parentId };
    }
    return message;
  });
}
