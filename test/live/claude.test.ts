import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { COOKIE, startFakeHost } from "../dsh/fakeHost.ts";
import { connectMcpClient } from "../mcp/client.ts";
import { sendRawRequest } from "../support/agents.ts";
import { createClaudeChat, createClaudeReply, createHumanMessage, toTimestamp } from "../support/claude.ts";
import { createClaudeError, createMockClaudeChat, ORGS, SESSION_KEY } from "../support/claudeMockServer.ts";
import { createEnvironment, createTempDirectory, runCli } from "../support/cli.ts";
import { createUuid } from "../support/deepseek.ts";
import { startDeepseekMockServer } from "../support/deepseekMockServer.ts";
import { findFilesContaining } from "../support/files.ts";
import { cloneRepository } from "../support/git.ts";
import { startSignedInSite } from "../support/live.ts";
import { CLOUDFLARE_CHALLENGE, isHeadless } from "../support/mockServer.ts";
import { createFailureCapturer } from "./sharedSource.ts";

const { site, run, env, login, copyHome } = await startSignedInSite("claude");

const getChatIds = (result) => result.json().map((chat) => chat.id);

/** Creates `count` chats in two organisations; every seventh is archived. */
const createChats = (count) =>
  Array.from({ length: count }, (_, n) =>
    createMockClaudeChat(n, { org: n % 3 ? ORGS.personal : ORGS.team, is_archived: n % 7 === 1 }),
  );

test("login names the masked account, and the flags for the next command", () => {
  expect(login.stdout).toBe("Signed in as pl****@example.com.\n");
  expect(login.stderr).toContain("dsweb handoff --copy --site claude");
});

test.each([
  ["lists archived chats apart", {}],
  ["ignores the filter for archived chats, and gives short pages", { archivedFilter: "ignored", maxPageSize: 30 }],
  ["refuses the filter for archived chats", { archivedFilter: "refused" }],
])("the whole list is read, newest first, from a site that %s", async (_, serverState) => {
  Object.assign(site, { chats: createChats(190) }, serverState);
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(0);
  expect(getChatIds(result)).toEqual(site.chats.map((chat) => chat.uuid));
  expect(result.json()[0]).toMatchObject({ site: "claude", title: "Chat 0" });
  expect(site.log.filter(({ path }) => path.includes(ORGS.api))).toEqual([]);
});

test("the newest chat takes the first page of each list, at the site's pace, in a headless browser", async () => {
  site.chats = createChats(190).slice(1);
  expect((await run(["handoff"], { DSWEB_DELAY_MS: "" })).stdout).toContain("answer 1");
  const pacedRequests = site.log.slice(1);
  expect(pacedRequests.map(({ route }) => route)).toEqual(["list", "list", "list", "list", "chat"]);
  expect(pacedRequests.at(-1).time - pacedRequests[0].time).toBeGreaterThan(4 * 300);
  expect(site.log.every(isHeadless)).toBe(true);
});

test("a chat's URL selects the site, and its organisation is found", async () => {
  const messages = [
    createHumanMessage("Name a fruit"),
    createClaudeReply("Mango"),
    createClaudeReply("Pear", { parent: "m1" }),
  ];
  site.chats = [
    { ...createClaudeChat(messages, { uuid: createUuid(5), current_leaf_message_uuid: "m3" }), org: ORGS.personal },
  ];
  const result = await runCli(["show", `https://claude.ai/chat/${createUuid(5)}`], { env });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/Name a fruit.*Pear/s) });
  expect(await run(["show", createUuid(6)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no such chat"),
  });
});

test("an agent is told that an organisation was skipped", async () => {
  Object.assign(site, { chats: createChats(3), closed: [ORGS.team] });
  const { callTool } = await connectMcpClient([], env);
  expect(await callTool("list_chats", { site: "claude" })).toMatch(/Chat 1.*Note: Skipped one of your Claude org/s);
});

