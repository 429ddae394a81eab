import { hash } from "node:crypto";
import { crc32 } from "node:zlib";

/** CRC-32 as eight hex digits. It detects accidental changes only, so speed matters more than strength. */
export const computeChecksum = (content: string | Uint8Array): string => crc32(content).toString(16).padStart(8, "0");

/** Returns `CHECKSUM-LENGTH`, which identifies a snapshot and detects its corruption. */
export const computeFingerprint = (bytes: Uint8Array): string => `${computeChecksum(bytes)}-${bytes.length}`;

/** Hashes a chat's `id` to 16 hex digits, which are safe in a file name. */
export const computeChatKey = (id: string): string => hash("sha256", id).slice(0, 16);

/** The prefix of `key` that a chat file's name contains. */
export const getShortKey = (key: string): string => key.slice(0, 8);

/** Returns the eight hex digits in parentheses at the end of `name`, if there are any. */
export const findShortKey = (name: string): string | undefined => /\(([\da-f]{8})\)[^()/\\]*$/.exec(name)?.[1];

/** The key in the signatures of `index.md` and `index.html`. */
export const INDEX_KEY = "0".repeat(16);
