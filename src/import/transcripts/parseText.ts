import { stripVTControlCharacters } from "node:util";
import { msg } from "../../i18n/msg.ts";
import { splitFrontMatter } from "../../markdown/frontMatter.ts";
import { DswebError } from "../../shared/errors.ts";
import { asNonEmptyString, asObject, asTime, type JsonObject } from "../../shared/json.ts";
import type { SplitWarning, Transcript, TranscriptTurn } from "../../sites/transcript.ts";
import type { ChatFile } from "../containers/exportLayout.ts";
import { type AmbiguityOffsets, canContainMessages, findAmbiguities, findUndelimitedReasoning } from "./ambiguities.ts";
import { checkIsChat } from "./classifyDocument.ts";
import { detectDayFirst, parseDate } from "./dates.ts";
import { findContentStart, HEADER_FIELD, splitSignature, splitTitle } from "./header.ts";
import { chooseInterpretation } from "./interpretation.ts";
import { isMarkdownChatFile, parseMarkdownChatFile } from "./markdownChatFile.ts";
import { extractMessages, type MessageText, toParts, trimSeparators } from "./messageText.ts";
import { type ChatSection, splitChats } from "./splitChats.ts";

const MAX_FRONT_MATTER_LENGTH = 100_000;
const HEADER_NAME = "Text before the first message";
const FOOTER_NAME = "Text after the last message";

/** One chat of a file, with its offsets not yet converted to line numbers. */
interface ParsedChat {
  transcript: Transcript;
  ambiguityOffsets: AmbiguityOffsets;
}

async function parseFrontMatter(text: string): Promise<{ fields: JsonObject; body: string }> {
  const { yaml = "", body = "" } = splitFrontMatter(text) ?? {};
  if (!/^[\w"'#]/.test(yaml) || yaml.length > MAX_FRONT_MATTER_LENGTH) return { fields: {}, body: text };
  const { FAILSAFE_SCHEMA, load } = await import("js-yaml");
  try {
    // This schema reads every value as text, so an id that has lost its quotes does not become a number.
    const fields = asObject(load(yaml, { schema: FAILSAFE_SCHEMA }));
    // A transcript may begin with a horizontal rule, and then its first message parses as a field.
    const isMetadata =
      Object.keys(fields).length > 0 && !Object.keys(fields).some((key) => /^(User|You|Human)$/.test(key));
    return isMetadata ? { fields, body } : { fields: {}, body: text };
  } catch {
    return { fields: {}, body: text };
  }
}

function toTurn(message: MessageText, isDayFirst: boolean | undefined): TranscriptTurn {
  const { role = "user" } = message.label;
  const parts = toParts(message);
  const isUnfinished = role === "assistant" && parts.every(({ type }) => type === "thinking");
  const status = isUnfinished ? "unfinished" : undefined;
  return { role, parts, status, createdAt: parseDate(message.timestamp, isDayFirst) };
}

function parseChat(body: string, section: ChatSection, fields: JsonObject): ParsedChat {
  const { start, end } = section;
  const head = body.slice(start, section.labels[0]?.start);
  const { title = asNonEmptyString(fields.title), introduction: belowTitle } = splitTitle(
    start > 0 ? head.replace(/^#+/, "#") : head,
  );
  let introduction = trimSeparators(belowTitle);
  const introductionStart = start + head.indexOf(introduction);
  const { body: content, signature } = splitSignature(body.slice(start, end));
  const messages = extractMessages(body, section, start + content.length);
  const [first] = messages;
  const questionStart = first?.label.role === "assistant" ? findContentStart(introduction) : -1;
  if (first && questionStart >= 0) {
    const text = introduction.slice(questionStart);
    messages.unshift({ label: { ...first.label, role: "user" }, text, timestamp: "" });
    introduction = trimSeparators(introduction.slice(0, questionStart));
  }

  const headerFields = [
    ...Object.entries(fields).map(([key, value]) => ({ key, value: asNonEmptyString(value) ?? "" })),
    ...introduction.split("\n").map((line) => ({ key: "", value: "", ...HEADER_FIELD.exec(line)?.groups })),
  ];
  const dateSamples = [...headerFields.map(({ value }) => value), ...messages.map(({ timestamp }) => timestamp)];
  const isDayFirst = detectDayFirst(dateSamples);
  const findDate = (keyPattern: RegExp): number | undefined =>
    parseDate(headerFields.find(({ key }) => keyPattern.test(key))?.value ?? "", isDayFirst);
  const turns = messages.map((message) => toTurn(message, isDayFirst));
  const createdAt = asTime(fields.created) ?? findDate(/^(?:create|创建|date|日期)/i) ?? turns[0]?.createdAt;
  const lastMessageAt = turns.findLast((turn) => turn.createdAt)?.createdAt;
  // `created` in front matter is often the date of the file and not of its last message.
  const fallbackAt = fields.created ? undefined : createdAt;
  const updatedAt = asTime(fields.updated) ?? findDate(/^(?:update|更新)/i) ?? lastMessageAt ?? fallbackAt;

  const reasoning = findUndelimitedReasoning(messages, turns);
  if (introduction) turns[0]?.parts.unshift({ type: "attachment", name: HEADER_NAME, text: introduction });
  if (signature) turns.at(-1)?.parts.push({ type: "attachment", name: FOOTER_NAME, text: signature });
  return {
    transcript: { title, createdAt, updatedAt, turns },
    ambiguityOffsets: {
      ...findAmbiguities(body.slice(0, end), section),
      leadingText: canContainMessages(introduction) ? introductionStart : undefined,
      reasoning,
    },
  };
}

const countLines = (text: string): number => text.split("\n").length;

/** Parses a Markdown chat file, or the chats of a transcript. Empty if `file` is neither and is not `expected`. */
export async function parseTextFile(source: string, file: ChatFile): Promise<Transcript[]> {
  const text = source.replace(/\r\n?/g, "\n");
  const { fields, body: rawBody } = await parseFrontMatter(text.replace(/^\s*\n/, ""));
  if (isMarkdownChatFile(fields, rawBody)) return [parseMarkdownChatFile(fields, rawBody)];
  // A terminal's log has colour codes around its labels.
  const body = stripVTControlCharacters(rawBody);
  const interpretation = chooseInterpretation(body);
  if (!interpretation) {
    if (!file.expected) return [];
    if (/"role"\s*:\s*"/.test(body)) throw new DswebError("input", msg("files.textOutsideJson"));
    throw new DswebError("input", msg("files.noSpeakers"), msg("files.transcriptForm"));
  }
  if (!checkIsChat(body, interpretation.labels, file, asNonEmptyString(fields.title))) return [];

  let firstLine = countLines(text.slice(0, text.length - rawBody.length));
  const transcripts: Transcript[] = [];
  for (const section of splitChats(body, interpretation)) {
    const getLine = (offset: number): number => firstLine + countLines(body.slice(section.start, offset)) - 1;
    // Files that were concatenated each have their own front matter.
    const chatFrontMatter =
      section.start === 0 ? undefined : await parseFrontMatter(body.slice(section.start, section.end));
    const start = chatFrontMatter ? section.end - chatFrontMatter.body.length : 0;
    const { transcript, ambiguityOffsets } = parseChat(body, { ...section, start }, chatFrontMatter?.fields ?? fields);
    const doubts = Object.entries(ambiguityOffsets).flatMap(([reason, offset]) =>
      offset === undefined ? [] : [{ reason, line: getLine(offset) } as SplitWarning],
    );
    transcripts.push(doubts.length > 0 ? { ...transcript, doubts } : transcript);
    firstLine = getLine(section.end);
  }
  return transcripts;
}
