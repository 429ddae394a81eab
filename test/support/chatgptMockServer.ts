// A mock server for chatgpt.com on loopback, including the API's known edge cases.
import { createAssistantMessage, createChatGptChat, createUserMessage, T0 } from "./chatgpt.ts";
import { createUuid } from "./deepseek.ts";
import {
  CLOUDFLARE_CHALLENGE,
  createCookieAppResponse,
  createRouteFinder,
  isHeadless,
  startMockServer,
} from "./mockServer.ts";

export const SESSION_TOKEN = "stand-in-session-token-Jd83Kq0ZxW5nTb7c";
export const ACCESS_TOKEN = "stand-in-access-token-Pv61Rs4YhM2gLe9a";

const ID_PATTERN = "[\\da-f-]{36}";
const PAGING_PARAMETERS = ["include_has_versions", "num_turns"];
const findRoute = createRouteFinder({
  session: ["/api/auth/session"],
  list: ["/backend-api/conversations", "offset", "limit", "order", "is_archived", "conversation_origin"],
  projects: ["/backend-api/gizmos/snorlax/sidebar", "conversations_per_gizmo", "limit", "cursor", "owned_only"],
  projectChats: ["/backend-api/gizmos/g-p-[\\w-]+/conversations", "cursor", "limit"],
  chat: [`/backend-api/conversation/${ID_PATTERN}`],
  pagedChat: [`/backend-api/conversations/${ID_PATTERN}`, ...PAGING_PARAMETERS],
  olderMessages: [`/backend-api/conversations/${ID_PATTERN}/messages`, "before", ...PAGING_PARAMETERS],
  share: [`/backend-api/share/${ID_PATTERN}`],
});

export const createChatgptError = (status, code) => ({ status, body: { detail: { code, can_retry: false } } });

/** Chat `n` is a minute older than chat `n - 1`. `gizmo_id`, `is_archived` and `conversation_origin` choose its list. */
export const createChatgptChat = (
  n,
  overrides = {},
  messages = [createUserMessage(`question ${n}`), createAssistantMessage(`answer ${n}`)],
) =>
  createChatGptChat(messages, {
    id: createUuid(n),
    title: `Chat ${n}`,
    update_time: T0 + 900_000 - 60 * n,
    ...overrides,
  });

const toIsoTime = (seconds) => new Date(seconds * 1000).toISOString().replace("Z", "000Z");

const toListRows = (chats) =>
  chats
    .toSorted((a, b) => b.update_time - a.update_time)
    .map(({ conversation_id: _id, ...chat }) => ({
      ...chat,
      create_time: toIsoTime(chat.create_time),
      update_time: toIsoTime(chat.update_time),
      mapping: null,
      current_node: null,
    }));

function getListPage(site, query) {
  const [offset, limit] = [Number(query.offset ?? 0), Number(query.limit ?? 20)];
  if (limit > 100) return { status: 422, body: { detail: [] } };
  if (query.conversation_origin && site.originFilter === "refused") return { status: 422, body: { detail: [] } };
  const rows = toListRows(site.chats).filter(
    (row) =>
      Boolean(row.is_archived) === (query.is_archived === "true") &&
      (site.originFilter !== "honoured" || (row.conversation_origin ?? undefined) === query.conversation_origin) &&
      (site.listsProjectChats || !row.gizmo_id),
  );
  // While more pages remain, `total` is only the end of this page plus one.
  const total = site.nullTotal ? null : Math.min(rows.length, offset + limit + 1);
  return { body: { items: rows.slice(offset, offset + limit), total, limit, offset } };
}

/** Returns the page of `items` at `cursor`, which is opaque except for the initial "0". */
function getCursorPage(items, { cursor = "0", limit = "5" }) {
  if (Number(limit) > 50) return { status: 422, body: { detail: [] } };
  const start = cursor === "0" ? 0 : Number(atob(cursor));
  const end = start + Number(limit);
  return { body: { items: items.slice(start, end), cursor: end < items.length ? btoa(String(end)) : null } };
}

/** Returns the four messages that end at index `before` (default: the newest), so consecutive pages overlap by one. */
function getMessagePage(chat, before) {
  const branch = [];
  for (let node = chat.mapping[chat.current_node]; node?.message; node = chat.mapping[node.parent])
    branch.unshift(node.message);
  const end = before ? Number(before) + 1 : branch.length;
  const start = Math.max(0, end - 4);
  const page_info = { has_previous_page: start > 0, start_cursor: String(start) };
  const { conversation_id, current_node } = chat;
  return { body: { conversation_id, current_node, messages: branch.slice(start, end), page_info } };
}

function getSessionResponse(site, { cookie }) {
  if (!cookie?.includes(`session-token=${site.sessionToken}`)) return { body: { WARNING_BANNER: "Do not share this" } };
  const { user, account, accessToken, sessionToken, sessionError: error } = site;
  return { body: { user, account, accessToken, sessionToken, error, expires: "2099-01-01T00:00:00.000Z" } };
}

function handleRequest(site, request) {
  const { route, path, query, headers } = request;
  if (isHeadless(request)) return CLOUDFLARE_CHALLENGE;
  if (!route) return createCookieAppResponse(site, `session-token=${SESSION_TOKEN}`);
  if (route === "session") return getSessionResponse(site, headers);
  const id = path.split("/")[3];
  if (route === "share") return site.shares[id] ? { body: site.shares[id] } : createChatgptError(404, "not_found");
  // An unauthenticated request gets no 401: lists are empty and chats are 404.
  if (!headers.authorization)
    return route === "list" ? { body: { items: [], total: 0 } } : createChatgptError(404, "conversation_inaccessible");
  if (headers.authorization !== `Bearer ${site.accessToken}`)
    return { status: 401, body: { error: { code: "token_expired" } } };
  if (route === "list") return getListPage(site, query);
  if (route === "projectChats")
    return getCursorPage(toListRows(site.chats.filter((chat) => chat.gizmo_id === id)), query);
  if (route === "projects") {
    const ids = [...new Set(site.chats.map((chat) => chat.gizmo_id).filter(Boolean))];
    const gizmos = ids.map((project) => ({ id: project, display: { name: "A project" } }));
    const items = gizmos.map((gizmo) => ({ gizmo: site.flatProjects ? gizmo : { gizmo } }));
    return getCursorPage(items, query);
  }
  const { id: _id, ...chat } = site.chats.find((candidate) => candidate.id === id) ?? {};
  if (!chat.mapping) return createChatgptError(404, "conversation_deleted");
  if (route !== "chat") return getMessagePage(chat, query.before);
  return site.getRequests("chat").length > site.chatRequestLimit
    ? { status: 429, body: { detail: "Too many" } }
    : { body: chat };
}

/** Set `chats` to values of `createChatgptChat()`. `originFilter` is "honoured", "ignored" or "refused". */
export function startChatgptMockServer() {
  const createDefaults = () => ({
    chats: [],
    shares: {},
    user: { id: "user-1", email: "planner@example.com", name: "Planner" },
    account: { id: createUuid(9000), planType: "plus" },
    sessionToken: SESSION_TOKEN,
    accessToken: ACCESS_TOKEN,
    sessionError: undefined,
    signsIn: true,
    originFilter: "honoured",
    listsProjectChats: false,
    flatProjects: false,
    nullTotal: false,
    chatRequestLimit: 200,
  });
  return startMockServer({ createDefaults, handleRequest, findRoute });
}
