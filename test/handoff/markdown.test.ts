import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { maskRound } from "../../src/handoff/segment/maskedRounds.ts";
import { parseRounds } from "../../src/handoff/segment/parsedRounds.ts";
import { getAncestors } from "../../src/handoff/segment/segment.ts";
import { getRounds } from "../../src/model/branches.ts";
import { renderAnswerHtml } from "../../src/render/html/answer.ts";
import { createChat, formatCodeFence } from "../support/chats.ts";
import { createFirstLine, createPack, extractLines } from "./support.ts";

const TABLE = "| Flag | Default |\n|---|---|\n| retries | 3 |";
const quoteLines = (text) => text.replace(/^/gm, "> ");
const createAnswerPack = (answer) => createPack(["How?", answer], { keep: 0 });
const createAnswerExcerpt = (answer) => createFirstLine("How?", answer, 2000).split(" | A: ")[1];

describe("an earlier answer", () => {
  it.each([
    ["Call f(**kwargs) or glob src/**/*.ts", "Call f(**kwargs) or glob src/**/*.ts"],
    ["**Always** compute 2 ** 8 with `a **b** c`.", "Always compute 2 ** 8 with `a **b** c`."],
    ["Write `[(1)](https://a.example)` or \\(x\\_1\\).", "Write `[(1)](https://a.example)` or \\(x\\_1\\)."],
    ["Read [the guide](https://a.example/b_(c)) on max\\_rows.", "Read the guide on max_rows."],
  ])("%j loses only its markup", (answer, expected) => expect(createAnswerExcerpt(answer)).toBe(expected));

  it("keeps a comment in indented code as code", () => {
    expect(createAnswerExcerpt("Run:\n\n    # remove the cache\n    rm -rf ./cache")).toBe(
      "Run: ``` # remove the cache ⏎ rm -rf ./cache```",
    );
  });

  it("keeps comments and signs in a code block that reads like prose", () => {
    const code = "# remove the cache\nrm -rf ./cache\n# list the rest\n+ ls **a**";
    for (const block of [formatCodeFence("", code), code.replace(/^/gm, "    ")])
      expect(createAnswerExcerpt(block)).toBe(`[text block] ${code.replaceAll("\n", " ")}`);
  });

  it("has a table that ends before a heading with a pipe", () => {
    const pack = createAnswerPack(`${TABLE}\n## Use \`a | b\`\n\nIt is faster.`);
    expect(pack).toContain(`(round 1):\n${TABLE}\n\n`);
    expect(extractLines(pack)[0]).toContain("[table, given below] **Use `a | b`** It is faster.");
  });

  it("has table rows in which bold does not pair across cells", () => {
    const row = "| **a** \\| `b | **c**` | 2**d | e**f |";
    expect(createAnswerExcerpt(`| K | V | W |\n|---|---|---|\n${row}`)).toContain(row.replace("**a**", "a"));
  });

  it("has a table in a block quote", () => {
    expect(createAnswerPack(quoteLines(TABLE))).toContain(`table of Flag, Default (round 1):\n${TABLE}\n`);
  });

  it("has a numbered heading that is underlined", () => {
    expect(createAnswerExcerpt("1) Storage\n==========\n\nUse SQLite.")).toBe("**1) Storage** Use SQLite.");
  });
});

it("a line never has the end of a quotation without its annotation", () => {
  const question = "> The old plan was long and had many steps in it. We must drop the table.\n\nWhy is that so?";
  for (let lineChars = 40; lineChars <= 120; lineChars += 4) {
    const line = createFirstLine(question, "Fine.", lineChars);
    expect(line.includes("drop the table")).toBe(line.includes("[quoting:"));
  }
});

describe("a table in a question", () => {
  it("does not include the request directly below it", () => {
    const pack = createPack([`${TABLE}\nPlease add a timeout.`, "Done."], { keep: 0 });
    expect(pack).toContain("Q: [table, given below] Please add a timeout. |");
  });

  it("is not the user's own if it is quoted", () => {
    expect(createPack([quoteLines(TABLE), "Yes."], { keep: 0 })).not.toContain("from the user");
  });
});

// Generated Markdown comes with its expected text, so the oracle does not depend on the parser.
const createFragment = (source, text = source) => ({ source, text });
const joinFragments = (fragments, separator) =>
  createFragment(...["source", "text"].map((key) => fragments.map((fragment) => fragment[key]).join(separator)));
const mapFragment = ({ source, text }, transform) => createFragment(transform(source), transform(text));
const createArrayArbitrary = (item, maxLength) => fc.array(item, { minLength: 1, maxLength });

