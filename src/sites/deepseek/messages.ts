import type { Attachment, Message, MessageStatus, Part, WebPage } from "../../model/chat.ts";
import {
  asArray,
  asNonEmptyString,
  asNumber,
  asObject,
  asObjects,
  asTime,
  type JsonObject,
} from "../../shared/json.ts";
import { type ContinuationRules, joinContinuations } from "../continuations.ts";
import { findString } from "../fields.ts";
import { CitationLinker } from "./citations.ts";

const STATUSES = new Map<unknown, MessageStatus>([
  ["FINISHED", "finished"],
  ["WIP", "generating"],
  ["CONTENT_FILTER", "filtered"],
  ["TIMEOUT", "failed"],
  ["FAILED", "failed"],
  ["CONTEXT_LENGTH_EXCEEDED", "failed"],
]);

/** Mapping exports store this fixed notice as an ordinary answer. */
const SERVER_BUSY = /^(The server is busy\. Please try again later\.|服务器繁忙，请稍后再试。)$/;

/** The site's replacement for a filtered answer, which is also stored as an ordinary answer. */
const REFUSAL =
  /^(Sorry, that['’]s beyond my current scope\. Let['’]s talk about something else\.|Sorry, I['’]m not sure how to approach this type of question yet\.[^\n]{0,100}|你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。)$/;

const CONTINUATION_RULES: ContinuationRules<JsonObject> = {
  // Reference markers are indexes into their own fragment's `references`, so such fragments stay separate.
  getText: ({ type, content, references }) =>
    type === "RESPONSE" && asArray(references).length === 0 ? asNonEmptyString(content) : undefined,
  join: ([first], content) => ({ ...first, content }),
};

function toAttachment(file: JsonObject): Attachment {
  return {
    type: "attachment",
    name: asNonEmptyString(file.file_name) ?? "unnamed file",
    size: asNumber(file.file_size),
    exportPath: asNonEmptyString(file.export_path),
  };
}

function toSearch(queries: unknown, results: unknown): Part[] {
  const pages: WebPage[] = [];
  for (const result of asObjects(results)) {
    const url = findString(result.url, result.source_page_url);
    if (url) pages.push({ url, title: asNonEmptyString(result.title) });
  }
  const queryTexts = asArray(queries).flatMap((query) => findString(query, asObject(query).query) ?? []);
  return pages.length + queryTexts.length > 0 ? [{ type: "search", queries: queryTexts, pages }] : [];
}

function toParts(fragment: JsonObject, citations: CitationLinker): Part[] {
  const content = asNonEmptyString(fragment.content);
  const unknown: Part = { type: "unknown", name: asNonEmptyString(fragment.type) ?? "fragment without a type" };
  switch (fragment.type) {
    case "REQUEST":
    case "RESPONSE":
    case "THINK": {
      if (!content) return fragment.content === "" || fragment.content === null ? [] : [unknown];
      if (fragment.type === "REQUEST") return [{ type: "text", text: content }];
      const text = citations.linkCitations(content, fragment.references);
      if (fragment.type === "THINK") return [{ type: "thinking", text, seconds: asNumber(fragment.elapsed_secs) }];
      return [{ type: SERVER_BUSY.test(text) || REFUSAL.test(text) ? "notice" : "text", text }];
    }
    case "SEARCH":
    case "TOOL_SEARCH":
    case "TOOL_IMAGE_SEARCH":
    case "READ_LINK":
      return toSearch(fragment.queries, fragment.results);
    case "TOOL_OPEN":
      return toSearch([], [fragment.result ?? fragment]);
    case "TOOL_FIND":
      return asNonEmptyString(fragment.pattern)
        ? [{ type: "tool", name: "Find in page", input: asNonEmptyString(fragment.pattern) }]
        : [];
    case "FILE":
      return asObjects(fragment.files).map(toAttachment);
    case "TEMPLATE_RESPONSE":
    case "TIP":
    case "CONTENT_RISK":
      return content ? [{ type: "notice", text: content }] : [];
    case "PARTIAL_FILE_READ": {
      const ratio = asNumber(fragment.ratio);
      return [{ type: "notice", text: `Only ${ratio === undefined ? "part" : `${ratio}%`} of the files was read.` }];
    }
    default:
      return [unknown];
  }
}

/** Converts a flat message, which the server returns without the `x-client-*` headers, to fragments. */
function convertFlatToFragments(rawMessage: JsonObject): JsonObject[] {
  return [
    { type: "SEARCH", results: rawMessage.search_results },
    { type: "THINK", content: rawMessage.thinking_content ?? null, elapsed_secs: rawMessage.thinking_elapsed_secs },
    { type: parseRole(rawMessage.role) === "user" ? "REQUEST" : "RESPONSE", content: rawMessage.content ?? null },
    ...asObjects(rawMessage.tips).map((tip) => ({ ...tip, type: "TIP" })),
  ];
}

function parseRole(role: unknown): Message["role"] | undefined {
  const name = asNonEmptyString(role)?.toLowerCase();
  return name === "user" || name === "assistant" ? name : undefined;
}

function getReplyStatus(rawMessage: JsonObject, fragments: JsonObject[], parts: Part[]): MessageStatus {
  // An unknown status must not count as finished.
  const status = asNonEmptyString(rawMessage.status) ? (STATUSES.get(rawMessage.status) ?? "unfinished") : "finished";
  if (status !== "finished" || parts.some((part) => part.type === "text" || part.type === "unknown")) return status;
  if (fragments.some(({ type, content }) => type === "RESPONSE" && REFUSAL.test(asNonEmptyString(content) ?? "")))
    return "filtered";
  const hasTemplateResponse = fragments.some(
    ({ type, content }) => type === "TEMPLATE_RESPONSE" || (type === "RESPONSE" && content),
  );
  return hasTemplateResponse ? "failed" : "unfinished";
}

export const isFlatMessage = (rawMessage: JsonObject): boolean =>
  asArray(rawMessage.fragments).length === 0 && "content" in rawMessage;

export const hasKnownShape = (rawMessage: JsonObject): boolean =>
  Array.isArray(rawMessage.fragments) || isFlatMessage(rawMessage);

/** Parses a message of any DeepSeek format. `expectedRole` is used if neither `role` nor a fragment gives the role. */
export function parseDeepSeekMessage(
  rawMessage: JsonObject,
  id: string,
  parentId: string | null,
  expectedRole: Message["role"],
): Message {
  const fragments = isFlatMessage(rawMessage) ? convertFlatToFragments(rawMessage) : asObjects(rawMessage.fragments);
  const citations = new CitationLinker(fragments);
  const parts: Part[] = asObjects(rawMessage.files).map(toAttachment);
  let role = parseRole(rawMessage.role);
  for (const fragment of joinContinuations(fragments, CONTINUATION_RULES)) {
    for (const part of toParts(fragment, citations)) parts.push(part);
    if (fragment.type === "REQUEST" || fragment.type === "FILE") role ??= "user";
    else if (fragment.type === "RESPONSE" || fragment.type === "THINK") role ??= "assistant";
  }
  if (!hasKnownShape(rawMessage)) parts.push({ type: "unknown", name: "message without fragments" });
  role ??= expectedRole;
  const status = role === "user" ? "finished" : getReplyStatus(rawMessage, fragments, parts);
  return { id, parentId, role, status, createdAt: asTime(rawMessage.inserted_at), parts };
}
