import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { msg } from "../../i18n/msg.ts";
import type { Chat } from "../../model/chat.ts";
import { isInFuture } from "../../model/merge/order.ts";
import { maskSecrets } from "../../secrets/mask.ts";
import { renameWithRetry } from "../../shared/atomicWrite.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { INDEX_KEY } from "../hashes.ts";
import type { LockedWriter } from "../lockedWriter.ts";
import { matchesFormat1Time } from "../migrations/format1Files.ts";
import type { Format } from "../settings.ts";
import type { ChatEntry, FileRecord, FileRecords, Manifest } from "../store/manifest.ts";
import { ChatFileFinder, FORMAT_PREFERENCE, matchRecordedPaths } from "./chatFileFinder.ts";
import {
  type ExistingFile,
  hasExtraLines,
  hasMoreMessages,
  hasTextAboveSignature,
  readExistingFile,
} from "./existingFile.ts";
import { findSignature, readSignature } from "./fileSignature.ts";
import { hasExtraAttachmentLink, listDocumentLinks } from "./links.ts";
import { parseChatFile } from "./parseChatFile.ts";
import { addAlias, getPropertyValue, listUserProperties, mergeUserProperties } from "./properties.ts";
import { getChatFileName, type RenderedFile } from "./rendering.ts";

/** Describes the chat file or index file that the archive should contain. */
export interface FileRequest {
  key: string;
  format: Format;
  /** The chat's version and update time, as written in the signature. */
  version: string | undefined;
  updatedAt: number;
  /** The chat's records in the manifest, which are updated in place. */
  records: FileRecords;
  /** Write the file even if the user deleted it. */
  restore: boolean;
  /** The archive had no snapshot of the chat, so an existing file was rendered from other snapshots. */
  isNewChat?: boolean;
  getFileName(): string;
  hashInputs(directory: string): string;
  /** `includeAll` renders the reasoning and all branches, regardless of the options. */
  render(directory: string, includeAll?: boolean): Promise<RenderedFile>;
}

export type UpdateOutcome = "written" | "unchanged" | "deleted";

type LocatedFile = ExistingFile & { path: string };

const removeNumberSuffix = (path: string): string => path.replace(/ \d+(\.\w+)$/, "$1");

/** Returns `head` with the user's properties from `existing`, and with `oldName` as an alias. */
function mergeUserHeader({ head }: RenderedFile, existing: LocatedFile | undefined, oldName?: string): string {
  if (!existing?.signature) return head;
  // An index file has its signature in a comment, and the user's front matter precedes it.
  if (!existing.properties)
    return existing.text.slice(0, existing.signature.start) + head.slice(findSignature(head)?.start);
  const userProperties = listUserProperties(existing.properties, existing.signature);
  const alias = oldName && maskSecrets(oldName).count === 0 && posix.parse(oldName).name;
  return mergeUserProperties(head, alias ? addAlias(userProperties, alias) : userProperties);
}

/** Writes chat and index files. It never overwrites the user's edits, or text that no snapshot contains. */
export class ChatFileWriter {
  readonly finder: ChatFileFinder;
  readonly #writer: LockedWriter;
  readonly #reporter: Reporter;

  constructor(writer: LockedWriter, manifest: Manifest, reporter: Reporter) {
    this.#writer = writer;
    this.#reporter = reporter;
    this.finder = new ChatFileFinder(writer.layout, () => matchRecordedPaths(manifest.chats, manifest.indexes));
  }

  /** Returns the current path of a recorded file. Undefined if there is no record, or the user deleted the file. */
  locate(key: string, format: Format, records: FileRecords): string | undefined {
    const record = records[format];
    return record && this.finder.locate(key, format, record);
  }

