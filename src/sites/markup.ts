// Helpers for the markup that sites embed in a message's text.
import { tryParseJson } from "../shared/json.ts";

/** Returns the `name="value"` and `name={"value"}` pairs in `tag`. */
export function parseTagAttributes(tag: string): Record<string, string | undefined> {
  return Object.fromEntries([...tag.matchAll(/\b(\w+)=\{?"([^"]*)"/g)].map(([, name, value]) => [name, value]));
}

/** Returns a function that converts an offset in code points, as servers count, to a UTF-16 index into `text`. */
export function createIndexConverter(text: string): (offset: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const indexes = [0];
  for (const character of text) indexes.push((indexes.at(-1) ?? 0) + character.length);
  return (offset) => indexes[offset] ?? text.length;
}

/** Parses `value` if it is a string, and returns any other value unchanged. Truncated JSON yields undefined. */
export const parseEmbeddedJson = (value: unknown): unknown => (typeof value === "string" ? tryParseJson(value) : value);

export function formatEditAsDiff(oldText: string, newText: string): string {
  return `- ${oldText.replaceAll("\n", "\n- ")}\n+ ${newText.replaceAll("\n", "\n+ ")}`;
}
