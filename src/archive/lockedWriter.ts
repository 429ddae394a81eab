import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../shared/atomicWrite.ts";
import type { Lock } from "../shared/lock.ts";
import type { ArchiveLayout } from "./layout.ts";

/** File writer that asserts `lock` is held before each change, since a suspended process can lose it. */
export class LockedWriter {
  readonly layout: ArchiveLayout;
  readonly lock: Lock;
  readonly #temporaryPath: string;

  constructor(layout: ArchiveLayout, lock: Lock) {
    this.layout = layout;
    this.lock = lock;
    this.#temporaryPath = join(layout.temporary, String(process.pid));
    rmSync(layout.temporary, { recursive: true, force: true });
    for (const directory of [layout.raw, layout.temporary]) mkdirSync(directory, { recursive: true, mode: 0o700 });
  }

  /** `temporary` must be on the same disk as `path`. See `writeAtomically` for `flush`. */
  write(path: string, bytes: Uint8Array, { flush = false, temporary = this.#temporaryPath } = {}): void {
    this.lock.assertHeld();
    writeAtomically(path, temporary, bytes, flush);
  }

  /** Skips the write if `path` already contains `bytes`, so that backups and sync clients see no change. */
  writeIfChanged(path: string, bytes: Buffer, { flush = false } = {}): void {
    if (!existsSync(path) || !readFileSync(path).equals(bytes)) this.write(path, bytes, { flush });
  }

  remove(path: string): void {
    this.lock.assertHeld();
    rmSync(path, { force: true });
  }
}
