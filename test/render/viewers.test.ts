// Compares each message with its expected rendering: the Markdown file in remark and markdown-it, the page in Chromium.
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCodeFence } from "../support/chats.ts";
import { SEEDED } from "../support/markdown.ts";
import { createPageOpener } from "../support/page.ts";
import { exportChat } from "./exportHelpers.ts";
import { answers, questions } from "./generators.ts";
import { getMarkdownViews, getPageViews, normalizeWhitespace, VIEWERS } from "./viewers.ts";

const raw = String.raw;
const openPage = await createPageOpener();

/** `messages` alternate roles, starting with the user. Each has a `source` and its expected text, cells, code and formulas. */
async function expectRendered(messages) {
  const { note, pageUrl } = await exportChat(messages.map(({ source }) => source));
  const page = await openPage(pageUrl);
  const views = { page: await getPageViews(page) };
  for (const viewer of Object.keys(VIEWERS)) views[viewer] = getMarkdownViews(note, viewer);
  for (const [viewer, rendered] of Object.entries(views)) {
    for (const [index, { source, text = source, cells = [], code = [], formulas = [] }] of messages.entries()) {
      const expected = {
        text: normalizeWhitespace(text),
        cells: cells.map(normalizeWhitespace),
        code,
        formulas,
        foreign: [],
      };
      expect(rendered[index], `${viewer}, on:\n${source}\n`).toEqual(expected);
    }
    expect(rendered.length).toBe(messages.length);
  }
  return { note, page };
}

const toAnswerTurns = (messages) => messages.flatMap((answer) => [{ source: "q" }, answer]);

test("generated questions render literally, and generated answers as intended", async () => {
  await expectRendered(fc.sample(fc.tuple(questions, answers), { ...SEEDED, numRuns: SEEDED.numRuns / 8 }).flat());
});

test("code pasted into a question keeps every character", async () => {
  const pasted = "def __init__(self, *args):\n    # set it up\n\nx = 1\n\n\tprint(2*3*4, `a`)";
  const lines = raw`def __init__(self, *args)
# set it up
2*3*4 on \\nas`;
  const { note, page } = await expectRendered([
    { source: `Why does this fail?\n\n${pasted}\n\nThanks.`, code: [pasted] },
    { source: "a" },
    { source: lines },
    { source: "a" },
    { source: "```const a = 1;\nb" },
    { source: "a" },
    {
      source: `1. Run \`ls\`:\n   ${formatCodeFence("sh", "ls -l").replaceAll("\n", "\n   ")}`,
      text: "1. Run ls: ls -l",
      code: ["ls", "ls -l"],
    },
  ]);
  expect(note).toContain(pasted);
  expect(VIEWERS["markdown-it"](note)).toContain(lines.replaceAll("\n", "<br>\n"));
  expect(await page.innerText("#round-2 .typed")).toBe(lines);
});

test("formulas stay formulas in any delimiters, and prices stay prices", async () => {
  const matrix = "\\mathbf{u}=\\begin{bmatrix}\n1\\\\\n2\n\\end{bmatrix}";
  await expectRendered(
    toAnswerTurns([
      { source: `So \\[${matrix}\\] holds.`, text: "So ∑ holds.", formulas: [matrix.replaceAll("\n", "")] },
      { source: "$$x^2$$ is\n$$y^2$$  \nso", text: "∑ is ∑ so", formulas: ["x^2", "y^2"] },
      { source: "Take $ f(x) = x^2 $, the $n$th time", text: "Take ∑, the ∑th time", formulas: ["f(x)=x^2", "n"] },
      { source: raw`It is \(\$5 + x\).`, text: "It is ∑.", formulas: [raw`\$5+x`] },
      { source: "Basic is $5 and Pro is $12, or 5 $ and 12 $, 5$或12$, from $$ to $$" },
      { source: "cut off:\n$$\nx" },
      { source: raw`see \[1\] and \[the notes\]`, text: "see [1] and [the notes]" },
    ]),
  );
});

test("no table loses a cell", async () => {
  const createTableCase = (head, row, rendered) => ({
    source: `${head}\n|---|---|\n${row}`,
    text: rendered.cells.join(" "),
    ...rendered,
  });
  await expectRendered(
    toAnswerTurns([
      createTableCase(raw`| \(|x|\) | b |`, "| $P(A | B)$ | `a || b` |", {
        cells: ["∑", "b", "∑", "a || b"],
        formulas: ["|x|", "P(A|B)"],
        code: ["a || b"],
      }),
      createTableCase("|Cost ($)|Tax ($)|", "| $$ | $$ |", { cells: ["Cost ($)", "Tax ($)", "$$", "$$"] }),
      createTableCase("| ` | ` |", "| x<br>y | one | too many |", { cells: ["`", "`", "x y", "one | too many"] }),
    ]),
  );
});

