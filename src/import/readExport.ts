// Traverses the path of `--from`: a directory, a zip (and nested zips), one file or standard input.

import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { type Msg, msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";
import { STDIN } from "../shared/paths.ts";
import type { ExtraFields } from "../sites/siteParser.ts";
import { createDiskEntry, type FileEntry, readAllText, readStdinEntry } from "./containers/entry.ts";
import {
  type ChatFile,
  checkManifest,
  createAttachmentFinder,
  findMissingFiles,
  isManifest,
  readExtraFields,
  selectChatFiles,
} from "./containers/exportLayout.ts";
import type { UnpackBudget, Zip } from "./containers/zip.ts";
import { LIMITS } from "./limits.ts";
import { readChatsInJson } from "./readJson.ts";
import { type ChatRecord, createFileError, toReadError } from "./records.ts";
import { type Chunks, convertToUtf8 } from "./text.ts";

/** The lists to which `readExport` appends. */
export interface ReadState {
  /** The errors that concern whole files. Reading continues with the next file. */
  problems: DswebError[];
  /** The caller closes these after it has read the attachments. */
  openZips: Zip[];
}

/** The directory or zip that contains the file which is being read. */
interface ContainerContext extends ReadState {
  /** The file's name in messages. */
  origin: string;
  findAttachment: ChatRecord["findAttachment"];
  extraFields?: ExtraFields;
  zipDepth: number;
  budget?: UnpackBudget;
}

const PREFIX_BYTES = 4096;
const ZIP = /^PK(\cC\cD|\cE\cF)/;
/** Markdown may begin with a bracket too, as in `[User]` or `[[a link]]`. */
const JSON_START = /^(\{\s*("|\}|$)|\[\s*("|\]\s*$)|\[[[\s]*(\{|$))/;
/** JSON that was copied from a chat together with its code fence. */
const FENCED_JSON = /^```(?:json)?[ \t]*\r?\n(?=\s*[[{]\s*["{])/;
/** Three NUL bytes mark a binary file. A text file may contain a stray one. */
const BINARY = /^(?:[^\0]*\0){3}/;

const createUnsupportedInputError = (problem: Msg): DswebError =>
  new DswebError("input", problem, msg("files.whatFromTakes"));

export const getDisplayPath = (path: string): string => (path === STDIN ? "(stdin)" : path.replace(/[\\/]+$/, ""));

/** Yields the first chunk twice, so that the caller can detect the file type before it passes the chunks on. */
async function* repeatFirstChunk(chunks: Chunks): AsyncGenerator<Buffer, undefined> {
  let isFirst = true;
  for await (const chunk of chunks) {
    if (isFirst) yield chunk;
    isFirst = false;
    yield chunk;
  }
}

async function stripCodeFence(chunks: Chunks): Promise<Chunks> {
  const text = (await readAllText(chunks)).trim();
  return [Buffer.from(text.replace(FENCED_JSON, "").replace(/```$/, ""))];
}

async function* readZip(entry: FileEntry, context: ContainerContext): AsyncGenerator<ChatRecord> {
  const { problems, openZips, origin, zipDepth, budget = {} } = context;
  if (zipDepth === LIMITS.zipNesting) throw new DswebError("input", msg("files.zipTooDeep", LIMITS.zipNesting));
  const zip = await (await import("./containers/zip.ts")).openZip(entry, budget);
  openZips.push(zip);
  if (zip.truncated) problems.push(createFileError(origin, msg("files.zipTruncated"), msg("files.downloadAgain")));
  yield* readEntries(zip.entries, { ...context, zipDepth: zipDepth + 1, budget }, zip);
}

