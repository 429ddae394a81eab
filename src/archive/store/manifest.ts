import type { ChatRef, ChatSummary } from "../../model/chat.ts";
import { asObject, asObjects, isObject } from "../../shared/json.ts";
import { computeChatKey } from "../hashes.ts";
import type { ArchiveLayout } from "../layout.ts";
import type { Format } from "../settings.ts";
import { FORMAT_VERSION, parseJsonObject, readFileOrEmpty, readStateFile } from "../stateFile.ts";

/** A file that dsweb wrote. If the record exists and the file cannot be found, the user deleted it. */
export interface FileRecord {
  /** Relative to the archive's root, with forward slashes. */
  path: string;
  /** The generated file name. While the file has this name, it is renamed when the chat's title changes. */
  givenName: string;
  /** The file's last known signature. A different one means that the file was replaced. */
  stamp?: string;
  /** The chat version at the file's last update. */
  version?: string;
  /** The result of `hashFileInputs`, so that an unchanged chat is not rendered again. */
  inputs?: string;
  /** The file's source snapshot is lost, so it may contain text that no snapshot has. */
  orphaned?: true;
}

export type FileRecords = Partial<Record<Format, FileRecord>>;

/** The part of a manifest entry that is derived from the chat's snapshots. */
export interface ChatMetadata extends ChatSummary {
  key: string;
  /** The snapshot names, sorted. */
  copies: string[];
  /** A checksum of the merged chat, independent of its snapshots. Undefined until an old entry is migrated. */
  version?: string;
  /** The newest snapshot is finished and not lossy, so a live read at that time would have added nothing. */
  exact?: true;
  /** All snapshots are saved pages or transcripts, so `updatedAt` is only a file's date. */
  undated?: true;
  /** A snapshot is incomplete. Each import of it reports that again. */
  incomplete?: true;
  /** The archive path of each attachment by `getAttachmentKey`, or null if its file is missing. */
  files?: Record<string, string | null>;
  /** Whether the chat file contains a secret. Checked only inside a git work tree. */
  hasSecrets?: boolean;
}

/** The last live read of a chat. */
export interface LastRead {
  at: number;
  /** A checksum of the chat's row in the site's list at that time. */
  row: string;
  /** Number of consecutive reads that were stale, empty or unfinished. */
  doubtful: number;
  /** Number of consecutive reads that were lossy, such as one with the current branch only. */
  lossyCount?: number;
}

export interface ChatEntry extends ChatMetadata {
  /** Fingerprints of inputs that were redundant or stored scrubbed, so that an import can skip parsing them. */
  seen: string[];
  /** When a snapshot was last stored, or a sync last found the chat unchanged. */
  savedAt?: number;
  /** The chat was on its site at the last sync. */
  onSite?: true;
  lastRead?: LastRead;
  /** The entry was built from a chat file, and this archive has never had a snapshot of the chat. */
  noteOnly?: true;
  notes: FileRecords;
}

/** The archive's contents. All of it can be rebuilt, except which files the user deleted. */
export interface Manifest {
  /** By key. */
  chats: Map<string, ChatEntry>;
  indexes: FileRecords;
}

/** Returns a chat's key in this archive. If two sites use one `id`, the later chat's key includes its `site`. */
export function resolveChatKey({ chats }: Manifest, { site, id }: ChatRef): string {
  const key = computeChatKey(id);
  const entry = chats.get(key);
  // `entry.id` equals `key` if the entry was built from an HTML file that names neither the id nor the site.
  return !entry || entry.site === site || entry.id === key ? key : computeChatKey(`${site}/${id}`);
}

/** Lists the entries that have at least one snapshot. */
export const listReadableChats = ({ chats }: Manifest): ChatEntry[] =>
  [...chats.values()].filter(({ copies }) => copies.length > 0);

const isStringArray = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

const isContainedPath = (path: unknown): boolean =>
  typeof path === "string" && !/^[\\/]|^\w:|(^|[\\/])\.\.([\\/]|$)/.test(path);

function isFileRecords(value: unknown): value is FileRecords {
  return isObject(value) && Object.values(value).every((record) => isContainedPath(asObject(record).path));
}

function isChatEntry(value: object): value is ChatEntry {
  const { key, id, title, site, updatedAt, copies, seen, files, notes } = asObject(value);
  return (
    typeof updatedAt === "number" &&
    Object.values(asObject(files)).every((path) => path === null || isContainedPath(path)) &&
    [[key, id, title, site], copies, seen].every(isStringArray) &&
    isFileRecords(notes)
  );
}

/** Omits invalid entries, which are later rebuilt from their snapshots. */
export function readManifest(layout: ArchiveLayout): Manifest {
  const { chats, indexes } = readStateFile(layout, "manifest");
  const entries = (asObjects(chats) as object[]).filter(isChatEntry);
  return { chats: new Map(entries.map((entry) => [entry.key, entry])), indexes: isFileRecords(indexes) ? indexes : {} };
}

/**
 * Parses only the entries with `keys`, relying on the line layout of `serializeManifest`. `readManifest` would make a
 * search in a large archive a third slower.
 */
export function readEntries(layout: ArchiveLayout, keys: string[]): Map<string, ChatEntry> {
  const file = readFileOrEmpty(layout.manifest);
  const entries = new Map<string, ChatEntry>();
  let offset = 0;
  for (const key of keys.toSorted()) {
    const start = file.indexOf(`\n{"key":"${key}"`, offset) + 1;
    if (start === 0) continue;
    offset = file.indexOf("\n", start);
    const entry: object = parseJsonObject(file.subarray(start, file.lastIndexOf("}", offset) + 1));
    if (isChatEntry(entry)) entries.set(key, entry);
  }
  return entries;
}

/** Writes one entry per line, sorted by key. Each is encoded separately, since one string would double peak memory. */
export function serializeManifest({ chats, indexes }: Manifest): Buffer {
  const sorted = [...chats.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
  return Buffer.concat([
    Buffer.from(`{"version":${FORMAT_VERSION},"indexes":${JSON.stringify(indexes)},"chats":[`),
    ...sorted.map((entry, index) => Buffer.from(`${index ? "," : ""}\n${JSON.stringify(entry)}`)),
    Buffer.from("\n]}\n"),
  ]);
}
