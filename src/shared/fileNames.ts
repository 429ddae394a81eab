import filenamify from "filenamify";
import { toSingleLine } from "./text.ts";

const encoder = new TextEncoder();

/** Converts `text` to a file name that is valid on every platform, of at most `maxBytes` in UTF-8. It may be empty. */
export function toSafeFileName(text: string, maxBytes: number): string {
  // filenamify counts characters, while file systems count bytes.
  const { read } = encoder.encodeInto(text, Buffer.allocUnsafe(maxBytes));
  // Obsidian cannot link to a name with # ^ [ ], and a leading dot hides the file.
  const sanitized = toSingleLine(text.slice(0, read).replace(/[<>:"/\\|?*#^[\]]/g, " ")).replace(/^[. ]+|[. ]+$/g, "");
  return sanitized && filenamify(sanitized, { replacement: "_", maxLength: maxBytes });
}
