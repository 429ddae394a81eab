import { createHash } from "node:crypto";
import { msg } from "../../../i18n/msg.ts";
import { SHARE_PREFIX } from "../../../model/chat.ts";
import { DswebError } from "../../../shared/errors.ts";
import { toSingleLine } from "../../../shared/text.ts";
import { deriveTitle } from "../../titles.ts";
import { createDepthError, findByTag, parseHtmlDocument } from "./dom.ts";
import { PAGE_FORMAT, PAGE_PREFIX, type PageIncompleteKind, type PageRow, type SavedPage } from "./page.ts";
import { isEndMissing, isStartMissing } from "./partial.ts";
import { extractRows } from "./rows.ts";

const CHAT_URL = /https:\/\/chat\.deepseek\.com\/(?:a\/chat\/s\/([\w-]+)|share\/(\w+))/;
const SITE_TITLE = /^DeepSeek(?: [-|] (?:Into the Unknown|探索未至之境))?$/;
const TITLE_SUFFIX = " - DeepSeek";
const ID_LETTERS = 500;

/** Browsers record the page's URL in a comment or in `head`. Links in `body` lead to other chats, and are ignored. */
function findChatId(document: Document): string | undefined {
  const { documentElement, head } = document;
  const comments = [document, documentElement, head]
    .flatMap((parent) => Array.from(parent.childNodes))
    .map((node) => (node.nodeType === node.COMMENT_NODE ? node.nodeValue : ""));
  const declaredUrls = findByTag(head, "link", "meta", "base").map((element) => {
    const name = element.getAttribute("rel") ?? element.getAttribute("property") ?? element.getAttribute("name");
    const isPageUrl = /^(canonical|og:url|savepage-url)$/.test(name ?? "canonical");
    return isPageUrl ? (element.getAttribute("href") ?? element.getAttribute("content")) : "";
  });
  const [, chatId, shareId] = CHAT_URL.exec([...comments, ...declaredUrls].join(" ")) ?? [];
  return chatId ?? (shareId && SHARE_PREFIX + shareId);
}

const getRowText = (row: PageRow | undefined): string => row?.pieces.find(({ kind }) => kind === "text")?.text ?? "";

/** Hashes data that is stable as the chat grows: `title` if it is given, or else the first round. */
function deriveChatId(rows: PageRow[], title: string | undefined): string {
  // Only the answer's first letters are used, so that the id does not depend on Markdown syntax.
  const answer = getRowText(rows[1])
    .replace(/\P{L}+/gu, "")
    .slice(0, ID_LETTERS);
  const seed = title ?? `${getRowText(rows[0])}\0${answer}`;
  return PAGE_PREFIX + createHash("sha256").update(seed).digest("hex").slice(0, 24);
}

function extractPage(html: string, savedAt: number): SavedPage | undefined {
  const { document, isTruncated } = parseHtmlDocument(html);
  const pageTitle = toSingleLine(document.title);
  const foundRows = document.body ? extractRows(document.body) : [];
  const [first, last] = [foundRows[0], foundRows.at(-1)];
  if (!first || !last) {
    if (!SITE_TITLE.test(pageTitle) && !pageTitle.endsWith(TITLE_SUFFIX)) return undefined;
    if (!/<\/(body|html)>/i.test(html))
      throw new DswebError("input", msg("page.cutBeforeMessages"), msg("page.saveAgain"));
    throw new DswebError("input", msg("page.noMessages"), msg("page.saveComplete"));
  }

  const [isMissingStart, isMissingEnd] = [isStartMissing(first), isEndMissing(foundRows, last, document.body)];
  const missing: PageIncompleteKind[] = [];
  if (isMissingStart) missing.push(isMissingEnd ? "bothEnds" : "earlier");
  else if (isMissingEnd) missing.push("later");
  if (foundRows.some(({ role }, index) => role === "assistant" && foundRows[index - 1]?.role === role)) {
    missing.push("question");
  }
  if (isTruncated) missing.push("cutOff");

  const rows = foundRows.map(({ role, pieces }) => ({ role, pieces }));
  const title = SITE_TITLE.test(pageTitle) ? undefined : pageTitle.replace(/ - DeepSeek$/, "") || undefined;
  const firstQuestion = getRowText(rows.find(({ role }) => role === "user") ?? first);
  return {
    deepseek_saved_page: PAGE_FORMAT,
    id: findChatId(document) ?? deriveChatId(rows, isMissingStart ? title : undefined),
    title: title ?? deriveTitle(firstQuestion),
    saved_at: new Date(savedAt).toISOString(),
    missing,
    rows,
  };
}

export function readSavedPage(html: string, savedAt: number): SavedPage | undefined {
  try {
    return extractPage(html, savedAt);
  } catch (error) {
    // Misnested tags can produce a deeper tree than `validateNesting` counts, which overflows the stack.
    throw error instanceof RangeError ? createDepthError() : error;
  }
}
