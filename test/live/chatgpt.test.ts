import { expect, test } from "vitest";
import { connectMcpClient } from "../mcp/client.ts";
import { createAssistantMessage, createUserMessage } from "../support/chatgpt.ts";
import { ACCESS_TOKEN, createChatgptChat, createChatgptError, SESSION_TOKEN } from "../support/chatgptMockServer.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createUuid } from "../support/deepseek.ts";
import { findFilesContaining } from "../support/files.ts";
import { runPlainLogin, startSignedInSite } from "../support/live.ts";
import { CLOUDFLARE_CHALLENGE, createHtmlResponse } from "../support/mockServer.ts";

const { site, run, env, login } = await startSignedInSite("chatgpt");

const getChatIds = (result) => result.json().map((chat) => chat.id);
const getRequestedRoutes = () => site.log.map(({ route }) => route);
const createChats = (count, getOverrides = () => ({})) =>
  Array.from({ length: count }, (_, n) => createChatgptChat(n, getOverrides(n)));

/** Returns the fields that assign chat `n` to a list: main, archived, other origin, a large project or a small one. */
function getListFields(n) {
  if (n % 50 === 7) return { gizmo_id: `g-p-${n}` };
  if (n % 6 === 0) return { gizmo_id: "g-p-68a1-large" };
  return n % 11 === 0 ? { is_archived: true } : n % 13 === 0 ? { conversation_origin: "tpp" } : {};
}

test("login says that reads need a window", () => {
  expect(login).toMatchObject({
    stdout: "Signed in as pl****@example.com.\n",
    stderr: expect.stringContaining("window"),
  });
});

test.each([
  ["keeps its lists apart", {}],
  ["ignores the origin, and lists project chats twice", { originFilter: "ignored", listsProjectChats: true }],
  ["refuses the origin, and gives no total", { originFilter: "refused", nullTotal: true, flatProjects: true }],
])("the whole list is read, newest first, from a site that %s", async (_, serverState) => {
  Object.assign(site, { chats: createChats(330, getListFields) }, serverState);
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(0);
  expect(getChatIds(result)).toEqual(site.chats.map((chat) => chat.id));
  expect(site.getRequests("session")).toHaveLength(1);
});

test("the newest chat is found in a project, and no token leaves the page", async () => {
  site.chats = createChats(5, getListFields);
  site.account = { id: createUuid(9001), planType: "team" };
  const { code, stdout, stderr } = await run(["handoff", "--verbose"]);
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining("answer 0") });
  expect(stderr).toContain("team workspace");
  expect(stdout + stderr).not.toMatch(new RegExp(`${ACCESS_TOKEN}|${SESSION_TOKEN}`));
  expect(findFilesContaining(env.DSWEB_HOME, ACCESS_TOKEN)).toEqual([]);
  for (const { headers } of site.log.slice(1)) expect(headers["chatgpt-account-id"]).toBe(createUuid(9001));
});

test.each([
  ["a login that has ended", { sessionToken: "other" }, /not signed in to ChatGPT.*dsweb login --site chatgpt/s],
  [
    "a dead session that still has a token",
    { sessionError: "RefreshAccessTokenError" },
    /not signed in/,
    ["show", createUuid(0)],
  ],
  ["a challenge", { intercept: () => CLOUDFLARE_CHALLENGE }, /challenge.*dsweb login --site chatgpt/s],
  ["a web page in place of the session", { intercept: () => createHtmlResponse(200, "<html>") }, /challenge/],
])("%s stops the run at the session", async (_, serverState, message, args = ["list"]) => {
  Object.assign(site, { chats: createChats(1) }, serverState);
  expect(await run(args)).toMatchObject({ code: 3, stdout: "", stderr: expect.stringMatching(message) });
  expect(getRequestedRoutes()).toEqual(["session"]);
});

