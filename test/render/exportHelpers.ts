import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";

/** Exports the path `from` as Markdown and as HTML. Returns the first chat's file and page, and the two indexes. */
export async function exportBothFormats(from, flags = []) {
  const out = createTempDirectory();
  for (const format of ["md", "html"]) {
    const run = await runCli(["export", "--all", "--format", format, "--from", from, "--out", out, ...flags]);
    expect([0, 5], run.stderr).toContain(run.code);
  }
  const findChatFile = (extension) =>
    join(
      out,
      readdirSync(out).find((name) => name.endsWith(`).${extension}`)),
    );
  return {
    note: readFileSync(findChatFile("md"), "utf8"),
    noteIndex: readFileSync(join(out, "index.md"), "utf8"),
    pageUrl: pathToFileURL(findChatFile("html")),
    indexUrl: pathToFileURL(join(out, "index.html")),
  };
}

/** Exports one chat whose messages are `contents`, starting with the user's. */
export const exportChat = (contents) => exportBothFormats(writeTempFile("chat.json", createSavedResponse(contents)));
