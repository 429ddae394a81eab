// Runs test/dsh-real: the packed plugin in real DeepSeek Harness. Installs DSH, and a Node that it runs on, beside
// those tests. Further arguments go to vitest.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import "./setup.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const harness = join(root, "test/dsh-real/harness");
const NODE_MAJOR = 24;

// Imported after setup.js, which installs the dependencies of this module in a fresh clone.
const { ensureTestTools, isInstalled, runOrExit } = await import("./testTools.js");

/** Returns the directory of a Node >= `NODE_MAJOR`: the running one, else conda-forge's build, else the one on npm. */
function ensureNodeDirectory() {
  if (Number.parseInt(process.versions.node, 10) >= NODE_MAJOR) return dirname(process.execPath);
  const candidateDirectories = ["node24/bin", "node24", "node24/node_modules/node/bin"].map((candidate) =>
    join(harness, candidate),
  );
  const findInstalledNode = () =>
    candidateDirectories.find((candidate) => ["node", "node.exe"].some((name) => existsSync(join(candidate, name))));
  if (findInstalledNode()) return findInstalledNode();
  const command = isInstalled("micromamba")
    ? `micromamba create -q -y -p ./node24 --override-channels -c conda-forge nodejs=${NODE_MAJOR}`
    : `npm install --prefix node24 --no-audit --no-fund node@${NODE_MAJOR}`;
  runOrExit(command, { cwd: harness });
  return findInstalledNode();
}

ensureTestTools();
const path = [ensureNodeDirectory(), join(harness, "node_modules/.bin"), process.env.PATH].join(delimiter);
const { pnpm } = JSON.parse(readFileSync(join(harness, "package.json"), "utf8")).dependencies;
// npm needs more than five minutes and 2 GB to resolve DSH's packages.
runOrExit(
  `npm exec --yes --package pnpm@${pnpm} -- pnpm install --frozen-lockfile --ignore-scripts --reporter=silent`,
  { cwd: harness, env: { ...process.env, PATH: path, CI: "1" } },
);

const vitest = join(root, "node_modules/vitest/vitest.mjs");
const args = [vitest, "run", "--config", "test/dsh-real/vitest.config.js", ...process.argv.slice(2)];
const env = { ...process.env, DSH_TEST_PATH: path };
process.exitCode = spawnSync(process.execPath, args, { cwd: root, env, stdio: "inherit" }).status ?? 1;
