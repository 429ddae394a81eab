import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/cli.ts";
import { createBranch, createHistory, createMessage, createUuid, T0, wrapInEnvelope } from "../support/deepseek.ts";
import { flattenMessage, TOKEN } from "../support/deepseekMockServer.ts";
import { findFilesContaining } from "../support/files.ts";
import { startSignedInSite } from "../support/live.ts";

const { site, run, env, login, copyHome } = await startSignedInSite();

test("login names the masked account, and never the token", () => {
  expect(login.stdout).toBe("Signed in as pl****r@example.com.\n");
  expect(login.stderr).not.toContain(TOKEN);
});

test("a chat of 1,200 messages is read completely and in order", async () => {
  const texts = Array.from({ length: 1200 }, (_, n) => `msg-${String(n + 1).padStart(4, "0")}`);
  site.chats = [createHistory(createBranch(texts))];
  const completeResult = await run(["show"]);
  expect(completeResult.code).toBe(0);
  expect(completeResult.stdout.match(/msg-\d+/g)).toEqual(texts);

  site.chats[0].chat_messages.splice(599, 1);
  const incompleteResult = await run(["show"]);
  expect(incompleteResult).toMatchObject({ code: 5, stderr: expect.stringMatching(/gap.*601/) });
  expect(incompleteResult.stdout.match(/msg-\d+/g)).toEqual(texts.toSpliced(599, 1));
});

test("the flat shape reads like the shape with fragments", async () => {
  const reply = [
    { type: "SEARCH", results: [{ url: "https://example.com/moon", cite_index: 1 }] },
    { type: "THINK", content: "Gravity." },
    { type: "RESPONSE", content: "Two bulges.[citation:1]" },
  ];
  const chat = createHistory(createBranch(["为什么有潮汐？", reply]));
  site.chats = [chat];
  const fragmentResult = await run(["show", "--thinking"]);
  site.intercept = () => ({ body: wrapInEnvelope({ ...chat, chat_messages: chat.chat_messages.map(flattenMessage) }) });
  expect((await run(["show", createUuid(0), "--thinking"])).stdout).toBe(fragmentResult.stdout);
  expect(fragmentResult.stdout).toContain("Two bulges.[(1)](https://example.com/moon)");
});

test("a share is read without a login, and takes its title from its first question", async () => {
  site.shares.abcdef0123456789xy = [
    createMessage(5, 4, "USER", "Plan the move"),
    createMessage(6, 5, "ASSISTANT", "Rent a van"),
  ];
  const result = await run(["show", "https://chat.deepseek.com/share/abcdef0123456789xy", "--profile", "nobody"]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/^# Plan the move\n.*Rent a van/s) });
  expect((await run(["show", "https://chat.deepseek.com/share/gone"])).code).toBe(2);
});

test("unquoted words name an old chat that has them all, though newer chats have one each", async () => {
  const titles = { 0: "Cache sizes", 1: "Logo design", 240: "Cache design" };
  site.chats = Array.from({ length: 250 }, (_, n) =>
    createHistory(createBranch(["Why?", "Because."]), {
      id: createUuid(n),
      title: titles[n] ?? `Chat ${n}`,
      updated_at: T0 - n * 60,
    }),
  );
  expect((await run(["handoff", "cache", "design", "--json"])).json()).toMatchObject({
    id: createUuid(240),
    rounds: 1,
  });
});

test("for a chat that the site has deleted, the error points to the archive's copy", async () => {
  const archiveEnv = { DSWEB_ARCHIVE: join(createTempDirectory(), "archive") };
  site.chats = [createHistory(createBranch(["Why?", "Because."]), { id: createUuid(1) })];
  await run(["export", "--all"], archiveEnv);
  site.chats = [];
  const expectedFailure = { code: 2, stdout: "", stderr: expect.stringContaining(archiveEnv.DSWEB_ARCHIVE) };
  expect(await run(["handoff", createUuid(1)], archiveEnv)).toMatchObject(expectedFailure);
});

test("list, show and handoff leave no chat text on disk, and no output holds the token", async () => {
  site.chats = [createHistory(createBranch(["needle-in-question", "needle-in-answer"]), { title: "needle-in-title" })];
  const tempDirectory = createTempDirectory();
  for (const command of ["list", "show", "handoff", "doctor"]) {
    const result = await run([command, "--verbose"], { TMPDIR: tempDirectory, DEBUG: "*" });
    expect(result.code).toBe(0);
    expect(result.stdout + result.stderr).not.toContain(TOKEN);
    expect(result.stderr).toContain("GET /api/v0/chat_session/fetch_page: 200");
  }
  expect([env.DSWEB_HOME, tempDirectory].flatMap((directory) => findFilesContaining(directory, "needle-in"))).toEqual(
    [],
  );
});

test("logout removes the profile, after which reading asks for a login", async () => {
  const home = { DSWEB_HOME: copyHome() };
  expect((await run(["logout"], home)).code).toBe(0);
  expect(existsSync(join(home.DSWEB_HOME, "profiles/default"))).toBe(false);
  expect(await run(["logout"], home)).toMatchObject({ code: 0, stdout: expect.stringContaining("no login") });
  expect((await run(["list"], home)).code).toBe(3);
});
