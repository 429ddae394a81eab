import { rmSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { exportChats } from "../../src/operations/export/exportChats.ts";
import { openArchiveSource } from "../../src/sources/archiveSource.ts";
import { FileSource } from "../../src/sources/fileSource.ts";
import { createTestArchive } from "../support/archive.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";
import { createDirectoryWith, findFilesContaining, readChatFiles, readSingleChatFile } from "../support/files.ts";
import { formatMessages, readChat, readChats, toMarkdown, toMessageList } from "../support/transcripts.ts";

const SEEDED = { seed: 14, numRuns: 150 };
const TEXTS = ["Why knead?", "It builds gluten.\n\n- Ten minutes\n- Then rest", "多久？", "十分钟。"];

describe("in an archive", () => {
  test("a file imported twice is one note, which a longer version updates and a shorter one does not", async () => {
    const archive = createTestArchive();
    await archive.import(toMarkdown(TEXTS.slice(0, 2)));
    expect((await archive.import(toMarkdown(TEXTS.slice(0, 2)))).json()).toMatchObject({ written: 0, unchanged: 1 });
    await archive.import(toMessageList(TEXTS));
    await archive.import(toMarkdown(TEXTS.slice(0, 3)));
    expect(readSingleChatFile(archive.directory).text).toContain("十分钟。");
  });

  test("chats with the same first round stay separate, and each is updated by its own longer version", async () => {
    const [bread, tides] = ["bread", "tides"].map((topic) => ["hi", "Hello!", `On ${topic}?`, `All of ${topic}.`]);
    const archive = createTestArchive();
    for (const texts of [bread, tides, [...tides, "More?", "More tides."]]) await archive.import(toMarkdown(texts));
    const notes = Object.values(readChatFiles(archive.directory));
    expect(notes.map((note) => note.match(/\w+ (bread|tides)\./g)).sort()).toEqual([
      ["of bread."],
      ["of tides.", "More tides."],
    ]);
  });

  test.each([
    ["an exporter's signature", "好的，下面是快排。\n\n---\nPowered by [An Exporter](https://example.com)"],
    ["a truncated reply", "好的，下面…"],
  ])("a version that ends in %s is updated by a longer one", async (_, end) => {
    const archive = createTestArchive();
    await archive.import(toMarkdown(["写个快排", end]));
    await archive.import(toMarkdown(["写个快排", "好的，下面是快排。", "再快些", "换成归并。"]));
    expect(readSingleChatFile(archive.directory).text).toContain("换成归并。");
  });

  test("a question that only begins another chat's question is a chat of its own", async () => {
    const chats = [["Write a poem about the sea"], ["Write a poem about the seasons", "Spring."]];
    expect(await readChats(writeTempFile("a.json", chats.map(toMessageList)))).toHaveLength(2);
  });
});

/** Imports without starting the program, and returns the result of `export --json`. */
async function importPath(archive, path) {
  const context = { source: new FileSource(path), reporter: { info() {}, incomplete() {} } };
  const request = { directory: archive.directory, period: {}, options: {}, onProgress() {} };
  const { result, stoppedBy } = await exportChats(context, request);
  expect(stoppedBy).toBeUndefined();
  return result;
}

async function importEach(contents) {
  const archive = createTestArchive();
  const results = [];
  for (const content of contents) results.push(await importPath(archive, writeTempFile("input", content)));
  return { archive, results, notes: Object.values(readChatFiles(archive.directory)) };
}

const createToolRun = (output) => [
  { role: "user", content: "Run the nightly job" },
  { role: "assistant", tool_calls: [{ id: "c", function: { name: "sh", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "c", content: output },
  { role: "assistant", content: "Done." },
];
const createReply = (reply) => toMarkdown(["How do I start the server?", reply]);

describe("two transcripts", () => {
  test.each([
    ["title", `# Invoice 7\n\n${createReply("Yes")}`, `# Invoice 8\n\n${createReply("Yes")}`],
    ["header", `Customer: Ann\n\n${createReply("Yes")}`, `Customer: Bo\n\n${createReply("Yes")}`],
    ["short reply", createReply("Yes"), createReply("Yes, but only as root.")],
    ["tool results", createToolRun("3 rows"), createToolRun("9 rows")],
    ["indentation", createReply("```py\nif a:\n  b()\n  c()\n```"), createReply("```py\nif a:\n  b()\nc()\n```")],
    ["last number", createReply("Bind the server to port 9090"), createReply("Bind the server to port 90")],
    ["last sentence", createReply("Run the start script. Then reboot."), createReply("Run the start script.")],
  ])("that differ in their %s get a note each, also when imported twice", async (_, first, second) => {
    const { notes, results } = await importEach([first, second, first, second]);
    expect([notes.length, results.map(({ written }) => written)]).toEqual([2, [1, 1, 0, 0]]);
  });

  test("that differ in encoding, line ends, blank lines or export time get one note", async () => {
    const text = `Exported: 2026-03-01 10:00\n\n${toMarkdown(TEXTS)}`;
    const variants = [
      Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
      text.replace("10:00", "11:30").replaceAll("\n\n", " \n\n\n"),
    ];
    expect((await importEach([text, ...variants])).notes).toHaveLength(1);
  });

  test("of which one ends mid-sentence get one note, in either order", async () => {
    const versions = ["Run the start script with", "Run the start script with sudo."].map(createReply);
    for (const contents of [versions, versions.toReversed()]) {
      expect((await importEach(contents)).notes).toEqual([expect.stringContaining("with sudo.")]);
    }
  });
});

test("exporting a grown transcript by its name reports the note that it updated", async () => {
  const { archive } = await importEach([toMarkdown(TEXTS.slice(0, 2))]);
  const run = await archive.run(["export", "knead", "--json", "--from", writeTempFile("a.md", toMarkdown(TEXTS))]);
  expect([run.json().files.length, readSingleChatFile(archive.directory).text]).toEqual([
    1,
    expect.stringContaining("十分钟"),
  ]);
});

describe("for any set of files", () => {
  const texts = fc.array(fc.constantFrom("Yes", "Yes, twice", "    Yes"), { minLength: 2, maxLength: 4 });
  const file = fc
    .tuple(fc.constantFrom("", "# Tea\n\n", "# Rye\n\n"), texts)
    .map(([heading, all]) => heading + toMarkdown(all));
  const fileLists = fc
    .uniqueArray(file, { minLength: 2, maxLength: 6 })
    .chain((files) => fc.tuple(fc.constant(files), fc.shuffledSubarray(files, { minLength: 1 })));
  const createDirectory = (files) =>
    createDirectoryWith(Object.fromEntries(files.map((content, index) => [`${index}.md`, content])));

  test("each has the id and the text that it has alone, in any order and subset", () =>
    fc.assert(
      fc.asyncProperty(fileLists, async ([files, subset]) => {
        const readById = async (path) =>
          Object.fromEntries((await readChats(path)).map((chat) => [chat.id, formatMessages(chat)]));
        for (const contents of [files, subset]) {
          const alone = await Promise.all(contents.map((content) => readById(writeTempFile("chat.md", content))));
          expect(await readById(createDirectory(contents))).toEqual(Object.assign({}, ...alone));
        }
      }),
      { ...SEEDED, numRuns: 40 },
    ));

  test("an archive gets the same notes in any order, and loses no title or text", () =>
    fc.assert(
      fc.asyncProperty(fileLists, async ([files, subset]) => {
        const [forward, backward] = [createTestArchive(), createTestArchive()];
        await importPath(forward, createDirectory(files));
        await importPath(backward, createDirectory(files.toReversed()));
        expect(Object.keys(readChatFiles(forward.directory)).sort()).toEqual(
          Object.keys(readChatFiles(backward.directory)).sort(),
        );

        const { archive } = await importEach(subset);
        const source = openArchiveSource(archive.directory);
        const stored = await Promise.all((await source.list().next()).value.chats.map(({ id }) => source.read(id)));
        for (const content of subset) {
          const messages = formatMessages(await readChat(content));
          const title = /^# (.*)/.exec(content)?.[1];
          const hasContent = (chat) =>
            (title ?? chat.title) === chat.title &&
            messages.every((text, index) => formatMessages(chat)[index] === text);
          expect(stored.some(hasContent)).toBe(true);
        }
      }),
      { ...SEEDED, numRuns: 12 },
    ));
});

describe("a transcript that an earlier release archived", () => {
  const createRawCopy = (texts) => ({
    dsweb_transcript: 1,
    id: "0123456789abcdef01234567",
    title: texts[0],
    updatedAt: 1.7e12,
    turns: toMessageList(texts).map(({ role, content }) => ({ role, parts: [{ type: "text", text: content }] })),
  });
  const MERGED_ROUNDS = createRawCopy(["Which flour?", "Rye.\n\n## User\n\nWhy?\n\n## Assistant\n\nTaste."]);

  test("keeps its id, and gets the corrected rounds and the new ones, also in a copy of the archive", async () => {
    const file = toMarkdown(["Which flour?", "Rye.", "Why?", "Taste.", "How much?", "A cup."]);
    const { archive, notes } = await importEach([MERGED_ROUNDS, file, file]);
    expect(notes).toEqual([expect.stringMatching(/0123456789abcdef01234567.*Round 2: User\s+Why.*A cup/s)]);
    const copy = createTestArchive();
    await copy.importFile(archive.directory);
    expect(Object.values(readChatFiles(copy.directory))).toEqual(notes);
  });

  test("is corrected where a label in a reply was taken for a speaker label", async () => {
    const file = toMarkdown(["Which flour?", "Ask this:\n\n**Prompt:**\n\nName a flour.", "Why?", "Taste."]);
    const stored = createRawCopy(["Which flour?", "Ask this:", "Name a flour.\n\n## User\n\nWhy?", "Taste."]);
    expect((await importEach([stored, file])).notes).toEqual([expect.stringMatching(/Round 2: User\s+Why/)]);
  });

  test.each([
    ["a line is inserted", ["Which flour?", "Not this:\nRye."]],
    ["a line is longer", ["Which flour?", "Rye. Or spelt."]],
  ])("is kept beside a file in which %s", async (_, texts) => {
    expect((await importEach([createRawCopy(["Which flour?", "Rye."]), toMarkdown(texts)])).notes).toHaveLength(2);
  });
});

describe("a saved page or a note", () => {
  const SITE_TEXTS = ["Why two tides?", "1. Two **bulges**.", "And lakes?", "Too small."];
  const createSiteCopy = (texts) => createSavedResponse(texts, { id: "tides" });
  function createPage(texts) {
    const rows = texts.map(
      (text, index) =>
        `<div class="ds-message"><div class="${index % 2 ? "ds-markdown" : "ds-collapsible-text"}">${text}</div></div>`,
    );
    return `<!DOCTYPE html><!-- saved from url=(0040)https://chat.deepseek.com/a/chat/s/tides --><html><head><title>Tides - DeepSeek</title></head><body>${rows.join("")}</body></html>`;
  }
  const PAGE = createPage(SITE_TEXTS.with(1, "<ol><li>Two <b>bulges</b>.</li></ol>"));
  const OTHER_PAGE = createPage(["Why two tides?", "The wind.", "And lakes?", "Too small."]);
  const FIRST_ROUND = createSiteCopy(SITE_TEXTS.slice(0, 2));

  test("adds its later rounds in either order, until the site's copy has them", async () => {
    const [note] = (await importEach([createSiteCopy(SITE_TEXTS)])).notes;
    for (const contents of [
      [FIRST_ROUND, PAGE],
      [PAGE, FIRST_ROUND],
      [FIRST_ROUND, note],
      [FIRST_ROUND, PAGE, createSiteCopy(SITE_TEXTS)],
    ]) {
      const { notes, results } = await importEach(contents);
      expect([notes.length, notes[0].match(/Too small/g), results.at(-1).incomplete]).toEqual([1, ["Too small"], []]);
    }
  });

  test("that differs earlier is kept as a raw copy, and each import says that its text is not shown", async () => {
    const { archive, results } = await importEach([OTHER_PAGE, FIRST_ROUND, OTHER_PAGE]);
    expect(results.map(({ incomplete }) => incomplete.length)).toEqual([0, 1, 1]);
    expect(findFilesContaining(archive.directory, "The wind")).toHaveLength(1);
    const directory = createDirectoryWith({ "a.json": FIRST_ROUND, "b.html": OTHER_PAGE });
    expect(await runCli(["show", "--from", directory])).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("not shown, in 3 messages"),
    });
  });
});

test("a transcript that grew updates its note in an archive without raw copies", async () => {
  const texts = ["Which flour?", "# Flours\n\nRye costs $5.", "Why?", "Taste."];
  const { archive } = await importEach([toMarkdown(texts.slice(0, 2))]);
  rmSync(`${archive.directory}/.dsweb`, { recursive: true });
  await importPath(archive, writeTempFile("chat.md", toMarkdown(texts)));
  expect(readSingleChatFile(archive.directory).text).toContain("Taste.");
});

test("an earlier id names the one transcript that continues it, and no edited transcript", async () => {
  const directory = createDirectoryWith({ "chat.md": toMarkdown(TEXTS.slice(0, 2)) });
  const { id } = (await runCli(["handoff", "--json", "--from", directory])).json();
  const showNewRounds = () => runCli(["handoff", id, "--rounds", "2-", "--from", directory]);
  writeTempFile("chat.md", toMarkdown(TEXTS), directory);
  expect(await showNewRounds()).toMatchObject({ code: 0, stdout: expect.stringContaining("十分钟。") });
  writeTempFile("fork.md", toMarkdown([...TEXTS.slice(0, 2), "Which flour?", "Rye."]), directory);
  expect((await showNewRounds()).code).toBe(2);
  rmSync(`${directory}/fork.md`);
  writeTempFile("chat.md", toMarkdown(TEXTS.with(1, "It is a habit.")), directory);
  expect((await showNewRounds()).code).toBe(2);
});
