import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, T0 } from "../support/deepseek.ts";
import { readChatFiles, readFiles, readSingleChatFile } from "../support/files.ts";
import { cloneRepository } from "../support/git.ts";
// An archive as version 0.2.0 wrote it, without its search cache and index.html. Never regenerate it.
// "Tides" was exported with --no-thinking, and "Kettles" also with --format html.
import files from "./format2.json";

function createArchive(isIncluded = (_path) => true) {
  const archive = createTestArchive();
  for (const [path, text] of Object.entries(files)) if (isIncluded(path)) writeTempFile(path, text, archive.directory);
  return archive;
}

const findNote = (archive, title) =>
  Object.entries(readChatFiles(archive.directory)).find(([name]) => name.startsWith(title));
const createChat = (index, title, contents) =>
  createHistory(createBranch(contents), { id: createUuid(index), title, updated_at: T0 + 1e5 });
const createReasoningFragments = (reasoning, answer) => [
  { type: "THINK", content: reasoning },
  { type: "RESPONSE", content: answer },
];

test("format 2 is read without changes, and its next export re-renders the notes", async () => {
  const archive = createArchive();
  const listed = await archive.run(["list", "--json", "--from", archive.directory]);
  expect(
    listed
      .json()
      .map(({ title }) => title)
      .sort(),
  ).toEqual(["Gasket", "Kettles", "Tides"]);
  expect((await archive.run(["search", "--json", "musing"])).json()).toMatchObject([{ title: "Tides" }]);
  expect(readFiles(archive.directory)).toEqual(files);

  expect(await archive.importFile(archive.directory)).toMatchObject({ code: 0, stderr: "" });
  expect(readSingleChatFile(archive.directory, "html").text).toContain('<meta name="dsweb-chat"');
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(3);
  expect(findNote(archive, "Gasket")[1]).toContain("![shot.png](attachments/");
  expect(findNote(archive, "Tides")[1]).not.toContain("musing");
  const listInputs = (manifest) => JSON.parse(manifest).chats.map(({ notes }) => notes.md.inputs);
  const oldInputs = listInputs(files[".dsweb/manifest.json"]);
  for (const inputs of listInputs(readFileSync(join(archive.directory, ".dsweb/manifest.json"), "utf8")))
    expect(oldInputs).not.toContain(inputs);
});

test.each([
  ["an added link", "[the design]", "[the design](Design.md)", 4],
  ["a changed link target", "docs/Manual.md", "docs/Other.md", 4],
  ["a link that Obsidian corrected", "docs/Manual.md", "../manuals/Manual.md", 3],
])("%s is detected under a signature of format 2", async (_, original, replacement, expectedCount) => {
  const archive = createArchive();
  const [name, text] = findNote(archive, "Gasket");
  writeFileSync(join(archive.directory, name), text.replace(original, replacement));
  const answer = "A gasket. See [the manual](docs/Manual.md) and [the design].";
  await archive.import(createChat(1, "Gasket", ["What is this?", answer, "Thanks", "Welcome"]));
  const notes = readChatFiles(archive.directory);
  expect(Object.keys(notes)).toHaveLength(expectedCount);
  expect(notes[name]).toContain(expectedCount === 4 ? replacement : "Welcome");
});

test("a clone with no options file adds reasoning only to notes that have some, and says so", async () => {
  const clone = createTestArchive();
  cloneRepository(createArchive().directory, clone.directory, { crlf: true });
  expect((await clone.run(["search", "--json", "潮汐"])).json()).toMatchObject([{ title: "Tides" }]);
  const chats = [
    createChat(0, "Kettles", [
      "Why do kettles sing?",
      createReasoningFragments("Consider cavitation.", "Bubbles collapse."),
      "q",
      "a",
    ]),
    createChat(2, "Tides", ["为什么有潮汐？", createReasoningFragments("Private musing.", "月球的引力。"), "q", "a"]),
    createChat(3, "New", ["q", createReasoningFragments("Another musing.", "a")]),
  ];
  expect((await clone.import(chats)).stderr).toMatch(/^This archive has no saved options.*\n$/);
  expect(Object.keys(readChatFiles(clone.directory))).toHaveLength(4);
  expect(findNote(clone, "Kettles")[1]).toMatch(/cavitation.*Round 2/s);
  expect(Object.values(readChatFiles(clone.directory)).join()).not.toContain("musing");
  expect(readFiles(clone.directory)).not.toHaveProperty([".archive-options.json"]);

  expect((await clone.import(chats, ["--thinking"])).stderr).toBe("");
  expect(findNote(clone, "Tides")[1]).toContain("musing");
  expect(readFiles(clone.directory)).toHaveProperty([".archive-options.json"]);
});

test("a page of format 2 with no raw copy is found under its chat's id and site", async () => {
  const archive = createArchive((path) => path.endsWith(".html") || path === "index.md");
  expect((await archive.run(["search", "--json", "cavitation"])).json()).toMatchObject([
    { id: createUuid(0), site: "deepseek", title: "Kettles", round: 1 },
  ]);
});
