import { join } from "node:path";
import { expect, test } from "vitest";
import { copyBuiltPackage, createPlanningChats, PLANTED_WRITE, SECRET } from "../support/agents.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createSavedResponse, createUuid, toMappingExport } from "../support/deepseek.ts";
import { connectMcpClient } from "./client.ts";

const exportFile = writeTempFile("conversations.json", createPlanningChats().map(toMappingExport));
const startServer = (path = exportFile) => connectMcpClient(["--from", path]);
const PAGE_FOOTER = /\n\[Page \d+ of \d+\.[^\n]*\]$/;

test.each(["legacy", "auto"])("a client that negotiates as %s finds four read-only tools", async (mode) => {
  const { client, callTool } = await connectMcpClient(["--demo"], {}, { versionNegotiation: { mode } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["list_chats", "search_chats", "handoff", "read_rounds"]);
  for (const { annotations } of tools) expect(annotations).toMatchObject({ readOnlyHint: true });
  const [newest] = (await runCli(["list", "--demo", "--json"])).json();
  expect(await callTool("handoff")).toContain(newest.title);
});

test("list_chats gives the newest first, filters by words and days, and says when there are more", async () => {
  const { callTool } = await startServer();
  const two = await callTool("list_chats", { count: 2 });
  expect(two.split("\n").slice(0, 2)).toEqual([
    `${createUuid(0)}  2026-09-21 14:13  Cache design`,
    `${createUuid(1)}  2026-09-20 14:13  连接池泄漏`,
  ]);
  expect(two).toContain("These are the newest 2");
  expect(await callTool("list_chats", { query: "NOTES deploy" })).toMatch(/^\S+ .* Deploy <b>notes<\/b>$/);
  expect(await callTool("list_chats", { since: "2026-09-20", until: "2026-09-20" })).toMatch(/^\S+ .* 连接池泄漏$/);
  expect(await callTool("list_chats", { query: "kafka" })).toBe("No chats found.");
});

test("handoff takes a chat as the command line does, and points at read_rounds for the rest", async () => {
  const { callTool } = await startServer();
  const pack = await callTool("handoff", { goal: "write the migration" });
  expect(pack).toContain("The rollout takes one day.");
  expect(pack).toContain("write the migration");
  expect(pack).toContain(`read_rounds chat="${createUuid(0)}" rounds="`);
  for (const chat of ["泄漏", createUuid(1).slice(0, 8), `https://chat.deepseek.com/a/chat/s/${createUuid(1)}`]) {
    expect(await callTool("handoff", { chat })).toContain("因为没有关闭连接。");
  }
});

test("maxTokens holds the pack to its budget", async () => {
  const texts = Array.from({ length: 400 }, (_, n) => `Service ${n} must listen on port ${9000 + n} and log to disk.`);
  const { callTool } = await startServer(writeTempFile("chat.json", createSavedResponse(texts)));
  expect((await callTool("handoff")).length * 0.3).toBeGreaterThan(2000);
  expect((await callTool("handoff", { maxTokens: 600 })).length * 0.3).toBeLessThanOrEqual(600);
});

test("read_rounds gives the rounds asked for, in full, and no others", async () => {
  const { callTool, getToolError } = await startServer();
  const text = await callTool("read_rounds", { chat: "cache", rounds: "2-3,6" });
  expect(text.match(/(?<=The )\S+(?= takes one day)/g)).toEqual(["index", "expiry", "rollout"]);
  expect(await callTool("read_rounds", { chat: "cache", rounds: 4 })).toContain("The warm-up takes one day.");
  expect(await getToolError("read_rounds", { chat: "cache", rounds: "7" })).toContain("this chat has 6 rounds");
});

test("search_chats reads the archive, and says how to make one when there is none", async () => {
  const env = { DSWEB_ARCHIVE: join(createTempDirectory(), "archive") };
  const { callTool, getToolError } = await connectMcpClient([], env);
  expect(await getToolError("search_chats", { query: "关闭" })).toContain("dsweb export --all");
  await runCli(["export", "--all", "--from", exportFile], { env });
  const found = await callTool("search_chats", { query: "关闭" });
  expect(found).toContain(createUuid(1));
  expect(found).toContain("没有关闭连接");
  expect(found).not.toContain(createUuid(0));
});

test("a search hit from a transcript says how to read it from the archive", async () => {
  const env = { DSWEB_ARCHIVE: join(createTempDirectory(), "archive") };
  await runCli(["export", "--from", writeTempFile("a.md", "## User\n\nWhy knead?\n\n## Kimi\n\nFor gluten.\n")], {
    env,
  });
  const { callTool } = await connectMcpClient([], env);
  const [, chat, site] = /^(\w+) .*site="(\w+)"/.exec(await callTool("search_chats", { query: "gluten" }));
  const pack = await callTool("handoff", { chat, site });
  expect(pack).toContain("For gluten.");
  expect(pack).toContain(`read_rounds chat="${chat}" site="${site}"`);
});

test("site may be in any case, and an empty argument counts as absent", async () => {
  const { callTool } = await startServer();
  expect(await callTool("handoff", { site: "DeepSeek" })).toBe(await callTool("handoff", { site: "", rounds: "" }));
});

test("the handoff prompt brings the pack as a message from the user", async () => {
  const { client } = await startServer();
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["handoff"]);
  const { messages } = await client.getPrompt({ name: "handoff", arguments: { chat: "泄漏" } });
  expect(messages).toMatchObject([{ role: "user", content: { text: expect.stringContaining("因为没有关闭连接。") } }]);
  expect((await client.getPrompt({ name: "handoff" })).messages[0].content.text).toContain("Cache design");
});

