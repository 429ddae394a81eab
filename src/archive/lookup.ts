// Maps chat keys to chat files and back, for read-only commands.
import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { ChatFileFinder, matchRecordedPaths } from "./files/chatFileFinder.ts";
import { readSignature } from "./files/fileSignature.ts";
import { findShortKey, getShortKey } from "./hashes.ts";
import type { ArchiveLayout } from "./layout.ts";
import { FORMATS, isFormat } from "./settings.ts";
import { type ChatEntry, readEntries } from "./store/manifest.ts";
import { listSnapshotNames } from "./store/snapshotFiles.ts";

export interface HitDetails {
  /** Absolute path of the chat's file, preferably the Markdown one. Undefined if the user deleted it. */
  filePath?: string;
  /** The chat was on its site at the last sync. */
  onSite: boolean;
}

function listChatFilePaths(finder: ChatFileFinder, key: string, entry: ChatEntry | undefined): string[] {
  return FORMATS.flatMap((format) => {
    const record = entry?.notes[format];
    if (record) return finder.locate(key, format, record) ?? [];
    return entry ? [] : (finder.findFiles(key, format)[0]?.path ?? []);
  });
}

/** Returns the `HitDetails` of each of `keys`, without parsing the whole manifest. */
export function getHitDetails(layout: ArchiveLayout, keys: string[]): Map<string, HitDetails> {
  const requestedKeys = new Set(keys.map(getShortKey));
  // Skip files whose name has the short key of another chat.
  const isOtherChatFile = (path: string): boolean => {
    const key = findShortKey(path);
    return key !== undefined && !requestedKeys.has(key);
  };
  const finder = new ChatFileFinder(layout, () => isOtherChatFile);
  const entries = readEntries(layout, keys);
  return new Map(
    keys.map((key) => {
      const [path] = listChatFilePaths(finder, key, entries.get(key));
      return [key, { filePath: path && join(layout.root, path), onSite: entries.get(key)?.onSite === true }];
    }),
  );
}

/** Lists the key of each chat that has a snapshot or a chat file. A git clone has only chat files. */
export function listChatKeys(layout: ArchiveLayout): string[] {
  const fileKeys = new ChatFileFinder(layout).listKeys();
  return [...listSnapshotNames(layout).keys(), ...fileKeys];
}

const removeExtension = (path: string): string =>
  isFormat(posix.extname(path).slice(1)) ? path.replace(/\.\w+$/, "") : path;

/** Finds the entry that `query` identifies: by a chat file's path, its name, or the short key in that name. */
export function findEntryByFileName(
  layout: ArchiveLayout,
  chats: Map<string, ChatEntry>,
  query: string,
): ChatEntry | undefined {
  const name = query.trim().replaceAll("\\", "/");
  const isFileName = name !== removeExtension(name);
  const file = isFileName && [resolve(name), resolve(layout.root, name)].find((path) => existsSync(path));
  const signedEntry = file && chats.get(readSignature(file)?.key ?? "");
  if (signedEntry) return signedEntry;

  const entries = [...chats.values()];
  const hash = /^[\da-f]{8}$/i.test(name) ? name.toLowerCase() : findShortKey(name);
  const byHash = entries.filter(({ key }) => getShortKey(key) === hash);
  if (byHash.length === 1) return byHash[0];
  // A `query` with neither a short key nor an extension is probably part of a title.
  if (!isFileName && byHash.length === 0) return undefined;

  const finder = new ChatFileFinder(layout, () => matchRecordedPaths(chats));
  const suffix = `/${removeExtension(name)}`;
  const byName = entries.filter((entry) =>
    listChatFilePaths(finder, entry.key, entry).some((path) => `/${removeExtension(path)}`.endsWith(suffix)),
  );
  return byName.length === 1 ? byName[0] : undefined;
}
