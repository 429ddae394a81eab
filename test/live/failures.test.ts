import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { createTempDirectory } from "../support/cli.ts";
import { createHistories, createUuid, wrapInEnvelope } from "../support/deepseek.ts";
import { createErrorResponse } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";
import { createHtmlResponse } from "../support/mockServer.ts";
import { createFailureCapturer } from "./sharedSource.ts";

const { site, run, env } = await startSignedInSite();
beforeEach(() => {
  site.chats = createHistories(2);
});

const RETRY_IMMEDIATELY = { "retry-after": "0" };

describe("each failure has its own message and kind", () => {
  const captureFailure = createFailureCapturer("deepseek", env);

  test.each([
    [
      "an expired login, as HTTP 200",
      createErrorResponse(40003, "INVALID_TOKEN"),
      "sign-in",
      /login has expired.*dsweb login/s,
    ],
    ["an expired login, as HTTP 401", { status: 401, body: {} }, "sign-in", /login has expired/],
    ["a missing token", createErrorResponse(40002, "Missing Token"), "sign-in", /not signed in/],
    [
      "the firewall's challenge",
      createHtmlResponse(202, "", { "x-amzn-waf-action": "challenge" }),
      "sign-in",
      /challenge.*dsweb login/s,
    ],
    [
      "the firewall's captcha",
      createHtmlResponse(405, "<html>", { "x-amzn-waf-action": "captcha" }),
      "sign-in",
      /challenge/,
    ],
    ["the site's own challenge", createErrorResponse(40303, "CHALLENGE_REQUIRED"), "sign-in", /challenge/],
    ["a blocked browser", createHtmlResponse(429, "<h1>Request Blocked</h1>"), "unavailable", /firewall.*--headed/s],
    [
      "CloudFront's block",
      createHtmlResponse(403, "<h1>403 ERROR</h1>Request blocked."),
      "unavailable",
      /firewall.*proxy/s,
    ],
    ["a block by its status", createHtmlResponse(418, "<html>"), "unavailable", /firewall.*proxy/s],
    [
      "a block by its header",
      createHtmlResponse(200, "<html>", { "block-event-id": "7" }),
      "unavailable",
      /firewall.*proxy/s,
    ],
    ["a rate limit, as HTTP 429", { status: 429, headers: RETRY_IMMEDIATELY, body: "" }, "unavailable", /rate limit/],
    [
      "a rate limit, as HTTP 200",
      { ...createErrorResponse(40029, "TOO_MANY_REQUESTS"), headers: RETRY_IMMEDIATELY },
      "unavailable",
      /rate limit/,
    ],
    [
      "a rate limit that lasts an hour",
      { status: 429, headers: { "retry-after": "3600" }, body: "" },
      "unavailable",
      /60 minutes/,
    ],
    ["a ban", createErrorResponse(40012, "USER_IS_BANNED"), "unavailable", /banned/],
    [
      "a muted account",
      createErrorResponse(50006, "MUTED", { end_at: 1_800_000_000 }),
      "unavailable",
      /muted .* until 2027-01-15 08:00/,
    ],
    [
      "HTML in place of JSON",
      createHtmlResponse(200, "<!doctype html><title>DeepSeek</title>"),
      "bad-answer",
      /HTML in place of JSON/,
    ],
    ["a server error", { status: 503, headers: RETRY_IMMEDIATELY, body: "" }, "bad-answer", /HTTP 503/],
    ["a dropped connection", "drop", "unavailable", /offline/],
    [
      "a redirect to a GET that writes",
      { status: 302, headers: { location: "/api/v0/export_all" }, body: "" },
      "bad-answer",
      /redirect/,
    ],
    ["a code that we do not know", createErrorResponse(40999, "NEW\u001b[31m_THING"), "bad-answer", /40999: NEW_THING/],
    [
      "a chat in a new shape",
      { body: wrapInEnvelope({ chat_session: { id: createUuid(0) }, turns: [] }) },
      "bad-answer",
      /does not understand/,
    ],
    [
      "messages in a new shape",
      { body: wrapInEnvelope({ chat_session: { id: createUuid(0) }, chat_messages: [{ message_id: 1, blocks: [] }] }) },
      "bad-answer",
      /does not understand/,
    ],
    [
      "an answer that only updates a cache",
      { body: wrapInEnvelope({ ...createHistories(1)[0], chat_messages: [], cache_control: "MERGE" }) },
      "bad-answer",
      /no messages/,
    ],
  ])("%s", async (_, response, kind, message) => {
    site.intercept = () => response;
    expect(await captureFailure((source) => source.read(createUuid(0)))).toEqual({
      kind,
      text: expect.stringMatching(message),
    });
    expect(site.log.length).toBeLessThanOrEqual(5);
  });
});

