import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createMessage,
  createUuid,
  T0,
  toVersion3Export,
} from "../support/deepseek.ts";
import { createDirectoryWith, listFiles, readChatFiles, readFiles, readSingleChatFile } from "../support/files.ts";
import { cloneRepository, commitAll, runGit } from "../support/git.ts";
import format1Files from "./format1.json";

const createChat = (roundCount, getText = (index) => `text${index + 1}`) =>
  createHistory(createBranch(Array.from({ length: 2 * roundCount }, (_, index) => getText(index))), {
    updated_at: T0 + roundCount,
  });

async function createArchive(chats, flags) {
  const archive = createTestArchive();
  await archive.import(chats, flags);
  return archive;
}

function cloneArchive(archive, options) {
  const clone = createTestArchive();
  cloneRepository(archive.directory, clone.directory, options);
  return clone;
}

async function runJson(archive, args) {
  const result = await archive.run([...args, "--json"]);
  expect(result.code, result.stderr).toBe(0);
  return result.json();
}

test.each(["md", "html", "json"])("a CRLF clone in %s lists, searches and indexes every note", async (format) => {
  const code = "Try:\n\n```js\nif (a < b && c) retry();\n```";
  const chats = [
    ...createHistories(2),
    createHistory(createBranch(["连接池?", code]), { id: createUuid(2), title: "R&D <2>", pinned: true }),
  ];
  const archive = await createArchive(chats, ["--format", format]);
  const clone = cloneArchive(archive, { crlf: true });
  const readAll = async (target) => ({
    chats: await runJson(target, ["list", "--from", target.directory]),
    hits: (await runJson(target, ["search", "连接池", "a < b && c"])).map((hit) => ({
      ...hit,
      note: hit.note.replace(target.directory, ""),
    })),
  });
  const expected = await readAll(archive);
  expect(expected.hits).toHaveLength(1);
  expect(await readAll(clone)).toEqual(expected);
  expect((await clone.run(["show", "R&D", "--from", clone.directory])).stdout).toContain(code);
  expect(existsSync(join(clone.directory, ".dsweb"))).toBe(false);

  expect(await clone.import(chats[0])).toMatchObject({ code: 0, stderr: "" });
  expect(runGit(clone.directory, "status", "--porcelain")).toBe("");
  expect(await readAll(clone)).toEqual(expected);

  const added = createHistory(createBranch(["q", "a"]), { id: createUuid(3), title: "Added" });
  await Promise.all([archive.import(added), clone.import(added)]);
  const readIndex = ({ directory }) =>
    readFileSync(join(directory, format === "html" ? "index.html" : "index.md"), "utf8");
  expect(readIndex(clone)).toBe(readIndex(archive));
});

test("notes, newer rounds and options that arrive by git pull are used at once", async () => {
  const archive = await createArchive(createChat(1));
  const clone = cloneArchive(archive);
  await clone.import(createChat(1));
  await archive.import([createChat(2), createHistories(2)[1]], ["--no-thinking"]);
  commitAll(archive.directory);
  runGit(clone.directory, "pull");
  const expectPulledText = async () => {
    expect(await runJson(clone, ["search", "text4"])).toMatchObject([{ id: createUuid(0), round: 2 }]);
    expect(await runJson(clone, ["search", "answer"])).toMatchObject([{ id: createUuid(1) }]);
    expect((await clone.run(["show", createUuid(0), "--from", clone.directory])).stdout).toContain("text4");
  };
  await expectPulledText();
  const reply = [
    { type: "THINK", content: "musing" },
    { type: "RESPONSE", content: "a" },
  ];
  await clone.import(createHistory(createBranch(["q", reply]), { id: createUuid(2) }));
  await expectPulledText();
  expect(Object.values(readChatFiles(clone.directory)).join()).not.toContain("musing");

  appendFileSync(join(clone.directory, ".archive-options.json"), "<<<<<<< HEAD\n");
  expect(await clone.import(createChat(3))).toMatchObject({ code: 2, stderr: expect.stringContaining("conflict") });
});

