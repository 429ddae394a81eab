// A chat file is unbacked if its chat has no snapshot, or only older ones, as when git or a sync client delivers it
// without `.dsweb/`. Finding these takes a directory scan. So that searches can skip it, each export caches the
// modification times of the directories with chat files or snapshots, which change when a file is added or removed.
import { statSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { isInFuture, TIME_TOLERANCE_MS } from "../../model/merge/order.ts";
import { asObject } from "../../shared/json.ts";
import type { ArchiveLayout } from "../layout.ts";
import type { LockedWriter } from "../lockedWriter.ts";
import { parseJsonObject, readFileOrEmpty } from "../stateFile.ts";
import { type ChatEntry, type FileRecord, type Manifest, readManifest } from "../store/manifest.ts";
import { listSnapshotNames } from "../store/snapshotFiles.ts";
import { ChatFileFinder, type SignedFile } from "./chatFileFinder.ts";
import { type FileSignature, parseSignature } from "./fileSignature.ts";

export interface UnbackedFile extends SignedFile {
  hasSnapshot: boolean;
}

/** Whether a file's signature may be newer than the snapshots of `entry`. An undated chat has only a version. */
function isPossiblyNewer({ updatedAt, version }: FileSignature, entry: ChatEntry): boolean {
  if (entry.undated) return version !== undefined && version !== entry.version;
  return updatedAt > entry.updatedAt + TIME_TOLERANCE_MS && !isInFuture(updatedAt);
}

/** `isUnchanged` returns whether the file at `path` still has the signature that `chats` records for it. */
function scanUnbackedFiles(
  layout: ArchiveLayout,
  { chats }: Manifest,
  isUnchanged: (path: string) => boolean,
): UnbackedFile[] {
  const snapshotNames = listSnapshotNames(layout);
  const backedPaths = new Set<string>();
  for (const entry of chats.values())
    for (const { path, stamp } of Object.values<FileRecord>(entry.notes))
      if (snapshotNames.has(entry.key) && stamp && !isPossiblyNewer(parseSignature(stamp), entry))
        backedPaths.add(path);
  const finder = new ChatFileFinder(layout, () => (path) => backedPaths.has(path) && isUnchanged(path));
  return finder.listKeys().flatMap((key) => {
    const [file, entry, hasSnapshot] = [finder.findNewestFile(key), chats.get(key), snapshotNames.has(key)];
    return file && (!hasSnapshot || (entry && isPossiblyNewer(file.signature, entry))) ? { ...file, hasSnapshot } : [];
  });
}

const getFileTime = ({ root }: ArchiveLayout, path: string, field: "mtimeMs" | "ctimeMs"): number | undefined =>
  statSync(join(root, path), { throwIfNoEntry: false })?.[field];

/** `isClean` is true if the last export found no unbacked file, and no scanned directory has changed since. */
export function readScanCache(layout: ArchiveLayout): { isClean: boolean; exportedAt: number } {
  const { unbackedCount, modifiedAt } = parseJsonObject(readFileOrEmpty(layout.scanCache));
  const recorded = Object.entries(asObject(modifiedAt));
  return {
    isClean: unbackedCount === 0 && recorded.every(([path, time]) => getFileTime(layout, path, "mtimeMs") === time),
    exportedAt: recorded.reduce((latest, [, time]) => Math.max(latest, Number(time)), 0),
  };
}

/** Takes no lock and writes nothing. `manifest` is read from disk if it is needed and not given. */
export function findUnbackedFiles(layout: ArchiveLayout, manifest?: Manifest): UnbackedFile[] {
  const { isClean, exportedAt } = readScanCache(layout);
  const isUnchanged = (path: string): boolean => (getFileTime(layout, path, "ctimeMs") ?? Infinity) <= exportedAt;
  return isClean ? [] : scanUnbackedFiles(layout, manifest ?? readManifest(layout), isUnchanged);
}

/** Saves the cache for `findUnbackedFiles`. Call it after the last chat file and index file are written. */
export function saveScanCache(writer: LockedWriter, manifest: Manifest): void {
  const { layout } = writer;
  const paths = new Set([".", relative(layout.root, layout.raw)]);
  for (const { path } of Object.values(manifest.indexes)) paths.add(path);
  for (const { notes } of manifest.chats.values())
    for (const { path } of Object.values(notes)) paths.add(posix.dirname(path));
  const modifiedAt = Object.fromEntries([...paths].sort().map((path) => [path, getFileTime(layout, path, "mtimeMs")]));
  const isUnchanged = String(readFileOrEmpty(layout.scanCache)) === JSON.stringify({ unbackedCount: 0, modifiedAt });
  const unbackedCount = isUnchanged ? 0 : scanUnbackedFiles(layout, manifest, () => true).length;
  writer.writeIfChanged(layout.scanCache, Buffer.from(JSON.stringify({ unbackedCount, modifiedAt })));
}
