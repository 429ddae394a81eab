// The list of `{role, content}` that the model APIs take and many tools save.

import { msg } from "../../i18n/msg.ts";
import type { Part } from "../../model/chat.ts";
import { groupBy } from "../../shared/collections.ts";
import { DswebError } from "../../shared/errors.ts";
import {
  asArray,
  asNonEmptyString,
  asObject,
  asObjects,
  asTime,
  isObject,
  type JsonObject,
} from "../../shared/json.ts";
import { toSingleLine } from "../../shared/text.ts";
import { getNormalizedRole } from "../../sites/fields.ts";
import { splitReasoning } from "../../sites/reasoningTags.ts";
import type { Transcript, TranscriptTurn } from "../../sites/transcript.ts";
import { findCurrentId, linkMessages, type MessageNode } from "./messageTree.ts";
import { findSpeaker } from "./speakers.ts";

type ToolPart = Extract<Part, { type: "tool" }>;

const INSTRUCTION_ROLES = new Set(["system", "developer"]);
/** These are shown as the output of a tool. */
const TOOL_OUTPUT_ROLES = new Set(["tool", "function", "observation", "ipython", "error", "info"]);
const MEDIA = /image|audio|file|document/;
const MESSAGE_KEYS = ["content", "tool_calls", "function_call"];

/** The first of `values` that is a non-empty string. */
const findString = (...values: unknown[]): string | undefined => asNonEmptyString(values.find(asNonEmptyString));

const getContent = (message: JsonObject): unknown => message.content ?? message.parts ?? message.text ?? message.say;

/** Converts an item without a `role` to a message: reasoning, a function call or its output, as OpenAI's Responses API has. */
export function normalizeListItem(json: JsonObject): JsonObject {
  if ("role" in json) return json;
  const { type, call_id: id, output, summary } = json;
  // Some exporters write `type` for `role`.
  if (isKnownRole(getNormalizedRole({ role: type })) && getContent(json) !== undefined) return { ...json, role: type };
  if (type === "function_call" && id) return { role: "assistant", tool_calls: [{ ...json, id }] };
  if (type === "function_call_output") return { role: "tool", tool_call_id: id, content: output ?? "" };
  if (type !== "reasoning" || !Array.isArray(summary)) return json;
  return { role: "assistant", content: asObjects(summary).map(({ text }) => ({ type, text })) };
}

export const isMessage = (json: JsonObject): boolean =>
  getNormalizedRole(json) !== "" && (getContent(json) !== undefined || MESSAGE_KEYS.some((key) => key in json));

const isKnownRole = (role: string): boolean =>
  INSTRUCTION_ROLES.has(role) || TOOL_OUTPUT_ROLES.has(role) || Boolean(findSpeaker(role));

/** Content is a string, or a list of strings and blocks. */
const toContentBlocks = (content: unknown): JsonObject[] =>
  [asObject(content).parts ?? content ?? []]
    .flat()
    .map((block) => (isObject(block) ? block : { text: String(block ?? "") }));

const isQuestion = (message: JsonObject): boolean => findSpeaker(getNormalizedRole(message))?.role === "user";

const hasResultBlock = (message: JsonObject): boolean =>
  toContentBlocks(getContent(message)).some(
    (block) => block.type === "tool_result" || block.functionResponse || block.function_response,
  );

/** Collects the turns. An assistant's tool calls, their results and its answer form one turn, as on the sites. */
class TurnList {
  readonly turns: TranscriptTurn[] = [];
  /** By message id: the index of the turn that holds the message, or that precedes an omitted one. */
  readonly turnIndexes = new Map<string | null | undefined, number>();
  /** The calls that have no result yet, by call id, or by function name where the API has no ids. */
  readonly #pendingCalls = new Map<unknown, ToolPart[]>();

