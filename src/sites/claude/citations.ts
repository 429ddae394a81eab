import { applyEdits, createRangeCursor, type Edit, findCodeRanges } from "../../markdown/code.ts";
import { findFormulas } from "../../markdown/parse/math.ts";
import type { WebPage } from "../../model/chat.ts";
import { asNumber, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { createIndexConverter } from "../markup.ts";
import { type PartList, toWebPages } from "../partList.ts";

/** Matches the rest of a Markdown link, or else of a word. A citation inserted inside either would break it. */
const REST_OF_WORD = /[^[\]\n]{0,200}\]\([^\s()]{0,2000}\)|[!-{}~]{0,2000}/y;

function getCitationPages(citation: JsonObject): WebPage[] {
  const url = citation.url ?? asObject(citation.details).url;
  return toWebPages({ url, title: asObject(citation.metadata).preview_title ?? citation.title });
}

/**
 * Inserts a link for each of `citations`, which locate their passages by offsets in an undocumented unit. A link
 * follows the word at `end_index`. If that is in code, a formula or a table border, it is appended to `text`.
 */
export function insertCitationLinks(text: string, citations: unknown, list: PartList): string {
  const citationList = asObjects(citations);
  if (citationList.length === 0) return text;
  const toStringIndex = createIndexConverter(text);
  const pagesByOffset = new Map<number, WebPage[]>();
  for (const citation of citationList) {
    let end = toStringIndex(Math.trunc(asNumber(citation.end_index) ?? 0));
    if (end <= 0 || end > text.length) continue;
    while (end > 1 && text[end - 1] === "\n") end--;
    REST_OF_WORD.lastIndex = end;
    end += REST_OF_WORD.exec(text)?.[0].length ?? 0;
    const pages = pagesByOffset.get(end) ?? [];
    pages.push(...getCitationPages(citation));
    pagesByOffset.set(end, pages);
  }

  const code = findCodeRanges(text);
  const [isInCode, isInMath] = [createRangeCursor(code), createRangeCursor(findFormulas(text, code))];
  const edits: Edit[] = [];
  for (const [offset, pages] of [...pagesByOffset].sort(([a], [b]) => a - b)) {
    if (isInCode(offset - 1) || isInMath(offset) || text[offset - 1] === "|") continue;
    edits.push({ start: offset, end: offset, text: list.cite(pages) });
  }
  return applyEdits(text, edits) + list.citeRemaining(citationList.flatMap(getCitationPages));
}
