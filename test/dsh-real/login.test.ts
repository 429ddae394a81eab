// Logging in from the panel. That loads a site's own app, which writes, so these tests do not check the mock server's log.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startDisplay } from "../../scripts/testTools.js";
import { createPlanningChats, listBrowserPids } from "../support/agents.ts";
import { createMockClaudeChat, startClaudeMockServer } from "../support/claudeMockServer.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { startDeepseekMockServer } from "../support/deepseekMockServer.ts";
import { runPlainLogin } from "../support/live.ts";
import { createDshHome } from "./dsh.ts";
import { createDshPageOpener, startDshForTest } from "./dshPage.ts";

const display = await startDisplay();
afterAll(() => display.stop());
const openDshPage = await createDshPageOpener();

async function createUser(start, chats) {
  const site = Object.assign(await start(), { chats });
  onTestFinished(() => site.close());
  const env = { ...display.env, DSWEB_ORIGIN: site.origin, DSWEB_HOME: createTempDirectory() };
  const waitForRequest = (expectedPath) => expect.poll(() => site.log.map(({ path }) => path)).toContain(expectedPath);
  return { site, env, waitForRequest, listBrowsers: () => listBrowserPids(env.DSWEB_HOME) };
}

const getSiteOptions = async (panel) => ({
  ready: await panel.getByLabel("Site").locator("> option").allTextContents(),
  needLogin: await panel.getByLabel("Site").locator("optgroup option").allTextContents(),
});

test("a new user logs in from the panel, and is told to add a workspace", async () => {
  const { site, env } = await createUser(startDeepseekMockServer, createPlanningChats());
  const { panel, clickButton, waitForPack, waitForText } = await openDshPage({}, await startDshForTest({ env }));
  await clickButton("Web export");
  await waitForText("Signing in with Google, or stuck at a captcha?");
  expect(site.log).toEqual([]);
  await clickButton("Log in to DeepSeek");
  await waitForPack("The rollout takes one day.");
  expect(await getSiteOptions(panel)).toEqual({ ready: ["DeepSeek"], needLogin: ["Claude", "ChatGPT"] });
  await waitForText("Add a workspace");
  expect(await panel.getByRole("button", { name: "Export to new conversation" }).isDisabled()).toBe(true);
});

test("the login window stays open through a click on a row and a closed panel, until Cancel", async () => {
  const { site, env, waitForRequest, listBrowsers } = await createUser(startDeepseekMockServer, createPlanningChats());
  expect(await runCli(["login"], { env })).toMatchObject({ code: 0 });
  const { page, panel, clickButton, getRow, waitForPack, waitForText } = await openDshPage(
    {},
    await startDshForTest({ env }),
  );
  await clickButton("Web export");
  await waitForPack("rollout");
  Object.assign(site, { token: "another", log: [] });
  await getRow("泄漏").click();
  await waitForText("login has expired");
  await clickButton("Log in to DeepSeek");
  await waitForRequest("/worker.js");
  const window = listBrowsers();
  expect(window).toHaveLength(1);

  await getRow("notes").click();
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });
  await clickButton("Web export");
  await waitForText("Finish logging in to DeepSeek");
  await page.waitForTimeout(2000);
  expect(listBrowsers()).toEqual(window);

  await clickButton("Cancel");
  await expect.poll(listBrowsers).not.toContain(window[0]);
  await waitForText("Log in to DeepSeek");
});

test("the user can switch to an unautomated window, and is told if that login did not work", async () => {
  const { site, env, waitForRequest } = await createUser(startDeepseekMockServer, createPlanningChats());
  // The app notifies the mock server when it has run, and signs the visitor in only once `token` is set.
  let token = null;
  const renderApp = () =>
    `<script>localStorage.userToken = '${JSON.stringify({ value: token })}'; fetch("/loaded")</script>`;
  site.intercept = ({ path }) =>
    path === "/" ? { headers: { "content-type": "text/html" }, body: renderApp() } : undefined;
  const { clickButton, waitForPack, waitForText } = await openDshPage({}, await startDshForTest({ env }));
  await clickButton("Web export");
  await clickButton("Log in to DeepSeek");
  await waitForRequest("/loaded");
  site.log = [];
  await clickButton("Use a plain window");
  await waitForRequest("/loaded");
  await clickButton("I have logged in");
  await waitForText("You are not signed in to DeepSeek.");

  token = site.token;
  site.log = [];
  await clickButton("Use a plain window");
  await waitForRequest("/loaded");
  await clickButton("I have logged in");
  await waitForPack("The rollout takes one day.");
});

test("the user logs in to another site, and the panel then opens on it", async () => {
  const { env, waitForRequest } = await createUser(startClaudeMockServer, [
    createMockClaudeChat(1),
    createMockClaudeChat(2),
  ]);
  const dsh = await startDshForTest({ env });
  await dsh.addWorkspace("billing");
  const { page, panel, composer, clickButton, getTitles, waitForPack } = await openDshPage({}, dsh);
  await clickButton("Web export");
  await panel.getByLabel("Site").selectOption({ label: "Claude" });
  await clickButton("Log in to Claude");
  await waitForRequest("/loaded");
  await clickButton("I have logged in");
  await expect.poll(getTitles).toHaveLength(2);

  await page.reload();
  await clickButton("Web export");
  const pack = await waitForPack('site="claude"');
  expect(await getSiteOptions(panel)).toEqual({ ready: ["Claude"], needLogin: ["DeepSeek", "ChatGPT"] });
  await clickButton("Export to new conversation");
  await expect.poll(() => composer.inputValue()).toBe(pack);
});

test("the site setting chooses what the panel opens on and what the tool reads", async () => {
  const { site, env } = await createUser(startClaudeMockServer, [createMockClaudeChat(1, { name: "Queue design" })]);
  expect(await runPlainLogin(site, ["--site", "claude"], env)).toMatchObject({ code: 0 });
  const startDshWithSite = (name) => {
    const home = createDshHome();
    writeTempFile("profiles/web/cordis.patch.yml", `- id: dsweb\n  config: { site: ${name} }\n`, home);
    return startDshForTest({ home, env });
  };
  expect(await (await startDshWithSite("claude")).callTool({ action: "list" })).toContain("Queue design");
  const { clickButton, waitForText } = await openDshPage({}, await startDshWithSite("chatgpt"));
  await clickButton("Web export");
  await waitForText("Log in to ChatGPT");
});
