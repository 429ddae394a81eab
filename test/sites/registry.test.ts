import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEFAULT_SITE } from "../../src/shared/profile.ts";
import { LIVE_SITE_IDS } from "../../src/sites/liveSiteList.ts";
import { SITES } from "../../src/sites/registry.ts";
import { createTempDirectory, ROOT, runCli } from "../support/cli.ts";

/** Runs dsweb with `args`, and returns the source of the modules in dist/ that it loaded, as V8's coverage lists them. */
async function readLoadedCode(args) {
  const directory = createTempDirectory();
  expect((await runCli(args, { env: { NODE_V8_COVERAGE: directory } })).code).toBe(0);
  return readdirSync(directory)
    .flatMap((name) => JSON.parse(readFileSync(join(directory, name), "utf8")).result)
    .filter(({ url }) => /^file:.*\/dist\//.test(url))
    .map(({ url }) => readFileSync(new URL(url), "utf8"))
    .join("\n");
}

test("each site directory has a registry entry, and each live site has a block in the rule file", () => {
  const parserPaths = readdirSync(join(ROOT, "src/sites"), { recursive: true }).map(String);
  const directoryNames = parserPaths.flatMap((path) => /^(\w+)[\\/]parser\.ts$/.exec(path)?.[1] ?? []);
  expect(SITES.map(({ id }) => id).sort()).toEqual([...directoryNames, "transcript"].sort());
  expect(Object.keys(JSON.parse(readFileSync(join(ROOT, "readonly.guard.json"), "utf8")).sites)).toEqual(LIVE_SITE_IDS);
  expect(LIVE_SITE_IDS[0]).toBe(DEFAULT_SITE);
});

test("--help loads no parser, and an offline command loads no client", async () => {
  const getSiteModules = (code) => code.match(/(?<=^\/\/ src\/sites\/\w+\/)(parser|client)(?=\.ts$)/gm) ?? [];
  expect(getSiteModules(await readLoadedCode(["--help"]))).toEqual([]);
  expect(new Set(getSiteModules(await readLoadedCode(["handoff", "--demo"])))).toEqual(new Set(["parser"]));
});
