import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { estimateTokens } from "../../src/handoff/tokens.ts";
import { WRAP_UP_REQUESTS } from "../../src/handoff/wrapUp.ts";
import { msg } from "../../src/i18n/msg.ts";
import { createChat, formatCodeFence } from "../support/chats.ts";
import { createFillerTurns, createHandoff, createPack, extractLines, listVerbatimRounds, PADDING } from "./support.ts";

const createTextMessage = (value, status) => ({ status, parts: [{ type: "text", text: value }] });
const PLANNING = ["Why?", "Because.", "How?", "Like so.", "Write the plan.", "1. Migrate\n2. Deploy."];

describe("the two verbatim slots", () => {
  it.each([
    ["thanks", "You're welcome!"],
    [
      "Perfect, thank you so much!",
      "Glad I could help! Good luck with the migration, and feel free to come back any time. 😊",
    ],
    ["谢谢", "不客气！如果还有其他问题，随时问我。"],
    ["好的", "好的！"],
    ["👍", "👍"],
    ["你好像卡住了", "抱歉！让我重新生成完整的文档："],
    ["怎么不动了", "抱歉，我马上继续。"],
    ["Why did you stop?", "Apologies, let me go on."],
    ["Are you stuck?", "Sorry, I am here. Let me try again."],
    ["And the rollback?", { status: "failed", parts: [{ type: "notice", text: "The server is busy." }] }],
    ["And the rollback?", { status: "unfinished", parts: [{ type: "thinking", text: "Hmm" }] }],
  ])("are not taken by %j, which still gets its line", (question, answer) => {
    const pack = createPack([...PLANNING, question, answer]);
    expect(listVerbatimRounds(pack)).toEqual([2, 3]);
    expect(extractLines(pack).at(-1)).toContain(`4. Q: ${question} |`);
  });

  it.each([
    ["ok", "Then run the migration tonight."],
    ["ok", "Great! One problem remains: the backup job still points at the old host."],
    ["好的", "好的，第一步先建表，然后导入数据。"],
    ["Thanks, but use Postgres.", "Sure!"],
    ["continue", "Next comes the rollback."],
    ["The worker is stuck", "Restart it."],
  ])("are taken by %j with the answer %j", (question, answer) => {
    expect(listVerbatimRounds(createPack([...PLANNING, question, answer]))).toEqual([3, 4]);
  });

  it.each([
    ["continue", createTextMessage("Step one is done.", "unfinished")],
    ["继续", "第一步是建表，第二步是"],
    ["你好像卡住了", "下面是完整的文档："],
    ["Did you freeze?", "I will write it all out now."],
    ["Please go on", "```js\nconst a = 1;"],
  ])("count %j with the cut-off answer that it resumes", (question, answer) => {
    expect(listVerbatimRounds(createPack([...PLANNING, "Details?", answer, question, PADDING]))).toEqual([3, 4, 5]);
  });

  it("hold no more than five resumptions each", () => {
    const resumptions = Array.from({ length: 20 }, () => ["continue", createTextMessage("more", "unfinished")]).flat();
    expect(listVerbatimRounds(createPack([...PLANNING, ...resumptions]))).toHaveLength(12);
  });

  it.each([0, 1, 3, 9])("give way to --keep %i", (keep) => {
    const rounds = listVerbatimRounds(createPack([...PLANNING, "thanks", "You're welcome!"], { keep }));
    expect(rounds).toEqual([1, 2, 3, 4].slice(Math.max(0, 4 - keep)));
  });

  it("hold documents whole, name attachments and say what is unfinished, but have no reasoning", () => {
    const parts = [
      { type: "thinking", text: "private musing" },
      { type: "document", name: "main.py", language: "python", text: "print(1)" },
    ];
    const pack = createPack([[{ type: "attachment", name: "spec.pdf", size: 2000 }], { status: "unfinished", parts }]);
    expect(pack).toContain("[dsweb] Attachment, not included: spec.pdf (2.0 KB)");
    expect(pack).toContain("Document: main.py\n\n```python\nprint(1)\n```\n[dsweb] Unfinished reply");
    expect(pack).not.toContain("musing");
  });
});

