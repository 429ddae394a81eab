import { cpSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTempDirectory, ROOT, runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, T0 } from "../support/deepseek.ts";
import { createVersion3Files, createZip, listFiles, readChatFiles, readFiles } from "../support/files.ts";

/** The second export continues and renames some chats, and adds others, one with a picture. */
function createChat(n, extended) {
  const picture = { type: "FILE", files: [{ file_name: "a.png", export_path: "chat_sessions/x_files/a.png" }] };
  const contents = [n === 7 ? [picture] : `q${n}`, `a${n}`, ...(extended ? ["more", `grown${n}`] : [])];
  return createHistory(createBranch(contents), {
    id: createUuid(n),
    title: extended && n % 2 ? `Renamed ${n}` : `Chat ${n}`,
    updated_at: T0 + n + 100 * extended,
  });
}
const firstZip = writeTempFile(
  "first.zip",
  await createZip(createVersion3Files([0, 1, 2, 3, 4].map((n) => createChat(n, false)))),
);
const extended = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => createChat(n, n < 4));
const secondZip = writeTempFile(
  "second.zip",
  await createZip({ ...createVersion3Files(extended), "chat_sessions/x_files/a.png": "picture bytes" }),
);

const runExport = (out, from, options) => runCli(["export", "--all", "--from", from, "--out", out], options);
const createFaultOptions = (env) => ({ env, nodeFlags: ["--require", join(ROOT, "test/support/faultyDisk.cjs")] });

/** Reads all files except the manifest, settings and search cache, whose bytes depend on timing and order. */
async function readArchiveState(archive) {
  const files = readFiles(archive, (path) => !/^\.dsweb\/(manifest\.json|settings\.json|search\.\w+)$/.test(path));
  const hits = (await runCli(["search", "more", "--json", "--from", archive])).json();
  return { files, hits: hits.map((hit) => ({ ...hit, note: relative(archive, hit.note) })) };
}

const initialArchive = createTempDirectory();
await runExport(initialArchive, firstZip);
function copyInitialArchive() {
  const directory = createTempDirectory();
  cpSync(initialArchive, directory, { recursive: true });
  return directory;
}
const referenceArchive = copyInitialArchive();
const countFile = join(createTempDirectory(), "count");
await runExport(referenceArchive, secondZip, createFaultOptions({ FAULT_AT: "Infinity", FAULT_COUNT_FILE: countFile }));
const expected = await readArchiveState(referenceArchive);
const operationCount = Number(readFileSync(countFile, "utf8"));
const sampleOperationIndexes = (seed) =>
  fc.sample(fc.integer({ min: 1, max: operationCount - 2 }), { seed, numRuns: 10, unbiased: true });

test.each([
  ...sampleOperationIndexes(1).map((index) => ["kill", index]),
  ...sampleOperationIndexes(2).map((index) => ["full", index]),
])("after a %s at file operation %i, the next run ends with the same archive", async (fault, index) => {
  const archive = copyInitialArchive();
  const interrupted = await runExport(
    archive,
    secondZip,
    createFaultOptions({ FAULT: fault, FAULT_AT: String(index) }),
  );
  if (fault === "full") expect(interrupted).toMatchObject({ code: 5, stderr: expect.stringContaining("disk is full") });
  else expect(interrupted.code).not.toBe(0);
  for (const text of Object.values(readChatFiles(archive))) expect(text).toMatch(/(a|grown)\d\n$/);

  expect(await runExport(archive, secondZip)).toMatchObject({ code: 0 });
  expect(await readArchiveState(archive)).toEqual(expected);
});

test("concurrent exports to one archive are serialized", async () => {
  const archive = copyInitialArchive();
  const results = await Promise.all([secondZip, firstZip, secondZip].map((from) => runExport(archive, from)));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(await readArchiveState(archive)).toEqual(expected);
  expect(listFiles(archive).filter((path) => path.includes("lock"))).toEqual([]);
});
