import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { afterAll, beforeEach, expect, test } from "vitest";
import { createPlanningChats, SECRET } from "../support/agents.ts";
import { createBranch, createHistory, createUuid } from "../support/deepseek.ts";
import { PATHS } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";
import { startDsh } from "./dsh.ts";
import { createDshPageOpener, delayResponses } from "./dshPage.ts";

const { site, env } = await startSignedInSite();
const dsh = await startDsh({ env });
afterAll(() => dsh.stop());
const openDshPage = await createDshPageOpener(dsh);
await dsh.addWorkspace("billing");
await dsh.addWorkspace("inventory");

beforeEach(() => {
  site.chats = createPlanningChats();
});

test("the panel lists and filters chats, and previews a masked pack with its token count", async () => {
  const { page, panel, clickButton, getTitles, waitForPack, waitForText } = await openDshPage();
  await clickButton("Web export");
  await waitForPack("The rollout takes one day.");
  await waitForText(/^6 rounds · about \d+ tokens$/);
  expect(await getTitles()).toEqual(["Cache design", "连接池泄漏", "Deploy with [REDACTED]", "Deploy <b>notes</b>"]);

  await panel.getByPlaceholder("Filter by title").fill("DEPLOY");
  expect(await getTitles()).toHaveLength(2);
  expect(await waitForPack("Keep that key")).not.toContain(SECRET);
  await waitForText(/secrets? masked/);
  await panel.getByRole("option", { name: "notes" }).click();
  expect(await waitForPack("It is not escaped.")).toContain('<img src="x"');
  expect(await page.locator(".dsweb img, .dsweb b").count()).toBe(0);

  await panel.getByPlaceholder("Filter by title").fill("kafka");
  await waitForText("No title matches");
  expect(await panel.getByRole("button", { name: "Export to new conversation" }).isDisabled()).toBe(true);
  expect(site.getRequests("list")).toHaveLength(1);
});

test("reading and previewing leave no chat text on disk", async () => {
  site.chats = [
    createHistory(createBranch(["Where is the marmalade-7731?", "On the shelf."]), { title: "Pantry-7731" }),
  ];
  const { clickButton, waitForPack } = await openDshPage();
  await clickButton("Web export");
  await waitForPack("marmalade-7731");
  const files = [...dsh.directories, env.DSWEB_HOME].flatMap((cwd) =>
    glob.sync("**", { cwd, dot: true, absolute: true, followSymbolicLinks: false, ignore: ["**/node_modules/**"] }),
  );
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((file) => /(marmalade|Pantry)-7731/.test(readFileSync(file, "latin1")))).toEqual([]);
});

test("Export to new conversation fills a composer in the chosen workspace, sends nothing, and survives a reload", async () => {
  const { page, panel, composer, clickButton, waitForPack } = await openDshPage();
  const requestCount = dsh.model.requests.length;
  for (const label of ["billing", "inventory"]) {
    await clickButton("Web export");
    await panel.getByLabel("Workspace").selectOption({ label });
    await panel.getByRole("option", { name: label === "billing" ? "Cache" : "泄漏" }).click();
    const pack = await waitForPack(label === "billing" ? "rollout" : "没有关闭连接");
    await clickButton("Export to new conversation");
    await panel.waitFor({ state: "detached" });
    expect(await composer.inputValue()).toBe(pack);
    await page.locator("[data-composer-seat]").getByText(label, { exact: true }).waitFor();
    await page.reload();
    await expect.poll(() => composer.inputValue()).toBe(pack);
  }

  // Back in a workspace whose blank conversation has a saved draft, which this page has not loaded yet.
  await clickButton("Web export");
  await panel.getByLabel("Workspace").selectOption({ label: "billing" });
  const saved = await waitForPack("rollout");
  await panel.getByRole("option", { name: "notes" }).click();
  const pack = await waitForPack("It is not escaped.");
  await clickButton("Export to new conversation");
  await expect.poll(() => composer.inputValue()).toBe(`${saved}\n\n${pack}`);
  expect(dsh.model.requests).toHaveLength(requestCount);
});

test("the Web tab adds to the draft as one undo step, and the panel then starts another conversation", async () => {
  const { page, composer, clickButton, waitForPack, waitForText, openTab } = await openDshPage();
  await openTab();
  const requestCount = dsh.model.requests.length;
  const pack = await waitForPack("rollout");
  await composer.fill("我的草稿");
  await clickButton("Export to composer");
  await waitForText("Added to the draft");
  expect(await composer.inputValue()).toBe(`我的草稿\n\n${pack}`);
  await composer.press("ControlOrMeta+z");
  expect(await composer.inputValue()).toBe("我的草稿");

  await clickButton("Web export");
  await clickButton("Export to new conversation");
  await expect.poll(() => composer.inputValue()).toBe(pack);
  await page.getByRole("treeitem", { name: "Inventory service" }).first().click();
  await expect.poll(() => composer.inputValue()).toBe("我的草稿");
  expect(dsh.model.requests).toHaveLength(requestCount);
});