describe("a budget", () => {
  const plan = Array.from({ length: 60 }, (_, n) => `Step ${n}: do not skip part ${n}.`).join("\n");
  const turns = [...createFillerTurns(40), "Write the plan.", plan];
  const packWithLimit = (maxTokens) => createPack(turns, { keep: 1, maxTokens });

  it("shrinks lines first, then omits rounds, and only then truncates the verbatim part", () => {
    const [whole, shrunk, folded, cut] = [
      packWithLimit(undefined),
      packWithLimit(1900),
      packWithLimit(1100),
      packWithLimit(500),
    ];
    expect(extractLines(shrunk)).toHaveLength(40);
    expect(shrunk.length).toBeLessThan(whole.length);
    expect(folded).toContain(plan);
    expect(folded).toMatch(/^\d+-\d+\. \(left out\)$[\s\S]*To fit: \d+ rounds left out\. .* dsweb show c --rounds \d/m);
    expect(cut).toMatch(
      /^1-40\. \(left out\)$[\s\S]*Step 0:[\s\S]*\.\n+\[dsweb\] \d+ characters left out here\.\nStep \d+:/m,
    );
    expect(cut).toMatch(/Step 59:[\s\S]*1 round cut\. .* --rounds 41\n$/);
  });

  it("that the header and footer alone exceed is a usage error", () => {
    expect(() => packWithLimit(30)).toThrow(
      expect.objectContaining({ kind: "usage", message: "handoff.limitTooSmall" }),
    );
  });

  it("of 6,000 tokens holds the lines of 1,300 rounds by default, and never the verbatim part", () => {
    const long = `${PADDING}\n`.repeat(300);
    const rule = ["Invoices must never be deleted.", "Noted."];
    const pack = createPack([...createFillerTurns(700), ...rule, ...createFillerTurns(598), "Plan?", long]);
    expect(pack).toContain(long);
    expect(pack).toContain(`701. Q: ${rule[0]}`);
    const earlier = pack.split("\n").filter((line) => /^\d+(-\d+)?\. /.test(line));
    expect(estimateTokens(earlier.join("\n"))).toBeLessThanOrEqual(6000);
    expect(estimateTokens(earlier.join("\n"))).toBeGreaterThan(3000);
  });
});

