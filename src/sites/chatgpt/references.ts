import { escapeInline, formatWebLink } from "../../markdown/links.ts";
import type { WebPage } from "../../model/chat.ts";
import { asArray, asNonEmptyString, asObject, asObjects, isObject, type JsonObject } from "../../shared/json.ts";
import { findString } from "../fields.ts";
import { parseEmbeddedJson } from "../markup.ts";
import { type PartList, toWebPages } from "../partList.ts";

const MEDIA_KINDS = /^(i|image|image_group|image_v2|video)$/;
const MAX_WIDGET_DEPTH = 4;

const stripMarkerCharacters = (text: string): string => text.replace(/[\ue200-\ue20f]/g, "");

function getReferencePages(reference: JsonObject): WebPage[] {
  const items = asObjects(reference.items);
  return [reference, ...(items.length > 0 ? items : asObjects(reference.fallback_items))]
    .flatMap((item) => [item, ...asObjects(item.supporting_websites)])
    .flatMap(toWebPages);
}

/** A maths widget keeps its LaTeX in a nested `content`. */
function findFormula(widget: unknown, isMath = false, depth = 0): string | undefined {
  if (!isObject(widget) || depth > MAX_WIDGET_DEPTH) return undefined;
  if (isMath && asNonEmptyString(widget.content)) return asNonEmptyString(widget.content);
  const inner = Object.entries(widget).map(([key, value]) =>
    findFormula(value, isMath || /math/i.test(key), depth + 1),
  );
  return inner.find(Boolean);
}

function formatFileCitation({ name, title }: JsonObject): string {
  const file = findString(name, title);
  return file ? `(${escapeInline(file)})` : "";
}

/** Bounds the table's size, which is the row count times the column count. */
const MAX_COLUMN_COUNT = 100;

const formatRow = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function formatValue(value: unknown, { valuePrefix, valueSuffix }: Record<string, unknown> = {}): string {
  if (value === undefined || value === null) return "";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  // A minus sign needs no escape inside a cell.
  return escapeInline(`${asNonEmptyString(valuePrefix) ?? ""}${text}${asNonEmptyString(valueSuffix) ?? ""}`).replace(
    /^\\-/,
    "-",
  );
}

/** Returns a chart's title, description and rows as Markdown. `formattedData` is not used, because it is rounded. */
function renderChart(chart: unknown): string | undefined {
  const { meta, xKey, series, data } = asObject(chart);
  const rows = asObjects(data);
  const seriesByKey = new Map(asObjects(series).map((entry) => [entry.dataKey, entry]));
  const rowKeys = new Set(rows.flatMap((row) => Object.keys(row)));
  if (rowKeys.size === 0 || rowKeys.size > MAX_COLUMN_COUNT) return undefined;
  const keys = [...rowKeys].sort((a, b) => Number(b === xKey) - Number(a === xKey));
  const table = [
    keys.map((key) => escapeInline(asNonEmptyString(seriesByKey.get(key)?.label) ?? key)),
    keys.map(() => "---"),
    ...rows.map((row) => keys.map((key) => formatValue(row[key], seriesByKey.get(key)))),
  ];
  const { title, description } = asObject(meta);
  const captions = [title, description].flatMap((caption) => asNonEmptyString(caption) ?? []).map(escapeInline);
  return [...captions, table.map(formatRow).join("\n")].join("\n\n");
}

/** Renders the markers of one answer from its `content_references`. A citation without a source is dropped. */
export class ReferenceResolver {
  readonly #references: JsonObject[];
  readonly #referencesByText: Map<unknown, JsonObject>;
  readonly #resultsById: Map<string, JsonObject> | undefined;
  readonly #list: PartList;

  /** `resultsById` holds this reply's search results, by ids such as `turn0search1`, which every reply reuses. */
  constructor(metadata: JsonObject, resultsById: Map<string, JsonObject> | undefined, list: PartList) {
    this.#references = asObjects(metadata.content_references);
    this.#referencesByText = new Map(this.#references.map((reference) => [reference.matched_text, reference]));
    this.#resultsById = resultsById;
    this.#list = list;
  }

