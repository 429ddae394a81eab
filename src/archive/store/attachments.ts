import { closeSync, existsSync, mkdirSync, openSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileEntry } from "../../import/containers/entry.ts";
import { getCurrentBranch } from "../../model/branches.ts";
import type { Attachment, Chat, Message } from "../../model/chat.ts";
import { getAttachmentKey } from "../../render/options.ts";
import { renameWithRetry } from "../../shared/atomicWrite.ts";
import { toSafeFileName } from "../../shared/fileNames.ts";
import { computeChecksum, findShortKey } from "../hashes.ts";
import type { ArchiveLayout } from "../layout.ts";

const ATTACHMENTS_DIRECTORY = "attachments";
const MAX_NAME_BYTES = 60;

const listAttachments = (messages: Message[]): Attachment[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.type === "attachment"));

/** Returns the path in the archive for an attachment called `name`. `pathChecksum` is that of its `exportPath`. */
function buildAttachmentPath(key: string, name: string, pathChecksum: string): string {
  const extension = /\.\w{1,8}$/.exec(name)?.[0] ?? "";
  const stem = toSafeFileName(name.slice(0, name.length - extension.length), MAX_NAME_BYTES) || "file";
  return `${ATTACHMENTS_DIRECTORY}/${key}/${stem} (${pathChecksum})${extension}`;
}

/** Maps each attachment's `exportPath` to its archive path. `exportPath` is untrusted, so only its hash is used. */
export function mapAttachmentPaths(key: string, chat: Chat): Map<string, string> {
  const paths = new Map<string, string>();
  for (const { parts } of chat.messages)
    for (const part of parts)
      if (part.type === "attachment" && part.exportPath)
        paths.set(part.exportPath, buildAttachmentPath(key, part.name, computeChecksum(part.exportPath)));
  return paths;
}

/** Lists the files in the attachment directory of the chat with `key`, each with the checksum in its name. */
export function listAttachmentFiles({ root }: ArchiveLayout, key: string): { path: string; checksum: string }[] {
  const directory = `${ATTACHMENTS_DIRECTORY}/${key}`;
  if (!existsSync(join(root, directory))) return [];
  return readdirSync(join(root, directory)).flatMap((name) => {
    const pathChecksum = findShortKey(name);
    return pathChecksum ? { path: `${directory}/${name}`, checksum: pathChecksum } : [];
  });
}

/**
 * Finds the files of attachments that have no `exportPath`, as in a live read, among those that an earlier import
 * copied. A file must match by name, and also by size unless the name is unique. `claimedPaths` are left out.
 */
function matchFilesByName(layout: ArchiveLayout, key: string, chat: Chat, claimedPaths: string[]): [string, string][] {
  const attachments = listAttachments(chat.messages).filter(
    ({ exportPath, text }) => !exportPath && text === undefined,
  );
  const files = attachments.length > 0 ? listAttachmentFiles(layout, key) : [];
  if (files.length === 0) return [];
  const currentAttachments = listAttachments(getCurrentBranch(chat));
  return attachments.flatMap((attachment) => {
    const { name, size } = attachment;
    const paths = files
      .filter(
        (file) => file.path === buildAttachmentPath(key, name, file.checksum) && !claimedPaths.includes(file.path),
      )
      .map(({ path }) => path);
    const isUniqueName =
      currentAttachments.filter((other) => other.name === name).length <= 1 &&
      attachments.every((other) => other.name !== name || other.size === size);
    const matches =
      isUniqueName && paths.length === 1
        ? paths
        : paths.filter((path) => statSync(join(layout.root, path)).size === size);
    return matches.length === 1 ? matches.map((path): [string, string] => [getAttachmentKey(attachment), path]) : [];
  });
}

/** The path of each attachment by `getAttachmentKey`, or null for a missing file. Undefined if there are none. */
export function findAttachmentFiles(
  layout: ArchiveLayout,
  key: string,
  chat: Chat,
): Record<string, string | null> | undefined {
  const exported = mapAttachmentPaths(key, chat);
  const paths = [...exported, ...matchFilesByName(layout, key, chat, [...exported.values()])];
  if (paths.length === 0) return undefined;
  return Object.fromEntries(paths.map(([name, path]) => [name, existsSync(join(layout.root, path)) ? path : null]));
}

export async function copyAttachment(layout: ArchiveLayout, source: FileEntry, path: string): Promise<void> {
  const [temporary, target] = [join(layout.temporary, `attachment-${process.pid}`), join(layout.root, path)];
  try {
    const fd = openSync(temporary, "w", 0o600);
    try {
      for await (const chunk of source.chunks()) writeFileSync(fd, chunk);
    } finally {
      closeSync(fd);
    }
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    renameWithRetry(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
