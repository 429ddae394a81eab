import { Profile } from "../../browser/profile.ts";
import { openSignInWindow, type SignInWindow } from "../../browser/signInWindow.ts";
import { runUnautomatedWindow } from "../../browser/unautomatedWindow.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { waitForDelay, withAbortSignal } from "../../shared/async.ts";
import { DswebError, type FailureReason, hasFailureReason } from "../../shared/errors.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { PacedClient, resolveSiteOrigin } from "./pacedClient.ts";
import { parseResponse } from "./responses.ts";
import type { Account, LiveSite } from "./siteClient.ts";
import { getBlockAdvice, SiteError, SiteErrors } from "./siteErrors.ts";

const POLL_MS = 250;
/** The interval at which a rejected login is retried, in case the user has passed a challenge since. */
const RETRY_MS = 5000;
/** How long to wait for the web app's first request, whose header has the app version. */
const VERSION_WAIT_MS = 1500;
const LOGIN_TIMEOUT_MINUTES = 10;
/** Temporary failures of the site, which are unrelated to the login and the window mode. */
const OVERLOAD_REASONS: FailureReason[] = ["rate-limited", "server-error"];

export interface SignInOptions {
  profile?: string;
  /** Use an unautomated window, even if the site allows an automated one. */
  plain?: boolean;
  /** Aborts when the user confirms that they have signed in, which closes the unautomated window. */
  finish?: AbortSignal;
}

/** Opens a window in which the user signs in, then verifies the login by reading as later commands will. */
class SignInFlow {
  readonly #profile: Profile;
  readonly #origin: string;

  constructor(
    private readonly site: LiveSite,
    private readonly options: SignInOptions,
    private readonly reporter: Reporter,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.#profile = new Profile(options.profile, site.id, true);
    this.#origin = resolveSiteOrigin(site.origin);
  }

  async run(): Promise<Account> {
    const isAutomated = !this.options.plain && !this.site.needsUnautomatedLogin;
    try {
      await (isAutomated ? this.#signInWithAutomatedWindow() : this.#signInWithUnautomatedWindow());
      return await this.#readAccountAndSaveWindowMode();
    } catch (error) {
      if (!(error instanceof DswebError) || error.kind === "interrupted" || error.kind === "usage") throw error;
      if (hasFailureReason(error, "signed-out", "login-expired")) this.#profile.updateState({ signedIn: false });
      throw new DswebError(error.kind, error.problem, this.#getAdvice(error, isAutomated), {
        reason: error.reason,
        cause: error,
      });
    }
  }

