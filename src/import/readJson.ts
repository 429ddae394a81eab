// Finds the chats in a JSON file. A site's chats are passed on unparsed where possible, so that the worker can parse them.

import { msg } from "../i18n/msg.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { DswebError } from "../shared/errors.ts";
import { asObject, type JsonObject } from "../shared/json.ts";
import { formatByteSize } from "../shared/text.ts";
import { tryParseSnapshot } from "../sites/parseSnapshot.ts";
import type { ExtraFields } from "../sites/siteParser.ts";
import type { Transcript } from "../sites/transcript.ts";
import type { ChatFile } from "./containers/exportLayout.ts";
import { splitJson } from "./containers/splitJson.ts";
import { LIMITS } from "./limits.ts";
import { type ChatJson, serializeChatJson } from "./records.ts";
import { type Chunks, decodeText } from "./text.ts";
import { serializeTranscript } from "./transcripts/identity.ts";
import { parseJsonChatFile } from "./transcripts/jsonChatFile.ts";
import {
  createUnknownFormatError,
  findUnsupportedFormat,
  isMessage,
  listNestedChats,
  normalizeListItem,
  parseMessageList,
} from "./transcripts/messageList.ts";

/** Keys that only the sites' formats have. An item without one in its first `PREFIX_BYTES` is parsed to detect its format. */
const SITE_KEY = /"(?:mapping|chat_messages|fragments|current_message_id)"\s*:|"history"\s*:\s*\{/;
const PREFIX_BYTES = 4096;
/** JSON with both a role and a text field is probably a chat, so it is reported if no parser recognizes it. */
const CHAT_PATTERNS = [
  /"(?:role|sender|author|speaker|from)"\s*:\s*"(?:user|human|assistant|model)"/i,
  /"(?:content|text|message|parts|value)"\s*:/,
];
const ID_FIELD = /id"\s*:\s*"([\w-]+)"/g;
/** A file that is not `expected` is skipped after this many items that are not chats. */
const MAX_NON_CHAT_ITEMS = 20;

function tryParseBytes(bytes: Buffer): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch {
    return undefined;
  }
}

/** The snapshot of a site's chat, or "error" for a site's JSON that is no valid chat. */
function tryParseSiteJson(json: JsonObject): ChatSnapshot | "error" | undefined {
  try {
    return tryParseSnapshot(json);
  } catch {
    return "error";
  }
}

/** Merges the chat's entry in `fieldsById` into its JSON. `bytes` is parsed only if it contains one of those ids. */
function addExtraFields(bytes: Buffer, fieldsById: ExtraFields | undefined): ChatJson {
  const hasListedId =
    fieldsById?.size && [...bytes.toString("latin1").matchAll(ID_FIELD)].some(([, id]) => fieldsById.has(id));
  if (!hasListedId) return { bytes };
  const json = tryParseBytes(bytes);
  const fields = fieldsById.get(asObject(json).conversation_id ?? asObject(json).id);
  return fields ? serializeChatJson({ ...asObject(json), ...fields }) : { bytes, json };
}

/** Yields each chat with its 1-based `item` number. Invalid items are yielded too, so that `parseRecord` reports them. */
export async function* readChatsInJson(
  chunks: Chunks,
  { entry, expected }: ChatFile,
  extraFields: ExtraFields | undefined,
): AsyncGenerator<ChatJson & { item: number }> {
  /** Filled if the file's top-level array is one list of messages. */
  const messages: JsonObject[] = [];
  let [item, messageBytes, hasChats, looksLikeChat] = [0, 0, expected, false];
  let splitError: unknown;
  const toChatJson = (transcript: Transcript): ChatJson => serializeTranscript(transcript, entry.getModifiedTime());

  function listItemChats(bytes: Buffer): ChatJson[] {
    const chat = addExtraFields(bytes, extraFields);
    if (hasChats && SITE_KEY.test(bytes.toString("latin1", 0, PREFIX_BYTES))) return [chat];
    const value = chat.json ?? tryParseBytes(bytes);
    if (value === undefined) return [chat];
    const json = Array.isArray(value) ? { messages: value } : asObject(value);
    const snapshot = tryParseSiteJson(json);
    if (typeof snapshot === "object") return [json === value ? { ...chat, json, snapshot } : chat];
    const transcript = parseJsonChatFile(json) ?? parseMessageList(json);
    if (transcript) return [toChatJson(transcript)];
    const unsupportedFormat = findUnsupportedFormat(json);
    if (unsupportedFormat) throw unsupportedFormat;
    const nestedChats = listNestedChats(json);
    const transcripts = nestedChats.map(parseMessageList);
    if (transcripts.some(Boolean))
      return nestedChats.map((nested, index) =>
        transcripts[index] ? toChatJson(transcripts[index]) : serializeChatJson(nested),
      );
    looksLikeChat ||= CHAT_PATTERNS.every((pattern) => pattern.test(bytes.toString("latin1")));
    const message = normalizeListItem(json);
    if (!isMessage(message)) return hasChats || snapshot === "error" ? [{ ...chat, json: value }] : [];
    messages.push(message);
    messageBytes += bytes.length;
    return [];
  }

  try {
    for await (const bytes of splitJson(chunks)) {
      item++;
      for (const [index, chat] of listItemChats(bytes).entries()) {
        hasChats = true;
        yield { ...chat, item: item + index };
      }
      if (messageBytes > LIMITS.chatBytes || (!hasChats && item - messages.length === MAX_NON_CHAT_ITEMS)) break;
    }
  } catch (error) {
    splitError = error;
  }
  if (messageBytes > LIMITS.chatBytes)
    throw new DswebError("input", msg("files.chatTooLarge", formatByteSize(LIMITS.chatBytes)));

  const transcript = parseMessageList({ messages });
  if (transcript) {
    if (splitError) transcript.missing = ["end"];
    yield { ...toChatJson(transcript), item: 1 };
  }
  if (splitError) throw splitError;
  const isUnread = hasChats ? messages.length > 0 : looksLikeChat;
  if (!transcript && isUnread) throw createUnknownFormatError({ messages });
}
