import { join } from "node:path";
import stringWidth from "fast-string-width";
import { expect, test } from "vitest";
import { COMMANDS, getCommandName } from "../../src/frontends/cli/commandTable.ts";
import { en } from "../../src/i18n/en.ts";
import { zh } from "../../src/i18n/zh.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, wrapInEnvelope } from "../support/deepseek.ts";

const HAN = /\p{sc=Han}/u;
const chineseOptions = { env: { DSWEB_LANG: "zh" } };
const emptyLocale = { DSWEB_LANG: "", LC_ALL: "", LC_MESSAGES: "", LANGUAGE: "", LANG: "" };

test.each([
  [{ LANG: "zh_CN.UTF-8" }, true],
  [{ LANG: "zh_CN.UTF-8", LC_ALL: "en_US.UTF-8" }, false],
  [{ LANG: "zh_CN.UTF-8", DSWEB_LANG: "en" }, false],
  [{ LANG: "en_US.UTF-8", DSWEB_LANG: "zh" }, true],
  [{ LANG: "fr_FR.UTF-8" }, false],
])("with %j, an error is in Chinese: %s", async (env, isChinese) => {
  const { code, stderr } = await runCli(["handof"], { env: { ...emptyLocale, ...env } });
  expect([code, HAN.test(stderr)]).toEqual([2, isChinese]);
});

test.each([[], ...COMMANDS.map((command) => [getCommandName(command), "--help"])].map((args) => [args]))(
  "the Chinese help of %j has no English heading, and fits 80 columns",
  async (args) => {
    const { stdout } = await runCli(args, chineseOptions);
    expect(stdout).toMatch(/用法：[\s\S]*选项：[\s\S]*示例：/);
    expect(stdout.split("\n").filter((line) => stringWidth(line) > 80)).toEqual([]);
  },
);

test.each([[["handoff"]], [["show"]], [["handoff", "--json"]]])(
  "%j gives the same bytes in both languages, while stderr follows the language",
  async (args) => {
    const incompletePath = writeTempFile(
      "gap.json",
      wrapInEnvelope(createHistory(createBranch(["a?", "A.", "b?", "B.", "c?", "C."]).toSpliced(2, 1))),
    );
    const [english, chinese] = await Promise.all(
      [{}, chineseOptions].map((options) => runCli([...args, "--from", incompletePath], options)),
    );
    expect(chinese.stdout).toBe(english.stdout);
    expect(chinese.stdout).toContain("There is a gap");
    expect(chinese.stderr).toContain("不完整：对话有缺失");
  },
);

test("a file system error is translated into Chinese", async () => {
  const { stderr } = await runCli(
    ["handoff", "--demo", "--out", join(writeTempFile("file", "x"), "pack.md")],
    chineseOptions,
  );
  expect(stderr).toMatch(/无法写入 .*：\p{sc=Han}+（E[A-Z]+/u);
});

test("no Chinese message is an English sentence", () => {
  const formatSample = (template) => (typeof template === "string" ? template : template(...Array(8).fill("2")));
  const untranslated = Object.keys(en).filter(
    (code) => /[a-z]+ [a-z]+ [a-z]+/.test(formatSample(zh[code])) && !HAN.test(formatSample(zh[code])),
  );
  expect(untranslated).toEqual([]);
});

test("on Windows, piped JSON is ASCII and still holds the Chinese", async () => {
  const nodeFlags = ["--import", 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})'];
  const { stdout } = await runCli(["list", "--demo", "--json"], { nodeFlags });
  expect(stdout).toMatch(/^[\n -~]+$/);
  expect(JSON.parse(stdout)).toEqual((await runCli(["list", "--demo", "--json"])).json());
  expect(JSON.stringify(JSON.parse(stdout))).toMatch(HAN);
});
