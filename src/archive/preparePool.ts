// Runs `prepareBatch` on a worker thread, while the main thread reads the export and writes the archive.
import { on } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { type Preparation, type PrepareInput, type PrepareJob, prepareBatch } from "./prepare.ts";

const BATCH_BYTES = 400_000;
/** Added to each input's size, which bounds the number of tiny inputs in a batch. */
const OVERHEAD_BYTES = 1000;
/** Maximum size of the input that has been read but not yet yielded. */
const MAX_READ_AHEAD_BYTES = 8_000_000;
/** For less input than this, a worker takes longer to start than it saves. */
const MIN_BYTES_FOR_WORKER = 1_500_000;
/** HTML is slow to render, so the main thread takes a batch whenever the worker's backlog reaches this count. */
const MAX_WORKER_BACKLOG = 3;
/** Trades scavenges against memory: the worker retains nothing between chats, so it needs less than the default. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 24 };

interface Batch<T> {
  inputs: T[];
  bytes: number;
  /** The inputs are already parsed, so the main thread prepares them. */
  isParsed?: boolean;
  /** Set once a thread has taken the batch. */
  results?: Promise<Preparation[]>;
}

async function* splitIntoBatches<T extends PrepareInput>(inputs: AsyncIterable<T>): AsyncGenerator<Batch<T>> {
  let batch: Batch<T> = { inputs: [], bytes: 0 };
  for await (const input of inputs) {
    const isParsed = input.json !== undefined;
    if (batch.bytes > 0 && isParsed !== batch.isParsed) {
      yield batch;
      batch = { inputs: [], bytes: 0 };
    }
    batch.isParsed = isParsed;
    batch.inputs.push(input);
    batch.bytes += input.bytes.length + OVERHEAD_BYTES;
    if (batch.bytes < BATCH_BYTES) continue;
    yield batch;
    batch = { inputs: [], bytes: 0 };
  }
  if (batch.bytes > 0) yield batch;
}

class PrepareWorker {
  /** Number of batches without a response yet. */
  backlog = 0;
  readonly #worker: Worker;
  readonly #responses: AsyncIterator<Preparation[][]>;

  constructor(job: PrepareJob) {
    this.#worker = new Worker(new URL("./importWorker.js", import.meta.url), {
      workerData: job,
      resourceLimits: WORKER_LIMITS,
    });
    this.#responses = on(this.#worker, "message");
  }

  prepare(inputs: PrepareInput[]): Promise<Preparation[]> {
    // Copy each input, since it is a view of a larger chunk that `postMessage` would clone whole.
    const copies = inputs.map(({ bytes, origin }) => ({ bytes: new Uint8Array(bytes), origin }));
    this.#worker.postMessage(
      copies,
      copies.map(({ bytes }) => bytes.buffer),
    );
    this.backlog++;
    const results = this.#responses.next().then(({ value }) => {
      this.backlog--;
      return value[0];
    });
    // Prevent an unhandled rejection: `results` may be awaited later or never.
    results.catch(() => {});
    return results;
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}

/** Yields each of `inputs` with its `Preparation`, in input order. */
export async function* prepareAll<T extends PrepareInput>(
  inputs: AsyncIterable<T>,
  job: PrepareJob,
): AsyncGenerator<[T, Preparation]> {
  const pendingBatches: Batch<T>[] = [];
  const rendersHtml = job.options.formats.includes("html");
  let worker: PrepareWorker | undefined;
  let [bytesRead, bytesDone] = [0, 0];

  async function* finishOldestBatch(): AsyncGenerator<[T, Preparation]> {
    const batch = pendingBatches.shift() as Batch<T>;
    const results = await (batch.results ?? prepareBatch(batch.inputs, job));
    bytesDone += batch.bytes;
    for (const [index, input] of batch.inputs.entries()) yield [input, results[index] as Preparation];
  }

  try {
    for await (const newBatch of splitIntoBatches(inputs)) {
      pendingBatches.push(newBatch);
      bytesRead += newBatch.bytes;
      if (bytesRead > MIN_BYTES_FOR_WORKER && !newBatch.isParsed && availableParallelism() > 1)
        worker ??= new PrepareWorker(job);
      // Yield to the event loop, for the worker's responses, signal handlers and the lock's heartbeat.
      await setImmediate();
      for (const batch of worker ? pendingBatches.filter(({ results, isParsed }) => !results && !isParsed) : []) {
        const usesMainThread = rendersHtml && (worker?.backlog ?? 0) >= MAX_WORKER_BACKLOG;
        batch.results = usesMainThread
          ? Promise.resolve(await prepareBatch(batch.inputs, job))
          : worker?.prepare(batch.inputs);
      }
      const readAheadBytes = rendersHtml ? MAX_READ_AHEAD_BYTES / 3 : MAX_READ_AHEAD_BYTES;
      while (pendingBatches.length > 1 && bytesRead - bytesDone > readAheadBytes) yield* finishOldestBatch();
    }
    while (pendingBatches.length > 0) yield* finishOldestBatch();
  } finally {
    // Free the worker's memory before the index files and the manifest are written.
    await worker?.stop();
  }
}
