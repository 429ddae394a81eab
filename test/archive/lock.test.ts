import { mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { startCli, writeTempFile } from "../support/cli.ts";
import { createHistories } from "../support/deepseek.ts";
import { readChatFiles, readFiles } from "../support/files.ts";

function shiftModifiedTime(path, seconds) {
  const time = Date.now() / 1000 + seconds;
  utimesSync(path, time, time);
}

test.each([
  ["a sync client's copy of it", (lock) => mkdirSync(join(lock, "held 2"))],
  ["a file in its directory's path", (lock) => [rmSync(lock, { recursive: true }), writeFileSync(lock, "")]],
  [
    "desktop.ini in a stale one",
    (lock) => [writeTempFile("held/desktop.ini", "", lock), shiftModifiedTime(join(lock, "held"), -600)],
  ],
  [
    "one that is dated ahead",
    (lock) => [
      writeTempFile("owner-elsewhere-1", "", lock),
      mkdirSync(join(lock, "held")),
      shiftModifiedTime(join(lock, "held"), 86_400),
    ],
  ],
])("the lock recovers from %s", async (_, corruptLock) => {
  const archive = createTestArchive();
  await archive.import(createHistories(1));
  corruptLock(join(archive.directory, ".dsweb/lock"));
  expect((await archive.import(createHistories(2))).json()).toMatchObject({ written: 1 });
});

test.skipIf(process.platform === "win32")(
  "an export that lost the lock while it was suspended writes nothing more",
  async () => {
    const archive = createTestArchive();
    const from = writeTempFile("chats.json", createHistories(1500));
    const first = startCli(["export", "--all", "--from", from, "--out", archive.directory]);
    await vi.waitFor(() => expect(Object.keys(readChatFiles(archive.directory))).not.toEqual([]), {
      timeout: 60_000,
      interval: 5,
    });
    first.child.kill("SIGSTOP");
    shiftModifiedTime(join(archive.directory, ".dsweb/lock/held"), -600);
    const second = await archive.importFile(from);
    const readArchiveState = () => readFiles(archive.directory, (path) => !/search\.|\/tmp\//.test(path));
    const afterSecond = readArchiveState();
    first.child.kill("SIGCONT");
    expect(second.code).toBe(0);
    expect(await first.done).toMatchObject({ code: 4, stderr: expect.stringContaining("took over") });
    expect(readArchiveState()).toEqual(afterSecond);
    expect((await archive.run(["search", "--json", '"answer 1499"'])).json()).toHaveLength(1);
  },
);