  /** A message that `hasSiblings` is one of several versions, so it never joins its parent's turn. */
  add({ message, id, parentId }: MessageNode, hasSiblings: boolean): void {
    const role = getNormalizedRole(message);
    const parentIndex = this.turnIndexes.get(parentId) ?? -1;
    this.turnIndexes.set(id, parentIndex);
    if (INSTRUCTION_ROLES.has(role)) return;
    const isUser = isQuestion(message);
    const parts =
      TOOL_OUTPUT_ROLES.has(role) && !hasResultBlock(message)
        ? this.#addToolResult(message.tool_call_id, { name: message.name ?? role, content: getContent(message) })
        : this.#parseParts(message, isUser);
    // Some APIs send a tool's result back as a message from the user.
    const isResult =
      TOOL_OUTPUT_ROLES.has(role) || (isUser && hasResultBlock(message) && parts.every(({ type }) => type === "tool"));
    const parent = this.turns[parentIndex];
    const awaitsAnswer =
      parent?.parts.at(-1)?.type === "tool" || parent?.parts.every(({ type }) => type === "thinking");
    if (parent?.role === "assistant" && (isResult || (!isUser && awaitsAnswer && !hasSiblings))) {
      for (const part of parts) parent.parts.push(part);
      return;
    }
    this.turnIndexes.set(id, this.turns.length);
    this.turns.push({
      role: isUser && !isResult ? "user" : "assistant",
      createdAt: asTime(message.timestamp ?? message.created_at ?? message.createdAt ?? message.create_time),
      parent: parentIndex === this.turns.length - 1 ? undefined : parentIndex,
      parts,
    });
  }

