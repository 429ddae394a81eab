// Parses, scrubs and renders incoming snapshots. It writes nothing and needs no manifest, so it can run on a worker.

import type { Msg } from "../i18n/msg.ts";
import { type ChatJson, type ParsedJson, type ParseFailure, parseRecord } from "../import/records.ts";
import { type Chat, listUnknownPartNames } from "../model/chat.ts";
import { isInPeriod, type Period } from "../model/period.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { getIndexQuestions } from "../render/indexEntries.ts";
import { asObject } from "../shared/json.ts";
import { parseSnapshot } from "../sites/parseSnapshot.ts";
import { findSite } from "../sites/registry.ts";
import { hashFileInputs, hasSecrets, type RenderedFile, renderChatFile } from "./files/rendering.ts";
import { computeChatKey, computeFingerprint } from "./hashes.ts";
import type { ArchiveLayout } from "./layout.ts";
import { createIndexRecord, type IndexRecord } from "./searchIndex/record.ts";
import type { FileOptions, Format } from "./settings.ts";
import { createChatMetadata } from "./store/entries.ts";
import type { ChatMetadata } from "./store/manifest.ts";

export interface PrepareJob {
  layout: ArchiveLayout;
  options: FileOptions;
  period: Period;
  /** If set, the chats of other sites are filtered out. */
  site?: string;
  /** The ids of the archive's chats, with which an incoming snapshot must be merged. */
  storedIds: Set<string>;
  shouldDetectSecrets: boolean;
}

/** The chat files and search record of one snapshot. Used only if the archive has no other snapshot to merge. */
export interface PrerenderedChat {
  /** `inputs` is the result of `hashFileInputs`. */
  files: Partial<Record<Format, RenderedFile & { inputs: string }>>;
  searchRecord: IndexRecord;
  questions?: string[];
  hasSecrets?: boolean;
}

export interface PreparedChat {
  kind: "prepared";
  /** The worker thread omits it where no merge is expected, since copying it between threads is slow. */
  snapshot?: ChatSnapshot;
  /** The JSON without its private fields. Undefined if the input had none, and is stored unchanged. */
  scrubbed?: Uint8Array;
  metadata: ChatMetadata;
  prerendered?: PrerenderedChat;
  gaps: Msg[];
  unknownParts: string[];
}

/** Removes private fields from `json` in place. If it had any, returns the snapshot of the scrubbed JSON. */
function scrubSnapshot(json: unknown, snapshot: ChatSnapshot): ChatSnapshot | undefined {
  return findSite(snapshot.chat.site)?.parser.scrub(asObject(json)) ? parseSnapshot(json) : undefined;
}

function describeSnapshot(layout: ArchiveLayout, snapshot: ChatSnapshot, bytes: Uint8Array): PreparedChat {
  const { chat } = snapshot;
  const snapshots = new Map([[computeFingerprint(bytes), snapshot]]);
  const metadata = createChatMetadata(layout, computeChatKey(chat.id), chat, snapshots);
  return { kind: "prepared", snapshot, metadata, gaps: chat.gaps, unknownParts: listUnknownPartNames(chat) };
}

async function prerenderChat(
  chat: Chat,
  metadata: ChatMetadata,
  { options, shouldDetectSecrets }: PrepareJob,
): Promise<PrerenderedChat> {
  const files: PrerenderedChat["files"] = {};
  for (const format of options.formats) {
    const spec = { format, directory: ".", ...options };
    files[format] = { inputs: hashFileInputs(metadata, spec), ...(await renderChatFile(chat, metadata, spec)) };
  }
  return {
    files,
    searchRecord: createIndexRecord(chat),
    questions: files.html && getIndexQuestions(chat),
    hasSecrets: shouldDetectSecrets ? hasSecrets(chat, options) : undefined,
  };
}

export function prepareLiveRead(
  layout: ArchiveLayout,
  { json, snapshot }: ParsedJson,
): PreparedChat & { scrubbed: Uint8Array } {
  const stored = scrubSnapshot(json, snapshot) ?? snapshot;
  const bytes = Buffer.from(JSON.stringify(json));
  return { ...describeSnapshot(layout, stored, bytes), scrubbed: bytes };
}

export interface PrepareInput extends ChatJson {
  origin: string;
}

export type Preparation = PreparedChat | { kind: "failed"; failure: ParseFailure } | { kind: "filtered"; site: string };

export async function prepareRecord(input: PrepareInput, job: PrepareJob): Promise<Preparation> {
  const parsed = parseRecord(input);
  if ("failure" in parsed) return { kind: "failed", ...parsed };
  const { site, updatedAt } = parsed.snapshot.chat;
  if (site !== (job.site ?? site) || !isInPeriod(job.period, updatedAt)) return { kind: "filtered", site };
  const scrubbedSnapshot = scrubSnapshot(parsed.json, parsed.snapshot);
  const scrubbed = scrubbedSnapshot && Buffer.from(JSON.stringify(parsed.json));
  const snapshot = scrubbedSnapshot ?? parsed.snapshot;
  const prepared = describeSnapshot(job.layout, snapshot, scrubbed ?? input.bytes);
  return { scrubbed, prerendered: await prerenderChat(snapshot.chat, prepared.metadata, job), ...prepared };
}

export async function prepareBatch(inputs: PrepareInput[], job: PrepareJob): Promise<Preparation[]> {
  const results: Preparation[] = [];
  for (const input of inputs) results.push(await prepareRecord(input, job));
  return results;
}
