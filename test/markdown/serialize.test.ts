import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { escapeInline } from "../../src/markdown/links.ts";
import { serializeAnswer } from "../../src/markdown/serialize/answer.ts";
import { isPlainAnswer } from "../../src/markdown/serialize/fastPath.ts";
import { deserializeQuestion, serializeQuestion } from "../../src/markdown/serialize/question.ts";
import { serializeTranscriptText } from "../../src/markdown/serialize/transcript.ts";
import {
  BLOCK_TOKENS,
  generateMarkdown,
  getReferenceCode,
  INLINE_TOKENS,
  parseReferenceNodes,
  SEEDED,
} from "../support/markdown.ts";

const raw = String.raw;
const serializers = fc.constantFrom(serializeAnswer, serializeQuestion);

test.each([
  [raw`area \( \pi r^2 \)`, raw`area $\pi r^2$`],
  ["\\[\na \\\\[2pt] b\n\\]", "$$\na \\\\[2pt] b\n$$"],
  [raw`\(a\)1, \(a\)\(b\), \(a\ \)`, raw`$a$ 1, $a$ $b$, $a\ {}$`],
  [raw`\(a<b\)`, "$a< b$"],
  ["\\[\na\n=\nb\n\\]", "$$\na =\nb\n$$"],
  ["cut off:\n$$\nx", "cut off:\n\\$\\$\nx"],
  ["# One\n## Two\n### Three", "### One\n#### Two\n##### Three"],
  ["some\ntext\n---\nmore", "some\ntext\n___\nmore"],
  ["> - ```js\n>   a", "> - ```js\n>   a\n>   ```"],
  ["why is List<String> wrong in <details>?", raw`why is List\<String> wrong in \<details>?`],
  ["a %%hidden%% ![[note]]", raw`a %\%hidden%\% \!\[\[note]]`],
  ['#include, #ff8800, df[["a"]] and ==b== ^c', raw`\#include, \#ff8800, df\[\["a"]] and \=\=b\=\= \^c`],
  ["```md\n```sh\nls\n```\n```", "````md\n```sh\nls\n```\n````"],
  ["![cat](https://a.example/c.png)", "[Image: cat](https://a.example/c.png)"],
])("%j becomes %j", (text, expected) => {
  expect(serializeAnswer(text)).toBe(expected);
});

test.each([
  '```py\nre.sub(r"\\(x\\)", "", s)\n# <b>\n```',
  "`\\(x\\)` and `<b>`",
  raw`see \[1\] and a\[i\]`,
  "$5 for a < b, 3 * 4, *.py, snake_case_name, C# and #1, a == b, [x] (y), AT&T, 50%, ~3!",
  "| a |\n|---|\n| x<br>y |",
  '<https://a.example/b> and https://a.example/c, [w](https://a.example/x_(y) "t") `code`',
  "见[(1)](https://a.example/b)。用`<b>`",
])("%j stays as it is", (text) => {
  expect(serializeAnswer(text)).toBe(text);
});

test("a regular expression that a user pasted is not parsed as a formula", () => {
  const pasted = raw`sed 's/\(a_b\)/\1/' and \(foo\)`;
  expect(serializeQuestion(pasted)).toBe(pasted.replace(/\\(?=[()])/g, "\\\\"));
});

