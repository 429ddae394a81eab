import { spawn } from "node:child_process";
import { withAbortSignal } from "../shared/async.ts";
import type { Reporter } from "../shared/reporter.ts";
import { BrowserProcess, createLaunchError } from "./browserProcess.ts";
import { isProfileLocked } from "./chromiumLock.ts";
import { getUnautomatedFlags } from "./flags.ts";
import { acquireProfile } from "./launch.ts";
import type { Profile } from "./profile.ts";

interface UnautomatedWindowOptions {
  profile: Profile;
  url: string;
  /** Aborts when the user confirms that they have signed in. */
  finish: AbortSignal;
  onOpen(): void;
}

/** Requests a normal shutdown. SIGTERM is not used, since the browser would then not save its newest cookies. */
function requestQuit({ child }: BrowserProcess): void {
  if (process.platform !== "win32") child.kill("SIGINT");
  // Without /F, taskkill asks the windows to close.
  else spawn("taskkill", ["/PID", String(child.pid)], { stdio: "ignore", windowsHide: true }).on("error", () => {});
}

/**
 * Starts a shell that sends SIGINT to `browser` when its stdin closes, which happens when dsweb is killed. Without a
 * DevTools pipe the browser cannot detect that itself. Windows terminates child processes by itself.
 */
function startOrphanWatchdog(browser: BrowserProcess): void {
  if (process.platform === "win32" || !browser.child.pid) return;
  const watchdog = spawn("/bin/sh", ["-c", 'read line; kill -INT "$0"', String(browser.child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  void browser.exited.then(() => watchdog.kill("SIGKILL"));
}

/**
 * Opens `url` in a browser with no DevTools connection, since Google's sign-in and some captchas reject an automated
 * one. Resolves once the browser has saved its profile and exited.
 */
export async function runUnautomatedWindow(
  { profile, url, finish, onOpen }: UnautomatedWindowOptions,
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<void> {
  const { executable, settings, lock } = await acquireProfile(profile, "visible", reporter, signal);
  try {
    if (isProfileLocked(profile.userDataDirectory)) throw createLaunchError("inUse", executable);
    profile.updateState({ browser: executable });
    const browser = new BrowserProcess(
      executable,
      getUnautomatedFlags(profile.userDataDirectory, url),
      settings,
      false,
    );
    startOrphanWatchdog(browser);
    onOpen();
    try {
      await withAbortSignal(withAbortSignal(browser.exited, finish), signal);
    } catch {
      requestQuit(browser);
      await browser.waitForExit();
      return signal?.throwIfAborted();
    }
    // A browser that a signal ended has no exit code. It may have saved the login, which the caller checks.
    if (browser.child.exitCode) throw browser.diagnoseFailure();
  } finally {
    await lock.release();
  }
}
