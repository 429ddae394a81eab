import { applyEdits, createRangeCursor, type Edit, findCodeRanges } from "../../markdown/code.ts";
import { asArray, asNonEmptyString, asNumber, asObjects, type JsonObject } from "../../shared/json.ts";
import { createIndexConverter } from "../markup.ts";
import { renderInlineTag, replaceComponents } from "./components.ts";
import { removeEscapeTags } from "./interactive.ts";
import type { ReferenceResolver } from "./references.ts";
import { replaceWritingDirectives } from "./writingBlocks.ts";

/** Most answers have no marker. These searches are faster than one regular expression. */
export const hasMarkers = (text: string, metadata: JsonObject): boolean =>
  asArray(metadata.content_references).length > 0 ||
  /[\ue200-\ue20f]/.test(text) ||
  text.includes("【") ||
  text.includes(":::") ||
  (text.includes("<") && (text.includes("/>") || text.includes("</") || text.includes("Block ")));

const MARKER = new RegExp(
  [
    // U+E200 kind (U+E202 argument)* U+E201, or a marker that is truncated by the end of the reply.
    "\ue200(?<marker>[^\ue200\ue201]*)\ue201",
    "\ue200[a-z_]*(?:\ue202[^\ue200\ue201\\n]*)?$",
    // Fragments of a malformed marker, and the delimiters of a cited passage.
    "\ue200[a-z_]+\ue202[\\w\ue202]*|[\ue200-\ue20f]",
    "(?<bracket>【[\\d:]{1,20}†[^【】\\n]{0,500}】)",
    ":{1,2}contentReference\\[oaicite:\\d+\\]\\{index=\\d+\\}",
    '(?<tag><(?:Cite|FileCite|MemoryCite|Link|Entity|AsyncImage) (?:"[^"\\n]{0,2000}"|[^"<>\\n]){1,2000}?/>)',
  ].join("|"),
  "g",
);

/** The delimiters of a cited passage. The site inserts them anywhere, even in code. */
const PASSAGE_DELIMITER = /[\ue203-\ue20f]/g;
const FENCE_WITH_MARKERS = /^(?<before>[ \t>\ue203]*)(?<fence>`{3,}|~{3,})(?<after>[ \t]*[\ue200\ue204-\ue20f].*)?/gm;

/** A marker on a fence's line invalidates the fence. Removes delimiters there, and moves other markers to the next line. */
function removeFenceMarkers(text: string): string {
  if (!/[\ue200-\ue20f]/.test(text)) return text;
  return text.replace(FENCE_WITH_MARKERS, (_line, before: string, fence: string, after = "") => {
    const [indent, rest] = [before.replace(PASSAGE_DELIMITER, ""), after.replace(PASSAGE_DELIMITER, "").trim()];
    return indent + fence + (rest && `\n${indent}${rest}`);
  });
}

/** Returns edits that delete the text of `hidden` references. Whitespace is skipped: a source list matches one space. */
function createHiddenTextEdits(text: string, metadata: JsonObject, toStringIndex: (offset: number) => number): Edit[] {
  return asObjects(metadata.content_references).flatMap(({ type, matched_text: matched, start_idx: offset }) => {
    const hidden = type === "hidden" ? asNonEmptyString(matched) : undefined;
    if (!hidden?.trim() || /[\ue200-\ue20f]/.test(hidden)) return [];
    const codePointOffset = asNumber(offset) ?? 0;
    const start =
      [toStringIndex(codePointOffset), codePointOffset].find((index) => text.startsWith(hidden, index)) ??
      text.indexOf(hidden);
    return start < 0 ? [] : [{ start, end: start + hidden.length, text: "" }];
  });
}

/**
 * Maps each `【3†source】` to its `citations` entry: by order if the counts are equal, else by offset, whose unit is
 * unknown.
 */
function matchBracketSources(
  brackets: RegExpExecArray[],
  metadata: JsonObject,
  toStringIndex: (offset: number) => number,
): Map<RegExpExecArray, unknown> {
  const citations = asObjects(metadata.citations)
    .map((citation) => ({ offset: asNumber(citation.start_ix) ?? 0, source: citation.metadata }))
    .sort((a, b) => a.offset - b.offset);
  if (citations.length === brackets.length)
    return new Map(brackets.map((match, index) => [match, citations[index]?.source]));
  const sourcesByConvertedOffset = new Map(citations.map(({ offset, source }) => [toStringIndex(offset), source]));
  const sourcesByRawOffset = new Map(citations.map(({ offset, source }) => [offset, source]));
  return new Map(
    brackets.map((match) => [match, sourcesByConvertedOffset.get(match.index) ?? sourcesByRawOffset.get(match.index)]),
  );
}

function replaceMarkers(text: string, metadata: JsonObject, references: ReferenceResolver): string {
  const matches = [...text.matchAll(MARKER)];
  const toStringIndex = createIndexConverter(text);
  const hidden = createHiddenTextEdits(text, metadata, toStringIndex);
  if (matches.length + hidden.length === 0) return text;
  const brackets = matches.filter((match) => match.groups?.bracket);
  const sources = matchBracketSources(brackets, metadata, toStringIndex);
  const isInCode = createRangeCursor(findCodeRanges(text));
  const edits = matches
    .filter((match) => !isInCode(match.index))
    .map((match): Edit => {
      const { marker, bracket, tag } = match.groups ?? {};
      let replacement = "";
      if (marker !== undefined) replacement = references.renderMarker(match[0], marker.split("\ue202"));
      else if (bracket) replacement = references.renderBracket(bracket, sources.get(match));
      else if (tag) replacement = renderInlineTag(tag, references);
      return { start: match.index, end: match.index + match[0].length, text: replacement };
    });
  return applyEdits(text, [...hidden, ...edits]);
}

/** Replaces ChatGPT's markers and components in `text` with Markdown. Code is not changed. */
export function resolveMarkers(text: string, metadata: JsonObject, references: ReferenceResolver): string {
  const markdown = replaceWritingDirectives(replaceComponents(removeFenceMarkers(text), metadata), metadata);
  const linked = replaceMarkers(markdown, metadata, references).replace(PASSAGE_DELIMITER, "");
  return (metadata.model_dil_v2 ? removeEscapeTags(linked) : linked) + references.renderSourceList();
}
