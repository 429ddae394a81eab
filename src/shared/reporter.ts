import type { Msg } from "../i18n/msg.ts";

/** Receives messages for the user. Only frontends print, so each provides its own implementation. */
export interface Reporter {
  /** Reports information that does not affect the result's completeness. */
  info(text: Msg): void;
  /** Marks the result as incomplete, for `reason`. */
  incomplete(reason: Msg): void;
  /** Reports a limitation of the result that is not an error. For frontends that do not show `info` messages. */
  caveat?(text: Msg): void;
  /** Called when a long wait starts. `until` is its end, in epoch milliseconds. */
  onWait?(reason: Msg, until: number): void;
  /** Logs requests and timings. `text` must not contain chat text or a token. */
  debug(text: string): void;
}
