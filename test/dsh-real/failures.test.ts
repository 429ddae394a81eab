// The panel with a long list, and when something goes wrong.
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { createPlanningChats, PLANTED_WRITE } from "../support/agents.ts";
import { writeTempFile } from "../support/cli.ts";
import { createHistories } from "../support/deepseek.ts";
import { PATHS } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";
import { createDshHome, startDsh } from "./dsh.ts";
import { createDshPageOpener, delayResponses, startDshForTest } from "./dshPage.ts";

const { site, env } = await startSignedInSite();
const dsh = await startDsh({ env });
afterAll(() => dsh.stop());
await dsh.addWorkspace("billing");
const openDshPage = await createDshPageOpener(dsh);

const COMMAND_LINE = /--\w|`|dsweb (login|list|doctor)/;
const isOlderPage = ({ query }) => "lte_cursor.updated_at" in query;
const createRateLimitResponse = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) }, body: {} });

beforeEach(() => {
  site.chats = createPlanningChats();
});

test("the panel says when it is loading, and when there are no chats", async () => {
  const { clickButton, waitForText } = await openDshPage();
  site.chats = [];
  const release = delayResponses(site, () => true);
  await clickButton("Web export");
  await waitForText("Loading chats…");
  release();
  await waitForText("No chats yet");
});

test.each([
  ["a rate limit", createRateLimitResponse(3600), "Too many requests", "请求受限"],
  ["a 503", { status: 503, body: "" }, "The site is having trouble", "网站出了故障"],
  ["a hang", "hang", "The site did not answer in time", "网站响应超时"],
  ["a dropped connection", "drop", "The site cannot be reached", "无法连接网站"],
  ["a login that has expired", { status: 401, body: {} }, "You need to log in", "需要登录"],
])("%s is named in the panel's language, with a step that the panel offers", async (_, response, english, chinese) => {
  const { page, panel, clickButton, waitForPack } = await openDshPage();
  const getAlertText = (hasText) => panel.getByRole("alert").filter({ hasText }).textContent();
  site.intercept = () => response;
  await clickButton("Web export");
  expect(await getAlertText(english)).not.toMatch(COMMAND_LINE);

  await page.evaluate(() => document.documentElement.setAttribute("lang", "zh-CN"));
  const alertText = await getAlertText(chinese);
  expect(alertText).toContain("DeepSeek");
  expect(alertText.replace(/DeepSeek|HTTP|Google|DSH|dsweb/g, "")).not.toMatch(/[a-z]{2}/i);

  site.intercept = undefined;
  await clickButton("重试");
  await waitForPack("rollout");
});

test("a pause that the site asks for is shown with its reason, and counts down", async () => {
  const { panel, clickButton } = await openDshPage();
  site.intercept = ({ path }) => (path === PATHS.chat ? createRateLimitResponse(120) : undefined);
  await clickButton("Web export");
  const notice = panel.getByRole("timer");
  const getSecondsLeft = async () =>
    Number(/rate limit.* try again in (\d+) seconds/.exec(await notice.textContent())[1]);
  const initialSeconds = await getSecondsLeft();
  expect(initialSeconds).toBeGreaterThan(90);
  await expect.poll(getSecondsLeft).toBeLessThan(initialSeconds);
  expect(site.getRequests("chat")).toHaveLength(1);
});

test("a deleted chat is named as gone, and trying again chooses no other", async () => {
  const { page, panel, clickButton, getRow, getTitles, getSelectedTitles, waitForPack, waitForText } =
    await openDshPage();
  await clickButton("Web export");
  await waitForPack("rollout");
  site.chats.splice(1, 1);
  await getRow("泄漏").click();
  await waitForText("This chat is gone");
  expect(await panel.getByRole("alert").textContent()).not.toMatch(COMMAND_LINE);

  await clickButton("Try again");
  await expect.poll(getTitles).toHaveLength(3);
  await waitForText("This chat is gone");
  expect(await getSelectedTitles()).toEqual([]);
  await page.locator(".dsweb-field input").press("ArrowDown");
  await waitForPack("rollout");
});

test("the filter finds chat 241 of 300, reading each older page once, and an old pinned chat shows from the start", async () => {
  site.chats = createHistories(300);
  site.chats[290].chat_session.pinned = true;
  const { clickButton, filter, getTitles, waitForPack, waitForText } = await openDshPage();
  await clickButton("Web export");
  await waitForPack("answer 0");
  expect(await getTitles()).toContain("Chat 290");
  expect(site.getRequests("list")).toHaveLength(1);

  await filter.fill("chat 241");
  await waitForPack("answer 241");
  expect(await getTitles()).toEqual(["Chat 241"]);
  await filter.fill("kafka");
  await waitForText("No title matches");
  // The other three requests are the first page, its reread for chats that moved meanwhile, and the pinned chats.
  const queries = site
    .getRequests("list")
    .filter(isOlderPage)
    .map(({ query }) => JSON.stringify(query));
  expect(site.getRequests("list")).toHaveLength(queries.length + 3);
  expect(new Set(queries).size).toBe(queries.length);
  await filter.fill("");
  expect(await getTitles()).toHaveLength(300);
});

test("a page that fails keeps the list, is not taken for its end, and can be tried again", async () => {
  site.chats = createHistories(300);
  const { panel, clickButton, filter, getTitles, waitForPack, waitForText } = await openDshPage();
  await clickButton("Web export");
  await waitForPack("answer 0");
  site.intercept = (request) => (isOlderPage(request) ? createRateLimitResponse(3600) : undefined);
  await clickButton("Load older chats");
  await waitForText("Too many requests");
  expect(await getTitles()).toHaveLength(50);
  await filter.fill("chat 241");
  await waitForText("Not among the 50 chats that could be loaded");

  site.intercept = undefined;
  await clickButton("Try again");
  await waitForPack("answer 241");

  await filter.fill("");
  site.cursor = "ignored";
  await expect.poll(() => panel.getByRole("status").filter({ hasText: "Loading" }).count()).toBe(0);
  await clickButton("Refresh");
  await expect.poll(getTitles).toHaveLength(50);
  await clickButton("Load older chats");
  await waitForText("Incomplete");
  expect(await getTitles()).toHaveLength(50);
});

test("when DSH has stopped, the panel says so", async () => {
  const stopping = await startDshForTest({ env });
  const { clickButton, getRow, waitForPack, waitForText } = await openDshPage({}, stopping);
  await clickButton("Web export");
  await waitForPack("rollout");
  await stopping.stop();
  await getRow("泄漏").click();
  await waitForText("DSH is not running");
});

test("a failed self-check shows in the panel and in the tool, reads nothing, and leaves DSH working", async () => {
  const home = createDshHome();
  writeTempFile("dist/planted.js", PLANTED_WRITE, join(home, "profiles/web/node_modules/dsweb"));
  const broken = await startDshForTest({ home, env });
  const { clickButton, waitForText } = await openDshPage({}, broken);
  await clickButton("Web export");
  await waitForText("The read-only self-check failed");
  await waitForText("dist/planted.js:1");
  expect(await broken.callTool({ action: "list" })).toContain("self-check failed");
  expect(site.log).toEqual([]);
  expect(broken.child.exitCode).toBe(null);
});
