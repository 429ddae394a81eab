import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";

describe.each([["handoff"], ["show"]])("%s --out", (command) => {
  const runWithOut = (file, ...extraArgs) => runCli([command, "--demo", "--out", file, ...extraArgs]);

  test("fills an empty file, and replaces its own earlier output even with other line endings", async () => {
    const file = writeTempFile("plan.md", "");
    expect(await runWithOut(file)).toMatchObject({ code: 0, stdout: "" });
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("\n", "\r\n"));
    expect((await runWithOut(file, "--rounds", "1-3")).code).toBe(0);
    expect(readFileSync(file, "utf8")).toBe((await runCli([command, "--demo", "--rounds", "1-3"])).stdout);
  });

  test("does not overwrite the user's file, even through a symlink", async () => {
    const file = writeTempFile("AGENTS.md", "# Rules\n\nUse tabs.\n");
    const link = join(createTempDirectory(), "link.md");
    if (process.platform !== "win32") symlinkSync(file, link);
    for (const path of process.platform === "win32" ? [file] : [file, link]) {
      expect(await runWithOut(path)).toMatchObject({ code: 2, stderr: expect.stringContaining("did not write") });
    }
    expect(readFileSync(file, "utf8")).toBe("# Rules\n\nUse tabs.\n");
  });

  test("does not overwrite its own output after the user has edited it", async () => {
    const file = join(createTempDirectory(), "plan.md");
    await runWithOut(file);
    writeFileSync(file, readFileSync(file, "utf8").replace("\n", "\nMy own remark.\n"));
    expect((await runWithOut(file)).code).toBe(2);
    expect(readFileSync(file, "utf8")).toContain("My own remark.");
  });
});

test("a pack that was redirected into a file may be replaced, but not once text follows it", async () => {
  const { stdout } = await runCli(["handoff", "--demo"]);
  const [packPath, editedPath] = [writeTempFile("a.md", stdout), writeTempFile("b.md", stdout)];
  appendFileSync(editedPath, "\nMy own remark.\n");
  expect((await runCli(["handoff", "--demo", "--out", packPath])).code).toBe(0);
  expect((await runCli(["handoff", "--demo", "--out", editedPath])).code).toBe(2);
});