const LITERALS = ["f(**kwargs)", "src/**/*.ts", "2 ** 8", "a*b", "__init__", "`x **y** z`", "C:\\tmp", "#7", "(v1.2)"];
const WORDS = ["keeps its rows", "is not safe,", "e.g. Redis", "Why? Use", "ends. Then", "不要用缓存。", "“引号”；"];
const inlineArbitrary = createArrayArbitrary(
  fc.constantFrom(
    ...[...LITERALS, ...WORDS].map((source) => createFragment(source)),
    createFragment("**bold**", "bold"),
    createFragment("see [the guide](https://a.example/b)", "see the guide"),
    createFragment("max\\_rows", "max_rows"),
  ),
  6,
).map((fragments) => mapFragment(joinFragments(fragments, " "), (text) => `The ${text} now`));
const linesArbitrary = createArrayArbitrary(inlineArbitrary, 3);
const formatEach = (fragments, transform) =>
  joinFragments(
    fragments.map((fragment) => mapFragment(fragment, transform)),
    "\n",
  );
const codeArbitrary = createArrayArbitrary(fc.constantFrom("# clean up", "rm -rf **/tmp/**", "- old", "a | b"), 4);
const leafArbitrary = fc.oneof(
  linesArbitrary.map((lines) => formatEach(lines, (text) => `${text}.`)),
  linesArbitrary.map((lines) => formatEach(lines, (text) => `- ${text}`)),
  inlineArbitrary.map(({ source, text }) => createFragment(`## ${source} \`a | b\``, `**${text} \`a | b\`**`)),
  linesArbitrary.map((lines) => {
    const { source, text } = formatEach(lines, (cell) => `| ${cell} | 1 |`);
    return createFragment(`| K | V |\n|---|---|\n${source}`, `| K | V |\n${text}`);
  }),
  codeArbitrary.map((lines) => createFragment(formatCodeFence("", lines.join("\n")), lines.join("\n"))),
  codeArbitrary.map((lines) => createFragment(`Run:\n\n    ${lines.join("\n    ")}`, `Run: ${lines.join("\n")}`)),
);
const blockArbitrary = fc
  .tuple(leafArbitrary, fc.constantFrom("", "", "> "))
  .map(([{ source, text }, prefix]) => createFragment(source.replace(/^/gm, prefix), text));
const messageArbitrary = createArrayArbitrary(blockArbitrary, 6).map((blocks) => joinFragments(blocks, "\n\n"));
const checkProperty = (...parts) => fc.assert(fc.property(...parts), { seed: 20, numRuns: 300 });

it("every excerpt is a run of its message, punctuation included", () => {
  const normalizeText = (text) => text.replace(/[\s>]/g, "");
  checkProperty(
    messageArbitrary,
    messageArbitrary,
    fc.integer({ min: 30, max: 1500 }),
    (question, answer, lineChars) => {
      const [, ...parts] = /^1\. Q:(.*?) \| A:(.*)$/.exec(createFirstLine(question.source, answer.source, lineChars));
      // A question keeps its markup, except for the delimiter rows of its own tables and for fence lines.
      const questionText = question.source.replace(/^\|---\|---\|$|```/gm, "");
      for (const [index, text] of [questionText, answer.text].entries())
        for (const excerpt of parts[index].split(/…|\[(?!the guide)[^\]]*\]/))
          expect(normalizeText(text)).toContain(normalizeText(excerpt.replace(/```|⏎/g, "")));
    },
  );
});

it("the pack and the page find the same headings, list items, table rows and code blocks in an answer", () => {
  const kindsByTag = { h3: "heading", li: "item", tr: "row", pre: "code" };
  const kindsBySegment = {
    heading: "heading",
    item: "item",
    tableHeader: "row",
    row: "row",
    code: "code",
    annotation: "code",
  };
  checkProperty(messageArbitrary, ({ source }) => {
    const round = maskRound(0, getRounds(createChat(["How?", source]))[0], String);
    const { segments } = parseRounds([round], new Set())[0].messages[1];
    // The children of an annotation are the prose inside a code block.
    const outsideCode = segments.filter((segment) => !getAncestors(segment).some(({ kind }) => kind === "annotation"));
    const tags = renderAnswerHtml(source).match(/(?<=<)(?:h3|li|tr|pre)\b/g) ?? [];
    expect(outsideCode.flatMap(({ kind }) => kindsBySegment[kind] ?? [])).toEqual(tags.map((tag) => kindsByTag[tag]));
  });
});
