import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createTempDirectory, ROOT, runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, T0 } from "../support/deepseek.ts";
import { readChatFiles, readFiles } from "../support/files.ts";
// An archive as the first release wrote it, without its search cache. Never regenerate it.
import files from "./format1.json";
// Another, of which the user then edited, moved, deleted and tagged notes, and the export that it was made from.
import inUse from "./format1InUse.json";

test("an archive of format 1 opens completely, and its notes are recognized as unedited", async () => {
  const archive = createTestArchive();
  for (const [path, text] of Object.entries(files)) writeTempFile(path, text, archive.directory);
  expect(
    (await archive.run(["list", "--json", "--from", archive.directory]))
      .json()
      .map((chat) => chat.title)
      .sort(),
  ).toEqual(["Lakes", "Tides"]);
  expect((await archive.run(["search", "--json", "潮汐"])).json()).toMatchObject([{ title: "Tides" }]);

  const continued = createHistory(createBranch(["为什么有潮汐？", "Two bulges.", "Why two?", "Gravity."]), {
    title: "Tides",
    updated_at: T0 + 1e5,
  });
  expect((await archive.import(continued)).code).toBe(0);
  expect(Object.values(readChatFiles(archive.directory))).toEqual([
    expect.stringContaining("Too small."),
    expect.stringContaining("Gravity."),
  ]);
});

function createUsedArchive() {
  const archive = createTestArchive();
  for (const [path, text] of Object.entries(inUse.files)) writeTempFile(path, text, archive.directory);
  return archive;
}
const from = writeTempFile("export.json", inUse.export);
const filterByTitle = (notes, title) =>
  Object.entries(notes)
    .filter(([name]) => name.startsWith(title))
    .map(([, text]) => text);

test("commands that only read work on format 1, and change nothing", async () => {
  const archive = createUsedArchive();
  expect((await archive.run(["show", "plan.md", "--from", archive.directory])).stdout).toContain("答案 2");
  const found = await archive.run(["search", "--json", "about moved"]);
  expect(found.json()).toMatchObject([{ note: join(archive.directory, "work/plan.md") }]);
  expect(found.stderr).toContain("from a file");
  expect(readFiles(archive.directory)).toEqual(inUse.files);
});

test("migration re-renders the notes, keeps what the user did, and restores what format 1 removed", async () => {
  const [archive, fresh] = [createUsedArchive(), createTestArchive()];
  const result = await archive.importFile(from);
  expect([result.code, result.stderr, result.json().deleted]).toEqual([0, "", 1]);
  await fresh.importFile(from);
  const [notes, expected] = [readChatFiles(archive.directory), readChatFiles(fresh.directory)];
  expect(Object.keys(notes)).toEqual(Object.keys(inUse.files).filter((path) => !/^(\.|index)/.test(path)));
  for (const title of ["Plain", "Windows", "Payment"])
    expect(filterByTitle(notes, title)).toEqual(filterByTitle(expected, title));
  expect([notes["work/plan.md"]]).toEqual(filterByTitle(expected, "Moved"));
  expect(filterByTitle(notes, "Tagged")).toEqual([
    filterByTitle(expected, "Tagged")[0].replace("\n---\n", "\ntags:\n  - maths\n---\n"),
  ]);
  expect(filterByTitle(notes, "Edited")).toEqual(filterByTitle(inUse.files, "Edited"));
  expect(JSON.parse(readFileSync(join(archive.directory, ".dsweb/settings.json"), "utf8"))).toMatchObject({
    version: 2,
    thinking: false,
  });

  const [, edited] = JSON.parse(inUse.export);
  await archive.import(
    createHistory([...edited.chat_messages, ...createBranch(["", "", "Then?", "Then this."]).slice(2)], {
      id: createUuid(1),
      title: "Edited",
    }),
  );
  expect(filterByTitle(readChatFiles(archive.directory), "Edited")).toEqual([
    expect.stringContaining("Then this."),
    ...filterByTitle(inUse.files, "Edited"),
  ]);
});

test("a failure that format 1 stored is still reported, but by a message code and without its names", async () => {
  const archive = createUsedArchive();
  const failure = { at: Date.now(), live: true, reason: "This archive belongs to planner@example.com." };
  const path = writeTempFile(".dsweb/settings.json", { version: 1, formats: ["md"], failure }, archive.directory);
  await archive.importFile(from);
  expect(readFileSync(path, "utf8")).not.toContain("planner");
  expect((await archive.run(["search", "about"], { DSWEB_LANG: "zh" })).stderr).toMatch(/上次同步.*失败：那次同步/);
});

test("a kill at any step of the migration loses nothing", async () => {
  const runMigration = (archive, env) =>
    runCli(["export", "--all", "--from", from, "--out", archive.directory], {
      env,
      nodeFlags: ["--require", join(ROOT, "test/support/faultyDisk.cjs")],
    });
  const [referenceArchive, countFile] = [createUsedArchive(), join(createTempDirectory(), "count")];
  await runMigration(referenceArchive, { FAULT_AT: "Infinity", FAULT_COUNT_FILE: countFile });
  const readArchiveState = ({ directory }) =>
    readFiles(directory, (path) => !path.startsWith(".") || path.includes("/raw/"));
  for (
    let index = 2;
    index < Number(readFileSync(countFile, "utf8")) - 1;
    index += Number(process.env.KILL_EVERY ?? 5)
  ) {
    const archive = createUsedArchive();
    expect((await runMigration(archive, { FAULT: "kill", FAULT_AT: String(index) })).code).not.toBe(0);
    expect((await archive.importFile(from)).code).toBe(0);
    expect(readArchiveState(archive), `killed at step ${index}`).toEqual(readArchiveState(referenceArchive));
  }
});
