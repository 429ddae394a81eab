import { join } from "node:path";
import { Archive, type RunOptions } from "../../archive/archive.ts";
import { type ArchiveLayout, getArchiveLayout, isArchive } from "../../archive/layout.ts";
import type { OptionChanges } from "../../archive/settings.ts";
import { listReadableChats } from "../../archive/store/manifest.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import type { Period } from "../../model/period.ts";
import { yieldToEventLoop } from "../../shared/async.ts";
import { DswebError, getErrorCode } from "../../shared/errors.ts";
import { type OperationContext, resolveChatIds } from "../../sources/chooseChat.ts";
import { type ExportContext, ExportStats, type FailedChat, isFatalDiskError, type Progress } from "./exportContext.ts";
import { importFiles } from "./importFiles.ts";
import { type RecordOutcome, startSyncRecord } from "./syncRecord.ts";

export interface ExportRequest {
  directory: string;
  /** The chats as the user named them (none means the newest), or undefined for all in the period. */
  chats: string[] | undefined;
  period: Period;
  options: OptionChanges;
  onProgress(progress: Progress): void;
}

export interface ExportResult {
  written: number;
  unchanged: number;
  /** How many chats of the archive are without a chat file because the user deleted it. */
  deleted: number;
  failed: FailedChat[];
  /** The reasons why the result is incomplete, other than `failed`. */
  incomplete: Msg[];
  archive: string;
  /** The paths of the chat files of `request.chats`. */
  files: string[];
}

function getExportScope({ chats, period }: ExportRequest): RunOptions["scope"] {
  if (chats) return "named";
  return period.since === undefined && period.until === undefined ? "all" : "period";
}

function toStorageError(cause: unknown, { root }: ArchiveLayout): unknown {
  const code = getErrorCode(cause);
  if (cause instanceof DswebError || !code) return cause;
  return isFatalDiskError(cause)
    ? new DswebError("storage", msg("archive.diskFull", root, code), msg("archive.makeRoom"), { cause })
    : new DswebError("usage", msg("archive.cannotWrite", root, code), msg("archive.giveOtherFolder"), { cause });
}

/** Calls `work` for each of `chats`. An error that concerns only one chat is recorded in `stats`. */
async function processChats<T extends { key: string }>(
  { archive, stats, context }: ExportContext,
  chats: T[],
  work: (chat: T) => unknown,
): Promise<void> {
  for (const chat of chats) {
    await stats.attempt(archive.store.manifest.chats.get(chat.key)?.id ?? chat.key, () => work(chat));
    await yieldToEventLoop(context.signal);
  }
}

/** Repairs the chats whose files do not match the manifest, and then adds the source's chats. */
async function addChats(run: ExportContext): Promise<void> {
  const { store } = run.archive;
  const { source } = run.context;
  await processChats(run, store.listChatsToRepair(), (stored) => store.repair(stored));
  if (!run.ids) await processChats(run, listReadableChats(store.manifest), (entry) => store.verify(entry));
  if (source.kind !== "live") return importFiles(run, source);
  return (await import("./syncLive.ts")).syncLive(run, source);
}

/** Updates the files of the chats that this export did not add, and writes the indexes. */
async function finishArchive(run: ExportContext): Promise<void> {
  const { archive, stats } = run;
  await processChats(run, archive.listUnvisitedChats(), async (entry) => {
    if (await archive.updateFiles(entry)) stats.count(entry, true);
  });
  await archive.finish();
}

function listRequestedChatFiles({ archive, ids = [] }: ExportContext): string[] {
  const entries = [...archive.store.manifest.chats.values()];
  const named = ids.flatMap((id) => entries.filter((entry) => entry.id === id));
  return named.flatMap((entry) => archive.findChatFilePath(entry) ?? []).map((path) => join(archive.layout.root, path));
}

/** Saves chats into an archive. After an error in mid-export, it returns the partial `result` and that error as `stoppedBy`. */
export async function exportChats(
  baseContext: OperationContext,
  request: ExportRequest,
): Promise<{ result: ExportResult; stoppedBy?: unknown }> {
  const incomplete: Msg[] = [];
  const reporter = {
    ...baseContext.reporter,
    incomplete: (reason: Msg) => incomplete.push(reason) && baseContext.reporter.incomplete(reason),
  };
  const context = { ...baseContext, reporter };
  const { source, signal } = context;
  const ids = request.chats && (await resolveChatIds(context, request.chats));
  // An unknown id fails before the archive directory is created.
  if (ids && source.kind !== "live") await source.assertHasChats(ids, signal);

  const layout = getArchiveLayout(request.directory);
  const isNewArchive = !isArchive(layout.root);
  const options = { scope: getExportScope(request), changes: request.options };
  const archive = await Archive.open(layout, options, reporter, signal).catch((error: unknown) => {
    throw toStorageError(error, layout);
  });
  const stats = new ExportStats();
  const { period, onProgress } = request;
  const run: ExportContext = { context, archive, stats, reportedParts: new Set(), ids, period, onProgress };
  let recordOutcome: RecordOutcome | undefined;
  // A step runs even after an earlier one failed. Only the first error is reported.
  let firstError: unknown;
  const tryStep = async (step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      firstError ??= error;
    }
  };

  await tryStep(() => {
    if (!ids) recordOutcome = startSyncRecord(run);
    return addChats(run);
  });
  // The chats that were added are indexed even after an error, unless the disk failed or the user cancelled.
  const canFinish = !isFatalDiskError(firstError) && !signal?.aborted && (!firstError || stats.size > 0);
  if (canFinish) await tryStep(() => finishArchive(run));
  const files = listRequestedChatFiles(run);
  await tryStep(() => recordOutcome?.(toStorageError(firstError, layout), incomplete.length > 0));
  // A first sync that failed keeps its archive, since the failure is recorded there for `doctor`.
  const isSync = !ids && source.kind === "live";
  const isUnused = firstError && isNewArchive && archive.store.manifest.chats.size === 0 && !isSync;
  await tryStep(() => (isUnused ? archive.discard() : archive.close()));

  const { written, size, failed } = stats;
  const counts = { written, unchanged: size - written, deleted: archive.deletedFileCount };
  const result = { ...counts, failed, incomplete, archive: layout.root, files };
  return { result, stoppedBy: toStorageError(firstError, layout) };
}
