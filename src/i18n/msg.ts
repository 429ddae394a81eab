import type { en } from "./en.ts";

/** Both languages' tables have this type, so that a missing translation fails the type check. */
export type MessageTable = typeof en;
export type MessageCode = keyof MessageTable;

/**
 * An untranslated message: a code and its parameter values. It is serializable, so it can be stored or sent to a
 * worker. One run may format it in two languages: Chinese on stderr, and English in the pack.
 */
export interface Msg {
  code: MessageCode;
  values: (string | number | boolean | Msg)[];
}

/** Allows a nested `Msg` for each string parameter in `Params`. */
type WithNestedMessages<Params extends unknown[]> = {
  [Index in keyof Params]: string extends Params[Index] ? string | Msg : Params[Index];
};
type MessageValues<C extends MessageCode> = MessageTable[C] extends (...values: infer Params) => string
  ? WithNestedMessages<Params>
  : [];

export const msg = <C extends MessageCode>(code: C, ...values: MessageValues<C>): Msg => ({
  code,
  values: values as Msg["values"],
});

/** Wraps `text` that is not translated, such as a library's error message. */
export const createVerbatimMsg = (text: string): Msg => msg("common.verbatim", text);

export function formatMessage(table: MessageTable, message: Msg): string {
  // An archive from a later version may contain an unknown code, which is printed as it is.
  const template = (table[message.code] ?? message.code) as string | ((...values: unknown[]) => string);
  if (typeof template === "string") return template;
  return template(...message.values.map((value) => (typeof value === "object" ? formatMessage(table, value) : value)));
}
