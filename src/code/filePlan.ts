import filenamify from "filenamify";
import { type Msg, msg } from "../i18n/msg.ts";
import { groupBy } from "../shared/collections.ts";
import { toSafeFileName } from "../shared/fileNames.ts";
import type { CodeBlock } from "./codeBlocks.ts";
import { getBaseName, getLanguageExtension } from "./languages.ts";

export interface PlannedFile {
  /** Relative, with forward slashes, and valid on every system. */
  path: string;
  block: CodeBlock;
}

export interface FilePlan {
  files: PlannedFile[];
  notices: Msg[];
  /** One message for each named file whose latest version is incomplete. */
  incompleteReasons: Msg[];
}

const MAX_NAME_BYTES = 200;
/** Also matches the 8.3 short names that Windows gives these directories. */
const VERSION_CONTROL_DIRECTORY = /^(?:\.(?:git|hg|svn)|(?:git|hg|svn)~\d+)$/i;

function getUnsafePathReason(path: string): "outside" | "versionControl" | "invalidName" | undefined {
  const names = path.split("/");
  if (/^(?:[/~]|[a-z]:)/i.test(path) || names.includes("..")) return "outside";
  if (names.some((name) => VERSION_CONTROL_DIRECTORY.test(name))) return "versionControl";
  const isValidName = (name: string): boolean =>
    Buffer.byteLength(name) <= MAX_NAME_BYTES &&
    !/\p{C}/u.test(name) &&
    filenamify(name, { maxLength: MAX_NAME_BYTES }) === name.normalize();
  return names.every(isValidName) ? undefined : "invalidName";
}

/** The paths assigned so far, compared without case or Unicode form, as on Windows and macOS. */
class PathRegistry {
  readonly #kinds = new Map<string, "file" | "directory">();

  /** Reserves `path`. Returns false if it is taken, or if one of its parent directories is a file. */
  claim(path: string): boolean {
    const key = path.normalize().toUpperCase();
    const directories = [...key.matchAll(/\//g)].map(({ index }) => key.slice(0, index));
    if (this.#kinds.has(key) || directories.some((directory) => this.#kinds.get(directory) === "file")) return false;
    for (const directory of directories) this.#kinds.set(directory, "directory");
    this.#kinds.set(key, "file");
    return true;
  }

  /** Reserves a generated `path`, adding underscores before its extension until it is free. */
  claimUnique(path: string): string {
    let candidate = path;
    while (!this.claim(candidate)) candidate = candidate.replace(/(?=\.[^./]*$|$)/, "_");
    return candidate;
  }
}

const describeBlock = ({ number, round }: CodeBlock): Msg => msg("code.block", number, round);

/**
 * Assigns a path to each block. A named file gets its last complete version, and each later incomplete version goes to a
 * `.partial` file beside it. Unnamed blocks are named by their `number`.
 */
export function planFiles(blocks: CodeBlock[]): FilePlan {
  const { files, notices, incompleteReasons }: FilePlan = { files: [], notices: [], incompleteReasons: [] };
  const paths = new PathRegistry();
  const digits = Math.max(2, String(blocks.length).length);
  const formatBlockName = ({ number }: CodeBlock): string => `block-${String(number).padStart(digits, "0")}`;

  for (const [name, versions] of groupBy(blocks, (block) => block.name)) {
    if (!name) continue;
    const completeVersions = versions.filter(({ incompleteKind }) => !incompleteKind);
    const block = completeVersions.at(-1) ?? versions.at(-1) ?? versions[0];
    const rejectionReason = getUnsafePathReason(name) ?? (paths.claim(name) ? undefined : "nameClash");
    const path = rejectionReason
      ? paths.claimUnique(`${formatBlockName(block)}-${toSafeFileName(getBaseName(name), MAX_NAME_BYTES) || "file"}`)
      : name;
    if (rejectionReason) notices.push(msg(`code.${rejectionReason}`, name, path));
    files.push({ path, block });

    const previous = completeVersions.at(-2);
    if (previous && block.code.length * 2 < previous.code.length)
      notices.push(msg("code.muchShorter", path, describeBlock(block), describeBlock(previous)));
    if (block.incompleteKind)
      incompleteReasons.push(
        msg("code.noWholeVersion", path, describeBlock(block), msg(`code.${block.incompleteKind}`)),
      );
    for (const partial of versions.slice(versions.findLastIndex(({ incompleteKind }) => !incompleteKind) + 1)) {
      if (partial === block) continue;
      const partialPath = paths.claimUnique(`${path}.${formatBlockName(partial)}.partial`);
      files.push({ path: partialPath, block: partial });
      if (block.incompleteKind || !partial.incompleteKind) continue;
      const reason = msg(`code.${partial.incompleteKind}`);
      incompleteReasons.push(msg("code.mergePart", path, block.round, describeBlock(partial), reason, partialPath));
    }
  }
  for (const block of blocks.filter(({ name }) => !name))
    files.push({ path: paths.claimUnique(`${formatBlockName(block)}.${getLanguageExtension(block.language)}`), block });
  return { files: files.sort((a, b) => a.block.number - b.block.number), notices, incompleteReasons };
}
