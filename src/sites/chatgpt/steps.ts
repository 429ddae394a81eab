import type { Part } from "../../model/chat.ts";
import { asArray, asNonEmptyString, asObject, isObject, type JsonObject } from "../../shared/json.ts";
import { getNormalizedRole } from "../fields.ts";
import { parseEmbeddedJson } from "../markup.ts";

/** One visible message of ChatGPT's tree. A reply consists of several steps. */
export interface Step {
  /** `blank` is an answer that was stopped before it had any text. */
  kind: "question" | "answer" | "report" | "blank" | "thought" | "call" | "result";
  /** The recipient of a call, or the author of a result. Otherwise empty. */
  tool: string;
  content: JsonObject;
  metadata: JsonObject;
  status: unknown;
  /** Parts to add after the content. */
  notices?: Part[];
}

/** Custom instructions, memory, screenshots and the site's own widgets. */
const HIDDEN_CONTENT = /_editable_context$|^(computer_output|super_widget)$/;
/** These write to the user's memory, or repeat the uploaded documents. */
const HIDDEN_TOOLS = /^(bio|file_search|myfiles_browser|personal_context)\b/;
/** The first reasoning models gave their thoughts as this tool's output. */
const REASONING_TOOL = "a8km123";

/** Newer deep research stores its report only in `widget_state`. */
function findResearchReport({ chatgpt_sdk: widget }: JsonObject): JsonObject | undefined {
  const report = isObject(widget) && asObject(parseEmbeddedJson(widget.widget_state)).report_message;
  return isObject(report) ? report : undefined;
}

const isBlank = ({ parts, content_type: type }: JsonObject): boolean =>
  (type === "text" || type === "multimodal_text") &&
  typeof parts !== "string" &&
  asArray(parts).every((part) => part === null || (typeof part === "string" && !part.trim()));

function classifyStep(
  role: unknown,
  { tool, content, metadata, status }: Omit<Step, "kind">,
): Step["kind"] | undefined {
  const type = content.content_type;
  if (role === "system" || metadata.is_visually_hidden_from_conversation === true) return undefined;
  if (metadata.is_user_system_message === true || (tool && HIDDEN_TOOLS.test(tool))) return undefined;
  if (type !== "text" && HIDDEN_CONTENT.test(asNonEmptyString(type) ?? "")) return undefined;
  if (role === "tool") return tool === REASONING_TOOL ? "thought" : "result";
  if (role !== "user" && tool) return "call";
  if (type === "thoughts" || type === "reasoning_recap") return "thought";
  if (!isBlank(content) || asArray(metadata.attachments).length > 0) return role === "user" ? "question" : "answer";
  return role !== "user" && (metadata.finish_details || status === "in_progress") && status !== "finished_successfully"
    ? "blank"
    : undefined;
}

/** Returns undefined for a message that the site does not display. Every field of `rawMessage` is optional. */
export function parseStep(rawMessage: JsonObject): Step | undefined {
  const author = asObject(rawMessage.author);
  const role = getNormalizedRole(author);
  const report = findResearchReport(asObject(rawMessage.metadata));
  const { content, metadata, status, recipient } = report ?? rawMessage;
  const step: Step = {
    kind: "report",
    tool: asNonEmptyString(role === "tool" ? author.name : recipient !== "all" && recipient) ?? "",
    content: typeof content === "string" ? { content_type: "text", parts: [content] } : asObject(content),
    metadata: asObject(metadata),
    status,
  };
  const kind = report ? "report" : classifyStep(role, step);
  if (!kind) return undefined;
  step.kind = kind;
  return step;
}
