import type { Msg } from "../i18n/msg.ts";

/** Identifies one chat. */
export interface ChatRef {
  /** The name of the site's directory under `sites/`. */
  site: string;
  id: string;
}

/** One row of a chat list. All times in the model are epoch milliseconds. */
export interface ChatSummary extends ChatRef {
  /** One line, never empty. */
  title: string;
  updatedAt: number;
  pinned: boolean;
}

/** A chat list, accumulated over the pages read so far. */
export interface Listing {
  /** Newest update first, pinned or not. */
  chats: ChatSummary[];
  /** Every chat updated after this time is in `chats`. It is `-Infinity` once there is no more to read. */
  completeAfter: number;
  /** Why chats may be missing even after the last page. */
  gaps: Msg[];
  /** The most recent error among the causes of `gaps`. `doctor` describes its response. */
  lastError?: Error;
  /** The site's lists that were not read. They make the listing incomplete only if the archive has chats from them. */
  skippedLists?: SkippedList[];
  /** The names of the site's lists that had chats. */
  populatedLists?: string[];
  /** For a caller that stops at this listing: adds the chats that moved between pages during the paging. */
  verify?(): Promise<Listing>;
}

/** One of a site's lists, such as that of an organisation, which was not read. */
export interface SkippedList {
  name: string;
  reason: Msg;
  /** The site may have no such list, so its absence needs no warning. */
  isOptional?: boolean;
  /** No other list has the chats of this one. */
  isExclusive?: boolean;
}

/** A conversation: a tree of messages, in which every edit or regeneration starts a branch. */
export interface Chat extends ChatSummary {
  url?: string;
  createdAt?: number;
  /** The messages of all branches, in order of creation. */
  messages: Message[];
  /** The id of the last message on the current branch. Defaults to the newest leaf. */
  currentId?: string;
  /** Why messages are missing. Empty when the chat is complete. */
  gaps: Msg[];
}

export interface Message {
  id: string;
  /** Null for a root. */
  parentId: string | null;
  role: "user" | "assistant";
  status: MessageStatus;
  createdAt?: number;
  /** When the user last edited a document in this reply. It is 0 for an edit whose time is unknown. */
  editedAt?: number;
  parts: Part[];
}

export type MessageStatus = "finished" | "unfinished" | "generating" | "filtered" | "failed";

export interface WebPage {
  url: string;
  title?: string;
}

export interface Attachment {
  type: "attachment";
  name: string;
  size?: number;
  /** The file's path in the export, relative to the chat data. Untrusted. */
  exportPath?: string;
  /** The content, where the site keeps it as text. */
  text?: string;
}

/** In the Markdown of a part, citation markers have already been converted to links. */
export type Part =
  | { type: "text"; text: string }
  | { type: "thinking"; text: string; seconds?: number }
  /** A web search, or a page that was opened (no queries). */
  | { type: "search"; queries: string[]; pages: WebPage[] }
  | Attachment
  /** A canvas, artifact or file that the assistant wrote. With no language it is Markdown. */
  | { type: "document"; name: string; language?: string; text: string }
  /** A code run or another tool call. `input` is in `language`; `output` is plain text. */
  | { type: "tool"; name: string; language?: string; input?: string; output?: string }
  /** A status message from the site, such as "The server is busy". It is not part of the answer. */
  | { type: "notice"; text: string }
  /** Content of an unknown type, shown as a placeholder. */
  | { type: "unknown"; name: string };

/** The default number of results of a list or a search. */
export const DEFAULT_COUNT = 20;

/** A shared chat has no chat id, so its id is this prefix plus the share id. */
export const SHARE_PREFIX = "share-";

export const UNTITLED = "Untitled chat";

export const compareNewestFirst = (a: ChatSummary, b: ChatSummary): number =>
  b.updatedAt - a.updatedAt || (a.id < b.id ? -1 : Number(a.id > b.id));

export function toChatSummary({ site, id, title, updatedAt, pinned }: ChatSummary): ChatSummary {
  return { site, id, title, updatedAt, pinned };
}

/** Joins the `text` parts of `message`, which excludes reasoning, tools and notices. */
export function getMessageText(message: Message): string {
  return message.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
}

/** Returns every text field of `part`. Only an unknown part's name counts as text. */
export function getPartTexts(part: Part): string[] {
  if (part.type === "tool") return [part.input ?? "", part.output ?? ""];
  if (part.type === "search") return part.queries;
  return [part.type === "unknown" ? part.name : (part.text ?? "")];
}

export const getMessageLength = ({ parts }: Message): number =>
  parts.flatMap(getPartTexts).reduce((sum, text) => sum + text.length, 0);

export function listUnknownPartNames(chat: Chat): string[] {
  const names = new Set<string>();
  for (const message of chat.messages)
    for (const part of message.parts) if (part.type === "unknown") names.add(part.name);
  return [...names];
}

/** The label of each reply status other than "finished". */
export const STATUS_LABELS: Record<Exclude<MessageStatus, "finished">, string> = {
  unfinished: "Unfinished reply: it was stopped or cut off",
  generating: "Unfinished reply: it was still being written",
  filtered: "Reply withheld by the site's content filter",
  failed: "Unfinished reply: it failed",
};
