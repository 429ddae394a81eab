// Snapshot files ("raw copies" in the docs) are the source of everything else in an archive. Each is `KEY-NAME.json`,
// where NAME is the fingerprint of its content, so none is ever overwritten. For a live read, NAME ends in its `asOf`.
import { existsSync, readdirSync } from "node:fs";
import { sep } from "node:path";
import { type Msg, msg } from "../../i18n/msg.ts";
import { parseRecord } from "../../import/records.ts";
import type { Chat } from "../../model/chat.ts";
import { mergeSnapshots } from "../../model/merge/merge.ts";
import type { OrderedSnapshot } from "../../model/merge/order.ts";
import { DswebError } from "../../shared/errors.ts";
import { computeFingerprint } from "../hashes.ts";
import type { ArchiveLayout } from "../layout.ts";
import { readFileOrEmpty } from "../stateFile.ts";

const SNAPSHOT_FILE_NAME = /^[\da-f]{16}-[\da-f]{8}-\d+(-\d+)?\.json$/;
const KEY_LENGTH = 16;

export type SnapshotsByName = Map<string, OrderedSnapshot>;

/** A chat's key and snapshot names. `id` is used only in error messages. */
export interface StoredChat {
  key: string;
  copies: string[];
  id?: string;
}

export const formatSnapshotName = (contentFingerprint: string, asOf: number | undefined): string =>
  asOf === undefined ? contentFingerprint : `${contentFingerprint}-${asOf}`;

export const getSnapshotPath = (layout: ArchiveLayout, key: string, name: string): string =>
  `${layout.raw}${sep}${key}-${name}.json`;

/** Returns the sorted snapshot names on disk, by chat key. */
export function listSnapshotNames(layout: ArchiveLayout): Map<string, string[]> {
  const names = new Map<string, string[]>();
  for (const file of existsSync(layout.raw) ? readdirSync(layout.raw) : []) {
    if (!SNAPSHOT_FILE_NAME.test(file)) continue;
    const [key, name] = [file.slice(0, KEY_LENGTH), file.slice(KEY_LENGTH + 1, -".json".length)];
    const others = names.get(key);
    names.set(key, others ? [...others, name].sort() : [name]);
  }
  return names;
}

/** Undefined if the snapshot is missing or corrupt. Throws if it cannot be opened, since it may still be valid. */
export function readSnapshotBytes(layout: ArchiveLayout, key: string, name: string): Buffer | undefined {
  const matchesFingerprint = (bytes: Buffer): boolean => `${name}-`.startsWith(`${computeFingerprint(bytes)}-`);
  const bytes = readFileOrEmpty(getSnapshotPath(layout, key, name));
  if (matchesFingerprint(bytes)) return bytes;
  // Git may have converted the line ends, which does not change the JSON.
  const text = bytes.toString("latin1");
  return ["\n", "\r\n"]
    .map((lineEnd) => Buffer.from(text.replace(/\r?\n/g, lineEnd), "latin1"))
    .find(matchesFingerprint);
}

/** Parses a chat's snapshots, omitting those that are missing or corrupt. */
export function readSnapshots(layout: ArchiveLayout, { key, copies: names }: StoredChat): SnapshotsByName {
  const snapshots: SnapshotsByName = new Map();
  for (const name of names) {
    const bytes = readSnapshotBytes(layout, key, name);
    const parsed = bytes && parseRecord({ bytes, origin: name });
    const asOf = name.split("-")[2];
    if (parsed && "snapshot" in parsed)
      snapshots.set(name, { ...parsed.snapshot, asOf: asOf ? Number(asOf) : undefined });
  }
  return snapshots;
}

/** Merges `snapshots` in name order, so that the same files always give the same chat. */
export function mergeStoredSnapshots(snapshots: SnapshotsByName): Chat | undefined {
  const [first, ...rest] = [...snapshots].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, snapshot]) => snapshot);
  return first && mergeSnapshots([first, ...rest]);
}

export const createLostSnapshotError = ({ id, key }: StoredChat): DswebError =>
  new DswebError("input", msg("archive.lostCopy", id ?? key), msg("archive.fetchAgain"));

/** Reads and merges a chat's snapshots. If some are lost, adds that to `gaps` and calls `onLoss`. Throws if all are. */
export function readArchivedChat(layout: ArchiveLayout, stored: StoredChat, onLoss?: (problem: Msg) => void): Chat {
  const snapshots = readSnapshots(layout, stored);
  const chat = mergeStoredSnapshots(snapshots);
  if (!chat) throw createLostSnapshotError(stored);
  if (snapshots.size >= stored.copies.length) return chat;
  const { problem } = createLostSnapshotError(stored);
  onLoss?.(problem);
  return { ...chat, gaps: [...chat.gaps, problem] };
}
