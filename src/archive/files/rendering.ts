import { posix } from "node:path";
import { getCurrentBranch } from "../../model/branches.ts";
import type { Chat } from "../../model/chat.ts";
import { getPartTexts } from "../../model/chat.ts";
import { isInFuture } from "../../model/merge/order.ts";
import { getManagedProperties, renderFrontMatter } from "../../render/frontMatter.ts";
import type { IndexEntry } from "../../render/indexEntries.ts";
import { toJsonModel } from "../../render/json.ts";
import { renderMarkdown } from "../../render/markdown.ts";
import { renderMarkdownIndex } from "../../render/markdownIndex.ts";
import type { RenderOptions } from "../../render/options.ts";
import { maskSecrets, maskTitle } from "../../secrets/mask.ts";
import { toSafeFileName } from "../../shared/fileNames.ts";
import { computeChecksum, getShortKey, INDEX_KEY } from "../hashes.ts";
import type { FileOptions, Format } from "../settings.ts";
import type { ChatMetadata } from "../store/manifest.ts";
import {
  type FileSignature,
  formatSignature,
  hashBody,
  hashBodyWithoutLinks,
  hashEditableProperties,
} from "./fileSignature.ts";

/** Increment to make the next export rewrite all unedited files. */
const RENDERER_VERSION = 3;
/** With the default archive, this keeps a whole path under the 260 characters that many Windows programs allow. */
const MAX_TITLE_BYTES = 120;

/** A file's content without the user's properties. Plain data, so that a worker thread can produce it. */
export interface RenderedFile {
  signature: string;
  /** The front matter, or the lines up to and including the signature. */
  head: string;
  body: Uint8Array;
}

interface UnsignedFile {
  head(signature: string): string;
  body: string;
  /** `body` is Markdown with links to other files of the archive. */
  hasLinks?: boolean;
}

const formatSignatureComment = (signature: string): string => `<!-- dsweb_stamp: ${signature} -->\n`;

/** Puts the signature on the second line of `text`, since a doctype or an opening brace must come first. */
function splitAfterFirstLine(text: string, formatSignatureLine = formatSignatureComment): UnsignedFile {
  const end = text.indexOf("\n") + 1;
  return { head: (signature) => text.slice(0, end) + formatSignatureLine(signature), body: text.slice(end) };
}

const RENDERERS: Record<Format, (chat: Chat, options: RenderOptions) => UnsignedFile | Promise<UnsignedFile>> = {
  md: (chat, options) => ({
    head: (signature) => renderFrontMatter(getManagedProperties(chat, signature)),
    body: `\n${renderMarkdown(chat, options).join("\n\n")}`,
    hasLinks: Object.keys(options.files).length > 0,
  }),
  json: (chat, options) =>
    splitAfterFirstLine(
      `${JSON.stringify(toJsonModel(chat, options), null, 2)}\n`,
      (signature) => `  "dsweb_stamp": "${signature}",\n`,
    ),
  async html(chat, options) {
    const { renderHtml } = await import("../../render/html/chatPage.ts");
    return splitAfterFirstLine(renderHtml(chat, options));
  },
};

function signFile(unsigned: UnsignedFile, fields: Required<Omit<FileSignature, "checksum">>): RenderedFile {
  const body = Buffer.from(unsigned.body);
  const checksum = unsigned.hasLinks ? hashBodyWithoutLinks(unsigned.body) : hashBody(body);
  const signature = formatSignature({ checksum, ...fields });
  return { signature, head: unsigned.head(signature), body };
}

/**
 * Returns `TITLE (SHORT_KEY).FORMAT`. The key makes equal titles unique, regardless of import order. Secrets are
 * masked, since file names appear in listings, links and logs.
 */
export function getChatFileName(title: string, key: string, format: Format): string {
  return `${toSafeFileName(maskTitle(title), MAX_TITLE_BYTES) || "Chat"} (${getShortKey(key)}).${format}`;
}

/** The update time for a signature: 0 if `updatedAt` is unreliable. */
export const getSignatureTime = ({ undated, updatedAt }: ChatMetadata): number =>
  undated || isInFuture(updatedAt) ? 0 : updatedAt;

/** How to render one chat file. Its links are relative to `directory`. */
export interface FileSpec extends Omit<FileOptions, "formats"> {
  format: Format;
  directory: string;
}

/** Hashes everything that a chat file depends on, except the time zone, so that changing it rewrites no file. */
export function hashFileInputs(
  { key, copies, files }: ChatMetadata,
  { format, directory, thinking, branches }: FileSpec,
): string {
  const hasLinks = files !== undefined || format === "html";
  return computeChecksum(
    JSON.stringify([RENDERER_VERSION, key, copies, thinking, branches, files, hasLinks && directory]),
  );
}

const toRelativeLink = (directory: string, path: string): string =>
  directory === "." ? path : posix.relative(`/${directory}`, `/${path}`);

export async function renderChatFile(chat: Chat, metadata: ChatMetadata, spec: FileSpec): Promise<RenderedFile> {
  const { format, directory, thinking, branches } = spec;
  const attachmentLinks = Object.entries(metadata.files ?? {}).flatMap(([name, path]) =>
    path ? [[name, toRelativeLink(directory, path)]] : [],
  );
  const index = format === "html" ? toRelativeLink(directory, "index.html") : undefined;
  const files = Object.fromEntries(attachmentLinks);
  const unsigned = await RENDERERS[format](chat, { thinking, branches, files, index });
  const { key, version = "" } = metadata;
  const updatedAt = getSignatureTime(metadata);
  return signFile(unsigned, { key, version, updatedAt, properties: hashEditableProperties(chat) });
}

export const hashIndexInputs = (version: string, directory: string): string =>
  computeChecksum(`${RENDERER_VERSION} ${version} ${directory}`);

export async function renderIndex(
  entries: IndexEntry[],
  version: string,
  format: Format,
  directory: string,
): Promise<RenderedFile> {
  const linked = entries.map((entry) => ({ ...entry, path: toRelativeLink(directory, entry.path) }));
  const unsigned =
    format === "html"
      ? splitAfterFirstLine((await import("../../render/html/indexPage.ts")).renderHtmlIndex(linked))
      : { head: formatSignatureComment, body: renderMarkdownIndex(linked), hasLinks: true };
  return signFile(unsigned, { key: INDEX_KEY, version, updatedAt: 0, properties: hashEditableProperties({}) });
}

/** Whether a chat file that is rendered from `chat` with these options contains a secret. */
export function hasSecrets(chat: Chat, { thinking, branches }: FileOptions): boolean {
  const parts = (branches ? chat.messages : getCurrentBranch(chat)).flatMap((message) => message.parts);
  const texts = parts.filter(({ type }) => thinking || type !== "thinking").flatMap(getPartTexts);
  return [chat.title, ...texts].some((text) => maskSecrets(text).count > 0);
}