test("an older export writes no second note beside an edited one in a clone", async () => {
  const clone = cloneArchive(await createArchive(createChat(2)));
  const [name] = Object.keys(readChatFiles(clone.directory));
  appendFileSync(join(clone.directory, name), "my remark\n");
  expect((await clone.import(createChat(1))).stderr).toContain("is newer");
  await clone.import(createChat(2));
  expect(readSingleChatFile(clone.directory).text).toMatch(/text4.*my remark/s);
  await clone.import(createChat(3));
  expect(
    Object.values(readChatFiles(clone.directory)).sort((a, b) => a.includes("text6") - b.includes("text6")),
  ).toEqual([expect.stringContaining("my remark"), expect.stringContaining("text6")]);
});

test("a change of format that arrives by git pull is no deletion", async () => {
  const archive = await createArchive(createChat(1), ["--format", "html"]);
  const clone = cloneArchive(archive);
  await clone.import(createChat(1));
  await archive.import(createChat(1), ["--format", "md"]);
  commitAll(archive.directory);
  runGit(clone.directory, "pull");
  expect((await clone.import(createChat(2))).json()).toMatchObject({ written: 1, deleted: 0 });
  expect(listFiles(clone.directory).filter((path) => path.endsWith(".html"))).toEqual([]);
  expect(readSingleChatFile(clone.directory).text).toContain("text4");
});

test("the options of one chat travel, in a file that names no chat", async () => {
  const createRegeneratedChat = (count) =>
    createHistory([
      createMessage(1, null, "USER", "q"),
      ...[2, 3, 4].slice(0, count).map((id) => createMessage(id, 1, "ASSISTANT", `take${id}`)),
    ]);
  const archive = await createArchive(createRegeneratedChat(1));
  await archive.run(["export", "A chat", "--branches", "--from", writeTempFile("chat.json", createRegeneratedChat(1))]);
  const clone = cloneArchive(archive);
  await clone.import(createRegeneratedChat(3));
  expect(readSingleChatFile(clone.directory).text).toContain("take2");
  expect(JSON.parse(readFileSync(join(clone.directory, ".archive-options.json"), "utf8"))).toEqual({
    formats: ["md"],
    thinking: true,
    branches: false,
    chatOptions: { cd0c4d7b4d745ed0: { formats: [], branches: true } },
  });
});