  /** Parses the recorded file of a chat, in the first of `formats` that exists. Undefined if none does. */
  readChat({ key, notes }: ChatEntry, formats: readonly Format[] = FORMAT_PREFERENCE): Chat | undefined {
    const [path] = formats.flatMap((format) => this.locate(key, format, notes) ?? []);
    const signature = path && readSignature(this.finder.toAbsolutePath(path));
    return signature ? parseChatFile(this.#writer.layout, { path, signature }).chat : undefined;
  }

  async update(request: FileRequest): Promise<UpdateOutcome> {
    const { key, format, records, version } = request;
    const record = records[format];
    const path = this.locate(key, format, records);
    if (record && !path && !request.restore) return "deleted";
    const hasSameInputs = path && record?.inputs === request.hashInputs(posix.dirname(path));
    if (hasSameInputs && readSignature(this.finder.toAbsolutePath(path))?.text === record.stamp) return "unchanged";

    const existing = this.#findFile(request, path);
    const directory = posix.dirname(existing?.path ?? ".");
    if (existing && (await hasAddedLinks(existing, request))) existing.state = "edited";
    const keepFile = (file: LocatedFile, fields: Partial<FileRecord>): UpdateOutcome => {
      const givenName = record?.givenName ?? request.getFileName();
      records[format] = { path: file.path, givenName, stamp: file.signature?.text, version, ...fields };
      return "unchanged";
    };
    // An edited file gets a sibling only when the chat changes, not when the options or the renderer do.
    if (existing?.state === "edited" && hasSameVersion(existing, request))
      return keepFile(existing, { orphaned: record?.orphaned });
    const time = existing?.signature?.updatedAt ?? 0;
    const isNewer = time > request.updatedAt && !isInFuture(time);
    // Check a newer edited file too, so that an older snapshot is not written beside it as a new version.
    const needsCheck = existing?.state === "unedited" || (existing?.state === "edited" && isNewer);
    const hasUnbackedText = needsCheck && (await this.#hasUnbackedText(existing, request));
    if (existing && hasUnbackedText && isNewer) {
      this.#reporter.info(msg("archive.noteIsNewer", existing.path));
      return keepFile(existing, { inputs: request.hashInputs(directory), orphaned: true });
    }

    const rendered = await request.render(directory);
    const shouldKeepExisting = existing?.state === "edited" || hasUnbackedText;
    const givenName = request.getFileName();
    const { path: newPath, outcome } =
      existing && !shouldKeepExisting
        ? this.#replaceFile(existing, request, givenName, rendered)
        : this.#createFile(directory, givenName, rendered, existing);
    const inputs = request.hashInputs(directory);
    records[format] = { path: newPath, givenName, stamp: rendered.signature, version, inputs };
    if (existing && shouldKeepExisting)
      this.#reporter.info(msg(hasUnbackedText ? "archive.linesKept" : "archive.editsKept", existing.path, newPath));
    return outcome;
  }

  /** Removes the file unless it has edits or text that the snapshots lack. Returns whether it was removed. */
  async removeFile(request: FileRequest): Promise<boolean> {
    const { key, format, records } = request;
    const existing = this.#readFile(this.locate(key, format, records), key);
    if (existing?.state !== "unedited" || !(await this.#hasUnbackedText(existing, request)))
      return this.removeIfUnedited(key, format, records);
    // Keep the record, so that the index still lists the file.
    const { path, signature } = existing;
    records[format] = {
      givenName: request.getFileName(),
      ...records[format],
      path,
      stamp: signature?.text,
      orphaned: true,
    };
    this.#reporter.info(msg("archive.notRemoved", path));
    return false;
  }

  /** Removes the record, and also the file unless the user edited it. Returns whether the file was removed. */
  removeIfUnedited(key: string, format: Format, records: FileRecords): boolean {
    const existing = this.#readFile(this.locate(key, format, records), key);
    const isRemovable = existing !== undefined && existing.state !== "edited" && !hasTextAboveSignature(existing);
    if (isRemovable) this.#writer.remove(this.finder.toAbsolutePath(existing.path));
    delete records[format];
    return isRemovable;
  }

  /** Whether `existing` has text that the snapshots lack, because one was lost or the file is from another machine. */
  async #hasUnbackedText(existing: LocatedFile, request: FileRequest): Promise<boolean> {
    const { signature } = existing;
    const record = request.records[request.format];
    if (!signature || request.key === INDEX_KEY) return false;
    const isKnown = signature.text === record?.stamp || matchesFormat1Time(signature, request.updatedAt);
    if (isKnown && !request.isNewChat && !record?.orphaned) return false;
    const rendering = await renderWithAllOptions(request, existing);
    return (
      hasMoreMessages(existing, rendering, request.format) ||
      hasExtraLines(existing, rendering, request.format) ||
      hasExtraAttachmentLink(this.#writer.layout, request.key, existing.body, rendering)
    );
  }

  #readFile(path: string | undefined, key: string): LocatedFile | undefined {
    if (path === undefined) return undefined;
    const file = readExistingFile(this.finder.toAbsolutePath(path), key);
    return file && { ...file, path };
  }

  /**
   * Finds the file to update. If it is edited, prefers an unedited sibling with a generated name: dsweb wrote that one.
   * Other duplicates belong to the user.
   */
  #findFile({ key, format, getFileName }: FileRequest, recordedPath: string | undefined): LocatedFile | undefined {
    const existing = this.#readFile(recordedPath ?? this.finder.findFiles(key, format)[0]?.path, key);
    if (existing?.state !== "edited") return existing;
    const generatedPaths = [removeNumberSuffix(existing.path), posix.join(posix.dirname(existing.path), getFileName())];
    for (const { path } of this.finder.findFiles(key, format)) {
      const sibling = generatedPaths.includes(removeNumberSuffix(path)) ? this.#readFile(path, key) : undefined;
      if (sibling?.state === "unedited") return sibling;
    }
    return existing;
  }

  /** Writes a new file called `name` in `directory`, with the user's properties from `sibling`. */
  #createFile(directory: string, name: string, rendered: RenderedFile, sibling?: LocatedFile): WriteResult {
    const path = this.#findUnusedPath(directory, name);
    this.#writeFile(path, mergeUserHeader(rendered, sibling), rendered);
    return { path, outcome: "written" };
  }

  /** Overwrites `existing`, and renames it after the chat's title if it still has a generated name. */
  #replaceFile(existing: LocatedFile, request: FileRequest, givenName: string, rendered: RenderedFile): WriteResult {
    const oldName = posix.basename(existing.path);
    const isRenamed =
      removeNumberSuffix(oldName).toLowerCase() !== givenName.toLowerCase() && hasGivenName(existing, request);
    // If the new name is masked, the old one may hold part of that secret, and must not become an alias.
    const alias = isRenamed && !givenName.includes("REDACTED") ? oldName : undefined;
    const head = mergeUserHeader(rendered, existing, alias);
    const isCurrent = existing.state === "unedited" && existing.text.startsWith(head);
    // Write before renaming, so that a kill between the two steps loses no alias.
    if (!isCurrent) this.#writeFile(existing.path, head, rendered);
    const path = isRenamed ? this.#findUnusedPath(posix.dirname(existing.path), givenName) : existing.path;
    this.#writer.lock.assertHeld();
    if (isRenamed) renameWithRetry(this.finder.toAbsolutePath(existing.path), this.finder.toAbsolutePath(path));
    return { path, outcome: isCurrent && !isRenamed ? "unchanged" : "written" };
  }

