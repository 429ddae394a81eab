import { createVerbatimMsg, type Msg, msg } from "../../../i18n/msg.ts";
import type { Chat, Message, Part } from "../../../model/chat.ts";
import { type ChatSnapshot, NO_MESSAGE_IDS } from "../../../model/snapshot.ts";
import { DswebError } from "../../../shared/errors.ts";
import { asArray, asId, asNonEmptyString, asNumber, asObjects, asTime, type JsonObject } from "../../../shared/json.ts";
import { PartList, toWebPages } from "../../partList.ts";
import { normalizeTitle } from "../../titles.ts";
import { getDeepSeekChatUrl } from "../chats.ts";

export const PAGE_FORMAT = 1;
/** The id prefix of a chat whose saved page does not contain its URL. */
export const PAGE_PREFIX = "page-";

/** The data extracted from a saved page. Archives store it, so it is a file format, independent of the chat model. */
export type SavedPage = {
  deepseek_saved_page: typeof PAGE_FORMAT;
  id: string;
  title: string;
  saved_at: string;
  /** Why the page is incomplete. Earlier versions of dsweb stored English sentences here. */
  missing: PageIncompleteKind[];
  rows: PageRow[];
};

const INCOMPLETE_REASONS = {
  earlier: (count: number): Msg => msg("page.earlierMissing", count),
  later: (count: number): Msg => msg("page.laterMissing", count),
  bothEnds: (count: number): Msg => msg("page.bothEndsMissing", count),
  question: (): Msg => msg("page.questionMissing"),
  cutOff: (): Msg => msg("page.cutOff"),
};

export type PageIncompleteKind = keyof typeof INCOMPLETE_REASONS;

const toIncompleteReason = (stored: string, rows: number): Msg =>
  Object.hasOwn(INCOMPLETE_REASONS, stored)
    ? INCOMPLETE_REASONS[stored as PageIncompleteKind](rows)
    : createVerbatimMsg(stored);

export interface PageRow {
  role: "user" | "assistant";
  /** `text` is Markdown, a file name or an opened page's title. It is empty for collapsed reasoning. */
  pieces: { kind: "text" | "reasoning" | "file" | "page"; text: string; seconds?: number; url?: string }[];
}

function toPart(piece: JsonObject): Part {
  const text = asNonEmptyString(piece.text) ?? "";
  if (piece.kind === "text") return { type: "text", text };
  if (piece.kind === "file") return { type: "attachment", name: text };
  if (piece.kind !== "reasoning")
    return { type: "unknown", name: asNonEmptyString(piece.kind) ?? "piece without a kind" };
  return { type: "thinking", text: text || "*Folded away when the page was saved.*", seconds: asNumber(piece.seconds) };
}

function toMessage(row: JsonObject, index: number): Message {
  const role = row.role === "user" ? "user" : "assistant";
  const list = new PartList();
  for (const piece of asObjects(row.pieces)) {
    if (piece.kind === "page") list.addPages(toWebPages({ url: piece.url, title: piece.text }));
    else list.add(toPart(piece));
  }
  const { parts } = list;
  const status = role === "user" || parts.some(({ type }) => type === "text") ? "finished" : "unfinished";
  return { id: `row-${index + 1}`, parentId: index > 0 ? `row-${index}` : null, role, status, parts };
}

/** Parses a stored `SavedPage`. */
export function parseSavedPageJson(json: JsonObject): ChatSnapshot {
  const id = asId(json.id);
  if (json.deepseek_saved_page !== PAGE_FORMAT || !id) {
    throw new DswebError("input", msg("page.damaged"), msg("files.update"));
  }
  const chat: Chat = {
    id,
    title: normalizeTitle(json.title),
    updatedAt: asTime(json.saved_at) ?? 0,
    pinned: false,
    site: "deepseek",
    url: id.startsWith(PAGE_PREFIX) ? undefined : getDeepSeekChatUrl(id),
    messages: asObjects(json.rows).map(toMessage),
    gaps: asArray(json.missing).map((kind) => toIncompleteReason(String(kind), asArray(json.rows).length)),
  };
  return { chat, fidelity: NO_MESSAGE_IDS, lossy: true };
}
