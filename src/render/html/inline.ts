// Renders one paragraph, heading or cell as HTML that can neither run a script nor load a resource.
import { isFollowableUrl } from "../../markdown/links.ts";
import { type InlineContext, parseSpans, type Span } from "../../markdown/parse/spans.ts";
import { escapePrintable, renderExternalLink, renderLinkOpenTag } from "./elements.ts";
import { renderFormulaHtml } from "./formula.ts";

const CITATION_LABEL = /^\((\d+)\)$/;

function renderSpan(source: string, span: Span): string {
  switch (span.kind) {
    case "code":
      return `<code>${escapePrintable(span.code)}</code>`;
    case "formula":
      return renderFormulaHtml(span, source);
    case "open":
      return `<${span.tag}>`;
    case "close":
      return `</${span.tag}>`;
    case "address":
      return renderExternalLink(escapePrintable(span.label), span.url);
    case "link": {
      // A relative URL has no target in the archive, so it becomes a tooltip.
      const tag = isFollowableUrl(span.url)
        ? renderLinkOpenTag(span.url)
        : `<span title="${escapePrintable(span.url)}">`;
      return span.isImage ? `${tag}Image: ` : tag;
    }
    case "linkEnd":
      return isFollowableUrl(span.url) ? "</a>" : "</span>";
    case "badge":
      return "Image: ";
    case "badgeEnd":
      return "";
    case "escape":
      return source === "\\\n" ? "<br>" : escapePrintable(source.charAt(1));
    case "entity":
      return source;
    case "break":
      return "<br>";
  }
}

export function renderInlineHtml(text: string, context: InlineContext): string {
  // A question's parent element preserves line breaks, so it needs no <br>.
  const renderPlainText = (segment: string): string =>
    context === "question" ? escapePrintable(segment) : escapePrintable(segment).replaceAll("\n", "<br>\n");
  const spans = parseSpans(text, context);
  let [html, position] = ["", 0];
  for (const [index, span] of spans.entries()) {
    if (span.start < position) continue;
    html += renderPlainText(text.slice(position, span.start));
    position = span.end;
    const end = span.kind === "link" && !span.isImage ? spans[index + 1] : undefined;
    const label = end?.kind === "linkEnd" ? text.slice(span.end, end.start) : "";
    const citation = CITATION_LABEL.exec(label)?.[1];
    if (citation && end?.kind === "linkEnd") {
      html += renderExternalLink(citation, end.url, "citation");
      position = end.end;
    } else html += renderSpan(text.slice(span.start, span.end), span);
  }
  return html + renderPlainText(text.slice(position));
}
