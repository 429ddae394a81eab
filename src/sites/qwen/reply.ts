import { replaceOutsideCode } from "../../markdown/code.ts";
import type { Message, WebPage } from "../../model/chat.ts";
import { asNonEmptyString, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { asStrings, findString } from "../fields.ts";
import { addReplyStatus, parseUploads } from "../historyTree.ts";
import { parseEmbeddedJson } from "../markup.ts";
import { PartList, toWebPages } from "../partList.ts";
import { stripAccessKeys } from "./scrub.ts";

const CITATION = /\[\[(\d{1,4}(?:, ?\d{1,4}){0,30})\]\]/g;
const MEDIA_PHASE = /^(image|video)_(gen|edit)/;

const getSearchResults = ({ extra, webSearchInfo }: JsonObject): JsonObject[] =>
  asObjects(asObject(extra).web_search_info ?? asObject(asObject(extra).tool_result).docs ?? webSearchInfo);

/** Newer models give their reasoning only as titled summaries. */
function formatSummary({ summary_title: title, summary_thought: thought }: JsonObject): string {
  const [titles, thoughts] = [asStrings(asObject(title).content), asStrings(asObject(thought).content)];
  const count = Math.max(titles.length, thoughts.length);
  const paragraphs = Array.from({ length: count }, (_, index) => [
    titles[index] && `**${titles[index].trim()}**`,
    thoughts[index],
  ]);
  return paragraphs.flat().filter(Boolean).join("\n\n");
}

function addToolCall(block: JsonObject, phase: string, list: PartList): void {
  const extra = asObject(block.extra);
  const input = asNonEmptyString(asObject(block.function_call).arguments);
  if (phase === "web_search") {
    const { queries, query } = asObject(parseEmbeddedJson(input));
    list.addQueries(asStrings([queries, query].flat()));
  } else if (phase === "web_extractor") list.addPages(asObjects(extra.web_extract_info).flatMap(toWebPages));
  else {
    const output = findString(block.content, extra.tool_result, extra.code_interpreter_info);
    list.add({
      type: "tool",
      name: asNonEmptyString(block.name) ?? phase,
      language: "json",
      input,
      output: output && stripAccessKeys(output),
    });
  }
}

/** A reply is a list of blocks, each of one `phase`. Older chats, and unfinished replies, have only `content`. */
function getReplyBlocks({ content_list: list, content, reasoning_content: reasoning }: JsonObject): JsonObject[] {
  const blocks = asObjects(list).filter(({ phase }) => phase !== "KeepAlive");
  if (blocks.length === 0) blocks.push({ phase: "think", content: reasoning });
  const hasAnswer = blocks.some((block) => block.content && (block.phase === "answer" || block.content === content));
  return hasAnswer ? blocks : [...blocks, { phase: "answer", content }];
}

export function parseQwenReply(rawMessage: JsonObject): Pick<Message, "parts" | "status"> {
  const blocks = getReplyBlocks(rawMessage);
  const blockResults = blocks.flatMap(getSearchResults);
  // `[[N]]` is a 1-based index into the results of all the reply's searches.
  const results = blockResults.length > 0 ? blockResults : getSearchResults(rawMessage);
  const list = new PartList();
  const getCitedPages = (numbers = ""): WebPage[] =>
    numbers.split(",").flatMap((number) => toWebPages(results[Number(number) - 1] ?? {}));
  const linkCitations = (text: string): string =>
    stripAccessKeys(
      results.length > 0
        ? replaceOutsideCode(text, CITATION, ([, numbers]) => list.cite(getCitedPages(numbers)))
        : text,
    );

  if (blockResults.length === 0) list.addPages(results.flatMap(toWebPages));
  for (const block of blocks) {
    const [phase = "answer", content] = [asNonEmptyString(block.phase), asNonEmptyString(block.content)];
    if (phase === "think" || phase === "thinking_summary") {
      const text = content ?? formatSummary(asObject(block.extra));
      if (text.trim()) list.add({ type: "thinking", text: linkCitations(text) });
    } else if (MEDIA_PHASE.test(phase) && content?.startsWith("http")) {
      list.add({ type: "attachment", name: content.split("?")[0]?.split("/").at(-1) || "image" });
    } else if (block.role === "function" || block.function_call || phase.startsWith("web_"))
      addToolCall(block, phase, list);
    // The content of an unknown phase, such as a deep research step, is kept as text.
    else if (content?.trim()) list.add({ type: "text", text: linkCitations(content) });
    else if (phase !== "answer") list.add({ type: "unknown", name: phase });
    list.addPages(getSearchResults(block).flatMap(toWebPages));
  }
  for (const file of parseUploads(rawMessage)) list.add(file);
  return addReplyStatus(rawMessage, list.parts);
}
