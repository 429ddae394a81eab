import type { Archive } from "../../archive/archive.ts";
import type { Msg } from "../../i18n/msg.ts";
import type { ChatRef } from "../../model/chat.ts";
import type { Period } from "../../model/period.ts";
import { DswebError, getErrorCode, getErrorProblem } from "../../shared/errors.ts";
import type { OperationContext } from "../../sources/chooseChat.ts";

/** After one of these errors, every later write would fail too. */
const FATAL_DISK_ERROR_CODES = ["ENOSPC", "EDQUOT", "EFBIG", "EROFS", "EIO"];

export const isFatalDiskError = (error: unknown): boolean => FATAL_DISK_ERROR_CODES.includes(getErrorCode(error) ?? "");

export interface FailedChat {
  id: string;
  problem: Msg;
}

/** Counts the written, unchanged and failed chats of an export. A chat that occurs twice counts once. */
export class ExportStats {
  /** The first error of each failed chat, by id. */
  readonly #problems = new Map<string, Msg>();
  /** By site and id: whether a chat file of the chat was written. */
  readonly #outcomes = new Map<string, boolean>();

  get size(): number {
    return this.#outcomes.size;
  }

  get written(): number {
    return [...this.#outcomes.values()].filter(Boolean).length;
  }

  get failed(): FailedChat[] {
    return [...this.#problems].map(([id, problem]) => ({ id, problem }));
  }

  count({ site, id }: ChatRef, written: boolean): void {
    const name = `${site} ${id}`;
    if (written || !(this.#problems.has(id) || this.#outcomes.has(name))) this.#outcomes.set(name, written);
  }

  fail(id: string, problem: Msg): void {
    if (!this.#problems.has(id)) this.#problems.set(id, problem);
  }

  /** Runs `work` for the chat with `id`. Records an error that concerns only that chat, and rethrows any other. */
  async attempt<T>(id: string, work: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const isChatError =
        error instanceof DswebError ? error.kind === "input" : getErrorCode(error) && !isFatalDiskError(error);
      if (!isChatError) throw error;
      this.fail(id, getErrorProblem(error));
      return undefined;
    }
  }
}

export interface Progress {
  done: number;
  /** Unknown while an export is streamed. */
  total?: number;
}

/** The state of one export, from files or from a site. */
export interface ExportContext {
  context: OperationContext;
  archive: Archive;
  stats: ExportStats;
  /** The unknown part types that were already reported, so that each is reported once. */
  reportedParts: Set<string>;
  period: Period;
  /** The chats that the user named, or undefined for all in the period. */
  ids: string[] | undefined;
  onProgress(progress: Progress): void;
}
