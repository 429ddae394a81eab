import { appendFileSync, copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, T0 } from "../support/deepseek.ts";
import { listFiles, readChatFiles, readFiles, readSingleChatFile } from "../support/files.ts";

const createChatVersion = (n) =>
  createHistory(createBranch(Array.from({ length: 2 * n }, (_, index) => `text ${index + 1}`)), { updated_at: T0 + n });
let archive;
let note;
const toArchivePath = (path) => join(archive.directory, path);
beforeEach(async () => {
  archive = createTestArchive();
  await archive.import(createChatVersion(1));
  note = readSingleChatFile(archive.directory);
});

describe.each([
  ["with its manifest", () => {}],
  ["after the manifest is lost", () => rmSync(toArchivePath(".dsweb/manifest.json"))],
  [
    "after the manifest is damaged",
    () => writeFileSync(toArchivePath(".dsweb/manifest.json"), '{"version":1,"chats":[{"key":7},'),
  ],
])("%s", (_, corruptManifest) => {
  test("an unchanged chat is not written again, edited or not", async () => {
    appendFileSync(note.path, "my remark\n");
    corruptManifest();
    expect((await archive.import(createChatVersion(1))).json()).toMatchObject({ written: 0, unchanged: 1 });
    expect(readSingleChatFile(archive.directory).text).toBe(`${note.text}my remark\n`);
  });

  test("an edited note and the chat's new versions both survive", async () => {
    const userContent = `\ufeff${note.text.replace("text 1", "my words").replaceAll("\n", "\r\n")}`;
    writeFileSync(note.path, userContent);
    corruptManifest();
    expect((await archive.import(createChatVersion(2))).stderr).toContain("Your edits");
    corruptManifest();
    await archive.import(createChatVersion(3));
    const { [note.name]: kept, ...others } = readChatFiles(archive.directory);
    expect(kept).toBe(userContent);
    expect(Object.values(others)).toEqual([expect.stringContaining("text 6")]);
  });

  test("a note that was moved and renamed is followed", async () => {
    mkdirSync(toArchivePath("projects/2026"), { recursive: true });
    renameSync(note.path, toArchivePath("projects/2026/mine.md"));
    corruptManifest();
    await archive.import({
      ...createChatVersion(2),
      chat_session: { ...createChatVersion(2).chat_session, title: "Renamed" },
    });
    expect(readSingleChatFile(archive.directory)).toMatchObject({
      name: "projects/2026/mine.md",
      text: expect.stringContaining("text 4"),
    });
    expect(readFileSync(toArchivePath("index.md"), "utf8")).toContain("(projects/2026/mine.md)");
  });

  test("a note that a crash left empty is written from the raw copy", async () => {
    writeFileSync(note.path, "");
    corruptManifest();
    await archive.importFile(archive.directory);
    expect(readSingleChatFile(archive.directory)).toEqual(note);
  });
});

test("a deleted note stays away, in any format, until its chat is exported by name", async () => {
  rmSync(note.path);
  await archive.import(createChatVersion(2));
  await archive.import(createChatVersion(2), ["--format", "json"]);
  expect(listFiles(archive.directory).filter((path) => !path.startsWith("."))).toEqual(["index.md"]);
  expect((await archive.run(["show", "--from", archive.directory])).stdout).toContain("text 4");

  await archive.run(["export", "a chat", "--from", writeTempFile("chat.json", createChatVersion(2))]);
  expect(readSingleChatFile(archive.directory).text).toContain("text 4");
});

test("the user's own files are never overwritten, whatever their names", async () => {
  copyFileSync(note.path, toArchivePath("A copy.md"));
  writeFileSync(note.path, "all mine");
  appendFileSync(toArchivePath("index.md"), "my list");
  const userContent = readFiles(archive.directory, (path) => path === note.name || path === "index.md");
  await archive.import({
    ...createChatVersion(2),
    chat_session: { ...createChatVersion(2).chat_session, title: "Renamed" },
  });
  expect(readFiles(archive.directory)).toMatchObject(userContent);
  expect(Object.values(readChatFiles(archive.directory)).filter((text) => text.includes("text 4"))).toHaveLength(1);
});

