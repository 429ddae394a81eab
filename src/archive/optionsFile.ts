// Stores `FileOptions` outside `.dsweb/`, so that git tracks them. The file identifies chats only by their keys.
import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";
import { inferOptions } from "./files/inferOptions.ts";
import type { ArchiveLayout } from "./layout.ts";
import type { LockedWriter } from "./lockedWriter.ts";
import { parseFileOptions, readSettings, type Settings } from "./settings.ts";
import { parseJsonObject, readFileOrEmpty, readStateFile } from "./stateFile.ts";

/**
 * The options file overrides `settings.json`, since `git pull` may have changed it. If both are missing, the options
 * are inferred from the chat files.
 */
export function loadSettings(layout: ArchiveLayout): Settings {
  const settings = readSettings(layout);
  const bytes = readFileOrEmpty(layout.options);
  const saved = parseJsonObject(bytes);
  if (typeof saved.thinking === "boolean")
    return { ...settings, ...parseFileOptions(saved), isThinkingUnknown: undefined };
  if (bytes.length > 0)
    throw new DswebError("input", msg("archive.invalidOptions", layout.options), msg("archive.invalidOptionsFix"));
  if (readStateFile(layout, "settings").formats === undefined) inferOptions(layout, settings);
  return settings;
}

/** Writes nothing while `isThinkingUnknown` is set, since an inferred value must not override those of other clones. */
export function saveOptionsFile(writer: LockedWriter, settings: Settings): void {
  if (settings.isThinkingUnknown) return;
  const { formats, thinking, branches } = settings;
  const entries = Object.entries(settings.chatOptions).sort(([a], [b]) => (a < b ? -1 : 1));
  const text = `${JSON.stringify({ formats, thinking, branches, chatOptions: Object.fromEntries(entries) }, null, 2)}\n`;
  // A checkout with CRLF line ends stays unmodified.
  if (String(readFileOrEmpty(writer.layout.options)).replaceAll("\r\n", "\n") !== text)
    writer.write(writer.layout.options, Buffer.from(text), { flush: true });
}
