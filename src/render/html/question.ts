import { parseSpans } from "../../markdown/parse/spans.ts";
import { getCode, parseMarkdown } from "../../markdown/parse/tree.ts";
import { stripControlCharacters } from "../../shared/text.ts";
import { renderCodeBlock } from "./codeBlock.ts";
import { escapePrintable, renderExternalLink } from "./elements.ts";
import { renderInlineHtml } from "./inline.ts";

/** Keeps every character of `text`, and links its URLs. */
function renderPastedText(text: string): string {
  let [html, position] = ["", 0];
  for (const span of parseSpans(text, "question")) {
    if (span.kind !== "address") continue;
    html +=
      escapePrintable(text.slice(position, span.start)) + renderExternalLink(escapePrintable(span.label), span.url);
    position = span.end;
  }
  return html + escapePrintable(text.slice(position));
}

/** Renders a question literally, except for its fences, code spans, formulas and URLs. */
export function renderQuestionHtml(input: string): string {
  const text = stripControlCharacters(input).replaceAll("\r\n", "\n");
  let [html, position] = ["", 0];
  for (const node of parseMarkdown(text, "user")) {
    const source = text.slice(node.start, node.end);
    html += text.slice(position, node.start);
    position = node.end;
    if (node.kind === "fence") {
      html += renderCodeBlock(getCode(text, node), node.info);
      // A block element already ends its line.
      if (text[position] === "\n") position++;
    } else if (node.kind === "pasted") html += `<span class="pasted">${renderPastedText(source)}</span>`;
    else html += renderInlineHtml(source, "question");
  }
  return `<div class="typed" dir="auto">${html}${text.slice(position)}</div>`;
}