test.each([
  ["a challenge", createHtmlResponse(202, "", { "x-amzn-waf-action": "challenge" }), 3],
  ["a block", createHtmlResponse(403, "Request blocked"), 4],
])("%s ends the program with its exit code, and no stack", async (_, response, code) => {
  site.intercept = () => response;
  const result = await run(["show", createUuid(0)]);
  expect(result).toMatchObject({ code, stdout: "" });
  expect(result.stderr).not.toMatch(/\n\s+at /);
});

test("a list in a new shape is an error, not an empty list", async () => {
  site.intercept = () => ({ body: wrapInEnvelope({ sessions: [] }) });
  expect(await run(["list"])).toMatchObject({ code: 4, stderr: expect.stringContaining("does not understand") });
});

test("a deleted chat is no such chat", async () => {
  expect(await run(["show", createUuid(77)])).toMatchObject({ code: 2, stderr: expect.stringContaining("deleted") });
});

test("a profile that never signed in says so without a request", async () => {
  const result = await run(["list", "--profile", "work"]);
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("dsweb login --profile work") });
  expect(site.log).toEqual([]);
});

test("a browser that is not there, or does not start, is named", async () => {
  const missing = await run(["list"], { DSWEB_BROWSER: join(createTempDirectory(), "chrome") });
  expect(missing).toMatchObject({ code: 4, stderr: expect.stringContaining("No browser was found") });
  const broken = await run(["list"], { DSWEB_BROWSER: process.execPath });
  expect(broken).toMatchObject({ code: 4, stderr: expect.stringContaining("did not start") });
});

test.runIf(process.platform === "linux")("login with no display says so", async () => {
  expect(await run(["login"], { DISPLAY: "" })).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/no display.*login --plain/s),
  });
});

test("a transient error is retried", async () => {
  site.intercept = () => (site.log.length === 1 ? { status: 502, body: "" } : undefined);
  expect(await run(["show", createUuid(1)])).toMatchObject({ code: 0, stdout: expect.stringContaining("answer 1") });
});

test.each([
  [["list", "--site", "grok"], {}, /grok.*deepseek, claude, chatgpt/s],
  [["login", "--site", "constructor"], {}, /constructor.*deepseek, claude, chatgpt/s],
  [["list"], { DSWEB_ORIGIN: "ftp://127.0.0.1" }, /loopback/],
  [["login"], { DSWEB_ORIGIN: "not an address" }, /loopback/],
])("%j with %j is refused before a browser starts", async (args, env, message) => {
  expect(await run(args, env)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test("an error is reported in Chinese when that is the user's language", async () => {
  site.intercept = () => createErrorResponse(40003, "INVALID_TOKEN");
  const { stderr } = await run(["list"], { DSWEB_LANG: "zh" });
  expect(stderr).toBe("DeepSeek 的登录已过期。\n请运行 `dsweb login`。\n");
});

test("a bad delay is refused before a browser starts", async () => {
  expect(await run(["list"], { DSWEB_DELAY_MS: "fast" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("DSWEB_DELAY_MS"),
  });
});

test("a request that gets no response times out", async () => {
  site.intercept = () => "hang";
  const result = await run(["show", "share-abcdef0123456789xy"]);
  expect(result).toMatchObject({ code: 4, stdout: "", stderr: expect.stringContaining("timed out") });
});
