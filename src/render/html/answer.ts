// Renders an answer's tree. marked writes the list and quote elements from tokens, and never sees the Markdown source.
import { Marked, Renderer, type Token, type Tokens } from "marked";
import { parseRowCells } from "../../markdown/parse/tables.ts";
import {
  type BlockNode,
  getCode,
  getLeaves,
  type LeafNode,
  type ListItem,
  parseMarkdown,
} from "../../markdown/parse/tree.ts";
import { mapHeadingLevels } from "../../markdown/serialize/answer.ts";
import { stripControlCharacters } from "../../shared/text.ts";
import { renderCodeBlock } from "./codeBlock.ts";
import { renderInlineHtml } from "./inline.ts";
import { renderTableHtml } from "./table.ts";

interface Answer {
  text: string;
  headingLevels: number[];
}

const TASK_BOX = /^\[([ xX])\] +(?=\S)/;

const marked = new Marked({
  renderer: {
    /** Widens the margin for item numbers of three or more digits. */
    list(list) {
      const digits = String(Number(list.start) + list.items.length - 1).length;
      const html = Renderer.prototype.list.call(this, list);
      return list.ordered && digits > 2 ? `<ol style="padding-left:${digits + 2}ch"${html.slice("<ol".length)}` : html;
    },
  },
});

function renderLeaf({ text, headingLevels }: Answer, leaf: LeafNode): string {
  switch (leaf.kind) {
    case "paragraph":
      return renderInlineHtml(leaf.content, "answer");
    case "heading": {
      const tag = `h${headingLevels[leaf.level]}`;
      return `<${tag}>${renderInlineHtml(leaf.content, "answer")}</${tag}>`;
    }
    case "table":
      return renderTableHtml(
        leaf.rows.map(({ start, end }) => parseRowCells(text.slice(start, end), leaf.columnCount)),
      );
    case "underline":
      return `<p>${text.slice(leaf.start, leaf.end)}</p>`;
    case "rule":
      return "<hr>";
    default:
      return renderCodeBlock(getCode(text, leaf), leaf.kind === "fence" ? leaf.info : "");
  }
}

function toItemToken(answer: Answer, { children }: ListItem, loose: boolean): Tokens.ListItem {
  const tokens = children.map((child, index) => {
    const box = index === 0 && child.kind === "paragraph" && TASK_BOX.exec(child.content);
    if (!box) return toToken(answer, child, loose);
    const checkbox = `<input ${box[1] === " " ? "" : 'checked="" '}disabled="" type="checkbox"> `;
    return toToken(answer, { ...child, content: child.content.slice(box[0].length) }, loose, checkbox);
  });
  return { type: "list_item", raw: "", text: "", task: false, loose, tokens };
}

/** A paragraph gets no `<p>` unless `isLoose`, as in a tight list. `prefixHtml` goes before a leaf's content. */
function toToken(answer: Answer, node: BlockNode, isLoose = true, prefixHtml = ""): Token {
  if (node.kind === "quote")
    return { type: "blockquote", raw: "", tokens: node.children.map((child) => toToken(answer, child)) };
  if (node.kind === "list") {
    const start = Number.parseInt(node.items[0]?.marker ?? "", 10);
    const items = node.items.map((item) => toItemToken(answer, item, node.isLoose));
    return { type: "list", raw: "", ordered: !Number.isNaN(start), start, items };
  }
  const html = prefixHtml + renderLeaf(answer, node);
  return { type: "html", raw: "", text: node.kind !== "paragraph" ? `${html}\n` : isLoose ? `<p>${html}</p>\n` : html };
}

export function renderAnswerHtml(markdown: string): string {
  const text = stripControlCharacters(markdown);
  const nodes = parseMarkdown(text, "assistant");
  const answer = { text, headingLevels: mapHeadingLevels(getLeaves(nodes)) };
  return marked.parser(
    nodes.map((node) => toToken(answer, node)),
    marked.defaults,
  );
}
