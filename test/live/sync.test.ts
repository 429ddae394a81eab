import { beforeEach, expect, test, vi } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createMessage,
  createUuid,
  T0,
  toMappingExport,
  toVersion3Export,
} from "../support/deepseek.ts";
import { createErrorResponse, PATHS, TOKEN } from "../support/deepseekMockServer.ts";
import { findFilesContaining, getWriteTimes, listFiles, readChatFiles, readSingleChatFile } from "../support/files.ts";
import { startSignedInSite } from "../support/live.ts";

const live = await startSignedInSite();
const { site } = live;
let archive;
beforeEach(() => {
  archive = createTestArchive();
});

const runWithArchive = (args, env) => live.run(args, { DSWEB_ARCHIVE: archive.directory, ...env });
const getChatRequests = () => site.getRequests("chat");
const getRequestedChatIds = () => getChatRequests().map(({ query }) => query.chat_session_id);
function runSync(flags = [], env = {}) {
  site.log = [];
  return runWithArchive(["export", "--all", "--json", ...flags], env);
}
function appendRound(n) {
  const { chat_session: session, chat_messages: messages } = site.chats[n];
  messages.push(createMessage(3, 2, "USER", "one more"), createMessage(4, 3, "ASSISTANT", "the new answer"));
  Object.assign(session, { updated_at: T0 + 100, current_message_id: 4 });
}

test("a sync that is killed resumes, reads only what is new or changed, and then only the newest few", async () => {
  site.chats = createHistories(50);
  site.intercept = ({ path }) => (path === PATHS.chat && getChatRequests().length > 20 ? "hang" : undefined);
  const first = live.start(["export", "--all"], { DSWEB_ARCHIVE: archive.directory });
  await vi.waitUntil(() => getChatRequests().length > 20, { timeout: 60_000 });
  first.child.kill("SIGKILL");
  await first.done;
  expect((await archive.run(["search", "question"])).stderr).toContain("did not finish");

  site.intercept = undefined;
  appendRound(3);
  expect((await runSync()).json()).toMatchObject({ written: 31, unchanged: 19, failed: [] });
  // Chats 0 and 1 are read too, as two of the newest three.
  expect(getChatRequests()).toHaveLength(33);
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(50);
  expect(listFiles(archive.directory).filter((path) => path.includes("tmp"))).toEqual([]);

  const before = getWriteTimes(archive.directory);
  expect((await runSync()).json()).toMatchObject({ written: 0, unchanged: 50 });
  expect(getRequestedChatIds()).toEqual([3, 0, 1].map(createUuid));
  expect(getWriteTimes(archive.directory)).toEqual(before);
  expect((await archive.run(["search", "question"])).stderr).not.toContain("failed");
});

test("reads are paced, one at a time, and none is made while a rate limit lasts", async () => {
  site.chats = createHistories(8);
  site.intercept = ({ path }) =>
    path === PATHS.chat && getChatRequests().length === 6
      ? { status: 429, headers: { "retry-after": "2" }, body: "" }
      : undefined;
  expect((await runSync([], { DSWEB_DELAY_MS: "300" })).json()).toMatchObject({ written: 8, failed: [] });
  expect(site.maxConcurrency).toBe(1);
  const times = getChatRequests().map(({ time }) => time);
  expect(times[6] - times[5]).toBeGreaterThanOrEqual(2000);
  expect(times[5] - times[0]).toBeGreaterThan(4 * 300);
});

test.each([
  ["a rate limit that never ends", { status: 429, headers: { "retry-after": "0" }, body: "" }, 4, "rate limit"],
  ["a lost login", createErrorResponse(40003, "INVALID_TOKEN"), 3, "expired"],
])("%s stops the sync, which keeps its work and records the failure", async (_, response, code, reason) => {
  site.chats = createHistories(20);
  site.intercept = ({ path }) => (path === PATHS.chat && getChatRequests().length > 5 ? response : undefined);
  const result = await runSync();
  expect([result.code, result.json().written]).toEqual([code, 5]);
  expect(getChatRequests().length).toBeLessThanOrEqual(10);
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(5);

  site.intercept = undefined;
  expect((await runWithArchive(["doctor"])).stdout).toMatch(new RegExp(`last sync.*failed.*${reason}`));
  expect((await runWithArchive(["search", "answer"])).stderr).toMatch(new RegExp(`last sync.*failed.*${reason}`));
});

