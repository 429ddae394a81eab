// A transcript has no id of its own. This module derives one from its normalized content, and decides whether two
// transcripts are versions of one chat.

import { createHash, type Hash } from "node:crypto";
import { getCurrentBranch } from "../../model/branches.ts";
import { type Chat, getMessageText, type Message, type Part, UNTITLED } from "../../model/chat.ts";
import { toSingleLine } from "../../shared/text.ts";
import { deriveTitle } from "../../sites/titles.ts";
import { parseTranscript, TRANSCRIPT_FORMAT, type Transcript } from "../../sites/transcript.ts";
import { type ChatJson, serializeChatJson } from "../records.ts";

export interface TranscriptSignature {
  /** Absent when the title was derived from the first question. */
  title?: string;
  /** The text above the first message, without the lines that change from one export to the next. */
  header: string;
  /** One string for each message: its role, its parent and all its parts. */
  messages: string[];
  /** The last message is a reply that has no answer text yet, or ends in an open code block. */
  isUnfinished: boolean;
}

const PART_SEPARATOR = "\0";
/** The names of the attachments that hold an exporter's header and footer. */
const SURROUNDING_TEXT = /^Text (?:before|after) the /;
/** A header line with a date, a time or a message count. */
const VOLATILE_LINE =
  /^.*(?:\d[-/:.年]\d|, 20\d\d|(?:messages?|rounds?|turns?|消息|轮次?)\W{0,9}\d|\d ?(?:messages|条|轮)).*\n?/gim;
const FENCE = /^\s*(?:```|~~~)/;
/** What a page or an exporter appends to a reply that is still being generated: an ellipsis or a cursor. */
const TRUNCATION_SUFFIX = /\s?(?:…|\.{3}|[▋▌▍█●]){1,4}(?:\n```)?$/;
const SENTENCE_END = /[.!?。！？]$/;
/** Without a `TRUNCATION_SUFFIX`, a shorter common prefix, such as "Yes", is no evidence of truncation. */
const MIN_PREFIX_BYTES = 16;
/** Earlier releases derived a title from at least this many characters of a long question, without masking it. */
const DERIVED_TITLE_LENGTH = 59;

/** Outside code blocks, blank lines and trailing spaces are dropped. Indentation always counts. */
function normalizeText(text: string): string {
  let isInCode = false;
  const lines = text.split(/\r\n?|\n/).flatMap((line) => {
    const isFence = FENCE.test(line);
    if (isFence) isInCode = !isInCode;
    return isInCode && !isFence ? line : line.trimEnd() || [];
  });
  return lines.join("\n").trimEnd();
}

function serializePart(part: Part): string {
  if (part.type === "text" || part.type === "thinking") return `${part.type} ${normalizeText(part.text)}`;
  if (part.type !== "tool") return JSON.stringify(part);
  return [`tool ${part.name}`, part.input ?? "", ...(part.output ? [part.output] : [])]
    .map(normalizeText)
    .join(PART_SEPARATOR);
}

const isSurroundingText = (part: Part): boolean => part.type === "attachment" && SURROUNDING_TEXT.test(part.name);

function serializeMessage({ role, parentId, parts }: Message): string {
  const content = parts.filter((part) => !isSurroundingText(part)).map(serializePart);
  return [`${role} ${parentId}`, ...content].join(PART_SEPARATOR);
}

function getOpeningText({ messages }: Chat): string {
  const opening = messages.find((message) => message.role === "user" && getMessageText(message)) ?? messages[0];
  return opening ? getMessageText(opening) : "";
}

export function getExplicitTitle(chat: Chat): string | undefined {
  const [{ title }, opening] = [chat, getOpeningText(chat)];
  const isDerived =
    title === UNTITLED ||
    title === deriveTitle(opening).trim() ||
    (title.length >= DERIVED_TITLE_LENGTH && toSingleLine(opening.slice(0, 1000)).startsWith(title));
  return isDerived ? undefined : title;
}

