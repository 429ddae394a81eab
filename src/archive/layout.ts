import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expandHome } from "../shared/paths.ts";
import { DEFAULT_PROFILE, resolveProfileName } from "../shared/profile.ts";
import { readSignature } from "./files/fileSignature.ts";
import { INDEX_KEY } from "./hashes.ts";

const STATE_DIRECTORY = ".dsweb";
const OPTIONS_FILE = ".archive-options.json";

/** Absolute paths of an archive's root and of its state files and directories. */
export interface ArchiveLayout {
  root: string;
  stateDirectory: string;
  manifest: string;
  settings: string;
  options: string;
  scanCache: string;
  raw: string;
  questions: string;
  searchText: string;
  searchIndex: string;
  temporary: string;
  lock: string;
}

export function getArchiveLayout(directory: string): ArchiveLayout {
  const root = resolve(directory);
  const stateDirectory = join(root, STATE_DIRECTORY);
  return {
    root,
    stateDirectory,
    manifest: join(stateDirectory, "manifest.json"),
    settings: join(stateDirectory, "settings.json"),
    options: join(root, OPTIONS_FILE),
    scanCache: join(stateDirectory, "search.scan"),
    raw: join(stateDirectory, "raw"),
    questions: join(stateDirectory, "questions.json"),
    searchText: join(stateDirectory, "search.text"),
    searchIndex: join(stateDirectory, "search.index"),
    temporary: join(stateDirectory, "tmp"),
    lock: join(stateDirectory, "lock"),
  };
}

export const hasStateFiles = (directory: string): boolean =>
  [STATE_DIRECTORY, OPTIONS_FILE].some((name) => existsSync(join(directory, name)));

/** A git clone has no `.dsweb/` and may have no options file, so the signature of an index file counts too. */
export const isArchive = (directory: string): boolean =>
  hasStateFiles(directory) ||
  ["index.md", "index.html"].some((name) => readSignature(join(directory, name))?.key === INDEX_KEY);

const hasGitAncestor = (directory: string): boolean =>
  existsSync(join(directory, ".git")) || (dirname(directory) !== directory && hasGitAncestor(dirname(directory)));

/** Resolves symbolic links first, since `~/dsweb-archive` is often a link into a vault. `directory` must exist. */
export const isInGitWorkTree = (directory: string): boolean => hasGitAncestor(realpathSync(directory));

/** Each profile has a default archive of its own, since an archive belongs to one account of each site. */
export function getDefaultArchivePath(profileFlag: string | undefined): string {
  const profile = resolveProfileName(profileFlag);
  const directory = resolve(expandHome(process.env.DSWEB_ARCHIVE || "~/dsweb-archive"));
  return profile === DEFAULT_PROFILE ? directory : `${directory}-${profile}`;
}
