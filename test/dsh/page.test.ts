import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { createPlanningChats } from "../support/agents.ts";
import { createEnvironment, ROOT, writeTempFile } from "../support/cli.ts";
import { toMappingExport } from "../support/deepseek.ts";
import { createPageOpener } from "../support/page.ts";
import { startFakeHost } from "./fakeHost.ts";

// The plugin's host runs in this process.
Object.assign(process.env, createEnvironment());
const openPage = await createPageOpener();
const config = { from: writeTempFile("conversations.json", createPlanningChats().map(toMappingExport)) };
const files = {
  "/": '<!doctype html><html lang="en"><body><script src="shell.js"></script><script src="plugin.js"></script>',
  "/shell.js": buildSync({ entryPoints: [join(ROOT, "test/dsh/fakePage.js")], bundle: true, write: false })
    .outputFiles[0].text,
  "/plugin.js": readFileSync(join(ROOT, "dist/dsh-client.js")),
};

async function openDsh(query) {
  const page = await openPage(`${(await startFakeHost({ config, files })).url}?${query}`);
  return {
    page,
    clickButton: (name) => page.getByRole("button", { name }).click(),
    getPack: () => page.getByRole("region").textContent(),
    getOutcome: () => page.locator("output:not(:empty)", { hasNotText: "Reading" }).textContent(),
    getComposer: (id) => page.evaluate((key) => window.dsh.composers[key], id),
    setComposer: (fields) => page.evaluate((given) => Object.assign(window.dsh.composers.first, given), fields),
  };
}

describe.each(["0.1.5", "0.2.0", "0.2.1"])("on a fake of DSH %s", (release) => {
  test("one sidebar entry opens the panel, which fills a new conversation in the chosen workspace", async () => {
    const { page, clickButton, getPack, getComposer } = await openDsh(`release=${release}`);
    await clickButton("Web export");
    expect(await page.locator("nav button").count()).toBe(1);
    await page.getByLabel("Workspace").selectOption("w2");
    const previewed = await getPack();
    expect(previewed).toContain("The rollout takes one day.");
    await clickButton("Export to new conversation");
    await expect
      .poll(() => getComposer("created"), { timeout: 30_000 })
      .toMatchObject({ workspaceId: "w2", draft: previewed });
    expect(await page.evaluate(() => window.dsh)).toMatchObject({ loaded: "dsweb", current: "created", panel: null });
  });

  test("the tab adds to a draft, even one that is selected, and leaves a busy composer alone", async () => {
    const { clickButton, getPack, getOutcome, getComposer, setComposer } = await openDsh(`release=${release}`);
    await setComposer({ draft: "My words", phase: "submitting" });
    await clickButton("Export to composer");
    expect(await getOutcome()).toContain("The draft is being sent");
    expect((await getComposer("first")).draft).toBe("My words");
    await setComposer({ phase: "plain" });
    await clickButton("Export to composer");
    expect(await getOutcome()).toContain("Added to the draft");
    expect((await getComposer("first")).draft).toBe(`My words\n\n${await getPack()}`);
  });

  test("reference chips in a draft survive", async () => {
    const { clickButton, getOutcome, getComposer, setComposer } = await openDsh(`release=${release}`);
    await setComposer({ draft: "@plan.md", occurrences: [{ ref: "plan.md" }] });
    await clickButton("Export to composer");
    expect(await getOutcome()).toContain(release === "0.1.5" ? "break the draft's references" : "Added to the draft");
    expect((await getComposer("first")).occurrences).toEqual([{ ref: "plan.md" }]);
  });
});

test("when a new conversation refuses the pack, its composer says so", async () => {
  const { page, clickButton, getComposer } = await openDsh("release=0.2.1");
  await page.evaluate(() => Object.assign(window.dsh, { locksAll: true }));
  await clickButton("Web export");
  await clickButton("Export to new conversation");
  await expect
    .poll(() => getComposer("created"), { timeout: 30_000 })
    .toMatchObject({ draft: "", notices: [expect.stringContaining("did not take")] });
});

test("Copy puts the previewed pack on the clipboard", async () => {
  const { page, clickButton, getPack, getOutcome } = await openDsh("release=0.2.1");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await clickButton("Copy");
  expect(await getOutcome()).toBe("Copied.");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied.replaceAll("\r\n", "\n")).toBe(await getPack());
});

test("requests go through the shell's own transport where it has one", async () => {
  const { page, getPack } = await openDsh("release=0.2.1&transport");
  await getPack();
  const carried = await page.evaluate(() => window.dsh.carried);
  expect(carried.map((route) => route.split("?")[0])).toEqual(
    expect.arrayContaining(["api/dsweb/list", "api/dsweb/pack"]),
  );
});

test("an API that has changed again shows as an error in the panel, and the page keeps working", async () => {
  const { page, clickButton } = await openDsh("release=0.2.1");
  await page.evaluate(() => Object.assign(window.dsh, { workspaces: { renamed: [] } }));
  await clickButton("Web export");
  expect(await page.getByRole("alert").textContent()).toContain("Something went wrong");
  await page.evaluate(() => Object.assign(window.dsh, { workspaces: undefined }));
  await clickButton("Try again");
  expect(await page.getByRole("region").textContent()).toContain("Cache design");
});