test("a login that ends between two pages does not pass for the end of the list", async () => {
  site.chats = createChats(150);
  site.intercept = ({ route, query }) => {
    if (route !== "list" || query.offset === "0") return undefined;
    site.sessionToken = "other";
    return { body: { items: [], total: 0 } };
  };
  expect(await run(["list", "--all"])).toMatchObject({ code: 3, stdout: "" });
});

test("a chat that is updated and one that is deleted between two pages leave the list complete", async () => {
  site.chats = createChats(130);
  site.intercept = ({ route, query }) => {
    if (route !== "list" || query.offset === "0" || site.chats.length < 130) return;
    site.chats[120].update_time += 1e6;
    site.chats.splice(3, 3);
  };
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(0);
  expect(getChatIds(result)).toEqual(expect.arrayContaining(site.chats.map((chat) => chat.id)));
});

test("an empty second page with a larger total makes the list incomplete", async () => {
  site.chats = createChats(130);
  site.intercept = ({ query }) => (Number(query.offset) > 0 ? { body: { items: [], total: 130 } } : undefined);
  expect(await run(["list", "--all"])).toMatchObject({ code: 5, stderr: expect.stringContaining("incomplete") });
});

test("a token that expires before the archived list loses no archived chat", async () => {
  site.chats = createChats(2, (n) => ({ is_archived: n === 0 }));
  site.intercept = ({ route, query, headers }) => {
    if (query.is_archived) site.accessToken = `${ACCESS_TOKEN}-new`;
    const isExpired = route === "list" && headers.authorization !== `Bearer ${site.accessToken}`;
    return isExpired ? { body: { items: [], total: 0 } } : undefined;
  };
  expect(await run(["handoff"])).toMatchObject({ code: 0, stdout: expect.stringContaining("answer 0") });
});

test("the newest chat takes one request for each list", async () => {
  site.chats = createChats(3);
  expect((await run(["handoff"])).code).toBe(0);
  expect(getRequestedRoutes()).toEqual(["session", "list", "list", "list", "projects", "chat"]);
});

test("an MCP server reads a project's list once for two calls, and says so", async () => {
  site.chats = createChats(3, (n) => ({ gizmo_id: n > 0 ? `g-p-${n}` : undefined }));
  const { callTool } = await connectMcpClient([], env);
  expect(await callTool("list_chats", { site: "chatgpt" })).not.toContain("minutes old");
  expect(await callTool("list_chats", { site: "chatgpt" })).toMatch(/Chat 2.*five minutes old/s);
  expect(site.getRequests("projectChats")).toHaveLength(2);
});

test("a 429 on the archived list marks the pack as incomplete, and no further list is requested", async () => {
  site.chats = createChats(3);
  site.intercept = ({ query }) => (query.is_archived ? { status: 429, body: {} } : undefined);
  const result = await run(["handoff"]);
  expect(result).toMatchObject({ code: 5, stdout: expect.stringMatching(/Incomplete: .*rate limit.*answer 0/s) });
  expect(getRequestedRoutes()).toEqual(["session", "list", "list", "chat"]);
});

test("a 404 for the projects fails a sync if the archive has chats from them", async () => {
  site.chats = createChats(2, (n) => (n === 0 ? { gizmo_id: "g-p-1" } : {}));
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  expect((await run(["export", "--all"], archive)).code).toBe(0);
  site.intercept = ({ route }) => (route === "projects" ? { status: 404, body: {} } : undefined);
  expect((await run(["export", "--all"], archive)).code).toBe(5);
  site.listsProjectChats = true;
  expect((await run(["export", "--all"], archive)).code).toBe(0);
});

test("a chat that was read in pages after a 502 gets its branches in the next sync", async () => {
  site.chats = createChats(5);
  const { mapping, current_node } = site.chats[4];
  const { parent, message } = mapping[current_node];
  const content = { content_type: "text", parts: ["other branch"] };
  mapping.other = { id: "other", parent, children: [], message: { ...message, id: "other", content } };
  mapping[parent].children.push("other");
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  site.intercept = ({ route, path }) =>
    route === "chat" && path.endsWith(createUuid(4)) ? { status: 502, headers: { "retry-after": "0" } } : undefined;
  await run(["export", "--all"], archive);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, "other branch")).toEqual([]);

  site.intercept = undefined;
  await run(["export", "--all"], archive);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, "other branch")).not.toEqual([]);
  site.log = [];
  await run(["export", "--all"], archive);
  expect(site.getRequests("chat")).toHaveLength(3);
});

