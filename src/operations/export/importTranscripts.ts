import { type PrepareJob, prepareRecord } from "../../archive/prepare.ts";
import { type ParsedRecord, serializeChatJson } from "../../import/records.ts";
import { computeContentId } from "../../import/transcripts/identity.ts";
import { type Chat, getMessageLength } from "../../model/chat.ts";
import { isInPeriod } from "../../model/period.ts";
import { yieldToEventLoop } from "../../shared/async.ts";
import { asObject } from "../../shared/json.ts";
import { addSnapshot } from "./addSnapshot.ts";
import type { ExportContext } from "./exportContext.ts";
import { type Placement, TranscriptIndex } from "./transcriptIndex.ts";

/** Queued transcripts are imported when their JSON exceeds this size, which bounds the memory use. */
const MAX_QUEUE_BYTES = 32 << 20;

type TranscriptRecord = ParsedRecord & { fingerprint: string };

/** Orders by revision, then by length, both descending, and then by id. */
function compareVersions({ snapshot: a }: ParsedRecord, { snapshot: b }: ParsedRecord): number {
  const getTextLength = ({ messages }: Chat): number =>
    messages.reduce((sum, message) => sum + getMessageLength(message), 0);
  return (
    (b.revision ?? 0) - (a.revision ?? 0) ||
    b.chat.messages.length - a.chat.messages.length ||
    getTextLength(b.chat) - getTextLength(a.chat) ||
    (a.chat.id < b.chat.id ? -1 : Number(a.chat.id > b.chat.id))
  );
}

/** Imports transcripts longest first, so that the order of the files does not decide which version gives a chat its id. */
export class TranscriptImporter {
  readonly #queue: TranscriptRecord[] = [];
  /** Maps the id of a chat in the source archive to its id in this archive. */
  readonly #assignedIds = new Map<string, string>();
  #queuedBytes = 0;
  #index: TranscriptIndex | undefined;

  constructor(
    private readonly run: ExportContext,
    private readonly job: PrepareJob,
  ) {}

  /** Records that an earlier import stored the chat with `sourceId` under `archiveId`. */
  recordAssignedId(sourceId: string, archiveId: string): void {
    this.#assignedIds.set(sourceId, archiveId);
  }

  async enqueueTranscript(record: TranscriptRecord): Promise<void> {
    if (!isInPeriod(this.run.period, record.snapshot.chat.updatedAt)) return;
    this.#queue.push(record);
    this.#queuedBytes += record.bytes.length;
    if (this.#queuedBytes > MAX_QUEUE_BYTES) await this.flushQueue();
  }

  async flushQueue(): Promise<void> {
    this.#queuedBytes = 0;
    for (const record of this.#queue.splice(0).sort(compareVersions)) {
      await this.#importTranscript(record);
      await yieldToEventLoop(this.run.context.signal);
    }
  }

  async #importTranscript(record: TranscriptRecord): Promise<void> {
    const { archive, ids } = this.run;
    const { id } = record.snapshot.chat;
    this.#index ??= new TranscriptIndex(archive);
    const placement = await this.#findPlacement(this.#index, record);
    // `ExportResult.files` is looked up by the ids that the requested chats have in the archive.
    if (ids?.includes(id)) ids[ids.indexOf(id)] = placement.id;
    const placed = serializeChatJson({ ...asObject(record.json), ...placement });
    const prepared = await prepareRecord({ ...placed, origin: record.origin }, this.job);
    if (prepared.kind !== "prepared") return;
    await addSnapshot(this.run, prepared, { bytes: placed.bytes, file: record });
    this.#index.refreshChat(placement.id);
  }

  /** All snapshots of one chat of another archive get the id that the first, which is the longest, was assigned. */
  async #findPlacement(index: TranscriptIndex, record: ParsedRecord): Promise<Placement> {
    const { chat, revision } = record.snapshot;
    const isFromArchive = revision !== undefined || chat.id !== computeContentId(chat);
    const assignedId = isFromArchive ? this.#assignedIds.get(chat.id) : undefined;
    if (assignedId) return { id: assignedId, title: chat.title, revision: 0 };
    const placement = await index.findPlacement(chat, record);
    if (isFromArchive) this.#assignedIds.set(chat.id, placement.id);
    // A snapshot from an earlier release keeps revision 0, so that importing its file can still correct it.
    return isFromArchive && !revision && placement.revision === 1 ? { ...placement, revision: 0 } : placement;
  }
}
