import { countDecitokens } from "../tokens.ts";
import type { Artifact } from "./artifacts.ts";

/** The smallest unit that a line takes from a message: a sentence with its comments, a list item, a row or an annotation. */
export interface Segment {
  readonly kind: "sentence" | "item" | "heading" | "tableHeader" | "row" | "code" | "annotation";
  /** The text that a line prints. */
  readonly text: string;
  /** The size of `text` in decitokens. */
  readonly size: number;
  /** The heading, lead-in, outer item or table header that a line must print with this segment. */
  readonly parent: Segment | undefined;
  /** True if no space separates it from the previous segment, as between Chinese sentences. */
  readonly isUnspaced: boolean;
  /** The last line that was appended to `text` as a comment, or "". */
  readonly lastComment: string;
  readonly hasBold: boolean;
  /** The result of `parseItemNumber` for a numbered item or heading, otherwise 0. */
  readonly itemNumber: number;
  /** The table or code block that starts with this segment. */
  readonly artifact: Artifact | undefined;
  /** On a reply such as "yes": the annotation that quotes what it answers. Otherwise "". */
  readonly reference: string;
  /** True if a reply in a verbatim round answers or picks this segment. */
  readonly isReferent: boolean;
  /** True if it names an option and the user picked another. */
  readonly isDeclined: boolean;
}

export function createSegment(kind: Segment["kind"], text: string, parent?: Segment, hasBold = false): Segment {
  return {
    kind,
    text,
    size: countDecitokens(text),
    parent,
    isUnspaced: false,
    lastComment: "",
    hasBold,
    itemNumber: 0,
    artifact: undefined,
    reference: "",
    isReferent: false,
    isDeclined: false,
  };
}

/** Copies `segments` with the fields that `getChanges` returns. Each `parent` is the copy of the old one, or `undefined` if that is not in `segments`. */
export function copySegments(
  segments: readonly Segment[],
  getChanges?: (segment: Segment) => Partial<Segment> | undefined,
): Segment[] {
  const copies = new Map<Segment | undefined, Segment>();
  for (const segment of segments)
    copies.set(segment, { ...segment, ...getChanges?.(segment), parent: copies.get(segment.parent) });
  return [...copies.values()];
}

/** Returns the chain of parents, nearest first. */
export function getAncestors({ parent }: Segment): Segment[] {
  const ancestors: Segment[] = [];
  for (let next = parent; next; next = next.parent) ancestors.push(next);
  return ancestors;
}

/** Puts dsweb's own `text` in square brackets. Brackets in `text` become parentheses, or they would end the annotation. */
export const formatAnnotation = (text: string): string => `[${text.replaceAll("[", "(").replaceAll("]", ")")}]`;

/** Matches every form of annotation that the packer writes. */
const ANNOTATION_LIKE =
  /\[((?:(?:re|log|file|quoting|table|pasted (?:text|template)|text block|(?:\w{1,12} )?code)[:,][^[\]]{0,400}|pasted \w+|text block|unfinished|failed|none|note))\]/g;

/** Puts chat text that looks like an annotation in parentheses. Other brackets, as in `rows[0]`, are unchanged. */
export const escapeAnnotations = (text: string): string =>
  text.includes("[") ? text.replace(ANNOTATION_LIKE, "($1)") : text;
