import TurndownService from "turndown";
import { formatCodeFence, replaceOutsideCode } from "../../../markdown/code.ts";
import { encodeLinkTarget, formatCitationLink, isWebUrl } from "../../../markdown/links.ts";
import { CitationNumbers } from "../../partList.ts";
import { findByClass, findByTag, findOutermost, getNodeText, hasClass } from "./dom.ts";

/** Stores the Markdown of an element that is already converted, so that turndown skips its thousands of spans. */
const MARKDOWN_ATTRIBUTE = "data-dsweb-markdown";
/** Stores a list item's marker. Turndown would count the preceding items for each item, in quadratic time. */
const LIST_MARKER_ATTRIBUTE = "data-dsweb-marker";
const NOT_CONTENT = ["button", "input"];
/** The site reserves space for a citation's icon with a transparent dash. */
const TRANSPARENT = /(?:^|;)\s*opacity:\s*0(?:\.0+)?\s*(?:;|!|$)/;
const CITATION = ["ds-markdown-cite", "_2ed5dee"];
const ALIGNMENTS: Record<string, string> = { left: ":--", center: ":-:", right: "--:" };

/** Turndown takes quadratic time in a run of whitespace. This splits runs with NUL, which parsed HTML never contains. */
const splitWhitespaceRuns = (text: string): string => text.replace(/\s{200}/g, "$&\0");

function convertCodeBlock(block: Element): string {
  const [pre] = block.localName === "pre" ? [block] : findByTag(block, "pre");
  if (!pre) return "\n\n*(diagram: the saved page does not hold its source)*\n\n";
  const [banner] = findByClass(block, "md-code-block-banner-wrap", "md-code-block-banner");
  if (banner) {
    const isButton = (element: Element): boolean =>
      element.localName === "button" ||
      /button|action|segmented/.test(`${element.getAttribute("role")} ${element.getAttribute("class")}`);
    for (const button of findOutermost(banner, isButton)) button.remove();
  }
  // The label's class name is hashed. If it changes, the label is the banner's text without the buttons.
  const [label = banner] = findByClass(block, "md-code-block-infostring", "d813de27");
  const declared = /language-(\S+)/.exec((pre.firstElementChild ?? pre).getAttribute("class") ?? "")?.[1];
  const language = label ? /\S*/.exec(getNodeText(label).trim())?.[0] : declared;
  return `\n\n${formatCodeFence(getNodeText(pre), language)}\n\n`;
}

function convertFormula(element: Element): string {
  const [source] = findByTag(element, "annotation");
  if (!source) return getNodeText(findByClass(element, "katex-html")[0] ?? element);
  const tex = getNodeText(source).trim();
  const isBlock = hasClass(element, "katex-display") && !element.closest("td, th");
  return isBlock ? `\n\n\\[\n${tex}\n\\]\n\n` : `\\(${tex.replaceAll("\n", " ")}\\)`;
}

/** A citation without an `href` has no source, and is dropped. */
function convertCitation(element: Element, numbers: CitationNumbers): string {
  const [label, url] = [/\d+/.exec(element.textContent ?? "")?.[0], element.getAttribute("href")];
  if (!url) return "";
  return label ? formatCitationLink(Number(label), url) : numbers.formatLink(url);
}

function findConverter(element: Element): ((element: Element, numbers: CitationNumbers) => string) | undefined {
  if (element.localName === "pre" || hasClass(element, "md-code-block")) return convertCodeBlock;
  if (hasClass(element, "katex", "katex-display")) return convertFormula;
  const isCitationLink = element.localName === "a" && findByClass(element, ...CITATION).length > 0;
  if (isCitationLink || hasClass(element, ...CITATION)) return convertCitation;
  if (element.localName === "span" && TRANSPARENT.test(element.getAttribute("style") ?? "")) return () => "";
  if (element.getAttribute("type") === "checkbox") return (box) => (box.hasAttribute("checked") ? "[x]" : "[ ]");
  return NOT_CONTENT.includes(element.localName) || hasClass(element, "ds-button") ? () => "" : undefined;
}

