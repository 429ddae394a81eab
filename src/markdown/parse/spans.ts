// Parses the inline spans of one paragraph, heading or cell. Text between spans is literal, including HTML tags.

import { collectCodeSpans } from "../code.ts";
import { isFollowableUrl } from "../links.ts";
import { matchAtOffset } from "../sticky.ts";
import type { Range } from "./blocks.ts";
import { type EmphasisDelimiter, findEmphasisDelimiters } from "./emphasis.ts";
import { type Formula, findFormulas } from "./math.ts";

type SimpleSpan =
  | { kind: "code"; code: string }
  /** A bare URL or an autolink. */
  | { kind: "address"; url: string; label: string }
  /** The `[` or `![` before a label, and the `](…)` after it. */
  | { kind: "link" | "linkEnd"; url: string; isImage: boolean }
  /** The same delimiters for an image inside a link, such as a badge. Links cannot nest, so only its label is shown. */
  | { kind: "badge" | "badgeEnd" }
  /** A backslash with the character that it escapes, an HTML entity, and a `<br>` in a cell. */
  | { kind: "escape" | "entity" | "break" };

export type Span = Formula | EmphasisDelimiter | (Range & SimpleSpan);

/** In a question, the only spans are code, formulas and URLs. */
export type InlineContext = "answer" | "cell" | "question";

const ANSWER_TRIGGER = /[`$\\[\]<&]|\*+|_+|~+|:\/\/|www\./g;
const QUESTION_TRIGGER = /[`$\\]|:\/\/|www\./g;
const ESCAPE = /\\[!-/:-@[-`{-~\n]/y;
const ENTITY = /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/iy;
const BREAK = /<br ?\/?>/iy;
const AUTOLINK = /<(https?:\/\/[^\s<>`]{1,8000}|[\w.+-]{1,64}@[\w.-]{1,200}\.[a-z]{2,20})>/iy;
const LINK_END =
  /\]\( ?(?:<([^<>\n`]{0,8000})>|((?:[^\s()\\`<]|\\[^\s`]|\([^\s()`]{0,200}\)){0,8000}))(?: +"[^"`\n]{0,500}")? ?\)/y;
const BARE_URL = /(?:https?:\/\/|www\.)[a-z\d](?:[\w\-.~:/?#@!$&'+,;=%{}]|\*(?!\*)|\([\w\-.,%]{0,200}\)){0,8000}/iy;
const BARE_URL_TAIL = /[\p{L}\p{N}_\-./?#&=%+]{1,2000}/uy;

/** Chinese text has no space after a URL, so a URL ends at a Chinese character unless it expects a name, as after `/wiki/`. */
function matchBareUrl(text: string, start: number): Span | undefined {
  let label = matchAtOffset(BARE_URL, text, start)?.[0];
  if (!label) return undefined;
  const isInSentence = /[^\0-\x7f]/.test(text.charAt(start - 1)) && /\p{L}/u.test(text.charAt(start - 1));
  if (/(?:=|\/wiki\/|\/item\/)$/.test(label) || (!isInSentence && /\w\/.*[/#]$/.test(label)))
    label += matchAtOffset(BARE_URL_TAIL, text, start + label.length)?.[0] ?? "";
  let length = label.length;
  while ("?!.,:;*_~'".includes(label.charAt(length - 1))) length--;
  label = label.slice(0, length);
  return { kind: "address", start, end: start + length, label, url: /^w/i.test(label) ? `http://${label}` : label };
}

