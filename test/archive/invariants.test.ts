import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/cli.ts";
import { CHAT_COUNT, findTokens, histories, historiesWithFormats, Simulation } from "./simulation.ts";

// For a longer search: ARCHIVE_RUNS=2000 ARCHIVE_SEED=7 npx vitest run test/archive/invariants.test.ts --testTimeout=0
const runs = { numRuns: Number(process.env.ARCHIVE_RUNS ?? 40), seed: Number(process.env.ARCHIVE_SEED ?? 1) };

test("text that once reached the archive is still in it, and every note is listed and found, whatever dsweb is given next", async () => {
  const property = fc.asyncProperty(historiesWithFormats, async (steps) => {
    const simulation = new Simulation();
    for (const [method, ...values] of [...steps, ["sync"]]) {
      const isRun = method === "sync" || method === "importExport";
      // What the user's own deletions and restores took away is not dsweb's loss.
      const before = isRun ? await simulation.collectTokens() : [];
      simulation.delivered.clear();
      await simulation[method](...values);
      if ((isRun || method === "clone") && existsSync(simulation.directory)) {
        const { withNote, listed, found } = await simulation.collectIds();
        expect(withNote.filter((id) => !listed.includes(id) || !found.includes(id))).toEqual([]);
      }
      if (!isRun) continue;
      const after = await simulation.collectTokens();
      expect([...before, ...simulation.delivered].filter((token) => !after.has(token))).toEqual([]);
    }
  });
  const sameLengthAfterLoss = [
    ["regenerate", 0],
    ["sync"],
    ["withdraw", 0, ["RESPONSE", "FINISHED"]],
    ["restore", "no state directory"],
  ];
  const formatChangeInClone = [
    ["makeExport", "mapping"],
    ["ask", 0],
    ["sync", [], undefined, "html"],
    ["clone", true],
    ["importExport", 0, "md"],
  ];
  await fc.assert(property, { ...runs, examples: [[sameLengthAfterLoss], [formatChangeInClone]] });
});

const removeUserChanges = (note) => note.replaceAll("\r\n", "\n").replace(/^(my_\d+: .*\n|aliases:\n( .*\n)+)/gm, "");

test("after one healthy sync the notes equal a fresh archive's, apart from the user's changes and withdrawn answers", async () => {
  const property = fc.asyncProperty(histories, async (steps) => {
    const simulation = new Simulation();
    for (const [method, ...values] of steps) await simulation[method](...values);
    const fresh = join(createTempDirectory(), "fresh");
    await simulation.sync([], fresh);
    expect(await simulation.sync()).toMatchObject({ failed: [], incomplete: [] });

    for (let n = 0; n < CHAT_COUNT; n++) {
      const [[name, text]] = simulation.readChatFiles(n, fresh);
      const notes = simulation.readChatFiles(n);
      if (simulation.deleted.has(n)) continue;
      if (simulation.edited.has(n) || simulation.withdrawn.has(n)) {
        const hasAll = ([, noteText]) => findTokens(text).every((token) => noteText.includes(token));
        expect(notes.some(hasAll), name).toBe(true);
        continue;
      }
      const wasRestored = steps.some(
        ([method, restoreKind]) => method === "clone" || (method === "restore" && restoreKind !== "no manifest"),
      );
      if (!wasRestored) expect(notes.filter(([path]) => !path.includes("conflict"))).toHaveLength(1);
      const current = notes.filter(([, noteText]) => removeUserChanges(noteText) === text).map(([path]) => path);
      expect(
        current.map((path) => path.replace("mine/", "").replace(/ \d\.md$/, ".md")),
        JSON.stringify(notes),
      ).toContain(name);
    }
    expect(await simulation.sync()).toMatchObject({ written: 0 });
  });
  const renamedAfterFork = [["sync"], ["restore", "no state directory"], ["sync", ["writing"]], ["rename", 0, false]];
  await fc.assert(property, { ...runs, examples: [[renamedAfterFork]] });
});
