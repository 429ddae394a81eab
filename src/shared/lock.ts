// A lock is a directory. proper-lockfile creates `held` in it and updates its mtime every second (the heartbeat). An
// `owner-HOST-PID` file names the holder, and a waiting process writes `wanted`. Sync clients may add other files.
import fs, { existsSync, mkdirSync, readdirSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { type Msg, msg } from "../i18n/msg.ts";
import { waitForDelay } from "./async.ts";
import { DswebError, getErrorCode } from "./errors.ts";
import type { Reporter } from "./reporter.ts";

const ACQUIRE_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 100;
/**
 * Time without a heartbeat after which a lock is stale. It is longer if the owner file exists: the owner may be busy.
 */
const STALE_MS = { owned: 45_000, ownerless: 4000 };
const WAITER_TTL_MS = 600;
const RECURSIVE_REMOVE = { recursive: true, force: true };

export interface Lock {
  /** Whether another process is waiting for this lock. */
  hasWaiter(): boolean;
  /** Throws if another process took the lock over, as it may after this one was suspended. */
  assertHeld(): void;
  release(): Promise<void>;
}

const OWNER_PREFIX = `owner-${hostname().replace(/\W/g, "")}-`;

// proper-lockfile's exit hook would make SIGXFSZ fatal. With a listener, Node reports a failed write instead.
if (process.platform !== "win32") process.on("SIGXFSZ", () => {});

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) !== "ESRCH";
  }
}

const getModifiedTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Releases the lock in `directory` if its owner has exited, without waiting for `STALE_MS`. Returns whether an owner
 * remains.
 */
function clearDeadOwners(directory: string): boolean {
  const owners = readdirSync(directory).filter((name) => /^owner-\w*-\d+$/.test(name));
  const deadOwners = owners.filter((name) => name.startsWith(OWNER_PREFIX) && !isRunning(Number(name.split("-")[2])));
  for (const name of deadOwners) {
    try {
      // Only one waiting process can unlink the owner file, so only that one releases the lock.
      unlinkSync(join(directory, name));
      if (deadOwners.length === owners.length) rmSync(join(directory, "held"), RECURSIVE_REMOVE);
    } catch {}
  }
  return owners.length > deadOwners.length;
}

async function tryLock(directory: string): Promise<Lock | undefined> {
  const ownerPath = join(directory, OWNER_PREFIX + process.pid);
  const waiterPath = join(directory, "wanted");
  let state: "taking" | "held" | "lost" = "taking";
  // The heartbeat detects a takeover up to a second late. The new owner deletes `ownerPath`, which shows immediately.
  const isLost = (): boolean => state === "lost" || (state === "held" && !existsSync(ownerPath));
  /**
   * Replaces proper-lockfile's `rmdir`, which fails if Windows added a `desktop.ini`, and would remove a new owner's
   * lock.
   */
  const removeHeldDirectory = (path: string): void => {
    if (!isLost()) rmSync(path, RECURSIVE_REMOVE);
  };
  let unlock: () => Promise<void>;
  try {
    unlock = await lockfile.lock(directory, {
      lockfilePath: join(directory, "held"),
      stale: clearDeadOwners(directory) ? STALE_MS.owned : STALE_MS.ownerless,
      update: 1000,
      fs: {
        ...fs,
        rmdirSync: removeHeldDirectory,
        rmdir: (path: string, callback: fs.NoParamCallback) =>
          isLost() ? callback(null) : fs.rm(path, RECURSIVE_REMOVE, callback),
      },
      onCompromised: () => {
        state = "lost";
      },
    });
  } catch (error) {
    if (getErrorCode(error) !== "ELOCKED") throw error;
    writeFileSync(waiterPath, String(Date.now()));
    return undefined;
  }
  for (const name of readdirSync(directory)) if (name !== "held") rmSync(join(directory, name), RECURSIVE_REMOVE);
  writeFileSync(ownerPath, "");
  state = "held";
  return {
    hasWaiter: () => Date.now() - getModifiedTime(waiterPath) < WAITER_TTL_MS,
    assertHeld() {
      if (isLost()) throw new DswebError("unavailable", msg("archive.lockLost"), msg("archive.runAgain"));
    },
    async release() {
      if (state !== "lost") await unlock();
      rmSync(ownerPath, { force: true });
    },
  };
}

/**
 * Returns a function to poll, which removes `heldPath` if its mtime is in the future and has stopped changing. After a
 * clock change, such a lock would otherwise never become stale.
 */
function createFutureLockCheck(heldPath: string): () => void {
  let [lastHeartbeat, heartbeatChangedAt] = [0, 0];
  return () => {
    const [heartbeat, now] = [getModifiedTime(heldPath), Date.now()];
    if (heartbeat !== lastHeartbeat) [lastHeartbeat, heartbeatChangedAt] = [heartbeat, now];
    else if (lastHeartbeat > now && now - heartbeatChangedAt > STALE_MS.ownerless) rmSync(heldPath, RECURSIVE_REMOVE);
  };
}

/**
 * Acquires the lock in `directory`, waiting up to `ACQUIRE_TIMEOUT_MS`. Messages call the locked item `resourceName`.
 */
export async function acquireLock(
  directory: string,
  resourceName: Msg,
  reporter: Reporter,
  signal?: AbortSignal,
): Promise<Lock> {
  const deadline = Date.now() + ACQUIRE_TIMEOUT_MS;
  const clearFutureLock = createFutureLockCheck(join(directory, "held"));
  // Some backup tools restore an empty directory as an empty file.
  if (statSync(directory, { throwIfNoEntry: false })?.isFile()) rmSync(directory, { force: true });
  for (let attempt = 0; Date.now() < deadline; attempt++) {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const lock = await tryLock(directory);
    if (lock) return lock;
    if (attempt === 0) reporter.info(msg("archive.waitingForLock", resourceName));
    clearFutureLock();
    await waitForDelay(POLL_INTERVAL_MS, signal);
  }
  throw new DswebError("unavailable", msg("archive.lockTimedOut", resourceName), msg("archive.letItFinish"));
}
