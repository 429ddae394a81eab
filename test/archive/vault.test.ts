// The archive as people keep it: in Obsidian, in git and under a sync client.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { dump, load } from "js-yaml";
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createMessage,
  createUuid,
  T0,
  toVersion3Export,
} from "../support/deepseek.ts";
import { listFiles, readChatFiles, readFiles, readSingleChatFile } from "../support/files.ts";

const FRONT_MATTER = /^---\n(.*?\n)---\n/s;
const parseProperties = (text) => load(FRONT_MATTER.exec(text)[1]);
const createChatVersion = (n, title = "A chat") =>
  createHistory(createBranch(Array.from({ length: 2 * n }, (_, index) => `text ${index + 1}`)), {
    updated_at: T0 + n,
    title,
  });

async function createArchive(chats) {
  const archive = createTestArchive();
  await archive.import(chats);
  return archive;
}

/** Rewrites the whole front matter in another YAML style, as Obsidian does. */
function setProperties({ path, text }, added) {
  writeFileSync(
    path,
    text.replace(FRONT_MATTER, () => `---\n${dump({ ...parseProperties(text), ...added })}---\n`),
  );
}

test("a note with the user's properties stays the one current note, and its old name becomes an alias", async () => {
  const archive = await createArchive(createChatVersion(1));
  const old = readSingleChatFile(archive.directory);
  const userContent = { tags: ["tides", "物理"], rating: 5, remark: "one\n\ntwo\n", pinned: true };
  setProperties(old, { ...userContent, aliases: "My name" });
  await archive.import(createChatVersion(2));
  await archive.import(createChatVersion(3, "Renamed"));
  const { name, text } = readSingleChatFile(archive.directory);
  expect([name, text]).toEqual([expect.stringMatching(/^Renamed/), expect.stringContaining("text 6")]);
  expect(parseProperties(text)).toMatchObject({
    ...userContent,
    title: "Renamed",
    aliases: ["My name", old.name.slice(0, -3)],
  });
});