test("bad chats are named, the rest go on, and the next sync tries only those", async () => {
  site.chats = createHistories(5);
  const errorResponsesById = { [createUuid(1)]: { status: 500, body: "" }, [createUuid(3)]: "drop" };
  site.intercept = ({ query }) => errorResponsesById[query.chat_session_id];
  const result = await runSync();
  expect(result).toMatchObject({ code: 5, stderr: expect.stringContaining("Chat 1") });
  expect(result.json()).toMatchObject({ written: 3, failed: [{ id: createUuid(1) }, { id: createUuid(3) }] });

  site.intercept = undefined;
  expect((await runSync()).json()).toMatchObject({ written: 2, unchanged: 3, failed: [] });
});

test("a chat deleted on the site stays, and changed options render again without a download", async () => {
  site.chats = [
    createHistory(
      createBranch([
        "q",
        [
          { type: "THINK", content: "pondering" },
          { type: "RESPONSE", content: "a" },
        ],
      ]),
    ),
  ];
  await runSync();
  site.chats = [];
  expect((await runSync(["--no-thinking"])).json()).toMatchObject({ written: 1 });
  expect(getChatRequests()).toEqual([]);
  expect(readSingleChatFile(archive.directory).text).not.toContain("pondering");
});

test("another account is refused, naming --profile", async () => {
  site.chats = createHistories(1);
  await runSync();
  Object.assign(site, { account: { id: "account-2", email: "ot****r@example.com" }, chats: createHistories(3) });
  expect(await runSync()).toMatchObject({ code: 2, stderr: expect.stringContaining("--profile") });
  expect(getChatRequests()).toEqual([]);
  expect((await runWithArchive(["doctor"])).stdout).not.toContain("example.com");
});

test("neither the token nor a signed URL reaches the archive", async () => {
  const upload = { type: "FILE", files: [{ file_name: "a.png", file_size: 2000, signed_path: "/file?state=SIGNED" }] };
  site.chats = [createHistory(createBranch([[upload, { type: "REQUEST", content: "see" }], "ok"]))];
  const result = await runWithArchive(["export"]);
  expect(result.stdout).toContain(readSingleChatFile(archive.directory).path);
  expect(readSingleChatFile(archive.directory).text).toContain("a.png (2.0 KB), not included");
  expect([TOKEN, "SIGNED"].flatMap((secret) => findFilesContaining(archive.directory, secret))).toEqual([]);
});

test("after an import, a sync reads the newest few and the chats whose export lacks something", async () => {
  const createSearchRound = (results) =>
    createBranch([
      "q",
      [
        { type: "SEARCH", results },
        { type: "RESPONSE", content: "So.[citation:1]" },
      ],
    ]);
  const url = "https://example.com/so";
  site.chats = [
    createHistory(createSearchRound([{ url, cite_index: 1 }]), { id: createUuid(9), updated_at: T0 - 9000 }),
    ...createHistories(6),
  ];
  await archive.import(
    [
      createHistory(createSearchRound([{ url }]), { id: createUuid(9), updated_at: T0 - 9000 }),
      ...createHistories(6),
    ].map(toVersion3Export),
  );
  expect((await runSync()).json()).toMatchObject({ written: 1, unchanged: 6 });
  expect(getRequestedChatIds()).toEqual([0, 1, 2, 9].map(createUuid));
  expect(Object.values(readChatFiles(archive.directory)).join()).toContain(`So.[(1)](${url})`);
});

test("after an import of conversations.json, a sync writes the same files as without the import", async () => {
  site.chats = createHistories(5);
  site.chats[4].chat_session.pinned = true;
  site.chats[3].chat_messages[1].status = "INCOMPLETE";
  await runSync();
  const expectedFiles = readChatFiles(archive.directory);
  archive = createTestArchive();
  await archive.import(site.chats.map(toMappingExport));
  await runSync();
  expect(readChatFiles(archive.directory)).toEqual(expectedFiles);
});

test("a chat that is incomplete is read again, until it is complete", async () => {
  const completeChat = createHistory(createBranch(["q1", "a1", "q2", "a2"]));
  site.chats = [{ ...completeChat, chat_messages: completeChat.chat_messages.slice(0, 2) }];
  expect((await runSync()).code).toBe(5);
  site.chats = [completeChat];
  expect((await runSync()).code).toBe(0);
  expect(readSingleChatFile(archive.directory).text).toMatch(/a2\n$/);
});

test("many bad chats at the head of the list do not keep the older ones out", async () => {
  site.chats = createHistories(40);
  site.intercept = ({ query }) =>
    Number(query.chat_session_id?.slice(-2)) < 35 ? createErrorResponse(40999, "NO") : undefined;
  expect((await runSync()).json().written).toBe(5);
});

test("an import does not make a failed sync look successful", async () => {
  site.token = "another";
  await runSync();
  await archive.import(createHistories(1));
  expect((await archive.run(["search", "answer"])).stderr).toMatch(/failed.*expired.*from a file/s);
});