export function computeSignature(chat: Chat): TranscriptSignature {
  const [header] = chat.messages[0]?.parts.filter(isSurroundingText) ?? [];
  const last = chat.messages.at(-1);
  const lastText = last ? getMessageText(last) : "";
  const fenceCount = lastText.split("\n").filter((line) => FENCE.test(line)).length;
  return {
    title: getExplicitTitle(chat),
    header: normalizeText(header?.type === "attachment" ? (header.text ?? "") : "")
      .replace(VOLATILE_LINE, "")
      .trim(),
    messages: chat.messages.map(serializeMessage),
    isUnfinished: lastText === "" || fenceCount % 2 === 1 || last?.parts.at(-1)?.type === "tool",
  };
}

/** Whether `reply` is a prefix of `fullReply` that was saved during generation, and not an edit or another answer. */
function isTruncatedReply(reply: string, fullReply: string, isUnfinished: boolean, hasLaterMessages: boolean): boolean {
  if (!reply.startsWith("assistant")) return false;
  const suffix = reply.slice(-16);
  const suffixLength = (TRUNCATION_SUFFIX.exec(suffix) ?? /\n```$/.exec(suffix))?.[0].length ?? 0;
  const prefix = reply.slice(0, reply.length - suffixLength);
  if (!fullReply.startsWith(prefix)) return false;
  if (isUnfinished || TRUNCATION_SUFFIX.test(suffix)) return true;
  if (Buffer.byteLength(prefix.slice(prefix.indexOf(`${PART_SEPARATOR}text `) + 6)) < MIN_PREFIX_BYTES) return false;
  const boundary = fullReply.slice(prefix.length - 1, prefix.length + 1);
  if (hasLaterMessages) return !/^\d\d$/.test(boundary);
  return suffixLength === 0 && !/^\w\w$/.test(boundary) && !SENTENCE_END.test(suffix);
}

const areCompatible = (a: string | undefined, b: string | undefined): boolean => !a || !b || a === b;

/** Whether `later` is the same chat as `earlier`, unchanged or continued. */
export function isContinuation(later: TranscriptSignature, earlier: TranscriptSignature): boolean {
  const lastIndex = earlier.messages.length - 1;
  if (later.messages.length <= lastIndex) return false;
  if (!areCompatible(later.title, earlier.title) || !areCompatible(later.header, earlier.header)) return false;
  const hasLaterMessages = later.messages.length > earlier.messages.length;
  return earlier.messages.every((message, index) => {
    const laterMessage = later.messages[index] ?? "";
    if (message === laterMessage) return true;
    return index === lastIndex && isTruncatedReply(message, laterMessage, earlier.isUnfinished, hasLaterMessages);
  });
}

const ID_LENGTH = 24;
const CONTENT_ID = new RegExp(`^[\\da-f]{${ID_LENGTH}}$`);

export const isContentId = (text: string): boolean => CONTENT_ID.test(text);

/** Calls `onMessage` with the running hash of `chat` after each message, and returns the final hash. */
function hashMessages(chat: Chat, onMessage?: (hash: Hash, index: number) => void): Hash {
  const { title, header, messages } = computeSignature(chat);
  const hash = createHash("sha256").update(JSON.stringify([title, header]));
  for (const [index, message] of messages.entries()) {
    hash.update(`${message.length} `).update(message);
    onMessage?.(hash, index);
  }
  return hash;
}

const formatId = (hash: Hash, currentMessageId = ""): string =>
  hash.update(currentMessageId).digest("hex").slice(0, ID_LENGTH);

/** A hash of the whole content of `chat`, so the id depends on no other file. */
export const computeContentId = (chat: Chat): string => formatId(hashMessages(chat), getCurrentBranch(chat).at(-1)?.id);

/** The ids that the transcript had when it ended at each of its messages. */
export function computeEarlierIds(chat: Chat): string[] {
  const ids: string[] = [];
  hashMessages(chat, (hash, index) => ids.push(formatId(hash.copy(), chat.messages[index]?.id)));
  return ids;
}

/** The JSON in which `transcript` is passed on and stored. `savedAt` is the default for its update time. */
export function serializeTranscript(transcript: Transcript, savedAt: number): ChatJson {
  const { turns, title, updatedAt, original } = transcript;
  const chat = parseTranscript({ ...transcript }, "");
  return serializeChatJson({
    dsweb_transcript: TRANSCRIPT_FORMAT,
    id: original?.id ?? computeContentId(chat),
    ...transcript,
    title: title || deriveTitle(getOpeningText(chat)),
    updatedAt: updatedAt ?? turns.at(-1)?.createdAt ?? savedAt,
  });
}