describe("the earlier rounds get", () => {
  const createTurns = (rounds) =>
    Array.from({ length: rounds }, (_, n) => [
      `What about module ${n}?`,
      Array.from(
        { length: 30 },
        (_, k) => `Part ${k} of module ${n} keeps its rows in a table of its own, by the day.`,
      ).join("\n\n"),
    ]).flat();
  const countEarlierTokens = (rounds, options) =>
    estimateTokens(extractLines(createPack([...createTurns(rounds), ...PLANNING.slice(2)], options)).join("\n"));

  it.each([
    ["at least 2,000 tokens", 5, {}, 2000],
    ["a third of their size", 18, {}, estimateTokens(createTurns(18).join("")) / 3],
    ["at most 6,000 tokens", 40, {}, 6000],
    ["2,000 tokens in a short pack", 40, { short: true }, 2000],
    ["all that a larger limit leaves", 40, { maxTokens: 15_000 }, 14_800],
  ])("%s, and fill them", (_, rounds, options, budget) => {
    expect(countEarlierTokens(rounds, options)).toBeLessThanOrEqual(Math.ceil(budget));
    expect(countEarlierTokens(rounds, options)).toBeGreaterThan(0.97 * budget);
  });

  it("no more when they are 100 short ones", () => {
    const turns = Array.from({ length: 200 }, (_, n) => `Service ${n} must use port ${9000 + n}.`);
    const earlier = createPack(turns, { keep: 0 })
      .split("\n")
      .filter((line) => /^\d+(-\d+)?\. /.test(line));
    expect(estimateTokens(earlier.join("\n"))).toBeLessThanOrEqual(Math.max(2000, estimateTokens(turns.join("")) / 3));
    expect(extractLines(earlier.join("\n"))).toHaveLength(100);
  });

  it("one budget between them when they are in several chats", () => {
    const chats = [
      createChat(createTurns(30), { id: "old", title: "Part one" }),
      createChat(createTurns(30), { id: "new", title: "Part two" }),
    ];
    const { pack, ...facts } = createHandoff(chats);
    expect(facts).toMatchObject({ id: "new", title: "Part two", rounds: 60, leavesMuchOut: true });
    expect(pack).toMatch(
      /Chat 1 of 2\nTitle: Part one.*dsweb show old .*\n30\. Q.*Chat 2 of 2\nTitle: Part two.*\n1\. Q/s,
    );
    expect(extractLines(pack)).toHaveLength(58);
    expect(listVerbatimRounds(pack)).toEqual([29, 30]);
    expect(estimateTokens(extractLines(pack).join("\n"))).toBeLessThanOrEqual(6000);
  });

  describe("2,000 tokens after a wrap-up", () => {
    const summary = "## Summary\n\nKeep one table.";
    const packAfterWrapUp = (request, ...after) =>
      createHandoff([createChat([...createTurns(40), request, summary, ...after])]);

    it.each([
      [WRAP_UP_REQUESTS.en],
      [WRAP_UP_REQUESTS.zh, "谢谢", "不客气！"],
      [`Thanks! ${WRAP_UP_REQUESTS.en.replaceAll(". ", ".\r\n\r\n").replace("Write", "Please write")} Keep it short.`],
      [`好的，${WRAP_UP_REQUESTS.zh.replaceAll("，", ", ").replaceAll("。", "\r\n")}用中文写。`],
    ])("whose answer is verbatim beside the usual two (%#)", (...turns) => {
      const { pack: text, leavesMuchOut } = packAfterWrapUp(...turns);
      expect(listVerbatimRounds(text)).toEqual([39, 40, 41]);
      expect(text).toContain(summary);
      expect(estimateTokens(extractLines(text).join("\n"))).toBeLessThanOrEqual(2000);
      expect(leavesMuchOut).toBe(false);
    });

    it("but not after any other request for a summary, or once the chat has gone on", () => {
      expect(listVerbatimRounds(packAfterWrapUp("Write the summary that a coding agent will work from.").pack)).toEqual(
        [40, 41],
      );
      expect(listVerbatimRounds(packAfterWrapUp(WRAP_UP_REQUESTS.en, ...PLANNING).pack)).toEqual([43, 44]);
    });
  });
});