  #writeFile(path: string, head: string, { body }: RenderedFile): void {
    const absolutePath = this.finder.toAbsolutePath(path);
    const isLink = lstatSync(absolutePath, { throwIfNoEntry: false })?.isSymbolicLink();
    const file = isLink ? realpathSync(absolutePath) : absolutePath;
    // A link or subdirectory may be on another disk, and a rename cannot cross disks.
    const temporary = isLink || path.includes("/") ? join(dirname(file), ".dsweb-tmp") : undefined;
    this.#writer.write(file, Buffer.concat([Buffer.from(head), body]), { temporary });
  }

  #findUnusedPath(directory: string, name: string): string {
    for (let number = 1; ; number++) {
      const numbered = number === 1 ? name : name.replace(/\.\w+$/, ` ${number}$&`);
      const path = directory === "." ? numbered : `${directory}/${numbered}`;
      const stats = lstatSync(this.finder.toAbsolutePath(path), { throwIfNoEntry: false });
      if (!stats || (stats.isFile() && stats.size === 0)) return path;
    }
  }
}

interface WriteResult {
  path: string;
  outcome: UpdateOutcome;
}

/** Whether the file's name is a generated one: the recorded `givenName`, or the name for its `title` property. */
function hasGivenName({ path, properties = [] }: LocatedFile, { key, format, records }: FileRequest): boolean {
  const title = getPropertyValue(properties, "title");
  return [records[format]?.givenName, title && getChatFileName(String(title), key, format)].includes(
    removeNumberSuffix(posix.basename(path)),
  );
}

/** Whether the requested `version` was already written, to this file or to a sibling. */
function hasSameVersion({ signature }: LocatedFile, { format, records, version, updatedAt }: FileRequest): boolean {
  const recorded = records[format]?.version;
  // `updatedAt` is 0 for an index file or an undated chat.
  if (!recorded && signature && updatedAt > 0 && matchesFormat1Time(signature, updatedAt)) return true;
  return version !== undefined && (version === recorded || version === signature?.version);
}

const renderWithAllOptions = async (request: FileRequest, { path }: LocatedFile): Promise<string> =>
  Buffer.from((await request.render(posix.dirname(path), true)).body).toString();

/** Whether the user added or retargeted a link in `existing`, which its checksum cannot detect. */
async function hasAddedLinks(existing: LocatedFile, request: FileRequest): Promise<boolean> {
  if (!existing.unverifiedLinks?.length) return false;
  const renderedLinks = new Set(listDocumentLinks(await renderWithAllOptions(request, existing)));
  return existing.unverifiedLinks.some((link) => !renderedLinks.has(link));
}
