import type { MessageStatus, Part, WebPage } from "../../model/chat.ts";
import { asNonEmptyString, asNumber, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { joinContinuations } from "../continuations.ts";
import { hasAnswerPart } from "../fields.ts";
import { parseEmbeddedJson } from "../markup.ts";
import { PartList, toWebPages } from "../partList.ts";
import { type Canvas, parseCanvas, parseCanvasCall } from "./canvas.ts";
import { createAssetAttachment, extractContentText, getContentLanguage, parseStepContent } from "./content.ts";
import { CONTINUATION_RULES } from "./continuations.ts";
import { applyFallbackMarkdown } from "./interactive.ts";
import { hasMarkers, resolveMarkers } from "./markers.ts";
import { ReferenceResolver } from "./references.ts";
import type { Step } from "./steps.ts";

type Thinking = Extract<Part, { type: "thinking" }>;
type Tool = Extract<Part, { type: "tool" }>;

const FINISH_TYPES = new Map<unknown, MessageStatus>([
  ["interrupted", "unfinished"],
  ["max_tokens", "unfinished"],
  ["content_filter", "filtered"],
]);
const STANDALONE_RESULT_TYPE = /^(execution_output|citable_code_output|system_error)$/;

function getStepStatus({ status, metadata, content }: Step): MessageStatus {
  const finish = FINISH_TYPES.get(asObject(metadata.finish_details).type);
  if (finish) return finish;
  if (content.content_type === "system_error") return "failed";
  if (status === "in_progress") return "generating";
  // An unknown status must not count as finished.
  return !status || status === "finished_successfully" ? "finished" : "unfinished";
}

function formatThoughts(content: JsonObject): string {
  const paragraphs = asObjects(content.thoughts).flatMap((thought) => {
    const summary = asNonEmptyString(thought.summary)?.trim();
    return [summary && `**${summary}**`, asNonEmptyString(thought.content)];
  });
  return paragraphs.filter(Boolean).join("\n\n");
}

const isWebTool = (name: string): boolean => /^(web|browser)(\.|$)/.test(name);

/** Returns the queries of a web tool call. `input` is `search("tides")` in older chats, and JSON in newer ones. */
function extractSearchQueries(input: string, metadata: JsonObject): string[] {
  const quoted = /^search\((".*")(?:, ?\w+=\w+)?\)$/.exec(input.trim())?.[1];
  if (quoted) return [asNonEmptyString(parseEmbeddedJson(quoted)) ?? quoted.slice(1, -1)];
  const call = asObject(parseEmbeddedJson(input));
  const candidates = [call, call.search_query, call.image_query, metadata.search_queries].flat();
  return [...new Set(asObjects(candidates).flatMap(({ q, query }) => asNonEmptyString(q ?? query) ?? []))];
}

/** Returns the pages that a tool result found or opened. */
function extractToolPages(content: JsonObject, metadata: JsonObject): WebPage[] {
  return [content, ...asObjects(asObject(metadata._cite_metadata).metadata_list)].flatMap(toWebPages);
}

/** Converts the steps between two questions to the parts and the status of one message. */
export class ReplyParser {
  readonly status: MessageStatus;
  readonly #list = new PartList();
  #resultsById: Map<string, JsonObject> | undefined;
  /** The target of the next canvas update. An earlier reply on this branch may have created it. */
  #canvas: Canvas | undefined;
  #thinking: Thinking | undefined;
  /** The latest tool call, until its result is read. */
  #pendingCall: Tool | undefined;

  constructor(storedSteps: Step[], previousReply: ReplyParser | undefined) {
    const steps = joinContinuations(storedSteps.map(applyFallbackMarkdown), CONTINUATION_RULES);
    this.#canvas = previousReply ? previousReply.#canvas : undefined;
    for (const [index, step] of steps.entries()) this.#readStep(step, steps[index + 1]);
    const last = steps.findLast(({ kind }) => kind !== "thought");
    const status = last ? getStepStatus(last) : "unfinished";
    this.status = status === "finished" && !hasAnswerPart(this.parts) ? "unfinished" : status;
  }

  get parts(): Part[] {
    return this.#list.parts;
  }

  #readStep(step: Step, next: Step | undefined): void {
    if (step.metadata.search_result_groups) this.#readSearchResults(step.metadata.search_result_groups);
    if (step.kind === "thought") this.#readThought(step);
    else if (step.kind === "call") this.#readCall(step, next);
    else if (step.kind === "result") this.#readResult(step);
    else for (const part of [...parseStepContent(step), ...(step.notices ?? [])]) this.#addPart(part, step);
  }

  #readSearchResults(groups: unknown): void {
    this.#resultsById ??= new Map();
    for (const entry of asObjects(groups).flatMap(({ entries }) => asObjects(entries))) {
      const { turn_index: turn, ref_type: type, ref_index: index } = asObject(entry.ref_id);
      this.#resultsById.set(`turn${asNumber(turn)}${asNonEmptyString(type)}${asNumber(index)}`, entry);
      this.#list.addPages(toWebPages(entry));
    }
  }

  #addPart(part: Part, { metadata }: Step): void {
    if (part.type === "text" || part.type === "thinking" || (part.type === "document" && !part.language)) {
      if (hasMarkers(part.text, metadata)) {
        part.text = resolveMarkers(part.text, metadata, new ReferenceResolver(metadata, this.#resultsById, this.#list));
      }
      if (!part.text && part.type === "text") return;
    }
    this.#list.add(part);
  }

  #readThought(step: Step): void {
    const { content, metadata } = step;
    const text =
      content.content_type === "reasoning_recap" ? "" : formatThoughts(content) || extractContentText(content);
    if (text) {
      const previous = this.parts.at(-1);
      const thinking: Thinking = { type: "thinking", text };
      this.#addPart(thinking, step);
      if (previous?.type === "thinking" && this.parts.at(-1) === thinking) {
        this.parts.pop();
        previous.text += `\n\n${thinking.text}`;
      } else this.#thinking = thinking;
    }
    if (this.#thinking) this.#thinking.seconds ??= asNumber(metadata.finished_duration_sec);
  }

  #readCall(step: Step, next: Step | undefined): void {
    const { tool, content } = step;
    const input = extractContentText(content) ?? "";
    this.#pendingCall = undefined;
    if (isWebTool(tool)) {
      this.#list.addQueries(extractSearchQueries(input, step.metadata));
      return;
    }
    const result = next?.kind === "result" ? next : undefined;
    const isRejected = result?.content.content_type === "system_error";
    const canvasUpdate = isRejected
      ? undefined
      : parseCanvasCall(tool, input, parseCanvas(result?.metadata.canvas) ?? this.#canvas);
    if (canvasUpdate) {
      this.#canvas = canvasUpdate.canvas;
      for (const part of canvasUpdate.parts) this.#addPart(part, step);
      return;
    }
    const language = getContentLanguage(content) ?? (tool.startsWith("python") ? "python" : undefined);
    this.#pendingCall = { type: "tool", name: tool, language, input };
    this.#list.add(this.#pendingCall);
  }

  #readResult(step: Step): void {
    const { tool, content, metadata } = step;
    this.#list.addPages(extractToolPages(content, metadata));
    const plots = asObjects(asObject(metadata.aggregate_result).messages)
      .filter((message) => message.message_type === "image")
      .map((message) => createAssetAttachment(message.image_url, "plot.png"));
    const nonTextParts =
      asObjects(content.parts).length > 0 ? parseStepContent(step).filter(({ type }) => type !== "text") : [];
    // Other tool text is addressed to the model, such as "the image is already plainly visible" or a page's full text.
    const isOutput = this.#pendingCall
      ? nonTextParts.length === 0
      : STANDALONE_RESULT_TYPE.test(asNonEmptyString(content.content_type) ?? "");
    const output =
      isOutput && !metadata.is_redacted && extractContentText(content)?.replaceAll("<<ImageDisplayed>>", "").trimEnd();
    if (output && this.#pendingCall) this.#pendingCall.output = output;
    else if (output) this.#list.add({ type: "tool", name: tool || "tool", output });
    // The image tool has a random name.
    if (this.#pendingCall && metadata.image_gen_title) this.#pendingCall.name = "Image generation";
    this.#pendingCall = undefined;
    for (const part of [...plots, ...nonTextParts]) this.#list.add(part);
  }
}
