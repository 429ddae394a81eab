// Serializes one paragraph, heading or cell so that every viewer finds exactly the spans that `parseSpans` finds.
import { encodeLinkTarget, escapeInline } from "../links.ts";
import { type Formula, isAtLineStart } from "../parse/math.ts";
import { type InlineContext, parseSpans, type Span } from "../parse/spans.ts";
import { matchesAtOffset } from "../sticky.ts";
import { fixEmphasisFlanking, type InlineToken } from "./emphasis.ts";
import { escapePlainText, type UnescapedText } from "./escapes.ts";
import { needsOwnLines, serializeBlockFormula, serializeInlineFormula } from "./formula.ts";

/** "one line" is for a heading or a cell. "loose lines" is for a paragraph whose lines might start another block. */
export type InlineLayout = "one line" | "paragraph" | "loose lines";

/** Text after a bare URL at which every viewer ends the autolink. */
const BARE_URL_END = /[?!.,:]*(?:\s|$)/y;
const UNDERSCORE_AT_FORMULA = /_(?:\$|\\\()|(?:\$|\\\))_/;

function serializeSpan(text: string, span: Exclude<Span, Formula>, layout: InlineLayout): string {
  const source = text.slice(span.start, span.end);
  switch (span.kind) {
    case "code":
      // A tag or formula at the start of a line is parsed as a block even between backticks. Viewers join the lines anyway.
      return layout === "loose lines" || /\n[ \t]*[<$[]/.test(source) ? source.replace(/\n[ \t]*/g, " ") : source;
    case "address": {
      const hasClearBoundaries =
        !/[^\s(]/.test(text.charAt(span.start - 1)) && matchesAtOffset(BARE_URL_END, text, span.end);
      if (source.startsWith("<") || (hasClearBoundaries && !/[*~$]|\W_|_\W|&\w+;/.test(source))) return source;
      return span.url === source ? `<${source}>` : `[${escapeInline(source)}](${encodeLinkTarget(span.url)})`;
    }
    case "link":
      // A viewer would download an image.
      return span.isImage ? `[Image${text[span.end] === "]" ? "" : ": "}` : source;
    case "linkEnd":
      return /[$<|]/.test(source) ? `](${encodeLinkTarget(span.url)})` : source;
    case "badge":
      return "Image: ";
    case "badgeEnd":
      return "";
    default:
      return source;
  }
}

function joinTokens(tokens: InlineToken[]): UnescapedText {
  const result: UnescapedText = { text: "", spans: [], labels: [] };
  let labelStart = 0;
  for (const { before, serialized, span } of tokens) {
    const start = result.text.length + before.length;
    result.text += before + serialized;
    result.spans.push({ start, end: result.text.length });
    if (span?.kind === "link") labelStart = start;
    else if (span?.kind === "linkEnd") result.labels.push({ start: labelStart, end: start });
  }
  return result;
}

/** Adds spaces around formulas: VS Code reads a dollar sign next to a word character or another `$` as literal. */
function padFormulas(tokens: InlineToken[]): void {
  for (const [index, token] of tokens.entries()) {
    if (token.span?.kind !== "formula" || token.isBlock) continue;
    const next = tokens[index + 1];
    if (/[\w$\\]/.test((token.before || tokens[index - 1]?.serialized || "").slice(-1)))
      token.serialized = ` ${token.serialized}`;
    if (/^[\w$]/.test(next?.before ?? "")) token.serialized += " ";
  }
}

function tokenizeInline(text: string, context: InlineContext, layout: InlineLayout): InlineToken[] {
  const tokens: InlineToken[] = [];
  let [position, depth] = [0, 0];
  for (const span of parseSpans(text, context)) {
    const token: InlineToken = { before: text.slice(position, span.start), serialized: "", span };
    const isOnNewLine = !token.before && (tokens.at(-1)?.serialized ?? "\n").endsWith("\n");
    position = span.end;
    if (span.kind === "open" || span.kind === "link") depth++;
    else if (span.kind === "close" || span.kind === "linkEnd") depth--;
    const canBeBlock = layout !== "one line" && depth === 0;
    if (span.kind !== "formula") token.serialized = serializeSpan(text, span, layout);
    else if (canBeBlock && needsOwnLines(span, isOnNewLine || isAtLineStart(text, span.start))) {
      token.isBlock = true;
      token.before = token.before.trimEnd();
      while (position < text.length && " \t\n".includes(text.charAt(position))) position++;
      token.serialized = `${isOnNewLine ? "" : "\n"}${serializeBlockFormula(span)}${position < text.length ? "\n" : ""}`;
    } else {
      const isDisplayed = span.display && (layout === "one line" || !isAtLineStart(text, span.start));
      token.serialized = serializeInlineFormula(span, isDisplayed, context === "cell");
    }
    tokens.push(token);
  }
  tokens.push({ before: text.slice(position), serialized: "" });
  return tokens;
}

export function serializeInline(text: string, context: InlineContext, layout: InlineLayout): string {
  const tokens = tokenizeInline(text, context, layout);
  // VS Code reads a dollar sign next to an underscore as literal, so emphasis around a formula uses asterisks.
  if (text.includes("_") && UNDERSCORE_AT_FORMULA.test(text) && !/\*_|_\*/.test(text))
    for (const token of tokens)
      if (token.span && "tag" in token.span) token.serialized = token.serialized.replaceAll("_", "*");
  padFormulas(tokens);
  // Two trailing spaces make a hard line break.
  if (context === "question") for (const token of tokens) token.before = token.before.replaceAll("\n", "  \n");
  else if (tokens.some(({ span }) => span?.kind === "open")) fixEmphasisFlanking(tokens);
  return escapePlainText(joinTokens(tokens), layout === "loose lines" || tokens.some(({ isBlock }) => isBlock));
}
