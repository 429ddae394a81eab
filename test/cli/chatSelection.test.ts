import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, T0 } from "../support/deepseek.ts";

const createChat = (n, title, texts) =>
  createHistory(createBranch(texts), { id: createUuid(n), title, updated_at: T0 - n * 60 });
const createClaudeChat = (n, name, texts, overrides = {}) => ({
  uuid: createUuid(n),
  name,
  created_at: "2026-08-01T10:00:00Z",
  updated_at: `2026-08-0${9 - n}T10:00:00Z`,
  chat_messages: texts.map((text, index) => ({
    uuid: `m${n}-${index}`,
    text,
    sender: index % 2 ? "assistant" : "human",
  })),
  ...overrides,
});

test("a title query is split between Chinese and Latin text, and no match suggests search", async () => {
  const from = [
    "--from",
    writeTempFile("a.json", [createChat(0, "其他", ["问", "答"]), createChat(1, "像素风地牢网站 PRD", ["问", "三层"])]),
  ];
  expect((await runCli(["handoff", "地牢prd", ...from])).stdout).toContain("三层");
  expect((await runCli(["list", "地牢PRD", "--json", ...from])).json()).toHaveLength(1);
  const noMatch = await runCli(["handoff", "天空", "城堡", ...from]);
  expect([noMatch.code, noMatch.stderr]).toEqual([2, expect.stringMatching(/"天空 城堡"[\s\S]*dsweb search/)]);
});

describe("empty chats", () => {
  const empty = [createClaudeChat(0, "Unused", []), createClaudeChat(1, "Blanked", ["", ""])];
  const from = [
    "--from",
    writeTempFile("a.json", [...empty, createClaudeChat(2, "Garden", ["When to sow?", "In May."])]),
  ];

  test("are skipped when no chat is named", async () => {
    const { code, stdout, stderr } = await runCli(["handoff", ...from]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("In May.")]);
    expect(stderr).toContain("2 newer chats");
  });

  test.each([["Unused"], ["Blanked"]])("give no pack when named: %s", async (name) => {
    const expected = { code: 2, stdout: "", stderr: expect.stringContaining("is empty") };
    expect(await runCli(["handoff", name, ...from])).toMatchObject(expected);
  });

  test("give no pack when there is no other", async () => {
    expect(await runCli(["handoff", "--from", writeTempFile("a.json", empty)])).toMatchObject({ code: 2, stdout: "" });
  });
});

test("a saved Claude share is chosen by its own URL", async () => {
  const share = createClaudeChat(3, undefined, ["Shared?", "Yes, shared."], { snapshot_name: "A share" });
  const from = ["--from", writeTempFile("a.json", [createClaudeChat(0, "Other", ["a", "b"]), share])];
  expect((await runCli(["show", `https://claude.ai/share/${createUuid(3)}`, ...from])).stdout).toContain(
    "Yes, shared.",
  );
});

test("the URL of a site that is not read live is refused before any request", async () => {
  const { code, stderr } = await runCli(["handoff", `https://chat.qwen.ai/c/${createUuid(1)}`]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/chat\.qwen\.ai[\s\S]*--from/)]);
});

describe("chats of several sites in one archive", async () => {
  const archive = join(createTempDirectory(), "archive");
  const chats = [
    createChat(0, "Cache design", ["Which cache?", "Redis."]),
    createClaudeChat(1, "Garden plan", ["When?", "In May."]),
  ];
  await runCli(["export", "--all", "--from", writeTempFile("a.json", chats), "--out", archive]);
  const fileName = readdirSync(archive).find((name) => name.startsWith("Garden"));

  test.each([
    ["file name", [fileName]],
    ["path", [join(archive, fileName)]],
    ["file name without quotes", fileName.split(" ")],
    ["hash", [/\((\w+)\)/.exec(fileName)[1]]],
  ])("a note's %s names its chat", async (_, args) => {
    expect((await runCli(["handoff", ...args, "--from", archive])).stdout).toContain("In May.");
  });

  test("a note's name beside another chat's gives both chats", async () => {
    const { stdout } = await runCli(["handoff", "cache", fileName, "--from", archive]);
    expect([stdout.includes("Redis."), stdout.includes("In May.")]).toEqual([true, true]);
  });

  test("list shows each one's site, and --site filters", async () => {
    expect((await runCli(["list", "--from", archive])).stdout).toMatch(/deepseek +Cache design\n.*claude +Garden plan/);
    const filtered = await runCli(["list", "--from", archive, "--site", "claude", "--json"]);
    expect(filtered.json()).toMatchObject([{ site: "claude", title: "Garden plan" }]);
  });

  test("DSWEB_SITE filters nothing, and a misspelt --site is refused", async () => {
    const listed = await runCli(["list", "--from", archive, "--json"], { env: { DSWEB_SITE: "claude" } });
    expect(listed.json()).toHaveLength(2);
    expect(await runCli(["list", "--from", archive, "--site", "cluade"])).toMatchObject({ code: 2, stdout: "" });
  });

  test("a pack from it says when the copy was saved", async () => {
    expect((await runCli(["handoff", "--from", archive])).stdout).toMatch(/saved.* \d{4}-\d\d-\d\d/i);
  });
});

test("a transcript's note needs no --from, and its pack's commands read the archive", async () => {
  const env = { DSWEB_ARCHIVE: join(createTempDirectory(), "archive") };
  await runCli(["export", "--from", writeTempFile("a.md", "## User\n\nWhy knead?\n\n## Kimi\n\nFor gluten.\n")], {
    env,
  });
  const fileName = readdirSync(env.DSWEB_ARCHIVE).find((name) => name.startsWith("Why"));
  const [, id, from] = /dsweb show (\w+) --rounds \w+ --from "?([^`"\n]+)/.exec(
    (await runCli(["handoff", fileName], { env })).stdout,
  );
  expect((await runCli(["show", id, "--from", from])).stdout).toContain("For gluten.");
});
