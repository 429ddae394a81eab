import type { RouteCall, RouteResponse } from "../../browser/fetchAllowedRoute.ts";
import { readSiteRules } from "../../browser/guard/ruleFile.ts";
import type { SiteRules } from "../../browser/guard/siteRules.ts";
import type { WindowMode } from "../../browser/launch.ts";
import { describeProxy, hasDisplay } from "../../browser/launchSettings.ts";
import { Profile } from "../../browser/profile.ts";
import { SiteSession } from "../../browser/siteSession.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { waitForDelay } from "../../shared/async.ts";
import { DswebError, hasFailureReason } from "../../shared/errors.ts";
import { isLoopbackHost } from "../../shared/loopback.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { ExpiringCache } from "./expiringCache.ts";
import { parseResponse } from "./responses.ts";
import type { LiveSite, SiteApi } from "./siteClient.ts";
import { SiteError, SiteErrors } from "./siteErrors.ts";

/** The delay in seconds before each retry, if the response has no `Retry-After`. */
const RATE_LIMIT_DELAYS = [2, 4, 8, 16];
const TRANSIENT_ERROR_DELAYS = [1];
const MAX_RETRY_DELAY_SECONDS = 300;
/** After this idle time the account is read again, since another user may have signed in. */
const ACCOUNT_TTL_MS = 20_000;

/** Returns `DSWEB_ORIGIN`, which must be a loopback URL, or else `realOrigin`. */
export function resolveSiteOrigin(realOrigin: string): string {
  const mockOrigin = process.env.DSWEB_ORIGIN;
  if (!mockOrigin) return realOrigin;
  const url = URL.canParse(mockOrigin) ? new URL(mockOrigin) : undefined;
  if (url && /^https?:$/.test(url.protocol) && isLoopbackHost(url.hostname)) return url.origin;
  throw new DswebError("usage", msg("live.badOrigin", mockOrigin), msg("live.unsetOrigin"));
}

/** Returns the delay between two chat requests: `DSWEB_DELAY_MS`, or else `defaultMs`. */
function getChatDelayMs(defaultMs: number): number {
  const value = process.env.DSWEB_DELAY_MS;
  if (!value) return defaultMs;
  if (/^\d{1,7}$/.test(value)) return Number(value);
  throw new DswebError("usage", msg("live.badDelay", value));
}

