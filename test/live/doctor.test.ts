import { expect, test } from "vitest";
import { createBranch, createHistories, createHistory, wrapInEnvelope } from "../support/deepseek.ts";
import { createErrorResponse, TOKEN } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";
import { createHtmlResponse } from "../support/mockServer.ts";

const { site, run } = await startSignedInSite();

test("doctor passes each step, and shows no title, text or account", async () => {
  site.chats = createHistories(3);
  const { code, stdout } = await run(["doctor"]);
  expect(code).toBe(0);
  for (const step of ["self-check", "browser", "network", "sign-in", "list", "read"])
    expect(stdout).toMatch(`ok    ${step}`);
  expect(stdout).not.toMatch(/Chat \d|question|answer \d|example\.com/);
});

test("doctor stops at the step that fails, with its fix and its exit code", async () => {
  site.intercept = () => createErrorResponse(40003, "INVALID_TOKEN");
  const expired = await run(["doctor", "--json"], { DSWEB_LANG: "zh" });
  expect(expired.code).toBe(3);
  expect(expired.json().checks.map((check) => check.status)).toEqual([
    "ok",
    "ok",
    "ok",
    "failed",
    "skipped",
    "skipped",
    "note",
  ]);
  // JSON stays English.
  expect(expired.json().checks[3].fix).toBe("Run `dsweb login`.");

  site.intercept = () => "drop";
  expect(await run(["doctor"])).toMatchObject({ code: 4, stdout: expect.stringMatching(/FAIL +network/) });
});

test("doctor follows DSWEB_LANG", async () => {
  site.chats = createHistories(1);
  expect((await run(["doctor"], { DSWEB_LANG: "zh" })).stdout).toContain("正常  登录        登录有效");
});

/** Private text in every field, and in keys. */
const privateData = {
  title: "Zanzibar divorce",
  id: "zanzibar-4711",
  type: "zanzibar",
  status: "ZANZIBAR_STATE",
  phone: 13800138000,
  zanzibar_notes: "x",
  "Zanzibar plan.txt": { size: 1 },
  files: { quokka: { name: "Quokka" }, wombat: { size: 2 } },
  input: { name: "x", numbat: true },
  token: TOKEN,
};
const PRIVATE_PATTERN = /zanzibar|quokka|wombat|numbat|4711|13800138000|k3Yq/i;
const headers = { server: "zanzibar", via: "1.1 zanzibar", "cf-ray": "4711", "x-cache": "Miss from cloudfront" };

test.each([
  ["account", wrapInEnvelope({ ...privateData, id: undefined, profile_uid: "zanzibar" }), /profile_uid: string/],
  ["list", wrapInEnvelope({ threads: [privateData], has_more: true }), /threads: array\s+\[\]: object\s+title: string/],
  [
    "chat",
    wrapInEnvelope({ ...privateData, utterances: [{ role: "USER", kind: "HOLOGRAM" }] }),
    /role: "USER"\s+kind: "HOLOGRAM"/,
  ],
  ["chat", { code: 40999, msg: "No Zanzibar for you", data: privateData }, /code: 40999/],
])("doctor shows the shape of a changed %s response, and nothing private", async (route, body, shape) => {
  site.chats = createHistories(1);
  site.intercept = (request) => (request.route === route ? { body, headers } : undefined);
  const { code, stdout, stderr } = await run(["doctor"]);
  expect(code).toBe(4);
  expect(stdout).toMatch(shape);
  expect(stdout).toMatch(new RegExp(`GET ${route}: HTTP 200.*x-cache: Miss from cloudfront`, "s"));
  expect(stdout + stderr).not.toMatch(PRIVATE_PATTERN);
});

test("doctor shows a firewall's status and headers, and none of its page", async () => {
  site.intercept = () =>
    createHtmlResponse(403, "<p>Request blocked for Zanzibar", { server: "CloudFront", "block-event-id": "4711" });
  const result = await run(["doctor", "--json"]);
  expect(result.code).toBe(4);
  expect(result.json().checks[2]).toMatchObject({
    name: "network",
    answer: expect.arrayContaining(["GET account: HTTP 403", "server: CloudFront", "block-event-id: present"]),
  });
  expect(result.stdout).not.toMatch(PRIVATE_PATTERN);
});

test("doctor shows the shape of a chat that holds a new kind of content", async () => {
  site.chats = [createHistory(createBranch(["Zanzibar?", [{ type: "HOLOGRAM", content: "Zanzibar!" }]]))];
  const { code, stdout } = await run(["doctor"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/note +read.*type: "REQUEST" \| "HOLOGRAM"/s);
  expect(stdout).not.toMatch(PRIVATE_PATTERN);
});
