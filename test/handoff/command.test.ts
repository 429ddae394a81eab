import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { startDisplay } from "../../scripts/testTools.js";
import { CLI, createEnvironment, createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistory,
  createSavedResponse,
  createUuid,
  T0,
  wrapInEnvelope,
} from "../support/deepseek.ts";
import { CHINESE_PADDING, createFillerTurns, extractLines } from "./support.ts";

const SAMPLE = "迁移方案 ✅ naïve";
const createSourceArgs = (contents, session) => [
  "--from",
  writeTempFile("chat.json", createSavedResponse(contents, session)),
];
const largeSource = createSourceArgs(["计划？", `${SAMPLE}\n`.repeat(9000)]);
const readPack = async (source) => (await runCli(["handoff", ...source, "--json"])).json().pack;

it("--demo prints a pack of the newest chat, and its sizes on stderr", async () => {
  const { code, stdout, stderr } = await runCli(["handoff", "--demo"]);
  const json = (await runCli(["handoff", "--demo", "--json"], { env: { TZ: "Pacific/Kiritimati" } })).json();
  expect(code).toBe(0);
  expect(json).toMatchObject({
    title: "Reliable webhook delivery for Ledgerly",
    rounds: 31,
    secretsMasked: 1,
    pack: stdout,
  });
  expect(stderr).toContain(
    `31 rounds, about ${json.chatTokens} tokens, packed into ${json.estimatedTokens}; 1 secret masked.`,
  );
  expect(stdout).toMatch(/we cannot add Redis or Kafka[\s\S]*## Implementation plan[\s\S]*## Definition of done/);
  expect(stdout).not.toContain("Anything other than a 200");
});

it("the commands in a pack's last line search the chat, read a round, and get what is new", async () => {
  const lastLine = (await readPack(["--demo"])).trimEnd().split("\n").at(-1);
  const runSuggestedCommand = (name) => {
    const [, command] = new RegExp(`dsweb (${name} .*?--demo)`).exec(lastLine);
    return runCli(command.replace("WORDS", "PgBouncer").split(" "));
  };
  expect((await runSuggestedCommand("show")).stdout).toMatch(/Round \d+/);
  expect((await runSuggestedCommand("search")).stdout).toContain("PgBouncer");
  expect(await runSuggestedCommand("handoff")).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining("Definition of done"),
  });
});

it("several chats go into one pack, oldest first, under the last one's name", async () => {
  const chats = [
    createHistory(createBranch(["Go on.", "Use blue."]), { id: createUuid(1), title: "Part two", updated_at: T0 }),
    createHistory(createBranch(["Colour?", "Use red.", "Sure?", "Yes."]), {
      id: createUuid(2),
      title: "Part one",
      updated_at: T0 - 60,
    }),
  ];
  const result = (
    await runCli(["handoff", "two", "one", "--json", "--from", writeTempFile("chats.json", chats)])
  ).json();
  expect(result).toMatchObject({ id: createUuid(1), title: "Part two", rounds: 3 });
  expect(result.pack).toMatch(/Use red[\s\S]*Use blue/);
});

it.each([["en"], ["zh"]])(
  "the answer to the %s wrap-up request is verbatim, beside the last two exchanges",
  async (DSWEB_LANG) => {
    const { stdout: request } = await runCli(["wrap-up"], { env: { DSWEB_LANG } });
    expect(/\p{sc=Han}/u.test(request)).toBe(DSWEB_LANG === "zh");
    const [first, second, summary] = ["one", "two", "summary"].map((name) => `## Plan ${name}\n\n- Keep it\n- Ship it`);
    const talk = [...createFillerTurns(200), "First?", first, "Second?", second];
    expect((await runCli(["handoff", ...createSourceArgs(talk)])).stderr).toContain("dsweb wrap-up");
    const { stdout, stderr } = await runCli(["handoff", ...createSourceArgs([...talk, request, summary])]);
    for (const answer of [first, second, summary]) expect(stdout).toContain(answer);
    expect(stderr).not.toContain("wrap-up");
  },
);

it("a long Chinese chat that ends in thanks keeps its first constraint and its plan within 4,000 tokens", async () => {
  const plan = "## 最终方案\n\n1. 先双写\n2. 再回填\n3. 最后切流";
  const contents = [
    `${CHINESE_PADDING}数据不能离开内网。`,
    "明白。",
    ...createFillerTurns(296, true),
    "给出方案",
    plan,
    "谢谢",
    "不客气！",
    "好的",
    "好的。",
  ];
  const { pack, rounds, estimatedTokens } = (
    await runCli(["handoff", ...createSourceArgs(contents), "--max-tokens", "4000", "--json"])
  ).json();
  expect(rounds).toBe(300);
  expect(estimatedTokens).toBeLessThanOrEqual(4000);
  expect(pack).toContain("数据不能离开内网");
  expect(pack).toContain(plan);
  expect(pack).toMatch(/\d+ rounds left out.* --rounds \d+(-\d+)? --from /);
});

