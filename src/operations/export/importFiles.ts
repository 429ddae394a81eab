import { computeFingerprint } from "../../archive/hashes.ts";
import { prepareAll } from "../../archive/preparePool.ts";
import { type ChatRecord, parseConvertedRecord } from "../../import/records.ts";
import { isSavedPageOrChatFile } from "../../model/merge/continuation.ts";
import { isInPeriod } from "../../model/period.ts";
import { yieldToEventLoop } from "../../shared/async.ts";
import type { LocalSource } from "../../sources/source.ts";
import { addSnapshot } from "./addSnapshot.ts";
import type { ExportContext } from "./exportContext.ts";
import { TranscriptImporter } from "./importTranscripts.ts";

/** Imports the chats of an export, a saved file or another archive. */
export async function importFiles(run: ExportContext, source: LocalSource): Promise<void> {
  const { context, archive, stats, period, ids, onProgress } = run;
  const stream = source.stream(ids);
  const job = archive.createPrepareJob(period, stream.site);
  const transcripts = new TranscriptImporter(run, job);
  let readCount = 0;

  /** Yields the records for `prepareAll`. Already imported records are only counted, and transcripts go to `transcripts`. */
  async function* readRecordsToPrepare(): AsyncGenerator<ChatRecord & { fingerprint: string }> {
    for await (const record of stream.readRecords(context.signal)) {
      const converted = parseConvertedRecord(record);
      const input = { ...record, ...converted, fingerprint: computeFingerprint(record.bytes) };
      // A saved page or a chat file is always merged again, so that each import reports the text that is not shown.
      const isAlwaysMerged = converted !== undefined && isSavedPageOrChatFile(converted.snapshot);
      const existingEntry = ids || isAlwaysMerged ? undefined : archive.store.findEntryByFingerprint(input.fingerprint);
      if (existingEntry) {
        if (!stream.matchSite(existingEntry.site)) continue;
        readCount++;
        if (converted) transcripts.recordAssignedId(converted.snapshot.chat.id, existingEntry.id);
        if (isInPeriod(period, existingEntry.updatedAt)) stats.count(existingEntry, false);
      } else if (converted && !isAlwaysMerged) {
        if (!stream.matchSite(converted.snapshot.chat.site)) continue;
        onProgress({ done: ++readCount });
        await transcripts.enqueueTranscript({ ...input, ...converted });
      } else yield input;
    }
  }

  try {
    for await (const [record, result] of prepareAll(readRecordsToPrepare(), job)) {
      if (result.kind === "failed") {
        stream.failures.push(result.failure);
        continue;
      }
      if (result.kind === "prepared" || stream.matchSite(result.site)) onProgress({ done: ++readCount });
      if (result.kind === "prepared")
        await addSnapshot(run, result, { bytes: result.scrubbed ?? record.bytes, file: record });
      await yieldToEventLoop(context.signal);
    }
    await transcripts.flushQueue();
  } finally {
    // Scrubbing modifies a record's `json` in place, so the source must not reuse its cached records.
    await source.close();
  }
  if (readCount === 0) throw stream.emptyError;
  for (const { id, problem } of stream.failures) stats.fail(id, problem);
  for (const { problem } of stream.problems) context.reporter.incomplete(problem);
}