test("the limit counts requests, and a tree route that is gone is tried for three chats only", async () => {
  site.chats = createChats(165);
  site.intercept = ({ route }) => (route === "chat" ? { status: 410, body: {} } : undefined);
  const result = await run(["export", "--all"], { DSWEB_ARCHIVE: createTempDirectory() });
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining("18 more chats") });
  expect([site.getRequests("chat").length, site.getRequests("pagedChat").length]).toEqual([3, 147]);
});

test("a sync improves ten imported chats, and stops improving when the tree route is gone", async () => {
  site.chats = createChats(30);
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  const slimChats = JSON.stringify(site.chats, (key, value) => (key === "children" ? undefined : value));
  await run(["export", "--all", "--from", writeTempFile("conversations.json", JSON.parse(slimChats))], archive);
  expect(await run(["export", "--all"], archive)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("17 more"),
  });
  expect(site.getRequests("chat")).toHaveLength(13);

  site.log = [];
  site.intercept = ({ route }) => (route === "chat" ? { status: 410, body: {} } : undefined);
  expect((await run(["export", "--all"], archive)).code).toBe(0);
  expect([site.getRequests("chat").length, site.getRequests("pagedChat").length]).toEqual([3, 5]);

  site.log = [];
  await run(["export", "--all"], archive);
  expect(site.getRequests("chat")).toHaveLength(1);

  site.log = [];
  site.intercept = undefined;
  await run(["export", "--all"], archive);
  expect([site.getRequests("chat").length, site.getRequests("pagedChat").length]).toEqual([13, 0]);
});

test("a list that is empty for a stale token is read again with a new one", async () => {
  site.chats = createChats(1);
  site.intercept = () =>
    getRequestedRoutes().join() === "session,list" ? { body: { items: [], total: 0 } } : undefined;
  expect(getChatIds(await run(["list", "--json"]))).toEqual([createUuid(0)]);
});

test.each([
  [404, 0, /no list of projects/],
  [500, 5, /may be incomplete/],
])("a list of projects with HTTP status %i gives the other chats, and exit %i", async (status, code, message) => {
  site.chats = createChats(1);
  site.intercept = ({ route }) =>
    route === "projects" ? { status, headers: { "retry-after": "0" }, body: {} } : undefined;
  const result = await run(["list", "--json"]);
  expect(result).toMatchObject({ code, stderr: expect.stringMatching(message) });
  expect(getChatIds(result)).toEqual([createUuid(0)]);
});

test("a token that expires is replaced once, and one that stays dead asks for a login", async () => {
  site.chats = createChats(1);
  site.intercept = ({ route }) => {
    if (route === "chat") site.accessToken = `${ACCESS_TOKEN}-new`;
  };
  expect((await run(["show", createUuid(0)])).stdout).toContain("answer 0");
  expect(getRequestedRoutes()).toEqual(["session", "chat", "session", "chat"]);

  site.intercept = ({ route }) => (route === "session" ? undefined : { status: 401, body: { detail: "Expired" } });
  expect(await run(["list"])).toMatchObject({ code: 3, stderr: expect.stringContaining("login has expired") });
});

