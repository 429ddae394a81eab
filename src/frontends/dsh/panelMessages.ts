import { loadMessageTable } from "../../i18n/language.ts";
import { formatMessage, type Msg } from "../../i18n/msg.ts";
import { DswebError, type ErrorKind, type FailureReason, getErrorProblem } from "../../shared/errors.ts";
import type { Failure, FailureCause } from "./protocol.ts";

const CAUSE_BY_KIND: Record<ErrorKind, FailureCause> = {
  usage: "settings",
  input: "file",
  "no-such-chat": "chatGone",
  "several-chats": "other",
  "sign-in": "login",
  unavailable: "unavailable",
  "bad-answer": "notUnderstood",
  storage: "other",
  "self-check": "selfCheck",
  interrupted: "other",
};

/** Takes precedence over `CAUSE_BY_KIND`, since one `ErrorKind` covers causes with different next steps. */
const CAUSE_BY_REASON: Partial<Record<FailureReason, FailureCause>> = {
  challenge: "challenge",
  blocked: "blocked",
  redirected: "blocked",
  "rate-limited": "rateLimit",
  timeout: "timeout",
  "server-error": "serverError",
  unreachable: "offline",
  banned: "account",
  muted: "account",
  "organisation-forbidden": "account",
  "no-chat-organisation": "account",
  "browser-not-found": "noBrowser",
  "no-display": "noDisplay",
  "profile-in-use": "browserInUse",
  "attach-failed": "cannotAttach",
  "launch-failed": "browserRefused",
};

/** Loads a translator for `query`'s `lang`, which is DSH's UI language and may differ from the system's. */
export async function loadPanelTranslator(query: URLSearchParams): Promise<(text: Msg) => string> {
  const table = await loadMessageTable(query.get("lang") === "zh" ? "zh" : "en");
  return (text) => formatMessage(table, text);
}

/** Omits the error's `fix`, which refers to commands and flags. The panel has its own next step for each cause. */
export function toPanelFailure(error: unknown, translate: (text: Msg) => string): Failure {
  const detail = translate(getErrorProblem(error));
  if (!(error instanceof DswebError)) return { cause: "other", detail };
  return { cause: (error.reason && CAUSE_BY_REASON[error.reason]) ?? CAUSE_BY_KIND[error.kind], detail };
}