  /** Returns the fix for a failed login: advice specific to `error`, if any, followed by the command to retry with. */
  #getAdvice(error: DswebError, isAutomated: boolean): Msg {
    const command = this.#unautomatedLoginCommand;
    if (error.kind === "sign-in") return msg(isAutomated ? "live.tryPlainLogin" : "live.plainLoginFailed", command);
    const retryAdvice = msg(isAutomated ? "live.tryPlainLogin" : "live.loginAgain", command);
    const isBlock = error.reason === "blocked";
    const fix = isBlock ? msg("common.lines", getBlockAdvice(this.site), msg("live.tryAttach")) : error.fix;
    return fix ? msg("common.lines", fix, retryAdvice) : retryAdvice;
  }

  get #unautomatedLoginCommand(): string {
    return `dsweb login --plain${this.#profile.flags}`;
  }

  async #signInWithUnautomatedWindow(): Promise<void> {
    const { finish } = this.options;
    const onOpen = (): void =>
      this.reporter.info(msg("live.plainWindowOpen", this.site.displayName, finish !== undefined));
    const window = {
      profile: this.#profile,
      url: this.#origin,
      finish: finish ?? new AbortController().signal,
      onOpen,
    };
    await runUnautomatedWindow(window, this.reporter, this.signal);
    this.reporter.info(msg("live.checkingLogin"));
  }

  async #signInWithAutomatedWindow(): Promise<void> {
    const { versionHeader = "" } = this.site;
    const window = await openSignInWindow({ profile: this.#profile, origin: this.#origin }, this.reporter, this.signal);
    const getAppVersion = (): string | undefined =>
      /^[\w.-]{1,30}$/.exec(window.getAppHeader(versionHeader) ?? "")?.[0];
    try {
      this.reporter.info(msg("live.watchedWindowOpen", this.site.displayName, this.#unautomatedLoginCommand));
      await this.#waitForLogin(window, getAppVersion);
      // The app may still be registering the device. If that is interrupted, the login may expire early.
      await withAbortSignal(window.waitForNetworkIdle(), this.signal);
      this.#profile.recordLogin({ clientVersion: getAppVersion() ?? this.#profile.state.clientVersion });
    } finally {
      await window.close();
    }
  }

  async #waitForLogin(window: SignInWindow, getAppVersion: () => string | undefined): Promise<void> {
    const startedAt = Date.now();
    let lastAttempt = { checksum: 0, time: 0 };
    while (Date.now() - startedAt < LOGIN_TIMEOUT_MINUTES * 60_000) {
      if (window.isClosed()) throw new DswebError("sign-in", msg("live.windowClosed"));
      await waitForDelay(POLL_MS, this.signal);
      if (!getAppVersion() && Date.now() - startedAt < VERSION_WAIT_MS) continue;
      const checksum = await withAbortSignal(window.getLoginChecksum(), this.signal);
      if (checksum === 0 || (checksum === lastAttempt.checksum && Date.now() - lastAttempt.time < RETRY_MS)) continue;
      lastAttempt = { checksum, time: Date.now() };
      if (await this.#isSignedIn(window, getAppVersion() ?? this.#profile.state.clientVersion)) return;
    }
    throw new DswebError("sign-in", msg("live.loginTimedOut", LOGIN_TIMEOUT_MINUTES));
  }

  async #isSignedIn(window: SignInWindow, appVersion: string | undefined): Promise<boolean> {
    const { site } = this;
    const call = { route: site.accountRoute, headers: site.getHeaders?.(appVersion) };
    const result = await withAbortSignal(window.request(call), this.signal);
    try {
      parseResponse(result, site, new SiteErrors(site, { flags: this.#profile.flags }));
      return true;
    } catch (error) {
      // The user may still be signing in, or a navigation may have interrupted the request.
      if (error instanceof SiteError && error.kind === "sign-in") return false;
      if (hasFailureReason(error, ...OVERLOAD_REASONS, "unreachable", "invalid-json")) return false;
      // Waiting does not resolve a ban, a block or an API change.
      throw error;
    }
  }

  /** Reads the account headless, or else in a minimized window. Non-interactive runs rely on the saved mode. */
  async #readAccountAndSaveWindowMode(): Promise<Account> {
    const account = this.site.needsWindow ? undefined : await this.#tryHeadlessRead();
    if (account) return account;
    const windowAccount = await this.#verifyRead("minimized");
    this.reporter.info(msg("live.readsUseWindow", this.site.displayName));
    return windowAccount;
  }

  /** Reads the account headless. Returns undefined on a failure that may apply only to headless browsers. */
  async #tryHeadlessRead(): Promise<Account | undefined> {
    try {
      return await this.#verifyRead("headless");
    } catch (error) {
      if (!(error instanceof SiteError)) throw error;
      if (hasFailureReason(error, ...OVERLOAD_REASONS, "signed-out", "banned")) throw error;
      return undefined;
    }
  }

  /** Reads the account and the first list page in `windowMode`, and saves that mode in the profile. */
  async #verifyRead(windowMode: "headless" | "minimized"): Promise<Account> {
    const client = new PacedClient(this.site, { profile: this.options.profile, window: windowMode }, this.reporter);
    try {
      const api = client.createApi(this.signal);
      const account = this.site.parseAccount(await api.getAccountJson(), api.errors);
      try {
        await this.site.listChats(api)[Symbol.asyncIterator]().next();
      } catch (error) {
        // These failures show that the site accepted the request. Chats may still be readable by their URL.
        if (!hasFailureReason(error, ...OVERLOAD_REASONS, "missing-field", "invalid-rows")) throw error;
      }
      this.#profile.recordLogin({ needsWindow: windowMode !== "headless" });
      return account;
    } finally {
      await client.close();
    }
  }
}

/** Lets the user sign in, verifies the login, and saves whether reading needs a window. */
export const signIn = (
  site: LiveSite,
  options: SignInOptions,
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<Account> => new SignInFlow(site, options, reporter, signal).run();