test("the keyboard alone opens the panel, closes it, chooses a chat and exports it", async () => {
  const { page, panel, composer, waitForPack } = await openDshPage();
  const requestCount = dsh.model.requests.length;
  const getFocusedLabel = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.tagName);
  await page.locator("textarea:enabled").waitFor();
  await page.getByRole("button", { name: "Web export" }).press("Enter");
  await expect.poll(getFocusedLabel).toBe("Filter by title");
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });
  expect(await getFocusedLabel()).toBe("Web export");

  await page.keyboard.press("Enter");
  await waitForPack("rollout");
  await page.keyboard.type("deploy");
  await page.keyboard.press("ArrowDown");
  const pack = await waitForPack("It is not escaped.");
  await page.keyboard.press("Enter");
  await expect.poll(() => composer.inputValue()).toBe(pack);
  await expect.poll(() => composer.evaluate((element) => element === document.activeElement)).toBe(true);
  expect(dsh.model.requests).toHaveLength(requestCount);
});

test.each([
  ["en-US", "light", "Web export", "Export to new conversation"],
  ["zh-CN", "dark", "网页导出", "导出到新会话"],
])("in %s and the %s theme, the panel uses DSH's language and colours", async (locale, colorScheme, entry, action) => {
  const { page, panel, clickButton, waitForPack } = await openDshPage({ locale, colorScheme });
  await clickButton(entry);
  await waitForPack("rollout");
  expect(await panel.getByRole("button", { name: action }).isEnabled()).toBe(true);
  const [text, background] = await page
    .locator(".dsweb-dialog")
    .evaluate((dialog) =>
      [getComputedStyle(dialog.firstElementChild).color, getComputedStyle(dialog).backgroundColor].map((rgb) =>
        Number(/\d+/.exec(rgb)),
      ),
    );
  expect(colorScheme === "dark" ? text - background : background - text).toBeGreaterThan(150);
});

test("an export reads the chat again, so it has a round that was added after the preview", async () => {
  const { page, composer, clickButton, waitForPack, waitForText, openTab } = await openDshPage();
  const setLaterMessages = (...texts) => {
    site.chats = [createHistory(createBranch(["Which store?", "Use SQLite.", ...texts]))];
  };
  setLaterMessages();
  await openTab();
  await waitForPack("Use SQLite.");
  setLaterMessages("And the backups?", "Copy the file nightly.");
  await clickButton("Export to composer");
  await waitForText("Added to the draft");
  expect(await composer.inputValue()).toBe(await waitForPack("Copy the file nightly."));

  setLaterMessages("And the restores?", "Try one each month.");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await clickButton("Copy");
  await waitForText("Copied.");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("Try one each month.");

  await composer.fill("");
  site.chats = [];
  await clickButton("Export to composer");
  await waitForText("Nothing was exported.");
  expect(await composer.inputValue()).toBe("");
});

test("a repeated Enter in the panel sends nothing, and a later one sends the pack", async () => {
  const { page, composer, clickButton, waitForPack } = await openDshPage();
  const requestCount = dsh.model.requests.length;
  await clickButton("Web export");
  const pack = await waitForPack("rollout");
  // Enter is pressed in the panel, and five more times after the composer has focus.
  for (let inComposer = 0; inComposer < 5; ) {
    await page.keyboard.press("Enter");
    if (await page.evaluate(() => document.activeElement.tagName === "TEXTAREA")) inComposer++;
  }
  await page.waitForTimeout(2000);
  expect(await composer.inputValue()).toBe(pack);
  expect(dsh.model.requests).toHaveLength(requestCount);

  await page.keyboard.press("Enter");
  await expect
    .poll(() => JSON.stringify(dsh.model.requests.slice(requestCount)))
    .toContain("The rollout takes one day.");
  await expect.poll(() => dsh.model.requests).toHaveLength(requestCount + 2);
});

test("an Enter while the preview loads exports the chat once it has been read", async () => {
  const { page, composer, clickButton, waitForText } = await openDshPage();
  const release = delayResponses(site, ({ path }) => path === PATHS.chat);
  await clickButton("Web export");
  await waitForText("Reading the chat…");
  await page.keyboard.press("Enter");
  await waitForText("Reading the latest version…");
  release();
  await expect.poll(() => composer.inputValue()).toContain("The rollout takes one day.");
  expect(site.getRequests("chat")).toHaveLength(1);
});

