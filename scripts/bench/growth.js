import { loadSource } from "../loadSource.js";
import { generateChat, RARE_WORDS, writeExport } from "./chats.js";
import { connectMcpClient } from "./mcpClient.js";
import { createTempPath, measureMedians, printHeading, printRow, runCli, writeTempFile } from "./measure.js";

const { buildHandoff } = loadSource("src/operations/handoff.ts");
const { parseSnapshot } = loadSource("src/sites/parseSnapshot.ts");
const { createSavedResponse } = loadSource("test/support/deepseek.ts");
const LINEAR_RATIO = 10;

const CHAT_COMMANDS = {
  handoff: () => ["handoff"],
  "handoff --full": () => ["handoff", "--full"],
  "handoff --max-tokens 100000": () => ["handoff", "--max-tokens", "100000"],
  show: () => ["show", "--thinking"],
  code: () => ["code"],
  export: () => ["export", "--out", createTempPath()],
  "export --format html": () => ["export", "--format", "html", "--out", createTempPath()],
};

const compareSources = (runs, sources, args) =>
  measureMedians(runs, ...sources.map((from) => () => runCli([...args(), "--from", from])));

async function compareTools(sources, inputLabel, tools) {
  const servers = await Promise.all(sources.map((from) => connectMcpClient(["--from", from])));
  for (const [tool, args, variantLabel = ""] of tools) {
    printRow(
      `MCP \`${tool}\`${variantLabel}, ${inputLabel}`,
      await measureMedians(5, ...servers.map((server) => () => server.call(tool, args))),
      LINEAR_RATIO,
    );
  }
  await Promise.all(servers.map((server) => server.close()));
}

export async function measureGrowth() {
  printHeading("Ten times the input", "Large", "Small");
  const chats = [1300, 130].map((rounds) => writeTempFile(generateChat(1, rounds)));
  for (const [name, args] of Object.entries(CHAT_COMMANDS))
    printRow(`\`${name}\`, 1,300 rounds`, await compareSources(3, chats, args), LINEAR_RATIO);
  printRow(
    "`handoff --rounds 50-`, 1,300 rounds",
    await compareSources(3, chats, () => ["handoff", "--rounds", "50-"]),
    LINEAR_RATIO,
  );
  const [one, two] = [1, 2].map((n) => generateChat(n, 1).chat_session.id);
  printRow(
    "`search --in`, 1,300 rounds",
    await compareSources(3, chats, () => ["search", "e", "--in", one]),
    LINEAR_RATIO,
  );
  await compareTools(chats, "1,300 rounds", [
    ["handoff", {}],
    ["handoff", { full: true }, " with `full`"],
    ["read_rounds", { rounds: "1-" }],
    ["search_chats", { query: "e", chat: one }, " with `chat`"],
  ]);

  const pairs = [650, 65].map((rounds) => writeTempFile([generateChat(1, rounds), generateChat(2, rounds)]));
  printRow(
    "`handoff` of two chats, 1,300 rounds",
    await compareSources(3, pairs, () => ["handoff", one, two]),
    LINEAR_RATIO,
  );
  await compareTools(pairs, "1,300 rounds", [["handoff", { chats: [one, two] }, " of two chats"]]);

  const exports = [2000, 200].map((count) => writeExport(createTempPath(), count));
  const archives = exports.map(createTempPath);
  for (const [index, from] of exports.entries())
    await runCli(["export", "--all", "--from", from, "--out", archives[index]]);
  for (const args of [["list"], ["search", RARE_WORDS.en], ["handoff"]]) {
    printRow(`\`${args[0]}\`, an export of 2,000 chats`, await compareSources(3, exports, () => args), LINEAR_RATIO);
    printRow(`\`${args[0]}\`, an archive of 2,000 chats`, await compareSources(3, archives, () => args), LINEAR_RATIO);
  }
  await compareTools(archives, "an archive of 2,000 chats", [
    ["list_chats", {}],
    ["search_chats", { query: RARE_WORDS.en }],
  ]);
}

/** Measures `buildHandoff` in this process, after JIT warm-up. */
export async function measurePack() {
  printHeading("A pack of 100 rounds, warm", "dsweb", "Limit");
  const commands = { show: () => "show", search: () => "search", handoff: () => "handoff" };
  const samples = Array.from({ length: 10 }, (_, n) => parseSnapshot(generateChat(n + 1, 100)).chat);
  for (const language of ["Chinese", "English"]) {
    const chats = [samples.find(({ title }) => /\p{sc=Han}/u.test(title) === (language === "Chinese"))];
    const [time] = await measureMedians(31, () => buildHandoff(chats, { commands }));
    printRow(
      `In ${language}, ${buildHandoff(chats, { commands }).chatTokens.toLocaleString("en")} tokens`,
      [time, 50],
      1,
    );
  }
}

const PATHOLOGICAL_UNITS = {
  "ordinary prose": "We should keep the ledger in one table. 不要改动接口。\n\n",
  "one line": "word ",
  "one word": "x",
  "unclosed brackets": "[a](\\[ \\( <b {",
  "unclosed backticks": "`a ``b ```c ",
  "quote marks": "> > > \" ' “",
};

/** For each kind of pathological text, prints the times of the slowest command in `CHAT_COMMANDS`. */
export async function measurePathologicalInput() {
  printHeading("A 5 MB message against one of 0.5 MB", "Large", "Small");
  for (const [kind, unit] of Object.entries(PATHOLOGICAL_UNITS)) {
    const repeatUnit = (bytes) => unit.repeat(bytes / Buffer.byteLength(unit));
    // The text occurs once in an excerpted round and once in a verbatim round.
    const files = [5e6, 5e5].map((bytes) =>
      writeTempFile(createSavedResponse(["Why?", repeatUnit(bytes), "Then?", "This.", repeatUnit(bytes), "So."])),
    );
    const results = [];
    for (const [name, args] of Object.entries(CHAT_COMMANDS))
      results.push([name, await compareSources(1, files, args)]);
    const [name, times] = results.reduce((a, b) => (b[1][0] > a[1][0] ? b : a));
    printRow(`Made of ${kind}: \`${name}\``, times, LINEAR_RATIO);
  }
}
