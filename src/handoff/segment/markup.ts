// Removes the inline markup that a line does not print: bold delimiters, link targets, citations and some escapes.
import { replaceOutsideCode } from "../../markdown/code.ts";
import { CITATION_LINK, isWebUrl } from "../../markdown/links.ts";
import { parseSpans, type Span } from "../../markdown/parse/spans.ts";
import { parseRowCells } from "../../markdown/parse/tables.ts";

/** The placeholder for a removed character. Masking has removed control characters, so chat text never contains it. */
const REMOVED = "\0";
const MAY_HAVE_MARKUP = /\*\*|\]\(http|\\[-_.*]/;
const PLAIN_TEXT = String.raw`[^*\x60$\\[/~_]*`;
/** A fast path: one bold phrase that starts with a letter or digit, in text with no other markup. */
const ONLY_SIMPLE_BOLD = new RegExp(
  String.raw`^(?:${PLAIN_TEXT} )?\*\*(?!kwargs)[a-zA-Z\d\u4e00-\u9fff]${PLAIN_TEXT}(?<=[a-zA-Z\d\u4e00-\u9fff:：])\*\*(?!\w)${PLAIN_TEXT}$`,
);
const LINK = String.raw`\[[^[\]]{1,80}\]\(http[^\s()]{1,2000}\)`;
/** Links that only name sources: after a sentence, in parentheses at its end, or several in a row. Group 1 is a full stop. */
const SOURCE_LINKS = new RegExp(
  String.raw`(?<=^|[.。!！]) ?(?:\(?${LINK}\)? ?){1,9}$| ?(?:(?:${LINK}){2,9}|\(${LINK}\)(?=[.。]))([.。]?)`,
  "g",
);

const removeCitations = (text: string): string =>
  text.includes("[(") ? replaceOutsideCode(text, CITATION_LINK, () => "") : text;

/** Removes citations from `line`, and replaces source links, labels included, with an ellipsis. */
export const removeSources = (line: string): string =>
  line.includes("](http")
    ? replaceOutsideCode(removeCitations(line), SOURCE_LINKS, ([, fullStop = ""]) => `${fullStop} …`)
    : line;

/** Returns how many characters to remove from the start of `span`, whose source is `source`. */
function getMarkupLength(span: Span, source: string): number {
  if (span.kind === "open" || span.kind === "close") return source === "**" ? 2 : 0;
  if (span.kind === "link" || span.kind === "linkEnd") return isWebUrl(span.url) ? source.length : 0;
  if (span.kind === "badge" || span.kind === "badgeEnd") return source.length;
  return Number(span.kind === "escape" && /[-_.*]/.test(source));
}

/** Returns `text` with the same length and its markup blanked, so that `deleteBlanks` can be applied to any slice of it. */
export function replaceMarkupWithBlanks(text: string, context: "answer" | "cell" = "answer"): string {
  if (!MAY_HAVE_MARKUP.test(text)) return text;
  if (ONLY_SIMPLE_BOLD.test(text)) return text.replaceAll("**", REMOVED + REMOVED);
  let result = "";
  for (const span of parseSpans(text, context)) {
    const length = getMarkupLength(span, text.slice(span.start, span.end));
    if (length > 0) result += text.slice(result.length, span.start) + REMOVED.repeat(length);
  }
  return result + text.slice(result.length);
}

export const deleteBlanks = (text: string): string => (text.includes(REMOVED) ? text.replaceAll(REMOVED, "") : text);

export const removeMarkup = (text: string, context?: "cell"): string =>
  deleteBlanks(replaceMarkupWithBlanks(removeCitations(text), context));

/** Removes the markup of each cell separately, since delimiters do not pair across cells. */
export function removeRowMarkup(row: string, columnCount: number): string {
  if (!MAY_HAVE_MARKUP.test(row)) return row;
  let [result, end] = ["", 0];
  for (const cell of parseRowCells(row, columnCount)) {
    const start = row.indexOf(cell, end);
    result += row.slice(end, start) + removeMarkup(cell, "cell");
    end = start + cell.length;
  }
  return result + row.slice(end);
}
