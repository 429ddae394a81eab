// Scores the packer on labelled chats: `npm run eval [-- DIR] [-- --missed]`. docs/pack.md explains the figures.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { loadSource } from "./loadSource.js";

const { buildHandoff } = loadSource("src/operations/handoff.ts");
const { estimateTokens } = loadSource("src/handoff/tokens.ts");
const { getRounds } = loadSource("src/model/branches.ts");
const { getMessageText } = loadSource("src/model/chat.ts");
const { tryParseSnapshot } = loadSource("src/sites/parseSnapshot.ts");
const { createChat } = loadSource("test/support/chats.ts");

const VERBATIM_COUNT = 2;
/** The token budget of the earlier rounds in each run. `undefined` is the default budget. */
const BUDGETS = [undefined, 2000, 1000];
const commands = { show: () => "show", search: () => "search", handoff: () => "handoff" };

const resolveProjectPath = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const normalizeText = (text) => text.toLowerCase().replace(/[\s*`_]+/g, "");
const extractLetters = (text) => normalizeText(text.replace(/https?:\/\/[!-~]+/g, "")).replace(/\P{L}+/gu, "");
const formatRatio = (flags) => (flags.length > 0 ? (flags.filter(Boolean).length / flags.length).toFixed(2) : "-");

/** A chat is either `{rounds: [{user, assistant}]}` or one chat's JSON as a site gives it. */
function readTurns(file) {
  const json = JSON.parse(readFileSync(file, "utf8"));
  if (json.rounds) return json.rounds.flatMap(({ user, assistant }) => [user, assistant]);
  const chat = tryParseSnapshot(json)?.chat;
  if (!chat) throw new Error(`${file} is not a chat: expected a "rounds" array or a site's chat JSON.`);
  return getRounds(chat).flatMap(({ question, replies }) => [
    question ? getMessageText(question) : "",
    replies.map(getMessageText).join("\n\n"),
  ]);
}

/** The baseline: the longest prefixes of all `turns` that fit in `tokens`, with questions and answers in the ratio 3:5. */
function truncateTurns(turns, tokens) {
  const joinPrefixes = (length) => turns.map((turn, index) => turn.slice(0, length * (index % 2 ? 5 : 3))).join("\n");
  let length = 0;
  while (length < 5000 && estimateTokens(joinPrefixes(length + 2)) <= tokens) length += 2;
  return joinPrefixes(length);
}

function evaluateChat({ turns, facts }, budget) {
  const [earlier, last] = [turns.slice(0, -2 * VERBATIM_COUNT), turns.slice(-2 * VERBATIM_COUNT)];
  const packTurns = (part, maxTokens) =>
    buildHandoff([createChat(part)], { keep: VERBATIM_COUNT, maxTokens, commands });
  const fixedTokens = packTurns(last).estimatedTokens;
  const { pack: text, estimatedTokens } = packTurns(turns, budget && fixedTokens + budget);
  const [packText, baselineText] = [text, truncateTurns(earlier, estimatedTokens - fixedTokens) + last.join("\n")].map(
    normalizeText,
  );
  const containsFact = (kept, { needles }) => needles.every((needle) => kept.includes(normalizeText(needle)));
  const lineParts = [...text.matchAll(/^(\d+)\. Q: (.*?) \| A: (.*)$/gm)].flatMap(([, round, ...shown]) =>
    shown.map((text, speakerIndex) => ({
      words: text,
      side: speakerIndex,
      message: turns[2 * (round - 1) + speakerIndex] ?? "",
    })),
  );
  return {
    facts: facts.map((fact) => ({
      ...fact,
      kept: containsFact(packText, fact),
      truncated: containsFact(baselineText, fact),
    })),
    spliced: lineParts.flatMap(({ words: text, message }) => {
      const source = extractLetters(message);
      const excerpts = text.split(/\[[^\]]*\]|…/).map(extractLetters);
      return excerpts.filter(Boolean).map((excerpt) => !source.includes(excerpt));
    }),
    thin: lineParts
      .filter(({ side: speakerIndex, message }) => speakerIndex && estimateTokens(message) > 200)
      .map(({ words: text }) => estimateTokens(text) < 15),
  };
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { missed: { type: "boolean" } } });
// npm runs a script in the project's root, and sets INIT_CWD to the caller's directory.
const directory = positionals[0] && resolve(process.env.INIT_CWD ?? ".", positionals[0]);
const [chatDirectory, labelDirectory] = directory
  ? [join(directory, "chats"), join(directory, "labels")]
  : [resolveProjectPath("demo"), resolveProjectPath("scripts/eval")];
const names = existsSync(labelDirectory) ? readdirSync(labelDirectory).filter((name) => name.endsWith(".json")) : [];
if (names.length === 0) {
  console.error(`${labelDirectory} has no labels. The directory needs chats/NAME.json and labels/NAME.json.`);
  process.exit(2);
}
const chats = names.map((name) => ({
  turns: readTurns(join(chatDirectory, name)),
  facts: JSON.parse(readFileSync(join(labelDirectory, name), "utf8")).facts.map((fact) => ({ ...fact, name })),
}));

const table = {};
for (const budget of BUDGETS) {
  const label = budget ? `${budget} tokens` : "default";
  const results = chats.map((chat) => evaluateChat(chat, budget));
  const [facts, spliced, thin] = ["facts", "spliced", "thin"].map((key) => results.flatMap((result) => result[key]));
  const formatRecall = (speaker) =>
    formatRatio(facts.filter((fact) => !speaker || fact.speaker === speaker).map(({ kept }) => kept));
  const truncated = formatRatio(facts.map((fact) => fact.truncated));
  table[label] = [
    formatRecall(),
    truncated,
    formatRecall("user"),
    formatRecall("assistant"),
    formatRatio(spliced),
    formatRatio(thin),
  ];
  for (const { name, round, gist, kept } of values.missed ? facts : [])
    if (!kept) console.log(`${label}: ${name}, round ${round}: ${gist}`);
}
console.log(`${chats.length} chats, ${chats.flatMap(({ facts }) => facts).length} facts`);
const rows = { budget: ["recall", "truncation", "user", "answers", "spliced", "thin"], ...table };
for (const [label, cells] of Object.entries(rows))
  console.log(label.padEnd(12) + cells.map((cell) => cell.padStart(12)).join(""));
