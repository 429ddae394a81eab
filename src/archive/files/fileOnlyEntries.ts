// Manifest entries for chats that have a chat file but no snapshot, so that the index files keep listing them.
import { type ChatSummary, toChatSummary } from "../../model/chat.ts";
import { DswebError } from "../../shared/errors.ts";
import type { Reporter } from "../../shared/reporter.ts";
import type { ArchiveLayout } from "../layout.ts";
import { FORMATS } from "../settings.ts";
import type { ChatEntry, Manifest } from "../store/manifest.ts";
import { listSnapshotNames } from "../store/snapshotFiles.ts";
import type { ChatFileFinder } from "./chatFileFinder.ts";
import { readSignature } from "./fileSignature.ts";
import { parseChatFile } from "./parseChatFile.ts";
import { getChatFileName } from "./rendering.ts";

export const createFileOnlyEntry = (key: string, chat: ChatSummary, version: string | undefined): ChatEntry => ({
  key,
  ...toChatSummary(chat),
  copies: [],
  version,
  noteOnly: true,
  seen: [],
  notes: {},
});

/** Removes each `noteOnly` entry whose file was replaced, as by `git pull`. `addFileOnlyEntries` recreates it. */
export function dropOutdatedEntries({ root }: ArchiveLayout, { chats }: Manifest): void {
  for (const { key, noteOnly, notes } of chats.values()) {
    const isReplaced = ({ path = "", stamp: signatureText = "" }): boolean =>
      (readSignature(`${root}/${path}`)?.text ?? signatureText) !== signatureText;
    if (noteOnly && Object.values(notes).some(isReplaced)) chats.delete(key);
  }
}

/** For each chat file that `finder` finds and that has no snapshot, adds the missing entry or file record. */
export function addFileOnlyEntries(
  layout: ArchiveLayout,
  { chats }: Manifest,
  finder: ChatFileFinder,
  reporter: Reporter,
): void {
  const keys = finder.listKeys();
  const snapshotNames = keys.length > 0 ? listSnapshotNames(layout) : undefined;
  for (const key of keys) {
    const newest = finder.findNewestFile(key);
    if (!newest || snapshotNames?.has(key)) continue;
    try {
      const entry =
        chats.get(key) ?? createFileOnlyEntry(key, parseChatFile(layout, newest).chat, newest.signature.version);
      chats.set(key, entry);
      for (const format of FORMATS) {
        const [file] = finder.findFiles(key, format);
        if (!file) continue;
        const { text: signatureText, version } = file.signature;
        const givenName = getChatFileName(entry.title, key, format);
        entry.notes[format] ??= { path: file.path, givenName, stamp: signatureText, version, orphaned: true };
      }
    } catch (error) {
      if (!(error instanceof DswebError)) throw error;
      reporter.incomplete(error.problem);
    }
  }
}