test("the prompt joins a title that Claude Code split at its space, and otherwise keeps the goal", async () => {
  const { client } = await startServer();
  const getPromptText = async (args) =>
    (await client.getPrompt({ name: "handoff", arguments: args })).messages[0].content.text;
  expect(await getPromptText({ chat: "deploy", goal: "notes" })).toContain("It is not escaped.");
  expect(await getPromptText({ chat: "cache", goal: "design" })).toBe(await getPromptText({ chat: "cache design" }));
  expect(await getPromptText({ chat: '"cache', goal: 'design"' })).toBe(await getPromptText({ chat: "cache design" }));
  expect(await getPromptText({ chat: "cache", goal: "implement" })).toContain("implement");
});

test("handoff takes several chats, some rounds, or every round verbatim", async () => {
  const { callTool } = await startServer();
  expect(await callTool("handoff", { chats: ["cache", "泄漏"] })).toMatch(
    /因为没有关闭连接。[\s\S]*The rollout takes one day/,
  );
  const early = await callTool("handoff", { chat: "cache", rounds: "1-3" });
  expect([early.includes("The expiry takes"), early.includes("The rollout takes")]).toEqual([true, false]);
  expect(await callTool("handoff", { chat: "cache", full: true })).not.toMatch(/^1\. Q:/m);
});

test("search_chats with a chat gives each of its matching rounds, in order", async () => {
  const { callTool } = await startServer();
  const found = await callTool("search_chats", { query: "one day", chat: "cache" });
  expect(found.match(/^Round \d+/gm)).toEqual([1, 2, 3, 4, 5, 6].map((n) => `Round ${n}`));
  expect(await callTool("search_chats", { query: "kafka", chat: "cache" })).toContain("No round");
});

