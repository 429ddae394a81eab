// A signature's checksum excludes the targets of local links, so links are compared with a new rendering instead.
import { posix } from "node:path";
import { unescape as decodePercent } from "node:querystring";
import type { ArchiveLayout } from "../layout.ts";
import { listAttachmentFiles } from "../store/attachments.ts";
import { ARCHIVE_FILE, LOCAL_LINK } from "./fileSignature.ts";

/** How many characters before a link's target are searched for the start of its label. */
const MAX_LABEL_LENGTH = 200;
const ATTACHMENT_NAME = /\([\da-f]{8}\)(\.\w+)?$/;

/** Returns `LABEL/FILE_NAME` for each link that the checksum leaves out, except for those to attachments. */
export function listDocumentLinks(markdown: string): string[] {
  return [...markdown.matchAll(LOCAL_LINK)].flatMap(({ 0: link, index: matchOffset }) => {
    const fileName = posix.basename(decodePercent(link.slice(2, -1).replace(/^<|>$/g, "")));
    if (!ARCHIVE_FILE.test(link) || (ATTACHMENT_NAME.test(fileName) && !fileName.endsWith(".md"))) return [];
    const label =
      markdown
        .slice(Math.max(0, matchOffset - MAX_LABEL_LENGTH), matchOffset)
        .split("[")
        .at(-1) ?? "";
    return `${label.replace(/[^\p{L}\p{N}]/gu, "")}/${fileName}`;
  });
}

/** Whether `body` links to an existing attachment of the chat with `key`, and `rendering` does not. */
export function hasExtraAttachmentLink(layout: ArchiveLayout, key: string, body: string, rendering: string): boolean {
  return listAttachmentFiles(layout, key).some(
    ({ checksum }) => body.includes(checksum) && !rendering.includes(checksum),
  );
}
