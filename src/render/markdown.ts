import { formatEnglish } from "../i18n/english.ts";
import { formatCodeFence } from "../markdown/code.ts";
import { encodePathTarget, escapeInline, formatWebLink } from "../markdown/links.ts";
import { serializeAnswer } from "../markdown/serialize/answer.ts";
import { serializeQuestion } from "../markdown/serialize/question.ts";
import { serializeTranscriptText } from "../markdown/serialize/transcript.ts";
import { getRoundMessages, getRounds, getVersionLabels, type Round } from "../model/branches.ts";
import { type Attachment, type Chat, type Message, type Part, STATUS_LABELS } from "../model/chat.ts";
import { formatCount, toSingleLine } from "../shared/text.ts";
import {
  type CitationLookup,
  createCitationLookup,
  describeUnknownContent,
  formatMessageMetadata,
  formatQueries,
  formatReasoningLabel,
  formatSizeSuffix,
  formatSpeakerLabel,
} from "./labels.ts";
import { getAttachmentPath, isImageName, type RenderOptions } from "./options.ts";
import { buildVersionLinks, getMessagePreview, getOtherVersions, type VersionLinks } from "./versions.ts";

interface RenderContext extends Omit<RenderOptions, "branches"> {
  /** True for a Markdown file, which is escaped for viewers. False for a transcript, which is read as source. */
  isForViewer: boolean;
  versionLabels: Map<Message, string>;
  versionLinks?: Map<Message, VersionLinks>;
}

const formatBlockQuote = (text: string, marker = "> "): string =>
  marker + (text.includes("\r") ? text.replace(/\r\n?|\n/g, `$&${marker}`) : text.replaceAll("\n", `\n${marker}`));

const formatInline = (text: string, context: RenderContext): string =>
  context.isForViewer ? escapeInline(text) : toSingleLine(text);

function renderText(text: string, { role }: Message, context: RenderContext): string {
  if (!context.isForViewer) return serializeTranscriptText(text);
  return role === "user" ? serializeQuestion(text) : serializeAnswer(text);
}

/** Text with tabs gets a four-column quote marker, which preserves its tab stops and thus its lists and indented code. */
const renderQuotedText = (text: string, context: RenderContext): string =>
  context.isForViewer
    ? formatBlockQuote(serializeAnswer(text), text.includes("\t") ? "  > " : "> ")
    : serializeTranscriptText(formatBlockQuote(text));

/** `quote` must be a block quote, so that it is still set apart in Obsidian, whose `<details>` cannot contain Markdown. */
function renderCollapsible(label: string, quote: string, context: RenderContext): string {
  if (!context.isForViewer) return `> **${label}**\n> \n${quote}`;
  return `<details>\n<summary>${label}</summary>\n\n${quote}\n\n</details>`;
}

function renderAttachment(attachment: Attachment, context: RenderContext): string {
  const { name, size, text } = attachment;
  const label = formatInline(name, context);
  const sizeSuffix = formatSizeSuffix(size);
  const path = getAttachmentPath(attachment, context.files);
  if (path) {
    const link = `[${label}](${encodePathTarget(path)})`;
    return `**Attachment:** ${isImageName(path) ? `${label}${sizeSuffix}\n\n!${link}` : link + sizeSuffix}`;
  }
  if (text === undefined) return `**Attachment:** ${label}${sizeSuffix}, not included`;
  return `**Attachment:** ${label}${sizeSuffix}\n\n${renderCollapsible("Its text", formatBlockQuote(formatCodeFence(text)), context)}`;
}

