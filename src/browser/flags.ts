/** Flags for every start. */
const PROFILE_FLAGS = [
  // These select the key that encrypts cookies. With another key, the next start could not read the login.
  "--password-store=basic",
  "--use-mock-keychain",
  // No first-run pages.
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-search-engine-choice-screen",
  // No extensions, sync, updates or other background work.
  "--disable-sync",
  "--disable-extensions",
  "--disable-default-apps",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-service-autorun",
  // /dev/shm is too small in a container.
  "--disable-dev-shm-usage",
  // On Windows the browser could relaunch itself as another process, without the DevTools pipe.
  "--edge-skip-compat-layer-relaunch",
  "--do-not-de-elevate",
];

const DISABLED_FEATURES = [
  // Playwright disables these for request interception, navigation events, shutdown and Windows sockets.
  "AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose,TcpPortRandomizationWin",
  // Requests to the browser's vendor, and device discovery.
  "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch",
  // Edge would sign in to the system's account, and register itself with macOS.
  "msForceBrowserSignIn,msEdgeUpdateLaunchServicesPreferredVersion",
  // Each of these starts a renderer process that dsweb never uses, which delays the first request.
  "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
];

const AUTOMATION_FLAGS = [
  "--remote-debugging-pipe",
  "--disable-field-trial-config",
  // Playwright does not track a page that is restored from this cache.
  "--disable-back-forward-cache",
  // A minimized window must run at full speed.
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  // No crash reports, metrics uploads, updaters, GPU benchmark or account lookup.
  "--disable-breakpad",
  "--metrics-recording-only",
  "--disable-component-extensions-with-background-pages",
  "--disable-edgeupdater",
  "--disable-updater-scheduler",
  "--optimization-guide-performance-class=8",
  "--enable-features=SkipListAccountsWithoutGaiaCookies",
  `--disable-features=${DISABLED_FEATURES.join(",")}`,
];

/** The empty page renders nothing, and starting the GPU process delays every command. */
const HEADLESS_FLAGS = ["--headless", "--disable-gpu", "--disable-software-rasterizer"];

/** The browser opens no start URL and restores no session, so no page loads before the request filter is installed. */
export const NO_STARTUP_WINDOW_FLAG = "--no-startup-window";

function getProfileFlags(userDataDirectory: string): string[] {
  // The user enters a password in this browser, so the sandbox stays on. Chromium cannot start with it as root.
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return [...PROFILE_FLAGS, ...sandbox, `--user-data-dir=${userDataDirectory}`];
}

/** Returns the arguments for a browser that dsweb controls through the DevTools pipe. */
export function getAutomatedFlags(userDataDirectory: string, isHeadless: boolean): string[] {
  const headless = isHeadless ? HEADLESS_FLAGS : [];
  return [...getProfileFlags(userDataDirectory), ...AUTOMATION_FLAGS, ...headless, "about:blank"];
}

/** Returns the arguments for a browser that opens `url` with no DevTools connection, and exits with its last window. */
export function getUnautomatedFlags(userDataDirectory: string, url: string): string[] {
  const flags = ["--disable-background-mode", "--disable-features=msForceBrowserSignIn"];
  return [...getProfileFlags(userDataDirectory), ...flags, url];
}
