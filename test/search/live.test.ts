import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createBranch, createHistory, createUuid, T0 } from "../support/deepseek.ts";
import { startSignedInSite } from "../support/live.ts";

const live = await startSignedInSite();
const createChat = (n, word) =>
  createHistory(createBranch(["q", word]), { id: createUuid(n), title: `Chat ${n}`, updated_at: T0 + n });

test("the next command reads the site while the chat is there, and the archive once it is gone", async () => {
  const archive = createTestArchive();
  const runSync = () => live.run(["export", "--all"], { DSWEB_ARCHIVE: archive.directory });
  live.site.chats = [createChat(1, "kept"), createChat(2, "deleted")];
  await runSync();
  live.site.chats = [createChat(1, "kept")];
  await runSync();
  expect((await archive.run(["search", "kept"])).stderr).toContain(`Next: dsweb handoff ${createUuid(1)}\n`);
  expect((await archive.run(["search", "deleted"])).stderr).toContain(`Next: dsweb handoff ${createUuid(2)} --from `);
});

test("--in reads the site, and needs no archive", async () => {
  live.site.chats = [createChat(1, "a ledger")];
  expect((await live.run(["search", "ledger", "--in", createUuid(1)])).stdout).toBe("Round 1: a ledger\n");
});
