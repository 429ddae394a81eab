// The worker thread of a large import. See preparePool.ts.
import { parentPort, workerData } from "node:worker_threads";
import { type Preparation, type PrepareInput, type PrepareJob, prepareBatch } from "./prepare.ts";

const job: PrepareJob = workerData;

/** The main thread needs `snapshot` only to merge it with stored snapshots, or to copy its attachments. */
function omitUnusedSnapshot(result: Preparation): Preparation {
  if (result.kind !== "prepared" || result.metadata.files || job.storedIds.has(result.metadata.id)) return result;
  return { ...result, snapshot: undefined };
}

/** The buffers of `result` that can be transferred without a copy. A small one is a view of Node's shared pool. */
function listTransferableBuffers(result: Preparation): ArrayBuffer[] {
  if (result.kind !== "prepared" || !result.prerendered) return [];
  const { files, searchRecord } = result.prerendered;
  return [result.scrubbed, searchRecord.bytes, ...Object.values(files).map(({ body }) => body)].flatMap((bytes) =>
    bytes && bytes.length === bytes.buffer.byteLength ? [bytes.buffer as ArrayBuffer] : [],
  );
}

// Responses must be posted in the order of the requests.
let previous = Promise.resolve();
parentPort?.on("message", (inputs: PrepareInput[]) => {
  previous = previous.then(async () => {
    const results = (await prepareBatch(inputs, job)).map(omitUnusedSnapshot);
    parentPort?.postMessage(results, results.flatMap(listTransferableBuffers));
  });
});