test("unless the site says that it was deleted, a chat is reported as missing only after the session has been read again", async () => {
  const deleted = await run(["show", createUuid(8)]);
  expect(deleted).toMatchObject({ code: 2, stderr: expect.stringMatching(/deleted.*dsweb list --site chatgpt/s) });
  expect(getRequestedRoutes()).toEqual(["session", "chat"]);

  site.intercept = ({ route }) => (route === "chat" ? createChatgptError(200, "conversation_inaccessible") : undefined);
  expect(await run(["show", createUuid(8)])).toMatchObject({ code: 2, stderr: expect.stringContaining("workspace") });

  site.intercept = ({ route }) => {
    if (route !== "chat") return undefined;
    site.sessionToken = "other";
    return createChatgptError(404, "conversation_not_found");
  };
  expect(await run(["show", createUuid(8)])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("not signed in"),
  });
});

test.each([404, 500])("a chat whose tree route returns HTTP %i is read in pages, and marked", async (status) => {
  const texts = Array.from({ length: 12 }, (_, n) => `msg-${n + 10}`);
  const messages = texts.map((text, n) => (n % 2 ? createAssistantMessage(text) : createUserMessage(text)));
  site.chats = [createChatgptChat(0, {}, messages)];
  site.intercept = ({ route }) =>
    route === "chat" ? { status, headers: { "retry-after": "0" }, body: {} } : undefined;
  const result = await run(["show", createUuid(0)]);
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("current branch only") });
  expect(result.stdout).toContain("# Chat 0");
  expect(result.stdout.match(/msg-\d+/g)).toEqual(texts);
});

test("pages that never reach the start of the chat make it incomplete", async () => {
  const messages = Array.from({ length: 12 }, (_, n) =>
    n % 2 ? createAssistantMessage(`a${n}`) : createUserMessage(`q${n}`),
  );
  site.chats = [createChatgptChat(0, {}, messages)];
  site.intercept = ({ route, query }) => {
    delete query.before;
    return route === "chat" ? { status: 410, body: {} } : undefined;
  };
  expect(await run(["show", createUuid(0)])).toMatchObject({ code: 5, stdout: expect.stringContaining("a11") });
});

test("login succeeds while the list is rate limited", async () => {
  site.intercept = ({ route }) => (route === "list" ? { status: 429, body: {} } : undefined);
  expect(await runPlainLogin(site, ["--site", "chatgpt"], env)).toMatchObject({ code: 0 });
  site.reset();
});

test.runIf(process.platform === "linux")("with no display, the error says why a window is needed", async () => {
  const result = await run(["list"], { DISPLAY: "", WAYLAND_DISPLAY: "" });
  expect(result).toMatchObject({ code: 4, stderr: expect.stringMatching(/rejects a headless browser.*no display/) });
});

test("a share's URL selects the site, and needs no login", async () => {
  site.shares[createUuid(40)] = createChatgptChat(3);
  const result = await runCli(["handoff", `https://chatgpt.com/share/${createUuid(40)}`, "--json", "--profile", "x"], {
    env,
  });
  expect(result.json()).toMatchObject({ id: `share-${createUuid(40)}`, title: "Chat 3" });
});

test("chats are read two seconds apart", async () => {
  site.chats = createChats(2);
  await run(["export", createUuid(0), createUuid(1)], { DSWEB_DELAY_MS: "", DSWEB_ARCHIVE: createTempDirectory() });
  const [first, second] = site.getRequests("chat");
  expect(second.time - first.time).toBeGreaterThan(1500);
});

test("a sync stops at the first 429 and at 150 requests, points to the export, and goes on next time", async () => {
  site.chats = createChats(165);
  site.chatRequestLimit = 5;
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  const limited = await run(["export", "--all"], archive);
  expect(limited.code).not.toBe(0);
  expect(limited.stderr).toMatch(/rate limit.*official export/s);
  expect(site.getRequests("chat")).toHaveLength(6);

  Object.assign(site, { chatRequestLimit: 200, log: [] });
  expect(await run(["export", "--all"], archive)).toMatchObject({ code: 5, stderr: expect.stringContaining("export") });
  expect(site.getRequests("chat")).toHaveLength(150);

  expect((await run(["export", "--all"], archive)).code).toBe(0);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, "answer 164")).not.toEqual([]);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, ACCESS_TOKEN)).toEqual([]);
});
