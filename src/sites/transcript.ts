// The format for chats without a site's JSON: transcripts, message lists and dsweb's own chat files, as converted by
// `import/transcripts/`. Archives store it, so it is a file format, independent of the chat model.

import { msg } from "../i18n/msg.ts";
import { isWebUrl } from "../markdown/links.ts";
import { type Chat, type Message, type MessageStatus, type Part, STATUS_LABELS } from "../model/chat.ts";
import { type ChatSnapshot, NO_MESSAGE_IDS } from "../model/snapshot.ts";
import { DswebError } from "../shared/errors.ts";
import {
  asArray,
  asId,
  asNonEmptyString,
  asNumber,
  asObjects,
  asTime,
  isObject,
  type JsonObject,
} from "../shared/json.ts";
import { asStrings } from "./fields.ts";
import { toWebPages } from "./partList.ts";
import type { SiteParser } from "./siteParser.ts";
import { normalizeTitle } from "./titles.ts";

export const TRANSCRIPT_FORMAT = 1;

const INCOMPLETE_REASONS = {
  noted: msg("files.noteIncomplete"),
  rounds: msg("files.noteLacksRounds"),
  end: msg("files.transcriptCutOff"),
};

const WARNING_CODES = {
  unanswered: "files.unansweredQuestion",
  skippedMark: "files.skippedMark",
  leadingText: "files.leadingText",
  reasoning: "files.undelimitedReasoning",
} as const;

/** Evidence that a text file may have been split into messages incorrectly. `line` is 1-based. */
export interface SplitWarning {
  reason: keyof typeof WARNING_CODES;
  line: number;
}

export interface TranscriptTurn {
  role: Message["role"];
  parts: Part[];
  status?: MessageStatus;
  createdAt?: number;
  /** The index of the parent turn, or -1 for a root. Defaults to the previous turn. */
  parent?: number;
}

export interface Transcript {
  turns: TranscriptTurn[];
  /** The index of the last turn of the current branch. Defaults to the last turn. */
  current?: number;
  title?: string;
  createdAt?: number;
  updatedAt?: number;
  missing?: (keyof typeof INCOMPLETE_REASONS)[];
  doubts?: SplitWarning[];
  /** For a chat file that dsweb wrote: the identity of the chat that it was rendered from. */
  original?: { id: string; site?: string; url?: string; pinned: boolean };
}

/** Parses a `Part` from untrusted JSON. */
export function parseStoredPart(json: JsonObject): Part {
  const [text, name, language] = [
    asNonEmptyString(json.text),
    asNonEmptyString(json.name) ?? "unnamed",
    asNonEmptyString(json.language),
  ];
  switch (json.type) {
    case "text":
    case "notice":
      return { type: json.type, text: text ?? "" };
    case "thinking":
      return { type: "thinking", text: text ?? "", seconds: asNumber(json.seconds) };
    case "search": {
      const queries = asStrings(json.queries);
      return { type: "search", queries, pages: asObjects(json.pages).flatMap(toWebPages) };
    }
    case "attachment":
      return { type: "attachment", name, size: asNumber(json.size), text };
    case "document":
      return { type: "document", name, language, text: text ?? "" };
    case "tool":
      return {
        type: "tool",
        name,
        language,
        input: asNonEmptyString(json.input),
        output: asNonEmptyString(json.output),
      };
    default:
      return { type: "unknown", name };
  }
}

export const parseStoredStatus = (value: unknown): MessageStatus =>
  Object.hasOwn(STATUS_LABELS, String(value)) ? (value as MessageStatus) : "finished";

const getTurnId = (index: number): string => `turn-${index + 1}`;

function toMessage(turn: JsonObject, index: number): Message {
  const parent = asNumber(turn.parent) ?? index - 1;
  return {
    id: getTurnId(index),
    parentId: parent < 0 ? null : getTurnId(parent),
    role: turn.role === "user" ? "user" : "assistant",
    status: parseStoredStatus(turn.status),
    createdAt: asTime(turn.createdAt),
    parts: asObjects(turn.parts).map(parseStoredPart),
  };
}

export function parseTranscript(json: JsonObject, id: string): Chat {
  const [original] = asObjects([json.original]);
  const [site = "", url = "", current] = [
    asNonEmptyString(original?.site),
    asNonEmptyString(original?.url),
    asNumber(json.current),
  ];
  const missing = asArray(json.missing);
  return {
    site: /^[a-z]{1,20}$/.test(site) ? site : "transcript",
    id,
    title: normalizeTitle(json.title),
    url: isWebUrl(url) ? url : undefined,
    createdAt: asTime(json.createdAt),
    updatedAt: asTime(json.updatedAt) ?? 0,
    pinned: original?.pinned === true,
    messages: asObjects(json.turns).map(toMessage),
    currentId: current === undefined ? undefined : getTurnId(current),
    gaps: [
      ...Object.entries(INCOMPLETE_REASONS).flatMap(([name, reason]) => (missing.includes(name) ? [reason] : [])),
      ...Object.entries(WARNING_CODES).flatMap(([name, code]) =>
        asObjects(json.doubts)
          .filter(({ reason }) => reason === name)
          .map(({ line }) => msg(code, Number(line))),
      ),
    ],
  };
}

function parseTranscriptSnapshot(json: JsonObject): ChatSnapshot | undefined {
  if (!("dsweb_transcript" in json)) return undefined;
  const id = asId(json.id);
  if (json.dsweb_transcript !== TRANSCRIPT_FORMAT || !id) {
    throw new DswebError("input", msg("files.transcriptDamaged"), msg("files.update"));
  }
  const [isReimported, revision] = [isObject(json.original), asNumber(json.revision)];
  return { chat: parseTranscript(json, id), fidelity: NO_MESSAGE_IDS, lossy: true, isReimported, revision };
}

/** A transcript stores only displayed content, so there is nothing to scrub. */
export const transcriptParser: SiteParser = {
  scrub: () => false,
  parseChat: parseTranscriptSnapshot,
};
