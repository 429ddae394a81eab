// Replaces a pasted prompt template with an annotation, since its rules and examples would read as the user's requirements.
import { splitSentences, truncateAtWord } from "../language/sentences.ts";
import {
  FIRST_PERSON,
  REQUIREMENTS_HEADING,
  ROLE,
  SPECIFICATION,
  TEMPLATE_END,
  TEMPLATE_LEAD_IN,
} from "../language/words.ts";
import { sumBy } from "../tokens.ts";
import { copySegments, createSegment, formatAnnotation, getAncestors, type Segment } from "./segment.ts";

/** An unfenced template needs this many placeholders or further headings, unless it starts with a role. */
const MIN_TEMPLATE_FEATURES = 2;
const PLACEHOLDER = /\{\{[^{}]{1,40}\}\}/g;
/** The maximum distance of a role from the template's start, in segments. A later role is part of a specification. */
const MAX_ROLE_DISTANCE = 4;

/** Returns the index of the template's first segment, or -1. A role under no heading or fence is the user's own prompt. */
function findTemplateStart(segments: readonly Segment[]): number {
  const leadInIndex = segments.findIndex(
    ({ text }) => TEMPLATE_LEAD_IN.test(text.slice(-80)) && !SPECIFICATION.test(splitSentences(text).at(-1) ?? ""),
  );
  if (leadInIndex >= 0) return leadInIndex + 1;
  const role = segments.find(({ text }) => ROLE.test(text));
  const top = role && getAncestors(role).findLast(({ kind }) => kind === "heading" || kind === "annotation");
  return top && segments.indexOf(role) - segments.indexOf(top) <= MAX_ROLE_DISTANCE ? segments.indexOf(top) : -1;
}

/** Returns the index in `rest` after an unfenced template: past its closing line, or where the user writes in the first person. */
function findTemplateEnd(rest: Segment[], startsMessage: boolean): number {
  const closingIndex = rest.findIndex(({ text }) => TEMPLATE_END.test(text.slice(-50)));
  if (closingIndex >= 0) return closingIndex + 1;
  const lastStructured = rest.findLastIndex(({ kind }) => kind === "heading" || kind === "item");
  const userIndex = rest.findIndex(
    ({ text }, index) => index > lastStructured && FIRST_PERSON.test(text.slice(0, 160)),
  );
  if (userIndex >= 0) return userIndex;
  // Text after a final list may be the user's request, so it is kept.
  return !startsMessage && rest[lastStructured]?.kind === "item" ? lastStructured + 1 : rest.length;
}

export function collapseTemplate(segments: readonly Segment[]): readonly Segment[] {
  const start = findTemplateStart(segments);
  const first = segments[start];
  if (!first) return segments;
  const isFenced = first.kind === "annotation";
  const rest = segments.slice(start + 1);
  // The segmenter appends a short closing line of the user's to the template's last item, as a comment.
  const last = rest.at(-1);
  if (!isFenced && last?.kind === "item" && FIRST_PERSON.test(last.lastComment))
    rest.push(createSegment("sentence", last.lastComment));
  const featureCount =
    sumBy(rest, ({ kind }) => Number(kind === "heading")) +
    sumBy([first, ...rest], ({ text }) => text.match(PLACEHOLDER)?.length ?? 0);
  if (!isFenced && featureCount < MIN_TEMPLATE_FEATURES && !ROLE.test(first.text)) return segments;
  const end = findTemplateEnd(rest, start === 0);
  // A template that is the whole message is the user's request.
  if (start === 0 && end === rest.length) return segments;

  const userSegments = rest.filter((segment, index) => {
    const chain = [segment, ...getAncestors(segment)];
    if (isFenced) return !chain.includes(first);
    return index >= end || chain.some(({ kind, text }) => kind === "heading" && REQUIREMENTS_HEADING.test(text));
  });
  if (isFenced && userSegments.length === rest.length) return segments;
  const title = first.kind === "heading" ? `: ${truncateAtWord(first.text.replace(/^[#* ]+/, ""), 60)}` : "";
  const annotation = createSegment("annotation", formatAnnotation(`pasted template${title}`), first.parent);
  return [...segments.slice(0, start), annotation, ...copySegments(userSegments)];
}
