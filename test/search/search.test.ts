import { readdirSync, readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import format1 from "../archive/format1InUse.json";
import { createTestArchive } from "../support/archive.ts";
import { writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createMessage, createUuid, T0 } from "../support/deepseek.ts";

const EXIT_PARTIAL = 5;
const KEY = "sk-4f9a1c7e2b8d4e6f9a0b3c5d7e1f2a4b";
const chats = Object.entries({
  leak: ["怎么了", "周五修复了Redis连接池的泄漏"],
  decoy: ["怎么了", "池边连着接线"],
  phrase: ["q", "Size the **Connection**\nPool at ten. ÜBER alles, ΟΔΟΣ."],
  scattered: ["a pool of threads", `${"Filler. ".repeat(40)}one connection, then C++ (or not)`],
  "Pool party": ["q", "balloons 使用`缓存`"],
  secret: ["q", `The deploy key is ${KEY} for staging`],
  power: ["q", "The limit is 2**10 bytes, or `(a+b)**2`, with f(**kwargs)"],
  wide: ["q", `${"填充。".repeat(60)}改用 ＫＡＦＫＡ 了`],
  thought: [
    "q",
    [
      { type: "THINK", content: "only pondered" },
      { type: "RESPONSE", content: "done" },
    ],
  ],
}).map(([title, contents], n) =>
  createHistory(createBranch(contents), { id: createUuid(n), title, updated_at: T0 - n * 86_400 }),
);
const plan = [
  "Which database?",
  "SQLite, as it is small",
  "And the key?",
  `Use ${KEY}`,
  "Drop SQLite; use Postgres",
  "Done",
  "Thanks",
  "Bye",
];
chats.push(
  createHistory(createBranch(plan), { id: createUuid(21), title: "Storage" }),
  createHistory([...createBranch(["q", "abandoned"]), createMessage(3, 1, "ASSISTANT", "kept")], {
    id: createUuid(20),
    title: "forked",
  }),
);

const archive = createTestArchive();
await archive.import(chats);
const searchTitles = async (...args) =>
  (await archive.run(["search", "--json", ...args])).json().map((hit) => hit.title);

describe.each([
  ["the archive", []],
  ["a file", ["--from", writeTempFile("chats.json", chats)]],
])("in %s", (_, from) => {
  test.each([
    [["泄漏"], ["leak"]],
    [["池"], ["decoy", "leak"]],
    [["redis"], ["leak"]],
    [["连接池"], ["leak"]],
    [
      ["POOL", "connection"],
      ["phrase", "scattered"],
    ],
    [["connection pool"], ["phrase"]],
    [['"connection pool" ten'], ["phrase"]],
    [["über", "οδοσ"], ["phrase"]],
    [["c++", "(or"], ["scattered"]],
    [["使用缓存"], ["Pool party"]],
    [["party", "balloons"], ["Pool party"]],
    [["ＲＥＤＩＳ"], ["leak"]],
    [["kafka"], ["wide"]],
    [["210"], []],
    [["2**10"], ["power"]],
    [["pondered"], ["thought"]],
    [["abandoned"], []],
    [["assistant"], []],
  ])("%j finds %j", async (args, found) => {
    expect((await searchTitles(...args, ...from)).sort()).toEqual(found.sort());
  });

  test("a hit names the last round that has every word, or none when only the title matches", async () => {
    const findBestHit = async (...args) => (await archive.run(["search", "--json", ...args, ...from])).json()[0];
    expect(await findBestHit("sqlite")).toMatchObject({
      site: "deepseek",
      round: 3,
      snippet: "Drop SQLite; use Postgres",
    });
    expect(await findBestHit("sqlite", "small")).toMatchObject({ round: 1 });
    expect(await findBestHit("storage")).toMatchObject({ round: null, snippet: "Which database?" });
  });

  test("a title ranks above the text, and --count and --since narrow the result", async () => {
    expect(await searchTitles("pool", "--count", "1", ...from)).toEqual(["Pool party"]);
    expect(await searchTitles("pool", "--since", "2026-09-19", ...from)).toEqual(["phrase"]);
  });

  test("a snippet shows the match, and no part of a secret", async () => {
    const getSnippet = async (word) => (await archive.run(["search", "--json", word, ...from])).json()[0].snippet;
    expect(await getSnippet("then")).toMatch(/^….*one connection, then C\+\+/);
    expect(await getSnippet("limit")).toBe("The limit is 2**10 bytes, or (a+b)**2, with f(**kwargs)");
    expect(await getSnippet("kafka")).toMatch(/^…[填充。]+改用 ＫＡＦＫＡ 了$/);
    for (const word of ["staging", "sk-4f9a"]) expect(await getSnippet(word)).not.toMatch(/4f9a|2a4b/);
  });
});

test("the result names the id, the round, the note and the command that hands it off, which works with no browser", async () => {
  const [{ note }] = (await archive.run(["search", "--json", "泄漏"])).json();
  const { stdout, stderr } = await archive.run(["search", "泄漏"]);
  expect(stdout).toBe(`${createUuid(0)}  2026-09-21  leak\n    Round 1: 周五修复了Redis连接池的泄漏\n    ${note}\n`);
  expect(readFileSync(note, "utf8")).toContain("连接池的泄漏");
  expect(stderr).toMatch(/last .* on \d{4}-/);
  expect(stderr).toContain(`dsweb handoff ${createUuid(0)} --from `);
  const handoff = await archive.run(["handoff", createUuid(0), "--from", archive.directory], {
    DSWEB_BROWSER: "none",
  });
  expect(handoff.stdout).toContain("连接池的泄漏");
});

test.each(["search.text", "search.index"])(
  "a truncated, corrupt or missing %s changes no result, and the next export rebuilds it",
  async (name) => {
    const path = join(archive.directory, ".dsweb", name);
    const { size } = statSync(path);
    for (const corruptFile of [
      () => truncateSync(path, 300),
      () => writeFileSync(path, "junk".repeat(50)),
      () => writeFileSync(path, readFileSync(path).fill(0, 50, 120)),
      () => rmSync(path),
    ]) {
      corruptFile();
      expect([await searchTitles("pondered"), await searchTitles("泄漏")]).toEqual([["thought"], ["leak"]]);
      await archive.import(chats);
      expect(statSync(path).size).toBe(size);
    }
  },
);

test("a word is found at the end of a long chat, and a chat that uses it often ranks first", async () => {
  const ownArchive = createTestArchive();
  const createChat = (n, text) =>
    createHistory(createBranch(["q", `${"Nothing here. ".repeat(3000)}${text}`]), {
      id: createUuid(n),
      title: `Long ${n}`,
    });
  await ownArchive.import([createChat(1, "ledger"), createChat(2, "ledger ".repeat(9)), createChat(3, "other")]);
  expect((await ownArchive.run(["search", "--json", "ledger"])).json().map((hit) => hit.title)).toEqual([
    "Long 2",
    "Long 1",
  ]);
});

test("a chat that keeps changing is found by its newest text, and does not grow the search file for ever", async () => {
  const ownArchive = createTestArchive();
  for (let n = 1; n <= 5; n++)
    await ownArchive.import(
      createHistory(createBranch(["q", `${"x".repeat(5000)} version${n}`]), { updated_at: T0 + n }),
    );
  expect((await ownArchive.run(["search", "--json", "version5"])).json()).toHaveLength(1);
  expect((await ownArchive.run(["search", "--json", "version4"])).json()).toEqual([]);
  expect(statSync(join(ownArchive.directory, ".dsweb/search.text")).size).toBeLessThan(32_000);
});

test("with no archive, search says how to make one", async () => {
  expect(await createTestArchive().run(["search", "x"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("dsweb export --all"),
  });
});

test("older search files, or one of them, beside newer chats change no result", async () => {
  const ownArchive = createTestArchive();
  const paths = ["search.text", "search.index"].map((name) => join(ownArchive.directory, ".dsweb", name));
  const createChatVersion = (texts, n) => createHistory(createBranch(texts), { id: createUuid(1), updated_at: T0 + n });
  await ownArchive.import([
    createChatVersion(["q", "alpha"], 1),
    createHistory(createBranch(["q", "other"]), { id: createUuid(2) }),
  ]);
  const older = paths.map((path) => readFileSync(path));
  await ownArchive.import([
    createChatVersion(["q", "alpha", "more", "omega"], 2),
    createHistory(createBranch(["q", "omega"]), { id: createUuid(3) }),
  ]);
  for (const index of [0, 1]) {
    writeFileSync(paths[index], older[index]);
    const hits = (await ownArchive.run(["search", "--json", "omega"])).json();
    expect(hits.map(({ id, round }) => [id, round]).sort()).toEqual([
      [createUuid(1), 2],
      [createUuid(3), 1],
    ]);
  }
});

test("a chat whose raw copies are lost makes the result incomplete, until it is back or its note is deleted", async () => {
  const ownArchive = createTestArchive();
  const lost = createHistory(createBranch(["q", "ledger"]), { id: createUuid(1), title: `Lost ${KEY}` });
  const kept = createHistory(createBranch(["q", "ledger"]), {
    id: createUuid(2),
    title: "Kept",
    updated_at: T0 + 9 * 86_400,
  });
  await ownArchive.import([lost]);
  const [{ note }] = (await ownArchive.run(["search", "--json", "ledger"])).json();
  const raw = join(ownArchive.directory, ".dsweb/raw");
  const rawCopy = join(raw, readdirSync(raw)[0]);
  await ownArchive.import([kept]);
  const runSearch = async (...flags) => {
    const result = await ownArchive.run(["search", "--json", "ledger", ...flags]);
    return [result.code, result.json().length, result.stderr.includes('Incomplete: Raw copies of "Lost [REDACTED]"')];
  };

  rmSync(rawCopy);
  expect(await runSearch()).toEqual([EXIT_PARTIAL, 2, true]);
  expect(await runSearch("--since", "2026-09-25")).toEqual([0, 1, false]);
  await ownArchive.import([kept]);
  expect(await runSearch()).toEqual([EXIT_PARTIAL, 2, true]);
  await ownArchive.import([lost]);
  expect(await runSearch()).toEqual([0, 2, false]);

  for (const path of [rawCopy, note]) rmSync(path);
  await ownArchive.import([kept]);
  expect(await runSearch()).toEqual([0, 1, false]);
});

test("an archive of format 1 gives the same hits before and after its migration", async () => {
  const ownArchive = createTestArchive();
  for (const [path, text] of Object.entries(format1.files)) writeTempFile(path, text, ownArchive.directory);
  const hits = async () => {
    const result = await ownArchive.run(["search", "--json", "答案"]);
    expect(result.code).toBe(0);
    return result.json();
  };
  const before = await hits();
  expect(Object.fromEntries(before.map(({ title, note }) => [title, note]))).toMatchObject({
    Plain: join(ownArchive.directory, "Plain (cd0c4d7b).md"),
    Moved: join(ownArchive.directory, "work/plan.md"),
    Deleted: null,
  });
  expect(before.map(({ round }) => round)).toEqual(before.map(() => 1));
  await ownArchive.import(format1.export);
  expect(await hits()).toEqual(before);
});

test("among more than a thousand matches, the chat that uses the word most comes first, however late it does", async () => {
  const ownArchive = createTestArchive();
  const many = Array.from({ length: 1010 }, (_, n) =>
    createHistory(createBranch(["q", "a ledger"]), { id: createUuid(n), title: `Chat ${n}` }),
  );
  const late = `ledger ${"Nothing here. ".repeat(3000)}${"ledger ".repeat(60)}`;
  await ownArchive.import([
    ...many,
    createHistory(createBranch(["q", late]), { id: createUuid(2000), title: "Best", updated_at: T0 - 9999 }),
  ]);
  const { stdout, stderr } = await ownArchive.run(["search", "ledger", "--count", "1"]);
  expect(stdout).toContain("Best");
  expect(stderr).toContain("The best 1 of 1011 chats.");
});

test("a hit follows a note that was moved, and has none once it is deleted", async () => {
  const ownArchive = createTestArchive();
  await ownArchive.import(createHistory(createBranch(["q", "ledger"])));
  const note = async () => (await ownArchive.run(["search", "--json", "ledger"])).json()[0].note;
  const moved = join(ownArchive.directory, "Mine.md");
  renameSync(await note(), moved);
  expect(await note()).toBe(moved);
  rmSync(moved);
  expect(await note()).toBeNull();
});

test("a secret in a title shows neither there nor in the name of its note", async () => {
  const ownArchive = createTestArchive();
  await ownArchive.import(createHistory(createBranch(["q", "ledger"]), { title: `Use ${KEY}` }));
  const [{ note }] = (await ownArchive.run(["search", "--json", "ledger"])).json();
  renameSync(note, join(ownArchive.directory, `Use ${KEY}.md`));
  const { stdout } = await ownArchive.run(["search", "ledger"]);
  expect(stdout).toContain("Use [REDACTED].md");
  expect(stdout).not.toContain(KEY);
});

test("rows show the site where there are several, and --site keeps one", async () => {
  const ownArchive = createTestArchive();
  const asked = { uuid: "m1", sender: "human", text: "a ledger", created_at: "2026-01-01T00:00:00Z" };
  await ownArchive.import(createHistory(createBranch(["q", "a ledger"]), { id: createUuid(1) }));
  await ownArchive.import([
    { uuid: createUuid(2), name: "Other", updated_at: asked.created_at, chat_messages: [asked] },
  ]);
  const { stdout } = await ownArchive.run(["search", "ledger"]);
  expect(stdout).toMatch(/ {2}claude {4}Other/);
  expect(stdout).toContain("  deepseek  ");
  expect((await ownArchive.run(["search", "--json", "ledger", "--site", "claude"])).json()).toMatchObject([
    { id: createUuid(2), site: "claude" },
  ]);
  expect(await ownArchive.run(["search", "ledger", "--site", "chatgpt"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("claude, deepseek"),
  });
});

describe("with --in", () => {
  const runSearch = (...args) => archive.run(["search", ...args, "--in", "storage", "--from", archive.directory]);

  test("every matching round is listed in order, with the command that shows the last", async () => {
    const { stdout, stderr } = await runSearch("sqlite");
    expect(stdout).toBe("Round 1: SQLite, as it is small\nRound 3: Drop SQLite; use Postgres\n");
    expect(stderr).toContain(`dsweb show ${createUuid(21)} --rounds 3 --from `);
  });

  test("a round must have all the words, and secrets are masked", async () => {
    expect((await runSearch("--json", "key", "use")).json()).toMatchObject([{ id: createUuid(21), round: 2 }]);
    expect((await runSearch("sk-4f9a")).stdout).toBe("Round 2: Use [REDACTED]\n");
    expect(await runSearch("sqlite", "thanks")).toMatchObject({
      code: 0,
      stdout: "",
      stderr: expect.stringContaining("No round"),
    });
  });

  test("flags that choose among chats are refused", async () => {
    expect(await runSearch("sqlite", "--since", "2026-01-01")).toMatchObject({ code: 2, stdout: "" });
  });
});
