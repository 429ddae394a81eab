import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { createTempDirectory, writeTempFile } from "./cli.ts";
import { toVersion3Export } from "./deepseek.ts";

/** A zip of `{ name: content }`. Anything but text or bytes is written as JSON. */
export function createZip(files, { streamed = false, zip64 = false, compress = true } = {}) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) {
    const bytes = Buffer.from(
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    const options = { compress, forceZip64Format: zip64 };
    // A streamed entry has its size and checksum after its data.
    if (streamed) zip.addReadStream(Readable.from([bytes]), name, options);
    else zip.addBuffer(bytes, name, options);
  }
  zip.end({ forceZip64Format: zip64 });
  return buffer(zip.outputStream);
}

/** The files of a version 3 export of these `history()` values. */
export const createVersion3Files = (chats) => ({
  "manifest.json": { export_format_version: 3 },
  "user.json": { email: "private@example.com" },
  ...Object.fromEntries(chats.map((chat) => [`chat_sessions/${chat.chat_session.id}.json`, toVersion3Export(chat)])),
  "chat_session_index.json": chats.map((chat) => ({
    id: chat.chat_session.id,
    message_count: chat.chat_messages.length,
  })),
});

export const addPathPrefix = (directory, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${directory}/${name}`, content]));

/** A new directory that holds `{ name: content }`. */
export function createDirectoryWith(files) {
  const directory = createTempDirectory();
  for (const [name, content] of Object.entries(files)) writeTempFile(name, content, directory);
  return directory;
}

/** Every file under a directory, with forward slashes. */
export const listFiles = (directory) =>
  readdirSync(directory, { recursive: true })
    .filter((path) => statSync(join(directory, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => path.replaceAll("\\", "/"))
    .sort();

/** `{ path: text }` for the files that pass `predicate`. */
export const readFiles = (directory, predicate = (_path) => true) =>
  Object.fromEntries(
    listFiles(directory)
      .filter(predicate)
      .map((path) => [path, readFileSync(join(directory, path), "utf8")]),
  );

/** An archive's notes, without its index. */
export const readChatFiles = (archive, extension = "md") =>
  readFiles(archive, (path) => path.endsWith(`.${extension}`) && !path.startsWith(".") && !path.startsWith("index."));

/** The path and text of an archive's only note. */
export function readSingleChatFile(archive, extension = "md") {
  const chatFiles = Object.entries(readChatFiles(archive, extension));
  if (chatFiles.length !== 1) throw new Error(`Expected one note, found: ${chatFiles.map(([path]) => path)}`);
  return { path: join(archive, chatFiles[0][0]), name: chatFiles[0][0], text: chatFiles[0][1] };
}

export const findFilesContaining = (directory, text) =>
  listFiles(directory).filter((path) => {
    const bytes = readFileSync(join(directory, path));
    return bytes.includes(text) || bytes.includes(Buffer.from(text, "utf16le"));
  });

/** When each visible file was last written. */
export const getWriteTimes = (archive) =>
  Object.fromEntries(
    listFiles(archive)
      .filter((path) => !path.startsWith("."))
      .map((path) => [path, statSync(join(archive, path)).mtimeMs]),
  );
