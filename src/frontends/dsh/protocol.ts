// The protocol between the plugin's host and its panel. Each request has `lang`, the language of the reply's text.

import type { Handoff } from "../../operations/handoff.ts";
import type { MaskedSummary } from "../../secrets/mask.ts";

export const PACK_SIZES = ["usual", "short", "full"] as const;
export type PackSize = (typeof PACK_SIZES)[number];

/** A site that can be read live. */
export interface SiteChoice {
  name: string;
  title: string;
  /** dsweb's profile has no login for it. Always false for an attached browser, whose logins dsweb cannot see. */
  needsLogin: boolean;
  /** The site accepts a login only in an unautomated window. */
  plainLoginOnly: boolean;
}

export interface Sites {
  /** Empty when the chats come from a file or an archive. */
  choices: SiteChoice[];
  /** The name of the initially selected site. */
  first?: string;
  /** dsweb uses its own browser profile, so the `login` route is available. */
  canLogIn: boolean;
}

export interface ChatPage {
  /** The chats that the earlier pages did not have. */
  chats: MaskedSummary[];
  /** The cursor of the next page. Absent at the end of the list. */
  next?: string;
  /** Why the page ends early. */
  failure?: Failure;
}

export interface Wait {
  reason: string;
  secondsLeft: number;
}

/** The result type of each route under `api/dsweb/`. */
export interface RouteResults {
  sites: Sites;
  /** The newest chats of `site`. For the next page, pass `next` as `after`, and the count so far as `have`. */
  list: ChatPage;
  /** The pack of `chat` on `site` in a `size`, always from a fresh read. */
  pack: Handoff;
  /** The pause that delays the current read, or null. */
  waiting: Wait | null;
  /** Opens a login window for `site`, unautomated if `plain` is set, and responds once the user has signed in. */
  login: true;
  /** Closes the unautomated window after the user has signed in. */
  "login-done": true;
}

export type Route = keyof RouteResults;
export const ROUTES: Route[] = ["sites", "list", "pack", "waiting", "login", "login-done"];

/** A cross-origin page cannot send a custom header without a preflight request, which the routes reject. */
export const OWN_PAGE_HEADER = "x-dsweb";

/** The panel has a heading and a next step for each of these. */
export type FailureCause =
  | "login"
  | "challenge"
  | "blocked"
  | "rateLimit"
  | "timeout"
  | "serverError"
  | "offline"
  | "account"
  | "noBrowser"
  | "noDisplay"
  | "browserInUse"
  | "cannotAttach"
  | "browserRefused"
  | "unavailable"
  | "chatGone"
  | "notUnderstood"
  | "file"
  | "settings"
  | "selfCheck"
  | "dshStopped"
  | "dshRefused"
  | "other";

export interface Failure {
  cause: FailureCause;
  /** The error's problem text, without its fix, which refers to the command line. */
  detail?: string;
}

export type Reply<T> = { value: T; gaps: string[]; notes: string[]; failure?: undefined } | { failure: Failure };
