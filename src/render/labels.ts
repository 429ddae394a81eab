// Labels that Markdown files, HTML pages and transcripts share.

import { CITATION_LINK, encodeLinkTarget } from "../markdown/links.ts";
import type { Round } from "../model/branches.ts";
import { getMessageText, type Message } from "../model/chat.ts";
import { formatByteSize } from "../shared/text.ts";
import { formatLocalTime } from "../shared/time.ts";

export const formatReasoningLabel = (seconds: number | undefined): string =>
  seconds ? `Reasoning (${Math.max(1, Math.round(seconds))} s)` : "Reasoning";

export const formatQueries = (queries: string[]): string => queries.map((query) => `“${query}”`).join(", ");

export const formatSizeSuffix = (size: number | undefined): string =>
  size === undefined ? "" : ` (${formatByteSize(size)})`;

export const describeUnknownContent = (name: string): string => `content of the unknown type ${name}`;

/** Returns the creation time of `message` and its label in `versions`, omitting whichever is unknown. */
export function formatMessageMetadata(message: Message, versions: Map<Message, string>): string {
  const time = message.createdAt ? formatLocalTime(message.createdAt) : "";
  const version = versions.get(message) ?? "";
  return time && version ? `${time}, ${version}` : time || version;
}

export const formatSpeakerLabel = ({ role }: Message, { number }: Round): string =>
  role === "user" ? `Round ${number}: User` : "Assistant";

/** Returns the citation numbers that a message uses for `url`. A site may give one URL several. */
export type CitationLookup = (url: string) => string[];

export function createCitationLookup(message: Message): CitationLookup {
  let numbers: Map<string, Set<string>> | undefined;
  return (url) => {
    if (!numbers) {
      numbers = new Map();
      const secondaryTexts = message.parts.map((part) =>
        part.type === "thinking" || part.type === "document" ? part.text : "",
      );
      for (const [link] of (getMessageText(message) + secondaryTexts.join("")).matchAll(CITATION_LINK)) {
        const [number = "", target = ""] = link.slice(2, -1).split(")](");
        numbers.set(target, (numbers.get(target) ?? new Set()).add(number));
      }
    }
    return [...(numbers.get(encodeLinkTarget(url)) ?? [])];
  };
}
