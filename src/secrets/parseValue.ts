import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";
import { MAX_SAMPLE_LENGTH } from "./values.ts";

/** A value's range, excluding its quotes, and the syntax that follows it. */
export interface ParsedValue extends Range {
  /** The value, truncated to `MAX_SAMPLE_LENGTH`. */
  text: string;
  quote?: string;
  /** At most a comment follows on the line. */
  endsLine: boolean;
  /** A line break or sentence punctuation follows. */
  endsClause: boolean;
  /** A comma, a semicolon or a closing parenthesis follows, as in code. */
  hasCodeAfter: boolean;
  beforeFlag: boolean;
}

/** An opening quote, perhaps escaped within a string, and perhaps with a prefix as in `b"…"`. */
const OPENING_QUOTE = /(?:[bruNL@]|\[\]byte\()?(\\{0,3}["'`]|[“‘「【]|\*\*(?!\*)|&quot;|%22)/y;
const CLOSING_QUOTES: Record<string, string> = { "“": "”", "‘": "’", "「": "」", "【": "】" };
/** An app password of four groups of four letters, or Chinese characters after `=`. */
const FULL_CLAUSE_VALUE = /(?:(?=.... .... .... )[a-z ]{19}|(?<==)[一-龥]{1,8}(?:\w{0,20}\d{3})?)(?=$|[\r\n，。])/y;
const UNQUOTED = new RegExp(`(?:(?!\\\\[nr"]|</|\\]\\]>|&quot;)[!#-&(-_a-~À-ԯ]){1,${MAX_SAMPLE_LENGTH}}`, "y");
const LONG_VALUE_SUFFIX = /[\w+/=.~%-]*/y;
/** Where the next field begins, in a query, a connection string or a list of options. */
const NEXT_FIELD = /[&;,](?:amp;)?[\w .-]{1,30}[=:]|[;,]$/;

/** Drops the punctuation of the sentence or the code around a value. */
function trimPunctuation(text: string): string {
  let end = text.length;
  for (; end > 0; end--) {
    const last = text.charAt(end - 1);
    const opening = { ")": "(", "]": "[", "}": "{", ">": "<" }[last];
    if (opening ? text.includes(opening) : !".,;:?|\\".includes(last)) break;
  }
  return text.endsWith("...") ? text : text.slice(0, end);
}

function findQuotedEnd(text: string, start: number, quote: string): number | undefined {
  const [line = ""] = text.slice(start, start + MAX_SAMPLE_LENGTH).split("\n", 1);
  const closing = CLOSING_QUOTES[quote] ?? quote;
  let length = line.indexOf(closing);
  while (length > 0 && line[length - 1] === "\\") length = line.indexOf(closing, length + 1);
  if (length >= 0) return start + length;
  return line.length === MAX_SAMPLE_LENGTH && !line.includes(" ") ? start + MAX_SAMPLE_LENGTH : undefined;
}

function findUnquotedEnd(text: string, start: number, before: string): number {
  const run = (matchAtOffset(FULL_CLAUSE_VALUE, text, start) ?? matchAtOffset(UNQUOTED, text, start))?.[0] ?? "";
  if (run.length === MAX_SAMPLE_LENGTH && !/[&;,]/.test(run)) return start + run.length;
  const nextField = run.search(/[?&]$/.test(before) ? /[&#]/ : before.endsWith(";") ? /;/ : NEXT_FIELD);
  return start + trimPunctuation(nextField < 0 ? run : run.slice(0, nextField)).length;
}

/** Parses the quoted or unquoted value that starts at `offset`. `before` is the text before its label. */
export function parseValue(text: string, offset: number, before = ""): ParsedValue | undefined {
  const [opening = "", quote] = matchAtOffset(OPENING_QUOTE, text, offset) ?? [];
  const start = offset + opening.length;
  const sampleEnd = (quote && findQuotedEnd(text, start, quote)) || findUnquotedEnd(text, start, before);
  if (sampleEnd === start) return undefined;
  const isLong = sampleEnd - start === MAX_SAMPLE_LENGTH;
  const after = text.slice(sampleEnd, sampleEnd + 20);
  return {
    start,
    // Lazy: a long value is scanned to its end only once it is known to be a secret, which keeps the time linear.
    get end() {
      return sampleEnd + (isLong ? (matchAtOffset(LONG_VALUE_SUFFIX, text, sampleEnd)?.[0].length ?? 0) : 0);
    },
    text: text.slice(start, sampleEnd),
    // Bold delimiters bound a value, but do not make it a string literal.
    quote: quote === "**" ? undefined : quote,
    endsLine: isLong || /^(?:\*\*)?[ \t]*(?:$|[\r\n#`]|\\n|\\\r?\n)/.test(after),
    endsClause: /^(?:$|[\r\n，。；]|\.(?!\S))/.test(after),
    hasCodeAfter: /^(?:[,)]|;(?! \w))/.test(after),
    beforeFlag: after.startsWith(" -"),
  };
}
