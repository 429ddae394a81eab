// Finds the programs that tests need, installs missing ones where possible, and otherwise names them in an error.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import which from "which";
import { loadSource } from "./loadSource.js";

const isLinux = process.platform === "linux";

export const isInstalled = (program) => which.sync(program, { nothrow: true }) !== null;

/** Runs the shell command `command` with its output on stderr, and exits if it fails. `options` go to `spawnSync`. */
export function runOrExit(command, options) {
  if (spawnSync(command, { shell: true, stdio: ["ignore", 2, 2], ...options }).status === 0) return;
  console.error(`The setup command "${command}" failed in ${options.cwd}.`);
  process.exit(1);
}

/** Returns the path of the browser that dsweb would use, or undefined. */
export function findInstalledBrowser() {
  const { findBrowser } = loadSource("src/browser/findBrowser.ts");
  try {
    return findBrowser();
  } catch {
    return undefined;
  }
}

function installWithApt(packages) {
  const sudoPrefix = process.getuid?.() === 0 ? [] : ["sudo", "-n"];
  for (const step of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    const [command, ...args] = [...sudoPrefix, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...step];
    spawnSync(command, args, { stdio: ["ignore", 2, 2] });
  }
}

/** Installs the Debian packages that `findMissingPackages` returns. Exits with their names if any are still missing. */
export function ensurePackages(findMissingPackages) {
  if (findMissingPackages().length > 0 && isInstalled("apt-get")) installWithApt(findMissingPackages());
  const missing = findMissingPackages();
  if (missing.length === 0) return;
  console.error(`These tests need programs that are not installed: ${missing.join(", ")}.`);
  if (missing.includes("chromium")) console.error("Chrome, Edge or the browser in DSWEB_BROWSER can replace chromium.");
  process.exit(1);
}

/** Ensures a browser and, on Linux, a virtual display and a clipboard program. */
export function ensureTestTools() {
  const programsByPackage = isLinux ? { xvfb: "Xvfb", xclip: "xclip" } : {};
  ensurePackages(() => [
    ...(findInstalledBrowser() ? [] : ["chromium"]),
    ...Object.keys(programsByPackage).filter((name) => !isInstalled(programsByPackage[name])),
  ]);
}

/** Starts a private X server on Linux; other systems use the desktop. The result's `env` selects that display. */
export async function startDisplay() {
  if (!isLinux) return { env: {}, stop() {} };
  const server = spawn("Xvfb", ["-displayfd", "3", "-screen", "0", "1280x900x24", "-nolisten", "tcp"], {
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const [displayNumber] = await once(server.stdio[3], "data");
  return { env: { DISPLAY: `:${String(displayNumber).trim()}`, WAYLAND_DISPLAY: "" }, stop: () => server.kill() };
}