test("deserializeQuestion inverts serializeQuestion", () => {
  const tokens = [
    "a",
    "中",
    " ",
    "`",
    "\\",
    "*",
    "_",
    "#",
    "=",
    "-",
    "<b>",
    "[",
    "](",
    "&lt;",
    "|",
    "http://a.b/",
    "www.a.b",
    ";",
  ];
  fc.assert(
    fc.property(generateMarkdown(tokens, ["", "", "> ", "- ", "1. ", "    ", "\t"], ["\n"]), (text) => {
      fc.pre(!/```|^ \S|\\[[(]/m.test(text));
      expect(deserializeQuestion(serializeQuestion(text))).toBe(text);
    }),
    SEEDED,
  );
});

test("the full serializer leaves unchanged every answer that the fast path accepts", () => {
  const lines = [
    "a",
    "",
    "",
    "|a|b|",
    "|-|-|",
    "|a|b|c|",
    "a|b",
    "```",
    "```js",
    "```md",
    "- a",
    "  ```",
    "# a",
    "### a:",
  ];
  const texts = fc.array(fc.constantFrom(...lines, "> |a|", "**a** `b`", "--", "="), { maxLength: 8 });
  const samples = fc.sample(texts, { ...SEEDED, numRuns: SEEDED.numRuns * 5 }).map((picked) => picked.join("\n"));
  const plainTexts = [...new Set(samples)].filter(isPlainAnswer);
  for (const construct of ["|a|b|\n|-|-|", "```js\n", "### a:", "**a** `b`"])
    expect(plainTexts.filter((text) => text.includes(construct)).length, construct).toBeGreaterThan(0);
  for (const text of plainTexts) {
    // The `^` disables the fast path for the whole answer.
    const parsedText = `${text}\n\na^2`;
    expect([isPlainAnswer(parsedText), serializeAnswer(parsedText)]).toEqual([false, parsedText]);
  }
});

test("serializing leaves code unchanged", () => {
  // Tags, links, definitions and formulas of several lines are excluded, since serializing them is meant to change what is code.
  const math = generateMarkdown(["a", " ", "`", "```", "\\", "\\(", "\\)", "%%", "x^2"], ["", "", "> ", "* ", "    "]);
  fc.assert(
    fc.property(fc.oneof(generateMarkdown(BLOCK_TOKENS), math), (text) => {
      const extractCode = (markdown) => getReferenceCode(`${markdown}\n`).map((literal) => literal.trimEnd());
      expect(extractCode(serializeAnswer(text))).toEqual(extractCode(text));
      expect(extractCode(serializeTranscriptText(text))).toEqual(extractCode(text));
    }),
    SEEDED,
  );
});

test("serialized text has no tag, image, script link or level 1-2 heading, and does not affect what follows", () => {
  fc.assert(
    fc.property(generateMarkdown([...BLOCK_TOKENS, ...INLINE_TOKENS]), serializers, (text, serialize) => {
      const nodes = parseReferenceNodes(`${serialize(text)}\n\n## [a]`);
      expect(
        nodes.filter(({ type, destination }) => /html|image/.test(type) || destination?.startsWith("javascript:"))
          .length,
      ).toBe(0);
      const headings = nodes.filter(({ type, level }) => type === "heading" && level < 3);
      expect(headings.map(({ parent, firstChild, next }) => [parent.type, firstChild?.type, next?.type])).toEqual([
        ["document", "text", undefined],
      ]);
    }),
    SEEDED,
  );
});

test("a serialized answer has no tag or image under GFM's table and autolink rules", () => {
  const tokens = [
    "a",
    " ",
    "`",
    "`",
    "|",
    "\\",
    "<b>",
    "![i](i)",
    "http://a.b/",
    "www.a.b/",
    "[l](http://a.b)",
    "[",
    "<http://a.b>",
  ];
  fc.assert(
    fc.property(fc.constantFrom("", "a|b\n-|-\n"), generateMarkdown(tokens, [""], ["\n"]), (table, text) => {
      expect(marked.parse(serializeAnswer(table + text))).not.toMatch(/<b>|<img/);
    }),
    SEEDED,
  );
});

test("escapeInline's output parses to the original plain text", () => {
  fc.assert(
    fc.property(generateMarkdown([...BLOCK_TOKENS, ...INLINE_TOKENS, "_", "&amp;", "http://a.b/"]), (text) => {
      const [, ...nodes] = parseReferenceNodes(escapeInline(text));
      expect(
        nodes.map(({ type, literal }) => (type === "paragraph" ? "" : type === "text" ? literal : type)).join(""),
      ).toBe(text.replace(/\s+/g, " ").trim());
    }),
    SEEDED,
  );
});

test.each([
  "[",
  "](",
  "`a``",
  "> ",
  "- ",
  "\\(",
  "$$ ",
  "<a",
  "http://",
  "\\",
  " ",
  "a\n=\n",
  "|a",
  "*a ",
  "_",
  "#",
  "[a]\n",
])("50,000 times %j is serialized completely", (unit) => {
  for (const serialize of [serializeAnswer, serializeQuestion]) {
    const serialized = serialize(`<b> ${unit.repeat(50_000)} end`);
    expect(serialized.length).toBeGreaterThan(50_000);
    expect(serialized.slice(0, 30)).toMatch(/^(?:#+ )?\\<b>|^```text typed\n<b>/);
    expect(serialized.slice(-10)).toContain("end");
  }
});
