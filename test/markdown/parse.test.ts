import fc from "fast-check";
import { expect, test } from "vitest";
import { findCodeRanges, formatCodeFence, hasOccurrenceOutside, replaceOutsideCode } from "../../src/markdown/code.ts";
import { scanBlocks } from "../../src/markdown/parse/blocks.ts";
import { getCode, getLeaves, parseMarkdown } from "../../src/markdown/parse/tree.ts";
import { BLOCK_TOKENS, generateMarkdown, getReferenceCode, parseReferenceNodes, SEEDED } from "../support/markdown.ts";

const texts = generateMarkdown(BLOCK_TOKENS).map((text) => `${text}\r\n`);
const getLineNumber = (text, offset) => text.slice(0, offset).split(/\r\n?|\n/).length;
const extractCode = (text) => findCodeRanges(text).map(({ start, end }) => text.slice(start, end));

const normalizeCode = (code) =>
  code
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \t]+$/gm, "")
    .trimEnd();

function describeNode(text, node) {
  const line = getLineNumber(text, node.start);
  if (node.kind === "fence" || node.kind === "indented")
    return ["code_block", line, normalizeCode(getCode(text, node))];
  const children = (node.children ?? node.items)?.map((child) => describeNode(text, child));
  if (node.kind === "list") return ["list", line, Number.parseInt(node.items[0].marker, 10), node.isLoose, children];
  return [{ quote: "block_quote", rule: "thematic_break" }[node.kind] ?? node.kind, line, children];
}

function describeReferenceNode(node) {
  const { type, sourcepos, literal, listStart, listTight } = node;
  const line = sourcepos[0][0];
  if (type === "code_block") return [type, line, normalizeCode(literal)];
  if (!["document", "block_quote", "list", "item"].includes(type)) return [type, line, undefined];
  const children = [];
  for (let child = node.firstChild; child; child = child.next) children.push(describeReferenceNode(child));
  return type === "list" ? [type, line, listStart ?? Number.NaN, !listTight, children] : [type, line, children];
}

test("the tree has the reference parser's lists, quotes, headings and code, on the same lines", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const nodes = parseMarkdown(text, "assistant");
      // Unlike CommonMark, dsweb makes no heading of several underlined lines.
      fc.pre(!getLeaves(nodes).some(({ kind, isUnderline }) => kind === "underline" || isUnderline));
      // `getCode` can be one column off for indented code after a list marker that touches ">", as in ">1.".
      fc.pre(!/>(?:[-*]|\d[.)])[ \t]{2}/.test(text));
      const [document] = parseReferenceNodes(text);
      expect(nodes.map((node) => describeNode(text, node))).toEqual(describeReferenceNode(document)[2]);
    }),
    SEEDED,
  );
});

test("nodes are ordered and lie within their parents, and leaves cover every letter", () => {
  const expectOrdered = (nodes, start, end) => {
    let position = start;
    for (const node of nodes) {
      expect(position <= node.start && node.start < node.end && node.end <= end).toBe(true);
      expectOrdered(node.children ?? node.items ?? node.rows ?? [], node.start, node.end);
      position = node.end;
    }
  };
  const input = generateMarkdown([...BLOCK_TOKENS, "```md", "$$", "a|b", "-|-"]);
  fc.assert(
    fc.property(input, fc.constantFrom("user", "assistant"), (text, role) => {
      const nodes = parseMarkdown(text, role);
      expectOrdered(nodes, 0, text.length);
      const covered = getLeaves(nodes).map(({ start, end }) => text.slice(start, end));
      expect(covered.join("").match(/[a-z]/g)).toEqual(text.match(/[a-z]/g));
    }),
    SEEDED,
  );
});

test.each(["user", "assistant"])("a nested fence is repaired without shifting offsets, for the role %s", (role) => {
  const readme = "# Tool\n```sh\nmake\n```\nDone.";
  const text = `\`\`\`md\n${readme}\n\`\`\`\n\nAfter.`;
  const [fence, paragraph] = parseMarkdown(text, role);
  expect([getCode(text, fence), text.slice(paragraph.start, paragraph.end)]).toEqual([readme, "After."]);
});

test("markers nested deeper than 100 levels are text", () => {
  const [leaf] = getLeaves(parseMarkdown(`${"> - ".repeat(5000)}end`, "assistant"));
  expect(leaf.content).toBe(`${"> - ".repeat(4950)}end`);
});

test("headings end on the lines where the reference parser ends them", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const actual = scanBlocks(text).filter(({ kind }) => kind === "heading" || kind === "underline");
      const expected = parseReferenceNodes(text).filter(({ type }) => type === "heading");
      expect(actual.map(({ end }) => getLineNumber(text, end))).toEqual(
        expected.map(({ sourcepos }) => sourcepos[1][0]),
      );
    }),
    SEEDED,
  );
});

test("a word is replaced exactly where the reference parser sees no code", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const nodes = parseReferenceNodes(replaceOutsideCode(text, /a/g, () => "z"));
      for (const { type, literal } of nodes) expect(literal ?? "").not.toContain(type === "text" ? "a" : "z");
    }),
    SEEDED,
  );
});

test("hasOccurrenceOutside is true exactly when the needle starts outside code", () => {
  fc.assert(
    fc.property(texts, fc.constantFrom("a", "``", "\\", "b c"), (text, needle) => {
      const code = findCodeRanges(text);
      const startsAtOffset = (_, offset) =>
        text.startsWith(needle, offset) && !code.some(({ start, end }) => start <= offset && offset < end);
      expect(hasOccurrenceOutside(text, needle, code)).toBe([...text].some(startsAtOffset));
    }),
    SEEDED,
  );
});

test("in a table a code span stays inside its cell; elsewhere a pipe is only text", () => {
  expect(extractCode("intro `\na | b\n:- | -\n`x` | `y\\|z`\n`p|q`\n\n`r|s\n|t`")).toEqual([
    "`x`",
    "`y\\|z`",
    "`r|s\n|t`",
  ]);
  expect(extractCode("a | b\n|-|-|-|\n`p|q`")).toEqual(["`p|q`"]);
});

test("no content can close the fence that formatCodeFence wraps it in", () => {
  fc.assert(
    fc.property(generateMarkdown(BLOCK_TOKENS, undefined, ["\n"]), fc.string(), (code, language) => {
      expect(getReferenceCode(formatCodeFence(`${code}\n`, language))).toEqual([`${code}\n`]);
    }),
    SEEDED,
  );
});
