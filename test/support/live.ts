import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, beforeEach, expect, vi } from "vitest";
import { startDisplay } from "../../scripts/testTools.js";
import { startChatgptMockServer } from "./chatgptMockServer.ts";
import { startClaudeMockServer } from "./claudeMockServer.ts";
import { CLI, createEnvironment, createTempDirectory, runCli, startCli } from "./cli.ts";
import { startDeepseekMockServer } from "./deepseekMockServer.ts";

const MOCK_SERVER_STARTERS = {
  deepseek: startDeepseekMockServer,
  claude: startClaudeMockServer,
  chatgpt: startChatgptMockServer,
};

/** Runs `login` in the unautomated window, and presses Enter once a request in `site.log` satisfies `isDone`. */
export async function runPlainLogin(site, args, env, isDone = ({ path }) => path === "/loaded") {
  const child = spawn(process.execPath, [CLI, "login", ...args], { env: createEnvironment(env) });
  const completion = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  await vi
    .waitUntil(() => child.exitCode !== null || site.log.some(isDone), { timeout: 50_000 })
    .finally(() => child.stdin.on("error", () => {}).write("\n"));
  const [[code], stdout, stderr] = await completion;
  return { code, stdout, stderr };
}

/** Call at the top of a test file. Starts a display and the mock server of site `name`, which is reset before each test. */
export async function startMockServerAndDisplay(name = "deepseek") {
  const site = await MOCK_SERVER_STARTERS[name]();
  const display = await startDisplay();
  afterAll(() => {
    site.close();
    display.stop();
  });
  beforeEach(() => {
    site.reset();
  });
  return { site, env: { DSWEB_ORIGIN: site.origin, DSWEB_HOME: createTempDirectory(), ...display.env } };
}

/**
 * Call at the top of a test file. Starts the mock server of site `name`, and signs a new profile in with `dsweb login`.
 * After each test, asserts that the server has received only allowed GETs.
 */
export async function startSignedInSite(name = "deepseek") {
  const { site, env } = await startMockServerAndDisplay(name);
  const siteFlags = name === "deepseek" ? [] : ["--site", name];
  const login = await (name === "deepseek" ? runCli(["login"], { env }) : runPlainLogin(site, siteFlags, env));
  expect(login, login.stderr).toMatchObject({ code: 0 });

  afterEach(() => {
    expect(site.log.filter(({ route }) => !route)).toEqual([]);
  });
  return {
    site,
    env,
    login,
    /** Returns a new DSWEB_HOME with a copy of the login, for a test that removes it. */
    copyHome() {
      const directory = createTempDirectory();
      cpSync(env.DSWEB_HOME, directory, { recursive: true });
      return directory;
    },
    run: (args, extraEnv = {}) => runCli([...args, ...siteFlags], { env: { ...env, ...extraEnv } }),
    start: (args, extraEnv = {}) => startCli([...args, ...siteFlags], { env: { ...env, ...extraEnv } }),
  };
}