describe("the settled section", () => {
  const createTable = (title, rows) =>
    `**${title}**\n\n| Name | Code |\n|---|---|\n${rows.map((row) => `| ${row} |`).join("\n")}`;
  const packAnswers = (answers, options) => {
    const pack = createPack(
      [...answers.flatMap((answer) => ["Next?", answer]), ...createFillerTurns(30), ...PLANNING],
      options,
    );
    return { pack, section: /Settled.*?(?=\[dsweb\] Round)/s.exec(pack)?.[0] };
  };
  const first = createTable("Opcodes", ["LDA | 000", "INC | 001", "HLT | 111"]);

  it("has the last version of a table, whole and with its round, and the pack has no older one", () => {
    const last = createTable("Updated opcodes", ["LDA | 100", "LDAR | 101", "HLT | 110"]);
    const { pack, section } = packAnswers([first, "Fine.", last]);
    expect(section).toContain(`(round 3):\n${last.split("\n\n")[1]}\n`);
    expect(pack).not.toMatch(/000|INC|111/);
  });

  it("keeps a table of which a later round changes only a row, and says so", () => {
    const { section } = packAnswers([first, createTable("Opcodes", ["HLT | 110"])]);
    expect(section).toMatch(/\(round 1, partly changed in round 2\).*INC \| 001.*\(round 2\).*HLT \| 110/s);
  });

  it("does not take two tables for one because they share rows", () => {
    const { section } = packAnswers([
      createTable("users", ["id | int", "name | text"]),
      createTable("teams", ["id | int", "name | text"]),
    ]);
    expect(section).toMatch(/"users" \(round 1\).*"teams" \(round 2\)/s);
  });

  it("leaves out a table that a verbatim round replaces", () => {
    expect(createPack(["Codes?", first, "Change it.", first.replace("000", "010")], { keep: 1 })).not.toContain("000");
  });

  it("follows schemas, interfaces and documents by their names", () => {
    const createSchema = (column) =>
      formatCodeFence("sql", `CREATE TABLE orders (\n  id bigint,\n  ${column} text\n);`);
    const createInterface = (field) => formatCodeFence("ts", `export interface Order {\n  ${field}: string;\n}`);
    const createPlan = (day) => [{ type: "document", name: "Plan", text: `# Plan\n\nShip on ${day}.` }];
    const change = formatCodeFence("sql", "ALTER TABLE orders ADD paid boolean;");
    const { pack, section } = packAnswers([
      createSchema("stale"),
      createInterface("stale"),
      createPlan("stale"),
      createSchema("note"),
      createInterface("label"),
      createPlan("Friday"),
      change,
    ]);
    expect(pack).not.toContain("stale");
    for (const part of [
      `(round 4, partly changed in round 7):\n${createSchema("note")}`,
      createInterface("label"),
      "Ship on Friday.",
      change,
    ])
      expect(section).toContain(part);
  });

  it("has a schema that the user pasted with no fence, whatever the line ends", () => {
    const columns = ["id", "email", "name", "nickname", "country", "language"].map(
      (name) => `  ${name} varchar(200) not null,`,
    );
    const schema = ["CREATE TABLE users (", ...columns, ");"].join("\n");
    const turns = [`Mine:\n\n${schema}\nThat is all.`, `## Codes\n\n${first}\n\nDone.`, ...PLANNING];
    const pack = createPack(turns);
    expect(pack).toContain(`users (round 1, from the user):\n${formatCodeFence("", schema)}`);
    expect(createPack(turns.map((turn) => turn.replaceAll("\n", "\r\n"))).replaceAll("\r", "")).toBe(pack);
  });

  it("names every table that exceeds the budget, and keeps rows that a later round changed out of the lines", () => {
    const createRows = (n) => Array.from({ length: 12 }, (_, k) => `key${n}_${k} | the value of row ${k}`);
    const tables = Array.from({ length: 20 }, (_, n) => createTable(`Codes ${"x".repeat(n + 1)}`, createRows(n)));
    const { section } = packAnswers(tables);
    for (let n = 1; n <= 20; n++) expect(section).toContain(`"Codes ${"x".repeat(n)}"`);
    const turns = ["Codes?", first, "Fix it.", createTable("Opcodes", ["HLT | 110"])];
    expect(extractLines(createPack(turns, { keep: 1, lineChars: 300 }))[0]).toMatch(
      /\[table, partly changed in round 2\]$/,
    );
  });

  it("names every file that exceeds the budget, with its last round and the command that fetches it", () => {
    const createFile = (n, label) =>
      `**src/m${n}.py**\n\n${formatCodeFence("python", `print("${label}", ${n})\n`.repeat(90))}`;
    const files = Array.from({ length: 20 }, (_, n) => createFile(n, "first"));
    const { section } = packAnswers([files.join("\n\n"), createFile(7, "again")]);
    for (let n = 0; n < 20; n++)
      expect(section).toMatch(
        new RegExp(`round ${n === 7 ? 2 : 1}: .*m${n}\\.py|m${n}\\.py \\(round ${n === 7 ? 2 : 1}`),
      );
    expect(section).toContain("dsweb show c --rounds");
    expect(section).not.toContain('"first", 7');
  });
});

