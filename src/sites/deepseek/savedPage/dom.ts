import domino from "@mixmark-io/domino";
import { type Msg, msg } from "../../../i18n/msg.ts";
import { DswebError } from "../../../shared/errors.ts";

const MAX_CHARACTERS = 100_000_000;
const MAX_ELEMENTS = 1_000_000;
/** The site's pages are about 40 elements deep. The parser takes quadratic time in the depth, and turndown recurses. */
const MAX_DEPTH = 400;

/** These elements are most of a page's bytes. They have no chat text, and may contain text that looks like tags. */
const NON_CONTENT_ELEMENT = /<(script|style|svg)(?:\s[^<>]*)?(?<!\/)>.*?(?:<\/\1\s*>|$)/gis;
const TAG = /<(\/?)([a-z][\w-]*)/gi;
/** Elements that have no end tag, or whose end tag a minifier may omit. */
const UNPAIRED_TAG_NAME =
  /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr|p|li|t[dhr]|thead|tbody|option)$/;

const createLimitError = (problem: Msg): DswebError => new DswebError("input", problem, msg("page.readElsewhere"));

export const createDepthError = (): DswebError => createLimitError(msg("page.tooDeep", MAX_DEPTH));

/** Throws if `html` exceeds `MAX_ELEMENTS` or `MAX_DEPTH`. Returns the number of unclosed `div` elements. */
function validateNesting(html: string): number {
  const openCounts = new Map<string, number>();
  let [depth, elementCount] = [0, 0];
  for (const [, closing, tag = ""] of html.matchAll(TAG)) {
    if (!closing && ++elementCount > MAX_ELEMENTS) throw createLimitError(msg("page.tooManyElements"));
    const name = tag.toLowerCase();
    const count = openCounts.get(name) ?? 0;
    if (UNPAIRED_TAG_NAME.test(name) || (closing && count === 0)) continue;
    openCounts.set(name, count + (closing ? -1 : 1));
    depth += closing ? -1 : 1;
    if (depth > MAX_DEPTH) throw createDepthError();
  }
  return openCounts.get("div") ?? 0;
}

/** Parses `html` without running scripts or loading resources. */
export function parseHtmlDocument(html: string): { document: Document; isTruncated: boolean } {
  if (html.length > MAX_CHARACTERS) throw createLimitError(msg("page.tooLarge"));
  const markup = html.replace(NON_CONTENT_ELEMENT, "");
  const isTruncated = validateNesting(markup) > 0 && !/<\/(body|html)>/i.test(markup);
  return { document: domino.createDocument(markup), isTruncated };
}

export function hasClass(element: Element, ...names: string[]): boolean {
  const classes = element.getAttribute("class");
  return classes !== null && names.some((name) => classes.includes(name) && classes.split(/\s+/).includes(name));
}

/** Returns the outermost descendants of `root` that satisfy `predicate`, in document order. */
export function findOutermost(
  root: Element,
  predicate: (element: Element) => boolean,
  found: Element[] = [],
): Element[] {
  for (let child = root.firstElementChild; child; child = child.nextElementSibling) {
    if (predicate(child)) found.push(child);
    else findOutermost(child, predicate, found);
  }
  return found;
}

export const findByClass = (root: Element, ...names: string[]): Element[] =>
  findOutermost(root, (element) => hasClass(element, ...names));

export const findByTag = (root: Element, ...names: string[]): Element[] =>
  findOutermost(root, (element) => names.includes(element.localName));

/** Returns the text of `node`, with its whitespace and line breaks preserved. */
export function getNodeText(node: Node): string {
  if (node.nodeType === node.TEXT_NODE) return node.nodeValue ?? "";
  if (node.nodeName === "BR") return "\n";
  let text = "";
  for (let child = node.firstChild; child; child = child.nextSibling) {
    const childText = getNodeText(child);
    text += text && childText && /^(P|DIV)$/.test(child.nodeName) ? `\n${childText}` : childText;
  }
  return text;
}
