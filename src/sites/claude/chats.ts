import { msg } from "../../i18n/msg.ts";
import { findIncompleteReasons } from "../../model/branches.ts";
import { type Chat, SHARE_PREFIX } from "../../model/chat.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { asArray, asId, asNonEmptyString, asTime, isObject, type JsonObject } from "../../shared/json.ts";
import { sortByCreation, type TreeNode } from "../creationOrder.ts";
import { parseUpdateTime } from "../fields.ts";
import { createSavedListError, createUnreadableChatError } from "../siteParser.ts";
import { normalizeTitle } from "../titles.ts";
import { type Documents, Workspace } from "./documents.ts";
import { isFromUser, parseClaudeMessage } from "./messages.ts";

const ROOT_UUID = "00000000-0000-4000-8000-000000000000";

interface MessageNode extends TreeNode {
  rawMessage: JsonObject;
}

const hasMessageFields = (raw: JsonObject): boolean => "sender" in raw && ("text" in raw || "content" in raw);

/** Links `nodes` into one branch in time order. Old exports have no parent ids, and are not always sorted. */
function linkNodesByTime(nodes: MessageNode[]): MessageNode[] {
  const chain = sortByCreation(nodes);
  for (const [index, node] of chain.entries()) {
    const [previous, next] = [chain[index - 1], chain[index + 1]];
    // A question and its answer have the same timestamp, and the question must come first.
    const isAnswerFirst =
      next && next.time === node.time && isFromUser(next.rawMessage) && !isFromUser(node.rawMessage);
    if (isAnswerFirst && node.time && previous?.time !== node.time) chain.splice(index, 2, next, node);
  }
  return chain.map((node, index) => ({ ...node, parentId: chain[index - 1]?.id ?? null }));
}

function createMessageNodes(rawMessages: JsonObject[], hasParents: boolean): MessageNode[] {
  const nodes = rawMessages.map((rawMessage, index): MessageNode => {
    const parent = asId(rawMessage.parent_message_uuid) ?? ROOT_UUID;
    return {
      id: asId(rawMessage.uuid) ?? `${index}`,
      parentId: parent === ROOT_UUID ? null : parent,
      time: asTime(rawMessage.created_at),
      rawMessage,
    };
  });
  return hasParents ? sortByCreation(nodes) : linkNodesByTime(nodes);
}

/** Parses an item of `conversations.json`, a saved API response, or a share. */
export function parseClaudeChat(json: JsonObject): ChatSnapshot | undefined {
  if (!("chat_messages" in json)) {
    if ("current_leaf_message_uuid" in json) throw createSavedListError("Claude");
    return undefined;
  }
  // A live read adds `share_id`. In a file, a share's id is its `uuid`.
  const shareId = asId(json.share_id);
  const [id, rawMessages] = [shareId ?? asId(json.uuid), json.chat_messages];
  if (!id) throw createUnreadableChatError("Claude", msg("sites.noChatId"));
  if (!Array.isArray(rawMessages) || !rawMessages.every(isObject))
    throw createUnreadableChatError("Claude", msg("sites.noMessageList"));
  if (rawMessages.length > 0 && !rawMessages.some(hasMessageFields))
    throw createUnreadableChatError("Claude", msg("sites.noSenders"));

  const hasParents = rawMessages.some((rawMessage) => asId(rawMessage.parent_message_uuid));
  const budget = Workspace.createBudget();
  const documentsByMessageId = new Map<string | null, Documents>();
  const messages = createMessageNodes(rawMessages, hasParents).map(({ id, parentId, time, rawMessage }) => {
    // A message's edits apply to the document versions after its parent.
    const workspace = new Workspace(documentsByMessageId.get(parentId), budget);
    const message = { id, parentId, createdAt: time, ...parseClaudeMessage(rawMessage, workspace) };
    documentsByMessageId.set(id, workspace.documents);
    return message;
  });

  const currentId = json.current_leaf_message_uuid === ROOT_UUID ? undefined : asId(json.current_leaf_message_uuid);
  const createdAt = asTime(json.created_at) ?? messages[0]?.createdAt;
  const chat: Chat = {
    id: shareId ? SHARE_PREFIX + shareId : id,
    title: normalizeTitle(asNonEmptyString(json.name) ?? json.snapshot_name),
    updatedAt: parseUpdateTime(json.updated_at, messages, createdAt),
    pinned: json.is_starred === true,
    site: "claude",
    url: `https://claude.ai/${shareId || "snapshot_name" in json ? "share" : "chat"}/${encodeURIComponent(id.toWellFormed())}`,
    createdAt,
    messages,
    currentId,
    gaps: findIncompleteReasons({ messages, currentId }),
  };
  const hasBlocks = rawMessages.some((rawMessage) => asArray(rawMessage.content).length > 0);
  return { chat, fidelity: 1 + Number(hasBlocks) + 2 * Number(hasParents), lossy: !currentId };
}
