import { crc32 } from "node:zlib";
import { type Msg, msg } from "../../i18n/msg.ts";
import { findIncompleteReasons } from "../../model/branches.ts";
import { type Chat, type ChatSummary, getMessageText, type Message, SHARE_PREFIX } from "../../model/chat.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { DswebError } from "../../shared/errors.ts";
import { asId, asNonEmptyString, asObject, asObjects, asTime, isObject, type JsonObject } from "../../shared/json.ts";
import { createUnreadableChatError } from "../siteParser.ts";
import { deriveTitle, normalizeTitle } from "../titles.ts";
import { hasKnownShape, isFlatMessage, parseDeepSeekMessage } from "./messages.ts";

export const SITE_ORIGIN = "https://chat.deepseek.com";

export function getDeepSeekChatUrl(id: string): string {
  return id.startsWith(SHARE_PREFIX)
    ? `${SITE_ORIGIN}/share/${encodeURIComponent(id.slice(SHARE_PREFIX.length))}`
    : `${SITE_ORIGIN}/a/chat/s/${encodeURIComponent(id.toWellFormed())}`;
}

const FIDELITY = { flat: 1, mapping: 2, version3: 3, live: 4 };
const SHARE_TITLE_LENGTH = 40;

interface MessageNode {
  id: string | undefined;
  parentId: string | undefined;
  raw: JsonObject;
}

const createFormatError = (cause: Msg): DswebError => createUnreadableChatError("DeepSeek", cause);

/** Parses a row of the chat list, or the header of a chat. */
export function parseDeepSeekSummary(raw: JsonObject): ChatSummary {
  const id = asId(raw.id);
  if (!id) throw createFormatError(msg("sites.noChatId"));
  return {
    site: "deepseek",
    id,
    title: normalizeTitle(raw.title),
    updatedAt: asTime(raw.updated_at) ?? asTime(raw.inserted_at) ?? 0,
    pinned: raw.pinned === true,
  };
}

function toMessages(nodes: MessageNode[]): Message[] {
  if (nodes.length > 0 && !nodes.some(({ raw }) => hasKnownShape(raw))) {
    throw createFormatError(msg("sites.noFragments"));
  }
  const messages = new Map<string, Message>();
  // Ids increase in creation order. Timestamps do not: a reply's is often earlier than its prompt's.
  for (const { id, parentId, raw } of nodes.sort((a, b) => Number(a.id) - Number(b.id) || 0)) {
    if (!id) throw createFormatError(msg("sites.noMessageId"));
    const expectedRole = messages.get(parentId ?? "")?.role === "user" ? "assistant" : "user";
    messages.set(id, parseDeepSeekMessage(raw, id, parentId ?? null, expectedRole));
  }
  return [...messages.values()];
}

function parseListNodes(list: unknown): MessageNode[] {
  if (!Array.isArray(list) || !list.every(isObject)) throw createFormatError(msg("sites.noMessageList"));
  if (list.length > 1 && !list.some((raw) => "parent_id" in raw)) throw createFormatError(msg("sites.noParents"));
  return list.map((raw) => ({ id: asId(raw.message_id ?? raw.id), parentId: asId(raw.parent_id || null), raw }));
}

function toChat(header: JsonObject, messages: Message[]): Chat {
  const summary = parseDeepSeekSummary(header);
  // In an empty chat, `current_message_id` is null, or 0 in an export.
  const currentId = asId(header.current_message_id || null);
  return {
    ...summary,
    site: "deepseek",
    url: getDeepSeekChatUrl(summary.id),
    createdAt: asTime(header.inserted_at),
    updatedAt: summary.updatedAt || (messages.at(-1)?.createdAt ?? 0),
    messages,
    currentId,
    gaps: findIncompleteReasons({ messages, currentId }),
  };
}

const hasSearch = ({ messages }: Chat): boolean =>
  messages.some(({ parts }) => parts.some((part) => part.type === "search"));

const getFidelity = (nodes: MessageNode[]): number =>
  nodes.some(({ raw }) => isFlatMessage(raw)) ? FIDELITY.flat : FIDELITY.live;

/** Parses the `biz_data` of `history_messages`. */
export function parseDeepSeekHistory(data: JsonObject): ChatSnapshot {
  const nodes = parseListNodes(data.chat_messages);
  const chat = toChat(asObject(data.chat_session), toMessages(nodes));
  if (nodes.length === 0 && (chat.currentId || data.cache_control === "MERGE")) {
    const problem = data.cache_control === "MERGE" ? msg("deepseek.cacheUpdate") : msg("deepseek.noMessages");
    throw new DswebError("input", problem, msg("deepseek.noMessagesFix"));
  }
  return { chat, fidelity: getFidelity(nodes), lossy: false };
}

/** Parses the `biz_data` of `share/content`. The response lacks the share's id, so a live read adds `share_id`. */
export function parseDeepSeekShare(data: JsonObject): ChatSnapshot {
  const nodes = parseListNodes(data.messages);
  // A share is one branch in order, and may begin in the middle of its chat.
  for (const [index, node] of nodes.entries()) node.parentId = nodes[index - 1]?.id;
  const messages = toMessages(nodes);
  const firstText = messages.map(getMessageText).find(Boolean) ?? "";
  const shareId = asNonEmptyString(data.share_id) ?? crc32(JSON.stringify(messages)).toString(16);
  const isPlaceholderTitle = /^(Shared Conversation|来自分享的对话)?$/i.test(asNonEmptyString(data.title) ?? "");
  const title = isPlaceholderTitle ? deriveTitle(firstText, SHARE_TITLE_LENGTH) : data.title;
  const chat = toChat({ id: SHARE_PREFIX + shareId, title, inserted_at: nodes[0]?.raw.inserted_at }, messages);
  chat.updatedAt = messages.at(-1)?.createdAt ?? chat.updatedAt;
  if (!data.share_id) chat.url = undefined;
  return { chat, fidelity: getFidelity(nodes), lossy: false };
}

/** Parses a file of `chat_sessions/` in a version 3 export. That format omits citation markers. */
export function parseVersion3Export(json: JsonObject): ChatSnapshot {
  const chat = toChat(json, toMessages(parseListNodes(json.messages)));
  return { chat, fidelity: FIDELITY.version3, lossy: hasSearch(chat) };
}

/** Parses an item of `conversations.json`. That format has no role, status, pin or current branch. */
export function parseMappingExport(json: JsonObject, mapping: JsonObject): ChatSnapshot {
  const nodes: MessageNode[] = [];
  for (const [id, node] of Object.entries(mapping)) {
    const { parent, message } = asObject(node);
    if (!isObject(message)) continue;
    const parentId = asId(parent);
    const parentNode = mapping[parentId ?? ""];
    const isRootChild = isObject(parentNode) ? !parentNode.message && !parentNode.parent : parentId === "root";
    nodes.push({ id, parentId: isRootChild ? undefined : parentId, raw: message });
  }
  const chat = toChat(json, toMessages(nodes));
  return { chat, fidelity: FIDELITY.mapping, lossy: true };
}

/** ChatGPT's export also has a `mapping`, with a different message format. */
export function isDeepSeekMapping(json: JsonObject, mapping: JsonObject): boolean {
  return (
    "inserted_at" in json || asObjects(Object.values(mapping)).some((node) => "fragments" in asObject(node.message))
  );
}
