// Extracts a chat from an HTML chat file. The renderer escapes all chat text, so every `<` starts a generated tag.

import { formatCodeFence } from "../../markdown/code.ts";
import type { Part } from "../../model/chat.ts";
import { asNonEmptyString, asObject, asTime, type JsonObject, tryParseJson } from "../../shared/json.ts";
import { SITES } from "../../sites/registry.ts";
import type { Transcript, TranscriptTurn } from "../../sites/transcript.ts";
import { computeChatKey } from "../hashes.ts";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " " };
const ARTICLE = /<article class="(user|assistant)"[^>]*>\s*<header>.*?<\/header>(.*?)<\/article>/gs;
const DETAILS = /<details class="(\w+)"><summary>(.*?)<\/summary>(.*?)<\/details>/s;
const CODE_BLOCK = /<figure class="code">(?:<figcaption>([^<]*)<\/figcaption>)?(.*?)<\/figure>/s;
const FORMULA = /<span class="math[^"]*" title="([^"]*)">.*?<\/math>/gs;

/** Removes the tags from `html`, and decodes its entities. */
const extractText = (html = ""): string =>
  html.replace(/<[^<>]*>/g, "").replace(/&(amp|lt|gt|quot|nbsp);/g, (entity, name) => ENTITIES[name] ?? entity);

/** Keeps code blocks, formulas, list items and table cells apart. All other formatting is dropped. */
function convertToMarkdown(html = ""): string {
  const segments = html.split(CODE_BLOCK);
  const blocks: string[] = [];
  for (let index = 0; index < segments.length; index += 3) {
    const [prose = "", language, code] = segments.slice(index, index + 3);
    const separated = prose
      .replace(FORMULA, (_, tex) => `$${tex}$`)
      .replace(/<li\b[^<>]*>/g, "- ")
      .replace(/<\/t[dh]>/g, " | ")
      .replace(/<\/(?:p|h\d|tr|div)>|<br>(?!\n)/g, "\n");
    blocks.push(extractText(separated).trim());
    if (code !== undefined) blocks.push(formatCodeFence(extractText(code), extractText(language)));
  }
  return blocks.filter(Boolean).join("\n\n");
}

function parseParts(html: string): Part[] {
  const segments = html.split(DETAILS);
  const parts: Part[] = [];
  for (let index = 0; index < segments.length; index += 4) {
    const [prose, kind, summary, content] = segments.slice(index, index + 4);
    const [text, name] = [convertToMarkdown(prose), extractText(summary).replace(/^\w+: /, "")];
    if (text) parts.push({ type: "text", text });
    if (kind === "thinking") parts.push({ type: "thinking", text: convertToMarkdown(content) });
    if (kind === "tool") parts.push({ type: "tool", name, output: convertToMarkdown(content) });
    if (kind === "attachment") parts.push({ type: "attachment", name, text: convertToMarkdown(content) });
  }
  return parts;
}

/** For a page with no `dsweb-chat` element, `url` gives the id and the site. The id is `key` if `url` lacks it. */
function inferIdentity(url: string, key: string): JsonObject {
  return {
    id: url.split("/").find((segment) => computeChatKey(segment) === key) ?? key,
    site: SITES.find(({ id }) => url.split("/")[2]?.includes(id))?.id,
  };
}

/** Returns the current branch in `html`. `key` is the chat key in its signature. */
export function parseHtmlFile(html: string, key: string): Transcript {
  const header = html.slice(0, html.indexOf("<main"));
  const extractMatch = (pattern: RegExp): string => extractText(pattern.exec(header)?.[1]);
  const url = extractMatch(/href="([^"]*)"[^<>]*>open the original</);
  const metadata = asObject(tryParseJson(extractMatch(/<meta name="dsweb-chat" content="([^"]*)"/)));
  const { id, site, pinned } = metadata.id ? metadata : inferIdentity(url, key);
  const [currentBranch = ""] = html.slice(header.length).split('<section class="version"', 1);
  return {
    original: { id: String(id), site: asNonEmptyString(site), url, pinned: pinned === true },
    title: extractMatch(/<h1>([^<]*)/),
    updatedAt: asTime(
      extractMatch(/ updated (\d{4}-[^<·]+)/)
        .replace(" ", "T")
        .replaceAll(" ", ""),
    ),
    missing: header.includes("<strong>Incomplete:") ? ["noted"] : [],
    turns: Array.from(
      currentBranch.matchAll(ARTICLE),
      ([, role, content = ""]): TranscriptTurn => ({
        role: role === "user" ? "user" : "assistant",
        parts: parseParts(content),
      }),
    ),
  };
}
