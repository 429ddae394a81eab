import { formatCodeFence } from "../../markdown/code.ts";
import type { Round } from "../../model/branches.ts";
import { type Message, type MessageStatus, type Part, STATUS_LABELS } from "../../model/chat.ts";
import { formatByteSize, toSingleLine } from "../../shared/text.ts";
import { countDecitokens } from "../tokens.ts";

/** A round's question, or all of its replies, with secrets masked in every text. */
export interface MaskedMessage {
  parts: Extract<Part, { type: "text" | "document" }>[];
  /** `parts` joined as Markdown. */
  text: string;
  attachments: string[];
  /** One line each for attachments, site notices, unknown parts and an unfinished `status`. */
  notices: string[];
  status: MessageStatus;
}

/** A round without its reasoning, searches and tool calls, which a pack never prints. */
export interface MaskedRound {
  /** The index of its chat in the pack. */
  chatIndex: number;
  number: number;
  question: MaskedMessage;
  answer: MaskedMessage;
  /** Set if the previous round is not in the pack, to resolve a reply such as "yes". */
  previousAnswer?: MaskedMessage;
}

/** Masks secrets and removes terminal controls. */
type Mask = (text: string) => string;

function addPart(masked: MaskedMessage, part: Part, mask: Mask): void {
  const maskLine = (text: string): string => toSingleLine(mask(text));
  if (part.type === "text") masked.parts.push({ ...part, text: mask(part.text) });
  else if (part.type === "document") masked.parts.push({ ...part, name: maskLine(part.name), text: mask(part.text) });
  else if (part.type === "notice") masked.notices.push(`Notice: ${maskLine(part.text)}`);
  else if (part.type === "unknown")
    masked.notices.push(`Not shown: content of the unknown type ${maskLine(part.name)}`);
  else if (part.type === "attachment") {
    const name = maskLine(part.name);
    masked.attachments.push(name);
    masked.notices.push(`Attachment, not included: ${name}${part.size ? ` (${formatByteSize(part.size)})` : ""}`);
  }
}

function formatPart(part: MaskedMessage["parts"][number]): string {
  if (part.type === "text") return part.text;
  return `Document: ${part.name}\n\n${part.language ? formatCodeFence(part.text, part.language) : part.text}`;
}

function maskMessages(messages: Message[], mask: Mask): MaskedMessage {
  const masked: MaskedMessage = {
    parts: [],
    text: "",
    attachments: [],
    notices: [],
    status: messages.at(-1)?.status ?? "finished",
  };
  for (const message of messages) for (const part of message.parts) addPart(masked, part, mask);
  masked.text = masked.parts.map(formatPart).filter(Boolean).join("\n\n");
  if (masked.status !== "finished") masked.notices.push(STATUS_LABELS[masked.status]);
  return masked;
}

export function maskRound(chatIndex: number, { number, question, replies }: Round, mask: Mask): MaskedRound {
  return {
    chatIndex,
    number,
    question: maskMessages(question ? [question] : [], mask),
    answer: maskMessages(replies, mask),
  };
}

export const getRoundSize = ({ question, answer }: MaskedRound): number =>
  countDecitokens(question.text) + countDecitokens(answer.text);
