import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, inject, vi } from "vitest";
import { createEnvironment, createTempDirectory, writeTempFile } from "../support/cli.ts";
import { startModel } from "./model.ts";

const children = [];
afterAll(() => {
  for (const child of children) child.kill();
});

/** A copy of the DSH home into which the plugin was installed. */
export function createDshHome() {
  const home = createTempDirectory();
  cpSync(inject("installedHome"), home, { recursive: true, verbatimSymlinks: true });
  writeTempFile("settings.yaml", "ui-onboarding: { welcomeNoticeVersion: 2026-08-13.1 }\n", home);
  return home;
}

/** Starts `dsh` with a mock model, and with nothing of the user's own. */
export function spawnDsh(args, { home, model, env }) {
  const [userHome, temp] = [createTempDirectory(), createTempDirectory()];
  const forwardedEnv = Object.entries(createEnvironment(env)).filter(([name]) => /^(DSWEB_|TZ$|DISPLAY$)/.test(name));
  const child = spawn("dsh", args, {
    cwd: createTempDirectory(),
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      ...Object.fromEntries(forwardedEnv),
      PATH: process.env.DSH_TEST_PATH,
      HOME: userHome,
      TMPDIR: temp,
      DSH_HOME: home,
      DSH_TELEMETRY_DISABLED: "1",
      DEEPSEEK_API_KEY: "test-key",
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: model.url,
    },
  });
  children.push(child);
  const running = { child, output: "", exited: once(child, "exit"), directories: [home, userHome, temp] };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      running.output += text;
    });
  }
  return running;
}

export async function startDsh({ home = createDshHome(), env = {} } = {}) {
  const model = await startModel();
  const running = spawnDsh(["web", "--no-open", "--port", "0"], { home, model, env });
  await vi.waitFor(() => expect(running.output).toMatch(/dsh web: \S+\n/), 120_000);
  const url = new URL(/dsh web: (\S+)/.exec(running.output)[1]);

  async function callRpc(method, payload) {
    const body = JSON.stringify({ type: "client-request", rpcId: "1", method, payload });
    const headers = { "content-type": "application/json" };
    const { result } = await (await fetch(new URL(`api/${method}`, url), { method: "POST", headers, body })).json();
    expect(result).toMatchObject({ ok: true });
    return result.value;
  }

  return Object.assign(running, {
    url,
    home,
    model,
    rpc: callRpc,
    addWorkspace(name) {
      const path = join(createTempDirectory(), name);
      mkdirSync(path);
      return callRpc("workspace.create", { path });
    },
    /** Has the model call a tool in a new conversation, and gives the result as the model got it. */
    async callTool(args, name = "read_deepseek_web") {
      const first = model.requests.length;
      model.nextCall = { name, args };
      const { sessionId } = await callRpc("session.create", { cwd: createTempDirectory() });
      await callRpc("session.prompt", { sessionId, mode: "queue", content: [{ type: "text", text: "Look it up." }] });
      await expect.poll(() => model.toolResultSince(first)).toBeDefined();
      return model.toolResultSince(first);
    },
    async stop() {
      running.child.kill();
      await running.exited;
      model.close();
    },
  });
}