function getRetryAfterSeconds({ response }: SiteError): number | undefined {
  const value = response?.headers["retry-after"] ?? "";
  const seconds = /^[\d.]+$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

export interface ClientOptions {
  attach?: string;
  profile?: string;
  headed?: boolean;
  /** A user is at a terminal, so a blocked headless request may be retried in a window. */
  interactive?: boolean;
  /** Overrides the profile's window mode. `login` sets it to test each mode. */
  window?: WindowMode;
}

/** Reads from a site: one request at a time, paced, with bounded retries. */
export class PacedClient {
  readonly errors: SiteErrors;
  /** The maximum number of requests for chats, including retries and the further pages of a chat. */
  requestLimit = Infinity;
  /** Undefined if the latest request got no response. */
  lastResponse: RouteResponse | undefined;

  readonly #cache = new ExpiringCache();
  readonly #profile: Profile;
  readonly #session: SiteSession;
  readonly #routes: SiteRules["routes"];
  readonly #isAttached: boolean;
  readonly #paceFactor: number;
  readonly #lastStartTimes = { list: -Infinity, chat: -Infinity };
  #chatRequestCount = 0;
  #lastResponseAt = -Infinity;
  #account: unknown;
  #isWindowFallback = false;

  constructor(
    private readonly site: LiveSite,
    private readonly options: ClientOptions,
    private readonly reporter: Reporter,
  ) {
    const origin = resolveSiteOrigin(site.origin);
    // `login` sets `window`, and verifies the profile's browser even if `DSWEB_ATTACH` is set.
    const attach = options.window ? undefined : (options.attach ?? (process.env.DSWEB_ATTACH || undefined));
    const profile = new Profile(options.profile, site.id, options.window !== undefined);
    this.#profile = profile;
    this.#routes = readSiteRules(site.id).routes;
    this.#isAttached = Boolean(attach);
    this.#paceFactor = getChatDelayMs(site.pace.chatMs) / site.pace.chatMs;
    this.#session = new SiteSession({ profile, origin, attach, getWindowMode: () => this.#windowMode }, reporter);
    const invocation = {
      flags: profile.flags,
      attached: attach ? { target: attach, origin } : undefined,
      describeProxy: () => this.describeProxy(),
    };
    this.errors = new SiteErrors(site, invocation, () => this.lastResponse);
  }

  /** Returns the request API that is passed to the methods of a `LiveSite`. `signal` cancels its requests. */
  createApi(signal?: AbortSignal): SiteApi {
    const refreshAccount = async (): Promise<unknown> => {
      this.#account = undefined;
      this.#account = await this.#getWithRetry({ route: this.site.accountRoute }, signal);
      return this.#account;
    };
    const isRouteMissing = (route: string): boolean => this.#profile.state.missingRoute === route;
    return {
      errors: this.errors,
      cache: this.#cache,
      get: (call) => this.#getWithRetry(call, signal),
      getAccountJson: async () =>
        (Date.now() - this.#lastResponseAt < ACCOUNT_TTL_MS && this.#account) || refreshAccount(),
      refreshAccountJson: refreshAccount,
      isRouteMissing,
      setRouteMissing: (route, isMissing) => {
        // An attached browser needs no profile, and none is created for it.
        if (this.#profile.exists && isMissing !== isRouteMissing(route))
          this.#profile.updateState({ missingRoute: isMissing ? route : undefined });
      },
      reportCaveat: (text) => (this.reporter.caveat ? this.reporter.caveat(text) : this.reporter.info(text)),
    };
  }

  describeBrowser(signal?: AbortSignal): ReturnType<SiteSession["describeBrowser"]> {
    return this.#session.describeBrowser(signal);
  }

  /** Describes the proxy of the launched browser. Undefined for an attached browser, whose proxy is unknown. */
  describeProxy(): Msg | undefined {
    return this.#isAttached ? undefined : describeProxy(this.#profile.getLaunchSettings());
  }

  close(): Promise<void> {
    this.#account = undefined;
    this.#cache.clear();
    return this.#session.close();
  }

  get #windowMode(): WindowMode {
    if (this.options.window) return this.options.window;
    if (this.options.headed) return "visible";
    return this.site.needsWindow || this.#isWindowFallback || this.#profile.state.needsWindow
      ? "minimized"
      : "headless";
  }

  async #getWithRetry(call: RouteCall, signal?: AbortSignal): Promise<unknown> {
    const [rateLimitDelays, transientErrorDelays] = [[...RATE_LIMIT_DELAYS], [...TRANSIENT_ERROR_DELAYS]];
    for (;;) {
      try {
        return await this.#getOnce(call, signal);
      } catch (error) {
        if (!(error instanceof SiteError)) throw error;
        if (error.reason === "rate-limited") {
          // A retry would use up a quota that the user needs for the site itself.
          if (this.site.syncLimit)
            throw this.#toFatalError(error, msg("live.useOfficialExport", this.site.displayName));
          await this.#waitBeforeRetry(error, rateLimitDelays.shift(), signal);
        } else if (hasFailureReason(error, "server-error", "invalid-json", "unreachable")) {
          await this.#waitBeforeRetry(error, transientErrorDelays.shift(), signal);
        } else if (hasFailureReason(error, "blocked", "challenge") && this.#canRetryInWindow) {
          return this.#retryInWindow(call, signal);
        } else throw error;
      }
    }
  }

  async #getOnce(call: RouteCall, signal?: AbortSignal): Promise<unknown> {
    if (![this.site.accountRoute, ...this.site.listRoutes].includes(call.route)) this.#countChatRequest();
    const headers = { ...this.site.getHeaders?.(this.#profile.state.clientVersion), ...call.headers };
    const result = await this.#session.request({ ...call, headers }, () => this.#throttleRequest(call, signal), signal);
    this.lastResponse = result.outcome === "response" ? result : undefined;
    this.#lastResponseAt = Date.now();
    const outcome =
      result.outcome === "response" ? `${result.status}, ${result.body.length} characters` : result.outcome;
    this.reporter.debug(`GET ${this.#routes[call.route]?.path}: ${outcome}`);
    return parseResponse(result, this.site, this.errors);
  }

  /** Increments the request count. Throws a `request-limit` error if it exceeds `requestLimit`. */
  #countChatRequest(): void {
    if (this.#chatRequestCount++ < this.requestLimit) return;
    const problem = msg("live.requestLimit", this.requestLimit);
    throw new DswebError("unavailable", problem, undefined, { reason: "request-limit" });
  }

  /** Waits until `pace` allows the next request on `route`. The account route is read about once per run, and is exempt. */
  async #throttleRequest({ route }: RouteCall, signal?: AbortSignal): Promise<void> {
    const { accountRoute, listRoutes, pace } = this.site;
    if (route === accountRoute) return;
    const isList = listRoutes.includes(route);
    const dueTime = Math.max(
      this.#lastStartTimes.list + this.#paceFactor * (isList ? pace.listMs : pace.mixedMs),
      this.#lastStartTimes.chat + this.#paceFactor * (isList ? pace.mixedMs : pace.chatMs),
    );
    await waitForDelay(Math.ceil(dueTime - performance.now()), signal);
    this.#lastStartTimes[isList ? "list" : "chat"] = performance.now();
  }

  /** Waits for `Retry-After` or `defaultSeconds`. Throws if `defaultSeconds` is undefined or the delay is too long. */
  async #waitBeforeRetry(error: SiteError, defaultSeconds: number | undefined, signal?: AbortSignal): Promise<void> {
    if (defaultSeconds === undefined) throw error;
    const seconds = getRetryAfterSeconds(error) ?? defaultSeconds;
    if (seconds > MAX_RETRY_DELAY_SECONDS) throw this.#toFatalError(error, msg("live.tryLater"));
    const milliseconds = Math.ceil(seconds * 1000);
    if (seconds > 1) {
      this.reporter.onWait?.(error.problem, Date.now() + milliseconds);
      this.reporter.info(msg("common.sentences", error.problem, msg("live.waiting", Math.ceil(seconds))));
    }
    await waitForDelay(milliseconds, signal);
  }

  /** Converts `error` to one that stops the run. A rate limit's message then states the delay from `Retry-After`. */
  #toFatalError(error: SiteError, fix: Msg): SiteError {
    const { reason, response } = error;
    const minutes = reason === "rate-limited" ? Math.ceil((getRetryAfterSeconds(error) ?? 0) / 60) : 0;
    const problem = minutes > 0 ? msg("live.rateLimitedFor", this.site.displayName, minutes) : error.problem;
    return new SiteError("unavailable", problem, fix, { reason, response });
  }

  /** Whether a blocked headless request can be retried in a window, which needs an interactive run and a display. */
  get #canRetryInWindow(): boolean {
    const isHeadless = this.#windowMode === "headless" && !this.#isAttached;
    if (!isHeadless || !this.options.interactive) return false;
    return hasDisplay(process.platform, this.#profile.getLaunchSettings().environment);
  }

  async #retryInWindow(call: RouteCall, signal?: AbortSignal): Promise<unknown> {
    this.reporter.info(msg("live.tryingWindow", this.site.displayName));
    this.#isWindowFallback = true;
    await this.#session.close();
    const json = await this.#getWithRetry(call, signal);
    this.#profile.updateState({ needsWindow: true });
    return json;
  }
}
