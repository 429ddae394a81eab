// These scripts load source files by path, so only running them shows that a rename has broken one.
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, runCli } from "../support/cli.ts";

const runScript = (path, args = []) => runCli(args, { cli: join(ROOT, path) });

test("eval prints its table", async () => {
  const { code, stdout, stderr } = await runScript("scripts/eval.js");
  expect({ code, stdout }, stderr).toEqual({ code: 0, stdout: expect.stringMatching(/^default( +\d\.\d\d){6}$/m) });
});

test("the benchmark loads all its sections, and lists them for an unknown name", async () => {
  const result = await runScript("scripts/bench/run.js", ["unknown"]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("start, pack, live") });
});
