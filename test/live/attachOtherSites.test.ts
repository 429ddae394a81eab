import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, test, vi } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { createChatgptChat } from "../support/chatgptMockServer.ts";
import { createMockClaudeChat } from "../support/claudeMockServer.ts";
import { createTempDirectory, runCli } from "../support/cli.ts";
import { startMockServerAndDisplay } from "../support/live.ts";

const claude = await startMockServerAndDisplay("claude");
const chatgpt = await startMockServerAndDisplay("chatgpt");

// Simulates the user's browser. It is headed, because the ChatGPT mock server challenges a headless one.
const userData = createTempDirectory();
const browser = await chromium.launchPersistentContext(userData, {
  executablePath: findInstalledBrowser(),
  headless: false,
  env: { ...process.env, ...chatgpt.env },
  args: ["--remote-debugging-port=0"],
});
afterAll(() => browser.close());
const url = `http://127.0.0.1:${readFileSync(join(userData, "DevToolsActivePort"), "utf8").split("\n")[0]}`;

test.each([
  ["claude", claude, createMockClaudeChat(0)],
  ["chatgpt", chatgpt, createChatgptChat(0)],
])("%s is read through a running browser, once the user has signed in there", async (name, { site, env }, chat) => {
  const runAttached = (...args) => runCli([...args, "--site", name, "--attach", url], { env });
  site.chats = [chat];
  expect(await runAttached("list")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("in the attached browser"),
  });

  await browser.pages()[0].goto(site.origin);
  await vi.waitUntil(() => site.log.some(({ path }) => path === "/loaded"), { timeout: 20_000 });
  site.log = [];
  expect(await runAttached("search", "answer", "--in", "Chat 0")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("answer 0"),
  });
  expect(site.log.filter(({ route, path }) => !route && path !== "/favicon.ico")).toEqual([]);
});