test("a title that the user set, a comment, and properties above the index are kept", async () => {
  const archive = await createArchive(createChatVersion(1));
  const { path, text } = readSingleChatFile(archive.directory);
  writeFileSync(path, text.replace(/^title: .*/m, "title: Mine\n# my comment"));
  const index = join(archive.directory, "index.md");
  writeFileSync(index, `---\ntags: [chats]\n---\n${readFileSync(index, "utf8")}`);
  await archive.import([
    createChatVersion(2),
    createHistory(createBranch(["q", "a"]), { id: createUuid(1), title: "Another" }),
  ]);
  expect(readFileSync(path, "utf8")).toMatch(/title: Mine\n# my comment\n.*text 4/s);
  expect(readFileSync(index, "utf8")).toMatch(/^---\ntags: \[chats\]\n---\n.*Another/s);
});

test.each([
  ["with", () => true],
  ["without", (path) => !path.includes(".dsweb")],
])("a clone with other line ends and another time zone, %s the state directory, forks no note", async (_, filter) => {
  const createInput = (n) => JSON.stringify([createChatVersion(n), ...createHistories(3).slice(1)], null, 2);
  const [archive, clone] = [await createArchive(createInput(1)), createTestArchive()];
  cpSync(archive.directory, clone.directory, { recursive: true, filter });
  for (const [path, text] of Object.entries(readFiles(clone.directory, (path) => /\.(md|json)$/.test(path))))
    writeFileSync(join(clone.directory, path), text.replaceAll("\n", "\r\n"));
  expect(await clone.import(createInput(2), [], { TZ: "Asia/Shanghai" })).toMatchObject({ code: 0, stderr: "" });
  const listVisibleFiles = (directory) => listFiles(directory).filter((path) => !path.startsWith("."));
  expect(listVisibleFiles(clone.directory)).toEqual(listVisibleFiles(archive.directory));
  expect(Object.values(readChatFiles(clone.directory)).join()).toContain("text 4");
});

test("an older note that git brings back is brought up to date", async () => {
  const archive = await createArchive(createChatVersion(1));
  const old = readSingleChatFile(archive.directory);
  await archive.import(createChatVersion(2));
  const current = readSingleChatFile(archive.directory);
  writeFileSync(old.path, old.text);
  expect((await archive.import(createChatVersion(2))).json()).toMatchObject({ written: 1 });
  expect(readSingleChatFile(archive.directory)).toEqual(current);
});

test("with only the state directory restored all notes are written, and otherwise the deleted ones are counted", async () => {
  const archive = await createArchive(createHistories(3));
  const notes = readChatFiles(archive.directory);
  for (const name of [...Object.keys(notes), "index.md"]) rmSync(join(archive.directory, name));
  expect((await archive.import(createHistories(3))).json()).toMatchObject({ written: 3, deleted: 0 });
  expect(readChatFiles(archive.directory)).toEqual(notes);
  rmSync(join(archive.directory, Object.keys(notes)[0]));
  expect((await archive.run(["export", "--all", "--from", archive.directory])).stdout).toContain(
    "1 note that you deleted",
  );
});

test("a sync client's conflict copy is left alone, and never taken for the note", async () => {
  const archive = await createArchive(createChatVersion(1));
  const { path, name, text } = readSingleChatFile(archive.directory);
  const conflict = name.replace(".md", " (conflicted copy 2027-01-01).md");
  writeTempFile(conflict, text, archive.directory);
  renameSync(path, join(archive.directory, "Mine.md"));
  rmSync(join(archive.directory, ".dsweb/manifest.json"));
  await archive.import(createChatVersion(2));
  expect(readChatFiles(archive.directory)).toEqual({ [conflict]: text, "Mine.md": expect.stringContaining("text 4") });
});

test("a note is followed into a linked directory, also where links form a cycle", async () => {
  const [archive, externalDirectory] = [await createArchive(createChatVersion(1)), createTempDirectory()];
  const { path, text } = readSingleChatFile(archive.directory);
  symlinkSync(externalDirectory, join(archive.directory, "linked"), "junction");
  symlinkSync(archive.directory, join(externalDirectory, "back"), "junction");
  const moved = writeTempFile("mine.md", text, externalDirectory);
  rmSync(path);
  expect((await archive.import(createChatVersion(2))).json()).toMatchObject({ written: 1, deleted: 0 });
  expect(readFileSync(moved, "utf8")).toContain("text 4");
  expect(readFileSync(join(archive.directory, "index.md"), "utf8")).toContain("(linked/mine.md)");
});

test("a change of options makes no second file beside an edited note", async () => {
  const archive = await createArchive(createChatVersion(1));
  appendFileSync(readSingleChatFile(archive.directory).path, "my remark\n");
  await archive.import(createChatVersion(1), ["--branches"]);
  expect(readSingleChatFile(archive.directory).text).toMatch(/my remark\n$/);
});

test("a raw copy that cannot be opened fails its chat alone", async () => {
  const archive = await createArchive(createHistories(3));
  const [raw] = Object.entries(readFiles(archive.directory)).find(
    ([path, text]) => path.includes("/raw/") && text.includes(createUuid(1)),
  );
  rmSync(join(archive.directory, raw));
  mkdirSync(join(archive.directory, raw));
  const result = await archive.import(createHistories(4));
  expect([result.code, result.json()]).toMatchObject([
    5,
    { written: 1, unchanged: 2, failed: [{ id: createUuid(1) }] },
  ]);
});

const KEY = `sk-${"4f9a1c7e".repeat(4)}`;

test("inside a git work tree one line counts the notes with secrets, and no file name ever has one", async () => {
  const chats = [
    createHistory(createBranch(["q", "a"]), { title: `Why is ${KEY} refused` }),
    createHistory(createBranch([`key: ${KEY}`, "a"]), { id: createUuid(1) }),
    createHistories(3)[2],
  ];
  const archive = createTestArchive();
  expect((await archive.import(chats)).stderr).toBe("");
  expect(listFiles(archive.directory).join()).not.toContain(KEY.slice(3, 15));
  mkdirSync(join(archive.directory, "../.git"));
  expect((await archive.import(chats)).stderr).toMatch(/^2 notes hold secrets.*git.*\n$/);
});

test("the count of notes with secrets follows the options, and a link into a work tree", async () => {
  const questions = [
    createMessage(1, null, "USER", `key: ${KEY}`),
    createMessage(2, null, "USER", "The same, without my key"),
  ];
  const chat = createHistory([...questions, createMessage(3, 2, "ASSISTANT", "a")]);
  const [archive, workTree] = [createTestArchive(), createTempDirectory()];
  for (const name of [".git", "chats"]) mkdirSync(join(workTree, name));
  symlinkSync(join(workTree, "chats"), archive.directory, "junction");
  expect((await archive.import(chat)).stderr).toBe("");
  expect((await archive.import(chat, ["--branches"])).stderr).toMatch(/^1 note holds secrets/);
  expect((await archive.import(chat, ["--no-branches"])).stderr).toBe("");
});

test("links that Obsidian corrects after a move are no edit of the index or of a note", async () => {
  const upload = { type: "FILE", files: [{ file_name: "plan.png", export_path: "files/plan.png" }] };
  const createExport = (...more) => {
    const texts = [[upload, { type: "REQUEST", content: "q" }], "a", ...more];
    const directory = createTempDirectory();
    writeTempFile("files/plan.png", "image", directory);
    writeTempFile(
      "chat_sessions/a.json",
      toVersion3Export(createHistory(createBranch(texts), { updated_at: T0 + texts.length })),
      directory,
    );
    return directory;
  };
  const archive = createTestArchive();
  await archive.importFile(createExport());
  const { path, text } = readSingleChatFile(archive.directory);
  expect(text).toContain("attachments/");
  rmSync(path);
  const moved = writeTempFile(
    "work/Plan (old).md",
    text.replace(/\]\(<?attachments\/\w+\//, (link) => link.replace(/att.*/, "")),
    archive.directory,
  );
  const index = join(archive.directory, "index.md");
  writeFileSync(index, readFileSync(index, "utf8").replace(/\]\(.*\)/, "](work/Plan%20(old).md)"));

  expect((await archive.importFile(createExport("q2", "a2"))).stderr).toBe("");
  expect(readFileSync(moved, "utf8")).toMatch(/\.\.\/attachments.*a2/s);
  expect(listFiles(archive.directory).filter((name) => name.endsWith(".md"))).toEqual([
    "index.md",
    "work/Plan (old).md",
  ]);
});

test("a property may hold any character that YAML allows", async () => {
  const archive = await createArchive(createChatVersion(1));
  const { path, text } = readSingleChatFile(archive.directory);
  const userContent = "remark: one\u2028title: two\n";
  writeFileSync(path, text.replace("\n---\n", `\n${userContent}---\n`));
  await archive.import(createChatVersion(2));
  expect(readSingleChatFile(archive.directory).text).toMatch(new RegExp(`${userContent}.*text 4`, "s"));
});

test("a chat is named by its note's hash, file name or path, also once the note is moved", async () => {
  const archive = await createArchive(createHistories(3));
  const name = Object.keys(readChatFiles(archive.directory))[1];
  const showChat = async (query) => (await archive.run(["show", query, "--from", archive.directory])).stdout;
  for (const query of [name, /\((\w+)\)/.exec(name)[1]]) expect(await showChat(query)).toContain("answer 1");
  mkdirSync(join(archive.directory, "work"));
  renameSync(join(archive.directory, name), join(archive.directory, "work/plan.md"));
  for (const query of ["plan.md", join(archive.directory, "work/plan.md")])
    expect(await showChat(query)).toContain("answer 1");
});

test("with the state directory lost, a page whose chat went on is replaced, and one that has more is kept", async () => {
  const archive = createTestArchive();
  const importAfterLoss = (chat) => {
    rmSync(join(archive.directory, ".dsweb"), { recursive: true, force: true });
    return archive.import(chat, ["--format", "html"]);
  };
  await importAfterLoss(createChatVersion(1));
  await importAfterLoss(createChatVersion(2));
  const page = readSingleChatFile(archive.directory, "html");
  await importAfterLoss(createHistory(createBranch(["text 1", "something else"]), { updated_at: T0 + 9 }));
  expect(Object.values(readChatFiles(archive.directory, "html"))).toEqual([
    expect.stringContaining("something else"),
    page.text,
  ]);
});
