import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createMessage,
  createUuid,
  toMappingExport,
  toVersion3Export,
} from "../support/deepseek.ts";
import { getWriteTimes, listFiles, readChatFiles, readFiles, readSingleChatFile } from "../support/files.ts";

const parseFrontMatter = (note) => load(/^---\n(.*?)\n---\n/s.exec(note)[1]);
const createTitledChats = (titles) =>
  titles.map((title, n) => createHistory(createBranch(["q", "a"]), { id: createUuid(n), title }));

test("any title gives a file of its own inside the archive, with a name that every system accepts", async () => {
  const titles = [
    "a/b: c?",
    "CON",
    "end. ",
    "../x",
    "",
    "长".repeat(120),
    "🙂".repeat(99),
    "nul.txt",
    ".hidden",
    "Same",
    "same",
    "Same",
  ];
  const archive = createTestArchive();
  await archive.import(createTitledChats(titles));
  const names = Object.keys(readChatFiles(archive.directory));
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(titles.length);
  for (const name of names) {
    expect(name).not.toMatch(/[<>:"/\\|?*\ufffd]|^(con|nul)(\.|$)|^[. ]/i);
    expect(Buffer.byteLength(name)).toBeLessThan(150);
  }
});

test("front matter reads back as the text that it was given", async () => {
  const titles = [
    "no",
    "1e3",
    "2026-01-01",
    'a: "b" #c',
    "--- x",
    "[x](y) \\ {z}",
    "dsweb_stamp: 0123456789abcdef-1-01234567",
    "\ufffe",
  ];
  const archive = createTestArchive();
  await archive.import(createTitledChats(titles));
  const read = Object.values(readChatFiles(archive.directory)).map(parseFrontMatter);
  expect(read.map(({ id, title }) => [id, title]).sort()).toEqual(
    titles.map((title, n) => [createUuid(n), title]).sort(),
  );
  expect(read[0].url).toBe(`https://chat.deepseek.com/a/chat/s/${read[0].id}`);
});

test("times are local, with their offset, and another zone rewrites nothing", async () => {
  const instant = Date.parse("2026-03-01T01:30:00+08:00") / 1000;
  const createChat = (n) =>
    createHistory([createMessage(1, null, "USER", "q", { inserted_at: instant })], {
      id: createUuid(n),
      updated_at: instant,
    });
  const input = [createChat(0), toMappingExport(createChat(1)), toVersion3Export(createChat(2))];
  const archive = createTestArchive();
  await archive.import(input, [], { TZ: "America/Los_Angeles" });
  const notes = Object.values(readChatFiles(archive.directory));
  expect(
    notes.filter((note) => /updated: 2026-02-28T09:30:00-08:00.*2026-02-28 09:30 -08:00/s.test(note)),
  ).toHaveLength(3);

  const before = getWriteTimes(archive.directory);
  await archive.import(input, [], { TZ: "Asia/Shanghai" });
  expect(getWriteTimes(archive.directory)).toEqual(before);
});

test("an unfamiliar message gets a placeholder and one warning, and no chat is lost", async () => {
  const unknownMessages = createBranch([
    "q",
    [{ type: "HOLOGRAM" }, { type: "RESPONSE", content: "still here" }],
    "q",
    [{ type: "HOLOGRAM" }],
  ]);
  const archive = createTestArchive();
  const result = await archive.import([
    ...createHistories(2),
    createHistory(unknownMessages, { id: createUuid(5), title: null, colour: "new" }),
  ]);
  expect([result.code, result.json().written, result.stderr.match(/HOLOGRAM/g).length]).toEqual([0, 3, 1]);
  expect(Object.values(readChatFiles(archive.directory)).join()).toMatch(
    /# Untitled chat.*unknown type HOLOGRAM.*still here/s,
  );
});

const edited = createHistory([
  ...createBranch(["start", "go on"]),
  ...[1, 2, 3].flatMap((n) => [
    createMessage(2 * n + 1, 2, "USER", `question v${n}`),
    createMessage(2 * n + 2, 2 * n + 1, "ASSISTANT", `answer v${n}`),
  ]),
]);

test("the current version is marked, --branches adds the others apart, and the archive remembers that", async () => {
  const archive = createTestArchive();
  await archive.import(edited);
  expect(readSingleChatFile(archive.directory).text).toMatch(/version 3 of 3.*question v3/s);
  expect(readSingleChatFile(archive.directory).text).not.toMatch(/v1|v2/);

  await archive.import(edited, ["--branches"]);
  await archive.import(edited);
  expect(readSingleChatFile(archive.directory).text).toMatch(
    /answer v3.*# Other version 1, from round 2.*answer v1.*# Other version 2.*answer v2/s,
  );
  await archive.import(edited, ["--no-branches"]);
  expect(readSingleChatFile(archive.directory).text).not.toMatch(/v1|v2/);
});

test("--format json writes the chat model", async () => {
  const archive = createTestArchive();
  await archive.import(edited, ["--format", "json", "--branches"]);
  const chat = JSON.parse(readSingleChatFile(archive.directory, "json").text);
  expect(chat).toMatchObject({
    id: createUuid(0),
    site: "deepseek",
    title: "A chat",
    currentId: "8",
    gaps: [],
    pinned: false,
  });
  expect(chat.messages[7]).toEqual({
    id: "8",
    parentId: "7",
    role: "assistant",
    status: "finished",
    createdAt: "2026-09-21T14:13:28.000Z",
    parts: [{ type: "text", text: "answer v3" }],
  });
  expect(readChatFiles(archive.directory)).toEqual({});
});

test("another format joins the Markdown notes, and --format md takes it away again", async () => {
  const archive = createTestArchive();
  const countFiles = (extension) => Object.keys(readChatFiles(archive.directory, extension)).length;
  await archive.import(createHistories(1));
  await archive.import(createHistories(1), ["--format", "html"]);
  await archive.import(createHistories(2));
  expect([countFiles("md"), countFiles("html"), listFiles(archive.directory).includes("index.html")]).toEqual([
    2,
    2,
    true,
  ]);
  await archive.import(createHistories(2), ["--format", "md"]);
  expect([countFiles("md"), countFiles("html"), listFiles(archive.directory).includes("index.html")]).toEqual([
    2,
    0,
    false,
  ]);
});

test("the index lists the chats by month, with links that lead to them", async () => {
  const archive = createTestArchive();
  const createChatWithDate = (n, title, date) =>
    createHistory(createBranch(["q", "a"]), { id: createUuid(n), title, updated_at: Date.parse(date) / 1000 });
  await archive.import([
    createChatWithDate(1, "May [draft]", "2026-05-09"),
    createChatWithDate(2, "六月 100%", "2026-06-02"),
  ]);
  const index = readFileSync(join(archive.directory, "index.md"), "utf8");
  expect(index).toMatch(/## 2026-06\n\n- 2026-06-02 \[六月.*## 2026-05/s);
  const targets = [...index.matchAll(/\]\((\S+)\)/g)].map(([, target]) => decodeURIComponent(target));
  expect(targets.sort()).toEqual(Object.keys(readChatFiles(archive.directory)));
});

test("export takes chats by name or by period, and the newest with neither", async () => {
  const chats = createHistories(4);
  chats[3].chat_session.updated_at = Date.parse("2025-01-01") / 1000;
  const from = writeTempFile("chats.json", chats);
  const exportTitles = async (...args) => {
    const archive = createTestArchive();
    await archive.run(["export", "--from", from, ...args]);
    return Object.values(readChatFiles(archive.directory)).map((note) => parseFrontMatter(note).title);
  };
  expect(await exportTitles()).toEqual(["Chat 0"]);
  expect(await exportTitles("2", "chat")).toEqual(["Chat 2"]);
  expect(await exportTitles("chat 1", createUuid(2).slice(0, 8))).toEqual(["Chat 1", "Chat 2"]);
  expect(await exportTitles("--until", "2025-01-01")).toEqual(["Chat 3"]);
});

test("the default archive is in the home directory, one for each profile, private, with its state hidden from git", async () => {
  const [home, cwd] = [createTempDirectory(), createTempDirectory()];
  const env = { HOME: home, USERPROFILE: home, DSWEB_ARCHIVE: "" };
  await runCli(["export", "--demo"], { env, cwd });
  await runCli(["export", "--demo", "--profile", "work"], { env, cwd });
  expect(listFiles(cwd)).toEqual([]);
  expect(readFiles(home, (path) => path.endsWith(".gitignore"))).toEqual({
    "dsweb-archive/.dsweb/.gitignore": "*\n",
    "dsweb-archive-work/.dsweb/.gitignore": "*\n",
  });
  if (process.platform !== "win32") expect(statSync(join(home, "dsweb-archive")).mode & 0o777).toBe(0o700);
});

test("a file at the archive's path is refused", async () => {
  expect(await runCli(["export", "--demo", "--out", writeTempFile("file", "x")])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--out"),
  });
});

test("a leading ~ means the home directory, also where no shell has expanded it", async () => {
  const home = createTempDirectory();
  const env = { HOME: home, USERPROFILE: home };
  await runCli(["export", "--demo", "--out", "~/notes"], { env });
  expect(listFiles(home)).toContain("notes/index.md");
  expect((await runCli(["list", "--json", "--from", "~/notes"], { env })).json()).toHaveLength(1);
});

test("the demo stays out of a default archive that holds real chats", async () => {
  const home = createTempDirectory();
  const env = { HOME: home, USERPROFILE: home, DSWEB_ARCHIVE: "" };
  await runCli(["export", "--from", writeTempFile("a.json", edited)], { env });
  expect(await runCli(["export", "--demo"], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--out"),
  });
});

test("the demo stays out of a real archive that DSWEB_ARCHIVE or --out names", async () => {
  const archive = createTestArchive();
  await archive.import(edited);
  for (const flags of [[], ["--out", archive.directory]])
    expect((await archive.run(["export", "--all", "--demo", ...flags])).code).toBe(2);
  // A clone from git has no state directory.
  rmSync(join(archive.directory, ".dsweb"), { recursive: true });
  expect((await archive.run(["export", "--all", "--demo"])).code).toBe(2);
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(1);
});

test("a named chat's options are its own, and only --all --format md removes pages, which it says", async () => {
  const from = writeTempFile("chats.json", [edited, ...createHistories(3).slice(1)]);
  const archive = createTestArchive();
  const countFilesByFormat = () =>
    ["md", "html", "json"].map((extension) => Object.keys(readChatFiles(archive.directory, extension)).length);
  const exportNamedChat = (...flags) => archive.run(["export", createUuid(0), "--from", from, ...flags]);
  await archive.importFile(from);
  expect((await exportNamedChat("--format", "html", "--branches")).stdout).toMatch(/\.html\n$/);
  await exportNamedChat("--format", "json");
  await exportNamedChat("--format", "md");
  await archive.importFile(from);
  expect(countFilesByFormat()).toEqual([3, 1, 1]);
  expect(Object.values(readChatFiles(archive.directory)).join()).toContain("answer v1");
  expect(JSON.parse(readFileSync(join(archive.directory, ".dsweb/settings.json"), "utf8")).branches).toBe(false);

  await archive.importFile(from, ["--format", "json"]);
  expect(countFilesByFormat()).toEqual([3, 1, 3]);
  expect((await archive.importFile(from, ["--format", "md"])).stderr).toContain("Removed 4 files");
  expect(countFilesByFormat()).toEqual([3, 0, 0]);
});
