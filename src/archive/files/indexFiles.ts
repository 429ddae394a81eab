// Writes `index.md` and `index.html`.
import { type Chat, toChatSummary } from "../../model/chat.ts";
import { getIndexQuestions, type IndexEntry } from "../../render/indexEntries.ts";
import { DswebError } from "../../shared/errors.ts";
import { asArray } from "../../shared/json.ts";
import { computeChecksum, INDEX_KEY } from "../hashes.ts";
import type { LockedWriter } from "../lockedWriter.ts";
import type { Format } from "../settings.ts";
import { parseJsonObject, readFileOrEmpty } from "../stateFile.ts";
import type { ChatStore } from "../store/chatStore.ts";
import type { ChatEntry } from "../store/manifest.ts";
import type { ChatFileWriter } from "./chatFileWriter.ts";
import { hashIndexInputs, renderIndex } from "./rendering.ts";

/** The chat file formats that each index lists. It links to the first one that a chat has. */
const LISTED_FORMATS: [index: Format, notes: Format[]][] = [
  ["md", ["md", "json"]],
  ["html", ["html"]],
];

/** The key in `questions.json`. It changes with the chat's snapshots, which invalidates the cached questions. */
const getCacheKey = ({ key, copies, version = "" }: ChatEntry): string =>
  `${key}-${computeChecksum(copies.join() || version)}`;

export class IndexFiles {
  readonly #writer: LockedWriter;
  readonly #store: ChatStore;
  readonly #fileWriter: ChatFileWriter;
  /** The questions of the chats that this run has read. Those of the others come from `questions.json`. */
  readonly #questions = new Map<string, string[]>();

  constructor(writer: LockedWriter, store: ChatStore, fileWriter: ChatFileWriter) {
    this.#writer = writer;
    this.#store = store;
    this.#fileWriter = fileWriter;
  }

  /** Keeps `questions` for the HTML index, which otherwise has to read the chat again. */
  cacheQuestions(entry: ChatEntry, questions: string[]): void {
    this.#questions.set(getCacheKey(entry), questions);
  }

  async update(): Promise<void> {
    const { indexes: records, chats } = this.#store.manifest;
    for (const [format, fileFormats] of LISTED_FORMATS) {
      const recorded = [...chats.values()].filter(({ notes }) => fileFormats.some((name) => notes[name]));
      if (recorded.length === 0) {
        this.#fileWriter.removeIfUnedited(INDEX_KEY, format, records);
        if (format === "html") this.#writer.remove(this.#writer.layout.questions);
        continue;
      }
      const rows = recorded
        .sort((a, b) => (a.key < b.key ? -1 : 1))
        .flatMap((entry) => {
          const paths = fileFormats.flatMap((name) => this.#fileWriter.locate(entry.key, name, entry.notes) ?? []);
          return paths[0] ? { entry, path: paths[0] } : [];
        });
      const version = rows.reduce(
        (sum, { entry, path }) => computeChecksum(`${sum} ${entry.site} ${entry.updatedAt} ${entry.version} ${path}`),
        computeChecksum(format),
      );
      await this.#fileWriter.update({
        key: INDEX_KEY,
        format,
        version,
        updatedAt: 0,
        records,
        restore: true,
        getFileName: () => `index.${format}`,
        hashInputs: (directory) => hashIndexInputs(version, directory),
        render: (directory) => {
          const questions = format === "html" ? this.#loadQuestions(rows.map(({ entry }) => entry)) : [];
          const entries = rows.map(
            ({ entry, path }, index): IndexEntry => ({ ...toChatSummary(entry), path, questions: questions[index] }),
          );
          return renderIndex(entries, version, format, directory);
        },
      });
    }
  }

  #loadQuestions(entries: ChatEntry[]): (string[] | undefined)[] {
    const path = this.#writer.layout.questions;
    const cached = parseJsonObject(readFileOrEmpty(path));
    const questionLists = entries.map((entry) => {
      const cachedQuestions = this.#questions.get(getCacheKey(entry)) ?? cached[getCacheKey(entry)];
      if (cachedQuestions) return asArray(cachedQuestions).map(String);
      const chat = this.#tryLoadChat(entry);
      return chat && getIndexQuestions(chat);
    });
    // Encode each chat separately, since one large string would raise peak memory.
    const lines = entries.map((entry, index) =>
      Buffer.from(`${index ? "," : "{"}"${getCacheKey(entry)}":${JSON.stringify(questionLists[index] ?? null)}\n`),
    );
    if (lines.length > 0) this.#writer.write(path, Buffer.concat([...lines, Buffer.from("}\n")]));
    return questionLists;
  }

  /** Returns undefined for an unreadable chat. The error was already reported, and the chat's file is still listed. */
  #tryLoadChat(entry: ChatEntry): Chat | undefined {
    try {
      return entry.copies.length > 0 ? this.#store.load(entry) : this.#fileWriter.readChat(entry, ["html"]);
    } catch (error) {
      if (error instanceof DswebError && error.kind === "input") return undefined;
      throw error;
    }
  }
}
