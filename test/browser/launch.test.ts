import { chmodSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { describe, expect, test } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";
import { startSignedInSite } from "../support/live.ts";

const { run, env } = await startSignedInSite();
const profile = join(env.DSWEB_HOME, "profiles/default");
const userDataDirectory = join(profile, "browser");

/** Returns the path of an executable that runs the shell commands `script`, for DSWEB_BROWSER. */
function createFakeBrowser(script) {
  const path = writeTempFile("browser", `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
  return path;
}

describe.skipIf(process.platform === "win32")("starting the browser", () => {
  test("uses a pipe, and passes no flag that opens a port, hides automation or forges the user agent", async () => {
    const argsPath = join(createTempDirectory(), "args");
    const script = `printf '%s\\n' "$@" > '${argsPath}'; exec '${findInstalledBrowser()}' "$@"`;
    expect((await run(["list"], { DSWEB_BROWSER: createFakeBrowser(script) })).code).toBe(0);
    const args = readFileSync(argsPath, "utf8").split("\n");
    expect(args).toEqual(expect.arrayContaining(["--remote-debugging-pipe", `--user-data-dir=${userDataDirectory}`]));
    expect(args.filter((arg) => /debugging-port|AutomationControlled|user-agent/.test(arg))).toEqual([]);
    expect(args.includes("--no-sandbox")).toBe(process.getuid() === 0);
  });

  test("keeps what the browser prints out of dsweb's output", async () => {
    const DSWEB_BROWSER = createFakeBrowser(`echo noise; echo noise >&2; exec '${findInstalledBrowser()}' "$@"`);
    const { code, stdout, stderr } = await run(["list"], { DSWEB_BROWSER });
    expect([code, stdout + stderr]).toEqual([0, expect.not.stringContaining("noise")]);
  });

  test("clears a lock from before the computer was renamed", async () => {
    symlinkSync(`an-earlier-name-${process.pid}`, join(userDataDirectory, "SingletonLock"));
    expect((await run(["list"])).code).toBe(0);
  });

  test("retries while another browser is releasing the profile", async () => {
    const markerPath = join(createTempDirectory(), "tried");
    const script = `[ -e '${markerPath}' ] && exec '${findInstalledBrowser()}' "$@"; touch '${markerPath}'; exit 21`;
    expect((await run(["list"], { DSWEB_BROWSER: createFakeBrowser(script) })).code).toBe(0);
  });

  test("reports that another browser has the profile, and does not affect that browser", async () => {
    const otherBrowser = await chromium.launchPersistentContext(userDataDirectory, {
      executablePath: findInstalledBrowser(),
    });
    try {
      expect(await run(["list"])).toMatchObject({ code: 4, stderr: expect.stringContaining("profile is in use") });
      expect(otherBrowser.pages().map((page) => page.url())).toEqual(["about:blank"]);
    } finally {
      await otherBrowser.close();
    }
  });

  test.each([
    ["profile is in use", "exit 21"],
    ["DSWEB_HOME", "echo 'Failed to create /profile/SingletonLock: Permission denied (13)' >&2; exit 21"],
    ["RemoteDebuggingAllowed", "echo 'DevTools remote debugging is disallowed by the system admin.' >&2; sleep 100"],
    ["sandbox", "echo 'No usable sandbox!' >&2; exit 1"],
    ["--verbose shows its log", "exit 0"],
  ])("names the cause of a failure: %s", async (cause, script) => {
    const result = await run(["list"], { DSWEB_BROWSER: createFakeBrowser(script) });
    expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining(cause) });
  });
});

test("a login that version 0.1 made still reads", async () => {
  writeFileSync(join(profile, "state.json"), JSON.stringify({ browser: findInstalledBrowser(), needsWindow: false }));
  expect((await run(["list"])).code).toBe(0);
});

test("a corrupt bytecode cache is replaced, and a valid one is not rewritten", async () => {
  const cachePath = join(profile, "coreBundle.v8cache");
  const corruptCache = readFileSync(cachePath).fill(0xff, 1000, 100_000);
  writeFileSync(cachePath, corruptCache);
  expect((await run(["list"])).code).toBe(0);
  expect(readFileSync(cachePath).equals(corruptCache)).toBe(false);
  const { mtimeMs } = statSync(cachePath);
  expect((await run(["list"])).code).toBe(0);
  expect(statSync(cachePath).mtimeMs).toBe(mtimeMs);
});
