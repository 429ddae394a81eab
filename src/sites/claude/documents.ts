import { posix } from "node:path";
import type { Part } from "../../model/chat.ts";
import { asNonEmptyString, type JsonObject } from "../../shared/json.ts";
import { formatEditAsDiff } from "../markup.ts";

type Document = Extract<Part, { type: "document" }>;

/** A document's metadata in a tool call. An absent field keeps its previous value. "markdown" means prose. */
interface DocumentHeader {
  name?: string;
  language?: string;
}

/** The latest version of each artifact, by id, and of each file, by path. */
export type Documents = ReadonlyMap<string, Document>;

/** Each edit copies its document, so without this limit per chat a small input could exhaust the memory. */
const MAX_REPLAYED_CHARACTERS = 100_000_000;

const ARTIFACT_LANGUAGES = new Map<unknown, string>([
  ["text/markdown", "markdown"],
  ["text/html", "html"],
  ["image/svg+xml", "svg"],
  ["application/vnd.ant.react", "jsx"],
  ["application/vnd.ant.mermaid", "mermaid"],
]);

export function parseArtifactHeader({ title, type, language }: JsonObject): DocumentHeader {
  return {
    name: asNonEmptyString(title),
    language: ARTIFACT_LANGUAGES.get(type) ?? asNonEmptyString(language) ?? (type ? "text" : undefined),
  };
}

export function createFileHeader(path: string): DocumentHeader & { name: string } {
  const extension = posix.extname(path).slice(1).toLowerCase();
  return {
    // The sandbox's directories have no meaning outside it.
    name: path.replace(/^\/(mnt\/user-data\/(outputs|uploads)\/|home\/claude\/)?/, ""),
    language: extension === "md" ? "markdown" : extension || "text",
  };
}

/** The document versions during one message: those inherited from its parent, plus its own writes and edits. */
export class Workspace {
  readonly #inherited: Documents;
  readonly #budget: { remaining: number };
  #modified: Map<string, Document> | undefined;
  /** The versions that this message's edits created. Further edits mutate them, so that each is shown once. */
  readonly #edited = new Set<Document>();

  /** All workspaces of a chat share one budget. */
  static createBudget(): { remaining: number } {
    return { remaining: MAX_REPLAYED_CHARACTERS };
  }

  constructor(inherited: Documents | undefined, budget: { remaining: number }) {
    this.#inherited = inherited ?? new Map();
    this.#budget = budget;
  }

  get documents(): Documents {
    return this.#modified ?? this.#inherited;
  }

  write(key: string, header: DocumentHeader, text: string): Document {
    const previous = this.documents.get(key);
    const language = header.language ?? previous?.language;
    const document: Document = {
      type: "document",
      name: header.name ?? previous?.name ?? (key || "Artifact"),
      language: language === "markdown" ? undefined : language,
      text,
    };
    this.#modified ??= new Map(this.#inherited);
    this.#modified.set(key, document);
    return document;
  }

  /**
   * Replaces the literal `oldText` in document `key`, and returns the new parts. A failed edit returns a notice and a
   * diff.
   */
  edit(key: string, header: DocumentHeader, oldText: string, newText: string, replaceAll = false): Part[] {
    const document = this.documents.get(key);
    const rejectEdit = (reason: string): Part[] => {
      const name = document?.name ?? header.name ?? key;
      return [
        { type: "notice", text: `This edit to ${name} is not applied: ${reason}.` },
        { type: "tool", name: `Edit to ${name}`, language: "diff", input: formatEditAsDiff(oldText, newText) },
      ];
    };
    if (!document) return rejectEdit("the chat does not hold the text that it changes");
    const segments = oldText && this.#budget.remaining > 0 ? document.text.split(oldText) : [];
    this.#budget.remaining -= document.text.length + segments.length * newText.length;
    if (this.#budget.remaining < 0) return rejectEdit("the chat has too many edits to replay");
    if (segments.length < 2) return rejectEdit("the text to replace is not in it");
    if (segments.length > 2 && !replaceAll) return rejectEdit("the text to replace is in it more than once");

    if (this.#edited.has(document)) {
      document.text = segments.join(newText);
      return [];
    }
    const version = this.write(key, header, segments.join(newText));
    this.#edited.add(version);
    return [version];
  }
}
