// The only two ways in which dsweb opens a tab. The rule file allows them here and nowhere else.
import type { BrowserContext, Page } from "playwright-core";

export const openBlankTab = (context: BrowserContext): Promise<Page> => context.newPage();

/** The DevTools command that opens a blank tab, for use before Playwright has loaded. */
export const BLANK_TAB_COMMAND = { method: "Target.createTarget", params: { url: "about:blank" } };
