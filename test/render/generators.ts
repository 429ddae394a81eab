// Arbitraries of messages with their expected rendering, composed from samples whose rendering is known.
import fc from "fast-check";
import { expect } from "vitest";

const raw = String.raw;
const createSample = (source, expected = {}) => ({
  source,
  text: source,
  cells: [],
  code: [],
  formulas: [],
  ...expected,
});
const createCodeSample = (content) => createSample(`\`${content}\``, { text: content, code: [content] });
const createMathSample = (opener, tex, closer) =>
  createSample(opener + tex + closer, { text: "∑", formulas: [tex.replace(/\s/g, "")] });
const createEmphasisSample = (delimiter, text) => createSample(delimiter + text + delimiter, { text });

function joinSamples(samples, separator = "", textSeparator = separator) {
  const collectField = (key) => samples.flatMap((each) => each[key]);
  return {
    source: collectField("source").join(separator),
    text: collectField("text").join(textSeparator),
    cells: collectField("cells"),
    code: collectField("code"),
    formulas: collectField("formulas"),
  };
}

/** Text that only looks like markup. */
const LITERAL_SAMPLES = [
  ...["$5", "$12.50", "Cost ($)", "$HOME/$USER", "$$$", "2*3*4", "2**10", "*.py", "COUNT(*)", "138****1234", "3~5"],
  ...["snake_case", "__init__", "#include", "#ff8800", 'df[["a"]]', "==b==", "a == b", "%%x%%", "[^a-z]", "[1]"],
  ...[
    "List<String>",
    "</details>",
    "<!-- c -->",
    "a < b",
    "AT&T",
    raw`C:\Users`,
    "rows[i](x)",
    "“引号”",
    "（括号）",
    "✅",
  ],
].map((text) => createSample(text));

const ANSWER_SAMPLES = [
  ...LITERAL_SAMPLES,
  ...["注意：", "“重点”", "函数（f）", "bold", "50%", "Note:", "⚠️警告"].map((text) => createEmphasisSample("**", text)),
  ...[
    createEmphasisSample("*", "强调"),
    createEmphasisSample("~~", "错了。"),
    createEmphasisSample("***", "很重要！"),
    createSample("**`x`**", { text: "x", code: ["x"] }),
  ],
  ...["a|b", "*p", "$x", "<b>", raw`\(a\)`, "中**：**"].map(createCodeSample),
  ...[
    createMathSample("\\(", "P(A|B)", "\\)"),
    createMathSample("\\(", " a_1 * b_2 * c ", "\\)"),
    createMathSample("\\(", "a<b", "\\)"),
    createMathSample("\\[", "x^2", "\\]"),
  ],
  ...[
    createSample("https://example.com/a_b"),
    createSample("[文档](https://example.com/d)", { text: "文档" }),
    createSample(raw`\*`, { text: "*" }),
  ],
];
const QUESTION_SAMPLES = [
  ...LITERAL_SAMPLES,
  ...["**b**", "_i_", "~~s~~", raw`\\nas`, raw`\*`, "&amp;", "[a](b)", "![i](j)", "a|b", "https://example.com/a_b"].map(
    (text) => createSample(text),
  ),
];
const SEPARATORS = [" and ", " 和 ", "和", "，然后", "。再", "、或", "：即"].map((text) => createSample(text));

const generateList = (arbitrary, maxLength) => fc.array(arbitrary, { minLength: 1, maxLength, size: "max" });
const generateSentence = (samples, maxLength) =>
  generateList(fc.tuple(fc.constantFrom(...samples), fc.constantFrom(...SEPARATORS)), maxLength).map((pairs) =>
    joinSamples([...pairs.flat(), createSample("完")]),
  );
const sentence = generateSentence(ANSWER_SAMPLES, 5);

const table = fc.array(generateSentence(ANSWER_SAMPLES, 2), { minLength: 4, maxLength: 4 }).map((cells) => {
  const [a, b, c, d] = cells.map(({ source }) => source);
  return {
    ...joinSamples(cells, " "),
    source: `| ${a} | ${b} |\n|---|:-:|\n| ${c} | ${d} |`,
    cells: cells.map(({ text }) => text),
  };
});
const fence = fc
  .constantFrom("all:\n\tcc $< -o $@", "# not a heading\n\n  **kwargs  ", raw`re.sub(r"\(x\)", "$1", s) <b>`)
  .map((content) => createSample(`\`\`\`make\n${content}\n\`\`\``, { text: content, code: [content] }));
const display = fc.constantFrom(
  createMathSample("\\[", "\na\n=\nb\n- c\n", "\\]"),
  createMathSample("\\[", "\\mathbf{u} = \\begin{bmatrix}\n1 \\\\\n\n2\n\\end{bmatrix}", "\\]"),
  createMathSample("$$", "\nx^2\n", "$$"),
  createMathSample("", "\\begin{equation}\nx = 1\n\\end{equation}", ""),
);
const addLinePrefixes = (first, rest, block) => ({
  ...block,
  source: first + block.source.replaceAll("\n", `\n${rest}`),
});
const leaf = fc.oneof(
  sentence,
  sentence,
  table,
  fence,
  display,
  sentence.map((line) => addLinePrefixes("## ", "", line)),
  sentence.map((line) => joinSamples([createSample("[Database]: "), line])),
);
const block = fc
  .tuple(fc.constantFrom(["", ""], ["", ""], ["> ", "> "], ["- ", "  "], ["1. - ", "     "]), generateList(leaf, 2))
  .map(([[first, rest], leaves]) => addLinePrefixes(first, rest, joinSamples(leaves, "\n\n", " ")));

export const answers = generateList(block, 3).map((blocks) => joinSamples(blocks, "\n\n", " "));

const LINE_STARTS = ["", "", "# ", "- ", "1. ", "> ", "[a]: ", "---\n", "===\n"];
const line = fc
  .tuple(fc.constantFrom(...LINE_STARTS), generateSentence(QUESTION_SAMPLES, 4))
  .map(([start, rest]) => joinSamples([createSample(start), rest]));

/** A question that looks like code may be shown as code. Its text is the same either way. */
export const questions = fc
  .tuple(generateList(line, 4), fc.constantFrom("\n", "\n\n", "\r\n"))
  .map(([lines, end]) => ({ ...joinSamples(lines, end, " "), code: expect.any(Array) }));
