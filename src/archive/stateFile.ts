import { readFileSync } from "node:fs";
import { msg } from "../i18n/msg.ts";
import { readFilePrefix } from "../import/containers/entry.ts";
import { DswebError, getErrorCode } from "../shared/errors.ts";
import { asObject, type JsonObject, tryParseJson } from "../shared/json.ts";
import type { ArchiveLayout } from "./layout.ts";
import { migrateManifest, migrateSettings } from "./migrations/format1.ts";

/** Increment only together with a tested migration from the earlier formats. */
export const FORMAT_VERSION = 2;

const MIGRATIONS = { manifest: migrateManifest, settings: migrateSettings };

/** Throws if a state file's version exceeds `FORMAT_VERSION`. Reads only a prefix, since the manifest is large. */
export function assertSupportedFormat({ settings, manifest }: ArchiveLayout): void {
  const readVersion = (path: string): number =>
    Number(/"version"\s*:\s*"?(\d+)/.exec(String(readFilePrefix(path, 100)))?.[1] ?? 0);
  const version = Math.max(readVersion(settings), readVersion(manifest));
  if (version > FORMAT_VERSION)
    throw new DswebError("input", msg("archive.newerFormat", version, FORMAT_VERSION), msg("archive.update"));
}

/** Returns an empty buffer if `path` does not exist. Throws an `input` error if it cannot be read. */
export function readFileOrEmpty(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    const code = getErrorCode(cause) ?? "";
    if (code === "ENOENT" || code === "ENOTDIR") return Buffer.alloc(0);
    throw new DswebError("input", msg("archive.cannotRead", path, code), msg("archive.checkPermissions"), { cause });
  }
}

/** Returns `{}` for invalid JSON, since all state can be rebuilt or has a default. */
export const parseJsonObject = (bytes: Uint8Array): JsonObject =>
  asObject(tryParseJson(new TextDecoder().decode(bytes)));

/** Reads the manifest or the settings, and converts an older format in memory. */
export function readStateFile(layout: ArchiveLayout, name: keyof typeof MIGRATIONS): JsonObject {
  assertSupportedFormat(layout);
  const state = parseJsonObject(readFileOrEmpty(layout[name]));
  return state.version === 1 ? MIGRATIONS[name](state) : state;
}
