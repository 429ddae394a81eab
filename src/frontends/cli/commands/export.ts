import { computeChatKey } from "../../../archive/hashes.ts";
import { getArchiveLayout, getDefaultArchivePath } from "../../../archive/layout.ts";
import { listChatKeys } from "../../../archive/lookup.ts";
import { FORMATS, isFormat, type OptionChanges } from "../../../archive/settings.ts";
import { formatEnglish } from "../../../i18n/english.ts";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { formatSkippedChat } from "../../../import/records.ts";
import { type ExportResult, exportChats } from "../../../operations/export/exportChats.ts";
import { listChats } from "../../../operations/listChats.ts";
import { DswebError } from "../../../shared/errors.ts";
import type { OperationContext } from "../../../sources/chooseChat.ts";
import type { CommandInput, Flags, NegatableFlag } from "../commandTable.ts";
import { parsePeriodFlags } from "../flagValues.ts";
import { createProgressBar } from "../progress.ts";
import { printJson, printStdout } from "../terminal.ts";
import { withSource } from "../withSource.ts";

function parseNegatableFlag(flags: Flags, name: NegatableFlag): boolean | undefined {
  const [on, off] = [flags[name], flags[`no-${name}`]];
  if (on && off) throw new DswebError("usage", msg("archive.contradiction", name));
  return on ? true : off ? false : undefined;
}

function parseOptionChanges(flags: Flags): OptionChanges {
  const format = flags.format?.toLowerCase().replace("markdown", "md");
  if (format !== undefined && !isFormat(format))
    throw new DswebError("usage", msg("archive.noSuchFormat", format), msg("archive.chooseFormat", FORMATS.join(", ")));
  return { format, thinking: parseNegatableFlag(flags, "thinking"), branches: parseNegatableFlag(flags, "branches") };
}

function formatSummary({ written, unchanged, deleted, failed, archive, files }: ExportResult): string {
  const counts = msg("archive.counts", written, unchanged, failed.length);
  if (files.length > 0) return formatLocalized(msg("archive.summaryWithFiles", counts, files.join("\n")));
  const line = msg("archive.summary", counts, archive);
  return formatLocalized(deleted > 0 ? msg("common.lines", line, msg("archive.deletedNotes", deleted)) : line);
}

function toJson(result: ExportResult): object {
  const failed = result.failed.map(({ id, problem }) => ({ id, reason: formatEnglish(problem) }));
  return { ...result, failed, incomplete: result.incomplete.map(formatEnglish) };
}

/**
 * Throws if the archive in `directory` has a chat that is not a demo chat, so that `--demo` cannot add to a real
 * backup.
 */
async function assertOnlyDemoChats(directory: string, context: OperationContext): Promise<void> {
  const demoKeys = new Set((await listChats(context, {})).chats.map(({ id }) => computeChatKey(id)));
  if (listChatKeys(getArchiveLayout(directory)).some((key) => !demoKeys.has(key)))
    throw new DswebError("usage", msg("archive.demoRefused", directory), msg("archive.demoElsewhere"));
}

export async function runCommand(input: CommandInput): Promise<void> {
  const { flags, args } = input;
  const period = parsePeriodFlags(flags);
  const exportsAll = flags.all || period.since !== undefined || period.until !== undefined;
  if (exportsAll && args.length > 0) throw new DswebError("usage", msg("archive.namesOrAll"));
  const directory = flags.out ?? getDefaultArchivePath(flags.profile);
  const progress = createProgressBar();
  const request = {
    directory,
    chats: exportsAll ? undefined : args,
    period,
    options: parseOptionChanges(flags),
    onProgress: progress.show,
  };

  await withSource(input, async (context) => {
    if (flags.demo) await assertOnlyDemoChats(directory, context);
    if (flags.demo && !flags.out) context.reporter.info(msg("archive.demoNote", directory));
    const { result, stoppedBy } = await exportChats(context, request).finally(progress.clear);
    for (const failure of result.failed) context.reporter.incomplete(formatSkippedChat(failure));
    if (stoppedBy && result.written + result.unchanged + result.failed.length === 0) throw stoppedBy;
    if (stoppedBy) result.incomplete.push(msg("archive.stoppedEarly"));
    if (flags.json) printJson(toJson(result));
    else printStdout(formatSummary(result));
    if (stoppedBy) throw stoppedBy;
  });
}