function renderPart(part: Part, message: Message, getCitationNumbers: CitationLookup, context: RenderContext): string {
  switch (part.type) {
    case "text":
      return renderText(part.text, message, context);
    case "thinking":
      if (!context.thinking) return "";
      return renderCollapsible(formatReasoningLabel(part.seconds), renderQuotedText(part.text, context), context);
    case "search": {
      const queries = formatInline(formatQueries(part.queries), context);
      const pages = formatCount(part.pages.length, "page");
      if (!context.isForViewer) return `*Web: ${queries ? `searched ${queries}, ` : ""}${pages}*`;
      const items = part.pages.map(({ title, url }) => {
        const numbers = getCitationNumbers(url).map((number) => `(${number}) `);
        return `- ${numbers.join("")}${formatWebLink(title ?? url, url)}`;
      });
      const body = `${queries && `Searched ${queries}\n\n`}${items.join("\n")}`.trim();
      return renderCollapsible(`Web: ${pages}`, formatBlockQuote(body), context);
    }
    case "attachment":
      return renderAttachment(part, context);
    case "document": {
      const body = part.language ? formatCodeFence(part.text, part.language) : renderQuotedText(part.text, context);
      return `**Document:** ${formatInline(part.name, context)}\n\n${body}`;
    }
    case "tool": {
      const input = part.input ? `\n\n${formatCodeFence(part.input, part.language)}` : "";
      const output = part.output ? `\n\nOutput:\n\n${formatCodeFence(part.output)}` : "";
      const name = formatInline(part.name, context);
      if (!input && !output) return `*Tool: ${name}*`;
      return renderCollapsible("Tool", formatBlockQuote(`**${name}**${input}${output}`), context);
    }
    case "notice":
      return `> **Notice:** ${formatInline(part.text, context)}`;
    case "unknown":
      return `> **Not shown:** ${describeUnknownContent(formatInline(part.name, context))}`;
  }
}

/**
 * Obsidian links to a heading by its text, GitHub and VS Code by its slug. The two agree only for a one-word heading,
 * so each version gets one as its link target.
 */
function renderVersionLinks({ anchor, others }: VersionLinks): string {
  const links = others.map((other) => `[${other.label}](#${other.anchor})`);
  return `###### ${anchor.replace("m", "M")}\n\n*See ${links.join(", ")}.*`;
}

function renderMessage(message: Message, round: Round, context: RenderContext): string[] {
  const blocks = [`## ${formatSpeakerLabel(message, round)}`];
  const metadata = formatMessageMetadata(message, context.versionLabels);
  if (metadata) blocks.push(`*${metadata}*`);
  const links = context.versionLinks?.get(message);
  if (links?.others.length) blocks.push(renderVersionLinks(links));
  const getCitationNumbers = createCitationLookup(message);
  let followsText = false;
  for (const part of message.parts) {
    const rendered = renderPart(part, message, getCitationNumbers, context);
    if (!rendered) continue;
    // The comment keeps an indented text from continuing the previous text's list or code block.
    if (followsText && part.type === "text" && /^\s/.test(rendered)) blocks.push("<!-- -->");
    blocks.push(rendered);
    followsText = part.type === "text";
  }
  if (message.status !== "finished") blocks.push(`> **${STATUS_LABELS[message.status]}.**`);
  return blocks;
}

const renderRounds = (rounds: Round[], context: RenderContext): string[] =>
  rounds.flatMap((round) => getRoundMessages(round).flatMap((message) => renderMessage(message, round, context)));

/** Renders the title, the reasons why `chat` is incomplete, and `rounds`. */
function renderChat(chat: Chat, rounds: Round[], context: RenderContext): string[] {
  const warnings = chat.gaps.map((reason) => `> **Incomplete:** ${formatInline(formatEnglish(reason), context)}`);
  return [`# ${formatInline(chat.title, context)}`, ...warnings, ...renderRounds(rounds, context)];
}

/** Renders a Markdown file's body as blocks, which the caller joins with blank lines. */
export function renderMarkdown(chat: Chat, options: RenderOptions): string[] {
  const [versionLabels, versionLinks] = [getVersionLabels(chat), buildVersionLinks(chat, options)];
  const context = { ...options, isForViewer: true, versionLabels, versionLinks };
  const blocks = renderChat(chat, getRounds(chat), context);
  for (const { title, rounds, question } of getOtherVersions(chat, options)) {
    blocks.push(`# ${title}`);
    if (question) blocks.push(`*In answer to: “${escapeInline(getMessagePreview([question]))}”*`);
    for (const block of renderRounds(rounds, context)) blocks.push(block);
  }
  blocks.push(`${blocks.pop()}\n`);
  return blocks;
}

/** Renders `rounds` of `chat` for a terminal or an agent. `thinking` includes the reasoning. */
export function renderTranscript(chat: Chat, rounds: Round[], thinking: boolean): string {
  const context = { thinking, files: {}, isForViewer: false, versionLabels: getVersionLabels(chat) };
  return `${renderChat(chat, rounds, context).join("\n\n")}\n`;
}
