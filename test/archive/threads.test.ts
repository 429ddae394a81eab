import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, toMappingExport } from "../support/deepseek.ts";
import { readChatFiles } from "../support/files.ts";

/** Together they exceed the read-ahead limit, and the first exceeds the batch size. */
const chats = Array.from({ length: 120 }, (_, n) => {
  const question = [
    { type: "FILE", files: n % 7 ? [] : [{ file_name: "plan.png", export_path: `absent/${n}.png` }] },
    { type: "REQUEST", content: `Question ${n} \ud83d` },
  ];
  const answer = `${"很长的回答，with words. ".repeat(n ? 3500 : 40_000)}\n\n**End**\nOf ${n}.`;
  return toMappingExport(createHistory(createBranch([question, answer]), { id: createUuid(n), title: `Chat ${n}` }));
});
const from = writeTempFile("all.json", [...chats.slice(0, 60), { id: "odd" }, chats[3], ...chats.slice(60)]);

/** Reports two cores, so that a worker starts on any machine, and logs the first response of each worker. */
const preload = writeTempFile(
  "logWorkers.cjs",
  `require("node:os").availableParallelism = () => 2;
  require("node:module").syncBuiltinESMExports();
  process.on("worker", (worker) => worker.once("message", () => console.error("worker responded")));`,
);
const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };

test.each(["md", "html"])("a large import in %s writes what small ones on one thread do", async (format) => {
  const [singleImport, batchedImport] = [createTestArchive(), createTestArchive()];
  const result = await singleImport.importFile(from, ["--format", format], env);
  expect(result.stderr).toContain("worker responded");
  expect(result.code).toBe(5);
  expect(result.json()).toMatchObject({ written: 120, unchanged: 0, failed: [{ id: "odd" }] });

  await batchedImport.import(chats[0], ["--format", format]);
  for (let index = 1; index < chats.length; index += 12)
    expect((await batchedImport.import(chats.slice(index, index + 12), [], env)).stderr).not.toContain(
      "worker responded",
    );
  const notes = readChatFiles(singleImport.directory, format);
  expect(Object.keys(notes)).toHaveLength(120);
  expect(notes).toEqual(readChatFiles(batchedImport.directory, format));
  for (const n of [0, 77, 119])
    expect((await singleImport.run(["search", "--json", `end of ${n}.`])).json()).toMatchObject([
      { id: createUuid(n) },
    ]);
});

test("a worker with no work blocks neither a second import nor a usage error", async () => {
  const archive = createTestArchive();
  const clean = writeTempFile("clean.json", chats.slice(0, 20));
  await archive.importFile(clean);
  expect((await archive.importFile(clean)).json()).toMatchObject({ written: 0, unchanged: 20 });
  expect((await archive.importFile(clean, ["--format", "pdf"])).code).toBe(2);
});
