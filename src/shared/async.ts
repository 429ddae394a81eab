import { setImmediate, setTimeout as sleep } from "node:timers/promises";

/** Waits for `milliseconds`. If `signal` aborts first, throws `signal.reason`. */
export async function waitForDelay(milliseconds: number, signal?: AbortSignal): Promise<void> {
  if (milliseconds > 0) await sleep(milliseconds, undefined, { signal }).catch(() => {});
  signal?.throwIfAborted();
}

/** Settles as `promise` does, or rejects as soon as `signal` aborts. The work behind `promise` is not cancelled. */
export function withAbortSignal<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}

const YIELD_INTERVAL_MS = 50;
let lastYieldAt = 0;

/** Yields at most every `YIELD_INTERVAL_MS`, so that signal handlers and a lock's heartbeat run during a long loop. */
export async function yieldToEventLoop(signal?: AbortSignal): Promise<void> {
  if (performance.now() - lastYieldAt < YIELD_INTERVAL_MS) return;
  await setImmediate();
  lastYieldAt = performance.now();
  signal?.throwIfAborted();
}

/** Runs tasks one at a time, first in, first out. */
export class Queue {
  #lastTask: Promise<unknown> = Promise.resolve();

  /** Enqueues `task`. If `signal` aborts, the result rejects at once, and a task that has not started is skipped. */
  run<T>(task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const result = this.#lastTask.then(() => {
      signal?.throwIfAborted();
      return task();
    });
    this.#lastTask = result.catch(() => {});
    return withAbortSignal(result, signal);
  }

  /** Resolves when every enqueued task has settled, including those whose signal aborted. */
  async waitUntilIdle(): Promise<void> {
    await this.#lastTask;
  }
}