  renderMarker(matchedText: string, [kind = "", ...args]: string[]): string {
    const reference = this.#referencesByText.get(matchedText) ?? {};
    if (reference.type === "hidden" && !kind.endsWith("entity")) return "";
    return stripMarkerCharacters(this.#renderByKind(kind, args, reference));
  }

  /** Renders the older citation form, `【3†source】`. `cited` is the metadata of its `citations` entry. */
  renderBracket(matchedText: string, cited: unknown): string {
    const source = this.#referencesByText.get(matchedText) ?? asObject(cited);
    return this.#list.cite(getReferencePages(source)) || (source.type === "file" ? formatFileCitation(source) : "");
  }

  citeResults(ids: string[]): string {
    return this.#list.cite(this.#getPagesById(ids));
  }

  /** Returns links to the answer's footnote sources that no marker has cited. */
  renderSourceList(): string {
    const lists = this.#references.filter(({ type }) => type === "sources_footnote");
    return this.#list.citeRemaining(lists.flatMap(({ sources }) => asObjects(sources)).flatMap(toWebPages));
  }

  #getPagesById(ids: string[]): WebPage[] {
    return ids.flatMap((id) => toWebPages(this.#resultsById?.get(id.trim()) ?? {}));
  }

  #renderByKind(kind: string, args: string[], reference: JsonObject): string {
    const alt = asNonEmptyString(reference.alt);
    const [first = "", second = ""] = args;
    switch (kind) {
      case "cite":
      case "filecite":
        if (reference.type === "file") return formatFileCitation(reference);
        return this.#list.cite(getReferencePages(reference)) || alt || this.citeResults(args);
      case "entity":
      case "product_entity": {
        // The entity's name is part of the sentence, so it must not be dropped.
        const entityName = findString(asArray(parseEmbeddedJson(first))[1], asObject(reference.product).title);
        return entityName ?? asNonEmptyString(reference.name) ?? alt ?? /","([^"]+)/.exec(first)?.[1] ?? first;
      }
      case "url":
        return formatWebLink(first || second, second.includes("://") ? second : this.#findUrl(reference, second));
      case "navlist": {
        const listed = getReferencePages(reference);
        const pages = listed.length > 0 ? listed : this.#getPagesById(second.split(","));
        const links = pages.map(({ title, url }) => `- ${formatWebLink(title ?? url, url)}`).join("\n") || alt;
        return links ? `${escapeInline(asNonEmptyString(reference.title) ?? first)}\n\n${links}\n` : "";
      }
      case "products": {
        const chosen = asArray(asObject(parseEmbeddedJson(first)).selections).map((selection) => asArray(selection)[1]);
        const titles = reference.products ? asObjects(reference.products).map(({ title }) => title) : chosen;
        return alt ?? titles.map((title) => `- ${escapeInline(asNonEmptyString(title) ?? "")}\n`).join("");
      }
      case "genui": {
        const widget = asObject(parseEmbeddedJson(first));
        const chart =
          renderChart(asObject(reference.data).content) ?? renderChart(asObject(widget.charts_widget_v2).content);
        if (chart) return `\n${chart}\n`;
        const formula = findFormula(widget);
        return formula ? `\\[${formula}\\]` : (alt ?? "*(widget not shown)*");
      }
      default:
        return alt ?? (MEDIA_KINDS.test(kind) || !/^\w{1,40}$/.test(kind) ? "" : `*(${kind} widget not shown)*`);
    }
  }

  #findUrl(reference: JsonObject, resultId: string): string {
    return (
      [...getReferencePages(reference), ...toWebPages(asObject(reference.item)), ...this.#getPagesById([resultId])][0]
        ?.url ?? ""
    );
  }
}
