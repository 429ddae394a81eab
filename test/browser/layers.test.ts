// Tests `fetchAllowedRoute` and the empty page in a real browser, against a server that replies from `responses`.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { openEmptyPage } from "../../src/browser/emptyPage.ts";
import { fetchAllowedRoute } from "../../src/browser/fetchAllowedRoute.ts";
import { parseSiteRules } from "../../src/browser/guard/siteRules.ts";
import { ROOT } from "../support/cli.ts";

const TOKEN = "k3Yq+Zr8/Tn0vLx5bWm2Hs7dPj4cFg9A";
const SESSION_COOKIE = "eyJzZXNzaW9u.Y29va2llLXZhbHVl";
const [ORG, ID] = ["11111111-2222-4333-8444-555555555555", "aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee"];
const CLAUDE_CHAT = `/api/organizations/${ORG}/chat_conversations/${ID}`;
const SESSION = "/api/auth/session";

let log = [];
let responses = {};
const server = createServer(({ method, url, headers }, response) => {
  log.push({ line: `${method} ${url}`, headers });
  const { status = 200, headers: overrides, body = {} } = responses[url.split("?")[0]] ?? {};
  response.writeHead(status, overrides).end(typeof body === "string" ? body : JSON.stringify(body));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const getRequestLines = () => log.map(({ line }) => line);
const browser = await chromium.launch({ executablePath: findInstalledBrowser() });
afterAll(async () => {
  await browser.close();
  server.close();
});

async function openSite(name) {
  const rules = parseSiteRules(JSON.parse(readFileSync(join(ROOT, "readonly.guard.json"), "utf8")).sites[name], name);
  const page = await browser.newPage();
  await openEmptyPage(page, origin, rules);
  return {
    page,
    send: (route, overrides) =>
      page.evaluate(fetchAllowedRoute, { call: { route, ...overrides }, rules, origin, stallTimeoutMs: 20_000 }),
    store: (values) => page.evaluate((entries) => void Object.assign(localStorage, entries), values),
  };
}

const [deepseek, claude, chatgpt] = await Promise.all(["deepseek", "claude", "chatgpt"].map(openSite));
const requestsOnOpen = getRequestLines();
beforeEach(() => {
  log = [];
  responses = {};
});

describe("fetchAllowedRoute", () => {
  test("puts ids and the query into the route's path", async () => {
    const result = await claude.send("chat", { ids: { org: ORG, id: ID }, query: { tree: "a&b=c#d" } });
    expect(result).toMatchObject({ outcome: "response", route: "chat", status: 200, body: "{}" });
    expect(getRequestLines()).toEqual([`GET ${CLAUDE_CHAT}?tree=a%26b%3Dc%23d`]);
  });

  test("refuses an id that does not match the site's pattern", async () => {
    const ids = ["", "..", "deleted", "%2e%2e", `${ID}/title`, `../${ID}`, `${ID}?x=1`, `${ID}#`, `${ID}\n`, undefined];
    for (const id of ids)
      expect(await claude.send("chat", { ids: { org: ORG, id } })).toEqual({ outcome: "refused", reason: "id" });
    expect(log).toEqual([]);
  });

  test.each([
    ["route", SESSION, {}],
    ["route", "constructor", {}],
    ["query", "session", { query: { refresh: "true" } }],
    ["query", "list", { query: { is_visible: "false" } }],
    ["header", "list", { headers: { "x-http-method-override": "DELETE" } }],
  ])("refuses a %s that the rule file does not name, on %s", async (reason, route, overrides) => {
    expect(await chatgpt.send(route, overrides)).toEqual({ outcome: "refused", reason });
    expect(log).toEqual([]);
  });

  test("follows no redirect, not even to a route", async () => {
    responses["/api/organizations"] = { status: 302, headers: { location: CLAUDE_CHAT } };
    expect(await claude.send("organizations")).toEqual({ outcome: "redirected" });
    expect(getRequestLines()).toEqual(["GET /api/organizations"]);
  });

  test("returns only the allowed fields of an account, and the other keys with cleared values", async () => {
    const body = [
      { uuid: ORG, name: { key: "private" }, capabilities: ["chat"], billing: { card: "private", due: 7 } },
    ];
    responses["/api/organizations"] = { body };
    const result = await claude.send("organizations");
    expect(JSON.parse(result.body)).toEqual([{ uuid: ORG, name: {}, capabilities: ["chat"] }]);
    expect(JSON.parse(result.emptiedBody)[0].billing).toEqual({ card: "", due: 0 });
    expect(JSON.stringify(result)).not.toContain("private");
  });

  test("returns only the headers and phrases that identify a firewall", async () => {
    const headers = { "block-event-id": "7", "cf-mitigated": "challenge", "x-user": "private" };
    responses[CLAUDE_CHAT] = { status: 403, headers, body: "<h1>Request Blocked</h1>private" };
    expect(await claude.send("chat", { ids: { org: ORG, id: ID } })).toEqual({
      outcome: "response",
      route: "chat",
      status: 403,
      headers: { "block-event-id": "7", "cf-mitigated": "challenge" },
      body: "<html> Request blocked",
    });
  });
});

describe("a token in storage", () => {
  test.each([JSON.stringify({ value: TOKEN }), TOKEN])(
    "is sent with the device's id when stored as %s",
    async (userToken) => {
      await deepseek.store({ userToken, "deepseek-device-id:chat": "device-7" });
      await deepseek.send("list");
      expect(log[0].headers).toMatchObject({ authorization: `Bearer ${TOKEN}`, "x-device-id": "device-7" });
    },
  );

  test("does not leave the page, however a response escapes it", async () => {
    await deepseek.store({ userToken: TOKEN });
    const encodings = [TOKEN, TOKEN.replace("/", "\\/"), TOKEN.replace("+", "\\u002B")];
    responses["/api/v0/chat_session/fetch_page"] = { body: `["${encodings.join('","')}"]` };
    expect(JSON.parse((await deepseek.send("list")).body)).toEqual(Array(3).fill("[login token]"));
    responses["/api/v0/users/current"] = { body: { data: { biz_data: { id: "a", token: "a new token" } } } };
    expect(JSON.parse((await deepseek.send("account")).body)).toEqual({ data: { biz_data: { id: "a" } } });
  });

  test("is needed for every route but a share", async () => {
    await deepseek.store({ userToken: '{"value":null,"__version":"0"}' });
    expect(await deepseek.send("list")).toEqual({ outcome: "signed-out" });
    await deepseek.send("share");
    expect(getRequestLines()).toEqual(["GET /api/v0/share/content"]);
    expect(log[0].headers.authorization).toBeUndefined();
  });
});

describe("a session's token", () => {
  const session = { accessToken: TOKEN, sessionToken: SESSION_COOKIE, user: { id: "user-1", idp: "google" } };

  test("is read once, used for each request, and kept in the page", async () => {
    responses = { [SESSION]: { body: session }, "/backend-api/conversations": { body: session } };
    const results = [await chatgpt.send("list"), await chatgpt.send("list"), await chatgpt.send("session")];
    expect(log.map(({ line, headers }) => [line, headers.authorization])).toEqual([
      [`GET ${SESSION}`, undefined],
      ["GET /backend-api/conversations", `Bearer ${TOKEN}`],
      ["GET /backend-api/conversations", `Bearer ${TOKEN}`],
      [`GET ${SESSION}`, undefined],
    ]);
    expect(JSON.parse(results[2].body)).toEqual({ user: { id: "user-1" } });
    for (const secret of [TOKEN, SESSION_COOKIE]) expect(JSON.stringify(results)).not.toContain(secret);
  });

  test("is not returned in a truncated response", async () => {
    responses[SESSION] = { body: JSON.stringify({ accessToken: "not seen before", user: {} }).slice(0, -3) };
    expect((await chatgpt.send("session")).body).toBe("[text]");
  });

  test.each([{ WARNING_BANNER: "" }, { ...session, error: "RefreshAccessTokenError" }])(
    "is missing or expired in %j, so no list is requested, since it would look empty",
    async (body) => {
      responses[SESSION] = { body };
      expect(await chatgpt.send("session")).toEqual({ outcome: "signed-out" });
      expect(await chatgpt.send("list")).toEqual({ outcome: "signed-out" });
      expect(getRequestLines()).toEqual([`GET ${SESSION}`, `GET ${SESSION}`]);
      expect(await chatgpt.send("share", { ids: { id: ID } })).toMatchObject({ route: "share", status: 200 });
    },
  );

  test("cannot be read behind a challenge, whose response is returned instead", async () => {
    responses[SESSION] = { status: 403, body: "<title>Just a moment...</title>" };
    await chatgpt.send("session");
    expect(await chatgpt.send("list")).toMatchObject({ route: "session", status: 403, body: "<html> Just a moment" });
  });
});

describe("the empty page", () => {
  test("opens without a request to the site", () => {
    expect(requestsOnOpen).toEqual([]);
  });

  test.each([
    ["another path", "/api/account", "GET"],
    ["a path below an id", `${CLAUDE_CHAT}/title`, "GET"],
    ["an invalid id", `/api/organizations/${ORG}/chat_conversations/deleted`, "GET"],
    ["another query", `${CLAUDE_CHAT}?delete=true`, "GET"],
    ["another method", CLAUDE_CHAT, "DELETE"],
  ])("blocks a request that bypasses fetchAllowedRoute with %s", async (_, path, method) => {
    const request = claude.page.evaluate(([url, options]) => fetch(url, options), [path, { method }]);
    await expect(request).rejects.toThrow("Failed to fetch");
    expect(log).toEqual([]);
  });

  test("refuses every navigation, and can still read afterwards", async () => {
    const { page } = claude;
    await expect(page.goto(origin)).rejects.toThrow("ERR_ABORTED");
    await expect(page.goto(origin + CLAUDE_CHAT)).rejects.toThrow("ERR_ABORTED");
    await Promise.all([page.waitForEvent("requestfailed"), page.evaluate(() => location.reload())]);
    await Promise.all([page.waitForEvent("requestfailed"), page.evaluate(() => location.assign("/"))]);
    expect(await page.evaluate(() => window.open("/"))).toBeNull();
    expect(await claude.send("organizations")).toMatchObject({ status: 200 });
    expect(getRequestLines()).toEqual(["GET /api/organizations"]);
  });
});
