// Finds chat files by their signatures, for when the user moved one or a run was killed before it saved the manifest.
import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { posix, sep } from "node:path";
import { isInFuture } from "../../model/merge/order.ts";
import { groupBy } from "../../shared/collections.ts";
import { findShortKey, getShortKey, INDEX_KEY } from "../hashes.ts";
import { type ArchiveLayout, hasStateFiles } from "../layout.ts";
import { type Format, isFormat } from "../settings.ts";
import type { ChatEntry, FileRecord, FileRecords } from "../store/manifest.ts";
import { type LocatedSignature, readSignature } from "./fileSignature.ts";

const CONFLICT_WORD = /conflict|冲突|衝突/i;
const CONFLICT_SUFFIX = /\.sync-conflict-\d|\([^()]*conflicted copy/i;

/** Of equally new files of one chat, the one in the earliest format is read. */
export const FORMAT_PREFERENCE: Format[] = ["md", "json", "html"];

type PathPredicate = (path: string) => boolean;

/** Returns a predicate for the paths that the records in `chats` and `indexes` have. */
export function matchRecordedPaths(chats: Map<string, ChatEntry>, indexes: FileRecords = {}): PathPredicate {
  const records = [indexes, ...Array.from(chats.values(), ({ notes }) => notes)].flatMap(Object.values<FileRecord>);
  const paths = new Set(records.map(({ path }) => path));
  return (path) => paths.has(path);
}

export interface SignedFile {
  path: string;
  signature: LocatedSignature;
}

function listDirectoryEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Returns the real path if `path` is a directory or a link to one, else undefined. */
function resolveDirectory(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Lists the relative paths under `root` that have a chat file's extension, following symbolic links. fast-glob is not
 * used, since it never ends on a link cycle. Hidden directories are skipped, so a file in an editor's `.trash` counts
 * as deleted.
 */
function listCandidatePaths(root: string): string[] {
  const paths: string[] = [];
  const visited = new Set<string>();
  // Visit `links` last, so that a directory that is also a link's target is listed under its real name.
  const [directories, links] = [[""], [] as string[]];
  for (let prefix = directories.pop(); prefix !== undefined; prefix = directories.pop() ?? links.shift()) {
    const realPath = resolveDirectory(root + sep + prefix);
    if (!realPath || visited.has(realPath) || (prefix && hasStateFiles(realPath))) continue;
    visited.add(realPath);
    for (const entry of listDirectoryEntries(realPath)) {
      const { name } = entry;
      if (name.startsWith(".") || name === "node_modules") continue;
      if (entry.isDirectory()) directories.push(`${prefix}${name}/`);
      else if (isFormat(posix.extname(name).slice(1))) paths.push(prefix + name);
      else if (entry.isSymbolicLink()) links.push(`${prefix}${name}/`);
    }
  }
  return paths;
}

/** Sync clients append a marker to the name of a conflict copy. What precedes the key is the title, and is ignored. */
function isConflictCopy(path: string, key: string): boolean {
  const name = posix.basename(path);
  const keyIndex = key === INDEX_KEY ? 0 : name.lastIndexOf(`(${getShortKey(key)})`);
  return keyIndex < 0 ? CONFLICT_SUFFIX.test(name) : CONFLICT_WORD.test(name.slice(keyIndex));
}

/** Sorts duplicates of one chat file, probable original first: newest, then shallowest, then with a generated name. */
function compareByLikelihood(a: SignedFile, b: SignedFile): number {
  const getTime = ({ signature }: SignedFile): number => (isInFuture(signature.updatedAt) ? 0 : signature.updatedAt);
  const getDepth = ({ path }: SignedFile): number => path.split("/").length + Number(!findShortKey(path)) / 2;
  return (
    getTime(b) - getTime(a) || getDepth(a) - getDepth(b) || a.path.length - b.path.length || (a.path < b.path ? -1 : 1)
  );
}

export class ChatFileFinder {
  readonly #root: string;
  readonly #createSkipPredicate: (() => PathPredicate) | undefined;
  /** Scan results by `KEY.FORMAT`, computed on first use. */
  #filesByKey: Map<string, SignedFile[]> | undefined;

  /** `createSkipPredicate` is called when the scan starts. Paths that its result accepts are not opened or found. */
  constructor({ root }: ArchiveLayout, createSkipPredicate?: () => PathPredicate) {
    this.#root = root;
    this.#createSkipPredicate = createSkipPredicate;
  }

  toAbsolutePath(path: string): string {
    return this.#root + sep + path;
  }

  /** Returns the current path of the file of `record`, and updates `record.path`. Undefined if it was deleted. */
  locate(key: string, format: Format, record: FileRecord): string | undefined {
    if (existsSync(this.toAbsolutePath(record.path))) return record.path;
    const files = this.findFiles(key, format);
    const moved = files.find(({ signature }) => signature.text === record.stamp) ?? files[0];
    if (moved) record.path = moved.path;
    return moved?.path;
  }

  /** Returns the scanned files with `key` and `format`, the probable original first. */
  findFiles(key: string, format: Format): SignedFile[] {
    this.#filesByKey ??= this.#scanFiles();
    return (this.#filesByKey.get(`${key}.${format}`) ?? []).filter(({ path }) => existsSync(this.toAbsolutePath(path)));
  }

  /** Returns the newest scanned file of the chat with `key`, in any format. */
  findNewestFile(key: string): SignedFile | undefined {
    const files = FORMAT_PREFERENCE.flatMap((format) => this.findFiles(key, format).slice(0, 1));
    return files.sort((a, b) => b.signature.updatedAt - a.signature.updatedAt)[0];
  }

  /** Lists the chat keys of the scanned files. */
  listKeys(): string[] {
    this.#filesByKey ??= this.#scanFiles();
    const keys = new Set([...this.#filesByKey.keys()].map((name) => name.slice(0, name.indexOf("."))));
    return [...keys].filter((key) => key !== INDEX_KEY);
  }

  #scanFiles(): Map<string, SignedFile[]> {
    const shouldSkip = this.#createSkipPredicate?.();
    const files = listCandidatePaths(this.#root).flatMap((path) => {
      const signature = shouldSkip?.(path) ? undefined : readSignature(this.toAbsolutePath(path));
      return signature && !isConflictCopy(path, signature.key) ? { path, signature } : [];
    });
    return groupBy(files.sort(compareByLikelihood), ({ path, signature }) => signature.key + posix.extname(path));
  }
}
