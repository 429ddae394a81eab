import { replaceOutsideCode } from "../../markdown/code.ts";
import { formatCitationLink } from "../../markdown/links.ts";
import { asNonEmptyString, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import { CitationNumbers } from "../partList.ts";

const CITATION_MARKER = /\[(citation|!?reference):\s?(\d+(?:,\s?\d+){0,30})\]/g;

/** Replaces the citation markers of one message with links. A marker that identifies no single page is dropped. */
export class CitationLinker {
  readonly #fragments: JsonObject[];
  #byCiteIndex: Map<unknown, unknown> | undefined;
  #byFragmentId: Map<unknown, unknown> | undefined;
  readonly #numbers = new CitationNumbers();

  constructor(fragments: JsonObject[]) {
    this.#fragments = fragments;
  }

  linkCitations(text: string, references: unknown): string {
    if (!text.includes("[citation:") && !text.includes("reference:")) return text;
    const targets = Array.isArray(references) ? references : [];
    return replaceOutsideCode(text, CITATION_MARKER, ([, kind, numbers = ""]) =>
      numbers
        .split(",")
        .map((number) => {
          if (kind === "citation") return this.#formatCitation(Number(number));
          return kind === "reference" ? this.#formatReference(asObject(targets[Number(number)])) : "";
        })
        .join(""),
    );
  }

  /** `[citation:N]` names a search result by its `cite_index`, not by its position. */
  #formatCitation(citeIndex: number): string {
    this.#byCiteIndex ??= new Map(
      this.#fragments
        .flatMap((fragment) => asObjects(fragment.results))
        .map((result): [unknown, unknown] => [result.cite_index, result.url])
        .reverse(),
    );
    return formatCitationLink(citeIndex, asNonEmptyString(this.#byCiteIndex.get(citeIndex)) ?? "");
  }

  /** `[reference:N]` refers to a fragment. Only an opened page has a single URL, so a search yields no link. */
  #formatReference(target: JsonObject): string {
    this.#byFragmentId ??= new Map(this.#fragments.map(({ id, result }) => [id, asObject(result).url]));
    const url = target.id === undefined ? undefined : asNonEmptyString(this.#byFragmentId.get(target.id));
    return url ? this.#numbers.formatLink(url) : "";
  }
}
