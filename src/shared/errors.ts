import { createVerbatimMsg, type Msg, msg } from "../i18n/msg.ts";

/** The category of an error. Each frontend maps it to an exit code, a tool error or a panel state. */
export type ErrorKind =
  /** A bad flag, argument or variable. */
  | "usage"
  /** A file or archive that cannot be read as chats. */
  | "input"
  | "no-such-chat"
  | "several-chats"
  /** The user must act in the browser: sign in, or pass a challenge. */
  | "sign-in"
  /** No browser, network or site; further requests would fail too. */
  | "unavailable"
  /** One response of the site was invalid; other chats may still be readable. */
  | "bad-answer"
  /** A write to the file system failed. */
  | "storage"
  | "self-check"
  | "interrupted";

/** The specific cause of a failure. Code branches on this, never on the code of a message. */
export type FailureReason =
  // Reading a site.
  | "signed-out"
  | "login-expired"
  | "challenge"
  | "blocked"
  | "unreachable"
  | "rate-limited"
  | "banned"
  | "muted"
  | "no-chat-organisation"
  | "chat-not-found"
  | "chat-deleted"
  | "chat-not-in-allowed-organisations"
  | "chat-inaccessible"
  | "share-not-found"
  | "timeout"
  | "connection-dropped"
  | "server-error"
  | "invalid-json"
  | "unknown-error-code"
  | "organisation-forbidden"
  | "archived-list-forbidden"
  | "redirected"
  | "unexpected-status"
  | "html-response"
  | "missing-field"
  | "invalid-rows"
  | "invalid-chat"
  | "route-not-allowed"
  // The browser.
  | "browser-not-found"
  | "no-display"
  | "profile-in-use"
  | "attach-failed"
  | "launch-failed"
  // Syncing an archive.
  | "request-limit"
  | "wrong-account";

/** An expected failure. `problem` describes it, and `fix` tells the user what to do. */
export class DswebError extends Error {
  readonly kind: ErrorKind;
  readonly reason: FailureReason | undefined;
  readonly problem: Msg;
  readonly fix: Msg | undefined;

  constructor(kind: ErrorKind, problem: Msg, fix?: Msg, options?: ErrorOptions & { reason?: FailureReason }) {
    // `message` is the message code, for stack traces. Users see `problem`, translated.
    super(problem.code, options);
    this.kind = kind;
    this.reason = options?.reason;
    this.problem = problem;
    this.fix = fix;
  }
}

export const hasFailureReason = (error: unknown, ...reasons: FailureReason[]): error is DswebError =>
  error instanceof DswebError && reasons.some((reason) => reason === error.reason);

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the `problem` of a `DswebError`, or a message with the text of any other `error`. */
export function getErrorProblem(error: unknown): Msg {
  if (error instanceof DswebError) return error.problem;
  const { code, syscall, path = "" } = (error ?? {}) as NodeJS.ErrnoException;
  return code && syscall
    ? msg("common.systemError", code, path, getErrorMessage(error))
    : createVerbatimMsg(getErrorMessage(error));
}

/** Returns the problem of `error` followed by its fix, for frontends that show a single message. */
export function describeError(error: unknown): Msg {
  return error instanceof DswebError && error.fix
    ? msg("common.lines", error.problem, error.fix)
    : getErrorProblem(error);
}

/** The code of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
