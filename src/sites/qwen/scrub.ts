import { asObject, isObject, type JsonObject } from "../../shared/json.ts";
import { HISTORY_TREE_PRIVATE_PATHS } from "../historyTree.ts";
import { removePaths } from "../scrub.ts";

/** The URL of an upload or a generated image ends in an access key that never expires. */
const ACCESS_KEY = /(https?:\/\/[\w.-]{0,60}(?:qwen|aliyuncs)[^\s"'?)]{0,500})\?key=[\w.%=-]+/g;

export const stripAccessKeys = (text: string): string =>
  text.includes("?key=") ? text.replace(ACCESS_KEY, "$1") : text;

/** Mutates `object`, and returns whether it changed. In file lists and media blocks, URLs of any host lose their query. */
function removeNestedAccessKeys(object: JsonObject, isFileList: boolean): boolean {
  const isFile = isFileList || /^(image|video)_/.test(String(object.phase));
  let changed = false;
  for (const [key, value] of Object.entries(object)) {
    if (typeof value === "string" && value.includes("key=")) {
      object[key] = isFile && /^https?:\S+$/.test(value) ? value.replace(/\?.*/, "") : stripAccessKeys(value);
      changed ||= object[key] !== value;
    } else if (typeof value === "object" && value !== null) {
      changed = removeNestedAccessKeys(value as JsonObject, isFile || key === "files") || changed;
    }
  }
  return changed;
}

export function scrubQwenJson(json: JsonObject): boolean {
  // A recorded request has the response under `body`. Its other fields may contain the login, and are deleted.
  const requestKeys = isObject(json.body) ? Object.keys(json).filter((key) => key !== "body") : [];
  for (const key of requestKeys) delete json[key];
  const chat = asObject(json.body).data ?? json.data ?? json;
  return [
    removePaths(chat, HISTORY_TREE_PRIVATE_PATHS),
    removeNestedAccessKeys(json, false),
    requestKeys.length > 0,
  ].includes(true);
}
