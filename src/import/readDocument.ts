// Reads the formats that are not streamed: saved pages, dsweb's chat files and transcripts.

import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";
import { asTime } from "../shared/json.ts";
import { SITE_PARSERS } from "../sites/registry.ts";
import { readAllBytes } from "./containers/entry.ts";
import type { ChatFile } from "./containers/exportLayout.ts";
import { type ChatJson, serializeChatJson } from "./records.ts";
import { type Chunks, decodeText } from "./text.ts";
import { serializeTranscript } from "./transcripts/identity.ts";
import { parseTextFile } from "./transcripts/parseText.ts";

/** A browser's "Single File" is a MIME message, with one of these among its headers. */
const MIME_ARCHIVE = /^(?:.+\r?\n){0,30}?(?:Content-Type:\s*multipart\/related|From: [<"]Saved by )/i;
const MIME_FILE = /\.mht(?:ml)?$/i;
const HTML_DOCUMENT = /<(?:!doctype html|html|head|body)\b/i;
const HTML_CHAT_FILE = /^<!-- dsweb_stamp: (?!0{16})/m;
/** Matches a saved chat page of a site that has no page parser. */
const OTHER_CHAT_PAGE =
  /data-message-author-role|(?:saved from url=\(\d+\)|url: )https:\/\/(?:www\.)?(?:chat\.|chatgpt\.com|claude\.ai|gemini\.google|kimi\.|doubao\.com|yuanbao\.|grok\.com)/;

interface SavedPage {
  html: string;
  savedAt?: number;
}

const createMimeError = (): DswebError => new DswebError("input", msg("page.mimeDamaged"), msg("page.saveAgain"));

async function extractMimePage(bytes: Buffer): Promise<SavedPage> {
  const { default: PostalMime } = await import("postal-mime");
  // postal-mime treats a leading byte order mark or blank line as the end of the headers.
  const start = bytes.toString("latin1", 0, 100).search(/[a-z]/i);
  const { html, date, headers } = await PostalMime.parse(bytes.subarray(Math.max(start, 0))).catch(() => {
    throw createMimeError();
  });
  if (!html) throw createMimeError();
  // The page parser expects the URL in a comment, as in a page that is saved as HTML.
  const url = headers.find(({ key }) => key === "snapshot-content-location")?.value ?? "";
  return { html: `<!-- url: ${url.replace(/[<>]/g, "")} -->${html}`, savedAt: asTime(date) };
}

async function parseSavedPage({ html, savedAt }: SavedPage, { entry }: ChatFile): Promise<ChatJson | undefined> {
  for (const site of SITE_PARSERS) {
    const json = await site.convertSavedPage?.(html, savedAt ?? entry.getModifiedTime());
    if (json) return serializeChatJson(json);
  }
  return undefined;
}

/** The chats in `file`, whose first bytes are `prefix`. Empty if it contains none and is not `expected`. */
export async function readChatsInDocument(prefix: string, chunks: Chunks, file: ChatFile): Promise<ChatJson[]> {
  const isMarkup = prefix.startsWith("<");
  const isHtml = isMarkup && HTML_DOCUMENT.test(prefix);
  for (const { viewerPage } of SITE_PARSERS)
    if (isHtml && viewerPage?.headerPattern.test(prefix)) throw viewerPage.createError();
  if (isHtml && HTML_CHAT_FILE.test(prefix))
    throw new DswebError("input", msg("files.htmlNote"), msg("files.htmlNoteFix"));

  const bytes = await readAllBytes(chunks);
  const isMime = MIME_ARCHIVE.test(prefix) || (!isMarkup && MIME_FILE.test(file.entry.path));
  const page = isMime ? await extractMimePage(bytes) : { html: decodeText(bytes) };
  const chat = isMime || isMarkup ? await parseSavedPage(page, file) : undefined;
  if (chat) return [chat];
  if (isMime && !/<\/html>/i.test(page.html)) throw createMimeError();
  // Markdown may begin with a tag or a comment, so only a complete HTML document is rejected as a transcript.
  if (isMime || isHtml) {
    if (!file.expected && !OTHER_CHAT_PAGE.test(page.html)) return [];
    throw new DswebError("input", msg("files.otherPage"), msg("files.otherPageFix"));
  }
  const transcripts = await parseTextFile(page.html, file);
  return transcripts.map((transcript) => serializeTranscript(transcript, file.entry.getModifiedTime()));
}
