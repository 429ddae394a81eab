import type { Attachment, Message, MessageStatus } from "../../model/chat.ts";
import { asNonEmptyString, asNumber, asObjects, type JsonObject } from "../../shared/json.ts";
import { type ContinuationRules, joinContinuations } from "../continuations.ts";
import { PartList } from "../partList.ts";
import { insertCitationLinks } from "./citations.ts";
import type { Workspace } from "./documents.ts";
import { parseLegacyTags } from "./tags.ts";
import { addToolCall, matchToolResults } from "./tools.ts";

const STOP_REASONS = new Map<unknown, MessageStatus>([
  ["end_turn", "finished"],
  ["stop_sequence", "finished"],
  ["tool_use", "finished"],
  ["refusal", "filtered"],
  ["error", "failed"],
]);

const CONTINUATION_RULES: ContinuationRules<JsonObject> = {
  // Citations have offsets into their own block, so such blocks stay separate.
  getText: ({ type, text, citations }) =>
    type === "text" && asObjects(citations).length === 0 ? asNonEmptyString(text) : undefined,
  join: ([first], text) => ({ ...first, text }),
};

export const isFromUser = ({ sender }: JsonObject): boolean => sender === "human" || sender === "user";

/** Returns each upload once. The same upload can be in `attachments`, `files` and `files_v2`. */
function parseAttachments(rawMessage: JsonObject): Attachment[] {
  const attachments: Attachment[] = [];
  const seen = new Map<unknown, { list: unknown; uuid: unknown }>();
  for (const list of [rawMessage.attachments, rawMessage.files, rawMessage.files_v2]) {
    for (const file of asObjects(list)) {
      const [name, uuid, text] = [
        asNonEmptyString(file.file_name),
        asNonEmptyString(file.file_uuid),
        asNonEmptyString(file.extracted_content),
      ];
      const sameNameEntry = seen.get(name ?? "");
      // Two entries of the same list are different uploads, even if their names are equal.
      const isSameByName = sameNameEntry && sameNameEntry.list !== list && !(uuid && sameNameEntry.uuid);
      if ((uuid && seen.has(uuid)) || isSameByName) continue;
      const size = asNumber(file.file_size);
      attachments.push({ type: "attachment", name: name ?? (text ? "pasted text" : "unnamed file"), size, text });
      for (const key of [name ?? "", uuid]) seen.set(key, { list, uuid });
    }
  }
  return attachments;
}

function formatThinking(block: JsonObject): string {
  const summaries = asObjects(block.summaries).flatMap(({ summary }) => asNonEmptyString(summary)?.trim() || []);
  const text = asNonEmptyString(block.thinking)?.trim();
  if (!text) return summaries.join("\n\n");
  return summaries.length > 0 ? `**${summaries.at(-1)}**\n\n${text}` : text;
}

function getDurationSeconds({ start_timestamp: start, stop_timestamp: stop }: JsonObject): number | undefined {
  const seconds = (Date.parse(asNonEmptyString(stop) ?? "") - Date.parse(asNonEmptyString(start) ?? "")) / 1000;
  return seconds > 0 ? seconds : undefined;
}

/** `text` is a lossy duplicate of the `content` blocks, so it is used only if they are empty. */
function getContentBlocks(rawMessage: JsonObject): JsonObject[] {
  const blocks = asObjects(rawMessage.content);
  const hasContent = blocks.some((block) => block.type !== "text" || block.text);
  return hasContent ? blocks : [{ type: "text", text: asNonEmptyString(rawMessage.content) ?? rawMessage.text }];
}

export function parseClaudeMessage(
  rawMessage: JsonObject,
  workspace: Workspace,
): Pick<Message, "role" | "status" | "parts"> {
  const role = isFromUser(rawMessage) ? "user" : "assistant";
  // Any other stop reason, such as `max_tokens` or `user_canceled`, must not count as finished.
  let status =
    role === "user" || !rawMessage.stop_reason
      ? "finished"
      : (STOP_REASONS.get(rawMessage.stop_reason) ?? "unfinished");
  const list = new PartList();
  for (const attachment of parseAttachments(rawMessage)) list.add(attachment);
  const blocks =
    role === "user"
      ? getContentBlocks(rawMessage)
      : joinContinuations(getContentBlocks(rawMessage), CONTINUATION_RULES);
  const results = matchToolResults(blocks);
  for (const block of blocks) {
    switch (block.type) {
      case "text":
      case "voice_note": {
        const text = asNonEmptyString(block.text);
        if (!text?.trim()) break;
        if (asNonEmptyString(block.title)) list.add({ type: "text", text: `**${block.title}**` });
        if (role === "user") list.add({ type: "text", text });
        else {
          const { parts, isTruncated } = parseLegacyTags(insertCitationLinks(text, block.citations, list), workspace);
          for (const part of parts) list.add(part);
          if (isTruncated) status = "unfinished";
        }
        break;
      }
      case "thinking": {
        const text = formatThinking(block);
        if (text) list.add({ type: "thinking", text, seconds: getDurationSeconds(block) });
        break;
      }
      case "tool_use":
        addToolCall(block, results.get(block), workspace, list);
        break;
      case "tool_result":
        if (!results.has(block)) addToolCall({ name: block.name }, block, workspace, list);
        break;
      // Server-side metadata, and the reminders and memory that the server injects into a prompt.
      case "token_budget":
      case "injected_prompt_block":
        break;
      default:
        list.add({ type: "unknown", name: asNonEmptyString(block.type) ?? "block without a type" });
    }
  }
  const { parts } = list;
  if (parts.length === 0 && status === "finished") parts.push({ type: "notice", text: "This message is empty." });
  else if (status === "finished" && parts.every(({ type }) => type === "thinking")) status = "unfinished";
  return { role, status, parts };
}