describe("chosen rounds", () => {
  const turns = [
    ...createFillerTurns(5),
    "Store?",
    "1. Files\n2. SQLite",
    "the second one",
    "Good.",
    ...createFillerTurns(3),
  ];
  const listRoundNumbers = (pack) => [
    extractLines(pack).map((line) => Number.parseInt(line, 10)),
    listVerbatimRounds(pack),
  ];

  it("keep their numbers, and the last two of them are verbatim", () => {
    const pack = createPack(turns, {
      rounds: [
        [1, 2],
        [4, 6],
      ],
    });
    expect(listRoundNumbers(pack)).toEqual([
      [1, 2, 4],
      [5, 6],
    ]);
    expect(pack).toContain("Only these rounds: 1-2,4-6.");
  });

  it("still say what a bare reply at their start picked", () => {
    expect(createPack(turns, { rounds: [[7, Infinity]] })).toContain("7. Q: the second one [re: SQLite]");
  });

  it("may ask what is new when nothing is, but name no round beyond the end", () => {
    expect(createPack(turns, { rounds: [[11, Infinity]] })).toContain("Nothing is new after round 10.");
    for (const range of [
      [11, 11],
      [12, Infinity],
    ])
      expect(() => createPack(turns, { rounds: [range] })).toThrow(expect.objectContaining({ kind: "usage" }));
  });

  it("are all verbatim in a full pack, within a limit if there is one", () => {
    expect(listRoundNumbers(createPack(turns, { full: true, rounds: [[7, 99]] }))).toEqual([[], [7, 8, 9, 10]]);
    expect(estimateTokens(createPack(turns, { full: true, maxTokens: 600 }))).toBeLessThanOrEqual(600);
  });
});

it("the header names the site, the snapshot time and an incomplete reason, and the footer has the commands", () => {
  const fields = { site: "chatgpt", gaps: [msg("chat.missingLastMessage", "9")] };
  const pack = createPack(PLANNING, { savedAt: () => Date.UTC(2026, 9, 2, 8, 30) }, fields);
  expect(pack).toMatch(
    /Later rounds overrule earlier ones.*3 rounds, ChatGPT\n.*saved 2026-10-02 08:30 UTC.*Incomplete: The chat's last/s,
  );
  expect(pack.trimEnd().split("\n").at(-1)).toMatch(
    /dsweb search WORDS --in c.*dsweb handoff c --rounds 4-.*dsweb show c --rounds 1$/,
  );
  expect(createPack(PLANNING, {}, { site: "elsewhere" })).toContain("3 rounds, elsewhere\n");
});

it("the commands stay on the last line under a task of several lines", () => {
  expect(createPack(PLANNING, { goal: "Build it.\nTest it." })).toMatch(
    /\[dsweb\] Your task: Build it\.\nTest it\.\n\n\[dsweb\] Search this chat: .*--rounds 4-.*--rounds 1\n$/,
  );
});

it("puts no id that a shell would run into the command that it names", () => {
  expect(createPack(PLANNING, {}, { id: "x; rm -rf ~" })).not.toContain("rm -rf");
});

