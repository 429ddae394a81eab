import { msg } from "../i18n/msg.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { DswebError } from "../shared/errors.ts";
import { isObject, type JsonObject } from "../shared/json.ts";
import { SITES } from "./registry.ts";
import { repairTruncatedTitle } from "./titles.ts";

/** Parses the JSON of one chat, in any site's format. Returns undefined if no parser recognizes it. */
export function tryParseSnapshot(json: JsonObject): ChatSnapshot | undefined {
  for (const site of SITES) {
    const snapshot = site.parser.parseChat(json, site);
    if (!snapshot) continue;
    repairTruncatedTitle(snapshot.chat);
    return snapshot;
  }
  return undefined;
}

export function parseSnapshot(json: unknown): ChatSnapshot {
  const snapshot = isObject(json) ? tryParseSnapshot(json) : undefined;
  if (snapshot) return snapshot;
  throw new DswebError("input", msg("files.unknownFormat"), msg("files.messageListForm"));
}
