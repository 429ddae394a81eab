import { type Msg, msg } from "../i18n/msg.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { DswebError } from "../shared/errors.ts";
import type { JsonObject } from "../shared/json.ts";
import { toSingleLine } from "../shared/text.ts";

export interface SiteIdentity {
  /** The value of `Chat.site`, the name of the site's directory, and the key of its block in the rule file. */
  id: string;
  displayName: string;
}

/** By chat id: the fields from another file of the export to add to that chat's JSON. */
export type ExtraFields = ReadonlyMap<unknown, JsonObject>;

/** Recognizes and parses the files of one site. */
export interface SiteParser {
  /** Matches the paths, with forward slashes, of the chat files and nested zips in a zip or directory. */
  chatFiles?: RegExp;
  /** Matches the paths that are not searched for chats, because they contain personal data or no chats. */
  otherFiles?: RegExp;
  /** A file that lists the export's chat files, by paths relative to its directory. */
  index?: { file: RegExp; listChatFiles(json: unknown): string[] };
  /** A file with extra fields for the chats in its directory. */
  sideFile?: { name: string; read(json: unknown): ExtraFields };
  /** Removes, in place, the fields that grant access or identify the account. Returns whether there were any. */
  scrub(json: JsonObject): boolean;
  /** Returns undefined if `json` is not this site's. Throws a `DswebError` if it is this site's but invalid. */
  parseChat(json: JsonObject, site: SiteIdentity): ChatSnapshot | undefined;
  /**
   * Checks an export's `manifest*.json` against the base names of its sibling files. Returns a message for each missing
   * file, or undefined if the manifest is not this site's. Throws if the export cannot be read.
   */
  checkManifest?(json: JsonObject, siblingNames: string[]): Msg[] | undefined;
  /** Converts a page saved from a browser to JSON for `parseChat`. Returns undefined if the page is not this site's. */
  convertSavedPage?(html: string, savedAt: number): Promise<JsonObject | undefined>;
  /** An export's HTML viewer, which duplicates its chats. `headerPattern` matches its start, and the error rejects it. */
  viewerPage?: { headerPattern: RegExp; createError(): DswebError };
}

export const createUnreadableChatError = (site: string, cause: Msg): DswebError =>
  new DswebError("input", msg("sites.unreadableChat", site, cause), msg("sites.formatChanged", site));

export const createSavedFailureError = (site: string, reason: string): DswebError =>
  new DswebError("input", msg("sites.savedError", site, toSingleLine(reason)), msg("sites.saveAgain"));

export const createSavedListError = (site: string): DswebError =>
  new DswebError("input", msg("sites.chatList", site), msg("sites.chatListFix"));
