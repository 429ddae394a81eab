// Parses and matches the inputs that identify a chat: an id or its prefix, a URL, a chat file's name, or title words.
import { type ChatSummary, SHARE_PREFIX } from "../model/chat.ts";
import { normalizeSearchText } from "../search/normalize.ts";

const SHORT_ID_LENGTH = 8;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const CHAT_URL = /^(?:https?:\/\/)?([^/\s:]+)(?::\d+)?\/(?:\S*\/)?(s|c|chat|share)\/([\w-]+)\/?(?:[?#]\S*)?$/i;
/** A chat file's name or path, or the hash in that name. */
const CHAT_FILE_NAME = /\.(md|html|json)$|\([\da-f]{8}\)|^[\da-f]{8}$/i;
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}";
/** Splits at script boundaries too, so that `地牢PRD` matches a title that has a space between the two. */
const WORD = new RegExp(`[${UNSPACED}]+|[^\\s${UNSPACED}]+`, "gu");

type ChatPredicate = (chat: ChatSummary) => boolean;

function createTokenMatcher(tokens: string[]): ChatPredicate {
  return (chat) => {
    const title = normalizeSearchText(chat.title);
    return tokens.every((token) => title.includes(token));
  };
}

/** Matches the chats whose title contains every word of `query`, in any case and order. */
export const createTitleMatcher = (query: string): ChatPredicate =>
  createTokenMatcher(normalizeSearchText(query).match(WORD) ?? []);

/** The matches of the first predicate that has any: whole id, whole title, id prefix, title words. */
export function findBestMatches(chats: ChatSummary[], input: string): ChatSummary[] {
  const query = normalizeSearchText(input);
  const predicates: ChatPredicate[] = [
    (chat) => chat.id === input,
    (chat) => normalizeSearchText(chat.title) === query,
    // A `query` shorter than the ids that `list` shows, such as 2024, is a title word.
    (chat) => query.length >= SHORT_ID_LENGTH && chat.id.toLowerCase().startsWith(query),
    createTokenMatcher(query.split(" ")),
    createTitleMatcher(input),
  ];
  for (const predicate of predicates) {
    const found = chats.filter(predicate);
    if (found.length > 0) return found;
  }
  return [];
}

/** The id in `input`, if that is a UUID, a share id or a chat's URL. `host` is the URL's host. */
export function parseChatId(input: string): { id: string; host?: string } | undefined {
  if (UUID.test(input)) return { id: input.toLowerCase() };
  const shareId = input.startsWith(SHARE_PREFIX) ? input.slice(SHARE_PREFIX.length) : "";
  if (/^[a-z\d]{16,}$/.test(shareId) || UUID.test(shareId)) return { id: input };
  const [, host, route, id] = /^https?:|^[\w-]+(\.[\w-]+)+\//i.test(input) ? (CHAT_URL.exec(input) ?? []) : [];
  return id ? { id: route === "share" ? SHARE_PREFIX + id : id, host: host?.toLowerCase() } : undefined;
}

/** `id` for use in a suggested command, or "ID" if it has shell syntax. An imported file can contain any id. */
export const toShellSafeId = (id: string): string => (/^\w[\w.-]*$/.test(id) ? id : "ID");

export const isChatFileName = (input: string): boolean => CHAT_FILE_NAME.test(input);

/** Whether the text looks like an id as `list` shows it. Eight digits alone are more likely a date. */
export const isShortId = (input: string): boolean => /^[\da-f]{8}$/.test(input) && /[a-f]/.test(input);

/** Returns a function that shortens an id to its shortest prefix that is unique in `chats`, of at least `SHORT_ID_LENGTH`. */
export function createIdShortener(chats: { id: string }[]): (id: string) => string {
  const ids = chats.map((chat) => chat.id).sort();
  const getCommonPrefixLength = (a: string, b = ""): number => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  const getUniqueLength = (id: string, index: number): number =>
    Math.max(getCommonPrefixLength(id, ids[index - 1]), getCommonPrefixLength(id, ids[index + 1])) + 1;
  const lengths = new Map(ids.map((id, index) => [id, getUniqueLength(id, index)]));
  return (id) => (id.startsWith(SHARE_PREFIX) ? id : id.slice(0, Math.max(SHORT_ID_LENGTH, lengths.get(id) ?? 0)));
}
