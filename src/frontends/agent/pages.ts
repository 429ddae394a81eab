import { trimLoneSurrogate } from "../../shared/text.ts";

/**
 * The limits of one page, excluding its footer. DSH writes a result of over 50,000 bytes to a file, and Qwen Code
 * replaces one of over 25,000 characters or 1,000 lines.
 */
const PAGE_LIMITS = { bytes: 40_000, characters: 23_700, lines: 895 };

/** Splits `text` into pages within `limits`, preferably at a line break and never inside a character. */
export function splitIntoPages(text: string, limits = PAGE_LIMITS): string[] {
  const encoder = new TextEncoder();
  const buffer = new Uint8Array(limits.bytes);
  const pages: string[] = [];
  let rest = text;
  do {
    const prefix = rest.length > limits.characters ? trimLoneSurrogate(rest.slice(0, limits.characters)) : rest;
    const lines = prefix.slice(0, encoder.encodeInto(prefix, buffer).read).split("\n");
    const candidate = lines.slice(0, limits.lines + 1).join("\n");
    const lineEnd = candidate.lastIndexOf("\n") + 1;
    const endsAtLine =
      lines.length > limits.lines || (candidate.length < rest.length && lineEnd > candidate.length / 2);
    const end = endsAtLine ? lineEnd : candidate.length;
    pages.push(rest.slice(0, end));
    rest = rest.slice(end);
  } while (rest);
  return pages;
}
