// Qwen's site derives from Open WebUI. Both store a chat as `chat.history`, with `messages` by id and `currentId`.

import { hash } from "node:crypto";
import { msg } from "../i18n/msg.ts";
import { findIncompleteReasons } from "../model/branches.ts";
import { type Attachment, type Chat, getMessageText, type Message, type Part } from "../model/chat.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import {
  asId,
  asNonEmptyString,
  asNumber,
  asObject,
  asObjects,
  asTime,
  isObject,
  type JsonObject,
} from "../shared/json.ts";
import { sortByCreation } from "./creationOrder.ts";
import { findString, getNormalizedRole, hasAnswerPart, parseUpdateTime } from "./fields.ts";
import { joinPaths } from "./scrub.ts";
import { createUnreadableChatError, type SiteIdentity } from "./siteParser.ts";
import { normalizeTitle } from "./titles.ts";

export interface Dialect {
  getChatUrl?(id: string): string;
  parseReply(rawMessage: JsonObject): Pick<Message, "parts" | "status">;
}

const OWNER_FIELDS = ["user_id", "user", "created_by", "file.user_id", "file.created_by"];
const MESSAGE_PATHS = joinPaths(["files.*", "sources.*.source"], OWNER_FIELDS);
const BODY_PATHS = [
  ...joinPaths(["files.*"], OWNER_FIELDS),
  ...joinPaths(["history.messages.*", "messages.*"], MESSAGE_PATHS),
];

/** The fields that identify the account, and `share_id`, which grants access to the chat. */
export const HISTORY_TREE_PRIVATE_PATHS = ["user_id", "share_id", ...BODY_PATHS, ...joinPaths(["chat"], BODY_PATHS)];

/** An old Open WebUI export has the chat's fields at the top level. */
const getChatBody = (json: JsonObject): JsonObject => (isObject(json.chat) ? json.chat : json);

/** Returns the raw messages, or undefined if `json` has no history tree. An empty chat's `history` is `{}`. */
export function getHistoryMessages(json: JsonObject): JsonObject[] | undefined {
  const { history, messages: currentBranch } = getChatBody(json);
  if (!isObject(history) || !(isObject(json.chat) || "currentId" in history)) return undefined;
  const tree = Object.entries(asObject(history.messages)).map(([id, rawMessage]) => ({ id, ...asObject(rawMessage) }));
  return tree.length > 0 ? tree : asObjects(currentBranch);
}

/** An upload's URL is omitted: it grants access, or contains the whole file in base64. */
export function parseUploads({ files }: JsonObject): Attachment[] {
  return asObjects(files).map(({ name, size, type, file }) => ({
    type: "attachment",
    name: findString(name, asObject(file).filename) ?? (type === "image" ? "image" : "unnamed file"),
    size: asNumber(size),
    text: asNonEmptyString(asObject(asObject(file).data).content),
  }));
}

/** Returns the status of the reply `rawMessage` with its `parts`, to which a notice is appended if it has an `error`. */
export function addReplyStatus(rawMessage: JsonObject, parts: Part[]): Pick<Message, "parts" | "status"> {
  if (rawMessage.error) {
    const { content, details, detail, message, code } = asObject(rawMessage.error);
    const text = findString(rawMessage.error, content, details, detail, message, code);
    const status = /data_inspection_failed|content_filter/i.test(String(code)) ? "filtered" : "failed";
    return { status, parts: text ? [...parts, { type: "notice", text }] : parts };
  }
  if (rawMessage.is_stop === true) return { status: "unfinished", parts };
  return { status: rawMessage.done === false ? "generating" : hasAnswerPart(parts) ? "finished" : "unfinished", parts };
}

function toMessages(rawMessages: JsonObject[], site: SiteIdentity, { parseReply }: Dialect): Message[] {
  if (!rawMessages.every((rawMessage) => asId(rawMessage.id)))
    throw createUnreadableChatError(site.displayName, msg("sites.noMessageId"));
  const hasContent = (raw: JsonObject): boolean => "content" in raw || "content_list" in raw;
  if (rawMessages.length > 0 && !rawMessages.some((raw) => asNonEmptyString(raw.role) && hasContent(raw)))
    throw createUnreadableChatError(site.displayName, msg("sites.noSenders"));
  const nodes = rawMessages.map((rawMessage, index) => ({
    id: String(rawMessage.id),
    parentId: asId("parentId" in rawMessage ? rawMessage.parentId : rawMessages[index - 1]?.id) ?? null,
    time: asTime(rawMessage.timestamp),
    rawMessage,
  }));
  // System messages are omitted, so their children are linked to their parents.
  const parentIdBySystemId = new Map<string | null, string | null>();
  return sortByCreation(nodes).flatMap(({ id, parentId: rawParentId, time, rawMessage }): Message[] => {
    const parentId = parentIdBySystemId.has(rawParentId) ? (parentIdBySystemId.get(rawParentId) ?? null) : rawParentId;
    if (getNormalizedRole(rawMessage) === "system") {
      parentIdBySystemId.set(id, parentId);
      return [];
    }
    const header = { id, parentId, createdAt: time };
    if (getNormalizedRole(rawMessage) !== "user") return [{ ...header, role: "assistant", ...parseReply(rawMessage) }];
    const text = asNonEmptyString(rawMessage.content);
    const parts = text ? [...parseUploads(rawMessage), { type: "text", text } as const] : parseUploads(rawMessage);
    return [{ ...header, role: "user", status: "finished", parts }];
  });
}

/** Converters use the same message ids in every chat, so the first message's time and text are hashed too. */
const deriveChatId = (first: Message): string =>
  hash("sha256", JSON.stringify([first.id, first.createdAt, getMessageText(first)])).slice(0, 24);

export function parseHistoryTree(
  json: JsonObject,
  rawMessages: JsonObject[],
  site: SiteIdentity,
  dialect: Dialect,
): ChatSnapshot {
  const body = getChatBody(json);
  const history = asObject(body.history);
  const messages = toMessages(rawMessages, site, dialect);
  const siteChatId = asId(json.id) ?? asId(body.id);
  const id = siteChatId ?? (messages[0] && deriveChatId(messages[0]));
  if (!id) throw createUnreadableChatError(site.displayName, msg("sites.noChatId"));
  const currentId = asId(history.currentId) ?? asId(json.currentId);
  const { has_more_older: hasOlderPages, has_more_newer: hasNewerPages } = asObject(history.pagination);
  const incompleteReasons = hasOlderPages
    ? [msg("sites.earlierPagesMissing")]
    : findIncompleteReasons({ messages, currentId });
  if (hasNewerPages) incompleteReasons.push(msg("sites.laterPagesMissing"));
  const createdAt = asTime(json.created_at) ?? asTime(body.timestamp) ?? messages[0]?.createdAt;
  const chat: Chat = {
    site: site.id,
    id,
    title: normalizeTitle(asNonEmptyString(json.title) ?? body.title),
    url: siteChatId && dialect.getChatUrl?.(encodeURIComponent(siteChatId.toWellFormed())),
    createdAt,
    updatedAt: parseUpdateTime(json.updated_at, messages, createdAt),
    pinned: json.pinned === true,
    messages,
    currentId,
    gaps: incompleteReasons,
  };
  return { chat, fidelity: 1, lossy: false };
}
