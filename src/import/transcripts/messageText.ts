// Extracts each message's text from between two labels, without what the exporter or the page added around it.

import { replaceOutsideCode } from "../../markdown/code.ts";
import type { Part } from "../../model/chat.ts";
import { REASONING_TITLE, splitReasoning } from "../../sites/reasoningTags.ts";
import { getInnerLabels, type Interpretation, QUOTED_STYLE } from "./interpretation.ts";
import { type SpeakerLabel, TIME } from "./labelSyntax.ts";

const RULE = /^ {0,3}(?:[-=*_] ?){3,}$/;
const ROUND_HEADING = /^#{1,6} [^\p{L}]{0,8}(?:第 ?\d+ ?轮(?:对话)?|(?:round|turn|exchange|对话|轮次) ?#?\d+)$/iu;
const BACK_LINK = /^#{0,6} ?\[(?:back to )?top\]\(#[\w-]*\)$/i;
const TIME_LINE = new RegExp(`^(?:> ?)?[*_(]{0,2}${TIME}[*_)]{0,2}[ \\t]*(?=\\n|$)`, "u");
const TIME_ELEMENT = /^<time datetime="[^\n]{1,200}?<\/time>/;
/** On claude.ai, the time follows each question. */
const PAGE_TIME = /(?:\d{1,2}:\d\d(?:\s?[AP]M)?|\n[A-Z][a-z]{2} \d{1,2}(?:, \d{4})?|\n\d+ \w+ ago)$/;
/** The longest preview of a message that claude.ai puts in its label. */
const MAX_PREVIEW_LENGTH = 300;
/** claude.ai repeats the summary of the reasoning above an answer. */
const REPEATED_LINE = /^([^\n]{10,200}?)\s*\1\s*(?=\S)/;
/** A shorter heading that is a prefix of a question is a title, and not a truncated copy of the question. */
const MIN_TRUNCATED_LENGTH = 30;
const SINGLE_CODE_BLOCK = /^(`{3,})[ \t]*\n(?<content>(?:(?!\1)[^\n]*\n)*)\1$/;
const REASONING_NAME = new RegExp(`^${REASONING_TITLE}$`, "u");
const INLINE_IMAGE =
  /!\[(?<alt>[^[\]\n]{0,200})\]\(data:[^\s()]*\)|<img\b[^<>]{0,200}?src="data:[^"<>]*"[^<>]{0,200}>/g;

export interface MessageText {
  label: SpeakerLabel;
  text: string;
  /** The source text that may contain the message's date. */
  timestamp: string;
  /** Reasoning that has a label of its own, between the question and this reply. */
  reasoning?: string;
}

function removeLastLine(text: string, isRemoved: (line: string) => boolean): string {
  const lastLine = text.lastIndexOf("\n") + 1;
  return isRemoved(text.slice(lastLine, lastLine + 300)) ? text.slice(0, lastLine).trimEnd() : text;
}

/** Removes leading blank lines. Indentation is kept unless `text` begins on its label's line. */
function removeBlankStart(text: string): string {
  const start = text.search(/\S/);
  return start < 0 ? "" : text.slice(text.lastIndexOf("\n", start) + 1 || start);
}

/** Removes the blank lines, rules, links and round heading that lead to the next label. */
export const trimSeparators = (text: string): string =>
  removeBlankStart(
    [RULE, BACK_LINK, ROUND_HEADING, RULE, RULE].reduce(
      (rest, pattern) => removeLastLine(rest, (line) => pattern.test(line)),
      text.trimEnd(),
    ),
  );

const normalizeWords = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** Whether `line` is a heading that repeats `question`, its first line, or a truncated start of it. */
export function isQuestionHeading(line: string, question: string): boolean {
  const words = /^#{1,6} /.test(line) ? normalizeWords(line) : "";
  const opening = question.slice(0, 1000).trim();
  const mayBeTruncated = line.length > MIN_TRUNCATED_LENGTH || /(?:…|\.{3})$/.test(line);
  const equalsFirstLine = words === normalizeWords(opening.split("\n", 1)[0] ?? "");
  return words !== "" && (mayBeTruncated || equalsFirstLine) && normalizeWords(opening).startsWith(words);
}

/** Removes the copy of a message's first sentence that claude.ai has for screen readers. */
function removePreview(text: string): string {
  const lineLength = `${text}\n`.indexOf("\n");
  const words = normalizeWords(text.slice(0, Math.min(lineLength, MAX_PREVIEW_LENGTH)));
  if (words && lineLength < MAX_PREVIEW_LENGTH && normalizeWords(text.slice(lineLength, 2000)).includes(words)) {
    return text.slice(lineLength).trimStart();
  }
  return text.replace(/^([^\n]{2,300}?)…?(?=\1)/, "");
}

/** Removes the headings that repeat the next question, if most questions have one. `head` is the text above `messages`. */
function removeQuestionHeadings(messages: MessageText[], head: string): void {
  const removals = messages.flatMap(({ label, text: question }, index) => {
    if (label.role !== "user") return [];
    const previous = messages[index - 1];
    const source = previous?.text ?? head;
    const text = removeLastLine(source, (line) => isQuestionHeading(line, question));
    return { previous, text, hasHeading: text !== source };
  });
  const withHeading = removals.filter(({ hasHeading }) => hasHeading);
  if (2 * withHeading.length <= removals.length) return;
  for (const { previous, text } of withHeading) if (previous) previous.text = trimSeparators(text);
}

export function extractMessages(body: string, interpretation: Interpretation, end: number): MessageText[] {
  const { labels } = interpretation;
  const innerLabels = getInnerLabels(interpretation);
  const messages = labels.map(
    (label): MessageText => ({ label, text: "", timestamp: body.slice(label.start, label.end) }),
  );
  for (const [index, message] of messages.entries()) {
    const next = messages[index + 1];
    const reasoningLabel =
      message.label.role === "user" && next?.label.role === "assistant"
        ? innerLabels[index]?.find(({ name, style }) => style === next.label.style && REASONING_NAME.test(name))
        : undefined;
    message.text = trimSeparators(body.slice(message.label.end, (reasoningLabel ?? next?.label)?.start ?? end));
    if (next && reasoningLabel) next.reasoning = trimSeparators(body.slice(reasoningLabel.end, next.label.start));
  }

  // A timestamp line or an enclosing fence is removed only if every message has one.
  const hasTimeLines =
    messages.every(({ text }) => TIME_LINE.test(text)) && messages.some(({ text }) => text.includes("\n"));
  const isFenced = messages.every(({ text }) => SINGLE_CODE_BLOCK.test(text));
  const isClaudePage = messages.some(({ timestamp }) => timestamp.startsWith("Claude responded:"));
  for (const message of messages) {
    const [time = ""] = (hasTimeLines ? TIME_LINE : TIME_ELEMENT).exec(message.text) ?? [];
    let text = time ? removeBlankStart(message.text.slice(time.length)) : message.text;
    const isQuestion = message.label.role === "user";
    if (isFenced) text = SINGLE_CODE_BLOCK.exec(text)?.groups?.content?.trimEnd() ?? text;
    if (isClaudePage) text = removePreview(isQuestion ? text.replace(PAGE_TIME, "").trimEnd() : text);
    const status = isClaudePage && !isQuestion ? REPEATED_LINE.exec(text) : null;
    if (status) [message.reasoning, text] = [status[1], text.slice(status[0].length)];
    if (isQuestion && message.label.style === QUOTED_STYLE) text = text.replace(/^> ?/gm, "");
    message.text = text;
    message.timestamp += time;
  }
  removeQuestionHeadings(messages, body.slice(0, labels[0]?.start).trimEnd());
  return messages;
}

/** An image that is inlined as a data URL becomes an attachment with only a name. */
export function toParts({ label, text: source, reasoning }: MessageText): Part[] {
  const parts: Part[] = reasoning ? [{ type: "thinking", text: reasoning }] : [];
  const withoutImages = replaceOutsideCode(source, INLINE_IMAGE, ({ groups }) => {
    parts.push({ type: "attachment", name: groups?.alt || "image" });
    return "";
  });
  const text = withoutImages === source ? source : withoutImages.trim();
  if (label.role === "assistant") return [...parts, ...splitReasoning(text)];
  return text ? [...parts, { type: "text", text }] : parts;
}
