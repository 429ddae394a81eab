import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createUuid,
  toMappingExport,
  toVersion3Export,
  wrapInEnvelope,
} from "../support/deepseek.ts";
import {
  addPathPrefix,
  createDirectoryWith,
  createVersion3Files,
  createZip,
  findFilesContaining,
  listFiles,
  readChatFiles,
  readSingleChatFile,
} from "../support/files.ts";

const chats = createHistories(3);
const mappings = chats.map(toMappingExport);
const classic = { "user.json": { email: "private@example.com" }, "conversations.json": mappings };

const toUtf16 = (json) => Buffer.from(`\ufeff${JSON.stringify(json)}\r\n`, "utf16le");

const saveZip = async (files, options) => writeTempFile("export.zip", await createZip(files, options));

const clean = createTestArchive();
await clean.import(mappings);

test.each(
  Object.entries({
    "a zip": () => saveZip(classic),
    "a streamed zip": () => saveZip(classic, { streamed: true }),
    "a ZIP64 zip": () => saveZip(createVersion3Files(chats), { zip64: true }),
    "a zip with any name": async () => writeTempFile("我的 备份.bin", await createZip(classic)),
    "a directory": () => createDirectoryWith(classic),
    "JSON with a BOM and CRLF": () =>
      writeTempFile("chats.txt", `\ufeff${JSON.stringify(mappings, null, 2).replaceAll("\n", "\r\n")}`),
    "UTF-16, as PowerShell writes it": () => writeTempFile("a.json", toUtf16(mappings)),
    "big-endian UTF-16 in a directory": () => createDirectoryWith({ "a.json": toUtf16(mappings).swap16() }),
    "a wrapper object": () => writeTempFile("a.json", { conversations: mappings }),
    "numbered files": () =>
      saveZip({ "conversations-000.json": mappings.slice(0, 1), "conversations-001.json": mappings.slice(1) }),
    "a renamed file in a directory": () =>
      createDirectoryWith({ "backup (1).json": mappings, "notes.json": { todo: [] } }),
    "a version 3 zip": () => saveZip(createVersion3Files(chats)),
    "a version 3 directory": () => createDirectoryWith(createVersion3Files(chats)),
    "a version 3 manifest": () => join(createDirectoryWith(createVersion3Files(chats)), "manifest.json"),
    "a directory zipped again on a Mac": () =>
      saveZip({
        ...addPathPrefix("data", createVersion3Files(chats)),
        [`__MACOSX/data/chat_sessions/._${createUuid(0)}.json`]: "\0\x05",
      }),
    "a zip in a zip": async () => saveZip({ "downloads/deepseek_data.zip": await createZip(classic) }),
    "a zip in a directory": async () => createDirectoryWith({ "deepseek_data.zip": await createZip(classic) }),
    "saved API responses": () =>
      createDirectoryWith(Object.fromEntries(chats.map((chat, n) => [`${n}.json`, wrapInEnvelope(chat)]))),
    "another archive": () => clean.directory,
  }),
)("%s gives the same notes as the bare JSON", async (_, createInput) => {
  const archive = createTestArchive();
  expect(await archive.importFile(await createInput())).toMatchObject({ code: 0, stderr: "" });
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(3);
  expect(readChatFiles(archive.directory)).toEqual(readChatFiles(clean.directory));
  expect(findFilesContaining(archive.directory, "private@example.com")).toEqual([]);
});

test("every command reads an export", async () => {
  const from = ["--from", await saveZip(createVersion3Files(chats))];
  expect((await runCli(["list", "--json", ...from])).json()).toHaveLength(3);
  expect((await runCli(["show", "chat 2", ...from])).stdout).toContain("answer 2");
  expect((await runCli(["handoff", ...from])).stdout).toContain("answer 0");
  expect((await runCli(["search", "--json", "answer", "1", ...from])).json()).toMatchObject([{ id: createUuid(1) }]);
});

