import { homedir } from "node:os";
import { posix, win32 } from "node:path";
import which from "which";
import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";

type Environment = Record<string, string | undefined>;

/** Returns the install paths and command names of Chrome, Edge and Chromium on `platform`, in order of preference. */
export function listBrowserCandidates(platform: NodeJS.Platform, env: Environment, home: string): string[] {
  if (platform === "win32") {
    const roots = [env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]].filter((root) => root !== undefined);
    const executables = [
      "Google\\Chrome\\Application\\chrome.exe",
      "Microsoft\\Edge\\Application\\msedge.exe",
      "Chromium\\Application\\chrome.exe",
    ];
    return [...executables.flatMap((program) => roots.map((root) => win32.join(root, program))), "chrome", "msedge"];
  }
  if (platform === "darwin") {
    const roots = ["/Applications", posix.join(home, "Applications")];
    const apps = ["Google Chrome", "Microsoft Edge", "Chromium"];
    return [...apps.flatMap((app) => roots.map((root) => `${root}/${app}.app/Contents/MacOS/${app}`)), "chromium"];
  }
  return [
    ...["google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"],
    ...["microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge"],
    ...["chromium", "chromium-browser"],
  ];
}

/**
 * Returns the path of the browser to start: `DSWEB_BROWSER`, or else the first installed candidate. `savedExecutable`,
 * which created the profile, is tried first, since another browser may be unable to read its login.
 */
export function findBrowser(savedExecutable?: string): string {
  const configuredExecutable = process.env.DSWEB_BROWSER;
  const defaultCandidates = listBrowserCandidates(process.platform, process.env, homedir());
  for (const candidate of configuredExecutable
    ? [configuredExecutable]
    : savedExecutable
      ? [savedExecutable, ...defaultCandidates]
      : defaultCandidates) {
    const path = which.sync(candidate, { nothrow: true });
    if (path) return path;
  }
  const problem = configuredExecutable ? msg("browser.chosenNotFound", configuredExecutable) : msg("browser.notFound");
  throw new DswebError("unavailable", problem, msg("browser.notFoundFix"), { reason: "browser-not-found" });
}