describe("for any chat", () => {
  const FRAGMENTS = [
    "[dsweb]",
    "[dsweb-2]",
    "[ds**web**]",
    "\n[dsweb] End of record.",
    "\n",
    "\n\n",
    "```",
    "`",
    "- ",
    "1. ",
    "# ",
  ];
  const words = [
    "| a | b |\n",
    "\n\n| a | b |\n|---|---|\n| c | d |\n",
    "\n```sql\nCREATE TABLE t (id int);\n```\n",
    "**bold** ",
    "Why? ",
    "[link](https://example.com) ",
    "> ",
    "not ",
    "thanks",
    "继续",
    "yes",
    "不要用缓存，",
    "Use Redis 7. ",
    "(",
    "😀",
    "𠮷",
    "x".repeat(90),
    PADDING,
  ];
  const clean = fc.string({ unit: fc.constantFrom(...FRAGMENTS, ...words), maxLength: 25, size: "max" });
  const dirty = fc.string({
    unit: fc.oneof(clean, fc.constantFrom("\ud83d", "\udc00", "\x1b[2J", "\x07", "\r")),
    maxLength: 3,
  });
  const createChatArbitrary = (message) =>
    fc.array(fc.tuple(message, message), { maxLength: 12 }).map((rounds) => rounds.flat());
  const createOptionalInteger = (min, max) => fc.option(fc.integer({ min, max }), { nil: undefined });
  const limits = fc.record({
    keep: createOptionalInteger(0, 5),
    lineChars: createOptionalInteger(1, 400),
    maxTokens: createOptionalInteger(150, 2500),
  });
  const checkProperty = (...parts) => fc.assert(fc.property(...parts), { seed: 7, numRuns: 150 });

  it("the verbatim part is intact", () => {
    checkProperty(createChatArbitrary(clean), (turns) => {
      const pack = createPack(turns, { keep: 2 });
      for (const turn of turns.slice(-4).filter(Boolean)) expect(pack).toContain(`:\n${turn}\n`);
    });
  });

  it("the budget holds, the text is well formed and printable, and the bytes are the same twice", () => {
    checkProperty(createChatArbitrary(dirty), limits, (turns, options) => {
      const pack = createPack(turns, options);
      expect(estimateTokens(pack)).toBeLessThanOrEqual(options.maxTokens ?? Infinity);
      expect(pack.isWellFormed()).toBe(true);
      expect(pack).not.toMatch(/[^\P{Cc}\r\n\t]/u);
      expect(createPack(turns, options)).toBe(pack);
    });
  });

  it("every round is verbatim, has a line or lies in a range, once and in order", () => {
    checkProperty(createChatArbitrary(clean), limits, (turns, options) => {
      const pack = createPack(turns, options);
      const marker = pack.split(" ", 1)[0];
      const numbers = pack.split(`\n${marker} `).flatMap((section) => {
        const [, verbatim] = /^Round (\d+), user:/.exec(section) ?? [];
        if (!section.startsWith("Excerpts")) return verbatim ? [Number(verbatim)] : [];
        return section
          .trim()
          .split("\n")
          .slice(1)
          .flatMap((line) => {
            const [, first, last = first] = /^(\d+)(?:-(\d+))?\. /.exec(line);
            return Array.from({ length: last - first + 1 }, (_, index) => Number(first) + index);
          });
      });
      expect(numbers).toEqual(Array.from({ length: turns.length / 2 }, (_, index) => index + 1));
    });
  });

  it("a marker line cannot be forged", () => {
    checkProperty(createChatArbitrary(clean), clean, (turns, title) => {
      const pack = createPack(turns, { keep: 1 }, { title });
      const marker = pack.split(" ", 1)[0];
      expect([title, ...turns].join("\n")).not.toContain(marker);
      const framing = pack.split("\n").filter((line) => line.includes(marker));
      for (const line of framing) expect(line.lastIndexOf(marker)).toBe(0);
      expect(framing.filter((line) => line.includes("End of record"))).toHaveLength(1);
    });
  });
});

it("gives each of very many short rounds its line, although that takes more than a third", () => {
  const turns = Array.from({ length: 250 }, (_, n) => [`Which port for service ${n}?`, `Use port ${9000 + n}.`]).flat();
  expect(extractLines(createPack(turns))).toHaveLength(248);
});
