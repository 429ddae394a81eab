import { posix } from "node:path";
import { type Msg, msg } from "../../i18n/msg.ts";
import { isObject, tryParseJson } from "../../shared/json.ts";
import { SITE_PARSERS } from "../../sites/registry.ts";
import type { ExtraFields } from "../../sites/siteParser.ts";
import { type FileEntry, readAllText } from "./entry.ts";

/** Metadata that operating systems and tools add to directories and zips. */
const IGNORED_PATH = /(^|\/)(__MACOSX\/|node_modules\/|\.[^./])/;
const MANIFEST = /(^|\/)manifest[^/]*\.json$/i;
const CANDIDATE_PATH = /\.(json|jsonl|zip|html?|mht|mhtml|md|markdown|txt)$|(^|\/)[^./]+$/i;
/** Inside an export: the user's uploads, which are named by a file id or a chat id, and the viewer page. */
const EXPORT_ASSET_PATH = /(^|\/)(file[-_][^/]*|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\/.*|chat\.html)$/i;

export interface ChatFile {
  entry: FileEntry;
  /** True if the user gave its path, or its name is a site's chat file name. Otherwise it is skipped if it has no chats. */
  expected: boolean;
}

const isOtherFile = (path: string): boolean => SITE_PARSERS.some((site) => site.otherFiles?.test(path));

export const isManifest = (path: string): boolean => MANIFEST.test(path);

function* listAncestorDirectories(path: string): Generator<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end + 1);
  yield "";
}

/** The `entries` of a directory or zip that may contain chats. */
export function selectChatFiles(entries: FileEntry[]): ChatFile[] {
  const files = entries
    .filter(({ path }) => !IGNORED_PATH.test(path) && !isManifest(path))
    .map((entry) => ({ entry, expected: SITE_PARSERS.some((site) => site.chatFiles?.test(entry.path)) }))
    .filter(({ entry, expected }) => expected || (CANDIDATE_PATH.test(entry.path) && !isOtherFile(entry.path)));
  const exportDirectories = new Set(
    files.filter((file) => file.expected).map(({ entry }) => listAncestorDirectories(entry.path).next().value),
  );
  const isInExport = (path: string): boolean =>
    [...listAncestorDirectories(path)].some((directory) => exportDirectories.has(directory));
  // An HTML chat file cannot be imported. It is skipped silently if the same chat is present as Markdown or JSON.
  const stems = new Set(files.map(({ entry }) => /^(.*)\.(?:md|json)$/.exec(entry.path)?.[1]));
  const isDuplicateHtml = (path: string): boolean => /\([\da-f]{8}\)\.html$/.test(path) && stems.has(path.slice(0, -5));
  return files.filter(
    ({ entry: { path }, expected }) =>
      expected || !(isDuplicateHtml(path) || (EXPORT_ASSET_PATH.test(path) && isInExport(path))),
  );
}

/** Undefined if `entry` is unreadable or is not JSON. */
const readJsonEntry = (entry: FileEntry): Promise<unknown> =>
  readAllText(entry.chunks()).then(tryParseJson, () => undefined);

/** The files that `manifest` lists and `siblingNames` lacks, or undefined if no site recognizes it. Throws if unsupported. */
export async function checkManifest(manifest: FileEntry, siblingNames: string[]): Promise<Msg[] | undefined> {
  const json = await readJsonEntry(manifest);
  return isObject(json)
    ? SITE_PARSERS.map((site) => site.checkManifest?.(json, siblingNames)).find(Boolean)
    : undefined;
}

/** One message for each manifest or index in `entries` that lists files which are absent. */
export async function findMissingFiles(entries: FileEntry[]): Promise<Msg[]> {
  const paths = new Set(entries.map(({ path }) => path));
  const missing: Msg[] = [];
  for (const entry of entries.filter(({ path }) => !IGNORED_PATH.test(path))) {
    const index = SITE_PARSERS.find((site) => site.index?.file.test(entry.path))?.index;
    if (index) {
      const listed = index.listChatFiles(await readJsonEntry(entry));
      const absent = listed.filter((path) => !paths.has(posix.join(posix.dirname(entry.path), path)));
      if (absent[0]) missing.push(msg("files.indexListsMore", absent.length, absent[0]));
    } else if (isManifest(entry.path)) {
      const siblingNames = [...paths].map((path) => posix.basename(path));
      missing.push(...((await checkManifest(entry, siblingNames)) ?? []));
    }
  }
  return missing;
}

/** The fields that side files add to the chats in their directory, by directory. Calls `onDamaged` for an unreadable one. */
export async function readExtraFields(
  entries: FileEntry[],
  onDamaged: (entry: FileEntry) => void,
): Promise<Map<string, ExtraFields>> {
  const byDirectory = new Map<string, ExtraFields>();
  for (const entry of entries) {
    const sideFile = SITE_PARSERS.find((site) => site.sideFile?.name === posix.basename(entry.path))?.sideFile;
    if (!sideFile || IGNORED_PATH.test(entry.path)) continue;
    const json = await readJsonEntry(entry);
    if (json === undefined) onDamaged(entry);
    else byDirectory.set(posix.dirname(entry.path), sideFile.read(json));
  }
  return byDirectory;
}

/** Returns a function that resolves an `exportPath` in `chatFile`. The result is always one of `entries`. */
export function createAttachmentFinder(
  entries: FileEntry[],
): (chatFile: FileEntry, exportPath: string) => FileEntry | undefined {
  let byName: Map<string, FileEntry> | undefined;
  return (chatFile, exportPath) => {
    byName ??= new Map(
      entries
        // The account's own JSON files are excluded, so that no `exportPath` can copy them into the archive.
        .filter(({ path }) => !IGNORED_PATH.test(path) && !(/\.json$/i.test(path) && isOtherFile(path)))
        .flatMap((entry): [string, FileEntry][] => [
          [entry.path.normalize(), entry],
          ...listNamePrefixes(posix.basename(entry.path)).map((prefix): [string, FileEntry] => [`${prefix}*`, entry]),
        ]),
    );
    const requestedPath = exportPath.normalize();
    const names = requestedPath.endsWith("*")
      ? [requestedPath]
      : [...listAncestorDirectories(chatFile.path)].map((directory) => directory + requestedPath);
    // Windows re-encodes a Chinese name when it zips a file, so the ASCII file id before the name is matched too.
    const id = /^[\w-]{16,}?(?=_)/.exec(posix.basename(requestedPath));
    if (id) names.push(`${id}*`);
    return names.map((name) => byName?.get(name)).find(Boolean);
  };
}

/** The prefixes of `name` that end at a separator: `file-1-a.png` gives `file`, `file-1`, `file-1-a` and itself. */
function listNamePrefixes(name: string): string[] {
  return [...name.slice(0, 100).matchAll(/[-_.]|$/g)].map(({ index }) => name.slice(0, index));
}