test("a secret is masked in titles, packs, rounds, snippets and errors", async () => {
  const { callTool, getToolError } = await startServer();
  const texts = [
    await callTool("list_chats"),
    await callTool("handoff", { chat: createUuid(2) }),
    await callTool("read_rounds", { chat: createUuid(2), rounds: "1" }),
    await callTool("search_chats", { query: "tonight" }),
    await getToolError("handoff", { chat: "deploy" }),
  ];
  for (const text of texts) {
    expect(text).toMatch(/Deploy with .?\[REDACTED/);
    expect(text).not.toContain(SECRET.slice(3, 15));
  }
});

test("a long result is split into pages that fit every agent's limits and concatenate to the full text, even if the chat changes", async () => {
  const directory = createTempDirectory();
  const path = writeTempFile(
    "chat.json",
    createSavedResponse(["写一篇长文", `${"池😀".repeat(20_000)}\n${"a line\n".repeat(9000)}`]),
    directory,
  );
  const expected = (await runCli(["show", "--from", path])).stdout;
  const { callTool, getToolError } = await startServer(path);
  const pages = [await callTool("read_rounds", { rounds: "1" })];
  writeTempFile("chat.json", createSavedResponse(["Changed", "since then"]), directory);
  while (pages.at(-1).includes(`page=${pages.length + 1}.`)) {
    pages.push(await callTool("read_rounds", { page: pages.length + 1, rounds: "1" }));
  }
  expect(pages.length).toBeGreaterThan(4);
  for (const page of pages) {
    expect(Buffer.byteLength(page)).toBeLessThan(45_000);
    expect(page.length).toBeLessThanOrEqual(24_000);
    expect(page.split("\n").length).toBeLessThanOrEqual(900);
  }
  expect(pages.map((page) => page.replace(PAGE_FOOTER, "")).join("")).toBe(expected);
  expect(await getToolError("read_rounds", { rounds: "1", page: 99 })).toContain(`has ${pages.length} pages`);
  expect(await callTool("read_rounds", { rounds: "1" })).toContain("since then");
});

test("a later page of a result that is no longer in memory is an error, not a page of another chat", async () => {
  const directory = createTempDirectory();
  const saveChat = (word) =>
    writeTempFile("chat.json", createSavedResponse([word, `${word} `.repeat(10_000)]), directory);
  const { callTool, getToolError } = await startServer(saveChat("first"));
  expect(await callTool("handoff", { full: true })).toContain("[Page 1 of");
  for (let index = 0; index < 8; index++) await callTool("handoff", { full: true, goal: `Task ${index}` });
  saveChat("second");
  expect(await getToolError("handoff", { full: true, page: 2 })).toContain("start at page 1");
});

test("a chat with a missing message is reported as incomplete, on every page", async () => {
  const messages = createBranch(["one", "two", "three", "four", "five", "long ".repeat(10_000)]).toSpliced(2, 1);
  const { callTool } = await startServer(writeTempFile("chat.json", [toMappingExport(createHistory(messages))]));
  expect(await callTool("handoff")).toMatch(/^Incomplete: /);
  expect(await callTool("handoff", { page: 2 })).toContain("The result is incomplete");
});

test("an error says what to do next, and the server keeps running", async () => {
  const { callTool, getToolError } = await startServer();
  expect(await getToolError("handoff", { chat: "kafka" })).toMatch(/No chat matches "kafka".*\n.*list_chats/);
  expect(await getToolError("handoff", { chat: "deploy" })).toContain(createUuid(3).slice(0, 8));
  expect(await getToolError("handoff", { title: "泄漏" })).toContain("title");
  expect(await getToolError("handoff", { maxTokens: -1 })).toContain("maxTokens");
  expect(await getToolError("list_chats", { since: "2026-02-30" })).toContain("since");
  expect(await getToolError("list_chats", { since: "2026-03-02", until: "2026-03-01" })).toContain("no chat can match");
  expect(await getToolError("read_rounds", { rounds: "last" })).toContain("3-5,9");
  expect(await getToolError("search_chats", { query: " " })).toContain("query");
  expect(await callTool("list_chats")).toContain("Cache design");
});

test("a source that cannot be read is an error that the user must fix", async () => {
  const { getToolError } = await startServer(join(createTempDirectory(), "gone.zip"));
  expect(await getToolError("list_chats")).toMatch(/gone\.zip[\s\S]*Tell the user/);
});

test("the server refuses to start when the self-check fails or the flags conflict", async () => {
  const copy = copyBuiltPackage();
  writeTempFile("dist/planted.js", PLANTED_WRITE, copy);
  expect(await runCli(["mcp", "--demo"], { cli: join(copy, "dist/cli.js") })).toMatchObject({ code: 6, stdout: "" });
  expect(await runCli(["mcp", "--demo", "--from", exportFile])).toMatchObject({ code: 2, stdout: "" });
  expect(await runCli(["mcp", "--demo"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
});