test("with the state directory gone, an older import does not roll a note back, and a newer one updates it", async () => {
  await archive.import(createChatVersion(2));
  rmSync(toArchivePath(".dsweb"), { recursive: true });
  await archive.import(createChatVersion(1));
  expect(readSingleChatFile(archive.directory).text).toContain("text 4");
  await archive.import(createChatVersion(3));
  expect(readSingleChatFile(archive.directory).text).toContain("text 6");
});

test("a damaged raw copy is reported, loses no note, and is repaired by the next import", async () => {
  const raw = toArchivePath(listFiles(archive.directory).find((path) => path.includes("/raw/")));
  writeFileSync(raw, readFileSync(raw, "utf8").replace("text 2", "text X"));
  expect(await archive.run(["show", "--from", archive.directory])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("damaged"),
  });
  await archive.import(createChatVersion(1));
  expect(readSingleChatFile(archive.directory)).toEqual(note);
  expect((await archive.run(["show", "--from", archive.directory])).stdout).toContain("text 2");
});

test.each(["manifest", "settings"])("an archive whose %s is of a newer format is refused untouched", async (name) => {
  const path = toArchivePath(`.dsweb/${name}.json`);
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), version: 3 }));
  const before = readFiles(archive.directory);
  for (const result of [
    await archive.import(createChatVersion(2)),
    await archive.run(["search", "text"]),
    await archive.run(["list", "--from", archive.directory]),
  ]) {
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("newer format") });
  }
  expect(readFiles(archive.directory)).toEqual(before);
});

test("a copy that the user made of a note stays theirs when they edit the original", async () => {
  copyFileSync(note.path, toArchivePath("A snapshot.md"));
  appendFileSync(note.path, "my remark\n");
  await archive.import(createChatVersion(2));
  expect(readChatFiles(archive.directory)).toEqual({
    "A snapshot.md": note.text,
    [note.name]: `${note.text}my remark\n`,
    [note.name.replace(".md", " 2.md")]: expect.stringContaining("text 4"),
  });
});

test("a note that a power failure filled with zeros is written again", async () => {
  writeFileSync(note.path, Buffer.alloc(note.text.length));
  await archive.import(createChatVersion(1));
  expect(readSingleChatFile(archive.directory)).toEqual(note);
});

test.each([".dsweb", ".dsweb/raw"])(
  "once %s is lost, a copy with less text does not replace the note",
  async (lost) => {
    rmSync(toArchivePath(lost), { recursive: true });
    await archive.import(createHistory(createBranch(["text 1", []]), { updated_at: T0 + 5 }));
    expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(2);
    expect(readChatFiles(archive.directory)[note.name]).toBe(note.text);
  },
);

test("a lost raw copy is reported, and the other chats are still found", async () => {
  rmSync(toArchivePath(".dsweb/raw"), { recursive: true });
  expect((await archive.import(createHistory(createBranch(["q", "other"]), { id: "second" }))).stderr).toContain(
    "lost or damaged",
  );
  expect(await archive.run(["search", "other"])).toMatchObject({ code: 5, stdout: expect.stringContaining("second") });
});

test("damaged settings take no format away", async () => {
  await archive.import(createChatVersion(1), ["--format", "json"]);
  writeFileSync(toArchivePath(".dsweb/settings.json"), "{");
  await archive.import(createChatVersion(2));
  expect(readSingleChatFile(archive.directory, "json").text).toContain("text 4");
});

test("with no manifest, a note is distinguished from the user's backup of it by its path", async () => {
  mkdirSync(toArchivePath("A backup"));
  copyFileSync(note.path, toArchivePath(`A backup/${note.name}`));
  rmSync(toArchivePath(".dsweb/manifest.json"));
  await archive.import(createChatVersion(2));
  expect(readChatFiles(archive.directory)).toEqual({
    [`A backup/${note.name}`]: note.text,
    [note.name]: expect.stringContaining("text 4"),
  });
});
