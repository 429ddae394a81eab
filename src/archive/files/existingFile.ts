// Reads a chat file from disk, and detects the user's edits and text that a new rendering would lose.
import { readFileSync, statSync } from "node:fs";
import { INDEX_KEY } from "../hashes.ts";
import { isFormat1Signature, matchesFormat1Checksum } from "../migrations/format1Files.ts";
import type { Format } from "../settings.ts";
import { findSignature, hashBody, hashBodyWithoutLinks, type LocatedSignature } from "./fileSignature.ts";
import { listDocumentLinks } from "./links.ts";
import { type Property, parseFrontMatter } from "./properties.ts";

export interface ExistingFile {
  /** `blank` is empty or zero-filled, as after a power failure. Changed properties or line ends are not `edited`. */
  state: "blank" | "unedited" | "edited";
  signature?: LocatedSignature;
  /** The whole content, with `\n` line ends. */
  text: string;
  body: string;
  /** Set only if the signature is in the front matter. */
  properties?: Property[];
  /** Links that the checksum excludes. The file is unedited only if a new rendering has all of them. */
  unverifiedLinks?: string[];
}

/** Returns undefined if `path` does not exist. Anything without a signature for `key` counts as edited. */
export function readExistingFile(path: string, key: string): ExistingFile | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) return { state: "edited", text: "", body: "" };
  const original = readFileSync(path, "utf8").replace(/^\ufeff/, "");
  if (!/[^\0]/.test(original)) return { state: "blank", text: "", body: "" };
  const text = original.replaceAll("\r\n", "\n");
  const signature = findSignature(text);
  if (signature?.key !== key) return { state: "edited", text, body: text };

  const parts = parseFrontMatter(text);
  const isInFrontMatter = parts && signature.start < text.length - parts.body.length;
  const file: ExistingFile = {
    state: "edited",
    signature,
    text,
    ...(isInFrontMatter ? parts : { body: text.slice(signature.end) }),
  };
  if (isFormat1Signature(signature))
    return matchesFormat1Checksum(original, file, signature) ? { ...file, state: "unedited" } : file;
  if (hashBody(Buffer.from(file.body)) === signature.checksum) return { ...file, state: "unedited" };
  if (hashBodyWithoutLinks(file.body) !== signature.checksum) return file;
  return { ...file, state: "unedited", unverifiedLinks: key === INDEX_KEY ? [] : listDocumentLinks(file.body) };
}

/** Generated lines, such as headings and timestamps, which can change when the chat is continued. */
const TEMPLATE_LINE =
  /^(#{1,2} |\*(\d{4}-|version )|> \*\*(Unfinished|Incomplete|Reply withheld)|\s*"(?!text|input|output)\w+":)/;
/** Markup and punctuation, which may differ between renderer versions. */
const MARKUP = /&#?\w{1,8};|\]\([^()\s]*\)|<\/?(details|summary|br|span)\b[^<>]*>|[^\p{L}\p{N}]/gu;

/** Returns the text of an HTML file's messages, without their headers. */
const extractPageText = (page: string): string =>
  page.slice(page.indexOf("<article")).replace(/<header>.*?<\/header>|<[^<>]*>/g, "");

const MESSAGE_START: Record<Format, RegExp> = {
  md: /^## (?:Round \d+: User|Assistant)$/gm,
  html: /<article /g,
  json: /^ {6}"role":/gm,
};

/** Whether `file` has more messages than `rendering`. `hasExtraLines` cannot detect a repeated message. */
export function hasMoreMessages(file: ExistingFile, rendering: string, format: Format): boolean {
  const countMessages = (text: string): number => text.match(MESSAGE_START[format])?.length ?? 0;
  return countMessages(file.body) > countMessages(rendering);
}

/** Whether the user added text above the signature of a file that has no front matter. */
export const hasTextAboveSignature = ({ signature, text }: ExistingFile): boolean =>
  !/^\s*(<!doctype html>|\{)?\s*$/.test(text.slice(0, signature?.start ?? 0));

/** Whether `file` has a line of chat text that `rendering` lacks. */
export function hasExtraLines(file: ExistingFile, rendering: string, format: Format): boolean {
  const [old = "", current = ""] = [file.body, rendering].map((text) =>
    format === "html" ? extractPageText(text) : text,
  );
  const renderedText = current.replace(MARKUP, "");
  let lastOffset = 0;
  return old.split("\n").some((line) => {
    if (TEMPLATE_LINE.test(line)) return false;
    const lineText = line.replace(MARKUP, "");
    // Lines are usually in the same order, so searching from `lastOffset` keeps the time linear.
    const offset = renderedText.indexOf(lineText, lastOffset);
    lastOffset = offset >= 0 ? offset : renderedText.indexOf(lineText);
    return lastOffset < 0;
  });
}
