import { createRangeCursor, findCodeRanges, replaceOutsideCode } from "../../markdown/code.ts";
import type { Message, Part, WebPage } from "../../model/chat.ts";
import { asArray, asNonEmptyString, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import {
  addReplyStatus,
  getHistoryMessages,
  HISTORY_TREE_PRIVATE_PATHS,
  parseHistoryTree,
  parseUploads,
} from "../historyTree.ts";
import { parseTagAttributes } from "../markup.ts";
import { PartList, toWebPages } from "../partList.ts";
import { splitReasoning } from "../reasoningTags.ts";
import { removePaths } from "../scrub.ts";
import type { SiteParser } from "../siteParser.ts";

/** The reply's text contains reasoning and tool calls as `<details>` elements. The last one may be unclosed. */
const DETAILS =
  /^<details type="(?<type>reasoning|tool_calls|code_interpreter)"(?<attributes>[^>\n]*)>\s*(?:<summary>[^\n]{0,200}?<\/summary>)?(?<body>.*?)(?:<\/details>|$(?!\n))/gms;
const CITATION = /\[(\d{1,3}(?:, ?\d{1,3}){0,30})\](?![(:])/g;
const ENTITIES: Record<string, string> = { quot: '"', "#x27": "'", "#39": "'", lt: "<", gt: ">", amp: "&" };

const unescapeHtml = (html: string): string =>
  html.replace(/&(quot|#x27|#39|lt|gt|amp);/g, (entity, name: string) => ENTITIES[name] ?? entity);

function parseDetailsElement({ type, attributes = "", body = "" }: Record<string, string | undefined>): Part {
  const { duration, name, arguments: input, result, output = result } = parseTagAttributes(attributes);
  const text = unescapeHtml(body.trim());
  if (type === "reasoning") {
    return { type: "thinking", text: text.replace(/^> ?/gm, ""), seconds: Number(duration) || undefined };
  }
  const [, language = "json", code = input && unescapeHtml(input)] = /^```(\w+)\n(.*)\n```$/s.exec(text) ?? [];
  return {
    type: "tool",
    name: name ?? "Code interpreter",
    language,
    input: code,
    output: output && unescapeHtml(output),
  };
}

/** Returns one entry per distinct source, so that `[N]` refers to entry N - 1. An upload's entry has no page. */
function parseSources({ sources, citations }: JsonObject): WebPage[][] {
  const byId = new Map<unknown, WebPage[]>();
  for (const entry of asObjects(sources ?? citations)) {
    const source = asObject(entry.source);
    const passages = asArray(entry.metadata).map(asObject);
    for (const { source: sourceId, title, name } of passages.length > 0 ? passages : [{} as JsonObject]) {
      const id = sourceId ?? source.id ?? source.name;
      const [page] = [
        ...toWebPages({ url: id, title: title ?? name }),
        ...toWebPages({ url: source.url, title: source.name }),
      ];
      if (!byId.has(id)) byId.set(id, page ? [page] : []);
    }
  }
  return [...byId.values()];
}

/** Newer versions also keep a reply as a list of items, and may leave `content` empty. */
function parseOutputItems(output: unknown): Part[] {
  const pendingCalls = new Map<unknown, Extract<Part, { type: "tool" }>>();
  return asObjects(output).flatMap((item): Part[] => {
    const text = asObjects([item.content, item.summary, item.output].flat())
      .flatMap((piece) => asNonEmptyString(piece.text) ?? [])
      .join("");
    if (item.type === "message") return splitReasoning(text);
    if (item.type === "reasoning") return text ? [{ type: "thinking", text }] : [];
    if (!String(item.type).startsWith("function_call")) return [{ type: "unknown", name: String(item.type) }];
    const result = findString(item.output, text);
    const call = item.type === "function_call_output" ? pendingCalls.get(item.call_id) : undefined;
    if (call) {
      call.output = result;
      pendingCalls.delete(item.call_id);
      return [];
    }
    const name = asNonEmptyString(item.name) ?? "tool";
    const tool: Part = {
      type: "tool",
      name,
      language: "json",
      input: asNonEmptyString(item.arguments),
      output: result,
    };
    if (item.type === "function_call") pendingCalls.set(item.call_id, tool);
    return [tool];
  });
}

function parseContent(content: string): Part[] {
  const parts: Part[] = [];
  const isInCode = createRangeCursor(
    content.includes("<details") ? findCodeRanges(content.replace(DETAILS, (block) => "x".repeat(block.length))) : [],
  );
  let offset = 0;
  for (const { 0: block, index: matchOffset, groups = {} } of content.matchAll(DETAILS)) {
    if (isInCode(matchOffset)) continue;
    parts.push(...splitReasoning(content.slice(offset, matchOffset).trim()), parseDetailsElement(groups));
    offset = matchOffset + block.length;
  }
  return [...parts, ...splitReasoning(offset > 0 ? content.slice(offset).trim() : content)];
}

function parseOpenWebUiReply(rawMessage: JsonObject): Pick<Message, "parts" | "status"> {
  const list = new PartList();
  const sources = parseSources(rawMessage);
  list.addPages(sources.flat());
  // A number without a page is left unchanged, since it may not be a citation.
  const linkCitation = ([marker, numbers = ""]: RegExpExecArray): string =>
    list.cite(numbers.split(",").flatMap((number) => sources[Number(number) - 1] ?? [])) || marker;
  const content = asNonEmptyString(rawMessage.content);
  for (const part of content ? parseContent(content) : parseOutputItems(rawMessage.output)) {
    const hasCitations = part.type === "text" && sources.length > 0;
    list.add(hasCitations ? { ...part, text: replaceOutsideCode(part.text, CITATION, linkCitation) } : part);
  }
  for (const file of parseUploads(rawMessage)) list.add(file);
  return addReplyStatus(rawMessage, list.parts);
}

/** Open WebUI is self-hosted, so a chat has no URL. Qwen's `chatFiles` pattern also matches its exports. */
export const openWebUiParser: SiteParser = {
  scrub: (json) => removePaths(json, HISTORY_TREE_PRIVATE_PATHS),
  parseChat(json, site) {
    const rawMessages = getHistoryMessages(json);
    return rawMessages && parseHistoryTree(json, rawMessages, site, { parseReply: parseOpenWebUiReply });
  },
};
