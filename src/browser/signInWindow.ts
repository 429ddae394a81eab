import type { Request } from "playwright-core";
import { msg } from "../i18n/msg.ts";
import { waitForDelay, withAbortSignal } from "../shared/async.ts";
import { DswebError, getErrorMessage } from "../shared/errors.ts";
import type { Reporter } from "../shared/reporter.ts";
import type { FetchResult, RouteCall } from "./fetchAllowedRoute.ts";
import { readSiteRules } from "./guard/ruleFile.ts";
import type { SiteRules } from "./guard/siteRules.ts";
import { launchBrowser } from "./launch.ts";
import { describeProxy } from "./launchSettings.ts";
import { navigateToSignIn } from "./navigate.ts";
import type { Profile } from "./profile.ts";
import { fetchInTab, type Tab } from "./tab.ts";

/** The network counts as idle after this long with no pending request. */
const NETWORK_IDLE_MS = 1500;
/** Maximum wait for an idle network, since an app may poll or keep a request open. */
const NETWORK_IDLE_TIMEOUT_MS = 10_000;
const POLL_INTERVAL_MS = 50;

/**
 * Runs in the page. Returns a 16-bit checksum of the `localStorage` item `key`, which reveals a change but not the
 * token.
 */
function computeStorageChecksum(key: string): number {
  return [...(localStorage.getItem(key) ?? "")].reduce(
    (sum, character) => (sum * 31 + character.charCodeAt(0)) % 65521,
    0,
  );
}

/**
 * The window in which the user signs in to the real site. dsweb observes it, and reads only with `fetchAllowedRoute`.
 */
export class SignInWindow {
  readonly #appHeaders = new Map<string, string>();
  /** The headers of dsweb's own requests, as "name: value", which must not be recorded in `#appHeaders`. */
  readonly #ownHeaders = new Set<string>();
  readonly #pendingRequests = new Set<Request>();
  #lastActivityAt = Date.now();

  constructor(
    private readonly tab: Tab,
    private readonly origin: string,
    private readonly rules: SiteRules,
    private readonly signal?: AbortSignal,
  ) {
    const context = tab.page.context();
    // With no listener, Playwright would dismiss the site's dialogs before the user saw them.
    context.on("dialog", () => {});
    context.on("request", (request) => this.#onRequestStart(request));
  }

  isClosed(): boolean {
    return this.tab.page.isClosed();
  }

  /** Returns a checksum of the stored login, or 0 if there is none or the window is on another site. */
  async getLoginChecksum(): Promise<number> {
    const { auth } = this.rules;
    if (auth.kind !== "localStorage" || !this.#isOnSite(this.tab.page.url())) return 0;
    return withAbortSignal(this.tab.page.evaluate(computeStorageChecksum, auth.key), this.signal).catch(() => 0);
  }

  /** Returns the last value that the app sent for the header `name`, which must be listed in the rule file. */
  getAppHeader(name: string): string | undefined {
    return this.#appHeaders.get(name);
  }

  request(call: RouteCall): Promise<FetchResult> {
    for (const [name, value] of Object.entries(call.headers ?? {})) this.#ownHeaders.add(`${name}: ${value}`);
    return fetchInTab(this.tab, { call, rules: this.rules, origin: this.origin }, this.signal).catch(() => {
      this.signal?.throwIfAborted();
      // The page navigated or closed during the request.
      return { outcome: "unreachable" };
    });
  }

  /** Waits for the app's requests to end, since it may still be registering the device when the token appears. */
  async waitForNetworkIdle(): Promise<void> {
    const deadline = Date.now() + NETWORK_IDLE_TIMEOUT_MS;
    const isBusy = (): boolean => this.#pendingRequests.size > 0 || Date.now() - this.#lastActivityAt < NETWORK_IDLE_MS;
    while (isBusy() && Date.now() < deadline && !this.isClosed()) await waitForDelay(POLL_INTERVAL_MS, this.signal);
  }

  close(): Promise<void> {
    return this.tab.close();
  }

  #isOnSite(url: string): boolean {
    return url.startsWith(`${this.origin}/`);
  }

  #onRequestStart(request: Request): void {
    if (!this.#isOnSite(request.url())) return;
    this.#pendingRequests.add(request);
    for (const name of this.rules.headers) {
      const value = request.headers()[name];
      if (value && !this.#ownHeaders.has(`${name}: ${value}`)) this.#appHeaders.set(name, value);
    }
    // Waits only for the response: `requestfinished` never fires if the page does not read the body.
    const onSettled = (): void => this.#onRequestEnd(request);
    request.response().then(onSettled, onSettled);
  }

  #onRequestEnd(request: Request): void {
    if (this.#pendingRequests.delete(request)) this.#lastActivityAt = Date.now();
  }
}

export async function openSignInWindow(
  { profile, origin }: { profile: Profile; origin: string },
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<SignInWindow> {
  const rules = readSiteRules(profile.site);
  const tab = await launchBrowser({ profile, mode: "visible", filter: "unfiltered" }, reporter, signal);
  const window = new SignInWindow(tab, origin, rules, signal);
  try {
    profile.updateState({ browser: tab.executable });
    await withAbortSignal(navigateToSignIn(tab.page, origin), signal).catch((cause: unknown) => {
      signal?.throwIfAborted();
      const reason = /net::\w+/.exec(getErrorMessage(cause))?.[0] ?? "";
      // An HTTP error page, such as a firewall's, stays open for the user to see.
      if (window.isClosed() || reason === "net::ERR_HTTP_RESPONSE_CODE_FAILURE") return;
      const problem = msg("browser.offline", new URL(origin).host, reason);
      const proxy = describeProxy(profile.getLaunchSettings());
      const fix = proxy ? msg("browser.proxyFix", proxy) : msg("browser.offlineFix");
      throw new DswebError("unavailable", problem, fix, { reason: "unreachable", cause });
    });
    return window;
  } catch (error) {
    await window.close();
    throw error;
  }
}
