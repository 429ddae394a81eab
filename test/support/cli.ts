import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, vi } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist/cli.js");

// With NODE_EXTRA_CA_CERTS, Node spends 60 ms of every start on certificates, which only npm needs.
const EXCLUDED_VARIABLES = ["DSWEB_ATTACH", "DSWEB_PROFILE", "DSWEB_SITE", "NODE_EXTRA_CA_CERTS"];

const tempRoot = mkdtempSync(join(tmpdir(), "dsweb-test-"));
// Retries, because a browser may still be writing its profile after dsweb has exited.
afterAll(() => vi.waitFor(() => rmSync(tempRoot, { recursive: true, force: true }), { timeout: 30_000 }));

/** Creates a directory that is deleted after the last test of the file. */
export const createTempDirectory = () => mkdtempSync(join(tempRoot, "t-"));

/** Writes `content` to `name` in `directory` and returns the path. A value other than text or bytes becomes JSON. */
export function writeTempFile(name, content, directory = createTempDirectory()) {
  const path = join(directory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
  return path;
}

/** Returns environment variables that isolate dsweb from the real sites and from the user's profile and archive. */
export function createEnvironment(overrides = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLES.includes(name));
  return {
    ...Object.fromEntries(inherited),
    TZ: "UTC",
    DSWEB_LANG: "en",
    DSWEB_HOME: join(tempRoot, "home"),
    DSWEB_ARCHIVE: join(tempRoot, "archive"),
    DSWEB_ORIGIN: "http://127.0.0.1:9",
    DSWEB_DELAY_MS: "0",
    ...overrides,
  };
}

/** Starts the built program. `done` resolves to its exit code and output. */
export function startCli(args, { env = {}, cli = CLI, cwd = tempRoot, nodeFlags = [] } = {}) {
  const child = spawn(process.execPath, [...nodeFlags, cli, ...args], {
    env: createEnvironment(env),
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const done = new Promise((resolve) => {
    child.on("close", (code, signal) => resolve({ code, signal, ...output, json: () => JSON.parse(output.stdout) }));
  });
  return { child, output, done };
}

export const runCli = (args, options) => startCli(args, options).done;
