import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { listTabbitDirectories, resolveDebuggingEndpoint } from "../../src/browser/attach.ts";
import { isProfileLocked } from "../../src/browser/chromiumLock.ts";
import { listBrowserCandidates } from "../../src/browser/findBrowser.ts";
import { hasDisplay } from "../../src/browser/launchSettings.ts";
import { formatEnglish } from "../../src/i18n/english.ts";
import { resolveSiteOrigin } from "../../src/sites/client/pacedClient.ts";
import { SiteErrors } from "../../src/sites/client/siteErrors.ts";
import { LIVE_SITE_IDS } from "../../src/sites/liveSiteList.ts";
import { loadLiveSite } from "../../src/sites/registry.ts";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";

afterEach(() => vi.unstubAllEnvs());

const WINDOWS = {
  LOCALAPPDATA: "C:\\Users\\小明\\AppData\\Local",
  APPDATA: "C:\\Users\\小明\\AppData\\Roaming",
  PROGRAMFILES: "C:\\Program Files",
  "PROGRAMFILES(X86)": "C:\\Program Files (x86)",
};

test("on Windows, each install path of Chrome precedes those of Edge", () => {
  const candidates = listBrowserCandidates("win32", WINDOWS, "C:\\Users\\小明");
  const chromePaths = candidates.filter((path) => path.includes("\\Google\\"));
  expect(chromePaths).toContain("C:\\Users\\小明\\AppData\\Local\\Google\\Chrome\\Application\\chrome.exe");
  expect(chromePaths).toContain("C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe");
  const edgeIndex = candidates.indexOf("C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe");
  expect(edgeIndex).toBeGreaterThan(candidates.indexOf(chromePaths.at(-1)));
});

test("on macOS, both Applications directories are tried", () => {
  expect(listBrowserCandidates("darwin", {}, "/Users/mei").slice(0, 2)).toEqual([
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Users/mei/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  ]);
});

test("on Windows, a profile is locked only when its lockfile cannot be opened for writing", () => {
  const directories = [createTempDirectory(), dirname(writeTempFile("lockfile", "")), createTempDirectory()];
  // Not even root can open a directory for writing.
  mkdirSync(join(directories[2], "lockfile"));
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const results = directories.map(isProfileLocked);
  platform.mockRestore();
  expect(results).toEqual([false, false, true]);
});

test("after a block, only DeepSeek's advice is to turn the proxy off", async () => {
  const sites = await Promise.all(LIVE_SITE_IDS.map((id) => loadLiveSite(id)));
  const getAdvice = (site) => formatEnglish(new SiteErrors(site, { flags: "" }).create("blocked", 403).fix);
  expect(sites.filter((site) => /turn yours off/.test(getAdvice(site))).map(({ id }) => id)).toEqual(["deepseek"]);
});

test("only Linux can lack a display", () => {
  const systems = [
    ["win32", {}],
    ["darwin", {}],
    ["linux", { WAYLAND_DISPLAY: "w" }],
    ["linux", {}],
  ];
  expect(systems.map(([platform, env]) => hasDisplay(platform, env))).toEqual([true, true, true, false]);
});

test("each name for --attach resolves to that browser's endpoint", () => {
  expect(resolveDebuggingEndpoint("Edge")).toBe("remote-debugging://msedge");
  expect(resolveDebuggingEndpoint("localhost:9222")).toBe("http://localhost:9222");
  expect(resolveDebuggingEndpoint("tabbit")).toMatch(/userDataDir=.*Tabbit/);
  expect(listTabbitDirectories("win32", WINDOWS, "")).toEqual([
    "C:\\Users\\小明\\AppData\\Local\\Tabbit Browser\\User Data",
    "C:\\Users\\小明\\AppData\\Roaming\\Tabbit\\User Data",
  ]);
});

test.each(["https://example.com", "http://127.0.0.1.example.com", "http://localhost@example.com", "file:///x", "8080"])(
  "%s is rejected as DSWEB_ORIGIN",
  (origin) => {
    vi.stubEnv("DSWEB_ORIGIN", origin);
    expect(() => resolveSiteOrigin("https://claude.ai")).toThrow(expect.objectContaining({ kind: "usage" }));
  },
);
