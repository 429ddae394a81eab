// Format 1 differs from format 2 in its settings, its manifest and its file signatures (see format1Files.ts). Each file
// records its format, is converted when read, and is replaced atomically. So an archive is valid at every step of the
// migration, and read-only commands need no migration.
import { msg } from "../../i18n/msg.ts";
import { asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { INDEX_KEY } from "../hashes.ts";

/** Format 1 synced only DeepSeek. Its failure text is dropped, since it could name an account or a chat. */
export function migrateSettings({ account, syncedAt, importedAt, failure, ...options }: JsonObject): JsonObject {
  const { at: failedAt, live } = asObject(failure);
  const failed = failedAt === undefined ? undefined : { at: failedAt, problem: msg("archive.failedBeforeUpgrade") };
  const deepseek = { account, syncedAt, failure: live ? failed : undefined };
  return {
    ...options,
    sites: Object.values(deepseek).some(Boolean) ? { deepseek } : {},
    imports: { syncedAt: importedAt, failure: live ? undefined : failed },
  };
}

function migrateFileRecords(notes: unknown, key: unknown, time: unknown): JsonObject {
  const migrated = Object.entries(asObject(notes)).map(([format, record]) => {
    const { path, givenName, checksum, orphaned } = asObject(record);
    return [format, { path, givenName, stamp: `${key}-${Number(time).toString(36)}-${checksum}`, orphaned }];
  });
  return Object.fromEntries(migrated);
}

/**
 * The entries get no `version`, so the next export rebuilds each from its snapshots. `seen` is cleared, since format 1
 * scrubbed too many fields from some snapshots, and importing their export again must restore them.
 */
export function migrateManifest({ indexes, chats }: JsonObject): JsonObject {
  return {
    indexes: migrateFileRecords(indexes, INDEX_KEY, 0),
    chats: asObjects(chats).map(({ currentAt: _unused, ...entry }) => ({
      ...entry,
      seen: [],
      notes: migrateFileRecords(entry.notes, entry.key, entry.undated ? 0 : entry.updatedAt),
    })),
  };
}
