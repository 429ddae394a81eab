// npm's `prepare`: builds after an install in a checkout, before packing, and during an install from a git URL.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, realpathSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import "./setup.js";

/**
 * `npm install -g <git URL>` prepares its temporary clone with a second npm, which inherits "global" and so replaces
 * the half-installed package with a link to that clone. The clone is then deleted, leaving nothing. This runs once more
 * after that second npm, and replaces the link with a directory that holds the runtime dependencies.
 */
function removeLinkToTemporaryClone() {
  const clone = realpathSync(join(import.meta.dirname, ".."));
  const isGlobal = process.env.npm_config_global === "true" || process.env.npm_config_location === "global";
  if (!isGlobal || process.env._PACOTE_NO_PREPARE_ || !/[\\/]git-clone[^\\/]*$/.test(clone)) return;

  const { name, dependencies } = JSON.parse(readFileSync(join(clone, "package.json"), "utf8"));
  const modules = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installedPath = join(
    process.env.npm_config_prefix ?? process.env.npm_config_global_prefix ?? "",
    modules,
    name,
  );
  if (!existsSync(installedPath) || realpathSync(installedPath) !== clone) return;
  unlinkSync(installedPath);
  mkdirSync(installedPath);
  writeFileSync(join(installedPath, "package.json"), JSON.stringify({ dependencies }));
  const localFlags = "--global=false --location=project --prefix=.";
  execSync(`npm install ${localFlags} --no-package-lock --ignore-scripts --no-audit --no-fund`, {
    cwd: installedPath,
    stdio: ["ignore", 2, 2],
  });
}

removeLinkToTemporaryClone();
