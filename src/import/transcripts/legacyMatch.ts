// Earlier releases split some files at other lines, and kept reasoning and exporter decoration in the message text.
// Such a stored transcript no longer equals the file's current parse, so it is compared with the file's text.
import { stripVTControlCharacters } from "node:util";
import { type Chat, getPartTexts, type Message } from "../../model/chat.ts";
import { getExplicitTitle } from "./identity.ts";
import { findSpeaker, normalizeSpeakerName } from "./speakers.ts";

const INDEXED_LINE_COUNT = 50;
const REASONING_TAG = /<\/?think(?:ing)?>\s*/;

/** The non-blank lines, with their indentation. A reasoning tag counts as a line break. */
const splitLines = (text: string): string[] =>
  text
    .split(REASONING_TAG)
    .flatMap((segment) => segment.split(/\r\n?|\n/))
    .flatMap((line) => line.trimEnd() || []);

const listLines = (messages: Message[]): string[] =>
  messages
    .flatMap(({ parts }) => parts.flatMap((part) => (part.type === "unknown" ? [] : getPartTexts(part))))
    .flatMap(splitLines);

/** The index keys of a chat: two parses of one file have at least one of these lines in common. */
export const listOpeningLines = ({ messages }: Chat): string[] =>
  listLines(messages.slice(0, 1))
    .slice(0, INDEXED_LINE_COUNT)
    .map((line) => line.trim());

/** The `sourceLines` that lie before and between `lines`. Undefined unless all `lines` occur in them, in order. */
function listSkippedLines(lines: string[], sourceLines: string[]): string[] | undefined {
  const skippedLines: string[] = [];
  let matchedCount = 0;
  for (const sourceLine of sourceLines) {
    const line = lines[matchedCount] ?? "";
    // A speaker label may precede a message's first line.
    const isMatch =
      sourceLine === line || (sourceLine.endsWith(line) && /[:：\]】*_]\s*$/.test(sourceLine.slice(0, -line.length)));
    if (!isMatch) skippedLines.push(sourceLine);
    else if (++matchedCount === lines.length) return skippedLines;
  }
  return undefined;
}

const isLabelOrRule = (line: string): boolean =>
  /^[-=*_ ]+$/.test(line) || findSpeaker(normalizeSpeakerName(line)) !== undefined;

const removePunctuation = (title: string): string => title.replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Whether `stored` was parsed from the file that now gives `parsed`, or from an earlier state of it.
 * `sourceText` is the content of a text file. For JSON it is absent, and the text of `parsed` is used.
 */
export function isParsedFromSameFile(stored: Chat, parsed: Chat, sourceText: string | undefined): boolean {
  const [storedLines, parsedLines] = [listLines(stored.messages), listLines(parsed.messages)];
  const sourceLines = sourceText === undefined ? parsedLines : splitLines(stripVTControlCharacters(sourceText));
  const [storedTitle, title] = [getExplicitTitle(stored), getExplicitTitle(parsed)];
  if (storedTitle && title && removePunctuation(storedTitle) !== removePunctuation(title)) return false;
  const skippedLines = listSkippedLines(storedLines, sourceLines);
  if (!skippedLines) return false;
  // An `unknown` part was stored without its text, so any skipped line may be that text.
  if (stored.messages.some(({ parts }) => parts.some(({ type }) => type === "unknown"))) return true;
  // A skipped line that is now message text was either mistaken for a speaker label, or inserted since.
  const messageLines = new Set(parsedLines);
  return skippedLines.every((line) => !messageLines.has(line) || isLabelOrRule(line));
}