test("the tab adds a pack once however often it is clicked, and says so only while the draft has it", async () => {
  const { panel, composer, clickButton, waitForPack, waitForText, openTab } = await openDshPage();
  await openTab();
  const pack = await waitForPack("rollout");
  await panel.getByRole("button", { name: "Export to composer" }).dblclick();
  await waitForText("Added to the draft");
  await clickButton("Export to composer");
  await waitForText("already in the draft");
  expect(await composer.inputValue()).toBe(pack);

  await composer.fill("");
  await expect.poll(() => panel.locator("output").textContent()).toBe("");
  await clickButton("Export to composer");
  await waitForText("Added to the draft");
  await composer.fill("");
  await expect.poll(() => panel.locator("output").textContent()).toBe("");
});

test("a draft that starts with a command takes the pack", async () => {
  const { page, composer, clickButton, waitForPack, waitForText, openTab } = await openDshPage();
  await openTab();
  const pack = await waitForPack("rollout");
  await composer.pressSequentially("/plan");
  await page.getByRole("option", { name: /^plan/ }).waitFor();
  await composer.pressSequentially(" the cache");
  expect(await composer.getAttribute("data-phase")).toBe("claimed");
  await clickButton("Export to composer");
  await waitForText("Added to the draft");
  expect(await composer.inputValue()).toBe(`/plan the cache\n\n${pack}`);
});

test("a second export into an unsent conversation says that the first is still there, and can drop it", async () => {
  const { page, panel, composer, clickButton, getRow, waitForPack } = await openDshPage();
  const notice = page.getByText("already had an unsent draft");
  await clickButton("Web export");
  const first = await waitForPack("rollout");
  await clickButton("Export to new conversation");
  await panel.waitFor({ state: "detached" });
  expect(await notice.count()).toBe(0);

  await clickButton("Web export");
  await getRow("泄漏").click();
  const second = await waitForPack("没有关闭连接");
  await clickButton("Export to new conversation");
  await notice.waitFor();
  expect(await composer.inputValue()).toBe(`${first}\n\n${second}`);
  await clickButton("Keep only this pack");
  expect(await composer.inputValue()).toBe(second);
  expect(await notice.count()).toBe(0);
  await page.keyboard.press("ControlOrMeta+z");
  expect(await composer.inputValue()).toBe(`${first}\n\n${second}`);
});

test.each([
  [1366, 650],
  [640, 720],
])("with a tall draft in a window of %i by %i, the tab's list and buttons stay usable", async (width, height) => {
  const { page, panel, composer, getRow, waitForPack, openTab } = await openDshPage();
  await openTab();
  await page.setViewportSize({ width, height });
  await composer.fill("A line of my draft\n".repeat(40));
  await waitForPack("rollout");
  const getComposerTop = async () => (await page.locator("[data-composer-seat]").boundingBox()).y;
  await expect.poll(async () => (await panel.locator(".dsweb-chats").boundingBox()).height).toBeGreaterThan(200);
  for (const part of [
    getRow("泄漏"),
    panel.getByRole("region"),
    panel.getByRole("button", { name: "Export to composer" }),
  ]) {
    const box = await part.boundingBox();
    expect(box.y + box.height).toBeLessThanOrEqual(await getComposerTop());
    expect(box.x + box.width).toBeLessThanOrEqual(width);
  }
});

test("the user chooses between the usual pack, a short one and the full chat", async () => {
  const createAnswer = (n) =>
    Array.from({ length: 25 }, (_, index) => `Table t${n}_${index} must keep ${n + index} days of rows.`).join(" ");
  const texts = Array.from({ length: 30 }, (_, n) => [
    `How long does service ${n} keep its rows?`,
    createAnswer(n),
  ]).flat();
  site.chats = [createHistory(createBranch(texts), { id: createUuid(0) })];
  const { panel, composer, clickButton, waitForPack } = await openDshPage();
  await clickButton("Web export");
  const usual = await waitForPack("service 29");
  await panel.getByRole("radio", { name: "Short" }).check();
  expect((await waitForPack("service 29")).length).toBeLessThan(usual.length);
  await panel.getByRole("radio", { name: "Full chat" }).check();
  await clickButton("Export to new conversation");
  await panel.waitFor({ state: "detached" });
  const full = await composer.inputValue();
  expect(texts.filter((text) => !full.includes(text))).toEqual([]);
  expect(usual).not.toContain(createAnswer(3));
});
