import { msg } from "../../i18n/msg.ts";
import type { ChatSummary } from "../../model/chat.ts";
import { hasFailureReason } from "../../shared/errors.ts";
import { asNonEmptyString, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { isHtmlResponse } from "../client/responses.ts";
import type { SiteApi, SiteClient, SiteResponse } from "../client/siteClient.ts";
import { hasHttpStatus, isRequestScopedError, type SiteError, type SiteErrors } from "../client/siteErrors.ts";
import { parseChatGptChat } from "./chats.ts";
import { findRecentRow, listChatGptChats } from "./client/chatList.ts";
import { getAuthenticatedJson, parseSessionAccount } from "./client/session.ts";

const CHAT_ROUTES = ["chat", "pagedChat", "olderMessages"];
const PAGING = { include_has_versions: "true", num_turns: "20" };
const NO_ROUTE_STATUSES = [404, 405, 410];
/** After this many consecutive chats that only the paged route returns, the tree route is skipped until the count expires. */
const MAX_TREE_MISS_COUNT = 3;
const TREE_MISS_COUNT_KEY = "treeMissCount";

function detectError(response: SiteResponse, errors: SiteErrors): SiteError | undefined {
  const { route, status, json } = response;
  const { code } = asObject(asObject(json).detail);
  // Cloudflare's challenge page has been observed on the session route with HTTP 200 and no identifying header.
  if (status === 200 && isHtmlResponse(response)) return errors.create("challenge");
  if (route === "share") return status === 404 || status === 403 ? errors.create("share-not-found") : undefined;
  if (route === "session") return status === 403 ? errors.create("login-expired") : undefined;
  if (!CHAT_ROUTES.includes(route)) return undefined;
  if (code === "conversation_deleted") return errors.create("chat-deleted");
  if (code === "conversation_inaccessible") return errors.create("chat-inaccessible");
  return status === 404 ? errors.create("chat-not-found") : undefined;
}

/** Downloads a chat from the paged route, which returns only the current branch, newest page first. */
async function downloadPaged(api: SiteApi, id: string, summary: ChatSummary | undefined): Promise<JsonObject> {
  const newest = await getAuthenticatedJson(api, { route: "pagedChat", ids: { id }, query: PAGING });
  if (!Array.isArray(newest.messages)) throw api.errors.create("missing-field", "messages");
  const pages = [asObjects(newest.messages)];
  const seenIds = new Set(pages.flat().map((message) => message.id));
  let pageInfo = asObject(newest.page_info);
  while (pageInfo.has_previous_page === true && asNonEmptyString(pageInfo.start_cursor)) {
    const query = { before: String(pageInfo.start_cursor), ...PAGING };
    const page = await getAuthenticatedJson(api, { route: "olderMessages", ids: { id }, query });
    const unseen = asObjects(page.messages).filter((message) => !seenIds.has(message.id));
    // No older page has new messages. `pageInfo` keeps `has_previous_page`, so the parser reports an incomplete chat.
    if (unseen.length === 0 && asObject(page.page_info).has_previous_page !== false) break;
    for (const message of unseen) seenIds.add(message.id);
    pages.push(unseen);
    pageInfo = asObject(page.page_info);
  }
  // The paged response may lack the title and the update time, so they are taken from the list.
  const row = summary ?? (newest.title ? undefined : await findRecentRow(api, id));
  const header = row && { title: row.title, update_time: row.updatedAt / 1000 };
  return { conversation_id: id, ...header, ...newest, messages: pages.reverse().flat(), page_info: pageInfo };
}

/** The tree route always fails for some chats, and the site may remove it. */
const shouldUsePagedRoute = (error: unknown): boolean =>
  isRequestScopedError(error) &&
  !hasFailureReason(error, "chat-inaccessible", "chat-deleted") &&
  (hasFailureReason(error, "server-error") || hasHttpStatus(error, NO_ROUTE_STATUSES));

async function downloadChat(api: SiteApi, id: string, summary: ChatSummary | undefined): Promise<JsonObject> {
  // A route that the profile records as missing gets one request, to detect that it is available again.
  const missCount =
    api.cache.get<number>(TREE_MISS_COUNT_KEY) ?? (api.isRouteMissing("chat") ? MAX_TREE_MISS_COUNT - 1 : 0);
  let treeError: unknown;
  if (missCount < MAX_TREE_MISS_COUNT) {
    try {
      const tree = await getAuthenticatedJson(api, { route: "chat", ids: { id } });
      api.cache.set(TREE_MISS_COUNT_KEY, 0);
      api.setRouteMissing("chat", false);
      return tree;
    } catch (error) {
      if (!shouldUsePagedRoute(error)) throw error;
      treeError = error;
    }
  }
  // After a sign-out every chat returns 404, so the login is checked first.
  if (hasHttpStatus(treeError, [404])) await api.refreshAccountJson();
  const paged = await downloadPaged(api, id, summary).catch(async (error: unknown) => {
    if (!hasFailureReason(error, "chat-not-found")) throw error;
    if (!treeError) await api.refreshAccountJson();
    throw treeError ?? error;
  });
  if (hasHttpStatus(treeError, NO_ROUTE_STATUSES)) {
    api.cache.set(TREE_MISS_COUNT_KEY, missCount + 1);
    if (missCount + 1 === MAX_TREE_MISS_COUNT) api.setRouteMissing("chat", true);
  }
  api.reportCaveat(msg("live.currentBranchOnly", api.errors.siteName, id));
  return paged;
}

export const client: SiteClient = {
  origin: "https://chatgpt.com",
  pace: { chatMs: 2000, listMs: 1000, mixedMs: 1000 },
  accountRoute: "session",
  listRoutes: ["list", "projects", "projectChats"],
  // The site allows about 200 reads, then one per minute. An exhausted quota also blocks the user's own access.
  syncLimit: 150,
  improvementLimit: 10,
  needsWindow: true,
  detectError,
  parseAccount: parseSessionAccount,
  listChats: listChatGptChats,
  downloadChat,
  downloadShare: async (api, id) => asObject(await api.get({ route: "share", ids: { id } })),
  parseChat: parseChatGptChat,
};
