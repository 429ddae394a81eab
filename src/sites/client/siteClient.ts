import type { RouteCall, RouteResponse } from "../../browser/fetchAllowedRoute.ts";
import type { Msg } from "../../i18n/msg.ts";
import type { ChatSummary, Listing } from "../../model/chat.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import type { JsonObject } from "../../shared/json.ts";
import { toSingleLine } from "../../shared/text.ts";
import type { SiteIdentity } from "../siteParser.ts";
import type { ExpiringCache } from "./expiringCache.ts";
import type { SiteError, SiteErrorProfile, SiteErrors } from "./siteErrors.ts";

export interface Account {
  id: string;
  /** Other ids under which this account may have been recorded, if the site has no single account id. */
  otherIds?: string[];
  /** `id` identifies a team, so other users may have the same one. */
  isShared?: boolean;
  /** A masked email address, phone number or name. */
  label: string;
}

/** Keeps the first one or two characters and the domain of `text`. A label that the site has masked is unchanged. */
export function maskAccountLabel(text: string): string {
  const label = toSingleLine(text);
  if (label.includes("*")) return label;
  const [name = "", domain] = label.split("@");
  return `${[...name].slice(0, name.length > 3 ? 2 : 1).join("")}****${domain ? `@${domain}` : ""}`;
}

/** The minimum interval between the starts of two requests, in milliseconds. */
interface Pace {
  /** Between two chats. `DSWEB_DELAY_MS` replaces it, and scales the other two with it. */
  chatMs: number;
  /** Between two pages of a list. */
  listMs: number;
  /** Between a page of a list and a chat. */
  mixedMs: number;
}

/** `json` is the parsed `body`, or undefined if that is not JSON. */
export interface SiteResponse extends RouteResponse {
  json: unknown;
}

/** The services that a site's client uses. Requests are paced, and transient failures are retried. */
export interface SiteApi {
  errors: SiteErrors;
  cache: ExpiringCache;
  /** Returns the JSON of a successful response. Otherwise throws a `SiteError`. */
  get(call: RouteCall): Promise<unknown>;
  /** Returns the JSON of the account route, which is cached between consecutive requests. */
  getAccountJson(): Promise<unknown>;
  /** Requests the account route again, to distinguish an expired login from another failure. */
  refreshAccountJson(): Promise<unknown>;
  /** Whether this run or an earlier one has recorded that the site no longer has `route`. */
  isRouteMissing(route: string): boolean;
  setRouteMissing(route: string, isMissing: boolean): void;
  /** Reports a restriction by the site that is not a failure, such as a chat returned with only one branch. */
  reportCaveat(text: Msg): void;
}

/** A site's registry entry, combined with the client that the entry loads. */
export interface LiveSite extends SiteIdentity, SiteClient {
  /** The site refuses a login from an automated browser, so `login` always opens an unautomated window. */
  needsUnautomatedLogin: boolean;
}

/** The `client` export of a site's `client.ts`. Its routes and their authentication are in `readonly.guard.json`. */
export interface SiteClient extends Omit<SiteErrorProfile, "displayName"> {
  origin: string;
  pace: Pace;
  /** The route that identifies the signed-in account. */
  accountRoute: string;
  /** The routes that are paced as lists. All others are paced as chats. */
  listRoutes: string[];
  /** The maximum number of chat requests in one sync, for a site with a small quota. If set, a rate limit is not retried. */
  syncLimit?: number;
  /** The maximum number of up-to-date chats that one sync reads again because their snapshots are lossy. */
  improvementLimit?: number;
  /** The site challenges every headless browser, so reads always use a window. */
  needsWindow?: boolean;
  /** The request header with the web app's version. `login` records its value, if the window is automated. */
  versionHeader?: string;
  /** Returns the headers for every request. `appVersion` is the version that `login` last recorded. */
  getHeaders?(appVersion: string | undefined): Record<string, string>;
  /** Detects a site-specific failure in `response`. `parseResponse` handles firewalls and standard HTTP statuses. */
  detectError(response: SiteResponse, errors: SiteErrors): SiteError | undefined;
  parseAccount(json: unknown, errors: SiteErrors): Account;
  /**
   * Yields at least one listing, each a superset of the previous one. Lists that are unread at `deadline` (epoch
   * milliseconds) may make the listing incomplete.
   */
  listChats(api: SiteApi, deadline?: number): AsyncIterable<Listing>;
  /** Returns the JSON of chat `id`. `summary` is its row in the latest listing, if any. */
  downloadChat(api: SiteApi, id: string, summary: ChatSummary | undefined): Promise<JsonObject>;
  downloadShare(api: SiteApi, shareId: string): Promise<JsonObject>;
  /** Parses the result of `downloadChat` or `downloadShare`. Returns undefined if `json` is not a chat. */
  parseChat(json: JsonObject): ChatSnapshot | undefined;
}
