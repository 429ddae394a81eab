// Since 2026 an answer can contain tags and directives for the site's renderer. Their grammar is not published, so only
// known tags are removed, and their content is always kept.
import { applyEdits, formatCodeFence, replaceOutsideCode, stripContainerPrefix } from "../../markdown/code.ts";
import { escapeInline, formatWebLink } from "../../markdown/links.ts";
import type { JsonObject } from "../../shared/json.ts";
import { parseTagAttributes } from "../markup.ts";
import { type BlockElement, findBlockElements } from "./elements.ts";
import type { ReferenceResolver } from "./references.ts";
import { renderWritingBlock } from "./writingBlocks.ts";

const PLACEHOLDER = /(?:(?<![ \t])[ \t]+)?\uffff(\d+)\uffff[ \t]*/g;
const CONTAINER_END_TAG = /\n<\/(?:box|row|col|grid)>/g;
const CONTAINER_TAG_OR_INDENT = /<(?<closing>\/?)(?:box|row|col|grid)(?: [^<>\n]*)?(?<!\/)>|^(?<indent> +)/gm;
const LAYOUT_TAG =
  /<\/?(?:box|row|col|grid|grid-item|text|title|caption|label|badge|icon|divider|spacer)(?: [^<>\n]*)?\/?>/g;
const OUTER_CONTAINER = /^<(?:box|row|col|grid)(?: [^<>\n]*)?>.*?\n<\/(?:box|row|col|grid)>/gms;
const INDENT_PER_LEVEL = 2;

export function renderInlineTag(tag: string, references: ReferenceResolver): string {
  const { url = "", title, value } = parseTagAttributes(tag);
  if (tag.startsWith("<Cite")) return references.citeResults(tag.match(/turn\d+[a-z]+\d+/g) ?? []);
  if (tag.startsWith("<Link")) return formatWebLink(title ?? url, url);
  return tag.startsWith("<Entity") ? escapeInline(value ?? "") : "";
}

/** Returns the content of `container` without layout tags, and without the indentation that Markdown would parse as code. */
function unwrapContainer(container: string): string {
  let depth = 0;
  const dedented = container.replace(CONTAINER_TAG_OR_INDENT, (match, closing?: string, indent?: string) => {
    if (indent) return indent.slice(depth * INDENT_PER_LEVEL);
    depth = Math.max(0, depth + (closing ? -1 : 1));
    return match;
  });
  const endsLine = ({ 0: tag, index }: RegExpExecArray): boolean => dedented[index + tag.length] === "\n";
  const content = replaceOutsideCode(dedented, LAYOUT_TAG, (tag) => (endsLine(tag) ? "\n" : ""));
  return replaceOutsideCode(content, /\n{3,}/g, () => "\n\n").trim();
}

function removeContainers(text: string): string {
  // The search stops at the last end tag. After it, each unclosed tag would cost a scan to the end of `text`.
  const lastEndTag = [...text.matchAll(CONTAINER_END_TAG)].at(-1);
  if (!lastEndTag) return text;
  const end = lastEndTag.index + lastEndTag[0].length;
  return (
    replaceOutsideCode(text.slice(0, end), OUTER_CONTAINER, ([container]) => unwrapContainer(container)) +
    text.slice(end)
  );
}

function renderElement({ name, attributes, body, isClosed }: BlockElement, metadata: JsonObject): string {
  const content = body.replace(/^[ \t]*\r?\n/, "").trimEnd();
  if (name === "WritingBlock") return renderWritingBlock(attributes, content, metadata);
  // If the code starts on the line after the tag, it is indented like the end tag.
  const indent = /^[ \t]*\r?\n/.test(body) ? /^ *$/.exec(body.slice(body.lastIndexOf("\n") + 1))?.[0] : "";
  const fence = formatCodeFence(stripContainerPrefix(content, indent ?? ""), parseTagAttributes(attributes).language);
  return isClosed ? fence : fence.slice(0, fence.lastIndexOf("\n"));
}

/** Returns the line breaks that must be added to `neighbor`, two adjacent characters, to make a blank line. */
function getSeparator(neighbor: string, adjacent: string | undefined): string {
  if (adjacent === undefined || /^[\r\n]+$/.test(neighbor)) return "";
  return adjacent === "\n" ? "\n" : "\n\n";
}

/** Converts code blocks and writing blocks to Markdown, and removes layout tags. */
export function replaceComponents(text: string, metadata: JsonObject): string {
  if (!text.includes("<")) return text;
  const elements = findBlockElements(text, text.search(CONTAINER_END_TAG) >= 0);
  // Placeholders protect the elements' bodies from `removeContainers`, which strips indentation and tags.
  const placeholders = elements.map(({ start, end }, index) => ({ start, end, text: `\uffff${index}\uffff` }));
  const flat = removeContainers(applyEdits(text, placeholders));
  return flat.replace(PLACEHOLDER, (placeholder, index: string, start: number) => {
    const element = elements[Number(index)];
    if (!element) return placeholder;
    const end = start + placeholder.length;
    const before = getSeparator(flat.slice(Math.max(0, start - 2), start), flat[start - 1]);
    return before + renderElement(element, metadata) + getSeparator(flat.slice(end, end + 2), flat[end]);
  });
}
