// A slim export has no tool messages. Only `library_files.json` says which images and reports ChatGPT made in a chat.

import type { UnattachedFile } from "../../model/unattachedFiles.ts";
import { asNonEmptyString, asObjects, asTime, type JsonObject } from "../../shared/json.ts";
import type { ExtraFields } from "../siteParser.ts";
import { createAssetAttachment } from "./content.ts";

/** The other fields identify the account. */
const KEPT_FIELDS = [
  "file_id",
  "file_name",
  "file_size_bytes",
  "created_at",
  "origination_message_id",
  "origination_thread_id",
];

const isGenerated = (row: JsonObject): boolean =>
  Boolean(row.image_gen_generation_id) || row.library_artifact_type === "report";

/** Groups the generated files by chat id. They are added to the chat's JSON, so that its raw copy is self-contained. */
export function groupLibraryByChat(library: unknown): ExtraFields {
  const fieldsByChatId = new Map<unknown, { library_files: JsonObject[] }>();
  for (const row of asObjects(library).filter(isGenerated)) {
    const fields = fieldsByChatId.get(row.origination_thread_id) ?? { library_files: [] };
    fields.library_files.push(Object.fromEntries(KEPT_FIELDS.map((field) => [field, row[field]])));
    fieldsByChatId.set(row.origination_thread_id, fields);
  }
  return fieldsByChatId;
}

/** Returns the files in `rows` that the chat `chatId` generated. */
export function findGeneratedFiles(rows: unknown, chatId: string | undefined): UnattachedFile[] {
  return asObjects(rows)
    .filter((row) => row.origination_thread_id === chatId && asNonEmptyString(row.file_id))
    .map((row) => ({
      file: createAssetAttachment(row.file_id, asNonEmptyString(row.file_name) ?? "image.png", row.file_size_bytes),
      messageId: asNonEmptyString(row.origination_message_id),
      madeAt: asTime(row.created_at),
    }));
}
