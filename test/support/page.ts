import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";

/** Call at the top of a test file. Returns a function that opens `url` in a new context, which closes with the test. */
export async function createPageOpener() {
  const browser = await chromium.launch({ executablePath: findInstalledBrowser() });
  afterAll(() => browser.close());
  return async (url, options = {}) => {
    const page = await browser.newPage({ locale: "en-US", timezoneId: "UTC", ...options });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(60_000);
    await page.goto(String(url));
    return page;
  };
}
