// What a sync reads, against a site in this process. test/live/sync.test.ts goes through a browser.
import { expect, test } from "vitest";
import { formatEnglish } from "../../src/i18n/english.ts";
import { planSync } from "../../src/operations/export/syncPlan.ts";
import { openArchiveSource } from "../../src/sources/archiveSource.ts";
import { createUuid } from "../support/deepseek.ts";
import { Simulation } from "./simulation.ts";

const getLastAnswer = (simulation, n) => simulation.chats[n].chat_messages.at(-1).fragments[0].content;
const readNote = (simulation, n) => simulation.readChatFiles(n)[0][1];

async function createSyncedSimulation() {
  const simulation = new Simulation();
  await simulation.sync();
  return simulation;
}

test.each(["lagging", "empty", "writing"])(
  "a read that is %s is repeated, even of a chat that is not among the newest",
  async (fault) => {
    const simulation = await createSyncedSimulation();
    for (const n of [0, 1, 2, 3]) simulation.ask(n);
    for (let time = 0; time < 5; time++) await simulation.sync([fault]);
    expect(readNote(simulation, 0)).not.toContain(getLastAnswer(simulation, 0));
    await simulation.sync();
    expect(readNote(simulation, 0)).toContain(getLastAnswer(simulation, 0));
  },
);

test("a read that is older than the list makes the sync incomplete, but not every later sync", async () => {
  const simulation = await createSyncedSimulation();
  simulation.ask(0);
  const incompleteCounts = [];
  for (let count = 0; count < 3; count++) incompleteCounts.push((await simulation.sync(["lagging"])).incomplete.length);
  expect(incompleteCounts).toEqual([1, 1, 0]);
});

test("a time far in the future hides no later change", async () => {
  const simulation = await createSyncedSimulation();
  simulation.misdate(0);
  await simulation.sync();
  simulation.rename(0, false);
  for (const n of [0, 1, 2, 3]) simulation.ask(n);
  await simulation.sync();
  expect(readNote(simulation, 0)).toContain(getLastAnswer(simulation, 0));
  expect(readNote(simulation, 0)).toMatch(/title: "Chat 0 take.*updated: 2026/s);
});

test("new messages under the same time are found in the newest chats", async () => {
  const simulation = await createSyncedSimulation();
  simulation.ask(4, { keepsTime: true });
  expect(await simulation.sync()).toMatchObject({ written: 1, unchanged: 4 });
  expect(readNote(simulation, 4)).toContain(getLastAnswer(simulation, 4));
});

test.each(["mapping", "version3", "answers"])(
  "the title last seen live outlasts an older export as %s",
  async (form) => {
    const simulation = await createSyncedSimulation();
    simulation.makeExport(form);
    simulation.rename(0, true);
    await simulation.sync();
    simulation.restore("no manifest");
    await simulation.importExport(0);
    expect(simulation.readChatFiles(0)).toEqual([
      [expect.stringMatching(/^Chat 0 take/), expect.stringContaining("# Chat 0 take")],
    ]);
  },
);

test("a list that is suddenly empty makes the sync incomplete", async () => {
  const simulation = await createSyncedSimulation();
  expect((await simulation.sync(["no list"])).incomplete.map(formatEnglish)).toEqual([
    expect.stringContaining("list is empty"),
  ]);
  expect((await simulation.sync(["no list"])).incomplete).toEqual([]);
});

test("a sync that finds a chat unchanged moves the time at which its copy was saved", async () => {
  const simulation = await createSyncedSimulation();
  const getSavedAt = () => openArchiveSource(simulation.directory).getSavedTime(createUuid(0));
  const first = getSavedAt();
  expect(getSavedAt()).toBe(first);
  await simulation.sync();
  expect(getSavedAt()).toBeGreaterThan(first);
});

test("imported chats are improved after the new ones, some hundreds in a sync, or as many as the site allows", () => {
  const rows = Array.from({ length: 1000 }, (_, n) => ({
    site: "deepseek",
    id: `${n}`,
    title: "t",
    updatedAt: 1e6 - n,
    pinned: false,
  }));
  const store = { getEntry: (row) => (Number(row.id) < 800 ? { ...row, copies: ["imported"] } : undefined) };
  const plan = planSync(store, rows);
  expect(plan.toRead).toEqual([...rows.slice(800), ...rows.slice(0, 3)]);
  expect(plan).toMatchObject({ toImprove: rows.slice(3, 303), postponed: 497 });
  expect(planSync(store, rows, 10)).toMatchObject({ toImprove: rows.slice(3, 13), postponed: 787 });
});
