// Installs and builds whatever is missing or stale. Needs only Node, and keeps stdout free for the program's result.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const BUILD_MARKER_PATH = "dist/.built";
const getModifiedTime = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function runOrExit(command, args, options) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (!existsSync(join(root, "node_modules/esbuild"))) {
  // A global install from a git URL runs this with npm's "global" setting in the environment.
  runOrExit("npm ci --ignore-scripts --include=dev --global=false --location=project --no-audit --no-fund", [], {
    shell: true,
  });
}

const listPathsRecursively = (directory) => [
  directory,
  ...readdirSync(join(root, directory), { recursive: true }).map((file) => join(directory, file)),
];
const inputs = [
  ...listPathsRecursively("src"),
  ...listPathsRecursively("demo"),
  "readonly.guard.json",
  "package.json",
  "package-lock.json",
  "scripts/build.js",
];
const builtAt = getModifiedTime(BUILD_MARKER_PATH);
if (process.argv.includes("--force") || inputs.some((input) => getModifiedTime(input) > builtAt)) {
  runOrExit(process.execPath, ["scripts/build.js"]);
  writeFileSync(join(root, BUILD_MARKER_PATH), "");
}
