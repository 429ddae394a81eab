import { getCurrentBranch, type MessageTree } from "./branches.ts";
import type { Attachment, Message } from "./chat.ts";

/** A file that the assistant generated, and that an export lists separately from the chat's messages. */
export interface UnattachedFile {
  file: Attachment;
  /** The id of the message that generated it. The export may omit that message. */
  messageId: string | undefined;
  madeAt: number | undefined;
}

/** Returns the message with `messageId`, or else the question that the file most likely answers. */
function findOriginMessage({ messageId, madeAt }: UnattachedFile, messages: Message[]): Message | undefined {
  const named = messages.find(({ id }) => id === messageId);
  if (named) return named;
  const questions = messages.filter(({ role }) => role === "user");
  if (madeAt) return questions.findLast(({ createdAt }) => createdAt && createdAt <= madeAt) ?? questions[0];
  const answeredIds = new Set(messages.map(({ role, parentId }) => role === "assistant" && parentId));
  return questions.findLast(({ id }) => !answeredIds.has(id)) ?? questions.at(-1);
}

/**
 * Returns the reply to `question`, preferring the current branch, since the export does not record which version
 * generated a file. An export omits a reply that had only an image, so a missing reply is inserted into `tree`.
 */
function ensureReply(question: Message, tree: MessageTree): Message {
  const branch = getCurrentBranch(tree);
  const children = tree.messages.filter(({ parentId }) => parentId === question.id);
  const next = branch.includes(question) ? branch[branch.indexOf(question) + 1] : children.at(-1);
  if (next?.role === "assistant") return next;
  const id = `${question.id}-reply`;
  const reply: Message = { id, parentId: question.id, role: "assistant", status: "finished", parts: [] };
  for (const child of children) if (child.role === "user") child.parentId = id;
  if (tree.currentId === question.id) tree.currentId = id;
  const lastVersion = children.findLast(({ role }) => role === "assistant");
  tree.messages.splice(tree.messages.indexOf(lastVersion ?? question) + 1, 0, reply);
  return reply;
}

/** Returns a copy of `baseTree` in which each of `files` that no message has is attached to a reply. */
export function attachFiles(baseTree: MessageTree, files: UnattachedFile[]): MessageTree {
  if (files.length === 0) return baseTree;
  const tree = { messages: baseTree.messages.map((message) => ({ ...message })), currentId: baseTree.currentId };
  const attachedPaths = new Set(
    tree.messages.flatMap(({ parts }) => parts.map((part) => part.type === "attachment" && part.exportPath)),
  );
  for (const unattached of files.toSorted((a, b) => (a.madeAt ?? 0) - (b.madeAt ?? 0))) {
    const origin = attachedPaths.has(unattached.file.exportPath)
      ? undefined
      : findOriginMessage(unattached, tree.messages);
    if (!origin) continue;
    attachedPaths.add(unattached.file.exportPath);
    const reply = origin.role === "user" ? ensureReply(origin, tree) : origin;
    // A reply with only reasoning was parsed as unfinished, but the attached file is its answer.
    if (reply.status === "unfinished" && reply.parts.every(({ type }) => type === "thinking"))
      reply.status = "finished";
    reply.parts = [...reply.parts, unattached.file];
  }
  return tree;
}
