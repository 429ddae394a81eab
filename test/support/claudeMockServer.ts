// A mock server for claude.ai on loopback, including the API's known edge cases.
import { createClaudeChat, createClaudeReply, createHumanMessage, toTimestamp } from "./claude.ts";
import { createUuid } from "./deepseek.ts";
import { createCookieAppResponse, createRouteFinder, startMockServer } from "./mockServer.ts";

export const SESSION_KEY = "stand-in-session-key-7Hq2xV9mPz4LwB8d";
export const ORGS = { api: createUuid(9000), team: createUuid(9001), personal: createUuid(9002) };

const ID_PATTERN = "[\\da-f-]{36}";
const RENDERING_PARAMETERS = ["rendering_mode", "render_all_tools"];
const findRoute = createRouteFinder({
  organizations: ["/api/organizations"],
  list: [`/api/organizations/${ID_PATTERN}/chat_conversations_v2`, "limit", "offset", "archived", "consistency"],
  chat: [`/api/organizations/${ID_PATTERN}/chat_conversations/${ID_PATTERN}`, "tree", ...RENDERING_PARAMETERS],
  share: [`/api/chat_snapshots/${ID_PATTERN}`, ...RENDERING_PARAMETERS],
});

export const createClaudeError = (status, type, code) => ({
  status,
  body: { type: "error", error: { type, message: "Refused", details: { error_code: code } } },
});

/** Chat `n` is a minute older than chat `n - 1`. `org` is the organisation under which the mock server lists it. */
export const createMockClaudeChat = (n, overrides = {}) =>
  createClaudeChat([createHumanMessage(`question ${n}`), createClaudeReply(`answer ${n}`)], {
    uuid: createUuid(n),
    name: `Chat ${n}`,
    updated_at: toTimestamp(900_000 - 60 * n),
    current_leaf_message_uuid: "m2",
    is_archived: false,
    org: ORGS.personal,
    ...overrides,
  });

function getListPage(site, chats, query) {
  if (query.archived && site.archivedFilter === "refused") return createClaudeError(400, "invalid_request_error");
  const isShown = (chat) => site.archivedFilter !== "honoured" || chat.is_archived === (query.archived === "true");
  const rows = chats
    .filter(isShown)
    .map(({ chat_messages: _messages, org: _org, account: _account, ...row }) => row)
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  const [offset, limit] = [Number(query.offset ?? 0), Math.min(Number(query.limit ?? 50), site.maxPageSize)];
  const data = rows.slice(offset, offset + limit);
  return { body: { data, has_more: offset + limit < rows.length, search_incomplete: false } };
}

/** Removes the messages' `content` blocks unless `query` has both rendering parameters. */
function applyRenderingMode({ org: _org, ...chat }, query) {
  if (query.rendering_mode === "messages" && query.render_all_tools === "true") return chat;
  return { ...chat, chat_messages: chat.chat_messages.map((message) => ({ ...message, content: null })) };
}

function handleRequest(site, { route, path, query, headers }) {
  if (!route) return createCookieAppResponse(site, `sessionKey=${SESSION_KEY}`);
  const [, , , org, , id] = path.split("/");
  if (route === "share") {
    return site.shares[org]
      ? { body: applyRenderingMode(site.shares[org], query) }
      : createClaudeError(404, "not_found_error");
  }
  if (!headers.cookie?.includes(`sessionKey=${site.sessionKey}`))
    return createClaudeError(site.signedOutStatus, "permission_error", "account_session_invalid");
  if (route === "organizations") return { body: site.organisations };
  if (org === ORGS.api || site.closed.includes(org)) return createClaudeError(403, "permission_error");
  const chats = site.chats.filter((chat) => chat.org === org);
  if (route === "list") return getListPage(site, chats, query);
  const chat = chats.find(({ uuid }) => uuid === id);
  if (!chat) return createClaudeError(404, "not_found_error");
  const chat_messages = /^true$/i.test(query.tree) ? chat.chat_messages : chat.chat_messages.slice(-2);
  return { body: applyRenderingMode({ ...chat, chat_messages }, query) };
}

/** Set `chats` to values of `createMockClaudeChat()`. `archivedFilter` is "honoured", "ignored" or "refused". */
export function startClaudeMockServer() {
  const createDefaults = () => ({
    chats: [],
    shares: {},
    organisations: [
      { uuid: ORGS.api, name: "Console", capabilities: ["api"] },
      { uuid: ORGS.team, name: "Harbour Works", capabilities: ["chat", "raven"] },
      { uuid: ORGS.personal, name: "planner@example.com's Organization", capabilities: ["chat", "claude_pro"] },
    ],
    closed: [],
    sessionKey: SESSION_KEY,
    signedOutStatus: 403,
    signsIn: true,
    archivedFilter: "honoured",
    maxPageSize: 50,
  });
  return startMockServer({ createDefaults, handleRequest, findRoute });
}
