// Chromium's lock on a user data directory. dsweb's lock excludes other dsweb processes, but not a browser that is
// still running after its dsweb process has ended.
import { closeSync, existsSync, openSync, readlinkSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { waitForDelay } from "../shared/async.ts";
import { getErrorCode } from "../shared/errors.ts";

/** Maximum wait for the browser of a killed dsweb process to exit and release the profile. */
export const PROFILE_RELEASE_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 100;

/** On POSIX systems the lock is a symlink whose target is "HOST-PID". */
function readLockOwner(userDataDirectory: string): { host: string; pid: number } | undefined {
  try {
    const [, host = "", pid] = /^(.*)-(\d+)$/.exec(readlinkSync(join(userDataDirectory, "SingletonLock"))) ?? [];
    return { host, pid: Number(pid) };
  } catch {
    return undefined;
  }
}

/** Windows denies write access to a file that a running browser has open. Chromium overwrites a stale one. */
function isFileLocked(path: string): boolean {
  try {
    closeSync(openSync(path, "r+"));
    return false;
  } catch (error) {
    return getErrorCode(error) !== "ENOENT";
  }
}

/** Whether a running browser has `userDataDirectory` open. */
export function isProfileLocked(userDataDirectory: string): boolean {
  if (process.platform === "win32") return isFileLocked(join(userDataDirectory, "lockfile"));
  const owner = readLockOwner(userDataDirectory);
  if (!owner || !existsSync(join(userDataDirectory, "SingletonSocket"))) return false;
  try {
    return process.kill(owner.pid, 0);
  } catch (error) {
    return getErrorCode(error) === "EPERM";
  }
}

/**
 * Waits for an exiting browser to release `userDataDirectory`, and removes a stale lock that Chromium would not remove.
 */
export async function waitForProfileRelease(userDataDirectory: string, signal?: AbortSignal): Promise<void> {
  const deadline = Date.now() + PROFILE_RELEASE_TIMEOUT_MS;
  while (isProfileLocked(userDataDirectory) && Date.now() < deadline) await waitForDelay(POLL_INTERVAL_MS, signal);
  // The host name can change with the network. Chromium then treats a stale lock as another computer's.
  const owner = readLockOwner(userDataDirectory);
  if (owner && owner.host !== hostname() && !isProfileLocked(userDataDirectory))
    rmSync(join(userDataDirectory, "SingletonLock"), { force: true });
}
