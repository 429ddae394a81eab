import { type Msg, msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { asNonEmptyString, asObjects, type JsonObject } from "../../shared/json.ts";
import { toSingleLine } from "../../shared/text.ts";
import { joinPaths, removePaths } from "../scrub.ts";
import type { SiteParser } from "../siteParser.ts";
import { parseClaudeChat } from "./chats.ts";

const FILE_PATHS = ["chat_messages.*.files.*", "chat_messages.*.files_v2.*"];
/** These URLs contain the id of the user's organisation. */
const URL_FIELDS = ["preview_url", "thumbnail_url", "preview_asset", "thumbnail_asset", "document_asset.url"];
const PRIVATE_PATHS = ["account", "creator", ...joinPaths(FILE_PATHS, URL_FIELDS)];

/** Strips `.zip` and ` (1)`: a zip may be extracted to a directory, or numbered after a second download. */
const getZipStem = (name: string): string => name.toLowerCase().replace(/( ?\(\d+\))?(\.zip)?$/, "");

/**
 * Reports the zips in `data_files` that `siblingNames` lacks. Their URLs grant access, and are never printed or
 * requested.
 */
function checkManifest(json: JsonObject, siblingNames: string[]): Msg[] | undefined {
  if (!Array.isArray(json.data_files)) return undefined;
  const expected = asObjects(json.data_files)
    .map(({ filename }) =>
      toSingleLine(/[^/\\?]*(?=\?|$)/.exec(asNonEmptyString(filename)?.slice(0, 500) ?? "")?.[0] ?? ""),
    )
    .filter((name) => /^conversations\b/i.test(name));
  const present = new Set(siblingNames.map(getZipStem));
  const missing = expected.filter((name) => !present.has(getZipStem(name)));
  // Each extracted zip yields one file with this name.
  const extractedCount = siblingNames.filter((name) => name === "conversations.json").length;
  if (missing.length === expected.length && extractedCount === 0) {
    const problem = expected.length > 0 ? msg("claude.manifestAlone", missing.join(", ")) : msg("claude.manifestEmpty");
    throw new DswebError("input", problem, msg("claude.manifestFix"));
  }
  if (extractedCount >= expected.length) return [];
  return missing.map((name) => msg("claude.zipMissing", name));
}

export const claudeParser: SiteParser = {
  chatFiles: /(^|\/)(conversations\.json|conversations-\d+( ?\(\d+\))?\.zip)$/i,
  otherFiles: new RegExp(
    `(^|/)(${[
      "(users|projects|memories|login_history)\\.json",
      "projects/[\\da-f-]{36}\\.json",
      "(design_chats|artifacts/[^/]+)/.*",
      "(projects|frames|light_metadata|memories|design_chats|feedback)-\\d+( ?\\(\\d+\\))?(\\.zip|/.*)",
    ].join("|")})$`,
    "i",
  ),
  scrub: (json) => removePaths(json, PRIVATE_PATHS),
  parseChat: parseClaudeChat,
  checkManifest,
};