test("Chinese emphasis is bold, wildcards keep their asterisks, and a URL ends where Chinese begins", async () => {
  const { note, page } = await expectRendered(
    toAnswerTurns([
      { source: "**注意：**面团", text: "注意：面团" },
      { source: "匹配*.py和*.js文件，或 *.c、*.h" },
      { source: "访问https://example.com/docs查看文档，或 https://example.com/wiki/面团。" },
      { source: "[Database]: OK\n\n[1]: https://example.com/a" },
    ]),
  );
  const urls = ["https://example.com/docs", "https://example.com/wiki/面团", "https://example.com/a"];
  expect(await page.locator(".assistant a").allTextContents()).toEqual(urls);
  for (const viewer of Object.values(VIEWERS)) {
    expect(viewer(note)).toContain("<strong>注意</strong>");
    for (const url of urls) expect(viewer(note)).toContain(`>${url}</a>`);
  }
});

test("dollar signs and asterisks that are not markup are kept, in Chinese as in English", async () => {
  const literal = [
    "单位（$）和总价（$）",
    "用$符号和$符号",
    'a "$" or a "$" sign',
    "面积=长*宽，体积=长*宽*高",
    "长*宽*高=体积",
    "单价*数量 + 运费*件数",
    "带*的必填，不带*的可选",
    "A*算法和D*算法",
    "a**b + c**d",
    "排除**/node_modules/**和**/dist/**目录",
    "Use *args and **kwargs, then COUNT(*).",
    "__eq__ and __hash__",
  ];
  const { note } = await expectRendered(
    toAnswerTurns([
      ...literal.map((source) => ({ source })),
      { source: "用*args和**kwargs，**注意**顺序", text: "用*args和**kwargs，注意顺序" },
      { source: "*see COUNT(*) here*，这是*强调*内容", text: "see COUNT(*) here，这是强调内容" },
      { source: "读**《甲》**和**《乙》**。", text: "读《甲》和《乙》。" },
      { source: "得\\[\\alpha\n\n= 1\\]。", text: "得∑。", formulas: [raw`\alpha=1`] },
      { source: "[![CI](https://i.example/b.svg)](https://a.example/)", text: "Image: CI" },
    ]),
  );
  expect(note).toContain("读《**甲**》和《**乙**》。");
  expect(note).toContain("[Image: CI](https://a.example/)");
});

test("a sentence just above or below pasted code is not rendered as code", async () => {
  const pasted = "for i in x:\n    print(i)";
  await expectRendered([
    { source: `帮我看看这段代码：\n${pasted}\n为什么报错？`, code: [pasted] },
    { source: "a" },
    { source: `Please have a look at this:\n${pasted}\nWhy does it fail?`, code: [pasted] },
    { source: "a" },
  ]);
});

test("code keeps its tabs in a nested list, and a Markdown block keeps the block inside it", async () => {
  const [makefile, readme] = ["all:\n\tcc a.c", `# Title\n\n${formatCodeFence("bash", "make")}\n\nDone.`];
  await expectRendered(
    toAnswerTurns([
      {
        source: `1. a\n   - b\n     ${formatCodeFence("make", makefile).replaceAll("\n", "\n     ")}`,
        text: `a b ${makefile}`,
        code: [makefile],
      },
      { source: `${formatCodeFence("markdown", readme)}\n\nAfter.`, text: `${readme} After.`, code: [readme] },
      { source: "- a\n\n      x\n\n      \ty", text: "a x y", code: ["x\n\n\ty"] },
    ]),
  );
});

test("an answer's heading levels stay distinct, and are the same in Markdown and HTML", async () => {
  const { note, page } = await expectRendered(toAnswerTurns([{ source: "# A\n## B\n### C\nD\n===", text: "A B C D" }]));
  expect(note).toContain("### A\n#### B\n##### C\n### D");
  const tags = await page.locator(".assistant > :not(header)").evaluateAll((all) => all.map(({ tagName }) => tagName));
  expect(tags).toEqual(["H3", "H4", "H5", "H3"]);
});