async function* readFile(file: ChatFile, context: ContainerContext): AsyncGenerator<ChatRecord> {
  const { origin, findAttachment, extraFields } = context;
  const chunks = repeatFirstChunk(convertToUtf8(file.entry.chunks()));
  const { value: firstChunk } = await chunks.next();
  const prefix = firstChunk?.toString("latin1", 0, PREFIX_BYTES).replace(/^(\xef\xbb\xbf)?\s*/, "") ?? "";
  const isFenced = file.expected && FENCED_JSON.test(prefix);
  try {
    if (ZIP.test(prefix)) yield* readZip(file.entry, context);
    else if (isFenced || JSON_START.test(prefix) || (/^[[{]/.test(prefix) && /\.jsonl?$/i.test(file.entry.path))) {
      const json = isFenced ? await stripCodeFence(chunks) : chunks;
      for await (const { item, ...chat } of readChatsInJson(json, file, extraFields)) {
        yield { ...chat, origin: item > 1 ? `${origin} #${item}` : origin, findAttachment };
      }
    } else if (prefix && !BINARY.test(prefix)) {
      const chats = await (await import("./readDocument.ts")).readChatsInDocument(prefix, chunks, file);
      const readSourceText = (): Promise<string> => readAllText(file.entry.chunks());
      for (const chat of chats) yield { ...chat, origin, findAttachment, readSourceText };
    } else if (file.expected) throw createUnsupportedInputError(prefix ? msg("files.notText") : msg("files.empty"));
  } finally {
    await chunks.return(undefined);
  }
}

async function* readEntries(entries: FileEntry[], context: ContainerContext, zip?: Zip): AsyncGenerator<ChatRecord> {
  const { problems } = context;
  const files = selectChatFiles(entries);
  zip?.reserve(files.map((file) => file.entry));
  for (const missing of await findMissingFiles(entries)) problems.push(createFileError(context.origin, missing));
  const findInContainer = createAttachmentFinder(entries);
  const fieldsByDirectory = await readExtraFields(entries, ({ path }) => {
    problems.push(
      createFileError(`${context.origin}/${path}`, msg("files.sideFileDamaged"), msg("files.downloadAgain")),
    );
  });
  for (const file of files) {
    const origin = `${context.origin}/${file.entry.path}`;
    const extraFields = fieldsByDirectory.get(posix.dirname(file.entry.path));
    const findAttachment: ChatRecord["findAttachment"] = (path) => findInContainer(file.entry, path);
    try {
      yield* readFile(file, { ...context, origin, extraFields, findAttachment });
    } catch (error) {
      problems.push(toReadError(origin, error));
    }
  }
}

async function listDirectoryEntries(directory: string, prefix = ""): Promise<FileEntry[]> {
  const { default: glob } = await import("fast-glob");
  const options = { deep: LIMITS.directoryNesting, followSymbolicLinks: false, ignore: ["**/node_modules"] };
  const paths = glob.sync("**", { cwd: directory, ...options }).sort();
  if (paths.length > LIMITS.filesInExport)
    throw createUnsupportedInputError(msg("files.tooManyFiles", LIMITS.filesInExport));
  return paths.map((path) => createDiskEntry(join(directory, path), prefix + path));
}

/** The sibling files that `manifest` names, or all of `directory` if it names no zip. Undefined if no site recognizes it. */
async function listManifestEntries(manifest: FileEntry, directory: string): Promise<FileEntry[] | undefined> {
  const siblingNames = readdirSync(directory);
  if (!(await checkManifest(manifest, siblingNames))) return undefined;
  const zips = (await readAllText(manifest.chunks())).match(/(?<=")[\w-]+(?=\.zip")/g);
  if (!zips) return listDirectoryEntries(directory);
  // A zip may since have been unpacked, or renamed as a second download.
  const named = siblingNames.filter((name) => zips.some((zip) => name.startsWith(zip)));
  const listEntries = (name: string): Promise<FileEntry[]> | FileEntry[] =>
    statSync(join(directory, name)).isDirectory()
      ? listDirectoryEntries(join(directory, name), `${name}/`)
      : [createDiskEntry(join(directory, name), name)];
  return [manifest, ...(await Promise.all(named.map(listEntries))).flat()];
}

/** Streams the chats in the file, directory or zip at `path`. File types are detected by content. */
export async function* readExport(path: string, state: ReadState): AsyncGenerator<ChatRecord> {
  const context = { ...state, origin: getDisplayPath(path), findAttachment: () => undefined, zipDepth: 0 };
  const stdinEntry = path === STDIN && readStdinEntry();
  try {
    if (stdinEntry) return yield* readFile({ entry: await stdinEntry, expected: true }, context);
    const stats = statSync(path);
    if (stats.isDirectory()) return yield* readEntries(await listDirectoryEntries(path), context);
    if (!stats.isFile()) throw createUnsupportedInputError(msg("files.notOrdinary"));
    const entry = createDiskEntry(path, basename(path));
    const entries = isManifest(entry.path) ? await listManifestEntries(entry, dirname(path)) : undefined;
    if (entries) yield* readEntries(entries, { ...context, origin: dirname(path) });
    else yield* readFile({ entry, expected: true }, context);
  } catch (error) {
    state.problems.push(toReadError(context.origin, error));
  }
}
