// The edited and regenerated versions of a chat, as Markdown files and HTML pages present them.
import { getOtherBranches, getRoundMessages, groupByParent, type Round } from "../model/branches.ts";
import { type Chat, getMessageText, type Message } from "../model/chat.ts";
import { toSingleLine, trimLoneSurrogate } from "../shared/text.ts";
import type { RenderOptions } from "./options.ts";

const PREVIEW_CHARACTERS = 120;
/** A message links to at most this many earlier versions, and as many later ones. */
const MAX_VERSION_DISTANCE = 10;

export interface OtherVersion {
  title: string;
  rounds: Round[];
  /** The question of a regenerated answer. It is not in `rounds`, since it is rendered with another version. */
  question?: Message;
}

/** Returns the start of the first non-empty text in `messages`. The first message's attachment name replaces an empty text. */
export function getMessagePreview(messages: Message[]): string {
  const attachmentName = messages[0]?.parts.find((part) => part.type === "attachment")?.name;
  const text = messages.map((message) => getMessageText(message).trim() || attachmentName).find(Boolean) ?? "…";
  const line = toSingleLine(text.slice(0, PREVIEW_CHARACTERS * 4));
  return line.length > PREVIEW_CHARACTERS ? `${trimLoneSurrogate(line.slice(0, PREVIEW_CHARACTERS))}…` : line;
}

/** Returns the branches other than the current one, or none unless `branches` is set. */
export function getOtherVersions(chat: Chat, { branches }: RenderOptions): OtherVersion[] {
  if (!branches) return [];
  const questions = new Map<string | null, Message | undefined>();
  for (const message of chat.messages)
    questions.set(message.id, message.role === "user" ? message : questions.get(message.parentId));
  return getOtherBranches(chat).map((rounds, index) => {
    const first = rounds.flatMap(getRoundMessages)[0];
    return {
      title: `Other version ${index + 1}, from round ${rounds[0]?.number}`,
      rounds,
      question: first?.role === "assistant" ? questions.get(first.id) : undefined,
    };
  });
}

export interface VersionLinks {
  /** The message's link fragment, such as `message-3`. */
  anchor: string;
  /** The message's other versions, if it was edited or regenerated. */
  others: { label: string; anchor: string }[];
}

/** Maps each message to its links. The map is empty unless `branches` is set. */
export function buildVersionLinks({ messages }: Chat, { branches }: RenderOptions): Map<Message, VersionLinks> {
  const links = new Map<Message, VersionLinks>();
  if (!branches) return links;
  for (const [index, message] of messages.entries()) links.set(message, { anchor: `message-${index + 1}`, others: [] });
  for (const siblings of groupByParent(messages).values()) {
    const versions = siblings.flatMap((message) => links.get(message) ?? []);
    const all = versions.map(({ anchor }, index) => ({ label: `version ${index + 1}`, anchor }));
    for (const [index, version] of versions.entries()) {
      const nearest = all.slice(Math.max(0, index - MAX_VERSION_DISTANCE), index + 1 + MAX_VERSION_DISTANCE);
      version.others = nearest.filter(({ anchor }) => anchor !== version.anchor);
    }
  }
  return links;
}
