import { crc32 } from "node:zlib";
import { msg } from "../../i18n/msg.ts";
import { findIncompleteReasons } from "../../model/branches.ts";
import { type Chat, type Message, SHARE_PREFIX } from "../../model/chat.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { attachFiles } from "../../model/unattachedFiles.ts";
import { asId, asNonEmptyString, asObject, asObjects, asTime, isObject, type JsonObject } from "../../shared/json.ts";
import { findString, parseUpdateTime } from "../fields.ts";
import { createSavedListError, createUnreadableChatError } from "../siteParser.ts";
import { normalizeTitle } from "../titles.ts";
import { createAssetAttachment } from "./content.ts";
import { findGeneratedFiles } from "./library.ts";
import { type MappingNode, parseMessageTree } from "./tree.ts";

/** A slim export has no tool messages, and a share has their output redacted. */
const FIDELITY = { slim: 1, share: 2, full: 3 };
/** Some exports use this parent id without a node for it. */
const IMPLICIT_ROOT = "client-created-root";

function toNode(id: string, parent: unknown, message: unknown): MappingNode {
  const rawMessage = isObject(message) ? message : undefined;
  const parentId = parent === IMPLICIT_ROOT ? null : (asId(parent) ?? null);
  return { id, parentId, time: asTime(rawMessage?.create_time), rawMessage };
}

const parseMappingNodes = (mapping: JsonObject): MappingNode[] =>
  Object.entries(mapping).map(([id, node]) => toNode(id, asObject(node).parent, asObject(node).message));

/** Parses the ordered messages of one branch, from a paged response or a share's `linear_conversation`. */
function parseListNodes(list: unknown): MappingNode[] {
  const nodes: MappingNode[] = [];
  for (const item of asObjects(list)) {
    nodes.push(toNode(asId(item.id) ?? `${nodes.length}`, nodes.at(-1)?.id, "author" in item ? item : item.message));
  }
  return nodes;
}

/** A live read adds `share_id`. A share in a file has its id only in a URL or as the conversation id. */
function getShareId(json: JsonObject): string | undefined {
  const linkedId = /\/share\/([\w-]+)/.exec(asNonEmptyString(json.continue_conversation_url) ?? "")?.[1];
  const ownId = "linear_conversation" in json ? asId(json.conversation_id ?? json.id) : undefined;
  return asId(json.share_id) ?? linkedId ?? ownId;
}

const isGroupChat = (json: JsonObject): boolean => "assistant_name" in json && !("mapping" in json);

/** Parses an item of `group_chats.json`. It has one branch, and every member gets the role `user`. */
function parseGroupChat(json: JsonObject): ChatSnapshot {
  const [id, rawMessages] = [asId(json.id), asObjects(json.messages)];
  if (!id) throw createUnreadableChatError("ChatGPT", msg("sites.noChatId"));
  if (!Array.isArray(json.messages)) throw createUnreadableChatError("ChatGPT", msg("sites.noMessageList"));
  if (!rawMessages.every((rawMessage) => asNonEmptyString(rawMessage.role) && "text" in rawMessage)) {
    throw createUnreadableChatError("ChatGPT", msg("sites.noSenders"));
  }
  const messages: Message[] = [];
  for (const rawMessage of rawMessages.filter(({ role }) => role !== "system")) {
    const text = asNonEmptyString(rawMessage.text);
    const files = asObjects(rawMessage.attachments).map((file) =>
      createAssetAttachment(file.target_id ?? file.id, findString(file.name, file.title) ?? "unnamed file", file.size),
    );
    messages.push({
      id: asId(rawMessage.id) ?? `${messages.length}`,
      parentId: messages.at(-1)?.id ?? null,
      role: rawMessage.role === "assistant" ? "assistant" : "user",
      status: "finished",
      createdAt: asTime(rawMessage.created_at),
      parts: text ? [...files, { type: "text", text }] : files,
    });
  }
  const createdAt = asTime(json.created_at);
  const chat: Chat = {
    site: "chatgpt",
    id,
    title: normalizeTitle(json.name),
    createdAt,
    updatedAt: parseUpdateTime(json.updated_at, messages, createdAt),
    pinned: false,
    messages,
    gaps: [],
  };
  return { chat, fidelity: 1, lossy: false };
}

export function parseChatGptChat(json: JsonObject): ChatSnapshot | undefined {
  if (isGroupChat(json)) return parseGroupChat(json);
  if (Array.isArray(json.items) && "total" in json && "offset" in json) throw createSavedListError("ChatGPT");
  const mapping = isObject(json.mapping) ? json.mapping : undefined;
  const list = json.linear_conversation ?? json.messages;
  const nodes = mapping ? parseMappingNodes(mapping) : parseListNodes(list);
  if (!nodes.some(({ rawMessage }) => isObject(rawMessage?.author) && isObject(rawMessage.content))) {
    if (!("current_node" in json || "create_time" in json)) return undefined;
    if (!mapping) throw createUnreadableChatError("ChatGPT", msg("sites.noMapping"));
    if (nodes.some(({ rawMessage }) => rawMessage)) throw createUnreadableChatError("ChatGPT", msg("sites.noAuthors"));
  }

  const id = asId(json.conversation_id) ?? asId(json.id);
  const baseTree = parseMessageTree(nodes, asId(json.current_node));
  const files = findGeneratedFiles(json.library_files, id);
  const { messages, currentId } = attachFiles(baseTree, files);
  const incompleteReasons = findIncompleteReasons(baseTree);
  if (asObject(json.page_info).has_previous_page === true) incompleteReasons.push(msg("sites.earlierPagesMissing"));
  if (json.context_truncation_continuation) incompleteReasons.push(msg("chatgpt.continuesElsewhere"));
  const createdAt = asTime(json.create_time) ?? messages[0]?.createdAt;
  const shareId = getShareId(json);
  const isShare = shareId !== undefined || "linear_conversation" in json;
  const urlId = shareId ?? id;
  const isSlim = !mapping || !nodes.some((node) => "children" in asObject(mapping[node.id]));
  const chat: Chat = {
    id: json.share_id
      ? SHARE_PREFIX + shareId
      : (id ?? `chatgpt-${crc32(JSON.stringify([createdAt, messages[0]])).toString(16)}`),
    title: normalizeTitle(json.title),
    updatedAt: parseUpdateTime(json.update_time, messages, createdAt),
    pinned: json.is_starred === true || Boolean(json.pinned_time),
    site: "chatgpt",
    url: urlId && `https://chatgpt.com/${isShare ? "share" : "c"}/${encodeURIComponent(urlId.toWellFormed())}`,
    createdAt,
    messages,
    currentId,
    gaps: incompleteReasons,
  };
  const format = isSlim ? "slim" : isShare ? "share" : "full";
  return { chat, fidelity: FIDELITY[format], lossy: format !== "full", unattached: { files, baseTree } };
}
