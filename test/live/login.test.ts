import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { openLiveSource } from "../../src/sources/liveSource.ts";
import { createTempDirectory, runCli } from "../support/cli.ts";
import { createHistories, createUuid } from "../support/deepseek.ts";
import { createErrorResponse, TOKEN } from "../support/deepseekMockServer.ts";
import { runPlainLogin, startMockServerAndDisplay } from "../support/live.ts";
import { createHtmlResponse, isHeadless } from "../support/mockServer.ts";

// `packageRoot` is resolved relative to dist/, so it is wrong when a source file is imported directly.
vi.mock("../../src/shared/paths.ts", async (importOriginal) => ({
  ...(await importOriginal()),
  packageRoot: `${process.cwd()}/`,
}));

const { site, env } = await startMockServerAndDisplay();
const runCommand = (args) => runCli(args, { env });
beforeEach(() => {
  env.DSWEB_HOME = createTempDirectory();
  site.chats = createHistories(1);
});
afterEach(() => vi.unstubAllEnvs());

const CHALLENGE = createHtmlResponse(202, "", { "x-amzn-waf-action": "challenge" });
const BLOCK = createHtmlResponse(403, "<h1>Request blocked</h1>");

/** Returns a web app page that stores the token and then runs `script`. */
const createAppResponse = (script) =>
  createHtmlResponse(200, `<script type="module">localStorage.userToken = '{"value":"${TOKEN}"}'; ${script}</script>`);

test("login learns that the site refuses a headless browser, and later learns that it no longer does", async () => {
  site.intercept = (request) => (isHeadless(request) ? CHALLENGE : undefined);
  const login = await runCommand(["login"]);
  expect(login).toMatchObject({ code: 0, stderr: expect.stringMatching(/login --plain.*minimised window/s) });
  site.log = [];
  expect(await runCommand(["list"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Chat 0") });
  expect(site.log.filter(isHeadless)).toEqual([]);

  site.intercept = undefined;
  await runCommand(["login"]);
  site.log = [];
  await runCommand(["list"]);
  expect(site.log.map(isHeadless)).not.toContain(false);
});

test("login lets the app finish registering the device before it closes the window", async () => {
  site.intercept = async ({ path }) => {
    if (path === "/") return createAppResponse(`await fetch("/register", { method: "POST" }); fetch("/registered");`);
    if (path === "/register") await sleep(3000);
  };
  expect((await runCommand(["login"])).code).toBe(0);
  expect(site.log.map(({ path }) => path)).toContain("/registered");
});

test("a site that refuses an automated browser signs in through the unautomated window", async () => {
  const page = `<script>if (!navigator.webdriver) localStorage.userToken = '{"value":"${TOKEN}"}'; fetch("/loaded")</script>`;
  site.intercept = ({ path }) => (path === "/" ? createHtmlResponse(200, page) : undefined);
  expect(await runPlainLogin(site, ["--plain"], env)).toMatchObject({
    code: 0,
    stdout: "Signed in as pl****r@example.com.\n",
    stderr: expect.stringContaining("press Enter"),
  });
  expect(await runCommand(["list"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Chat 0") });
});

test("a plain login that was not finished fails, and says how to try again", async () => {
  site.signsIn = false;
  const login = await runPlainLogin(site, ["--plain", "--profile", "work"], env, ({ method }) => method === "POST");
  expect(login).toMatchObject({ code: 3, stdout: "" });
  expect(login.stderr).toMatch(/not signed in.*dsweb login --plain --profile work/s);
});

test("a login that the site refuses names the cause, and the unautomated window", async () => {
  site.intercept = ({ route }) => (route ? createErrorResponse(40012, "USER_IS_BANNED") : undefined);
  expect(await runCommand(["login"])).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/banned.*login --plain/s),
  });
});

test("a login that a firewall blocks in every window mentions the proxy, and does not suggest the same login again", async () => {
  site.intercept = ({ route }) => (route ? BLOCK : undefined);
  const { code, stderr } = await runCommand(["login"]);
  expect({ code, stderr }).toMatchObject({ code: 4, stderr: expect.stringMatching(/proxy.*--attach.*login --plain/s) });
  expect(stderr).not.toMatch(/--headed|`dsweb login`/);
});

test.each([
  ["block", BLOCK],
  ["challenge", CHALLENGE],
])("at a terminal, a %s is retried once in a window, which later commands then use", async (_, blockResponse) => {
  await runCommand(["login"]);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const infoCodes = [];
  const source = await openLiveSource({ interactive: true }, { info: ({ code }) => infoCodes.push(code), debug() {} });
  try {
    site.intercept = (request) => (isHeadless(request) ? blockResponse : undefined);
    expect((await source.read(createUuid(0))).title).toBe("Chat 0");
    site.log = [];
    site.intercept = () => blockResponse;
    await expect(source.read(createUuid(0))).rejects.toThrow();
    expect(site.log).toHaveLength(1);
    site.intercept = (request) => (isHeadless(request) ? blockResponse : undefined);
    expect(infoCodes).toEqual(["live.tryingWindow"]);
  } finally {
    await source.close();
  }
  expect(await runCommand(["list"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Chat 0") });
});
