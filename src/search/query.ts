import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";
import { escapeRegExp } from "../shared/text.ts";
import { normalizeCharacters, normalizeSearchText, toOriginalOffset } from "./normalize.ts";

const WORD_OR_PHRASE = /["“”]([^"“”]+)["“”]|\S+/g;

/** A word or a phrase that a match must contain. */
export interface Term {
  /** Normalized. A phrase has more than one. */
  words: string[];
  /** Matches the term in normalized text. */
  pattern: RegExp;
}

/** Splits `query` into distinct terms. Text in double quotes is a phrase, and an unpaired quote is literal. */
export function parseQuery(query: string): Term[] {
  const texts = [...query.matchAll(WORD_OR_PHRASE)]
    .map(([word, phrase]) => normalizeSearchText(phrase ?? word))
    .filter(Boolean);
  if (texts.length === 0) throw new DswebError("usage", msg("search.noWords"), msg("search.noWordsFix"));
  return [...new Set(texts)].map((text) => {
    const words = text.split(" ");
    return { words, pattern: new RegExp(words.map(escapeRegExp).join("\\s+"), "g") };
  });
}

/** Joins `args` into a query. An argument with spaces is quoted again, since the shell removed its quotes. */
export const joinQueryArguments = (args: string[]): string =>
  args.map((arg) => (/\S\s+\S/.test(arg) && !/["“”]/.test(arg) ? `"${arg}"` : arg)).join(" ");

/** Returns the `terms` that occur in the `normalized` text. */
export const filterMatchingTerms = (normalized: string, terms: Term[]): Term[] =>
  terms.filter(({ pattern }) => normalized.search(pattern) >= 0);

/** Replaces each match in `text` with the result of `highlight`. For short texts: each match costs linear time. */
export function highlightMatches(text: string, terms: Term[], highlight: (match: string) => string): string {
  const longestFirst = terms.map(({ pattern }) => pattern.source).sort((a, b) => b.length - a.length);
  let [highlighted, offset] = ["", 0];
  for (const { index: matchOffset, 0: match } of normalizeCharacters(text).matchAll(
    new RegExp(longestFirst.join("|"), "g"),
  )) {
    const [start, end] = [toOriginalOffset(text, matchOffset), toOriginalOffset(text, matchOffset + match.length)];
    highlighted += text.slice(offset, start) + highlight(text.slice(start, end));
    offset = end;
  }
  return highlighted + text.slice(offset);
}
