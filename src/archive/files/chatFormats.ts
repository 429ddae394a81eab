import type { Chat } from "../../model/chat.ts";
import { INDEX_KEY } from "../hashes.ts";
import type { PrerenderedChat } from "../prepare.ts";
import { type FileOptions, FORMATS, type Format, mergeFormats } from "../settings.ts";
import type { ChatEntry, Manifest } from "../store/manifest.ts";
import type { ChatFileWriter, FileRequest, UpdateOutcome } from "./chatFileWriter.ts";
import { type FileSpec, getChatFileName, getSignatureTime, hashFileInputs, renderChatFile } from "./rendering.ts";

/** The inputs for updating one chat's files. */
export interface ChatUpdate extends Pick<FileRequest, "restore" | "isNewChat"> {
  options: FileOptions;
  /** Reads the chat from its snapshots. Called only if a file must be rendered. */
  loadChat(): Chat;
  /** Prerendered files. Each is used only if its `inputs` checksum is current. */
  rendered?: PrerenderedChat["files"];
}

export const listRecordedFormats = ({ notes }: ChatEntry): Format[] => FORMATS.filter((format) => notes[format]);

function createFileRequest(entry: ChatEntry, format: Format, update: ChatUpdate): FileRequest {
  const { options, loadChat, rendered, restore, isNewChat } = update;
  const { key, version, notes: records } = entry;
  const { thinking, branches } = options;
  const createSpec = (directory: string): FileSpec => ({ format, directory, thinking, branches });
  const hashInputs = (directory: string): string => hashFileInputs(entry, createSpec(directory));
  const prerendered = rendered?.[format];
  return {
    key,
    format,
    version,
    updatedAt: getSignatureTime(entry),
    records,
    restore,
    isNewChat,
    getFileName: () => getChatFileName(entry.title, key, format),
    hashInputs,
    async render(directory, includeAll) {
      if (includeAll) return renderChatFile(loadChat(), entry, { format, directory, thinking: true, branches: true });
      return prerendered?.inputs === hashInputs(directory)
        ? prerendered
        : renderChatFile(loadChat(), entry, createSpec(directory));
    },
  };
}

/** Decides in which formats each chat has a file. */
export class ChatFormats {
  /** Number of files removed because of `dropsOtherFormats`. */
  removedFileCount = 0;
  readonly #fileWriter: ChatFileWriter;
  readonly #dropsOtherFormats: boolean;

  /** A chat keeps its recorded formats, unless `dropsOtherFormats` limits it to those in its options. */
  constructor(fileWriter: ChatFileWriter, dropsOtherFormats: boolean) {
    this.#fileWriter = fileWriter;
    this.#dropsOtherFormats = dropsOtherFormats;
  }

  /** Whether a recorded file of `entry` exists in any format. */
  hasFile(entry: ChatEntry): boolean {
    return FORMATS.some((format) => this.#fileWriter.locate(entry.key, format, entry.notes));
  }

  /** Updates the files of `entry`, and returns the outcome for each format. */
  async update(entry: ChatEntry, update: ChatUpdate): Promise<UpdateOutcome[]> {
    this.#dropReplacedFormats(entry, update.options);
    const recorded = listRecordedFormats(entry);
    const formats = mergeFormats(update.options.formats, this.#dropsOtherFormats ? [] : recorded);
    // If the user deleted all of a chat's files, do not recreate it in a new format.
    const isNewFormat = recorded.length > 0 && formats.some((format) => !recorded.includes(format));
    if (isNewFormat && !update.restore && !this.hasFile(entry)) return ["deleted"];

    const outcomes: UpdateOutcome[] = [];
    for (const format of formats)
      outcomes.push(await this.#fileWriter.update(createFileRequest(entry, format, update)));
    for (const format of recorded)
      if (!formats.includes(format) && (await this.#fileWriter.removeFile(createFileRequest(entry, format, update))))
        this.removedFileCount++;
    return outcomes;
  }

  /** Drops the record of a missing file whose format is not in `formats`, if a file in one of `formats` exists. */
  #dropReplacedFormats({ key, notes }: ChatEntry, { formats }: FileOptions): void {
    const isPresent = (format: Format): boolean =>
      Boolean(this.#fileWriter.locate(key, format, notes) ?? this.#fileWriter.finder.findFiles(key, format)[0]);
    for (const format of FORMATS)
      if (notes[format] && !formats.includes(format) && !isPresent(format) && formats.some(isPresent))
        delete notes[format];
  }

  /** Whether every recorded chat file is missing, as when only `.dsweb/` was restored from a backup. */
  areAllFilesMissing({ chats, indexes }: Manifest): boolean {
    const recorded = [...chats.values()].filter((entry) => listRecordedFormats(entry).length > 0);
    if (recorded.length === 0 || recorded.some((entry) => this.hasFile(entry))) return false;
    // If the only chat file is missing and an index file exists, the user deleted that chat file.
    return recorded.length > 1 || !FORMATS.some((format) => this.#fileWriter.locate(INDEX_KEY, format, indexes));
  }
}
