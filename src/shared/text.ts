// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that steer a terminal
const TERMINAL_CONTROLS = /\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)/g;
const DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * Removes ANSI sequences and control characters from `text`, and replaces lone surrogates, so that it is safe to print.
 */
export function stripControlCharacters(text: string): string {
  return text.replace(TERMINAL_CONTROLS, (control) => (control === "\r" ? "\n" : "")).toWellFormed();
}

/** Returns `text` as one printable line, without direction overrides and with whitespace collapsed. */
export function toSingleLine(text: string): string {
  return stripControlCharacters(text).replace(DIRECTION_OVERRIDES, "").replace(/\s+/g, " ").trim();
}

/** Removes a trailing high surrogate, which truncating `text` by length can leave. */
export const trimLoneSurrogate = (text: string): string => text.replace(/[\ud800-\udbff]$/, "");

/** Returns the source of a regular expression that matches `text` literally. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A chat title that `maskTitle` returned. Messages and result rows require this type, so a raw title does not compile. */
export type MaskedTitle = string & { readonly brand: "MaskedTitle" };

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Formats two or more `items` as `a, b and c`. `Intl.ListFormat` would load locale data on every start. */
export const formatList = (items: string[], conjunction: string, separator = ", "): string =>
  `${items.slice(0, -1).join(separator)} ${conjunction} ${items.at(-1)}`;

export function formatByteSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
