import { Parser } from "commonmark";
import fc from "fast-check";

/** fast-check options with a fixed seed. Set FUZZ_RUNS for more cases. */
export const SEEDED = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };

const LINE_PREFIXES = ["", "", "", "", "> ", ">", "- ", "1. ", "2) ", "* ", " ", "  ", "   ", "    ", "\t"];
export const BLOCK_TOKENS = [
  "a",
  "b c",
  " ",
  "`",
  "`",
  "``",
  "```",
  "```",
  "````",
  "~~~",
  "\\",
  "# ",
  "## ",
  "=",
  "-",
  "---",
  "***",
  "\t",
];
export const INLINE_TOKENS = [
  "<b>",
  "</details>",
  "<br>",
  "<!--",
  "<",
  "![i](http://a.b/i)",
  "!",
  "[",
  "]",
  "[a]: b",
  "](",
  ")",
  '"',
  "$",
  "$$",
  "\\(",
  "\\)",
  "\\[",
  "\\]",
  "x^2",
  "%",
  "<http://a.b>",
  "[a](javascript:b)",
  "<1",
  "@a.b>",
];

/** An arbitrary of up to 10 lines, each with up to two of `prefixes` and four of `tokens`, joined by one of `breaks`. */
export function generateMarkdown(tokens, prefixes = LINE_PREFIXES, breaks = ["\n", "\n", "\r\n", "\r"]) {
  const generateSequence = (choices, maxLength) =>
    fc.array(fc.constantFrom(...choices), { maxLength }).map((picked) => picked.join(""));
  const lines = fc.array(fc.tuple(generateSequence(prefixes, 2), generateSequence(tokens, 4)), {
    minLength: 1,
    maxLength: 10,
    size: "max",
  });
  return fc.tuple(lines, fc.constantFrom(...breaks)).map(([all, end]) => all.map((line) => line.join("")).join(end));
}

/** Returns every node that CommonMark's reference parser finds in `text`, in document order. */
export function parseReferenceNodes(text) {
  const walker = new Parser().parse(text).walker();
  const nodes = [];
  for (let step = walker.next(); step; step = walker.next()) if (step.entering) nodes.push(step.node);
  return nodes;
}

export const getReferenceCode = (text) =>
  parseReferenceNodes(text)
    .filter(({ type }) => type === "code" || type === "code_block")
    .map(({ literal }) => literal);
