import { closeSync, openSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { formatLocalized } from "../../i18n/language.ts";
import { createVerbatimMsg, type Msg, msg } from "../../i18n/msg.ts";
import { DswebError, type ErrorKind, getErrorCode, getErrorProblem } from "../../shared/errors.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { stripControlCharacters } from "../../shared/text.ts";

const EXIT_UNEXPECTED = 1;
const EXIT_PARTIAL = 5;
const EXIT_CODES: Record<ErrorKind, number> = {
  usage: 2,
  input: 2,
  "no-such-chat": 2,
  "several-chats": 2,
  "sign-in": 3,
  unavailable: 4,
  "bad-answer": 4,
  storage: EXIT_PARTIAL,
  "self-check": 6,
  interrupted: 130,
};
/** Time allowed for cleanup after Ctrl+C, before the process exits. */
const SHUTDOWN_TIMEOUT_MS = 5000;

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] };

/** Wraps `text` in the ANSI codes of `style`, unless `stream` is not a terminal or `NO_COLOR` is set. */
export function colorize(
  style: keyof typeof STYLES,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  const [openCode, closeCode] = STYLES[style];
  return stream.isTTY && stream.hasColors() ? `\x1b[${openCode}m${text}\x1b[${closeCode}m` : text;
}

/** Node makes stdout a socket, which has `bytesWritten`, unless it is a file or a device. */
export const isStdoutFile = (): boolean => !("bytesWritten" in process.stdout);

const createStdoutError = (cause: unknown): DswebError =>
  new DswebError("storage", msg("terminal.stdoutFailed", getErrorProblem(cause)), undefined, { cause });

/** `process.stdout` ignores a short write to a file. `writeFileSync` writes the rest, and so reports a full disk. */
function writeStdoutFile(text: string): void {
  try {
    writeFileSync(process.stdout.fd, text);
  } catch (cause) {
    throw createStdoutError(cause);
  }
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  if (stream.listenerCount("error") === 0) {
    // EPIPE and EOF mean that the reader, such as `head`, closed the pipe, which is not an error.
    stream.on("error", (error) => {
      if (stream === process.stdout && !["EPIPE", "EOF"].includes(getErrorCode(error) ?? ""))
        reportError(createStdoutError(error), false);
    });
  }
  const lines = text.endsWith("\n") ? text : `${text}\n`;
  if (stream === process.stdout && isStdoutFile()) writeStdoutFile(lines);
  else stream.write(lines);
}

/** Writes `text` to stdout. The caller must have passed any chat text through `stripControlCharacters`. */
export const printStdout = (text: string): void => writeLine(process.stdout, text);

export function printJson(value: unknown): void {
  // JSON.stringify does not escape DEL and C1 controls, which terminals interpret. A Windows pipe corrupts non-ASCII.
  const unsafeCharacters = process.platform === "win32" && !process.stdout.isTTY ? /[\x7f-\uffff]/g : /[\x7f-\x9f]/g;
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  printStdout(JSON.stringify(value, null, 2).replace(unsafeCharacters, escapeCharacter));
}

/** Closes stdout, so that the next program in a pipeline gets EOF while the browser is still closing. */
export async function closeStdout(): Promise<void> {
  if (process.stdout.isTTY || process.stdout.destroyed) return;
  const writeError = await new Promise((resolve) => process.stdout.write("", resolve));
  if (writeError) return;
  // `stdout.end()` leaves a pipe open. The null device then takes descriptor 1, so that no other file reuses it.
  closeSync(1);
  openSync(devNull, "w");
}

/** Writes `message` to stderr in the user's language, after erasing any progress bar. */
export function printStderr(message: Msg, style?: keyof typeof STYLES): void {
  const text = formatLocalized(message);
  const clearLine = process.stderr.isTTY ? "\r\x1b[K" : "";
  writeLine(
    process.stderr,
    clearLine + (style ? colorize(style, stripControlCharacters(text), process.stderr) : stripControlCharacters(text)),
  );
}

export const printHint = (message: Msg): void => printStderr(message, "dim");

export function createTerminalReporter(verbose = false): Reporter {
  return {
    info: (text) => printStderr(text),
    incomplete(reason) {
      printStderr(msg("terminal.incomplete", reason), "yellow");
      process.exitCode ||= EXIT_PARTIAL;
    },
    debug(text) {
      if (verbose) printHint(createVerbatimMsg(`[${Math.round(performance.now())} ms] ${text}`));
    },
  };
}

const interruptController = new AbortController();

/**
 * Returns a signal that aborts on SIGINT, SIGTERM or SIGHUP, so that a command can close its browser and save its work.
 */
export function createInterruptSignal(): AbortSignal {
  const exitImmediately = (): never => process.exit(EXIT_CODES.interrupted);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      if (interruptController.signal.aborted) exitImmediately();
      process.exitCode = EXIT_CODES.interrupted;
      interruptController.abort(new DswebError("interrupted", msg("terminal.interrupted")));
      setTimeout(exitImmediately, SHUTDOWN_TIMEOUT_MS).unref();
    });
  }
  return interruptController.signal;
}

/** The only error handler: prints `cause` and sets the exit code. With `verbose`, it also prints the stack traces. */
export function reportError(cause: unknown, verbose: boolean): void {
  const error: unknown = interruptController.signal.aborted ? interruptController.signal.reason : cause;
  if (error instanceof DswebError) {
    printStderr(error.problem, error.kind === "interrupted" ? undefined : "red");
    if (error.fix) printStderr(error.fix);
    process.exitCode = EXIT_CODES[error.kind];
  } else {
    printStderr(msg("terminal.unexpected", getErrorProblem(error)), "red");
    if (!verbose) printStderr(msg("terminal.reportIt"));
    process.exitCode = EXIT_UNEXPECTED;
  }
  for (let current = cause; verbose && current instanceof Error; current = current.cause)
    printHint(createVerbatimMsg(current.stack ?? ""));
}
