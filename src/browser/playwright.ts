import { createRequire } from "node:module";
import { join } from "node:path";
import type {
  APIRequest,
  Browser,
  BrowserContext,
  BrowserType,
  ConnectOverCDPOptions,
  ConnectOverCDPTransport,
} from "playwright-core";
import { loadWithCodeCache } from "./codeCache.ts";

const DISABLED_REASON = "dsweb disables Playwright's HTTP client, which would bypass the request filter.";

const rejectCall = (): Promise<never> => Promise.reject(new Error(DISABLED_REASON));

/** The files in playwright-core/lib/ that hold nearly all of its code, in dependency order. */
const BUNDLE_NAMES = ["utilsBundle", "coreBundle"];

/** Uses `require`, since `import()` would first scan the bundles for export names, which takes 100 ms. */
function loadPlaywright(cacheDirectory?: string): { chromium: BrowserType; request: APIRequest; saveCache(): void } {
  const require = createRequire(import.meta.url);
  const libDirectory = join(require.resolve("playwright-core"), "../lib");
  // With DEBUG set at load time, Playwright would log every protocol message, including the token in request headers.
  const { DEBUG: debug } = process.env;
  delete process.env.DEBUG;
  try {
    const cacheWriters = cacheDirectory
      ? BUNDLE_NAMES.map((name) =>
          loadWithCodeCache(join(libDirectory, `${name}.js`), join(cacheDirectory, `${name}.v8cache`)),
        )
      : [];
    const { chromium, request } = require("playwright-core");
    return {
      chromium,
      request,
      saveCache: () => {
        for (const writeCache of cacheWriters) writeCache();
      },
    };
  } finally {
    if (debug !== undefined) process.env.DEBUG = debug;
  }
}

/**
 * Connects Playwright to the browser at `endpoint`, and disables Playwright's HTTP client, which would send the
 * browser's cookies from Node. With `cacheDirectory`, Playwright's bytecode is cached there.
 */
export async function connectBrowser(
  endpoint: string | ConnectOverCDPTransport,
  options: ConnectOverCDPOptions,
  cacheDirectory?: string,
): Promise<Browser> {
  const { chromium, request, saveCache } = loadPlaywright(cacheDirectory);
  Object.assign(request, { newContext: rejectCall });
  // The cast selects one of two overloads that differ only in this parameter.
  const browser = await chromium.connectOverCDP(endpoint as string, { noDefaults: true, ...options });
  // A context shares one client with its pages and routes. A new context would have a new client.
  await Promise.all(browser.contexts().map(({ request: client }) => client.dispose({ reason: DISABLED_REASON })));
  saveCache();
  return Object.assign(browser, { newContext: rejectCall });
}

export function getDefaultContext(browser: Browser): BrowserContext {
  const [context] = browser.contexts();
  if (!context) throw new Error("The browser has no default context: browser.contexts() is empty.");
  return context;
}
