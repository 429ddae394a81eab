import { closeSync, lstatSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CodeBlock } from "../code/codeBlocks.ts";
import { type PlannedFile, planFiles } from "../code/filePlan.ts";
import { msg } from "../i18n/msg.ts";
import { DswebError, getErrorCode, getErrorProblem } from "../shared/errors.ts";
import type { Reporter } from "../shared/reporter.ts";

export interface CodeFile extends PlannedFile {
  /** `unchanged`: an identical file already existed. */
  outcome: "written" | "unchanged" | "skipped";
}

/**
 * Creates the parent directories of `path` one by one, since a recursive `mkdir` would follow a symlink out of `root`.
 */
function createParentDirectories(root: string, path: string): void {
  for (const { index: slashOffset } of path.matchAll(/\//g)) {
    const directory = path.slice(0, slashOffset);
    const stats = lstatSync(join(root, directory), { throwIfNoEntry: false });
    if (!stats) mkdirSync(join(root, directory));
    else if (!stats.isDirectory())
      throw new DswebError("storage", msg(stats.isSymbolicLink() ? "code.isLink" : "code.isFile", directory));
  }
}

function createFile(path: string, bytes: Buffer): CodeFile["outcome"] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size === bytes.length && bytes.equals(readFileSync(path))) return "unchanged";
  if (stats) throw new DswebError("storage", msg("code.exists"));
  const file = openSync(path, "wx");
  try {
    writeFileSync(file, bytes);
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(file);
  }
  return "written";
}

const ensureTrailingNewline = (code: string): string =>
  code.endsWith("\n") ? code : code + (code.includes("\r\n") ? "\r\n" : "\n");

/** Writes `blocks` as files in `directory`. A file that cannot be written is reported and skipped. */
export function writeCode(blocks: CodeBlock[], directory: string, reporter: Reporter): CodeFile[] {
  const { files, notices, incompleteReasons } = planFiles(blocks);
  try {
    if (files.length > 0) mkdirSync(directory, { recursive: true });
  } catch (cause) {
    const reason = getErrorCode(cause) === "EEXIST" ? msg("code.itIsAFile") : getErrorProblem(cause);
    throw new DswebError("usage", msg("code.badFolder", directory, reason), msg("code.otherFolder"), { cause });
  }
  for (const notice of notices) reporter.info(notice);
  for (const reason of incompleteReasons) reporter.incomplete(reason);
  return files.map(({ path, block }) => {
    try {
      createParentDirectories(directory, path);
      const bytes = Buffer.from(ensureTrailingNewline(block.code));
      return { path, block, outcome: createFile(join(directory, path), bytes) };
    } catch (error) {
      reporter.incomplete(msg("code.notWritten", path, getErrorProblem(error)));
      return { path, block, outcome: "skipped" };
    }
  });
}
