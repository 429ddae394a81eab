import { expect, test } from "vitest";
import { COMMANDS, getCommandName } from "../../src/frontends/cli/commandTable.ts";
import { runCli, startCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistories,
  createHistory,
  createSavedResponse,
  createUuid,
  T0,
} from "../support/deepseek.ts";

test.each([[], ...COMMANDS.map((command) => [getCommandName(command), "--help"])].map((args) => [args]))(
  "the help of %j has examples, and fits 80 columns",
  async (args) => {
    const { code, stdout } = await runCli(args);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/Examples:\n {2}dsweb /)]);
    expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  },
);

test.each([
  [["handof"], "Did you mean handoff?"],
  [["list", "--cuont", "3"], "Did you mean --count?"],
  [["list", "--copy"], "There is no list flag --copy"],
  [["list", "--count"], "--count needs a value"],
  [["list", "--count", "--demo"], "--count needs a value"],
  [["list", "--demo", "--count", "0"], "1 or more"],
  [["list", "--demo=no"], "takes no value"],
  [["list", "--demo", "--since", "06/01/2026"], "year first"],
  [["list", "--demo", "--since", "2026-02-30"], "needs a date"],
  [["list", "--demo", "--from", "x"], "only one"],
  [["list", "--profile", "../x"], "profile name"],
  [["show", "--demo", "--rounds", "5-3"], "not a list of rounds"],
  [["show", "--demo", "--rounds", "999"], "no round 999"],
  [["export", "--demo", "--format", "pdf"], "md, html, json"],
  [["export", "--demo", "--all", "cache"], "cannot be combined"],
  [["login", "--demo"], "needs no login"],
  [["doctor", "now"], "takes no arguments"],
  [["handoff", "--demo", "--full", "--keep", "1"], "contradict"],
  [["mcp", "--from", "-"], "standard input"],
  [["show", "https://claude.ai/recents"], "not a chat or a share"],
  [["search"], "query is empty"],
])("%j is bad usage: %s", async (args, message) => {
  expect(await runCli(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

const titles = ["Budget 2024", "Agent 007", "Redis plan", "Redis plan v2", "迁移方案：Redis"];
const chats = titles.map((title, n) =>
  createHistory(createBranch(["q", `answer ${n}`]), { id: createUuid(n), title, updated_at: T0 - n, pinned: n === 3 }),
);
const from = ["--from", writeTempFile("chats.json", chats)];

test.each([
  [[], 0],
  [["2024"], 0],
  [["--keep-secrets", "007"], 1],
  [["redis", "PLAN"], 2],
  [["v2", "redis"], 3],
  [["迁移"], 4],
  [[createUuid(3).slice(0, 8)], 3],
  [[createUuid(4).toUpperCase()], 4],
  [[`chat.deepseek.com/a/chat/s/${createUuid(1)}/`], 1],
])("%j chooses chat %i, and names it on stderr", async (args, n) => {
  const result = await runCli(["show", ...args, ...from]);
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`answer ${n}`),
    stderr: expect.stringContaining(titles[n]),
  });
});

test("several matches are listed, and no match is an error", async () => {
  const several = await runCli(["show", "redis", ...from]);
  expect([several.code, several.stderr.match(/^ {2}\w{8} /gm).length]).toEqual([2, 3]);
  expect((await runCli(["show", "7", "kafka", ...from])).code).toBe(2);
});

test("list shows unambiguous id prefixes, and each can be passed back", async () => {
  const similarIdArgs = [
    "--from",
    writeTempFile(
      "alike.json",
      [1, 2].map((n) => createHistory(createBranch(["q", `answer ${n}`]), { id: `00000000-0${n}00` })),
    ),
  ];
  const [id] = (await runCli(["list", "--count", "1", ...similarIdArgs])).stdout.split(" ");
  expect((await runCli(["show", id, ...similarIdArgs])).stdout).toContain("answer 1");
});

test("list shows twenty chats by default, and filters by title words", async () => {
  const manyChatArgs = ["--json", "--from", writeTempFile("many.json", createHistories(30))];
  const lengths = [[], ["--all"], ["--count", "3"], ["chat", "29"]].map(
    async (args) => (await runCli(["list", ...args, ...manyChatArgs])).json().length,
  );
  expect(await Promise.all(lengths)).toEqual([20, 30, 3, 1]);
  expect((await runCli(["list", "v2", "--json", ...from])).json()).toEqual([
    {
      id: createUuid(3),
      site: "deepseek",
      title: "Redis plan v2",
      updatedAt: "2026-09-21T14:13:17.000Z",
      pinned: true,
    },
  ]);
});

test("show --rounds gives those rounds, under their own numbers", async () => {
  const path = writeTempFile("a.json", createSavedResponse(Array.from({ length: 20 }, (_, n) => `text ${n}`)));
  const { stdout } = await runCli(["show", "--rounds", "3-4,9", "--from", path]);
  expect(stdout.match(/Round \d+/g)).toEqual(["Round 3", "Round 4", "Round 9"]);
});

test("chat text cannot send control sequences to the terminal", async () => {
  const escapeSequences = "a\x1b]0;title\x07\x1b[2J\x9b1m\rb";
  const path = writeTempFile(
    "a.json",
    createSavedResponse([escapeSequences, escapeSequences], { title: escapeSequences }),
  );
  for (const args of [["list"], ["show"], ["search", "a"], ["list", "--json"], ["export"]]) {
    const { stdout, stderr } = await runCli([...args, "--from", path]);
    expect([...(stdout + stderr)].filter((character) => "\x1b\x07\x9b\r".includes(character))).toEqual([]);
  }
});

test("a closed pipe is not an error", async () => {
  const running = startCli([
    "show",
    "--from",
    writeTempFile("a.json", createSavedResponse(["q", "long ".repeat(500_000)])),
  ]);
  running.child.stdout.once("data", () => running.child.stdout.destroy());
  expect(await running.done).toMatchObject({ code: 0, stderr: expect.not.stringContaining("EPIPE") });
});
