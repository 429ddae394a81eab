import { type Msg, msg } from "../../i18n/msg.ts";
import { getErrorProblem } from "../../shared/errors.ts";
import type { Reporter } from "../../shared/reporter.ts";
import type { Flags } from "./commandTable.ts";
import { closeStdout, isStdoutFile, printJson, printStderr, printStdout } from "./terminal.ts";

/** Throws if `--out` names a file that may not be written. Called before the chat is read. */
export async function checkOutFlag(flags: Flags): Promise<void> {
  if (flags.out !== undefined) (await import("./outFile.ts")).checkOutFile(flags.out, flags.from);
}

async function tryCopyToClipboard(text: string, reporter: Reporter): Promise<boolean> {
  try {
    await (await import("./clipboard.ts")).copyToClipboard(text);
    return true;
  } catch (error) {
    reporter.incomplete(msg("deliver.notCopied", getErrorProblem(error)));
    return false;
  }
}

/**
 * Writes `text` to the `--out` file, the clipboard or else stdout; with `--json`, stdout gets `json`. Returns one
 * phrase for each destination, such as "copied".
 */
export async function deliverOutput(text: string, json: unknown, flags: Flags, reporter: Reporter): Promise<Msg[]> {
  const destinations: Msg[] = [];
  if (flags.out !== undefined) {
    (await import("./outFile.ts")).writeOutFile(flags.out, text);
    destinations.push(msg("deliver.written", flags.out));
  }
  if (flags.copy && (await tryCopyToClipboard(text, reporter))) destinations.push(msg("deliver.copied"));
  if (flags.json) printJson(json);
  else if (destinations.length === 0) {
    printStdout(text);
    if (flags.copy) destinations.push(msg("deliver.printedInstead"));
    const hasNonAscii = process.platform === "win32" && /[^\s -~]/.test(text);
    if (hasNonAscii && !process.stdout.isTTY && !isStdoutFile()) printStderr(msg("deliver.pipeMayGarble"), "yellow");
  }
  await closeStdout();
  return destinations;
}

/** Prints the phrases on stderr as one sentence. Prints nothing for an empty list. */
export function printPhrases([first, ...rest]: Msg[]): void {
  if (!first) return;
  const joined = rest.reduce((list, phrase) => msg("deliver.phrases", list, phrase), first);
  printStderr(msg("deliver.sentence", joined));
}
