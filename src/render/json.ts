import { formatEnglish } from "../i18n/english.ts";
import { getCurrentBranch } from "../model/branches.ts";
import type { Chat, Part } from "../model/chat.ts";
import type { JsonObject } from "../shared/json.ts";
import { getAttachmentPath, type RenderOptions } from "./options.ts";

const toIsoTime = (time: number | undefined): string | null => (time ? new Date(time).toISOString() : null);

/** Converts `chat` to the published JSON format, which docs/notes.md specifies. */
export function toJsonModel(chat: Chat, { thinking, branches, files }: RenderOptions): JsonObject {
  const current = getCurrentBranch(chat);
  const toPublicPart = (part: Part): object => {
    if (part.type !== "attachment") return part;
    return { ...part, exportPath: undefined, path: getAttachmentPath(part, files) };
  };
  return {
    id: chat.id,
    site: chat.site,
    title: chat.title,
    url: chat.url ?? null,
    createdAt: toIsoTime(chat.createdAt),
    updatedAt: toIsoTime(chat.updatedAt),
    pinned: chat.pinned,
    gaps: chat.gaps.map(formatEnglish),
    currentId: current.at(-1)?.id ?? null,
    messages: (branches ? chat.messages : current).map(({ id, parentId, role, status, createdAt, parts }) => ({
      id,
      parentId,
      role,
      status,
      createdAt: toIsoTime(createdAt),
      parts: parts.filter((part) => thinking || part.type !== "thinking").map(toPublicPart),
    })),
  };
}
