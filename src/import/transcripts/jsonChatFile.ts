import { asId, asNonEmptyString, asObjects, asTime, type JsonObject } from "../../shared/json.ts";
import { parseStoredPart, parseStoredStatus, type Transcript, type TranscriptTurn } from "../../sites/transcript.ts";

/** Parses a chat file that `export --format json` wrote. Undefined for other JSON. */
export function parseJsonChatFile(json: JsonObject): Transcript | undefined {
  const id = asId(json.id);
  if (!id || !asNonEmptyString(json.site) || !Array.isArray(json.gaps) || !Array.isArray(json.messages))
    return undefined;
  const rawMessages = asObjects(json.messages);
  const indexes = new Map(rawMessages.map((rawMessage, index) => [rawMessage.id, index]));
  const turns = rawMessages.map(
    (rawMessage, index): TranscriptTurn => ({
      role: rawMessage.role === "user" ? "user" : "assistant",
      status: parseStoredStatus(rawMessage.status),
      createdAt: asTime(rawMessage.createdAt),
      parent: rawMessage.parentId === null ? -1 : (indexes.get(rawMessage.parentId) ?? index - 1),
      parts: asObjects(rawMessage.parts).map(parseStoredPart),
    }),
  );
  const hasMissingRounds = rawMessages.some(({ parentId }) => parentId !== null && !indexes.has(parentId));
  return {
    original: { id, site: asNonEmptyString(json.site), url: asNonEmptyString(json.url), pinned: json.pinned === true },
    title: asNonEmptyString(json.title),
    createdAt: asTime(json.createdAt),
    updatedAt: asTime(json.updatedAt),
    missing: json.gaps.length > 0 || hasMissingRounds ? ["noted"] : [],
    current: indexes.get(json.currentId),
    turns,
  };
}
