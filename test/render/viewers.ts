// Extracts each message's rendering from remark (GFM), from markdown-it (configured as in VS Code), and from a page.
import domino from "@mixmark-io/domino";
import katex from "@vscode/markdown-it-katex";
import MarkdownIt from "markdown-it";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import { unified } from "unified";

export const normalizeWhitespace = (text) => text.replace(/\s+/g, " ").replace(/ ?∑ ?/g, "∑").trim();

/**
 * Reads the elements of one message. A formula counts as "∑" in the text, and white space does not count in its TeX.
 * This function also runs in the browser, so it may reference only `normalizeWhitespace`.
 */
function extractView(nodes) {
  const view = { text: "", cells: [], code: [], formulas: [], foreign: [] };
  const readNode = (node) => {
    if (node.nodeType === 3) return node.data;
    if (node.nodeType !== 1 || node.matches("figcaption, input, article > header")) return "";
    const tag = node.localName;
    if (node.matches(".math, .tex")) {
      const tex = node.getAttribute("title") ?? node.textContent.replace(/^(\$\$?|\\[([])|(\$\$?|\\[)\]])$/g, "");
      view.formulas.push(
        tex
          .replaceAll("\\vert", "|")
          .replaceAll("\\Vert", "\\|")
          .replace(/\s|\{\}/g, ""),
      );
      return "∑";
    }
    const text = Array.from(node.childNodes, readNode).join("");
    if (node.matches(".citation")) return `(${text})`;
    if (/^(b|img|script|h1|h2|foreign)$/.test(tag)) view.foreign.push(tag);
    if (tag === "td" || tag === "th") view.cells.push(normalizeWhitespace(text));
    if (tag === "code" || node.matches(".pasted")) view.code.push(text.replace(/\n+$/, ""));
    return /^(a|em|strong|del|s|code|span)$/.test(tag) ? text : ` ${text} `;
  };
  view.text = normalizeWhitespace(nodes.map(readNode).join(""));
  return view;
}

const markdownIt = new MarkdownIt({ html: true, linkify: true }).use(katex.default ?? katex);
markdownIt.linkify.set({ fuzzyLink: false });
// Keeps markdown-it from percent-decoding link text, which the tests compare with the source.
markdownIt.normalizeLinkText = (text) => text;
const { escapeHtml } = markdownIt.utils;
const renderFormula = (tex) => `<span class="math" title="${escapeHtml(tex)}"></span>`;
for (const rule of ["math_inline", "math_inline_block", "math_block"])
  markdownIt.renderer.rules[rule] = (tokens, index) => renderFormula(tokens[index].content);

const remark = unified().use(remarkParse).use(remarkGfm).use(remarkMath);
const TAGS = {
  emphasis: "em",
  strong: "strong",
  delete: "del",
  link: "a",
  table: "table",
  tableRow: "tr",
  tableCell: "td",
};

function renderRemarkNode(node) {
  const { type, value, children = [] } = node;
  if (type === "text") return escapeHtml(value);
  if (type === "html") return value;
  if (type === "math" || type === "inlineMath") return renderFormula(value);
  if (type === "inlineCode") return `<code>${escapeHtml(value.replace(/\r?\n/g, " "))}</code>`;
  if (type === "code") return `<pre><code>${escapeHtml(value)}</code></pre>`;
  if (/image|definition|reference/i.test(type)) return "<foreign></foreign>";
  // As on GitHub, every row gets as many cells as the header has.
  if (type === "table")
    for (const row of children)
      row.children = children[0].children.map((_, index) => row.children[index] ?? { type: "tableCell" });
  const tag = type === "heading" ? `h${node.depth}` : (TAGS[type] ?? "div");
  return `<${tag}>${children.map(renderRemarkNode).join("")}</${tag}>`;
}

export const VIEWERS = {
  remark: (markdown) => remark.parse(markdown).children.map(renderRemarkNode).join(""),
  "markdown-it": (markdown) => markdownIt.render(markdown).replace(/<li>(\s*<p>)?\[[ xX]\] /g, "<li>$1"),
};

/** Returns one view per speaker heading in `markdown`, without the metadata line and the <details> elements. */
export function getMarkdownViews(markdown, viewer) {
  const { body } = domino.createDocument(`<body>${VIEWERS[viewer](markdown.replace(/^---\n.*?\n---\n/s, ""))}`, true);
  const messages = [];
  for (const node of Array.from(body.childNodes)) {
    if (node.localName === "h2" && /^(Round \d+: User|Assistant)$/.test(node.textContent)) messages.push([]);
    else if (node.localName !== "details" && !/^\d{4}-\d\d-\d\d \d\d:\d\d \S+(, version.*)?$/.test(node.textContent))
      messages.at(-1)?.push(node);
  }
  return messages.map(extractView);
}

/** Returns one view per message of the Playwright `page`. */
export const getPageViews = (page) =>
  page.evaluate(
    `globalThis.normalizeWhitespace = ${normalizeWhitespace}; [...document.querySelectorAll("article")].map((article) => (${extractView})([...article.querySelectorAll(":scope > :not(details)")]))`,
  );
