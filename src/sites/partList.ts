import { formatCitationLink, isWebUrl } from "../markdown/links.ts";
import type { Part, WebPage } from "../model/chat.ts";
import { asNonEmptyString, type JsonObject } from "../shared/json.ts";

type Search = Extract<Part, { type: "search" }>;

/** Converts a search result or a citation to an array with one page, or with none if `url` is not a web URL. */
export function toWebPages({ url, title }: JsonObject): WebPage[] {
  return typeof url === "string" && isWebUrl(url) ? [{ url, title: asNonEmptyString(title) }] : [];
}

/** Numbers the distinct URLs that one message cites, from 1, in the order of first citation. */
export class CitationNumbers {
  readonly #numbers = new Map<string, number>();

  has(url: string): boolean {
    return this.#numbers.has(url);
  }

  formatLink(url: string): string {
    const number = this.#numbers.get(url) ?? this.#numbers.size + 1;
    this.#numbers.set(url, number);
    return formatCitationLink(number, url);
  }
}

/** Builds the parts of one reply, for sites that spread its searches, results and citations over many records. */
export class PartList {
  readonly parts: Part[] = [];
  #search: Search | undefined;
  #listedUrls: Set<string> | undefined;
  #numbers: CitationNumbers | undefined;
  readonly #pendingPages: WebPage[] = [];

  add(part: Part): void {
    this.parts.push(part);
    if (this.#pendingPages.length > 0) this.addPages(this.#pendingPages.splice(0));
  }

  addQueries(queries: string[]): void {
    if (queries.length === 0) return;
    const search = this.#search && this.parts.at(-1) === this.#search ? this.#search : this.#startSearch();
    for (const query of queries) search.queries.push(query);
  }

  /** Adds `pages` to the latest search part, skipping URLs that the reply already lists. */
  addPages(pages: WebPage[]): void {
    for (const page of pages) {
      this.#listedUrls ??= new Set();
      if (this.#listedUrls.has(page.url)) continue;
      this.#listedUrls.add(page.url);
      (this.#search ?? this.#startSearch()).pages.push(page);
    }
  }

  /** Returns numbered links to `pages`. The next `add` lists the newly cited pages in a search part. */
  cite(pages: WebPage[]): string {
    const links = new Set<string>();
    for (const page of pages) {
      this.#numbers ??= new CitationNumbers();
      if (!this.#numbers.has(page.url)) this.#pendingPages.push(page);
      links.add(this.#numbers.formatLink(page.url));
    }
    return [...links].join("");
  }

  /** Returns a closing paragraph with links to those of `pages` that are not cited yet, or an empty string. */
  citeRemaining(pages: WebPage[]): string {
    const links = this.cite(pages.filter(({ url }) => !this.#numbers?.has(url)));
    return links && `\n\n${links}`;
  }

  #startSearch(): Search {
    this.#search = { type: "search", queries: [], pages: [] };
    this.parts.push(this.#search);
    return this.#search;
  }
}
