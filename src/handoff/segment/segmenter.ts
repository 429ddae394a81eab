// Splits the blocks of a message into segments, and links each segment to its parent.
import { parseFenceInfo } from "../../code/names.ts";
import { parseMarkdown } from "../../markdown/parse/tree.ts";
import { parseItemNumber, splitAtNumbers } from "../language/numbering.ts";
import { endsWithColon, groupSentences, isCommentOnPrevious } from "../language/sentences.ts";
import { NEGATION } from "../language/words.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, isLargerThan } from "../tokens.ts";
import { createCodeArtifact, createTableArtifact } from "./artifacts.ts";
import { deleteBlanks, removeMarkup, removeRowMarkup, removeSources, replaceMarkupWithBlanks } from "./markup.ts";
import { describeCode, isMarkdownLanguage, isProseBlock, SHORT_CODE_CHARS } from "./pasted.ts";
import { createSegment, escapeAnnotations, formatAnnotation, type Segment } from "./segment.ts";
import { BULLET, type TextBlock, type TextStyle, toTextBlocks } from "./textBlocks.ts";

type Block<Kind> = Extract<TextBlock, { kind: Kind }>;
/** A segment that `Segmenter` is still building. */
type Draft = { -readonly [Key in keyof Segment]: Segment[Key] };

/**
 * An open parent is the parent of all later segments until one has a depth <= its own. A heading's depth is its level,
 * and a list item's is `item` plus its indent. A segment deeper than `max` cannot be a parent.
 */
const DEPTH = { quotedHeading: 8, paragraph: 9, underLeadIn: 10, item: 11, max: 41 };
const MAX_LEAD_IN_SIZE = 20 * DECITOKENS_PER_TOKEN;

const collapseWhitespace = (text: string): string =>
  (text.includes("  ") || /[^\S ]/.test(text) ? text.replace(/\s+/g, " ") : text).trim();
const toSegmentText = (text: string): string => escapeAnnotations(collapseWhitespace(text));

class Segmenter {
  readonly #segments: Draft[];
  readonly #style: TextStyle;
  /** While reading the prose in a code block: that block's annotation, which is the parent of all top-level segments. */
  readonly #root: Segment | undefined;
  readonly #openParents: { segment: Segment; depth: number }[] = [];

  /** Appends to `segments`. */
  constructor(segments: Draft[], style: TextStyle, root?: Segment) {
    this.#segments = segments;
    this.#style = style;
    this.#root = root;
  }

  addBlocks(blocks: TextBlock[]): void {
    for (const block of blocks) {
      if (block.kind === "code") this.#addCode(block);
      else if (block.kind === "table") this.#addTable(block);
      else if (block.kind === "heading") this.#addHeading(block);
      else this.#addLine(block);
    }
  }

  /** Adds short code as it is, and other code as an annotation. Prose in a code block follows as that annotation's children. */
  #addCode({ code, info, indent, isPaste, metadata }: Block<"code">): void {
    const lines = code.split("\n").filter((line) => line.trim());
    if (lines.length === 0) return;
    const { isUser } = this.#style;
    const { language } = parseFenceInfo(info.slice(0, SHORT_CODE_CHARS));
    const isProse = !isPaste && !this.#root && isProseBlock(lines, language);
    const artifact = createCodeArtifact(code, language, isUser, metadata);
    const isFileOrDefinition = artifact.isFile || (artifact.kind === "definition" && !isProse);
    const depth = this.#getBlockDepth(indent);
    if (!isFileOrDefinition && lines.length <= 2 && code.length <= SHORT_CODE_CHARS) {
      this.#addSegment("code", collapseWhitespace(`\`\`\`${info} ${lines.join(" ⏎ ")}\`\`\``), depth);
      return;
    }
    let description = isUser ? "pasted text" : "text block";
    if (artifact.isFile) description = `file: ${artifact.name}`;
    else if (!isProse) description = describeCode(lines, language, artifact.name);
    const annotation = this.#addSegment("annotation", formatAnnotation(collapseWhitespace(description)), depth);
    if (!this.#root && (isFileOrDefinition || !(isProse || isUser))) annotation.artifact = artifact;
    if (!isProse) return;
    const style = { isUser, isLiteral: isUser || !isMarkdownLanguage(language) };
    new Segmenter(this.#segments, style, annotation).addBlocks(
      toTextBlocks(code, parseMarkdown(code, "assistant"), style),
    );
  }

