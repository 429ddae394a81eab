import type { RouteResponse } from "../../browser/fetchAllowedRoute.ts";
import { type MessageCode, type Msg, msg } from "../../i18n/msg.ts";
import { DswebError, type ErrorKind, type FailureReason } from "../../shared/errors.ts";

/** The error kind, the message and the advice for each reason. A message's first value is the site's display name. */
const FAILURES = {
  "signed-out": ["sign-in", "live.signedOut", "logIn"],
  "login-expired": ["sign-in", "live.loginExpired", "logIn"],
  challenge: ["sign-in", "live.challenge", "passChallenge"],
  blocked: ["unavailable", "live.blocked", "avoidBlock"],
  unreachable: ["unavailable", "live.unreachable", "checkNetwork"],
  "rate-limited": ["unavailable", "live.rateLimited", "retryLater"],
  banned: ["unavailable", "live.banned", "checkSite"],
  muted: ["unavailable", "live.muted", "retryLater"],
  "no-chat-organisation": ["unavailable", "live.noChatOrganisation", "checkSite"],
  "chat-not-found": ["no-such-chat", "live.noSuchChat", "listChats"],
  "chat-deleted": ["no-such-chat", "live.chatDeleted", "listChats"],
  "chat-not-in-allowed-organisations": ["no-such-chat", "live.chatInNoOpenOrganisation", "listChats"],
  "chat-inaccessible": ["no-such-chat", "live.chatInaccessible", "switchWorkspace"],
  "share-not-found": ["no-such-chat", "live.noSuchShare", "checkShareLink"],
  timeout: ["bad-answer", "live.timedOut", "retryLater"],
  "connection-dropped": ["bad-answer", "live.connectionDropped", "retryLater"],
  "server-error": ["bad-answer", "live.serverFailed", "retryLater"],
  "invalid-json": ["bad-answer", "live.invalidJson", "retryLater"],
  "unknown-error-code": ["bad-answer", "live.refusedWithCode", "retryLater"],
  "organisation-forbidden": ["bad-answer", "live.organisationClosed", "checkSite"],
  "archived-list-forbidden": ["bad-answer", "live.archivedListRefused", "checkSite"],
  redirected: ["bad-answer", "live.redirected", "checkRedirect"],
  "unexpected-status": ["bad-answer", "live.refused", "updateDsweb"],
  "html-response": ["bad-answer", "live.sentHtml", "updateDsweb"],
  "missing-field": ["bad-answer", "live.notUnderstood", "updateDsweb"],
  "invalid-rows": ["bad-answer", "live.notUnderstoodRows", "updateDsweb"],
  "invalid-chat": ["bad-answer", "live.notUnderstoodChat", "updateDsweb"],
  "route-not-allowed": ["self-check", "live.notAllowed", "reinstall"],
} as const satisfies Partial<Record<FailureReason, [ErrorKind, MessageCode, keyof Advice]>>;

type SiteFailureReason = keyof typeof FAILURES;

/** The values of a reason's message, after the site's display name. */
type MessageValues<Reason extends SiteFailureReason> =
  Parameters<typeof msg<(typeof FAILURES)[Reason][1]>> extends [unknown, unknown, ...infer Values] ? Values : never;

type Advice = ReturnType<typeof createAdvice>;

/** A failed read of a site. `problem` names the cause, and only `fix` mentions the command line. */
export class SiteError extends DswebError {
  /** Private, so that logging the error does not print the body. */
  readonly #response: RouteResponse | undefined;

  constructor(kind: ErrorKind, problem: Msg, fix: Msg, options: { reason?: FailureReason; response?: RouteResponse }) {
    super(kind, problem, fix, options);
    this.#response = options.response;
  }

  /** The response that caused the error. Undefined if the request got none. */
  get response(): RouteResponse | undefined {
    return this.#response;
  }
}

/** Whether `error` concerns one request only, so that other requests may still succeed. */
export const isRequestScopedError = (error: unknown): error is DswebError =>
  error instanceof DswebError && (error.kind === "bad-answer" || error.kind === "no-such-chat");

/** Whether `error` is request-scoped and its response has one of the HTTP `statuses`. */
export const hasHttpStatus = (error: unknown, statuses: number[]): error is SiteError =>
  error instanceof SiteError && isRequestScopedError(error) && statuses.includes(error.response?.status ?? 0);

/** The site properties that error messages use. */
export interface SiteErrorProfile {
  displayName: string;
  /** Advice for a firewall block. The default is to choose another proxy exit. */
  blockAdvice?: Msg;
  /** Advice for a redirect, if its usual cause is known. */
  redirectAdvice?: Msg;
}

/** How dsweb was started. A command in an error's advice must use the same site and login. */
interface Invocation {
  /** `--site` and `--profile`, if they are needed. */
  flags: string;
  /** The value of `--attach`, and the site's origin. The user then signs in there, and not with `dsweb login`. */
  attached?: { target: string; origin: string };
  describeProxy?(): Msg | undefined;
}

export const getBlockAdvice = (site: SiteErrorProfile): Msg => site.blockAdvice ?? msg("browser.changeProxyExit");

function createAdvice(site: SiteErrorProfile, { flags, attached, describeProxy }: Invocation) {
  const login = `dsweb login${flags}`;
  // A debugging URL may contain a secret, and users paste this advice into bug reports.
  const readFlags = attached ? `${flags} --attach ${/^\w+$/.test(attached.target) ? attached.target : "URL"}` : flags;
  const updateDsweb = msg("live.update", site.displayName, `dsweb doctor${readFlags}`);
  const useWindow = attached ? msg("live.checkSiteThere", attached.origin) : msg("live.tryWindow", login);
  const proxy = describeProxy?.();
  return {
    logIn: attached ? msg("live.signInThere", attached.origin) : msg("live.runLogin", login),
    passChallenge: attached ? msg("live.passChallengeThere", attached.origin) : msg("live.passChallengeAtLogin", login),
    switchWorkspace: attached ? msg("live.switchWorkspaceThere", attached.origin) : msg("live.switchWorkspace", login),
    avoidBlock: msg("common.lines", getBlockAdvice(site), useWindow),
    // The proxy that `login` saved may no longer be running.
    checkNetwork: proxy ? msg("browser.proxyFix", proxy) : msg("live.checkNetwork"),
    checkRedirect: site.redirectAdvice ?? updateDsweb,
    checkSite: msg("live.seeSite"),
    checkShareLink: msg("live.checkShareLink"),
    listChats: msg("live.seeList", `dsweb list${readFlags}`),
    retryLater: msg("live.tryLater"),
    reinstall: msg("live.reinstall"),
    updateDsweb,
  };
}

/** Creates the errors of one site, each with the advice that fits `invocation`. */
export class SiteErrors {
  constructor(
    private readonly site: SiteErrorProfile,
    private readonly invocation: Invocation,
    private readonly getLastResponse?: () => RouteResponse | undefined,
  ) {}

  get siteName(): string {
    return this.site.displayName;
  }

  create<Reason extends SiteFailureReason>(reason: Reason, ...values: MessageValues<Reason>): SiteError {
    const [kind, code, adviceName] = FAILURES[reason];
    const problem: Msg = { code, values: [this.siteName, ...(values as Msg["values"])] };
    const fix = createAdvice(this.site, this.invocation)[adviceName];
    return new SiteError(kind, problem, fix, { reason, response: this.getLastResponse?.() });
  }
}
