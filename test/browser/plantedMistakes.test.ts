// Mistakes that pass the self-check, planted in a copy of the build. None may reach the mock server.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory, ROOT, runCli } from "../support/cli.ts";
import { startSignedInSite } from "../support/live.ts";

const { site, env, run } = await startSignedInSite();

/** Runs `list` in a copy of the build in which `replacement` replaces `original`. */
function runMutatedBuild(original, replacement, args) {
  const directory = createTempDirectory();
  for (const name of ["dist", "readonly.guard.json", "package.json"])
    cpSync(join(ROOT, name), join(directory, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(directory, "node_modules"), "junction");
  const paths = readdirSync(join(directory, "dist"))
    .filter((name) => name.endsWith(".js"))
    .map((name) => join(directory, "dist", name))
    .filter((path) => readFileSync(path, "utf8").includes(original));
  expect(paths).toHaveLength(1);
  writeFileSync(paths[0], readFileSync(paths[0], "utf8").replace(original, replacement));
  return runCli(["list", ...args], { env, cli: join(directory, "dist/cli.js") });
}

const NAVIGATION = 'await page.goto(origin + EMPTY_PAGE_PATH, { waitUntil: "commit" });';
const runAfterNavigation = (code, args = []) => runMutatedBuild(NAVIGATION, `$& ${code}`, args);
const getUnexpectedRequests = () => site.log.filter(({ route }) => !route).map(({ path }) => path);
const WINDOW_ARGS = [[[]], [["--headed"]]];

test.each(WINDOW_ARGS)("a start URL is not loaded, with %j", async (args) => {
  const result = await runMutatedBuild('...headless, "about:blank"', `...headless, "${site.origin}"`, args);
  expect([result.code, getUnexpectedRequests()], result.stderr).toEqual([0, []]);
});

test.each(WINDOW_ARGS)("a second tab and the site's service worker send nothing, with %j", async (args) => {
  const code = `const tab = await page.context()["new" + "Page"]();
    await tab.goto(origin).catch((error) => console.error(error.message));
    await new Promise((resolve) => setTimeout(resolve, 2000));`;
  const result = await runAfterNavigation(code, args);
  expect([result.code, getUnexpectedRequests()], result.stderr).toEqual([0, []]);
  expect(result.stderr).toContain("ERR_ABORTED");
});

test("each of Playwright's HTTP clients rejects", async () => {
  const code = `const url = origin + "/api/v0/export_" + "all";
    const { request: contextClient } = page.context();
    const { request: pageClient } = page;
    const { request: factory } = (await import("playwright-core")).default;
    const other = await page.context()["new" + "Page"]();
    const routed = new Promise((resolve) => other.route("**", (route) => resolve(route["fet" + "ch"]())));
    other.goto(url).catch(() => {});
    const results = await Promise.allSettled([
      contextClient.get(url),
      pageClient.head(url),
      routed,
      factory.newContext().then((client) => client.get(url)),
      page.context().browser().newContext().then(({ request: client }) => client.get(url)),
    ]);
    for (const { reason } of results) console.error(reason?.message);`;
  const { stderr } = await runAfterNavigation(code);
  expect(getUnexpectedRequests()).toEqual([]);
  expect(stderr.match(/disables Playwright's HTTP client/g), stderr).toHaveLength(5);
});

test("the tabs of the sign-in window are not restored", async () => {
  const path = join(env.DSWEB_HOME, "profiles/default/browser/Default/Preferences");
  const preferences = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify({ ...preferences, session: { restore_on_startup: 1 } }));
  expect((await run(["login"])).code).toBe(0);
  site.log = [];
  expect([(await run(["list", "--headed"])).code, getUnexpectedRequests()]).toEqual([0, []]);
});
