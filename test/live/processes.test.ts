import { execFileSync } from "node:child_process";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { createTempDirectory } from "../support/cli.ts";
import { createHistories, createUuid } from "../support/deepseek.ts";
import { startSignedInSite } from "../support/live.ts";

const { site, run, start, env } = await startSignedInSite();
beforeEach(() => {
  site.chats = createHistories(60);
});

const waitUntil = (condition) => vi.waitUntil(condition, { timeout: 60_000 });

test("two processes at once both succeed, and the one that waits says why", async () => {
  const results = await Promise.all([run(["show", createUuid(1)]), run(["show", createUuid(2)])]);
  expect(results.map(({ code, stdout }) => [code, /answer \d/.exec(stdout)?.[0]])).toEqual([
    [0, "answer 1"],
    [0, "answer 2"],
  ]);
  expect(results.map(({ stderr }) => stderr).join()).toContain("Waiting for another dsweb process");
});

test("a long sync gives way to another command between chats, and then goes on", async () => {
  const sync = start(["export", "--all", "--json", "--out", createTempDirectory()], { DSWEB_DELAY_MS: "150" });
  await waitUntil(() => site.getRequests("chat").length > 0);
  expect((await run(["list"])).code).toBe(0);
  expect(site.getRequests("chat").length).toBeLessThan(60);
  expect((await sync.done).json()).toMatchObject({ written: 60, failed: [] });
});

describe.skipIf(process.platform === "win32")("with signals", () => {
  const listBrowserProcesses = () =>
    execFileSync("ps", ["-axww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(env.DSWEB_HOME));

  async function startHangingRead() {
    site.intercept = () => "hang";
    const running = start(["show", createUuid(1)]);
    await waitUntil(() => site.log.length > 0);
    site.intercept = undefined;
    return running;
  }

  test.each([
    ["SIGINT", { code: 130 }],
    ["SIGTERM", { code: 130 }],
    ["SIGKILL", { signal: "SIGKILL" }],
  ])("after %s no browser is left, and the next run works", async (signal, expectedExit) => {
    const running = await startHangingRead();
    running.child.kill(signal);
    expect(await running.done).toMatchObject(expectedExit);
    expect((await run(["show", createUuid(1)])).code).toBe(0);
    await waitUntil(() => listBrowserProcesses().length === 0);
  });

  test.each(["SIGINT", "SIGKILL"])(
    "after %s the unautomated window, which has no connection, closes too",
    async (signal) => {
      const running = start(["login", "--plain"]);
      await waitUntil(() => site.log.some(({ path }) => path === "/"));
      expect(listBrowserProcesses().join()).not.toMatch(/remote-debugging|enable-automation/);
      running.child.kill(signal);
      await running.done;
      await waitUntil(() => listBrowserProcesses().length === 0);
      site.reset();
    },
  );

  test("the browser opens no debugging port, and its death is reported", async () => {
    const running = await startHangingRead();
    const mainProcess = listBrowserProcesses().find((line) => !line.includes("--type="));
    expect(mainProcess).not.toMatch(/remote-debugging-port|user-agent|AutomationControlled/);
    process.kill(Number.parseInt(mainProcess, 10), "SIGKILL");
    expect(await running.done).toMatchObject({ code: 4, stderr: expect.stringContaining("closed or crashed") });
    expect((await run(["show", createUuid(1)])).code).toBe(0);
  });
});