  #addTable({ rows, columnCount, indent }: Block<"table">): void {
    const isMarkdown = columnCount > 0;
    const formatRow = (row: string): string => {
      if (this.#style.isLiteral) return toSegmentText(row);
      return toSegmentText(isMarkdown ? removeRowMarkup(row, columnCount) : removeMarkup(row));
    };
    const header = this.#addSegment("tableHeader", formatRow(rows[0] ?? ""), this.#getBlockDepth(indent));
    if (isMarkdown && !this.#root) header.artifact = createTableArtifact(rows, header.parent);
    for (const row of rows.slice(isMarkdown ? 2 : 1))
      this.#segments.push(createSegment("row", formatRow(row), header, row.includes("**")));
  }

  #addHeading({ level, source, prefix, content }: Block<"heading">): void {
    const title = toSegmentText(this.#style.isLiteral ? source : removeMarkup(content));
    const text = this.#style.isLiteral || title.endsWith("**") ? title : `${prefix}**${title}**`;
    const depth = prefix.startsWith(">") ? DEPTH.quotedHeading : level;
    const heading = this.#addSegment("heading", text, depth);
    heading.itemNumber = parseItemNumber(source);
    this.#openParent(heading, depth);
  }

  #addLine(line: Block<"line">): void {
    const { text, indent, isItem, itemNumber } = line;
    const { isUser, isLiteral } = this.#style;
    const isQuoted = text.startsWith(">");
    if (isQuoted && isUser) {
      this.#addSegment(
        "annotation",
        formatAnnotation(`quoting: ${collapseWhitespace(text.slice(1))}`),
        DEPTH.paragraph,
      );
      return;
    }
    if (!isQuoted && this.#openParents.some(({ depth }) => depth === DEPTH.quotedHeading))
      this.#closeParents(DEPTH.quotedHeading);
    const items = isUser ? splitAtNumbers(text) : [];
    if (items.length > 1)
      for (const item of items) this.#addSentences("item", item, DEPTH.item + indent, parseItemNumber(item));
    else if (isItem)
      this.#addSentences("item", isLiteral ? text : text.replace(BULLET, "- "), DEPTH.item + indent, itemNumber);
    else this.#addSentences("sentence", text, this.#getSentenceDepth(line), 0);
  }

  #getSentenceDepth({ text, indent, followsBlankLine }: Block<"line">): number {
    const previous = this.#segments.at(-1);
    if (indent > 1 && previous?.kind !== "sentence") return DEPTH.item + indent;
    if (!previous || endsWithColon(text)) return DEPTH.paragraph;
    // A list without bullets continues past a blank line, unless a line on either side of it ends like a sentence.
    const endsList = followsBlankLine && /[.!?。！？]/.test(previous.text.slice(-1) + text.slice(-1));
    const continuesList = previous.kind === "sentence" && previous.parent?.kind === "sentence" && !endsList;
    return continuesList || endsWithColon(previous.text) ? DEPTH.underLeadIn : DEPTH.paragraph;
  }

  /** Adds one segment per sentence group of `line`. The first has this `kind`, or is appended to the previous segment as a comment. */
  #addSentences(kind: "sentence" | "item", line: string, depth: number, itemNumber: number): void {
    const { isLiteral } = this.#style;
    const source = isLiteral ? line : removeSources(line);
    const blanked = isLiteral ? source : replaceMarkupWithBlanks(source);
    const groups = groupSentences(source);
    const commented = itemNumber === 0 ? this.#findCommentedSegment(groups, kind, depth) : undefined;
    let first: Draft | undefined;
    let last: Draft | undefined;
    let offset = 0;
    let groupSource = "";
    for (const group of groups) {
      groupSource = group.join("");
      const text = toSegmentText(deleteBlanks(blanked.slice(offset, offset + groupSource.length)));
      offset += groupSource.length;
      if (!text) continue;
      if (!first && commented) {
        last = commented;
        last.text += ` ${text}`;
        last.size = countDecitokens(last.text);
        last.lastComment = text;
      } else last = this.#addSegment(first ? "sentence" : kind, text, depth, groupSource.includes("**"));
      if (first) last.isUnspaced = groupSource[0] !== " ";
      if (first && (kind === "item" || line[0] === ">")) last.parent = first;
      first ??= last;
    }
    if (!first || !last) return;
    first.itemNumber ||= itemNumber;
    if (endsWithColon(last.text)) this.#openParent(last, depth);
    else if (kind === "item") this.#openParent(first, depth);
    // A short or negative sentence directly above a list introduces it, even without a colon.
    else if (!isLargerThan(groupSource, MAX_LEAD_IN_SIZE) || NEGATION.test(last.text))
      this.#openParent(last, Math.max(depth, DEPTH.underLeadIn));
  }

  /** Returns the previous segment if the first of `groups` is a comment on it. */
  #findCommentedSegment(groups: string[][], kind: Segment["kind"], depth: number): Draft | undefined {
    const previous = this.#segments.at(-1);
    if (previous?.kind !== "sentence" && previous?.kind !== "item") return undefined;
    // An item may comment on the item that it is nested in, but rarely on a sibling.
    const isNested = previous.kind === "item" && depth > (this.#openParents.at(-1)?.depth ?? depth);
    return isCommentOnPrevious(groups, previous.text, kind === "item" && !isNested) ? previous : undefined;
  }

  /** A table or code block that directly follows an open parent is its child, whatever `indent` is. */
  #getBlockDepth(indent: number): number {
    if (this.#segments.at(-1) === this.#openParents.at(-1)?.segment) return DEPTH.max + 1;
    return indent > 0 ? DEPTH.item + indent : DEPTH.underLeadIn;
  }

  #addSegment(kind: Segment["kind"], text: string, depth: number, hasBold = false): Draft {
    this.#closeParents(depth);
    const segment = createSegment(kind, text, this.#openParents.at(-1)?.segment ?? this.#root, hasBold);
    this.#segments.push(segment);
    return segment;
  }

  #openParent(segment: Segment, depth: number): void {
    if (depth <= DEPTH.max && segment !== this.#openParents.at(-1)?.segment) this.#openParents.push({ segment, depth });
  }

  #closeParents(minDepth: number): void {
    while ((this.#openParents.at(-1)?.depth ?? 0) >= minDepth) this.#openParents.pop();
  }
}

export function segmentMessage(blocks: TextBlock[], isUser: boolean): readonly Segment[] {
  const segments: Draft[] = [];
  new Segmenter(segments, { isUser, isLiteral: isUser }).addBlocks(blocks);
  return segments;
}