test("an export larger than the heap is read, on two threads, and any chat of it can be shown", async () => {
  const big = Array.from({ length: 300 }, (_, n) =>
    toMappingExport(
      createHistory(createBranch([`q${n}`, `${"很长的回答。".repeat(20_000)}end ${n}`]), { id: createUuid(n) }),
    ),
  );
  const [from, archive] = [writeTempFile("big.json", big), createTempDirectory()];
  const nodeFlags = ["--max-old-space-size=64"];
  expect(
    (await runCli(["export", "--all", "--json", "--from", from, "--out", archive], { nodeFlags })).json().written,
  ).toBe(300);
  expect(Object.values(readChatFiles(archive)).filter((note) => /end \d+\n$/.test(note))).toHaveLength(300);
  expect((await runCli(["show", createUuid(250), "--from", from], { nodeFlags })).stdout).toMatch(/end 250\n$/);
});

describe("attachments", () => {
  const PICTURE = Buffer.from("\x89PNG-bytes", "latin1");
  const createChatWithFiles = (files) =>
    createHistory(
      createBranch([
        [
          { type: "FILE", files },
          { type: "REQUEST", content: "Look" },
        ],
        "Nice",
      ]),
    );
  const exportPath = `chat_sessions/${createUuid(0)}_files/f1_图 #1.png`;
  const chat = createChatWithFiles([
    { file_name: "图 #1.png", file_size: 10, export_path: exportPath },
    { file_name: "spec.pdf", file_size: 2_500_000, export_path: null },
  ]);

  test("an image is copied and linked, also by a later import, and a file that is not there is named", async () => {
    const archive = createTestArchive();
    await archive.import(toVersion3Export(chat));
    expect(readSingleChatFile(archive.directory).text).toMatch(/图 \\?#1\.png \(10 B\), not included/);

    await archive.importFile(
      await saveZip(addPathPrefix("x", { ...createVersion3Files([chat]), [exportPath]: PICTURE })),
    );
    const { text } = readSingleChatFile(archive.directory);
    const link = /!\[.*\]\((.*)\)/.exec(text)[1];
    expect(readFileSync(join(archive.directory, decodeURIComponent(link)))).toEqual(PICTURE);
    expect(text).toContain("spec.pdf (2.5 MB), not included");
  });

  test("an attachment path resolves neither outside the export nor to the account's file", async () => {
    const outside = writeTempFile("secret.png", "outside-the-export");
    const paths = [
      outside,
      `../${outside.split(/[\\/]/).slice(-2).join("/")}`,
      "user.json",
      "../user.json",
      "link.png",
    ];
    const directory = createDirectoryWith(
      createVersion3Files([
        createChatWithFiles(paths.map((path) => ({ file_name: "../../a.png", export_path: path }))),
      ]),
    );
    if (process.platform !== "win32") symlinkSync(outside, join(directory, "link.png"));
    const archive = createTestArchive();
    expect((await archive.importFile(directory)).code).toBe(0);
    expect(listFiles(archive.directory).filter((path) => path.includes("png"))).toEqual([]);
  });
});

describe("damage", () => {
  const many = createHistories(400);

  test.each([
    ["JSON", async () => Buffer.from(JSON.stringify(many.map(toMappingExport)))],
    ["zip", () => createZip({ "conversations.json": many.map(toMappingExport) })],
    ["streamed zip of many files", () => createZip(createVersion3Files(many), { streamed: true })],
    ["zip of many stored files", () => createZip(createVersion3Files(many), { compress: false })],
  ])("a truncated %s keeps the complete chats and reports the truncation", async (_, createInput) => {
    const bytes = await createInput();
    const archive = createTestArchive();
    const result = await archive.import(bytes.subarray(0, bytes.length / 2));
    expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining("truncated") });
    expect(result.json().written).toBeGreaterThan(150);
    expect(Object.values(readChatFiles(archive.directory)).every((note) => /answer \d+\n$/.test(note))).toBe(true);
  });

  test("a chat whose checksum is wrong is not imported, and the others are", async () => {
    const bytes = await createZip(createVersion3Files(chats), { compress: false });
    bytes.write("answer 7", bytes.indexOf("answer 1"));
    const archive = createTestArchive();
    expect(await archive.import(bytes)).toMatchObject({
      code: 5,
      stderr: expect.stringMatching(`${createUuid(1)}.*checksum`),
    });
    expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(2);
  });

  test("a chat that the index lists and the export lacks is reported as missing", async () => {
    const { [`chat_sessions/${createUuid(1)}.json`]: _, ...rest } = createVersion3Files(chats);
    expect(await createTestArchive().importFile(createDirectoryWith(rest))).toMatchObject({
      code: 5,
      stderr: expect.stringContaining(createUuid(1)),
    });
  });

  test("a record with no messages is skipped with its reason, and nodes need no children", async () => {
    const createNode = (parent, type, content) => ({
      parent,
      message: { inserted_at: 1767225600.123456, fragments: [{ type, content }] },
    });
    const mapping = {
      r: { parent: null, message: null },
      a: createNode("r", "REQUEST", "ping"),
      b: createNode("a", "RESPONSE", "pong"),
    };
    const archive = createTestArchive();
    const result = await archive.import([
      { id: "c1", title: "Slim", mapping },
      { id: "c2", title: "Empty" },
    ]);
    expect([result.code, result.json().failed]).toEqual([
      5,
      [{ id: "c2", reason: expect.stringContaining("no messages") }],
    ]);
    expect(readSingleChatFile(archive.directory).text).toMatch(/2026-01-01.*User.*ping.*Assistant.*pong/s);
  });
});

