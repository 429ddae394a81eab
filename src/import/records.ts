import { createVerbatimMsg, type Msg, msg } from "../i18n/msg.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { DswebError, getErrorCode, getErrorMessage, getErrorProblem } from "../shared/errors.ts";
import { asId, asObject } from "../shared/json.ts";
import { toSingleLine } from "../shared/text.ts";
import { tryParseSnapshot } from "../sites/parseSnapshot.ts";
import type { FileEntry } from "./containers/entry.ts";
import { decodeText } from "./text.ts";
import { createUnknownFormatError } from "./transcripts/messageList.ts";

/** One chat's JSON. A stage that has computed `json` or `snapshot` passes it on, so that no later stage parses again. */
export interface ChatJson {
  /** The JSON text in UTF-8. */
  bytes: Uint8Array;
  json?: unknown;
  snapshot?: ChatSnapshot;
}

export const serializeChatJson = (json: object): ChatJson => ({ bytes: Buffer.from(JSON.stringify(json)), json });

/** One chat of a file. Saved pages and transcripts are converted to JSON first. */
export interface ChatRecord extends ChatJson {
  /** The file's path, for messages, followed by `#N` for the Nth chat of a file. */
  origin: string;
  findAttachment(exportPath: string): FileEntry | undefined;
  /** Reads the text file from which the chat was parsed. */
  readSourceText?(): Promise<string>;
}

/** A chat that could not be parsed. `id` is the chat's id if it has one, and otherwise `origin`. */
export interface ParseFailure {
  id: string;
  origin: string;
  problem: Msg;
  fix?: Msg;
}

/** An `input` error whose message begins with `origin`, the path of the file. */
export const createFileError = (origin: string, problem: Msg, fix?: Msg, cause?: unknown): DswebError =>
  new DswebError("input", msg("files.about", origin, problem), fix, { cause });

export const formatSkippedChat = ({ id, problem }: Pick<ParseFailure, "id" | "problem">): Msg =>
  msg("files.skipped", toSingleLine(id), problem);

export interface ParsedJson {
  json: unknown;
  snapshot: ChatSnapshot;
}

export type ParsedRecord = ChatRecord & ParsedJson;

function describeParseError(cause: unknown, isJson: boolean): Msg {
  if (cause instanceof DswebError) return cause.problem;
  if (isJson) return msg("files.unreadable", createVerbatimMsg(getErrorMessage(cause)));
  // The message of JSON.parse quotes the input, and an error must not contain chat text.
  const position = / at position (\d+)/.exec(getErrorMessage(cause))?.[1];
  return position ? msg("files.notJsonAt", Number(position)) : msg("files.notJson");
}

export function parseRecord(record: ChatJson & { origin: string }): ParsedJson | { failure: ParseFailure } {
  const { bytes, origin } = record;
  let { json } = record;
  try {
    json ??= JSON.parse(decodeText(bytes));
    const snapshot = record.snapshot ?? tryParseSnapshot(asObject(json));
    if (!snapshot) throw createUnknownFormatError(asObject(json));
    return { json, snapshot };
  } catch (cause) {
    const { id, uuid, conversation_id: conversationId } = asObject(json);
    const problem = describeParseError(cause, json !== undefined);
    const fix = cause instanceof DswebError ? cause.fix : undefined;
    return { failure: { id: asId(id ?? uuid ?? conversationId) ?? origin, origin, problem, fix } };
  }
}

/** The first key of the JSON that dsweb makes from a transcript, a chat file or a saved page. */
const CONVERTED_JSON = /^\{"(?:dsweb_transcript|deepseek_saved_page)"/;

/** Parses `record` only if it is a transcript, a chat file or a saved page, and not a site's own JSON. */
export function parseConvertedRecord(record: ChatRecord): ParsedJson | undefined {
  if (!CONVERTED_JSON.test(String.fromCharCode(...record.bytes.subarray(0, 32)))) return undefined;
  const parsed = parseRecord(record);
  return "failure" in parsed ? undefined : parsed;
}

const SYSTEM_PROBLEMS: Record<string, Msg> = {
  ENOENT: msg("files.noSuchFile"),
  ENOTDIR: msg("files.noSuchFile"),
  EACCES: msg("files.noPermission"),
  EPERM: msg("files.noPermission"),
};

/** Prefixes an error from reading a file with `origin`. Rethrows a `cause` that is no `DswebError` or system error. */
export function toReadError(origin: string, cause: unknown): DswebError {
  const known = cause instanceof DswebError ? cause : undefined;
  if (!known && !getErrorCode(cause)) throw cause;
  const problem = SYSTEM_PROBLEMS[getErrorCode(cause) ?? ""] ?? getErrorProblem(cause);
  return createFileError(origin, problem, known?.fix, cause);
}
