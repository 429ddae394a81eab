import { closeSync, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import stubbornFs from "stubborn-fs";

// The `atomically` package is not used: it flushes every file, which makes an import half as fast, and its exit hook
// kills the process on Ctrl+C before the browser has closed.

/** Retries on Windows, where a rename fails while an editor or a virus scanner has the target open. */
export const renameWithRetry: (from: string, to: string) => void = (from, to) =>
  stubbornFs.retry.renameSync({ timeout: process.platform === "win32" ? 3000 : 1 })(from, to);

/**
 * Writes `data` to `temporaryPath` and renames that to `path`, so that readers never see a partial file. `flush`
 * extends the guarantee to a power failure. It is slow, and needed only where an older version could be lost.
 */
export function writeAtomically(path: string, temporaryPath: string, data: string | Uint8Array, flush: boolean): void {
  try {
    writeFileSync(temporaryPath, data, { flush, mode: 0o600 });
    renameWithRetry(temporaryPath, path);
  } catch (error) {
    rmSync(temporaryPath, { force: true });
    throw error;
  }
}

/**
 * Makes renames in the directory `path` durable. Errors are ignored: Windows and some network drives do not support it.
 */
export function flushDirectory(path: string): void {
  try {
    const descriptor = openSync(path, "r");
    try {
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch {}
}
