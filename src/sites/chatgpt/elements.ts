// Finds `<CodeBlock>` and `<WritingBlock>` elements. Their bodies start on the tag's line and can hold any text.

import { createRangeCursor, findCodeRanges } from "../../markdown/code.ts";
import { type Range, scanBlocks } from "../../markdown/parse/blocks.ts";

const TAG = /<(?<slash>\/?)(?<name>CodeBlock|WritingBlock)(?<attributes>\s(?:"[^"\n]{0,500}"|[^"<>]){0,500})?>/g;

export interface BlockElement extends Range {
  name: string;
  attributes: string;
  body: string;
  /** False when the reply was truncated before the closing tag. */
  isClosed: boolean;
}

const isLineStart = (text: string, index: number): boolean => index === 0 || text[index - 1] === "\n";

function createElement(text: string, opening: RegExpExecArray, closing?: RegExpExecArray): BlockElement {
  const { name = "", attributes = "" } = opening.groups ?? {};
  return {
    name,
    attributes,
    body: text.slice(opening.index + opening[0].length, closing?.index),
    isClosed: closing !== undefined,
    start: opening.index,
    end: closing ? closing.index + closing[0].length : text.length,
  };
}

/** Matches the opening and closing tags in `text`, and returns the outermost elements in order. */
function matchTags(text: string): BlockElement[] {
  const elements: BlockElement[] = [];
  const openTags: RegExpExecArray[] = [];
  for (const tag of text.matchAll(TAG)) {
    const isCodeSpan = text[tag.index - 1] === "`" && text[tag.index + tag[0].length] === "`";
    if (isCodeSpan) continue;
    const opening = openTags.at(-1);
    if (!tag.groups?.slash) openTags.push(tag);
    else if (opening && opening.groups?.name === tag.groups.name) {
      openTags.pop();
      while ((elements.at(-1)?.start ?? -1) > opening.index) elements.pop();
      elements.push(createElement(text, opening, tag));
    }
  }
  const unclosed = openTags.at(-1);
  if (
    unclosed?.groups?.attributes &&
    isLineStart(text, unclosed.index) &&
    unclosed.index >= (elements.at(-1)?.end ?? 0)
  )
    elements.push(createElement(text, unclosed));
  return elements;
}

/** Returns the elements outside code. With `hasLayout`, indentation is nesting and does not start a code block. */
export function findBlockElements(text: string, hasLayout: boolean): BlockElement[] {
  const elements = matchTags(text);
  if (elements.length === 0) return elements;
  // The bodies are masked, because a fence that shares a line with a tag would invert the code ranges after it.
  let masked = "";
  for (const { start, end } of elements) masked += text.slice(masked.length, start) + "x".repeat(end - start);
  masked += text.slice(masked.length);
  const blocks = scanBlocks(masked).filter(({ kind }) => !hasLayout || kind !== "indented");
  const isInCode = createRangeCursor(findCodeRanges(masked, blocks));
  return elements.filter(({ start }) => !isInCode(start));
}
