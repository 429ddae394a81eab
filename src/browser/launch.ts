import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { Browser, Page } from "playwright-core";
import { waitForDelay, withAbortSignal } from "../shared/async.ts";
import type { Lock } from "../shared/lock.ts";
import type { Reporter } from "../shared/reporter.ts";
import { BrowserProcess, createLaunchError, createNoDisplayError } from "./browserProcess.ts";
import { isProfileLocked, PROFILE_RELEASE_TIMEOUT_MS, waitForProfileRelease } from "./chromiumLock.ts";
import { findBrowser } from "./findBrowser.ts";
import { getAutomatedFlags, NO_STARTUP_WINDOW_FLAG } from "./flags.ts";
import { hasDisplay, type LaunchSettings } from "./launchSettings.ts";
import { createPipeTransport } from "./pipeTransport.ts";
import { connectBrowser, getDefaultContext } from "./playwright.ts";
import type { Profile } from "./profile.ts";
import { installBrowserFilter, type RequestFilter } from "./requestFilter.ts";
import type { Tab } from "./tab.ts";

export type WindowMode = "headless" | "minimized" | "visible";

interface LaunchOptions {
  profile: Profile;
  mode: WindowMode;
  /** Only the sign-in window, which runs the site's own app, is unfiltered. */
  filter: RequestFilter | "unfiltered";
}

const START_TIMEOUT_MS = 45_000;
/** Time allowed for a browser that failed to start to log the cause and exit. */
const FAILED_EXIT_TIMEOUT_MS = 2000;
const RETRY_DELAY_MS = 500;

/** Finds the browser's executable, and acquires the lock of `profile`. The caller must release `lock`. */
export async function acquireProfile(
  profile: Profile,
  mode: WindowMode,
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<{ executable: string; settings: LaunchSettings; lock: Lock }> {
  const settings = profile.getLaunchSettings();
  const executable = findBrowser(profile.state.browser);
  // A window is minimized when the site requires one that the user did not request.
  if (mode !== "headless" && !hasDisplay(process.platform, settings.environment))
    throw createNoDisplayError(mode === "minimized");
  const lock = await profile.lock(reporter, signal);
  try {
    mkdirSync(profile.userDataDirectory, { recursive: true, mode: 0o700 });
    await waitForProfileRelease(profile.userDataDirectory, signal);
    return { executable, settings, lock };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

async function getFirstPage(browser: Browser): Promise<Page> {
  const context = getDefaultContext(browser);
  return context.pages()[0] ?? context.waitForEvent("page", { timeout: 0 });
}

async function minimizeWindow(page: Page): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  const { windowId } = await devtools.send("Browser.getWindowForTarget");
  await devtools.send("Browser.setWindowBounds", { windowId, bounds: { windowState: "minimized" } });
}

/**
 * Removes the service workers and saved tabs that a sign-in window left; neither holds the login. For a page with a
 * service worker, Chromium preloads the document and updates the worker's script without asking the request filter.
 */
function removeSiteCode(userDataDirectory: string): void {
  if (isProfileLocked(userDataDirectory)) return;
  for (const name of ["Service Worker", "Sessions"])
    rmSync(join(userDataDirectory, "Default", name), { recursive: true, force: true, maxRetries: 10 });
}

async function startBrowser(
  executable: string,
  settings: LaunchSettings,
  { profile, mode, filter }: LaunchOptions,
  signal?: AbortSignal,
): Promise<Pick<Tab, "page" | "close">> {
  const directory = profile.userDataDirectory;
  const flags = getAutomatedFlags(directory, mode === "headless");
  if (filter !== "unfiltered") flags.unshift(NO_STARTUP_WINDOW_FLAG);
  const retryDeadline = Date.now() + PROFILE_RELEASE_TIMEOUT_MS;
  for (;;) {
    signal?.throwIfAborted();
    if (filter !== "unfiltered") removeSiteCode(directory);
    const browserProcess = new BrowserProcess(executable, flags, settings, true);
    const { child, exited, debuggingForbidden } = browserProcess;
    const pipe = createPipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable);
    const transport = filter === "unfiltered" ? pipe : installBrowserFilter(pipe, filter);
    // Playwright takes about as long to load as the browser takes to start, so it loads only now.
    const connecting = connectBrowser(transport, { timeout: 0 }, profile.directory);
    const close = async (timeoutMs?: number): Promise<void> => {
      transport.close();
      await browserProcess.waitForExit(timeoutMs);
    };
    const timeout = AbortSignal.timeout(START_TIMEOUT_MS);
    const outcome = Promise.race([connecting.then(getFirstPage), exited, debuggingForbidden]);
    const page = await withAbortSignal(withAbortSignal(outcome, timeout), signal).catch(() => {});
    if (page) return { page, close: () => close() };

    await close(FAILED_EXIT_TIMEOUT_MS);
    signal?.throwIfAborted();
    // If another browser has the profile, a headed browser forwards its URL to that one and exits with code 0.
    if (isProfileLocked(directory)) throw createLaunchError("inUse", executable);
    if (!browserProcess.isProfileInUse || Date.now() > retryDeadline)
      throw browserProcess.diagnoseFailure(timeout.aborted);
    await waitForDelay(RETRY_DELAY_MS, signal);
  }
}

/** Starts the installed browser on `options.profile`, and returns its first tab. */
export async function launchBrowser(options: LaunchOptions, reporter: Reporter, signal?: AbortSignal): Promise<Tab> {
  const { profile, mode } = options;
  const { executable, settings, lock } = await acquireProfile(profile, mode, reporter, signal);
  const releaseLock = (): Promise<void> => lock.release().catch(() => {});
  reporter.debug(`starting ${executable}, ${mode}`);
  const browser = await startBrowser(executable, settings, options, signal).catch(async (error: unknown) => {
    await releaseLock();
    throw error;
  });
  reporter.debug("browser started");
  // Not awaited: requests do not depend on it, and some desktops cannot minimize a window.
  if (mode === "minimized") minimizeWindow(browser.page).catch(() => {});
  return {
    page: browser.page,
    executable,
    hasWaiter: lock.hasWaiter,
    async close() {
      await browser.close();
      await releaseLock();
      reporter.debug("browser closed");
    },
  };
}