test.each([
  ["a path that is not there", () => join(createTempDirectory(), "nothing.zip"), /no such file/],
  ["an empty file", () => writeTempFile("a.json", ""), /is empty/],
  ["an empty list", () => writeTempFile("a.json", []), /holds no chats/],
  ["an empty directory", createTempDirectory, /holds no chats/],
  [
    "a picture",
    () => writeTempFile("a.png", Buffer.from("\x89PNG\r\n\x1a\n\0\0\0", "latin1")),
    /not a zip, JSON, a web page or text/,
  ],
  ["another encoding", () => writeTempFile("a.json", Buffer.from('{"title":"\xb7\xbd"}', "latin1")), /not UTF-8/],
  ["broken JSON", () => writeTempFile("a.json", '{"a": nope}'), /not valid JSON/],
  ["other JSON", () => writeTempFile("a.json", { name: "x" }), /no messages/],
  ["a saved error", () => writeTempFile("a.json", { code: 40003, msg: "INVALID_TOKEN", data: null }), /INVALID_TOKEN/],
  ["a saved list", () => writeTempFile("a.json", wrapInEnvelope({ chat_sessions: [] })), /chat list/],
  [
    "a newer export",
    () => saveZip({ ...createVersion3Files(chats), "manifest.json": { export_format_version: 4 } }),
    /version 4/,
  ],
  ["excessive nesting", () => writeTempFile("a.json", "[".repeat(5_000_000)), /nested deeper/],
  [
    "millions of items that are not chats",
    () => writeTempFile("a.json", `[${"{},".repeat(2_000_000)}{}]`),
    /limit of 1000/,
  ],
  ["a zip bomb", () => saveZip({ "conversations.json": Buffer.alloc(140e6, "[") }), /200 times its size/],
  [
    "zips nested too deep",
    async () => {
      let bytes = await createZip(classic);
      for (let depth = 0; depth < 5; depth++) bytes = await createZip({ "inner.zip": bytes });
      return writeTempFile("a.zip", bytes);
    },
    /nested deeper/,
  ],
])("%s is refused with its cause, under a memory cap, and makes no archive", async (_, createInput, cause) => {
  const out = join(createTempDirectory(), "archive");
  const result = await runCli(["export", "--all", "--from", await createInput(), "--out", out], {
    nodeFlags: ["--max-old-space-size=64"],
  });
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(cause) });
  expect(result.stderr.split("\n").length).toBeLessThan(5);
  expect(existsSync(out)).toBe(false);
});

test("a zip made again with other names for its files loses neither a chat nor an image", async () => {
  const name = `chat_sessions/${createUuid(0)}_files/${createUuid(50)}_`;
  const chat = createHistory(
    createBranch([[{ type: "FILE", files: [{ file_name: "图.png", export_path: `${name}图.png` }] }], "Nice"]),
  );
  const bytes = await createZip(addPathPrefix("X", { ...createVersion3Files([chat]), [`${name}??.png`]: "picture" }));
  const renamed = bytes
    .toString("latin1")
    .replace(/X\/(?=chat_|manifest|user)/g, "./")
    .replaceAll("??.png", "\xcd\xbc.png");
  const archive = createTestArchive();
  expect((await archive.import(Buffer.from(renamed, "latin1"))).code).toBe(0);
  expect(findFilesContaining(archive.directory, "picture")).toEqual([expect.stringMatching(/^attachments\//)]);
});
