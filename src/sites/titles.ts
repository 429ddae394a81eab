import { type Chat, getMessageText, UNTITLED } from "../model/chat.ts";
import { MASK, maskSecrets } from "../secrets/mask.ts";
import { asNonEmptyString } from "../shared/json.ts";
import { toSingleLine } from "../shared/text.ts";

export const normalizeTitle = (value: unknown): string => toSingleLine(asNonEmptyString(value) ?? "") || UNTITLED;

/** Only this many characters are masked: far more than a title, a secret that starts in it, and the secret's context. */
const MAX_SCAN_LENGTH = 50_000;

const maskPrefix = (text: string): string => maskSecrets(text.trimStart().slice(0, MAX_SCAN_LENGTH)).text;

/** Returns the first `length` characters of `text` after masking, as the title of a chat that has none. */
export function deriveTitle(text: string, length = 60): string {
  const line = toSingleLine(maskPrefix(text).slice(0, 10 * length));
  const end = [...line].slice(0, length).join("").length;
  const lastMask = line.lastIndexOf(MASK, end - 1);
  return line.slice(0, lastMask < 0 ? end : Math.max(end, lastMask + MASK.length));
}

/** The letters and digits at the start of `text`. A title may lack the markup and white space of its message. */
const toAlphanumericPrefix = (text: string): string => text.slice(0, 4000).replace(/[^\p{L}\p{N}]/gu, "");

/**
 * A site, an exporter or an older raw copy may use the truncated first message as `chat.title`. If the truncation hides
 * a secret from the masker, this derives the title again from the whole message.
 */
export function repairTruncatedTitle(chat: Chat): void {
  const firstMessage =
    chat.messages.find((message) => message.role === "user" && getMessageText(message)) ?? chat.messages[0];
  const text = firstMessage ? getMessageText(firstMessage) : "";
  if (!toAlphanumericPrefix(text).startsWith(toAlphanumericPrefix(chat.title))) return;
  const [maskedText, maskedTitle] = [maskPrefix(text), maskSecrets(chat.title).text];
  if (!toAlphanumericPrefix(maskedText).startsWith(toAlphanumericPrefix(maskedTitle)))
    chat.title = deriveTitle(text, [...chat.title].length);
}
