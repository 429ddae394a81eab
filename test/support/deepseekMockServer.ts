// A mock server for chat.deepseek.com on loopback, including the API's known edge cases.
import { wrapInEnvelope } from "./deepseek.ts";
import { startMockServer } from "./mockServer.ts";

export const TOKEN = "k3Yq+Zr8/Tn0vLx5bWm2Hs7dPj4cFg9AeU1oIi6yNt+Qw3Rz8Xl0Vb5Mn2Kh7/Gd";
export const APP_VERSION = "2.9.3";
export const PATHS = {
  account: "/api/v0/users/current",
  list: "/api/v0/chat_session/fetch_page",
  chat: "/api/v0/chat/history_messages",
  share: "/api/v0/share/content",
};

export const createErrorResponse = (code, msg, data = null) => ({ body: { code, msg, data } });
const createBizErrorResponse = (biz_msg) => ({
  body: { code: 0, msg: "", data: { biz_code: 1, biz_msg, biz_data: null } },
});

/** The web app, which stores the token if `signsIn`. Like the real one, it creates a chat and registers a service worker. */
const renderAppPage = (signsIn) => `<!doctype html><title>DeepSeek</title><h1>Stand-in</h1><script type="module">
  localStorage.userToken ??= '{"value":null,"__version":"0"}';
  await fetch("/api/v0/client/settings", { headers: { "x-client-version": "${APP_VERSION}" } });
  await fetch("/api/v0/chat_session/create", { method: "POST" });
  await navigator.serviceWorker.register("/worker.js");
  await navigator.serviceWorker.ready;
  if (${signsIn}) localStorage.userToken = JSON.stringify({ value: "${TOKEN}", __version: "0" });
</script>`;
const SERVICE_WORKER_SCRIPT = `addEventListener("fetch", (event) => event.waitUntil(fetch("/api/v0/telemetry", { method: "POST" })));`;

const compareByRank = (a, b) => a.pinned - b.pinned || a.updated_at - b.updated_at;

function getListPage(site, query, hasClientHeaders) {
  const count = Number(query.count ?? 100);
  if (count < 2 || count > 100) return createBizErrorResponse("ILLEGAL_COUNT");
  const parseCursor = (side) =>
    hasClientHeaders && site.cursor !== "ignored" && query[`${side}_cursor.updated_at`] !== undefined
      ? { pinned: query[`${side}_cursor.pinned`] === "true", updated_at: Number(query[`${side}_cursor.updated_at`]) }
      : undefined;
  const [upperBound, lowerBound] = [parseCursor("lte"), parseCursor("gte")];
  let rows = site.chats
    .map(({ chat_session: { id, title, pinned, updated_at } }) => ({ id, title, pinned, updated_at }))
    .sort((a, b) => compareByRank(b, a));
  if (upperBound)
    rows = rows.filter(
      (row) =>
        compareByRank(row, upperBound) < 0 || (compareByRank(row, upperBound) === 0 && site.cursor !== "exclusive"),
    );
  else if (lowerBound) rows = rows.filter((row) => compareByRank(row, lowerBound) >= 0).reverse();
  else if (site.hidesPinned) rows = rows.filter((row) => !row.pinned);
  return { body: wrapInEnvelope({ chat_sessions: rows.slice(0, count), has_more: rows.length > count }) };
}

/** Converts a message to the flat format that the API returns when the `x-client-*` headers are missing. */
export function flattenMessage({ fragments, ...message }) {
  const findFragment = (...types) => fragments.find(({ type }) => types.includes(type));
  return {
    ...message,
    content: findFragment("REQUEST", "RESPONSE")?.content ?? "",
    thinking_content: findFragment("THINK")?.content ?? null,
    search_results: findFragment("SEARCH")?.results ?? null,
    files: findFragment("FILE")?.files ?? [],
  };
}

function handleRequest(site, { path, query, headers }) {
  const hasClientHeaders = headers["x-client-platform"] === "web" && Boolean(headers["x-client-version"]);
  if (path === "/worker.js") return { headers: { "content-type": "text/javascript" }, body: SERVICE_WORKER_SCRIPT };
  if (!Object.values(PATHS).includes(path))
    return { headers: { "content-type": "text/html" }, body: renderAppPage(site.signsIn) };
  if (path === PATHS.share) {
    const messages = site.shares[query.share_id];
    return messages
      ? { body: wrapInEnvelope({ title: "Shared Conversation", messages }) }
      : createBizErrorResponse("share does not exist");
  }
  if (!headers.authorization) return createErrorResponse(40002, "Missing Token");
  if (headers.authorization !== `Bearer ${site.token}`)
    return createErrorResponse(40003, "Authorization Failed (invalid token)");
  if (path === PATHS.account) return { body: wrapInEnvelope({ ...site.account, token: site.token, id_profile: null }) };
  if (path === PATHS.list) return getListPage(site, query, hasClientHeaders);
  const chat = site.chats.find(({ chat_session }) => chat_session.id === query.chat_session_id);
  if (!chat) return createBizErrorResponse("invalid chat session id");
  const messages = hasClientHeaders ? chat.chat_messages : chat.chat_messages.map(flattenMessage);
  return { body: wrapInEnvelope({ ...chat, chat_messages: messages, cache_reset_at: site.log.length }) };
}

/** Set `chats` to values of `createHistory()`. See `startMockServer` for `intercept` and `log`. */
export async function startDeepseekMockServer() {
  const createDefaults = () => ({
    chats: [],
    shares: {},
    token: TOKEN,
    account: { id: "account-1", email: "pl****r@example.com" },
    signsIn: true,
    cursor: "inclusive",
    hidesPinned: false,
  });
  return startMockServer({
    createDefaults,
    handleRequest,
    findRoute: ({ path }) => Object.keys(PATHS).find((name) => PATHS[name] === path),
  });
}