describe("secrets", () => {
  const key = `sk-${"4e9a1c7f".repeat(4)}`;
  const kept = "7d1c0a52-3b9e-4f68-a1d4-6c2e8b5f9037 at 9f3b7c1e5a2d48f6b0c4e8a1d7f25b63a1b2c3d4";
  const source = createSourceArgs([`${CHINESE_PADDING}密钥是${key}`, "好。", "postgres://app:Hx82kq@db/app", kept], {
    title: `Fix ${key}`,
  });

  it.each([["handoff"], ["show"]])("are masked and counted by %s, while ids and hashes stay", async (command) => {
    const { stdout, stderr } = await runCli([command, ...source, "--json"]);
    expect(stdout).not.toMatch(/sk-4e|Hx82kq/);
    expect(stdout).toContain(kept);
    expect(stderr).toContain("3 secrets masked");
    expect(stderr).not.toContain(key);
    expect((await runCli([command, ...source, "--keep-secrets"])).stdout).toContain(key);
  });

  it.each([[[]], [["--json"]]])("are masked in the titles of list %j", async (flags) => {
    expect((await runCli(["list", ...source, ...flags])).stdout).toContain("Fix [REDACTED");
  });

  it("are masked before a line is cut", async () => {
    const { stdout } = await runCli(["handoff", ...source, "--keep", "1", "--line-chars", "30"]);
    expect(extractLines(stdout)).toHaveLength(1);
    expect(stdout).not.toContain("sk-");
  });
});

it("an incomplete chat gives a pack that says so, and exit code 5", async () => {
  const messages = createBranch(["a?", "A.", "b?", "B.", "c?", "C."]).toSpliced(2, 1);
  const { code, stdout } = await runCli([
    "handoff",
    "--from",
    writeTempFile("gap.json", wrapInEnvelope(createHistory(messages))),
  ]);
  expect(code).toBe(5);
  expect(stdout).toContain("Incomplete: There is a gap");
});

it.each([
  [["--max-tokens", "20"], "too small"],
  [["--keep", "two"], "--keep needs a whole number"],
  [["--line-chars", "0"], "--line-chars needs a whole number"],
  [["--pick"], "--pick needs a terminal"],
  [["--out", createTempDirectory()], "Cannot write"],
])("%j is refused with exit code 2", async (flags, message) => {
  const { code, stdout, stderr } = await runCli(["handoff", "--demo", ...flags]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(message);
});

it("--out writes the pack as UTF-8 with no BOM, and prints nothing", async () => {
  const file = join(createTempDirectory(), "new/交接.md");
  expect(await runCli(["handoff", ...largeSource, "--out", file])).toMatchObject({ code: 0, stdout: "" });
  expect(readFileSync(file)).toEqual(Buffer.from(await readPack(largeSource)));
});

it("--out does not overwrite the file that the chat comes from", async () => {
  const source = createSourceArgs(["a?", "A."]);
  expect((await runCli(["handoff", ...source, "--out", source[1]])).code).toBe(2);
  expect(readFileSync(source[1], "utf8")).toContain("chat_messages");
});

it("on Windows a piped pack with Chinese gets a hint, and a plain one does not", async () => {
  const nodeFlags = ["--import", 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})'];
  const chinese = await runCli(["handoff", ...largeSource], { nodeFlags });
  expect(chinese.stderr).toMatch(/garble.*--copy/);
  expect(chinese.stdout).toBe(await readPack(largeSource));
  expect((await runCli(["handoff", ...createSourceArgs(["a?", "A."])], { nodeFlags })).stderr).not.toContain("garble");
});

describe.runIf(process.platform === "linux")("the clipboard", async () => {
  const display = await startDisplay();
  afterAll(() => display.stop());
  const env = { ...display.env, WSL_DISTRO_NAME: "" };
  const readClipboard = () =>
    execFileSync("xclip", ["-o", "-selection", "clipboard"], { env: createEnvironment(env), encoding: "utf8" });

  it("gets a 200 KB Chinese pack whole from --copy", async () => {
    const pack = await readPack(largeSource);
    expect(Buffer.byteLength(pack)).toBeGreaterThan(200_000);
    expect(await runCli(["handoff", ...largeSource, "--copy"], { env })).toMatchObject({ code: 0, stdout: "" });
    expect(readClipboard()).toBe(pack);
  });

  it("gets it whole through a pipe to xclip", async () => {
    const source = [...largeSource, "--goal", "管道"];
    const pipeline = ["-c", '"$@" | xclip -selection clipboard', "sh", process.execPath, CLI, "handoff", ...source];
    spawnSync("sh", pipeline, { env: createEnvironment(env), stdio: "ignore" });
    await expect.poll(readClipboard).toBe(await readPack(source));
  });

  it.each([[""], [":4093"]])(
    "is out of reach with DISPLAY=%j, so the pack is printed, with exit code 5",
    async (DISPLAY) => {
      const { code, stdout, stderr } = await runCli(["handoff", ...largeSource, "--copy"], {
        env: { ...env, DISPLAY },
      });
      expect(code).toBe(5);
      expect(stdout).toBe(await readPack(largeSource));
      expect(stderr).toContain("not on the clipboard");
    },
  );

  it("is reached under WSL through PowerShell, with the text on stdin in a named encoding", async () => {
    const shell = writeTempFile("powershell.exe", '#!/bin/sh\necho "$@" > "$0.args"\ncat > "$0.stdin"\n');
    chmodSync(shell, 0o755);
    const wsl = { WSL_DISTRO_NAME: "Ubuntu", PATH: dirname(shell) + delimiter + process.env.PATH };
    expect((await runCli(["handoff", ...largeSource, "--copy"], { env: wsl })).code).toBe(0);
    expect(readFileSync(`${shell}.args`, "utf8")).toMatch(/Set-Clipboard.*UTF8/);
    expect(readFileSync(`${shell}.stdin`, "utf8")).toBe(await readPack(largeSource));
  });
});
