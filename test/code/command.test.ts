import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatCodeFence } from "../support/chats.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createHistory, createMessage, createSavedResponse, wrapInEnvelope } from "../support/deepseek.ts";

const runCodeCommand = (turns, ...flags) =>
  runCli(["code", "--from", writeTempFile("chat.json", createSavedResponse(turns)), ...flags]);

const readFiles = (directory) =>
  Object.fromEntries(
    readdirSync(directory, { recursive: true })
      .filter((path) => statSync(join(directory, path)).isFile())
      .map((path) => [path.replaceAll("\\", "/"), readFileSync(join(directory, path), "utf8")]),
  );

const PROJECT = [
  `My src/app.py:\n${formatCodeFence("python", "v = 0")}`,
  `**src/app.py**\n${formatCodeFence("python", "v = 1")}\nStart src/app.py:\n${formatCodeFence("bash", "python src/app.py")}`,
  "Again",
  formatCodeFence("python", "# src/app.py\r\nv = '二'"),
];

test("the list gives each block's round, language and name", async () => {
  const { code: exit, stdout } = await runCodeCommand(PROJECT);
  expect(exit).toBe(0);
  expect(stdout).toBe(`\
Block  Round  Language      Lines  File
    1      1  python            1  src/app.py  (from the user)
    2      1  python            1  src/app.py
    3      1  bash              1  -
    4      2  python            2  src/app.py
`);
  const listed = { number: 3, round: 1, role: "assistant", language: "bash", name: null, lines: 1, incomplete: null };
  expect((await runCodeCommand(PROJECT, "--json")).json()[2]).toEqual(listed);
});

test("--out writes the last version of each named file and numbers the rest, and a second run changes nothing", async () => {
  const out = join(createTempDirectory(), "new", "folder");
  expect((await runCodeCommand(PROJECT, "--out", out)).code).toBe(0);
  expect(readFiles(out)).toEqual({
    "src/app.py": "# src/app.py\r\nv = '二'\r\n",
    "block-03.sh": "python src/app.py\n",
  });
  expect(statSync(join(out, "block-03.sh")).mode & 0o111).toBe(0);
  const again = await runCodeCommand(PROJECT, "--out", out, "--json");
  expect(again.code).toBe(0);
  expect(again.json().map(({ outcome }) => outcome)).toEqual([undefined, undefined, "unchanged", "unchanged"]);
});

test("abandoned branches and reasoning are left out", async () => {
  const answer = [
    { type: "THINK", content: formatCodeFence("js:draft.js", "x") },
    { type: "RESPONSE", content: formatCodeFence("js:kept.js", "x") },
  ];
  const messages = [
    createMessage(1, null, "USER", "q"),
    createMessage(2, 1, "ASSISTANT", answer),
    createMessage(3, 1, "ASSISTANT", formatCodeFence("js:old.js", "x")),
  ];
  const from = writeTempFile("chat.json", wrapInEnvelope(createHistory(messages, { current_message_id: 2 })));
  expect((await runCli(["code", "--from", from, "--json"])).json()).toMatchObject([{ name: "kept.js" }]);
});

test.each([
  ["elides code", formatCodeFence("js:a.js", "b();\n// ... rest unchanged"), "b();\n// ... rest unchanged\n"],
  ["is cut off", "```js:a.js\nb(", "b(\n"],
])("a block that %s is written beside the complete version, with exit code 5", async (reason, later, content) => {
  const out = createTempDirectory();
  const run = await runCodeCommand(["q", formatCodeFence("js:a.js", "a();"), "q", later], "--out", out);
  expect(readFiles(out)).toEqual({ "a.js": "a();\n", "a.js.block-02.partial": content });
  expect(run.stderr).toContain(`block 2 (round 2) ${reason}`);
  expect(run.code).toBe(5);
});

test("a file with no complete version is written, with exit code 5", async () => {
  const out = createTempDirectory();
  const run = await runCodeCommand(["q", "```js:a.js\nb("], "--out", out);
  expect(readFiles(out)).toEqual({ "a.js": "b(\n" });
  expect([run.code, run.stderr]).toEqual([5, expect.stringContaining("a.js has no complete version")]);
});

test("a much shorter last version is written, with a notice", async () => {
  const out = createTempDirectory();
  const run = await runCodeCommand(
    ["q", formatCodeFence("js:a.js", "a();\n".repeat(9)), "q", formatCodeFence("js:a.js", "b();")],
    "--out",
    out,
  );
  expect(readFiles(out)).toEqual({ "a.js": "b();\n" });
  expect([run.code, run.stderr]).toEqual([0, expect.stringContaining("under half the size")]);
});

test("names outside --out, inside .git, or invalid on Windows become numbered files", async () => {
  const parent = createTempDirectory();
  const names = [
    "../up.js",
    join(parent, "abs.js"),
    "a\\..\\..\\back.js",
    "C:\\drive.js",
    ".GIT/hooks/pre-commit",
    "nul.js",
    "A.js",
    "a.js",
    "A.js/b.js",
  ];
  const run = await runCodeCommand(
    ["q", names.map((name) => formatCodeFence(`js title="${name}"`, "x")).join("\n")],
    "--out",
    join(parent, "out"),
  );
  expect(Object.keys(readFiles(parent)).sort()).toEqual(
    [
      "A.js",
      "block-01-up.js",
      "block-02-abs.js",
      "block-03-back.js",
      "block-04-drive.js",
      "block-05-pre-commit",
      "block-06-nul_.js",
      "block-08-a.js",
      "block-09-b.js",
    ].map((name) => `out/${name}`),
  );
  expect(run.stderr).toContain("../up.js is outside the output directory");
  expect(run.code).toBe(0);
});

test("an existing file stays, no link is followed, and the rest is written", async () => {
  const [out, elsewhere] = [createTempDirectory(), createTempDirectory()];
  writeTempFile("mine.js", "mine", out);
  symlinkSync(elsewhere, join(out, "linked"), "junction");
  symlinkSync(join(elsewhere, "target.js"), join(out, "dangling.js"));
  const names = ["mine.js", "linked/deep/a.js", "dangling.js", "new.js"];
  const run = await runCodeCommand(
    ["q", names.map((name) => formatCodeFence(`js:${name}`, "x")).join("\n")],
    "--out",
    out,
    "--json",
  );
  expect(run.json().map(({ outcome }) => outcome)).toEqual(["skipped", "skipped", "skipped", "written"]);
  expect(readFileSync(join(out, "mine.js"), "utf8")).toBe("mine");
  expect(readdirSync(elsewhere)).toEqual([]);
  expect([run.code, run.stderr]).toEqual([5, expect.stringContaining("linked is a symbolic link")]);
});

test("a chat without code prints a notice and creates no directory; a file as --out is refused", async () => {
  const out = join(createTempDirectory(), "out");
  const run = await runCodeCommand(["q", "a"], "--out", out);
  expect([run.code, run.stdout, existsSync(out)]).toEqual([0, "", false]);
  expect(run.stderr).toContain("no code blocks");
  const refused = await runCodeCommand(PROJECT, "--out", writeTempFile("file", "x"));
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("it is a file")]);
});

test("escape sequences in a name do not reach the terminal", async () => {
  const run = await runCodeCommand(
    ["q", [formatCodeFence('js title="a\x1b[2J.js"', "x"), formatCodeFence("\x1b[2Jjs", "x")].join("\n")],
    "--out",
    createTempDirectory(),
  );
  expect(run.stdout).toMatch(/^ +2 +1 /m);
  expect(run.stdout + run.stderr).not.toContain("\x1b");
});
