import { encodePathTarget } from "../../markdown/links.ts";
import { formatCount } from "../../shared/text.ts";
import { formatLocalDate } from "../../shared/time.ts";
import { getSitesToLabel, groupByMonth, INDEX_TITLE, type IndexEntry } from "../indexEntries.ts";
import { escapeHtml } from "./elements.ts";
import { installIndexFilter } from "./indexFilter.ts";
import indexStyle from "./indexPage.css";
import { renderHtmlDocument } from "./page.ts";

const FILTER_LABEL = "Filter by title, question or date";

function renderRow({ title, path, updatedAt, pinned, site }: IndexEntry, withSite: boolean): string {
  const tags = [pinned && "pinned", withSite && site].map((tag) => (tag ? ` <small>${escapeHtml(tag)}</small>` : ""));
  const link = `<a href="${escapeHtml(encodePathTarget(path))}">${escapeHtml(title)}</a>`;
  return `<li${withSite ? ` data-site="${escapeHtml(site)}"` : ""}>${link}${tags.join("")} <time>${formatLocalDate(updatedAt)}</time></li>`;
}

/** Renders the index page: `entries` grouped by the month of their last update, newest first, with a filter. */
export function renderHtmlIndex(entries: IndexEntry[]): string {
  const [sites, months] = [getSitesToLabel(entries), groupByMonth(entries)];
  const sections = months.map(
    ([month, chats]) =>
      `<section><h2>${month}</h2><ul>\n${chats.map((chat) => `${renderRow(chat, sites.length > 0)}\n`).join("")}</ul></section>`,
  );
  const options = sites.map((site) => `<option>${escapeHtml(site)}</option>`).join("");
  const siteSelect = options && `<select aria-label="Site"><option value="">All sites</option>${options}</select>`;
  // One list of questions per row, in row order. Escaping "<" keeps the data from closing its <script> element.
  const questions = months.flatMap(([, chats]) =>
    chats.map((chat) => JSON.stringify(chat.questions ?? []).replaceAll("<", "\\u003c")),
  );
  const body = `<header><h1>${INDEX_TITLE}</h1><p class="facts"><output>${formatCount(entries.length, "chat")}</output></p></header>
<search hidden><input type="search" placeholder="${FILTER_LABEL}" aria-label="${FILTER_LABEL}">${siteSelect}</search>
<p class="hint">To search the full text, answers included, run <code>dsweb search WORDS</code>.</p>
<main>
${sections.join("\n")}
</main>
<script type="application/json" id="questions">[${questions.join(",\n")}]</script>`;
  const titles = entries.slice(0, 20).map(({ title }) => title);
  const script = `(${installIndexFilter})();`;
  return renderHtmlDocument({ title: INDEX_TITLE, languageSample: titles.join(""), style: indexStyle, body, script });
}
