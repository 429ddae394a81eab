import { type Msg, msg } from "../../i18n/msg.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { DswebError } from "../../shared/errors.ts";
import { asObject, asObjects, isObject, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import { joinPaths, removePaths } from "../scrub.ts";
import { createSavedFailureError, createSavedListError, type SiteParser } from "../siteParser.ts";
import {
  isDeepSeekMapping,
  parseDeepSeekHistory,
  parseDeepSeekShare,
  parseMappingExport,
  parseVersion3Export,
} from "./chats.ts";
import { parseSavedPageJson } from "./savedPage/page.ts";

const MESSAGE_PATHS = ["chat_messages.*", "messages.*", "mapping.*.message"];
/** These values grant access to the upload or the page. */
const SIGNATURE_FIELDS = [
  "files.*.signed_path",
  "fragments.*.files.*.signed_path",
  "fragments.*.results.*.signature",
  "fragments.*.result.signature",
];
/** `cache_reset_at` is the time of the request, and would make every read of an unchanged chat a different file. */
const CHAT_PATHS = ["token", "cache_reset_at", ...joinPaths(MESSAGE_PATHS, SIGNATURE_FIELDS)];
/** A saved API response has the chat under `data.biz_data`. */
const PRIVATE_PATHS = [...CHAT_PATHS, ...joinPaths(["data.biz_data"], CHAT_PATHS)];

const EXPORT_VERSION = 3;

function parseSavedResponse(response: JsonObject): ChatSnapshot | undefined {
  const data = asObject(response.data);
  if (isObject(data.biz_data)) return parseDeepSeekChat(data.biz_data);
  const reason = findString(data.biz_msg, response.msg) ?? `code ${data.biz_code ?? response.code}`;
  throw createSavedFailureError("DeepSeek", reason);
}

function parseDeepSeekChat(json: JsonObject): ChatSnapshot | undefined {
  if (isObject(json.mapping))
    return isDeepSeekMapping(json, json.mapping) ? parseMappingExport(json, json.mapping) : undefined;
  if ("deepseek_saved_page" in json) return parseSavedPageJson(json);
  if ("code" in json && "data" in json) return parseSavedResponse(json);
  if ("chat_session" in json) return parseDeepSeekHistory(json);
  if ("chat_sessions" in json) throw createSavedListError("DeepSeek");
  if (!Array.isArray(json.messages)) return undefined;
  if ("message_id" in asObject(json.messages[0])) return parseDeepSeekShare(json);
  return "current_message_id" in json || "inserted_at" in json ? parseVersion3Export(json) : undefined;
}

function checkManifest({ export_format_version: version }: JsonObject): Msg[] | undefined {
  if (version === undefined) return undefined;
  if (Number(version) === EXPORT_VERSION) return [];
  throw new DswebError("input", msg("deepseek.exportVersion", String(version), EXPORT_VERSION), msg("files.update"));
}

async function convertSavedPage(html: string, savedAt: number): Promise<JsonObject | undefined> {
  if (!/ds-markdown|ds-message|fbb737a4|DeepSeek/.test(html)) return undefined;
  return (await import("./savedPage/readPage.ts")).readSavedPage(html, savedAt);
}

export const deepseekParser: SiteParser = {
  chatFiles: /(^|\/)(conversations(-\d+)?|chat_sessions\/[^/]+)\.json$/i,
  otherFiles: /(^|\/)(user\.json|chat_session_index\.json|chat_sessions\/[^/]+\/.*)$/i,
  index: {
    file: /(^|\/)chat_session_index\.json$/,
    listChatFiles: (json) =>
      asObjects(json).flatMap((row) => (row.message_count === 0 ? [] : `chat_sessions/${row.id}.json`)),
  },
  scrub: (json) => removePaths(json, PRIVATE_PATHS),
  parseChat: parseDeepSeekChat,
  checkManifest,
  convertSavedPage,
};