test("the panel is told that an organisation was skipped", async ({ onTestFinished }) => {
  Object.assign(site, { chats: createChats(3), closed: [ORGS.team] });
  for (const [name, value] of Object.entries(createEnvironment(env))) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const host = await startFakeHost({ config: { site: "claude" } });
  const { body } = await sendRawRequest(`${host.url}api/dsweb/list`, { cookie: COOKIE, "x-dsweb": "1" });
  expect(JSON.parse(body)).toMatchObject({ gaps: [], notes: [expect.stringContaining("Skipped one of your Claude")] });
});

test("a closed organisation is skipped with a warning, unless it is the only one", async () => {
  site.chats = createChats(3);
  site.closed = [ORGS.team];
  const result = await run(["list", "--json"]);
  expect(result).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Skipped one of your Claude organisations"),
  });
  expect(getChatIds(result)).toEqual([createUuid(1), createUuid(2)]);

  expect(await run(["show", createUuid(0)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("one that refused"),
  });

  site.closed.push(ORGS.personal);
  expect(await run(["list"])).toMatchObject({ code: 4, stdout: "" });
});

test.each([
  ["fails", ({ path }) => (path.includes(ORGS.team) ? { status: 503, headers: { "retry-after": "0" } } : undefined)],
  ["ignores the offset", (request) => void Object.assign(request.query, { offset: "0" })],
])("a list that %s is reported as incomplete", async (_, intercept) => {
  Object.assign(site, { chats: createChats(120), intercept });
  expect(await run(["list", "--all"])).toMatchObject({ code: 5, stderr: expect.stringContaining("may be incomplete") });
});

describe("no refusal looks like an empty account", () => {
  const captureFailure = createFailureCapturer("claude", env);

  test.each([
    [
      "a login that has ended",
      { sessionKey: "other" },
      "sign-in",
      /not signed in to Claude.*dsweb login --site claude/s,
    ],
    ["the same, as HTTP 401", { sessionKey: "other", signedOutStatus: 401 }, "sign-in", /not signed in/],
    [
      "a refusal with no code",
      { intercept: () => createClaudeError(403, "permission_error") },
      "sign-in",
      /login has expired/,
    ],
    ["a challenge", { intercept: () => CLOUDFLARE_CHALLENGE }, "sign-in", /challenge.*dsweb login --site claude/s],
    [
      "an unsupported region",
      { intercept: () => ({ status: 302, headers: { location: "/away" } }) },
      "bad-answer",
      /regions/,
    ],
    [
      "API access alone",
      { organisations: [{ uuid: ORGS.api, capabilities: ["api"] }] },
      "unavailable",
      /only API access/,
    ],
  ])("%s", async (_, serverState, kind, message) => {
    Object.assign(site, serverState);
    expect(await captureFailure((source) => source.list().next())).toEqual({
      kind,
      text: expect.stringMatching(message),
    });
    expect(site.log).toHaveLength(1);
  });
});

test("a share is read without a login, under an id that reads it again", async () => {
  const { name: snapshot_name, ...chat } = createMockClaudeChat(3, {
    uuid: createUuid(40),
    conversation_uuid: createUuid(3),
  });
  site.shares[createUuid(40)] = { ...chat, snapshot_name };
  const result = await run(["handoff", `https://claude.ai/share/${createUuid(40)}`, "--json", "--profile", "nobody"]);
  expect(result.json()).toMatchObject({ id: `share-${createUuid(40)}`, title: "Chat 3" });
  expect((await run(["show", result.json().id])).stdout).toContain("answer 3");
});

test("a sync keeps every chat and no cookie, and goes on after the user joins a team", async () => {
  site.chats = createChats(4);
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  expect((await run(["export", "--all"], archive)).code).toBe(0);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, "answer 3")).not.toEqual([]);
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, SESSION_KEY)).toEqual([]);

  site.organisations.unshift({ uuid: createUuid(9003), name: "New team", capabilities: ["chat", "raven"] });
  expect((await run(["export", "--all"], archive)).code).toBe(0);
});

test("a closed organisation that the archive has chats from fails the sync, and marks the pack", async () => {
  site.chats = createChats(4);
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  await run(["export", "--all"], archive);
  site.closed = [ORGS.team];
  for (let count = 0; count < 2; count++) expect((await run(["export", "--all"], archive)).code).toBe(5);
  expect((await run(["search", "answer"], archive)).stderr).toContain("failed");
  const expectedNotice = expect.stringMatching(/Incomplete: .*Skipped one of your Claude org/);
  expect(await run(["handoff"], archive)).toMatchObject({ code: 5, stdout: expectedNotice });
  expect(await run(["handoff"], { DSWEB_ARCHIVE: createTempDirectory() })).toMatchObject({
    code: 0,
    stdout: expectedNotice,
  });
});

