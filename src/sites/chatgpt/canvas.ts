import type { Part } from "../../model/chat.ts";
import { asNonEmptyString, asObject, asObjects } from "../../shared/json.ts";
import { formatEditAsDiff, parseEmbeddedJson } from "../markup.ts";

export interface Canvas {
  name: string;
  language: string | undefined;
}

const DEFAULT_NAME = "Canvas";
const MATCH_ALL_PATTERN = /^(\(\?s\))?\^?(\.|\[\\s\\S\])[*+]\$?$/;

/** `type` is `document` or `code/<language>`. Returns undefined for `document`. */
function getCanvasLanguage(type: unknown): string | undefined {
  const language = /^code\/(.*)/.exec(asNonEmptyString(type) ?? "")?.[1];
  if (language === undefined) return undefined;
  return language === "react" ? "jsx" : language === "other" ? "text" : language || "text";
}

/** Parses `metadata.canvas` of a tool result, which identifies the canvas that the call changed. */
export function parseCanvas(rawCanvas: unknown): Canvas | undefined {
  const { title, textdoc_type: type } = asObject(rawCanvas);
  const name = asNonEmptyString(title);
  return name && type ? { name, language: getCanvasLanguage(type) } : undefined;
}

/** Returns the parts that a `canmore` call wrote. Returns undefined for any other `tool`, or if `input` is truncated. */
export function parseCanvasCall(
  tool: string,
  input: string,
  openCanvas?: Canvas,
): { canvas: Canvas; parts: Part[] } | undefined {
  if (!tool.startsWith("canmore.")) return undefined;
  const { name, type, content, updates } = asObject(parseEmbeddedJson(input));
  if (typeof content === "string") {
    const canvas = { name: asNonEmptyString(name) ?? DEFAULT_NAME, language: getCanvasLanguage(type) };
    return { canvas, parts: [{ type: "document", ...canvas, text: content }] };
  }
  if (!Array.isArray(updates)) return undefined;
  const canvas = openCanvas ?? { name: DEFAULT_NAME, language: "text" };
  const parts = asObjects(updates).map((update): Part => {
    const [pattern, text] = [asNonEmptyString(update.pattern) ?? "", asNonEmptyString(update.replacement) ?? ""];
    if (MATCH_ALL_PATTERN.test(pattern)) return { type: "document", ...canvas, text };
    // `pattern` is an untrusted Python regular expression. In JavaScript it could match differently or never terminate.
    return { type: "tool", name: `Edit to ${canvas.name}`, language: "diff", input: formatEditAsDiff(pattern, text) };
  });
  return { canvas, parts };
}
