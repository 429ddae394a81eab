// Every rendered file has a signature (`dsweb_stamp`) near its top, with its chat's key and a checksum of its content.
// This identifies a file and detects edits to it after a move, and without a manifest.
import { readFilePrefix } from "../../import/containers/entry.ts";
import { computeChecksum } from "../hashes.ts";

/** The user's own front matter properties can push the signature down. */
const MAX_SIGNATURE_OFFSET = 16_384;
const SIGNATURE_LINE =
  /^(?:<!-- | *")?dsweb_stamp"?: *["']?([\da-f]{16}-[\da-z]+-[\da-f]{8}(?:-[\da-f]{8}-[\da-f]{8})?).*\n?/m;
const CARRIAGE_RETURN = 13;

export interface FileSignature {
  key: string;
  /** The chat's last update, or 0 when that is not known. */
  updatedAt: number;
  /** Checksum of the text below the signature or the front matter. */
  checksum: string;
  /** The chat's version. For signatures without it, see `migrations/format1Files.ts`. */
  version?: string;
  /** The result of `hashEditableProperties`. */
  properties?: string;
}

export interface LocatedSignature extends FileSignature {
  text: string;
  /** Start and end offsets of the signature's line. */
  start: number;
  end: number;
}

export const formatSignature = ({ key, updatedAt, checksum, version, properties }: Required<FileSignature>): string =>
  [key, updatedAt.toString(36), checksum, version, properties].join("-");

export function parseSignature(text: string): FileSignature {
  const [key = "", time = "", checksum = "", version, properties] = text.split("-");
  return { key, updatedAt: Number.parseInt(time, 36), checksum, version, properties };
}

export function findSignature(text: string): LocatedSignature | undefined {
  const match = SIGNATURE_LINE.exec(text.slice(0, MAX_SIGNATURE_OFFSET));
  if (!match?.[1]) return undefined;
  return { ...parseSignature(match[1]), text: match[1], start: match.index, end: match.index + match[0].length };
}

/** Reads the signature from the first `MAX_SIGNATURE_OFFSET` bytes of the file at `path`. */
export const readSignature = (path: string): LocatedSignature | undefined =>
  findSignature(
    readFilePrefix(path, MAX_SIGNATURE_OFFSET)
      .toString("latin1")
      .replace(/^\xef\xbb\xbf/, ""),
  );

/** Hashes `body` without carriage returns and surrounding white space, since git and editors change those. */
export function hashBody(body: Buffer): string {
  const bytes = body.includes(CARRIAGE_RETURN)
    ? Buffer.from(body.toString("latin1").replaceAll("\r", ""), "latin1")
    : body;
  const isSpace = (offset: number): boolean => (bytes[offset] ?? 0) <= 32;
  let [start, end] = [0, bytes.length];
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return computeChecksum(bytes.subarray(start, end));
}

/** A Markdown link target with no URL scheme. It may contain balanced parentheses, as chat file names do. */
export const LOCAL_LINK = /\]\((?:<[^<>:\n]{1,1000}>|(?:[^\s():]|\([^\s():]{0,100}\)){1,1000})\)/g;
/** Matches a `LOCAL_LINK` to a chat file, or to an attachment with a checksum in its name. */
export const ARCHIVE_FILE = /\.(md|json)>?\)$|[\da-f]{8}(\)|%29)/;

/** `hashBody` without the targets of links to archive files, since Obsidian rewrites those when a file is moved. */
export const hashBodyWithoutLinks = (markdown: string): string =>
  hashBody(Buffer.from(markdown.replace(LOCAL_LINK, (link) => (ARCHIVE_FILE.test(link) ? "]" : link))));

/** The managed properties that users also set by hand. */
export const EDITABLE_PROPERTIES = ["title", "pinned"] as const;

export const hashProperty = (value: unknown): string => computeChecksum(String(value || "")).slice(0, 4);

/** Four hex digits per editable property, for detecting later which ones the user changed. */
export const hashEditableProperties = (values: { title?: unknown; pinned?: unknown }): string =>
  EDITABLE_PROPERTIES.map((name) => hashProperty(values[name])).join("");