function convertSpecialElements(root: Element): void {
  const numbers = new CitationNumbers();
  for (const element of findOutermost(root, (candidate) => findConverter(candidate) !== undefined)) {
    const markdown = findConverter(element)?.(element, numbers) ?? "";
    const placeholder = root.ownerDocument.createElement(markdown.startsWith("\n") ? "div" : "span");
    placeholder.setAttribute(MARKDOWN_ATTRIBUTE, splitWhitespaceRuns(markdown));
    // Turndown drops an element with no text.
    placeholder.textContent = markdown && "-";
    element.replaceWith(placeholder);
  }
  for (const list of Array.from(root.getElementsByTagName("ol"))) {
    const start = Number.parseInt(list.getAttribute("start") ?? "1", 10) || 0;
    for (const [index, item] of findByTag(list, "li").entries())
      item.setAttribute(LIST_MARKER_ATTRIBUTE, `${start + index}. `);
  }
}

function convertListItem(content: string, item: Element): string {
  const marker = item.getAttribute(LIST_MARKER_ATTRIBUTE) ?? "- ";
  return `${marker}${content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`)}\n`;
}

function convertTableRow(cells: string, row: Element): string {
  const isFirst = !row.previousElementSibling && !row.parentElement?.previousElementSibling?.querySelector("tr");
  if (!isFirst) return `|${cells}\n`;
  const delimiterCells = findByTag(row, "th", "td").map((cell) => {
    const alignment = /left|center|right/.exec(`${cell.getAttribute("align")} ${cell.getAttribute("style")}`)?.[0];
    return ` ${ALIGNMENTS[alignment ?? ""] ?? "---"} |`;
  });
  return `|${cells}\n|${delimiterCells.join("")}\n`;
}

function convertLink(label: string, element: Element): string {
  const url = element.getAttribute("href") ?? "";
  if (!isWebUrl(url) && !url.startsWith("mailto:")) return label;
  return element.textContent === url ? url : `[${label}](${encodeLinkTarget(url)})`;
}

// The table rules are ours because turndown's GFM plugin writes `a || b` in a cell as `a \| b`.
const turndown = new TurndownService({ headingStyle: "atx", hr: "---", emDelimiter: "*" })
  .addRule("listItem", { filter: "li", replacement: convertListItem })
  .addRule("listLead", {
    filter: (element) =>
      element.localName === "p" &&
      element.parentElement?.localName === "li" &&
      element.nextElementSibling?.localName === "ul",
    replacement: (content) => `\n\n${content}\n`,
  })
  .addRule("link", { filter: "a", replacement: convertLink })
  .addRule("struck", { filter: ["del", "s"], replacement: (content) => `~~${content}~~` })
  .addRule("section", { filter: ["thead", "tbody", "tfoot"], replacement: (rows) => rows })
  .addRule("row", { filter: "tr", replacement: convertTableRow })
  .addRule("cell", {
    filter: ["th", "td"],
    replacement: (content) => {
      const lines = content.split("\n").flatMap((line) => line.trim() || []);
      return ` ${lines.join("<br>").replaceAll("|", "\\|")} |`;
    },
  })
  .addRule("ready", {
    filter: (element) => element.hasAttribute(MARKDOWN_ATTRIBUTE),
    replacement: (_content, element) => element.getAttribute(MARKDOWN_ATTRIBUTE) ?? "",
  });

// Turndown writes a bracket as `\[`, which in a chat opens a formula, and it escapes every snake_case name.
const escapeAll = turndown.escape.bind(turndown);
turndown.escape = (text) =>
  escapeAll(splitWhitespaceRuns(text))
    .replace(/(\\\\)|\\([[\]])|(?<=[\p{L}\p{N}])\\(_)(?=[\p{L}\p{N}])/gu, "$1$2$3")
    .replaceAll("](", "]&#40;");

/** Reconstructs the Markdown from which the site rendered `element`. Mutates `element`. */
export function convertToMarkdown(element: Element): string {
  convertSpecialElements(element);
  // Turndown escapes "1." at the start of any text node, even where it cannot start a list.
  const markdown = turndown.turndown(element as HTMLElement).replaceAll("\0", "");
  return replaceOutsideCode(markdown, /(?<=# |\*)(\d+)\\\./g, ([, number]) => `${number}.`);
}
