import { existsSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { msg } from "../i18n/msg.ts";
import type { Chat } from "../model/chat.ts";
import type { Period } from "../model/period.ts";
import { getIndexQuestions } from "../render/indexEntries.ts";
import { flushDirectory } from "../shared/atomicWrite.ts";
import { acquireLock, type Lock } from "../shared/lock.ts";
import type { Reporter } from "../shared/reporter.ts";
import { ChatFileWriter } from "./files/chatFileWriter.ts";
import { ChatFormats, listRecordedFormats } from "./files/chatFormats.ts";
import { addFileOnlyEntries, dropOutdatedEntries } from "./files/fileOnlyEntries.ts";
import { IndexFiles } from "./files/indexFiles.ts";
import { hasSecrets } from "./files/rendering.ts";
import { saveScanCache } from "./files/unbackedFiles.ts";
import { type ArchiveLayout, isInGitWorkTree } from "./layout.ts";
import { LockedWriter } from "./lockedWriter.ts";
import { loadSettings, saveOptionsFile } from "./optionsFile.ts";
import type { PrepareJob, PrerenderedChat } from "./prepare.ts";
import { createIndexRecord } from "./searchIndex/record.ts";
import { SearchIndexWriter } from "./searchIndex/writer.ts";
import { changeChatOptions, changeOptions, getChatOptions, type OptionChanges, type Settings } from "./settings.ts";
import { assertSupportedFormat, FORMAT_VERSION } from "./stateFile.ts";
import { ChatStore, type IncomingSnapshot } from "./store/chatStore.ts";
import { type ChatEntry, listReadableChats, serializeManifest } from "./store/manifest.ts";

/** The scope and the option flags of one export. */
export interface RunOptions {
  /** With `named`, `changes` apply only to the named chats, and their deleted files are restored. */
  scope: "all" | "period" | "named";
  changes: OptionChanges;
}

/** An archive that is locked for writing. Each step leaves it in a state from which the next run can continue. */
export class Archive {
  readonly layout: ArchiveLayout;
  readonly settings: Settings;
  readonly store: ChatStore;
  readonly #runOptions: RunOptions;
  readonly #writer: LockedWriter;
  readonly #reporter: Reporter;
  readonly #fileWriter: ChatFileWriter;
  readonly #formats: ChatFormats;
  readonly #indexes: IndexFiles;
  readonly #searchIndex: SearchIndexWriter;
  readonly #isInGit: boolean;
  /** Whether the user deleted the chat's file, by key, for each chat that this run has visited. */
  readonly #isFileDeletedByKey = new Map<string, boolean>();
  #hasCreatedRoot = false;

  private constructor(layout: ArchiveLayout, runOptions: RunOptions, lock: Lock, reporter: Reporter) {
    this.layout = layout;
    this.#runOptions = runOptions;
    this.#reporter = reporter;
    this.#isInGit = isInGitWorkTree(layout.root);
    // Only `--all --format md` removes HTML and JSON files.
    const dropsOtherFormats = runOptions.scope === "all" && runOptions.changes.format === "md";
    this.#writer = new LockedWriter(layout, lock);
    this.#writer.writeIfChanged(join(layout.stateDirectory, ".gitignore"), Buffer.from("*\n"));
    this.store = new ChatStore(this.#writer, reporter);
    this.#fileWriter = new ChatFileWriter(this.#writer, this.store.manifest, reporter);
    this.#formats = new ChatFormats(this.#fileWriter, dropsOtherFormats);
    this.#indexes = new IndexFiles(this.#writer, this.store, this.#fileWriter);

    this.settings = loadSettings(layout);
    dropOutdatedEntries(layout, this.store.manifest);
    addFileOnlyEntries(layout, this.store.manifest, this.#fileWriter.finder, reporter);
    const chats = [...this.store.manifest.chats.values()];
    if (runOptions.scope !== "named") changeOptions(this.settings, runOptions.changes, dropsOtherFormats);
    if (this.settings.formats.length === 0 && !runOptions.changes.format) this.settings.formats = ["md"];
    this.saveSettings();
    if (this.#formats.areAllFilesMissing(this.store.manifest)) {
      for (const entry of chats) entry.notes = {};
      // Save now, or after a crash the files that were not written yet would count as deleted by the user.
      this.#saveManifest();
    }
    this.#searchIndex = new SearchIndexWriter(layout, chats);
  }

  static async open(
    layout: ArchiveLayout,
    runOptions: RunOptions,
    reporter: Reporter,
    signal?: AbortSignal,
  ): Promise<Archive> {
    // Reject a newer format before the lock writes to the directory.
    assertSupportedFormat(layout);
    const hasCreatedRoot = !existsSync(layout.root);
    const lock = await acquireLock(layout.lock, msg("archive.thisArchive"), reporter, signal);
    try {
      const archive = new Archive(layout, runOptions, lock, reporter);
      archive.#hasCreatedRoot = hasCreatedRoot;
      return archive;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** Returns the parameters with which `prepareAll` parses and prerenders records for this archive. */
  createPrepareJob(period: Period, site?: string): PrepareJob {
    const { formats, thinking, branches } = this.settings;
    const storedIds = new Set([...this.store.manifest.chats.values()].map(({ id }) => id));
    return {
      layout: this.layout,
      options: { formats, thinking, branches },
      period,
      site,
      storedIds,
      shouldDetectSecrets: this.#isInGit,
    };
  }

  /** Writes `settings` to both the options file and the internal settings file. */
  saveSettings(): void {
    saveOptionsFile(this.#writer, this.settings);
    const text = JSON.stringify({ version: FORMAT_VERSION, ...this.settings }, null, 2);
    this.#writer.writeIfChanged(this.layout.settings, Buffer.from(text), { flush: true });
  }

  /** Stores `incoming`, and renders the chat from its stored snapshots. Returns whether a chat file changed. */
  async add(incoming: IncomingSnapshot, prerendered?: PrerenderedChat): Promise<boolean> {
    this.#writer.lock.assertHeld();
    const isNewChat = !this.store.getEntry(incoming.metadata);
    const entry = await this.store.add(incoming);
    const isNamed = this.#runOptions.scope === "named";
    if (isNamed) {
      changeChatOptions(this.settings, entry.key, this.#runOptions.changes);
      this.saveSettings();
    }
    const isOnlySnapshot = entry.copies.join() === incoming.metadata.copies.join();
    return this.updateFiles(entry, {
      restore: isNamed,
      isNewChat,
      prerendered: isOnlySnapshot ? prerendered : undefined,
    });
  }

  /** Lists the chats not yet passed to `updateFiles`. New options, a crash or a backup restore may have outdated their files. */
  listUnvisitedChats(): ChatEntry[] {
    return listReadableChats(this.store.manifest).filter(({ key }) => !this.#isFileDeletedByKey.has(key));
  }

  /** Updates the chat files and the search record of `entry`. Returns whether a chat file changed. */
  async updateFiles(
    entry: ChatEntry,
    updateOptions: { restore?: boolean; isNewChat?: boolean; prerendered?: PrerenderedChat } = {},
  ): Promise<boolean> {
    const { key } = entry;
    const { restore = false, isNewChat, prerendered } = updateOptions;
    let loadedChat: Chat | undefined;
    const loadChat = (): Chat => (loadedChat ??= this.store.load(entry));
    this.#isFileDeletedByKey.set(key, false);
    const options = getChatOptions(this.settings, key);
    const rendered = prerendered?.files;
    const outcomes = await this.#formats.update(entry, { options, loadChat, rendered, restore, isNewChat });
    this.#isFileDeletedByKey.set(key, outcomes.includes("deleted"));

    if (!this.#searchIndex.has(entry)) {
      const record = prerendered?.searchRecord ?? createIndexRecord(loadChat());
      this.#writer.lock.assertHeld();
      this.#searchIndex.add(entry, record);
    }
    const isWritten = outcomes.includes("written");
    // `prerendered.hasSecrets` assumes the archive's options, so it is invalid for a chat with overrides.
    if (isWritten) entry.hasSecrets = this.settings.chatOptions[key] ? undefined : prerendered?.hasSecrets;
    if (this.#isInGit) entry.hasSecrets ??= hasSecrets(loadChat(), options);
    const questions = entry.notes.html && (prerendered?.questions ?? (loadedChat && getIndexQuestions(loadedChat)));
    if (questions) this.#indexes.cacheQuestions(entry, questions);
    return isWritten;
  }

  /** The path of the chat's file in the format that this run requested, or else in its last recorded format. */
  findChatFilePath(entry: ChatEntry): string | undefined {
    const format = this.#runOptions.changes.format ?? listRecordedFormats(entry).at(-1);
    return format && this.#fileWriter.locate(entry.key, format, entry.notes);
  }

  /** Parses the chat file of an `entry` that has no snapshot. */
  readChatFromFile(entry: ChatEntry): Chat | undefined {
    return this.#fileWriter.readChat(entry);
  }

  /** Number of visited chats whose file the user deleted. */
  get deletedFileCount(): number {
    return [...this.#isFileDeletedByKey.values()].filter(Boolean).length;
  }

  /** Writes the index files and the scan cache, and reports archive-wide notices. */
  async finish(): Promise<void> {
    await this.#indexes.update();
    const { chats } = this.store.manifest;
    const { removedFileCount } = this.#formats;
    saveScanCache(this.#writer, this.store.manifest);
    if (this.settings.isThinkingUnknown) this.#reporter.info(msg("archive.thinkingUnknown"));
    if (removedFileCount > 0) this.#reporter.info(msg("archive.filesRemoved", removedFileCount));
    const entriesWithSecrets = this.#isInGit
      ? [...chats.values()].filter((entry) => entry.hasSecrets && this.#formats.hasFile(entry))
      : [];
    if (entriesWithSecrets.length > 0) this.#reporter.info(msg("archive.secretsInGit", entriesWithSecrets.length));
  }

  /** Saves the manifest and releases the lock. The manifest is written last, so it never lists a file that a crash lost. */
  async close(): Promise<void> {
    try {
      this.#saveManifest();
    } finally {
      this.#searchIndex.close();
      await this.#writer.lock.release();
    }
  }

  /** Removes an archive to which no chat was added. Directories that contain other files are kept. */
  async discard(): Promise<void> {
    const { root, stateDirectory, raw, temporary, lock, settings, options, searchText, searchIndex } = this.layout;
    this.#searchIndex.close();
    try {
      for (const file of [settings, options, searchText, searchIndex, join(stateDirectory, ".gitignore")])
        this.#writer.remove(file);
    } finally {
      await this.#writer.lock.release();
    }
    try {
      for (const directory of [lock, raw, temporary, stateDirectory, ...(this.#hasCreatedRoot ? [root] : [])])
        rmdirSync(directory);
    } catch {}
  }

  #saveManifest(): void {
    for (const directory of [this.layout.root, this.layout.raw]) flushDirectory(directory);
    this.#writer.writeIfChanged(this.layout.manifest, serializeManifest(this.store.manifest), { flush: true });
  }
}