test("a closed organisation fails every sync of an archive that has no record of its lists, and of a clone", async () => {
  site.chats = createChats(4);
  const [original, clone] = [createTempDirectory(), join(createTempDirectory(), "clone")];
  await run(["export", "--all"], { DSWEB_ARCHIVE: original });
  cloneRepository(original, clone);
  const settingsPath = join(original, ".dsweb", "settings.json");
  const settings = JSON.parse(readFileSync(settingsPath, "utf8"));
  delete settings.sites.claude.hasChatsByList;
  writeFileSync(settingsPath, JSON.stringify(settings));
  site.closed = [ORGS.team];
  for (const DSWEB_ARCHIVE of [original, original, clone, clone])
    expect((await run(["export", "--all"], { DSWEB_ARCHIVE })).code).toBe(5);
  site.closed = [];
  expect((await run(["export", "--all"], { DSWEB_ARCHIVE: original })).code).toBe(0);
});

test("an organisation that was always closed fails no sync, even after a chat is deleted", async () => {
  Object.assign(site, { chats: createChats(4), closed: [ORGS.team] });
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  expect((await run(["export", "--all"], archive)).code).toBe(0);
  site.chats.splice(1, 1);
  expect(await run(["export", "--all"], archive)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Skipped"),
  });
});

test("a 403 for the archived chats alone makes the list incomplete", async () => {
  site.chats = createChats(4);
  site.intercept = ({ query }) => (query.archived ? createClaudeError(403, "permission_error") : undefined);
  expect(await run(["list"])).toMatchObject({ code: 5, stderr: expect.stringContaining("archived chats") });
});

test("a chat that is updated while the list is paged is listed", async () => {
  site.chats = Array.from({ length: 80 }, (_, n) => createMockClaudeChat(n));
  site.intercept = ({ query }) => {
    if (Number(query.offset) > 0) site.chats[70].updated_at = toTimestamp(1_000_000);
  };
  expect(getChatIds(await run(["list", "--all", "--json"]))).toHaveLength(80);
});

test("an archive of a team member refuses a colleague, and accepts its owner's new personal organisation", async () => {
  const [, team, personal] = site.organisations;
  const ownChats = [createMockClaudeChat(0, { org: ORGS.team })];
  const archive = { DSWEB_ARCHIVE: createTempDirectory() };
  const syncAs = (organisations, chats) => {
    Object.assign(site, { organisations, chats });
    return run(["export", "--all"], archive);
  };
  expect((await syncAs([team], ownChats)).code).toBe(0);
  for (const organisations of [[team], [team, personal]]) {
    const result = await syncAs(organisations, [createMockClaudeChat(1, { org: ORGS.team }), createMockClaudeChat(2)]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("different account") });
  }
  expect(findFilesContaining(archive.DSWEB_ARCHIVE, "answer 1")).toEqual([]);
  expect((await syncAs([team, personal], ownChats)).code).toBe(0);
});

test("doctor passes each step, and shows no title or organisation", async () => {
  site.chats = createChats(3);
  const { code, stdout } = await run(["doctor"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/, claude\n.*ok +read +2 messages/s);
  expect(stdout).not.toMatch(/Chat \d|Harbour|example\.com/);
});

test("logout leaves the other sites' logins", async () => {
  const home = { DSWEB_HOME: copyHome() };
  const deepseek = await startDeepseekMockServer();
  const deepseekOptions = { env: { ...env, ...home, DSWEB_ORIGIN: deepseek.origin } };
  try {
    await runCli(["login"], deepseekOptions);
    expect(await run(["logout"], home)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Still signed in: deepseek"),
    });
    expect((await run(["list"], home)).code).toBe(3);
    expect((await runCli(["list"], deepseekOptions)).code).toBe(0);
  } finally {
    deepseek.close();
  }
});
