import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test, vi } from "vitest";
import { createEnvironment, createTempDirectory, ROOT, writeTempFile } from "../support/cli.ts";
import { createHistories } from "../support/deepseek.ts";
import { listFiles } from "../support/files.ts";
import { startSignedInSite } from "../support/live.ts";

vi.setConfig({ testTimeout: 600_000 });

const isWindows = process.platform === "win32";
const { site, env: liveEnv } = await startSignedInSite();
const env = createEnvironment(liveEnv);
// The variables that `npm test` sets for its own script must not affect these installs.
for (const name of Object.keys(env))
  if (/^(npm_(package|lifecycle|config_(local_|global_)?prefix)|INIT_CWD)/i.test(name)) delete env[name];
const npmEnv = { ...env, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS, npm_config_prefer_offline: "true" };

/** npm and the installed command are .cmd files on Windows, which only a shell starts. */
const runProgram = (program, args, cwd, programEnv = env) =>
  promisify(execFile)(isWindows ? `"${program}"` : program, isWindows ? args.map((arg) => `"${arg}"`) : args, {
    cwd,
    env: programEnv,
    shell: isWindows,
  });

const runNpm = (args, cwd) => runProgram("npm", args, cwd, npmEnv);

function createUnicodeDirectory() {
  const directory = join(createTempDirectory(), "我的 工具");
  mkdirSync(directory);
  return directory;
}

/** Copies the working tree into a new git repository, without node_modules or dist, and returns its path. */
function createFreshClone() {
  const directory = createTempDirectory();
  const runGit = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  const files = runGit(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(directory, file));
  runGit(directory, "init", "--quiet");
  runGit(directory, "add", "--all");
  const config = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  runGit(directory, ...config.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "-m", "Snapshot");
  return directory;
}

/** Returns a function that calls `create` on its first call, so that each test that needs the result can run alone. */
function createLazyGetter(create) {
  let result;
  return () => (result ??= create());
}

/** A fresh clone, and the stdout of the first `npm start` in it, which installs and builds. */
const getStartedClone = createLazyGetter(async () => {
  const directory = createFreshClone();
  const { stdout } = await runNpm(["start", "--silent", "--", "handoff", "--demo", "--json"], directory);
  return { directory, stdout };
});

/** The path and the file list of the tarball that `npm pack` creates. */
const getTarball = createLazyGetter(async () => {
  const [clone, destination] = [await getStartedClone(), createTempDirectory()];
  const { stdout } = await runNpm(["pack", "--json", "--pack-destination", destination], clone.directory);
  const [{ filename, files }] = Object.values(JSON.parse(stdout));
  return { path: join(destination, filename), files };
});

test("in a fresh clone, npm start sets up on stderr and prints a pack", async () => {
  const { stdout } = await getStartedClone();
  expect(JSON.parse(stdout).rounds).toBeGreaterThan(25);
});

test("npm run demo prints a pack", async () => {
  expect((await runNpm(["run", "--silent", "demo"], (await getStartedClone()).directory)).stdout).toMatch(/^\[dsweb\]/);
});

test("a clone that is installed with no scripts, as npm 12 does it, builds on first use", async () => {
  const [unbuilt, prefix] = [createFreshClone(), createUnicodeDirectory()];
  await runNpm(["install", "--global", "--prefix", prefix, "--ignore-scripts", "."], unbuilt);
  const { stdout } = await runProgram(
    join(prefix, isWindows ? "." : "bin", "dsweb"),
    ["handoff", "--demo"],
    createTempDirectory(),
    npmEnv,
  );
  expect(stdout).toMatch(/^\[dsweb\]/);
});

test("the package holds only what it needs", async () => {
  const { files } = await getTarball();
  const topLevel = new Set(files.map(({ path }) => path.split("/")[0]));
  expect([...topLevel].sort()).toEqual([
    "LICENSE",
    "README.md",
    "README.zh-CN.md",
    "bin",
    "cordis.patch.yml",
    "dist",
    "package.json",
    "readonly.guard.json",
  ]);
});

test.each([
  ["a tarball", "locally"],
  ["a tarball", "globally"],
  ["a git URL", "locally"],
  ["a git URL", "globally"],
])("installed from %s %s, every frontend works", async (origin, scope) => {
  const spec = origin === "a tarball" ? (await getTarball()).path : `git+${pathToFileURL(createFreshClone())}`;
  const directory = createUnicodeDirectory();
  if (scope === "locally") writeTempFile("package.json", { private: true }, directory);
  await runNpm(
    ["install", spec, "--no-audit", ...(scope === "locally" ? [] : ["--global", "--prefix", directory])],
    directory,
  );

  const [bin, modules] =
    scope === "locally"
      ? ["node_modules/.bin", "node_modules"]
      : isWindows
        ? [".", "node_modules"]
        : ["bin", "lib/node_modules"];
  const command = join(directory, bin, "dsweb");
  const runInstalledCli = async (...args) => (await runProgram(command, args, createTempDirectory())).stdout;
  expect(JSON.parse(await runInstalledCli("selftest", "--json"))).toMatchObject({
    ok: true,
    files: expect.arrayContaining(["dist/fetchAllowedRoute.js"]),
  });
  expect(JSON.parse(await runInstalledCli("handoff", "--demo", "--json")).rounds).toBeGreaterThan(25);
  expect(
    await runInstalledCli("export", "--all", "--demo", "--format", "html", "--out", createTempDirectory()),
  ).toMatch(/^\d+ chats written/);
  site.chats = createHistories(1);
  expect(await runInstalledCli("show")).toContain("answer 0");
  expect(listFiles(join(directory, modules)).filter((path) => /binding\.gyp$|\.node$/.test(path))).toEqual([]);

  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], env }));
  const toolResult = await client.callTool({ name: "handoff", arguments: {} }).finally(() => client.close());
  expect(toolResult.content[0].text).toContain("answer 0");

  const plugin = pathToFileURL(join(directory, modules, "dsweb/dist/dsh.js"));
  const host = `const tools = [];
    const ctx = { effect: (setUp) => setUp(), on() {}, get() {}, inject() {}, tools: { register: (tool) => tools.push(tool) } };
    await (await import(${JSON.stringify(plugin)})).apply(ctx);
    console.log(await tools[0].execute({ action: "read" }, {}));
    process.exit();`;
  expect(
    (await runProgram(process.execPath, [writeTempFile("host.mjs", host)], createTempDirectory())).stdout,
  ).toContain("answer 0");
});
