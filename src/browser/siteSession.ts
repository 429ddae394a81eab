import { Queue, waitForDelay, withAbortSignal } from "../shared/async.ts";
import type { Reporter } from "../shared/reporter.ts";
import { AttachedBrowser } from "./attach.ts";
import { openEmptyPage } from "./emptyPage.ts";
import type { FetchResult, RouteCall } from "./fetchAllowedRoute.ts";
import { readSiteRules } from "./guard/ruleFile.ts";
import type { SiteRules } from "./guard/siteRules.ts";
import { launchBrowser, type WindowMode } from "./launch.ts";
import type { Profile } from "./profile.ts";
import { createBrowserLostError, fetchInTab, type Tab } from "./tab.ts";

/** Shorter on macOS, which may open the links that the user clicks in dsweb's browser instance while that runs. */
const IDLE_TIMEOUT_MS = process.platform === "darwin" ? 5000 : 30_000;
/** Minimum time before the profile is released to a waiting process, so that a short command is not interrupted. */
const MIN_HOLD_MS = 2000;
const POLL_INTERVAL_MS = 200;
/** Delay after releasing the profile, so that the waiting process acquires it before this one does again. */
const HANDOVER_DELAY_MS = 400;

interface SessionOptions {
  profile: Profile;
  origin: string;
  /** The value of `--attach`. */
  attach?: string;
  /** Called on each browser start. */
  getWindowMode(): WindowMode;
}

/**
 * A tab on one site's empty page. It opens on first use, sends one request at a time, and closes after
 * `IDLE_TIMEOUT_MS` or when another process is waiting for the profile.
 */
export class SiteSession {
  readonly #options: SessionOptions;
  readonly #reporter: Reporter;
  readonly #rules: SiteRules;
  readonly #attachedBrowser: AttachedBrowser | undefined;
  readonly #queue = new Queue();
  #tab: Tab | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  #openedAt = 0;
  #lastUsedAt = 0;

  constructor(options: SessionOptions, reporter: Reporter) {
    this.#options = options;
    this.#reporter = reporter;
    this.#rules = readSiteRules(options.profile.site);
    this.#attachedBrowser = options.attach ? new AttachedBrowser(options.attach) : undefined;
  }

  /** Sends `call`. `beforeSending` runs once the tab is open, so that pacing excludes the browser's start-up time. */
  request(call: RouteCall, beforeSending: () => Promise<void>, signal?: AbortSignal): Promise<FetchResult> {
    return this.#queue.run(async () => {
      await this.#releaseTabIfNeeded();
      signal?.throwIfAborted();
      const tab = this.#tab ?? (await this.#openTab(signal));
      await beforeSending();
      try {
        return await fetchInTab(tab, { call, rules: this.#rules, origin: this.#options.origin }, signal);
      } catch (error) {
        // After a cancellation the request may still be in flight. Closing the tab keeps the next from overlapping it.
        await this.#closeTab();
        throw error;
      } finally {
        this.#lastUsedAt = Date.now();
      }
    });
  }

  /** Starts the browser if it is not running. `executable` is undefined for an attached browser. */
  describeBrowser(signal?: AbortSignal): Promise<{ executable: string | undefined; version: string }> {
    return this.#queue.run(async () => {
      const { executable, page } = this.#tab ?? (await this.#openTab(signal));
      return { executable, version: page.context().browser()?.version() ?? "?" };
    });
  }

  /** A later request opens the session again. */
  close(): Promise<void> {
    return this.#queue.run(async () => {
      await this.#closeTab();
      await this.#attachedBrowser?.disconnect();
    });
  }

  async #openTab(signal?: AbortSignal): Promise<Tab> {
    const { profile, origin, getWindowMode } = this.#options;
    const filter = { origin, rules: this.#rules };
    const tab = this.#attachedBrowser
      ? await this.#attachedBrowser.openTab(this.#reporter, signal)
      : await launchBrowser({ profile, mode: getWindowMode(), filter }, this.#reporter, signal);
    await withAbortSignal(openEmptyPage(tab.page, origin, this.#rules), signal).catch(async (error: unknown) => {
      await tab.close();
      signal?.throwIfAborted();
      throw createBrowserLostError(error);
    });
    this.#tab = tab;
    this.#openedAt = this.#lastUsedAt = Date.now();
    this.#pollTimer = setInterval(() => this.#queue.run(() => this.#releaseTabIfNeeded()), POLL_INTERVAL_MS).unref();
    return tab;
  }

  async #releaseTabIfNeeded(): Promise<void> {
    if (!this.#tab) return;
    const shouldHandOver = Date.now() - this.#openedAt > MIN_HOLD_MS && this.#tab.hasWaiter();
    if (shouldHandOver || Date.now() - this.#lastUsedAt > IDLE_TIMEOUT_MS || this.#tab.page.isClosed())
      await this.#closeTab();
    if (shouldHandOver) await waitForDelay(HANDOVER_DELAY_MS);
  }

  async #closeTab(): Promise<void> {
    const tab = this.#tab;
    this.#tab = undefined;
    clearInterval(this.#pollTimer);
    await tab?.close();
  }
}