function findCodeAndFormulas(text: string, context: InlineContext): Span[] {
  let ranges: Range[] = [];
  if (text.includes("`")) collectCodeSpans(text, 0, ranges);
  // Backticks on different lines of a question belong to pasted code.
  if (context === "question") ranges = ranges.filter(({ start, end }) => !text.slice(start, end).includes("\n"));
  const formulas = findFormulas(text, ranges, context === "question");
  if (context === "cell") {
    // A pair of `\|` is TeX's norm; a single one is a pipe that was escaped for the table.
    for (const formula of formulas)
      if (formula.tex.split("\\|").length === 2) formula.tex = formula.tex.replace("\\|", "|");
  }
  if (ranges.length === 0) return formulas;
  const code = ranges.map(({ start, end }): Span => {
    const markerLength = text.slice(start, end).search(/[^`]/);
    const inner = text.slice(start + markerLength, end - markerLength).replaceAll("\n", " ");
    const code = inner.startsWith(" ") && inner.endsWith(" ") && inner.trim() ? inner.slice(1, -1) : inner;
    return { kind: "code", start, end, code: context === "cell" ? code.replaceAll("\\|", "|") : code };
  });
  return code.concat(formulas).sort((a, b) => a.start - b.start);
}

/** Converts a `span` inside a link's label: a nested link becomes a badge, and a URL becomes text. */
function toLabelSpans(span: Span): Span[] {
  const { kind, start, end } = span;
  if (kind === "link" || kind === "linkEnd") return [{ kind: kind === "link" ? "badge" : "badgeEnd", start, end }];
  return kind === "address" ? [] : [span];
}

class SpanParser {
  readonly #text: string;
  readonly #context: InlineContext;
  readonly #spans: Span[] = [];
  readonly #runs: Range[] = [];
  /** Each `[` that may still open a link, with the numbers of spans and delimiter runs before it. */
  #brackets: { offset: number; spanCount: number; runCount: number }[] = [];

  constructor(text: string, context: InlineContext) {
    this.#text = text;
    this.#context = context;
  }

  parse(trigger: RegExp): Span[] {
    const [text, spans] = [this.#text, this.#spans];
    const atomicSpans = findCodeAndFormulas(text, this.#context);
    let atomicIndex = 0;
    trigger.lastIndex = 0;
    for (let match = trigger.exec(text); match; match = trigger.exec(text)) {
      while ((atomicSpans[atomicIndex]?.start ?? Infinity) < match.index) atomicIndex++;
      const atomic = atomicSpans[atomicIndex];
      const span = atomic?.start === match.index ? atomic : this.#parseSpan(match[0], match.index);
      if (!span) continue;
      spans.push(span);
      trigger.lastIndex = span.end;
    }
    if (this.#runs.length < 2 && !text.includes("](")) return spans;
    const delimiters = findEmphasisDelimiters(text, this.#runs);
    return spans.concat(delimiters).sort((a, b) => a.start - b.start);
  }

  #matchSimpleSpan(kind: "escape" | "entity" | "break", pattern: RegExp, start: number): Span | undefined {
    return matchAtOffset(pattern, this.#text, start) ? { kind, start, end: pattern.lastIndex } : undefined;
  }

  #parseSpan(trigger: string, start: number): Span | undefined {
    const text = this.#text;
    switch (trigger[0]) {
      case "\\":
        return this.#context === "question" ? undefined : this.#matchSimpleSpan("escape", ESCAPE, start);
      case "&":
        return this.#matchSimpleSpan("entity", ENTITY, start);
      case ":": {
        const scheme = /https?$/i.exec(text.slice(Math.max(0, start - 5), start))?.[0];
        return scheme ? matchBareUrl(text, start - scheme.length) : undefined;
      }
      case "w":
        return /[\w./@-]/.test(text.charAt(start - 1)) ? undefined : matchBareUrl(text, start);
      case "<": {
        const label = matchAtOffset(AUTOLINK, text, start)?.[1];
        if (!label) return this.#context === "cell" ? this.#matchSimpleSpan("break", BREAK, start) : undefined;
        const url = isFollowableUrl(label) ? label : `mailto:${label}`;
        return { kind: "address", start, end: start + label.length + 2, label, url };
      }
      case "[":
        this.#brackets.push({ offset: start, spanCount: this.#spans.length, runCount: this.#runs.length });
        return undefined;
      case "]":
        return this.#closeLink(start);
      case "*":
      case "_":
      case "~":
        this.#runs.push({ start, end: start + trigger.length });
    }
    return undefined;
  }

  /** If the `]` at `start` closes a link, adds its `link` span and its label's emphasis, and returns its `linkEnd` span. */
  #closeLink(start: number): Span | undefined {
    const [text, spans] = [this.#text, this.#spans];
    const bracket = this.#brackets.pop();
    const match = bracket && matchAtOffset(LINK_END, text, start);
    if (!bracket || !match) return undefined;
    const url = (match[1] ?? match[2] ?? "").replace(/\\([^\w\s])|(&)amp;/g, "$1$2");
    // A scheme such as `javascript:` stays text, and so does `handlers[name](event)`.
    if (!isFollowableUrl(url) && (/[:&]/.test(url) || /[\w\])]/.test(text.charAt(bracket.offset - 1))))
      return undefined;
    const isImage = text[bracket.offset - 1] === "!" && spans[bracket.spanCount - 1]?.end !== bracket.offset;
    const label = spans.splice(bracket.spanCount).flatMap(toLabelSpans);
    for (const span of label.concat(findEmphasisDelimiters(text, this.#runs.splice(bracket.runCount))))
      spans.push(span);
    spans.push({ kind: "link", start: bracket.offset - Number(isImage), end: bracket.offset + 1, url, isImage });
    if (!isImage || this.#brackets.length > 1) this.#brackets = [];
    return { kind: "linkEnd", start, end: start + match[0].length, url, isImage };
  }
}

/** Returns the ordered, disjoint spans of `text`, which must have LF line breaks and no container prefixes. */
export function parseSpans(text: string, context: InlineContext): Span[] {
  const trigger = context === "question" ? QUESTION_TRIGGER : ANSWER_TRIGGER;
  trigger.lastIndex = 0;
  return trigger.test(text) ? new SpanParser(text, context).parse(trigger) : [];
}
