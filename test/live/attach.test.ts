import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, test, vi } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { SiteSession } from "../../src/browser/siteSession.ts";
import { createTempDirectory, runCli } from "../support/cli.ts";
import { createHistories } from "../support/deepseek.ts";
import { PATHS, startDeepseekMockServer, TOKEN } from "../support/deepseekMockServer.ts";
import { findFilesContaining } from "../support/files.ts";

// `packageRoot` is resolved relative to dist/, so it is wrong when a source file is imported directly.
vi.mock("../../src/shared/paths.ts", async (importOriginal) => ({
  ...(await importOriginal()),
  packageRoot: `${process.cwd()}/`,
}));

// Simulates the user's signed-in browser, in Chrome's default user data directory on Linux.
const site = await startDeepseekMockServer();
const configHome = createTempDirectory();
const userData = join(configHome, "google-chrome");
const browser = await chromium.launchPersistentContext(userData, {
  executablePath: findInstalledBrowser(),
  args: ["--remote-debugging-port=0"],
});
afterAll(async () => {
  await browser.close();
  site.close();
});
const [userTab] = browser.pages();
await userTab.goto(site.origin);
await userTab.waitForFunction((token) => localStorage.userToken?.includes(token), TOKEN);
const url = `http://127.0.0.1:${readFileSync(join(userData, "DevToolsActivePort"), "utf8").split("\n")[0]}`;

function runWithMockServer(args, env = {}) {
  Object.assign(site.reset(), { chats: createHistories(2) });
  return runCli(args, { env: { DSWEB_ORIGIN: site.origin, CHROME_CONFIG_HOME: configHome, ...env } });
}

test("a running browser is read through one tab that runs none of the site's code, and is left as it was", async () => {
  await userTab.evaluate(() => Object.assign(window, { untouched: true }).name);
  const result = await runWithMockServer(["show", "--attach", url]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("answer 0") });
  const apiRequests = site.log
    .filter(({ path }) => path.startsWith("/api/"))
    .map(({ method, path }) => `${method} ${path}`);
  expect(apiRequests).toEqual([`GET ${PATHS.list}`, `GET ${PATHS.chat}`]);
  expect(browser.pages()).toEqual([userTab]);
  expect(await userTab.evaluate(() => window.untouched)).toBe(true);
  expect(findFilesContaining(userData, "answer 0")).toEqual([]);
});

test("a dialog in another tab does not block dsweb, and dsweb does not dismiss it", async () => {
  const dialogPromise = userTab.waitForEvent("dialog");
  const confirmResult = userTab.evaluate(() => confirm("Keep my work?"));
  const dialog = await dialogPromise;
  expect((await runWithMockServer(["list"], { DSWEB_ATTACH: url })).code).toBe(0);
  await dialog.accept();
  expect(await confirmResult).toBe(true);
});

test.runIf(process.platform === "linux")("chrome is found by its name", async () => {
  expect(await runWithMockServer(["list", "--attach", "chrome"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Chat 1"),
  });
});

test("when remote debugging is off, the error says how to turn it on", async () => {
  const result = await runWithMockServer([
    "list",
    "--attach",
    `remote-debugging://chrome?userDataDir=${encodeURIComponent(createTempDirectory())}`,
  ]);
  expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining("chrome://inspect/#remote-debugging") });
  expect((await runWithMockServer(["list", "--attach", "firefox"])).code).toBe(2);
});

test("a URL that publishes no endpoint, as with the switch on the inspect page, leads to --attach chrome", async () => {
  const inspectPort = createServer((_, response) => response.writeHead(404).end());
  await once(inspectPort.listen(0, "127.0.0.1"), "listening");
  const { code, stderr } = await runWithMockServer(["list", "--attach", `127.0.0.1:${inspectPort.address().port}`]);
  inspectPort.close();
  expect([code, stderr]).toEqual([4, expect.stringContaining("--attach chrome")]);
  expect(stderr).not.toContain("turn on");
});

test("since Chrome asks about every connection, one serves all sites, and outlasts an idle tab", async () => {
  const sessions = ["deepseek", "claude"].map(
    (name) => new SiteSession({ profile: { site: name }, origin: site.origin, attach: url }, { debug() {} }),
  );
  const sendRequest = (session) => session.request({ route: "none" }, async () => {});
  const connectSpy = vi.spyOn(chromium, "connectOverCDP");
  await Promise.all(sessions.map(sendRequest));
  expect(browser.pages()).toHaveLength(3);
  vi.setSystemTime(Date.now() + 60_000);
  await vi.waitUntil(() => browser.pages().length === 1, { timeout: 30_000 }).finally(() => vi.useRealTimers());
  await sessions[1].close();
  expect(await sendRequest(sessions[0])).toMatchObject({ outcome: "refused" });
  expect(connectSpy).toHaveBeenCalledTimes(1);
  await sessions[0].close();
});

test("a browser that is not signed in is not sent to dsweb login", async ({ onTestFinished }) => {
  const storedToken = await userTab.evaluate(() => localStorage.userToken);
  onTestFinished(() => userTab.evaluate((token) => localStorage.setItem("userToken", token), storedToken));
  await userTab.evaluate(() => localStorage.setItem("userToken", '{"value":null,"__version":"0"}'));
  const result = await runWithMockServer(["list", "--attach", url]);
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("in the attached browser") });
});
