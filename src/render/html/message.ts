import { encodePathTarget } from "../../markdown/links.ts";
import type { Round } from "../../model/branches.ts";
import { type Attachment, type Message, type Part, STATUS_LABELS, type WebPage } from "../../model/chat.ts";
import { formatCount, toSingleLine } from "../../shared/text.ts";
import {
  type CitationLookup,
  createCitationLookup,
  describeUnknownContent,
  formatMessageMetadata,
  formatQueries,
  formatReasoningLabel,
  formatSizeSuffix,
  formatSpeakerLabel,
} from "../labels.ts";
import { getAttachmentPath, isImageName, type RenderOptions } from "../options.ts";
import type { VersionLinks } from "../versions.ts";
import { renderAnswerHtml } from "./answer.ts";
import { renderCodeBlock } from "./codeBlock.ts";
import { escapeHtml, renderExternalLink } from "./elements.ts";
import { renderQuestionHtml } from "./question.ts";

const escapeLabel = (text: string): string => escapeHtml(toSingleLine(text));

const renderCollapsible = (className: string, summary: string, body: string): string =>
  `<details class="${className}"><summary>${summary}</summary><div class="folded">${body}</div></details>`;

/** Renders a notice from dsweb or from the site, styled apart from the speaker's text. */
export const renderWarning = (label: string, text = ""): string =>
  `<p class="warning"><strong>${label}</strong> ${escapeLabel(text)}</p>`;

function renderAttachment(attachment: Attachment, { files }: RenderOptions): string {
  const name = escapeLabel(attachment.name);
  const renderCaption = (nameHtml: string): string =>
    `<strong>Attachment:</strong> ${nameHtml}${formatSizeSuffix(attachment.size)}`;
  const path = getAttachmentPath(attachment, files);
  if (path) {
    const target = escapeHtml(encodePathTarget(path));
    const image = isImageName(path) ? `<img src="${target}" alt="${name}">` : "";
    return `<p class="attachment">${renderCaption(`<a href="${target}">${name}</a>`)}${image}</p>`;
  }
  if (attachment.text === undefined) return `<p class="attachment">${renderCaption(name)}, not included</p>`;
  return renderCollapsible("attachment", renderCaption(name), renderCodeBlock(attachment.text));
}

function renderWebPage({ title, url }: WebPage, getCitationNumbers: CitationLookup): string {
  const numbers = getCitationNumbers(url);
  const badges = numbers.map((number) => `<span class="number">${number}</span> `).join("");
  return `<li${numbers[0] ? ` value="${numbers[0]}"` : ""}>${badges}${renderExternalLink(escapeLabel(title ?? url), url)}</li>`;
}

function renderPart(part: Part, { role }: Message, getCitationNumbers: CitationLookup, options: RenderOptions): string {
  switch (part.type) {
    case "text":
      return role === "user" ? renderQuestionHtml(part.text) : renderAnswerHtml(part.text);
    case "thinking":
      if (!options.thinking) return "";
      return renderCollapsible("thinking", formatReasoningLabel(part.seconds), renderAnswerHtml(part.text));
    case "search": {
      const queries = part.queries.length > 0 ? `<p>Searched ${escapeLabel(formatQueries(part.queries))}</p>` : "";
      const links = part.pages.map((page) => renderWebPage(page, getCitationNumbers)).join("\n");
      const summary = `Web: ${formatCount(part.pages.length, "page")}`;
      return renderCollapsible("search", summary, queries + (links && `<ol class="sources">${links}</ol>`));
    }
    case "attachment":
      return renderAttachment(part, options);
    case "document": {
      const body = part.language ? renderCodeBlock(part.text, part.language) : renderAnswerHtml(part.text);
      return `<div class="document"><p><strong>Document:</strong> ${escapeLabel(part.name)}</p>${body}</div>`;
    }
    case "tool": {
      const input = part.input ? renderCodeBlock(part.input, part.language) : "";
      const output = part.output ? `<p>Output:</p>${renderCodeBlock(part.output)}` : "";
      const name = `Tool: ${escapeLabel(part.name)}`;
      return input || output ? renderCollapsible("tool", name, input + output) : `<p class="tool">${name}</p>`;
    }
    case "notice":
      return renderWarning("Notice:", part.text);
    case "unknown":
      return renderWarning("Not shown:", describeUnknownContent(part.name));
  }
}

export interface PageContext extends RenderOptions {
  versionLabels: Map<Message, string>;
  versionLinks: Map<Message, VersionLinks>;
}

export function renderMessageHtml(message: Message, round: Round, context: PageContext): string {
  const { anchor, others = [] } = context.versionLinks.get(message) ?? {};
  const links = others.map((other) => `<a href="#${other.anchor}">${other.label}</a>`).join(", ");
  const versions = links && `<span class="versions"> · see ${links}</span>`;
  const metadata = formatMessageMetadata(message, context.versionLabels);
  const getCitationNumbers = createCitationLookup(message);
  const parts = message.parts.map((part) => renderPart(part, message, getCitationNumbers, context));
  if (message.status !== "finished") parts.push(renderWarning(`${STATUS_LABELS[message.status]}.`));
  return `<article class="${message.role}"${anchor ? ` id="${anchor}"` : ""}>
<header><h2>${formatSpeakerLabel(message, round)}</h2> <span>${metadata}${versions}</span></header>
${parts.join("\n")}
</article>`;
}