  #parseParts(message: JsonObject, isUser: boolean): Part[] {
    const thoughts = asObjects(message.thoughts).flatMap(({ subject, description }) =>
      [subject, description].filter(asNonEmptyString),
    );
    const reasoning =
      findString(message.reasoning_content, message.reasoning, message.thinking) ?? thoughts.join("\n\n");
    return [
      ...(reasoning ? [{ type: "thinking", text: reasoning } as const] : []),
      ...toContentBlocks(getContent(message)).flatMap((block) => this.#parseBlock(block, isUser)),
      ...asObjects([message.tool_calls, message.function_call].flat()).map((call) =>
        this.#addToolCall(call.id, asObject(call.function ?? call)),
      ),
      ...asObjects(message.toolCalls).flatMap((call) => [
        this.#addToolCall(call.id ?? call.name, asObject(call.function ?? call)),
        ...toContentBlocks(call.result).flatMap((block) => this.#parseBlock(block, false)),
      ]),
    ];
  }

  #parseBlock(block: JsonObject, isUser: boolean): Part[] {
    const type = asNonEmptyString(block.type) ?? Object.keys(block)[0] ?? "text";
    const text = findString(block.text, block.thinking, block.think, block.refusal);
    const call = block.functionCall ?? block.function_call;
    if (isObject(call)) return [this.#addToolCall(call.id ?? call.name, call)];
    const result = block.functionResponse ?? block.function_response;
    if (isObject(result)) {
      const values = Object.values(asObject(result.response));
      const content =
        (values.length === 1 && asNonEmptyString(asObject(result.response).output)) || JSON.stringify(result.response);
      return this.#addToolResult(result.id ?? result.name, { name: result.name, content });
    }
    if (type === "tool_use") return [this.#addToolCall(block.id, block)];
    if (type === "tool_result") return this.#addToolResult(block.tool_use_id, block);
    if (/^(think|thinking|reasoning)$/.test(type) || block.thought === true)
      return text ? [{ type: "thinking", text }] : [];
    if (text) return isUser ? [{ type: "text", text }] : splitReasoning(text);
    if (type.includes("text")) return [];
    const kind = MEDIA.exec(type)?.[0] ?? (block.inlineData || block.inline_data ? "file" : undefined);
    if (!kind) return [{ type: "unknown", name: type }];
    return [{ type: "attachment", name: findString(asObject(block.file).filename, block.filename) ?? kind }];
  }

  #addToolCall(id: unknown, json: JsonObject): ToolPart {
    const { name, args, arguments: rawArguments = args, input = rawArguments } = json;
    const call: ToolPart = {
      type: "tool",
      name: asNonEmptyString(name) ?? "tool",
      language: "json",
      input: asNonEmptyString(input) ?? JSON.stringify(input),
    };
    // Calls with the same id are retries, so the last gets the result. Calls that are keyed by name get theirs in order.
    const pending = id === name ? (this.#pendingCalls.get(id) ?? []) : [];
    pending.push(call);
    this.#pendingCalls.set(id, pending);
    return call;
  }

  #addToolResult(callId: unknown, { name, content }: JsonObject): Part[] {
    const output = toContentBlocks(content)
      .map((block) =>
        typeof block.text === "string" ? block.text : MEDIA.test(String(block.type)) ? "" : JSON.stringify(block),
      )
      .join("\n");
    const call = this.#pendingCalls.get(callId)?.shift();
    if (!call) return [{ type: "tool", name: asNonEmptyString(name) ?? "tool", output }];
    call.output = output;
    return [];
  }
}

const listMessages = ({ messages, contents, history, conversation }: JsonObject): JsonObject[] =>
  asArray([messages, contents, history, conversation].find(Array.isArray)).map((message) =>
    normalizeListItem(asObject(message)),
  );

/** The error for an export of a known product that dsweb has no reader for. */
export function findUnsupportedFormat(json: JsonObject): DswebError | undefined {
  const isGrok = isObject(json.conversation) && Array.isArray(json.responses);
  const name = isObject(json.chunkedPrompt) ? "Google AI Studio" : isGrok ? "Grok" : undefined;
  return name ? new DswebError("input", msg("files.unsupportedFormat", name), msg("files.messageListForm")) : undefined;
}

/** The chats of a backup that lists them under `history`, without the empty ones. */
export function listNestedChats({ history }: JsonObject): JsonObject[] {
  const chats = asObjects(history);
  if (chats.some(isMessage) || !chats.some(({ messages }) => Array.isArray(messages))) return [];
  return chats.filter(({ messages }) => !Array.isArray(messages) || messages.length > 0);
}

/** The error for JSON that no reader knows. It names the role, if an unknown one is the cause. */
export function createUnknownFormatError(json: JsonObject): DswebError {
  const roles = listMessages(json).filter(isMessage).map(getNormalizedRole);
  const role = roles.find((role) => !isKnownRole(role))?.slice(0, 40);
  const problem = role ? msg("files.unknownRole", toSingleLine(role)) : msg("files.unknownFormat");
  return new DswebError("input", problem, msg("files.messageListForm"));
}

/** Undefined unless every message in `json` has a known role. A failed reply may have no content. */
export function parseMessageList(json: JsonObject): Transcript | undefined {
  const messages = listMessages(json);
  const isReadable = (message: JsonObject): boolean =>
    isKnownRole(getNormalizedRole(message)) && (isMessage(message) || Object.keys(message).length === 1);
  if (!messages.some(isMessage) || !messages.every(isReadable)) return undefined;
  // Logs and questionnaires have a `type` too, such as "error" or "question".
  const isUserNamed = messages.some(
    (message) => isQuestion(message) && !findSpeaker(getNormalizedRole(message))?.isAmbiguous,
  );
  if (!isUserNamed && messages.every(({ role, type }) => role === type)) return undefined;
  const currentId = findCurrentId(json);
  const nodes = linkMessages(messages, currentId !== undefined, isQuestion);
  const childrenByParent = groupBy(nodes, ({ parentId }) => parentId);
  const list = new TurnList();
  for (const node of nodes) list.add(node, childrenByParent.get(node.parentId)?.length !== 1);
  const { turns } = list;
  if (turns.length === 0) return undefined;
  for (const turn of turns) {
    if (turn.role === "assistant" && turn.parts.every(({ type }) => type === "thinking")) turn.status = "unfinished";
  }
  return {
    title: findString(json.title, json.name, asObject(json.metadata).title, asObject(json.conv).name),
    createdAt: asTime(json.created_at ?? json.createdAt ?? json.create_time) ?? turns[0]?.createdAt,
    updatedAt: asTime(json.updated_at ?? json.updatedAt ?? json.update_time),
    current: turns.some(({ parent }) => parent !== undefined) ? list.turnIndexes.get(currentId) : undefined,
    turns,
  };
}
