import { expect, test } from "vitest";
import { createClaudeChat, createClaudeReply, createHumanMessage } from "../support/claude.ts";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, T0, toMappingExport } from "../support/deepseek.ts";
import { createPageOpener } from "../support/page.ts";
import { exportBothFormats } from "./exportHelpers.ts";

const open = await createPageOpener();
const titles = ["Redis 连接池", "100% <b>sure</b>", "redis eviction"];
const questions = [
  ["how big?"],
  ["first", `${"log line\n".repeat(2000)}</script> 为什么 ＫＡＦＫＡ 很慢`],
  ["which policy?"],
];
const chats = titles.map((title, n) =>
  toMappingExport(
    createHistory(createBranch(questions[n].flatMap((question) => [question, "an answer"])), {
      id: createUuid(n),
      title,
      updated_at: T0 + 9000 + (2 - n) * 700_000,
    }),
  ),
);

async function openIndex(from) {
  const { indexUrl, noteIndex } = await exportBothFormats(from);
  const page = await open("about:blank");
  const [requests, consoleMessages] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (line) => consoleMessages.push(line.text()));
  page.on("pageerror", (error) => consoleMessages.push(error.message));
  await page.goto(indexUrl.href);
  return {
    page,
    noteIndex,
    requests,
    complaints: consoleMessages,
    texts: (selector) => page.locator(selector).allTextContents(),
  };
}

test("the index groups by month, and filters titles by terms in any case and order, with no request", async () => {
  const {
    page,
    texts,
    requests,
    complaints: consoleMessages,
    noteIndex,
  } = await openIndex(writeTempFile("conversations.json", chats));
  expect([await texts("h2"), await texts("li a")]).toEqual([["2026-10", "2026-09"], titles]);
  await page.fill("input", "池 REDIS");
  expect(await texts(":is(h2, li a, output):visible")).toEqual(["1 of 3 chats", "2026-10", titles[0]]);
  expect(await page.innerText("body")).toContain("dsweb search");
  expect([requests.length, consoleMessages]).toEqual([1, []]);
  expect(noteIndex + (await page.innerText("body"))).not.toContain("deepseek");
});

test("a term in a question links to its round, and the page links back to the index", async () => {
  const { page, texts } = await openIndex(writeTempFile("conversations.json", chats));
  await page.fill("input", "sure kafka");
  expect(await texts("li:visible a")).toEqual([
    titles[1],
    expect.stringMatching(/^Round 2 ….*<\/script> 为什么 ＫＡＦＫＡ 很慢$/),
  ]);
  await page.click(".hits a");
  await page.waitForSelector("article");
  expect([await page.title(), await texts(":target h2")]).toEqual([titles[1], ["Round 2: User", "Assistant"]]);
  await page.click("text=All chats");
  await page.waitForSelector("search");
  expect(await page.title()).toBe("Chat archive");
});

test("with several sites both indexes label each chat's site, and only the site selector filters by it", async () => {
  const directory = createTempDirectory();
  writeTempFile("deepseek/conversations.json", chats, directory);
  writeTempFile(
    "claude/conversations.json",
    [createClaudeChat([createHumanMessage("hello"), createClaudeReply("hi")])],
    directory,
  );
  const { page, texts, noteIndex } = await openIndex(directory);
  expect([noteIndex.match(/\(deepseek\)/g).length, noteIndex.match(/\(claude\)/g).length]).toEqual([3, 1]);
  await page.fill("input", "deep");
  expect(await texts("output")).toEqual(["0 of 4 chats"]);
  await page.fill("input", "");
  await page.selectOption("select", "claude");
  expect(await texts("li:visible small")).toEqual(["claude"]);
});
