import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CLI, createEnvironment, createTempDirectory } from "../support/cli.ts";
import { createHistories } from "../support/deepseek.ts";
import { PATHS } from "../support/deepseekMockServer.ts";
import { startSignedInSite } from "../support/live.ts";

const { site, env, run } = await startSignedInSite();

/** Runs dsweb on a terminal with stdout redirected, and sends each key once the screen shows the text before it. */
async function runOnTerminal(args, steps) {
  const outputPath = join(createTempDirectory(), "stdout");
  const command = `stty cols 80 rows 24; "${process.execPath}" "${CLI}" ${args} > "${outputPath}"`;
  const terminal = spawn("script", ["-qec", command, "/dev/null"], {
    env: createEnvironment({ ...env, TERM: "xterm" }),
  });
  const closed = once(terminal, "close");
  let screen = "";
  terminal.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
  });
  for (const [expectedText, keys] of steps) {
    await expect.poll(() => screen, { timeout: 60_000 }).toContain(expectedText);
    terminal.stdin.write(keys);
  }
  const [code] = await closed;
  return { code, screen, stdout: readFileSync(outputPath, "utf8") };
}

it("a live handoff packs the newest chat", async () => {
  site.chats = createHistories(3);
  expect(await run(["handoff"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Title: Chat 0[\s\S]*answer 0/),
  });
});

describe.runIf(process.platform === "linux")("the picker", () => {
  it("filters as the user types, draws nothing on stdout, and reads no more of a long history than it shows", async () => {
    site.chats = createHistories(900);
    const { code, screen, stdout } = await runOnTerminal("handoff --pick", [
      ["Which chat?", "chat 42"],
      ["(2 matches)", "\r"],
    ]);
    expect(code).toBe(0);
    expect(screen).toMatch(/Among the newest \d+ chats/);
    expect(stdout).toMatch(/^\[dsweb\].*\nTitle: Chat 42\n/);
    expect(site.log.filter(({ path }) => path === PATHS.list).length).toBeLessThanOrEqual(3 + 1); // Page 1 is read again.
  });

  it("marks several chats with Tab, for one pack", async () => {
    site.chats = createHistories(3);
    const { code, stdout } = await runOnTerminal("handoff --pick", [
      ["Which chat?", "\t"],
      ["(1 marked)", "\x1b[B\x1b[B\t"],
      ["(2 marked)", "\r"],
    ]);
    expect([code, stdout.match(/answer \d/g)]).toEqual([0, ["answer 2", "answer 0"]]);
  });

  it("chooses a chat for show", async () => {
    const { code, stdout } = await runOnTerminal("show --pick --demo", [
      ["Which chat?", "ledgerly"],
      ["(1 match)", "\r"],
    ]);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Ledgerly")]);
  });

  it("opens by itself on several matches, and Ctrl+C leaves it with exit code 130", async () => {
    const { code, screen, stdout } = await runOnTerminal("handoff --demo 的", [["Which chat?", "\x03"]]);
    expect({ code, stdout }).toEqual({ code: 130, stdout: "" });
    expect(screen).not.toContain("Ledgerly");
  });
});
