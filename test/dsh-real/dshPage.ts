import { expect, onTestFinished } from "vitest";
import { createPageOpener } from "../support/page.ts";
import { startDsh } from "./dsh.ts";

/** Call at the top of a test file. Returns a function that opens a running DSH's page and returns its page object. */
export async function createDshPageOpener(defaultDsh) {
  const openPage = await createPageOpener();
  return async (options = {}, dsh = defaultDsh) => {
    const page = await openPage(dsh.url, options);
    const panel = page.locator(".dsweb");
    const composer = page.locator("textarea");
    const clickButton = (name) => page.getByRole("button", { name, exact: true }).click();
    return {
      page,
      panel,
      composer,
      clickButton,
      filter: page.locator(".dsweb-field input"),
      getRow: (name) => panel.getByRole("listbox").getByRole("option", { name }),
      getTitles: () => panel.getByRole("listbox").locator("span").allTextContents(),
      getSelectedTitles: () => panel.getByRole("listbox").locator("[aria-selected=true] span").allTextContents(),
      waitForPack: (hasText) => panel.getByRole("region").filter({ hasText }).textContent(),
      waitForText: (text) => panel.getByText(text).first().waitFor(),
      /** DSH shows tabs only in a conversation that has a message, so this sends one first. */
      async openTab(name = "Web") {
        await expect.poll(() => page.locator("textarea:enabled").count()).toBe(1);
        await page
          .getByRole("button", { name: /^(New session|新建?会话)$/i })
          .last()
          .click();
        await page.getByRole("tab").first().waitFor({ state: "detached" });
        const requestCount = dsh.model.requests.length;
        await page.locator("textarea:enabled").fill("Hello");
        await composer.press("Enter");
        await page.getByText("Understood.").waitFor();
        // The second request is for the conversation's title.
        await expect.poll(() => dsh.model.requests.length).toBe(requestCount + 2);
        await page.getByRole("tab", { name }).click();
      },
    };
  };
}

/** Starts a DSH that stops when the current test ends. */
export async function startDshForTest(options) {
  const started = await startDsh(options);
  onTestFinished(() => started.stop());
  return started;
}

/** Delays `site`'s responses to the requests that `matches` accepts. Returns a function that releases them. */
export function delayResponses(site, matches) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  site.intercept = (request) => (matches(request) ? released : undefined);
  return () => release();
}
