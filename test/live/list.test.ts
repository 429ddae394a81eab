import { expect, test } from "vitest";
import { createBranch, createHistories, createHistory, createUuid, T0 } from "../support/deepseek.ts";
import { APP_VERSION, PATHS } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";

const { site, run } = await startSignedInSite();

const updateChat = (n, fields) => Object.assign(site.chats[n].chat_session, fields);
const getChatIds = (result) => result.json().map((chat) => chat.id);
const getAllChatIds = () => site.chats.map((chat) => chat.chat_session.id).sort();

/** Sets 230 chats: three old ones are pinned, and equal `updated_at` values span the first two page boundaries. */
function setLargeAccount() {
  site.chats = createHistories(230);
  for (const n of [120, 170, 229]) updateChat(n, { pinned: true });
  for (const n of [47, 48, 95, 96, 97, 100]) updateChat(n, { updated_at: site.chats[n - 1].chat_session.updated_at });
}

test.each([
  ["an inclusive cursor", { cursor: "inclusive" }],
  ["an exclusive cursor", { cursor: "exclusive" }],
  ["a first page without the pinned chats", { hidesPinned: true }],
])("the whole list is read from a server with %s", async (_, serverState) => {
  setLargeAccount();
  Object.assign(site, serverState);
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(0);
  expect(getChatIds(result).sort()).toEqual(getAllChatIds());
  expect(result.json().filter((chat) => chat.pinned)).toHaveLength(3);
  const times = result.json().map((chat) => chat.updatedAt);
  expect(times).toEqual(times.toSorted().reverse());
});

test("a server that ignores the cursor gives a list that is reported as incomplete", async () => {
  setLargeAccount();
  site.cursor = "ignored";
  const result = await run(["list", "--all", "--json"]);
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining("may be incomplete") });
  expect(getChatIds(result)).toHaveLength(50);
  expect(site.log).toHaveLength(2);
});

test("a tie longer than a page is read through, and one too long for that is reported", async () => {
  site.chats = createHistories(200);
  for (let n = 10; n < 90; n++) updateChat(n, { updated_at: T0 - 600 });
  expect(getChatIds(await run(["list", "--all", "--json"])).sort()).toEqual(getAllChatIds());

  for (let n = 10; n < 150; n++) updateChat(n, { updated_at: T0 - 600 });
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(5);
  expect(getChatIds(result)).toContain(createUuid(199));
});

test("a chat that is updated while the list is paged is listed", async () => {
  setLargeAccount();
  site.intercept = () => void (site.log.length === 2 && updateChat(200, { updated_at: T0 + 1e7 }));
  const result = await run(["list", "--all", "--json"]);
  expect(result.code).toBe(0);
  expect(getChatIds(result).sort()).toEqual(getAllChatIds());
});

test("a page that fails keeps the pages before it", async () => {
  setLargeAccount();
  site.intercept = ({ query }) => query["lte_cursor.updated_at"] && { status: 500, body: "" };
  const result = await run(["list", "--all", "--json"]);
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining("HTTP 500") });
  expect(getChatIds(result)).toHaveLength(50);
});

test("the newest chat takes one page and one read, with the app's own version and the client headers", async () => {
  setLargeAccount();
  expect((await run(["show"])).stdout).toContain("answer 0");
  expect(site.log.map(({ path }) => path)).toEqual([PATHS.list, PATHS.chat]);
  for (const { headers } of site.log) {
    expect(headers).toMatchObject({
      "x-client-platform": "web",
      "x-client-version": APP_VERSION,
      "x-client-bundle-id": "com.deepseek.chat",
      "x-client-locale": "en_US",
      "x-client-timezone-offset": "0",
    });
  }
  expect(site.log[1].query).toEqual({ chat_session_id: createUuid(0) });
});

test("the newest chat is found behind a whole page of old pinned ones", async () => {
  site.chats = createHistories(80);
  for (let n = 10; n < 70; n++) updateChat(n, { pinned: true });
  expect((await run(["show"])).stdout).toContain("answer 0");
});

test("title words are tried on the newest hundred chats, and on older ones only while nothing matches", async () => {
  setLargeAccount();
  updateChat(3, { title: "Cache plan" });
  updateChat(220, { title: "Cache sizes 007" });
  expect((await run(["show", "CACHE"])).stdout).toContain("answer 3");
  // Three pages, and the first again for the chats that were updated meanwhile.
  expect(site.getRequests("list")).toHaveLength(4);
  expect((await run(["show", "007"])).stdout).toContain("answer 220");
});

test("an id or a chat's URL needs no list", async () => {
  setLargeAccount();
  const result = await run(["show", `https://chat.deepseek.com/a/chat/s/${createUuid(200)}?from=x`]);
  expect(result.stdout).toContain("answer 200");
  expect(site.log).toHaveLength(1);
});

test("--since goes by the last update, and an old pinned chat does not end the paging", async () => {
  const toEpochSeconds = (date) => Date.parse(date) / 1000;
  const createChat = (n, fields) => createHistory(createBranch(["q", "a"]), { id: createUuid(n), ...fields });
  site.chats = [
    createChat(1, { inserted_at: toEpochSeconds("2026-01-05"), updated_at: toEpochSeconds("2026-06-01") }),
    ...Array.from({ length: 150 }, (_, n) => createChat(10 + n, { updated_at: toEpochSeconds("2026-05-31") - n })),
    createChat(3, { updated_at: toEpochSeconds("2025-02-01"), pinned: true }),
  ];
  expect(getChatIds(await run(["list", "--since", "2026-06-01", "--json"]))).toEqual([createUuid(1)]);
  expect(site.log).toHaveLength(1);
});

test("an account with no chats lists nothing, and has no chat to show", async () => {
  expect(await run(["list", "--json"])).toMatchObject({ code: 0, stdout: "[]\n" });
  expect(await run(["show"])).toMatchObject({ code: 2, stdout: "" });
});
