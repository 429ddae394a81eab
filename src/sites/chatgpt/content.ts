import { formatCodeFence } from "../../markdown/code.ts";
import type { Attachment, Part } from "../../model/chat.ts";
import { asArray, asNonEmptyString, asNumber, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import type { Step } from "./steps.ts";

const AUDIO = /^(audio|real_time_user_audio_video)_asset_pointer$/;

/** Returns the id in `sediment://file_1?shared=…` or `file-service://file-1`. The exported file's name starts with it. */
const parseAssetId = (pointer: unknown): string =>
  /^(?:[\w-]+:\/\/)?([\w-]*)/.exec(asNonEmptyString(pointer) ?? "")?.[1] ?? "";

export function createAssetAttachment(pointer: unknown, name: string, size?: unknown): Attachment {
  const id = parseAssetId(pointer);
  return { type: "attachment", name, size: asNumber(size), exportPath: id ? `${id}*` : undefined };
}

/** Returns the text of `content`, whatever its `content_type`. */
export function extractContentText(content: JsonObject): string | undefined {
  const { parts, text, content: inner, result, output_str: output } = content;
  const strings = asArray(parts).filter((part) => typeof part === "string");
  return findString(strings.join("\n"), parts, text, inner, result, output);
}

/** Returns undefined unless the message is of type `text` and all its `parts` are strings. */
export function getPlainText({ content }: Step): string | undefined {
  const isPlain = content.content_type === "text" && asArray(content.parts).every((part) => typeof part === "string");
  return isPlain ? extractContentText(content) : undefined;
}

export const getContentLanguage = ({ language }: JsonObject): string | undefined =>
  language === "unknown" ? undefined : asNonEmptyString(language);

function parseObjectPart(part: JsonObject, { metadata }: Step): Part[] {
  const type = findString(part.content_type, part.type) ?? "part without a type";
  if (type === "image_asset_pointer") {
    const upload = asObjects(metadata.attachments).find(({ id }) => id === parseAssetId(part.asset_pointer));
    // Newer exports give every file the extension `.dat`. DALL·E's images are WebP, and other generated images are PNG.
    const isDallE = asObject(part.metadata).dalle && asNonEmptyString(part.asset_pointer)?.startsWith("file-service:");
    const name =
      asNonEmptyString(upload?.name) ??
      `${asNonEmptyString(metadata.image_gen_title) ?? "image"}.${isDallE ? "webp" : "png"}`;
    return [createAssetAttachment(part.asset_pointer, name, part.size_bytes ?? upload?.size)];
  }
  // In a voice chat, the only text is in `audio_transcription` parts.
  const text = asNonEmptyString(part.text);
  if (text) return [{ type: "text", text }];
  return AUDIO.test(type) || type === "audio_transcription" ? [] : [{ type: "unknown", name: type }];
}

function parsePartArray(step: Step): Part[] {
  const parts: Part[] = [];
  let openTextPart: Part | undefined;
  for (const part of asArray(step.content.parts)) {
    if (typeof part !== "string") {
      if (part !== null) parts.push(...parseObjectPart(asObject(part), step));
    } else if (openTextPart?.type === "text" && openTextPart === parts.at(-1)) openTextPart.text += `\n${part}`;
    else if (part.trim()) {
      openTextPart = { type: "text", text: part };
      parts.push(openTextPart);
    }
  }
  const isAudioOnly = parts.length === 0 && asObjects(step.content.parts).length > 0;
  return isAudioOnly ? [{ type: "notice", text: "A voice message with no transcript." }] : parts;
}

function parseBody(step: Step): Part[] {
  const { content } = step;
  if (asArray(content.parts).length > 0) return parsePartArray(step);
  const type = findString(content.content_type, content.type) ?? "message without content";
  const text = extractContentText(content);
  if (!text) return type === "text" || type === "multimodal_text" ? [] : [{ type: "unknown", name: type }];
  if (type === "system_error") return [{ type: "notice", text }];
  return [{ type: "text", text: type === "code" ? formatCodeFence(text, getContentLanguage(content)) : text }];
}

/** Returns the uploads of `step`, then its text and images in order. Markers in the text are not resolved yet. */
export function parseStepContent(step: Step): Part[] {
  const body = parseBody(step);
  if (!step.metadata.attachments) return body;
  const bodyPaths = new Set(body.map((part) => part.type === "attachment" && part.exportPath));
  const uploads = asObjects(step.metadata.attachments)
    .map(({ id, name, size }) => createAssetAttachment(id, asNonEmptyString(name) ?? "unnamed file", size))
    .filter(({ exportPath }) => !exportPath || !bodyPaths.has(exportPath));
  return [...uploads, ...body];
}