test.each([
  ["a unique name", [{ file_name: "shot.png" }], 1],
  ["one name and two sizes", [1, 2].map((size) => ({ file_name: "shot.png", file_size: size })), 1],
  ["one name and no sizes", [{ file_name: "shot.png" }, { file_name: "shot.png" }], 2],
])("a clone keeps its links to images with %s", async (_, files, expectedNoteCount) => {
  const createChatWithUploads = (uploads, ...later) =>
    createHistory(
      createBranch([
        [
          { type: "FILE", files: uploads },
          { type: "REQUEST", content: "q" },
        ],
        "a",
        ...later,
      ]),
      {
        updated_at: T0 + later.length,
      },
    );
  const uploads = files.map((file, index) => ({ ...file, export_path: `files/${index}.png` }));
  const archive = createTestArchive();
  await archive.importFile(
    createDirectoryWith({
      "files/0.png": "x",
      "files/1.png": "xx",
      "chat_sessions/a.json": toVersion3Export(createChatWithUploads(uploads)),
    }),
  );
  const listImages = (text) => text.match(/!\[shot.png\]\(attachments.*/g);
  const { name, text } = readSingleChatFile(archive.directory);
  expect(listImages(text)).toHaveLength(files.length);
  const clone = cloneArchive(archive);
  await clone.import(createChatWithUploads(files, "q2", "a2"));
  const notes = readChatFiles(clone.directory);
  expect(listImages(notes[name])).toEqual(listImages(text));
  expect(Object.keys(notes)).toHaveLength(expectedNoteCount);
  expect(Object.values(notes).join()).toContain("a2");
});

test.each([
  ["html", undefined],
  ["json", () => "go on"],
])("--format md keeps a note in %s until the raw copies have all its rounds", async (format, getText) => {
  const clone = cloneArchive(await createArchive(createChat(3, getText), ["--format", format]));
  const { text } = readSingleChatFile(clone.directory, format);
  await clone.import(createChat(1, getText));
  expect((await clone.import(createChat(1, getText), ["--format", "md"])).stderr).toContain("was not removed");
  expect(readSingleChatFile(clone.directory, format).text).toBe(text);
  expect((await clone.run(["show", "--from", clone.directory])).stdout).toContain("Round 3");
  await clone.import(createChat(3, getText), ["--format", "md"]);
  expect(readChatFiles(clone.directory, format)).toEqual({});
});

test("a transcript that has grown updates its note in a clone", async () => {
  const prefix = "User: How do I rotate the logs of this service?\n\nAssistant: Use logrotate with a weekly rule.\n\n";
  const archive = createTestArchive();
  await archive.importFile(writeTempFile("chat.txt", prefix));
  const clone = cloneArchive(archive);
  await clone.importFile(writeTempFile("chat.txt", `${prefix}User: And compress them?\n\nAssistant: Add compress.\n`));
  expect(readSingleChatFile(clone.directory).text).toContain("Add compress.");
});

test("an edited index of format 1 is kept, and a current one is written beside it", async () => {
  const archive = createTestArchive();
  for (const [path, text] of Object.entries(format1Files)) writeTempFile(path, text, archive.directory);
  appendFileSync(join(archive.directory, "index.md"), "My list\n");
  await archive.import(createHistory(createBranch(["q", "a"]), { id: createUuid(7), title: "Added" }));
  expect(readFiles(archive.directory)).toMatchObject({
    "index.md": `${format1Files["index.md"]}My list\n`,
    "index 2.md": expect.stringContaining("Added"),
  });
});

test("a note that is deleted in a clone leaves the list and the index, and stays deleted", async () => {
  const clone = cloneArchive(await createArchive(createHistories(3)));
  await clone.import(createHistories(1));
  rmSync(join(clone.directory, Object.keys(readChatFiles(clone.directory))[1]));
  expect(await runJson(clone, ["list", "--from", clone.directory])).toHaveLength(2);
  expect((await clone.import(createHistories(2))).json()).toMatchObject({ deleted: 1 });
  expect(readFileSync(join(clone.directory, "index.md"), "utf8")).toContain("2 chats");
});

test("a moved note is followed whatever its title, and an added link is an edit", async () => {
  const titles = ["Index lock conflict in MySQL", "Dropbox (conflicted copy)", "Commit (deadbeef) 冲突"];
  const createChats = (...later) =>
    titles.map((title, index) =>
      createHistory(createBranch(["q", "See [the design].", ...later]), {
        id: createUuid(index),
        title,
        updated_at: T0 + later.length,
      }),
    );
  const archive = await createArchive(createChats());
  writeTempFile("moved/.keep", "", archive.directory);
  const names = Object.keys(readChatFiles(archive.directory));
  for (const name of names) renameSync(join(archive.directory, name), join(archive.directory, "moved", name));
  const editedPath = join(archive.directory, "moved", names[0]);
  const editedText = readFileSync(editedPath, "utf8").replace("[the design]", "[the design](Design.md)");
  writeFileSync(editedPath, editedText);
  expect((await archive.import(createChats("q2", "a2"))).json()).toMatchObject({ written: 3, deleted: 0 });
  expect(readFileSync(editedPath, "utf8")).toBe(editedText);
  expect(Object.keys(readFiles(archive.directory, (path) => /^moved.*md$/.test(path)))).toHaveLength(4);
});
