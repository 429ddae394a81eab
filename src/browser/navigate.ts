// The only two navigations that dsweb makes. The rule file allows them here and nowhere else.
import type { Page } from "playwright-core";

/** If the tab is reloaded after dsweb exits, this URL loads a text file, whereas the app's URL would create a chat. */
export const EMPTY_PAGE_PATH = "/robots.txt";

/** The caller must first install a handler that fulfills this request, so that it does not reach the site. */
export async function navigateToEmptyPage(page: Page, origin: string): Promise<void> {
  await page.goto(origin + EMPTY_PAGE_PATH, { waitUntil: "commit" });
}

/** Loads the site's own app, whose requests are not filtered. Only `login` may call this. */
export async function navigateToSignIn(page: Page, origin: string): Promise<void> {
  await page.goto(origin, { waitUntil: "commit" });
}
