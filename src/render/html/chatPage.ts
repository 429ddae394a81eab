import { formatEnglish } from "../../i18n/english.ts";
import { encodePathTarget, isFollowableUrl } from "../../markdown/links.ts";
import { getRoundMessages, getRounds, getVersionLabels, type Round } from "../../model/branches.ts";
import type { Chat, Message } from "../../model/chat.ts";
import { formatCount } from "../../shared/text.ts";
import { formatLocalTime } from "../../shared/time.ts";
import type { RenderOptions } from "../options.ts";
import { buildVersionLinks, getMessagePreview, getOtherVersions, type OtherVersion } from "../versions.ts";
import codeStyle from "./codeBlock.css";
import { escapeHtml, renderExternalLink } from "./elements.ts";
import { getFormulaStyle } from "./formula.ts";
import messageStyle from "./message.css";
import { type PageContext, renderMessageHtml, renderWarning } from "./message.ts";
import outlineStyle from "./outline.css";
import { renderHtmlDocument } from "./page.ts";
import proseStyle from "./prose.css";

const STYLE = proseStyle + codeStyle + messageStyle + outlineStyle;

function renderOutline(rounds: Round[], others: OtherVersion[]): string {
  const renderEntry = (id: string, marker: number | string, messages: Message[], prefix = ""): string =>
    `<li><a href="#${id}"><b>${marker}</b> <span>${escapeHtml(prefix + getMessagePreview(messages))}</span></a></li>`;
  const entries = rounds.map((round) => renderEntry(`round-${round.number}`, round.number, getRoundMessages(round)));
  for (const [index, { title, rounds, question }] of others.entries()) {
    const messages = question ? [question] : rounds.flatMap(getRoundMessages);
    entries.push(renderEntry(`version-${index + 1}`, "↳", messages, `${title}: `));
  }
  if (entries.length < 2) return "";
  return `<nav aria-label="Outline"><details open><summary>Outline</summary><ol>
${entries.join("\n")}
</ol></details></nav>`;
}

function renderHeader({ title, updatedAt, url, gaps }: Chat, rounds: Round[], { index }: RenderOptions): string {
  const details = [formatCount(rounds.length, "round"), `updated ${formatLocalTime(updatedAt)}`];
  if (url && isFollowableUrl(url)) details.push(renderExternalLink("open the original", url));
  const warnings = gaps.map((reason) => renderWarning("Incomplete:", formatEnglish(reason))).join("");
  const backLink = index ? `<a class="back" href="${escapeHtml(encodePathTarget(index))}">← All chats</a>` : "";
  return `<header>${backLink}<h1>${escapeHtml(title)}</h1><p class="facts">${details.join(" · ")}</p>${warnings}</header>`;
}

function renderRound(round: Round, context: PageContext): string {
  const articles = getRoundMessages(round).map((message) => renderMessageHtml(message, round, context));
  return articles.join("\n");
}

function renderVersion({ title, rounds, question }: OtherVersion, index: number, context: PageContext): string {
  const questionLink = question
    ? `<p class="asked">In answer to: <a href="#${context.versionLinks.get(question)?.anchor}">“${escapeHtml(getMessagePreview([question]))}”</a></p>`
    : "";
  const articles = rounds.map((round) => renderRound(round, context)).join("\n");
  return `<section class="version" id="version-${index + 1}">\n<h2>${title}</h2>${questionLink}\n${articles}\n</section>`;
}

/** Renders `chat` as one page with no script, which depends on no file except the copied attachments. */
export function renderHtml(chat: Chat, options: RenderOptions): string {
  const { id, site, pinned, title } = chat;
  const [rounds, others] = [getRounds(chat), getOtherVersions(chat, options)];
  const context = { ...options, versionLabels: getVersionLabels(chat), versionLinks: buildVersionLinks(chat, options) };
  const sections = [
    ...rounds.map((round) => `<section id="round-${round.number}">\n${renderRound(round, context)}\n</section>`),
    ...others.map((version, index) => renderVersion(version, index, context)),
  ];
  const body = `${renderHeader(chat, rounds, options)}\n${renderOutline(rounds, others)}\n<main>\n${sections.join("\n")}\n</main>`;
  const previews = rounds.slice(0, 3).map((round) => getMessagePreview(getRoundMessages(round)));
  const [languageSample, style] = [title + previews.join(""), getFormulaStyle(body) + STYLE];
  return renderHtmlDocument({ title, languageSample, style, body, metadata: { id, site, pinned } });
}
