import type { ChatSnapshot } from "../../model/snapshot.ts";
import { asNonEmptyString, asObject, isObject, type JsonObject } from "../../shared/json.ts";
import { type Dialect, getHistoryMessages, parseHistoryTree } from "../historyTree.ts";
import { createSavedFailureError, createSavedListError, type SiteIdentity, type SiteParser } from "../siteParser.ts";
import { parseQwenReply } from "./reply.ts";
import { scrubQwenJson } from "./scrub.ts";

const DIALECT: Dialect = {
  getChatUrl: (id) => `https://chat.qwen.ai/c/${id}`,
  parseReply: parseQwenReply,
};

/** Distinguishes Qwen from Open WebUI, which has the same message tree but neither of these fields. */
const hasQwenFields = (json: JsonObject): boolean => "chat_type" in json || "content_list" in json;

/** Parses a chat from an export, or a saved API response: `{success, data}`, alone or as a recording's `body`. */
function parseQwenChat(json: JsonObject, site: SiteIdentity): ChatSnapshot | undefined {
  const response = isObject(json.body) ? json.body : json;
  const isResponse = "success" in response && "request_id" in response;
  // Other sites use `{success, data}` too, so without `request_id` the chat's own fields must identify the site.
  const chat = isResponse || (response.success === true && isObject(response.data)) ? asObject(response.data) : json;
  if (isResponse && response.success === false)
    throw createSavedFailureError(site.displayName, asNonEmptyString(chat.details) ?? String(chat.code));
  const rawMessages = getHistoryMessages(chat);
  if (rawMessages)
    return isResponse || hasQwenFields(chat) || rawMessages.some(hasQwenFields)
      ? parseHistoryTree(chat, rawMessages, site, DIALECT)
      : undefined;
  if ("chat_type" in chat && "title" in chat && !chat.chat && !chat.messages)
    throw createSavedListError(site.displayName);
  return undefined;
}

export const qwenParser: SiteParser = {
  chatFiles: /(^|\/)chat-export-\d+( ?\(\d+\))?\.json$/i,
  scrub: scrubQwenJson,
  parseChat: parseQwenChat,
};
