import { type ChildProcess, spawn } from "node:child_process";
import { msg } from "../i18n/msg.ts";
import { withAbortSignal } from "../shared/async.ts";
import { DswebError } from "../shared/errors.ts";
import type { LaunchSettings } from "./launchSettings.ts";
import { getProxyFlags } from "./proxy.ts";

const MAX_LOG_LENGTH = 20_000;
/** Time allowed for the browser to save its profile and exit, before it is killed. */
const EXIT_TIMEOUT_MS = 15_000;
/** Chromium's exit code for a profile that is in use. The log message is localized, and absent on Windows. */
const PROFILE_IN_USE_EXIT_CODE = 21;
const DEBUGGING_FORBIDDEN = /remote debugging is disallowed/i;
/** This log line also ends in `PROFILE_IN_USE_EXIT_CODE`. The numbers are the errno values EPERM, EACCES and EROFS. */
const LOCK_NOT_CREATED = /Failed to create .*SingletonLock: .*\((?:1|13|30)\)|SingletonLock: Permission denied/;

export function createNoDisplayError(siteNeedsWindow: boolean, cause?: unknown): DswebError {
  const fix = msg(siteNeedsWindow ? "browser.needsDisplayFix" : "browser.noDisplayFix");
  return new DswebError("unavailable", msg("browser.noDisplay", siteNeedsWindow), fix, { reason: "no-display", cause });
}

type LaunchFailure = "inUse" | "policy" | "profileUnwritable" | "silent" | "noSandbox" | "didNotStart";

export function createLaunchError(failure: LaunchFailure, executable: string, cause?: unknown): DswebError {
  const options = { reason: failure === "inUse" ? "profile-in-use" : "launch-failed", cause } as const;
  return new DswebError("unavailable", msg(`browser.${failure}`, executable), msg(`browser.${failure}Fix`), options);
}

/** A browser that dsweb started. It inherits no stdio, so a reader of dsweb's stdout does not wait for its exit. */
export class BrowserProcess {
  readonly child: ChildProcess;
  readonly exited: Promise<void>;
  /** Resolves if a policy forbids remote debugging. The browser then keeps running and never responds on the pipe. */
  readonly debuggingForbidden: Promise<void>;
  readonly #executable: string;
  #log = "";

  /** With `hasDevToolsPipe`, the browser's file descriptors 3 and 4 carry the DevTools protocol. */
  constructor(executable: string, flags: string[], settings: LaunchSettings, hasDevToolsPipe: boolean) {
    this.#executable = executable;
    this.child = spawn(executable, [...getProxyFlags(settings.proxy), ...flags], {
      env: settings.environment,
      stdio: Array.from({ length: hasDevToolsPipe ? 5 : 3 }, (_, descriptor) => (descriptor === 0 ? "ignore" : "pipe")),
      // In its own process group the browser gets no Ctrl+C from the terminal, so dsweb can shut it down normally.
      detached: process.platform !== "win32",
    });
    this.exited = new Promise((resolve) => {
      this.child.on("error", (error) => {
        this.#log += error.message;
        resolve();
      });
      // Deferred, since the last log output may still be in the pipe.
      this.child.on("exit", () => setImmediate(resolve));
    });
    this.debuggingForbidden = new Promise((resolve) => {
      for (const stream of [this.child.stdout, this.child.stderr]) {
        stream?.setEncoding("utf8").on("data", (text: string) => {
          this.#log = (this.#log + text).slice(-MAX_LOG_LENGTH);
          if (DEBUGGING_FORBIDDEN.test(this.#log)) resolve();
        });
      }
    });
    // A subprocess of the browser can outlive it, and its open pipes would keep dsweb running.
    void this.exited.then(() => {
      for (const stream of this.child.stdio) stream?.destroy();
    });
  }

  get isProfileInUse(): boolean {
    return this.child.exitCode === PROFILE_IN_USE_EXIT_CODE && !LOCK_NOT_CREATED.test(this.#log);
  }

  /** Waits for the browser to exit, and kills it after `timeoutMs`. */
  async waitForExit(timeoutMs = EXIT_TIMEOUT_MS): Promise<void> {
    await withAbortSignal(this.exited, AbortSignal.timeout(timeoutMs)).catch(() => this.#kill());
    await this.exited;
  }

  /** Returns the error for a failed start, with the cause that the exit code and the log indicate. */
  diagnoseFailure(timedOut = false): DswebError {
    const cause = new Error(`The browser exited with code ${this.child.exitCode}. Its log:\n${this.#log}`);
    const createError = (failure: LaunchFailure): DswebError => createLaunchError(failure, this.#executable, cause);
    if (DEBUGGING_FORBIDDEN.test(this.#log)) return createError("policy");
    if (LOCK_NOT_CREATED.test(this.#log)) return createError("profileUnwritable");
    if (this.isProfileInUse) return createError("inUse");
    if (timedOut) return createError("silent");
    if (/Missing X server|cannot open display/i.test(this.#log)) return createNoDisplayError(false, cause);
    const isSandboxUnavailable = /No usable sandbox|SUID sandbox|crbug\.com\/(?:357670|638180)/i.test(this.#log);
    return createError(isSandboxUnavailable ? "noSandbox" : "didNotStart");
  }

  #kill(): void {
    try {
      // Kills the process group, since the executable may be a wrapper script.
      if (this.child.pid) process.kill(process.platform === "win32" ? this.child.pid : -this.child.pid, "SIGKILL");
    } catch {
      // The process has already exited.
    }
  }
}
