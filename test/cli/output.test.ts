import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, createEnvironment, createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";

/** Runs `script` in Bash, where `dsweb` is the built program. */
function runBash(script, cwd = createTempDirectory()) {
  const env = createEnvironment({ NODE_PROGRAM: process.execPath, CLI });
  return spawnSync("bash", ["-c", `dsweb() { "$NODE_PROGRAM" "$CLI" "$@"; }; ${script}`], {
    cwd,
    env,
    encoding: "utf8",
  });
}

describe.skipIf(process.platform === "win32")("in a POSIX shell", () => {
  test("output that is redirected to a file is complete", async () => {
    const directory = createTempDirectory();
    expect(runBash("dsweb show --demo > out.md", directory).status).toBe(0);
    expect(readFileSync(join(directory, "out.md"), "utf8")).toBe((await runCli(["show", "--demo"])).stdout);
  });

  test.each(["show", "handoff", "handoff --json"])("a short write of `%s` to a file ends with exit 5", (command) => {
    const { status, stderr } = runBash(`ulimit -f 1; dsweb ${command} --demo > out.md`);
    expect(stderr).toContain("The output is incomplete");
    expect(status).toBe(5);
  });

  test.each(["two  spaces", "全角\u3000空格", "back\\\\slashes", "it's “$HOME”", "line\nbreak's\t\u202e中"])(
    "a pack's command reads the chat from the directory %j",
    async (name) => {
      const path = writeTempFile(join(name, "chat.md"), "## User\n\nWhich port?\n\n## Assistant\n\nUse 8080.\n");
      const pack = (await runCli(["handoff", "--from", path])).stdout;
      const [command] = /dsweb show .*(?=\n$)/.exec(pack);
      expect(runBash(command)).toMatchObject({ status: 0, stdout: expect.stringContaining("Use 8080.") });
    },
  );
});
