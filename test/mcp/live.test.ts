import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { createPlanningChats, listBrowserPids } from "../support/agents.ts";
import { CLI, createEnvironment, createTempDirectory } from "../support/cli.ts";
import { createBranch, createHistories, createHistory, createUuid } from "../support/deepseek.ts";
import { TOKEN } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";
import { connectMcpClient } from "./client.ts";

const { site, env, run } = await startSignedInSite();
const expectPolled = (read) => expect.poll(read, { timeout: 60_000 });
const getRequestedChatIds = () => site.getRequests("chat").map(({ query }) => query.chat_session_id);

beforeEach(() => {
  site.chats = createPlanningChats();
});

test("the browser starts with the first call, stays for the next, and releases the profile for a command", async () => {
  const { callTool } = await connectMcpClient([], env);
  expect(listBrowserPids(env.DSWEB_HOME)).toEqual([]);
  expect(await callTool("handoff")).toContain("The rollout takes one day.");
  const browsers = listBrowserPids(env.DSWEB_HOME);
  expect(browsers).toHaveLength(1);
  await callTool("list_chats");
  expect(listBrowserPids(env.DSWEB_HOME)).toEqual(browsers);

  const command = await run(["list"]);
  expect(command).toMatchObject({ code: 0, stdout: expect.stringContaining("Cache design") });
  expect(await callTool("read_rounds", { chat: createUuid(1), rounds: "1" })).toContain("因为没有关闭连接。");
});

test("rounds of the chat just packed cost no request, while a pack is always read from the site", async () => {
  const { callTool } = await connectMcpClient([], env);
  await callTool("handoff");
  site.chats = [createHistory(createBranch(["What changed?", "Everything."]))];
  expect(await callTool("read_rounds", { chat: createUuid(0), rounds: "2" })).toContain("The index takes one day.");
  expect(getRequestedChatIds()).toHaveLength(1);
  expect(await callTool("handoff")).toContain("Everything.");
  expect(await callTool("read_rounds", { chat: createUuid(0), rounds: "1" })).toContain("Everything.");
});

test("calls made at once reach the site one at a time, in order, and paced", async () => {
  const { callTool } = await connectMcpClient([], { ...env, DSWEB_DELAY_MS: "400" });
  const ids = [1, 0, 3].map(createUuid);
  const packs = await Promise.all(ids.map((chat) => callTool("handoff", { chat })));
  for (const [index, id] of ids.entries()) expect(packs[index]).toContain(id);
  expect(getRequestedChatIds()).toEqual(ids);
  expect(site.maxConcurrency).toBe(1);
  const [first, , last] = site.getRequests("chat");
  expect(last.time - first.time).toBeGreaterThan(400);
});

test("cancelling ends a call that hangs, and a cancelled call that was waiting never reaches the site", async () => {
  site.intercept = ({ query }) => (query.chat_session_id === createUuid(0) ? "hang" : undefined);
  const { callTool } = await connectMcpClient([], env);
  const [cancelHangingCall, cancelQueuedCall] = [0, 2].map((n) => {
    const request = new AbortController();
    const ended = expect(callTool("handoff", { chat: createUuid(n) }, { signal: request.signal })).rejects.toThrow();
    return () => {
      request.abort();
      return ended;
    };
  });
  await expectPolled(getRequestedChatIds).toEqual([createUuid(0)]);
  await cancelQueuedCall();
  await cancelHangingCall();
  expect(await callTool("handoff", { chat: createUuid(1) })).toContain("因为没有关闭连接。");
  expect(getRequestedChatIds()).toEqual([createUuid(0), createUuid(1)]);
});

test("an expired login gives an error for the user, and the same server works again afterwards", async () => {
  const { callTool, getToolError } = await connectMcpClient([], env);
  site.token = "another";
  expect(await getToolError("list_chats")).toMatch(/dsweb login[\s\S]*Only the user can do this/);
  site.token = TOKEN;
  expect(await callTool("list_chats")).toContain("Cache design");
});

test("a list that the site truncates is reported as incomplete, and the next result is not", async () => {
  Object.assign(site, { chats: createHistories(230), cursor: "ignored" });
  const { callTool } = await connectMcpClient([], env);
  expect(await callTool("list_chats", { count: 200 })).toMatch(/^Incomplete: /);
  expect(await callTool("list_chats", { count: 5 })).not.toContain("Incomplete");
});

test.each([
  ["closes its pipe", (child) => child.stdin.end(), 0],
  // On Windows, `kill` terminates the process at once, and no signal handler runs.
  ...(process.platform === "win32" ? [] : [["sends SIGTERM", (child) => child.kill(), 130]]),
])(
  "when its client %s in the middle of a call, the server exits and leaves no browser",
  async (_, disconnect, code) => {
    site.intercept = () => "hang";
    const child = spawn(process.execPath, [CLI, "mcp"], {
      env: createEnvironment(env),
      stdio: ["pipe", "ignore", "ignore"],
    });
    const sendMessage = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const initializeParams = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "test", version: "1" },
    };
    sendMessage({ id: 1, method: "initialize", params: initializeParams });
    sendMessage({ id: 2, method: "tools/call", params: { name: "list_chats", arguments: {} } });
    await expectPolled(() => site.log.length).toBe(1);
    disconnect(child);
    expect(await once(child, "exit")).toEqual([code, null]);
    await expectPolled(() => listBrowserPids(env.DSWEB_HOME)).toEqual([]);
  },
);

test("--attach reads through a running browser, and leaves it running", async () => {
  const directory = createTempDirectory();
  const options = { executablePath: findInstalledBrowser(), args: ["--remote-debugging-port=0"] };
  const running = await chromium.launchPersistentContext(directory, options);
  onTestFinished(() => running.close());
  const [page] = running.pages();
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(site.origin);
  await page.evaluate((value) => localStorage.setItem("userToken", JSON.stringify({ value })), TOKEN);
  const [port] = readFileSync(join(directory, "DevToolsActivePort"), "utf8").split("\n");

  const { client, callTool } = await connectMcpClient(["--attach", `http://127.0.0.1:${port}`], {
    ...env,
    DSWEB_HOME: createTempDirectory(),
  });
  expect(await callTool("handoff")).toContain("The rollout takes one day.");
  await client.close();
  await expectPolled(() => running.pages()).toHaveLength(1);
  expect(page.isClosed()).toBe(false);
});
