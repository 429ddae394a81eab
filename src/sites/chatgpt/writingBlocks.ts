// A writing block is a document inside an answer. An edit on the site changes only `metadata.writing_blocks[id]`.

import {
  applyEdits,
  createClosingFenceEdits,
  createRangeCursor,
  type Edit,
  findCodeRanges,
} from "../../markdown/code.ts";
import { escapeInline } from "../../markdown/links.ts";
import { scanBlocks } from "../../markdown/parse/blocks.ts";
import { asNonEmptyString, asObject, asObjects, asTime, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import { parseTagAttributes } from "../markup.ts";

const DIRECTIVE =
  /^ {0,3}\ue203?:::(?<name>\w*)(?<attributes>\{.*\})?[ \t\ue203-\ue20f]*(?:\r?\n|$|(?<!\w)(?=\ue200))/gm;

/** Returns the block's subject or title and its current content: the stored content if there is one, else `body`. */
export function renderWritingBlock(attributes: string, body: string, metadata: JsonObject): string {
  const { id = "", ...original } = parseTagAttributes(attributes);
  const stored = asObject(asObject(metadata.writing_blocks)[id]);
  const subject = findString(stored.subject, asObject(stored.metadata).subject) ?? original.subject;
  const title = asNonEmptyString(stored.title) ?? original.title;
  const heading = subject ? `**Subject:** ${escapeInline(subject)}\n\n` : title ? `**${escapeInline(title)}**\n\n` : "";
  if (typeof stored.content !== "string" || (!stored.content && stored.edited !== true)) return heading + body;
  const content = stored.content.trimEnd();
  return heading + applyEdits(content, createClosingFenceEdits(content, scanBlocks(content)));
}

/** Replaces each `:::writing{…}` directive with its content. Other directives, which may be nested in one, stay. */
export function replaceWritingDirectives(text: string, metadata: JsonObject): string {
  if (!text.includes(":::writing")) return text;
  const isInCode = createRangeCursor(findCodeRanges(text));
  const edits: Edit[] = [];
  let opening: RegExpExecArray | undefined;
  let depth = 0;
  const closeBlock = (bodyEnd: number, end: number): void => {
    if (!opening) return;
    const body = text.slice(opening.index + opening[0].length, bodyEnd).trimEnd();
    const block = renderWritingBlock(opening.groups?.attributes ?? "", body, metadata);
    edits.push({ start: opening.index, end, text: `\n${block}${end < text.length ? "\n\n" : ""}` });
    opening = undefined;
  };
  for (const directive of text.matchAll(DIRECTIVE)) {
    if (isInCode(directive.index)) continue;
    const name = directive.groups?.name;
    if (name === "writing") {
      closeBlock(directive.index, directive.index);
      opening = directive;
      depth = 0;
    } else if (name) depth++;
    else if (depth-- === 0) closeBlock(directive.index, directive.index + directive[0].length);
  }
  closeBlock(text.length, text.length);
  return applyEdits(text, edits);
}

/** Returns the time of each edited block's last edit, or 0 where the site recorded no time. */
export function getEditTimes({ writing_blocks: blocks }: JsonObject): number[] {
  return asObjects(Object.values(asObject(blocks))).flatMap(
    (block) => asTime(block.edited_at) ?? (block.edited === true ? (asTime(block.updated_at) ?? 0) : []),
  );
}
