// Parses a chat file of any format back into a chat, for chats whose snapshots are missing or older.
import { posix, sep } from "node:path";
import { msg } from "../../i18n/msg.ts";
import { parseJsonChatFile } from "../../import/transcripts/jsonChatFile.ts";
import { parseMarkdownChatFile } from "../../import/transcripts/markdownChatFile.ts";
import type { Chat } from "../../model/chat.ts";
import { DswebError } from "../../shared/errors.ts";
import { parseSnapshot } from "../../sites/parseSnapshot.ts";
import { TRANSCRIPT_FORMAT, type Transcript } from "../../sites/transcript.ts";
import type { ArchiveLayout } from "../layout.ts";
import { parseJsonObject, readFileOrEmpty } from "../stateFile.ts";
import type { SignedFile } from "./chatFileFinder.ts";
import { parseHtmlFile } from "./parseHtmlFile.ts";
import { getGeneratedProperties, parseFrontMatter } from "./properties.ts";

export interface ParsedChatFile {
  chat: Chat;
  /** The chat as a transcript record, which another archive can import. */
  json: object;
  /** The content of the file, with `\n` line ends. */
  text: string;
}

function parseMarkdownFile(text: string): Transcript | undefined {
  const parts = parseFrontMatter(text);
  if (!parts) return undefined;
  const fields = Object.entries(getGeneratedProperties(parts.properties)).map(([name, value]) => [
    name,
    value instanceof Date ? value.toISOString() : String(value ?? ""),
  ]);
  return parseMarkdownChatFile(Object.fromEntries(fields), parts.body);
}

function parseTranscript(text: string, { path, signature }: SignedFile): Transcript | undefined {
  const extension = posix.extname(path);
  if (extension === ".html") return parseHtmlFile(text, signature.key);
  return extension === ".json" ? parseJsonChatFile(parseJsonObject(Buffer.from(text))) : parseMarkdownFile(text);
}

/** Throws an `input` error if `file` cannot be read or parsed. */
export function parseChatFile({ root }: ArchiveLayout, file: SignedFile): ParsedChatFile {
  const text = new TextDecoder().decode(readFileOrEmpty(root + sep + file.path)).replaceAll("\r\n", "\n");
  const transcript = parseTranscript(text, file);
  if (!transcript?.original) throw new DswebError("input", msg("archive.unparsableNote", file.path));
  // The signature's time has milliseconds. The time in the file's text has only seconds or minutes.
  const updatedAt = file.signature.updatedAt || transcript.updatedAt;
  const json = { dsweb_transcript: TRANSCRIPT_FORMAT, id: transcript.original.id, ...transcript, updatedAt };
  return { chat: parseSnapshot(json).chat, json, text };
}
