// `--out FILE` overwrites only dsweb's own output, so that a mistake such as `--out AGENTS.md` destroys no work.
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { msg } from "../../i18n/msg.ts";
import { writeAtomically } from "../../shared/atomicWrite.ts";
import { getDataDirectory } from "../../shared/dataDirectory.ts";
import { DswebError, getErrorProblem } from "../../shared/errors.ts";

/** Matches a complete pack, whose first and last lines start with the same `[dsweb…]` delimiter. */
const COMPLETE_PACK = /^(\[dsweb[^\]\n]*\]) [\s\S]*\n\1 [^\n]*\n*$/;
/** Larger than any pack or transcript. A larger file is rejected without being read. */
const MAX_FILE_BYTES = 256 << 20;

const computeSha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Git and editors convert line endings, which does not count as an edit. */
const normalizeLineEndings = (text: string): string => text.replaceAll("\r\n", "\n");

/**
 * Returns the path of the file that stores the hash of dsweb's last output to `path`. The hash identifies a transcript,
 * which has no delimiter, and detects an edited pack.
 */
const getChecksumPath = (path: string): string =>
  join(getDataDirectory(), "outputs", computeSha256(realpathSync(path)));

function isOwnOutput(path: string): boolean {
  const text = normalizeLineEndings(new TextDecoder().decode(readFileSync(path)));
  if (!text.trim()) return true;
  const checksumPath = getChecksumPath(path);
  return existsSync(checksumPath)
    ? readFileSync(checksumPath, "utf8") === computeSha256(text)
    : COMPLETE_PACK.test(text);
}

function assertReplaceable(path: string, inputPath: string | undefined): void {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (stats?.isDirectory() || /[\\/]$/.test(path))
    throw new DswebError("usage", msg("out.isFolder", path), msg("out.anotherFile"));
  if (!stats?.isFile()) return;
  const inputStats = inputPath === undefined ? undefined : statSync(inputPath, { bigint: true, throwIfNoEntry: false });
  if (inputStats?.ino === stats.ino && inputStats.dev === stats.dev) {
    throw new DswebError("usage", msg("out.isInput"), msg("out.anotherFile"));
  }
  if (stats.size > MAX_FILE_BYTES || !isOwnOutput(path)) {
    throw new DswebError("usage", msg("out.notOurs", path), msg("out.anotherFileOrDelete"));
  }
}

/** Runs `operation`, and converts a file system error to a `DswebError` that names `path`. */
function wrapFileErrors<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (cause) {
    if (cause instanceof DswebError) throw cause;
    throw new DswebError("usage", msg("out.cannotWrite", path, getErrorProblem(cause)), msg("out.anotherFile"), {
      cause,
    });
  }
}

/** Throws unless `path` may be written. `inputPath` is the `--from` file, which must not be overwritten. */
export const checkOutFile = (path: string, inputPath?: string): void =>
  wrapFileErrors(path, () => assertReplaceable(path, inputPath));

export function writeOutFile(path: string, text: string): void {
  checkOutFile(path);
  wrapFileErrors(path, () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // A symlink or device is written in place. A regular file is replaced atomically, so a full disk keeps the old one.
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
    else writeAtomically(path, `${path}.${process.pid}.tmp`, text, false);
  });
  try {
    const checksumPath = getChecksumPath(path);
    mkdirSync(dirname(checksumPath), { recursive: true, mode: 0o700 });
    writeFileSync(checksumPath, computeSha256(normalizeLineEndings(text)));
  } catch {
    // The output is saved. Without the checksum, a later run at worst refuses to overwrite it.
  }
}
