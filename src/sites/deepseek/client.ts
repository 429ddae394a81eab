import { msg } from "../../i18n/msg.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { asId, asObject, asTime, isObject, type JsonObject } from "../../shared/json.ts";
import { toSingleLine } from "../../shared/text.ts";
import { formatLocalTime } from "../../shared/time.ts";
import { maskAccountLabel, type SiteApi, type SiteClient, type SiteResponse } from "../client/siteClient.ts";
import type { SiteError, SiteErrors } from "../client/siteErrors.ts";
import { findString } from "../fields.ts";
import { parseDeepSeekHistory, parseDeepSeekShare, SITE_ORIGIN } from "./chats.ts";
import { ChatListPaginator } from "./client/chatList.ts";

const VERSION_HEADER = "x-client-version";
/** The web app's version in November 2026. `login` records the current one. */
const KNOWN_APP_VERSION = "2.8.0";
const MAX_QUOTE_LENGTH = 200;

/** Most failures come with HTTP 200. Their numeric codes are stable, and their messages are not. */
function detectError({ route, status, json }: SiteResponse, errors: SiteErrors): SiteError | undefined {
  const { code, msg: siteMessage, data } = asObject(json);
  const { biz_code: bizCode, biz_msg: bizMessage, end_at: endAt } = asObject(data);
  if (code === 40303 || code === 40304) return errors.create("challenge");
  if (code === 40029) return errors.create("rate-limited");
  if (code === 40012) return errors.create("banned");
  const mutedUntil = asTime(endAt);
  if (code === 50006) return errors.create("muted", mutedUntil ? formatLocalTime(mutedUntil) : "");
  if (code === 40002) return errors.create("signed-out");
  if (code === 40003 || status === 403) return errors.create("login-expired");
  if (status !== 200) return undefined;
  if (bizCode === 1 && route === "chat") return errors.create("chat-not-found");
  if (bizCode === 1 && route === "share") return errors.create("share-not-found");
  const errorCode = code || bizCode;
  if (!errorCode) return undefined;
  const detail = findString(bizMessage, siteMessage);
  const quote = `${asId(errorCode) ?? "?"}${detail ? `: ${detail}` : ""}`;
  return errors.create("unknown-error-code", toSingleLine(maskSecrets(quote).text).slice(0, MAX_QUOTE_LENGTH));
}

/** Returns `data.biz_data` of a response. */
function unwrapPayload(json: unknown, errors: SiteErrors): JsonObject {
  const payload = asObject(asObject(json).data).biz_data;
  if (!isObject(payload)) throw errors.create("missing-field", "biz_data");
  return payload;
}

const getPayload = async (api: SiteApi, route: string, query: Record<string, string>): Promise<JsonObject> =>
  unwrapPayload(await api.get({ route, query }), api.errors);

export const client: SiteClient = {
  origin: SITE_ORIGIN,
  pace: { chatMs: 700, listMs: 700 / 3, mixedMs: 0 },
  accountRoute: "account",
  listRoutes: ["list"],
  versionHeader: VERSION_HEADER,
  // Without these headers the server returns flat messages, and ignores the list's cursor.
  getHeaders: (appVersion = KNOWN_APP_VERSION) => ({
    "x-client-platform": "web",
    [VERSION_HEADER]: appVersion,
    "x-client-bundle-id": "com.deepseek.chat",
    // `Intl.PluralRules` gives the locale without loading locale data. `DateTimeFormat` takes 15 ms.
    "x-client-locale": new Intl.PluralRules().resolvedOptions().locale.startsWith("zh") ? "zh_CN" : "en_US",
    "x-client-timezone-offset": String(-60 * new Date().getTimezoneOffset() || 0),
  }),
  // Unlike the other sites, DeepSeek is reachable from mainland China without a proxy.
  blockAdvice: msg("live.changeProxy"),
  detectError,
  parseAccount(json, errors) {
    const user = unwrapPayload(json, errors);
    const id = asId(user.id);
    if (!id) throw errors.create("missing-field", "id");
    const label = findString(user.email, user.mobile_number, asObject(user.id_profile).name) ?? id;
    return { id, label: maskAccountLabel(label) };
  },
  listChats: (api) => new ChatListPaginator((query) => getPayload(api, "list", query), api.errors).iterateListings(),
  downloadChat: (api, id) => getPayload(api, "chat", { chat_session_id: id }),
  downloadShare: (api, shareId) => getPayload(api, "share", { share_id: shareId }),
  parseChat: (json) => ("share_id" in json ? parseDeepSeekShare(json) : parseDeepSeekHistory(json)),
};
