import { isFollowableUrl } from "../../markdown/links.ts";
import { stripControlCharacters } from "../../shared/text.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const SPECIAL_CHARACTER = /[&<>"]/;

/** Escapes `text`, which must have no control characters, for element content or a double-quoted attribute. */
export const escapePrintable = (text: string): string =>
  SPECIAL_CHARACTER.test(text) ? text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? character) : text;

export const escapeHtml = (text: string): string => escapePrintable(stripControlCharacters(text));

export const renderLinkOpenTag = (url: string, className?: string): string =>
  `<a${className ? ` class="${className}"` : ""} href="${escapeHtml(url)}" rel="noreferrer">`;

/** Returns a link, or only `labelHtml` if `url` is not http, https or mailto. */
export const renderExternalLink = (labelHtml: string, url: string, className?: string): string =>
  isFollowableUrl(url) ? `${renderLinkOpenTag(url, className)}${labelHtml}</a>` : labelHtml;
