import type { Page } from "playwright-core";
import type { SiteRules } from "./guard/siteRules.ts";
import { EMPTY_PAGE_PATH, navigateToEmptyPage } from "./navigate.ts";
import { filterRequest, type PausedRequest } from "./requestFilter.ts";

const EMPTY_PAGE_HTML = '<!doctype html><title>dsweb is reading your chats</title><link rel="icon" href="data:,">';

/**
 * A policy has no wildcard for an id, so a path is truncated at its first `{id}` and allows every path with that
 * prefix.
 */
function buildContentSecurityPolicy(origin: string, { routes }: SiteRules): string {
  const sources = new Set(Object.values(routes).map(({ path }) => origin + path.replace(/\{.*/, "")));
  return [
    "default-src 'none'",
    "form-action 'none'",
    "base-uri 'none'",
    // The sandbox forbids new windows, which this tab's request filter would not cover.
    "sandbox allow-scripts allow-same-origin",
    `connect-src ${[...sources].join(" ")}`,
  ].join("; ");
}

/**
 * Navigates `page` to an empty document that dsweb serves at `origin`, where it has the site's cookies and storage but
 * runs none of its code. The tab then blocks every navigation, and every request but a GET of a route in `rules`.
 */
export async function openEmptyPage(page: Page, origin: string, rules: SiteRules): Promise<void> {
  // Uses DevTools directly: while a `page.route` is installed, Chromium caches responses on disk despite `no-store`.
  const devtools = await page.context().newCDPSession(page);
  let isPageServed = false;

  function resolvePausedRequest(paused: PausedRequest): Promise<unknown> {
    const { requestId, resourceType, request } = paused;
    if (resourceType === "Document" && !isPageServed && request.url === origin + EMPTY_PAGE_PATH) {
      isPageServed = true;
      const responseHeaders = [
        { name: "content-type", value: "text/html" },
        { name: "content-security-policy", value: buildContentSecurityPolicy(origin, rules) },
      ];
      const body = Buffer.from(EMPTY_PAGE_HTML).toString("base64");
      return devtools.send("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders, body });
    }
    const command = filterRequest({ origin, rules }, paused);
    return devtools.send(command.method, command.params);
  }

  devtools.on("Fetch.requestPaused", (paused) => {
    // The tab may have closed meanwhile.
    resolvePausedRequest(paused).catch(() => {});
  });
  await Promise.all([
    devtools.send("Network.enable", { maxTotalBufferSize: 0 }),
    // A service worker that the site registered is site code too, and would handle requests before the filter.
    devtools.send("Network.setBypassServiceWorker", { bypass: true }),
    devtools.send("Fetch.enable"),
  ]);
  await navigateToEmptyPage(page, origin);
}
