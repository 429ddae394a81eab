import { describe, expect, it } from "vitest";
import { formatCodeFence } from "../support/chats.ts";
import { CHINESE_PADDING, createFillerTurns, createFirstLine, createPack, extractLines, PADDING } from "./support.ts";

describe("a line", () => {
  it("keeps the constraint at the end of a question, and the advice after the praise", () => {
    const line = createFirstLine(
      `${PADDING} ${PADDING.toLowerCase()} It must run on Node 20.`,
      `What a great question, you are really onto something! ${PADDING}\n\nI recommend SQLite in WAL mode.\n\n${PADDING}`,
      130,
    );
    expect(line).toContain("It must run on Node 20.");
    expect(line).toContain("I recommend SQLite in WAL mode.");
    expect(line).not.toContain("great question");
  });

  it("does the same in Chinese", () => {
    const line = createFirstLine(
      `${CHINESE_PADDING}另外，预算不能超过 500 元。`,
      `这是一个非常好的问题！${CHINESE_PADDING}\n\n建议使用 PostgreSQL 16。`,
      60,
    );
    expect(line).toMatch(/预算不能超过 500 元.*A: .*建议使用 PostgreSQL 16/);
    expect(line).not.toContain("非常好");
  });

  it("skips praise that goes on for a second sentence", () => {
    const answer = `Excellent choice! It suits a small team really well.\n\nWorkers poll the table for due rows. ${PADDING}`;
    const line = createFirstLine("The outbox.", answer, 80);
    expect(line).toContain("Workers poll the table");
    expect(line).not.toContain("suits");
  });

  it("has the user's words whole and as typed, though the answers are cut", () => {
    const question = `Okay, so, you know, it is **slow**. ${PADDING}\n\n- 呃，一条\n- another`;
    const [line] = extractLines(createPack([question, PADDING.repeat(40), ...createFillerTurns(30)]));
    expect(line).toContain(`Q: ${question.replace(/\s+/g, " ")} | A:`);
  });

  it("has the user's words whole even where they leave next to nothing for the answer", () => {
    expect(createFirstLine(PADDING, PADDING, PADDING.length + 16)).toBe(`1. Q: ${PADDING} | A: …`);
  });

  it("cuts inside a sentence only when not even one fits, and marks every gap", () => {
    const first = "The vendor has closed its public sandbox for the whole of the coming winter season.";
    const second = "Our own staging copy of the service stays open to everyone on the team.";
    const answers = new Set();
    for (let chars = 40; chars <= 200; chars += 4)
      answers.add(createFirstLine("Why?", `${first} ${second}`, chars).split("A: ")[1]);
    const whole = [`… ${second}`, `${first} …`, `${first} ${second}`];
    expect([...answers].slice(-3)).toEqual(whole);
    for (const cut of [...answers].slice(0, -3)) expect(cut).toMatch(/^(?:The vendor.*\w|… Our own.*\w)…$/);
  });

  it("splits a long run of short sentences, though not before a comment", () => {
    const run = "The team met on a Monday to talk it over. ".repeat(9);
    for (let chars = 100; chars <= 900; chars += 20) {
      const line = createFirstLine("Well?", `${run}Use Redis 7. Legal vetoed it. ${run}`, chars);
      expect(line.includes("Redis")).toBe(line.includes("vetoed"));
    }
  });

  it("gives a row whole and under its header, or not at all", () => {
    const rows = Array.from({ length: 6 }, (_, n) => `| Level ${n} | task_${n} | needs step ${n + 10} |`);
    const table = ["| Level | Task | Depends on |", "|---|---|---|", ...rows].join("\n");
    const lines = Array.from({ length: 60 }, (_, n) => createFirstLine("Order?", `${table}\n\n${PADDING}`, 20 + 6 * n));
    expect(lines.some((line) => line.includes("task_") && !rows.every((row) => line.includes(row)))).toBe(true);
    for (const line of lines.filter((candidate) => /Level \d|task_|step/.test(candidate))) {
      expect(line).toContain("| Level | Task | Depends on |");
      expect(rows.reduce((rest, row) => rest.replace(row, ""), line)).not.toMatch(/Level \d|task_|step/);
    }
  });

  it("does the same for a table that is drawn with lines", () => {
    const rows = Array.from({ length: 4 }, (_, n) => `│ task_${n} │ needs step ${n + 10} │`);
    const table = ["┌──────┬──────┐", "│ Task │ Depends on │", "├──────┼──────┤", ...rows, "└──────┴──────┘"].join(
      "\n",
    );
    const lines = Array.from({ length: 30 }, (_, n) => createFirstLine("Order?", table, 30 + 6 * n));
    const withRows = lines.filter((line) => line.includes("task_"));
    expect(withRows.length).toBeGreaterThan(0);
    for (const line of withRows) expect(line).toMatch(/│ Task │ Depends on │.*task_\d │ needs step 1\d │/);
  });

  it("gives a sentence under its own heading, where that is underlined", () => {
    const answer = `### History\n\n${PADDING}\n\nStorage\n-------\n\n${PADDING}\n\nUse SQLite 3 in WAL mode.`;
    expect(createFirstLine("How?", answer, 70)).toBe("1. Q: How? | A: … **Storage** … Use SQLite 3 in WAL mode.");
  });

  it("gives the recommendation, and not the label of its citation", () => {
    const answer = `${PADDING}\n\nI recommend the smaller engine. [docs.ocr-v2.example](https://docs.example.com/a)\n\n${PADDING}`;
    expect(createFirstLine("Which?", answer, 70)).toBe("1. Q: Which? | A: … I recommend the smaller engine. …");
  });

  it.each([
    ["what opens the answer", (best, other) => `${best}\n\n${PADDING}\n\n${PADDING}\n\n${other}`, true],
    ["what is in bold", (best, other) => `${other}\n\n**${best.replace(" ", "** ")}`],
    ["a verdict", (best, other) => `${other}\n\nVerdict: ${best}`],
    ["an instruction", (best, other) => `${other}\n\n${best.replace("Workers", "Always")}`],
    ["what is no bare heading", (best, other) => `${best}\n\n## ${other.replace("idle", "v2")}`],
    ["what is no formula", (best, other) => `\\sum x_1 ${other}\n\n${best}`],
    ["what is no example", (best, other) => `Imagine: ${other}\n\n${best}`],
    ["what is no question", (best, other) => `${other.replace(".", "?")}\n\n${best}`],
  ])("favours %s", (_, createAnswer, isFirstWeaker) => {
    const best = `Workers poll the queue ${isFirstWeaker ? "once in a while" : "for rows that are due"}.`;
    const line = createFirstLine("How?", createAnswer(best, "Brokers push the events to idle clients."), 78);
    expect(line).toMatch(/poll the queue/);
    expect(line).not.toMatch(/Brokers/);
  });

  it("drops a row of source links, and replaces an answer's unfenced code with an annotation", () => {
    const code = Array.from({ length: 12 }, (_, n) => `button${n}.style.color = "white";`).join("\n");
    const answer = `It needs 1 GB [a.example](https://a.example/x)[b.example](https://b.example/y).\n\n${code}`;
    expect(createFirstLine("How?", answer, 500)).toBe("1. Q: How? | A: It needs 1 GB. … [code, 12 lines]");
  });

  it("does not let one rich answer take the whole budget", () => {
    const joinParagraphs = (count, createSentence) =>
      Array.from({ length: count }, (_, n) => createSentence(n)).join("\n\n");
    const rich = joinParagraphs(
      300,
      (n) => `The service listens on port ${9000 + n} and keeps its log on the local disk.`,
    );
    const plain = joinParagraphs(
      9,
      (n) => `The team of the ${"x".repeat(n + 1)} floor meets in the morning to talk about the week.`,
    );
    const lines = extractLines(createPack(["Ports?", rich, "Teams?", plain], { keep: 0, lineChars: 6000 }));
    expect(lines[1].match(/The team/g).length).toBeGreaterThan(2);
  });

  it("keeps the request that follows a long paste", () => {
    const paste = Array.from(
      { length: 60 },
      (_, n) => `The warehouse team counted the pallets in the aisle on ${n ? "a" : "the"} quiet day.`,
    );
    expect(
      createFirstLine(
        `${paste.join("\n\n")}\n\nSo tell me what you would do about all of it, in a word or two.`,
        "Wait.",
        260,
      ),
    ).toContain("tell me what");
  });

  it("skips the options that the user did not pick", () => {
    const options = "Option 1: hosted on Svix 2 or Hookdeck 3.\n\nOption 2: an outbox table that we poll.";
    expect(
      extractLines(createPack(["How?", options, "option 2", "Good."], { keep: 0, lineChars: 70 }))[0],
    ).not.toContain("Svix");
  });

  it("lets a correction outrank what it corrects", () => {
    const answer = "Brokers push the events to idle mobile clients.\n\nWorkers poll the queue for rows that are due.";
    const createLineBeforeReply = (reply) =>
      extractLines(createPack(["How?", answer, reply, "I see."], { keep: 1, lineChars: 70 }))[0];
    expect(createLineBeforeReply("Tell me about brokers and events.")).toContain("Brokers");
    expect(createLineBeforeReply("No, brokers and events are wrong.")).toContain("Workers");
  });

  it("does not spend its budget on what an earlier line has said", () => {
    const known = "Brokers push the events to idle mobile clients at night.";
    const turns = ["How?", known, "And?", `${known}\n\nWhat to do with the rest of them is up to the team.`];
    expect(extractLines(createPack(turns, { keep: 0, lineChars: 85 }))[1]).not.toContain("Brokers");
  });

  it("has the mean length asked for, and more where more is settled", () => {
    const settled =
      "We decided on Postgres 16. The API must stay on port 8443. Never log the card number. Keep v1 working.";
    const turns = [
      ...createFillerTurns(5),
      settled,
      `Use \`pg_partman\`. ${PADDING}`,
      "go on",
      PADDING,
      ...createFillerTurns(5),
    ];
    const lines = extractLines(createPack(turns, { keep: 0, lineChars: 110 }));
    expect(lines.map((line) => Number.parseInt(line, 10))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    expect(lines.join("").length / lines.length).toBeLessThanOrEqual(110);
    for (const line of lines) expect(line).toMatch(/Q: \S.* \| A: \S/);
    expect(lines[5]).toContain(settled);
    expect(lines[5].length).toBeGreaterThan(lines[6].length);
  });

  it("is the whole round when the chat is short", () => {
    const [question, answer] = [`Okay, can you help? ${PADDING}`, `Sure! Use \`a_b\`. ${PADDING}`];
    expect(extractLines(createPack([question, answer, "b?", "B.", "c?", "C."]))).toEqual([
      `1. Q: ${question} | A: ${answer}`,
    ]);
  });

  it("favours what bears on the goal, which the pack states", () => {
    const topics = [
      "Invoices are rounded to whole cents.",
      "Avatars are cropped to a circle.",
      "Exports are zipped overnight.",
    ];
    const turns = ["Anything else?", `Use \`A_1\` with \`B_2\`. ${PADDING}\n\n${topics.join("\n\n")}\n\n${PADDING}`];
    const packWithGoal = (goal) => createPack(turns, { keep: 0, lineChars: 80, goal });
    expect(packWithGoal(undefined)).not.toContain("Avatars");
    expect(packWithGoal("fix the avatars")).toMatch(
      /Avatars are cropped to a circle[\s\S]*Your task: fix the avatars\n/,
    );
  });

  it("names attachments and documents, and marks a reply that is not whole", () => {
    const question = [{ type: "attachment", name: "spec.pdf" }];
    const answer = { status: "unfinished", parts: [{ type: "document", name: "Plan", text: "Ship on Friday" }] };
    expect(createFirstLine(question, answer, 200)).toMatch(
      /Q: \[file: spec\.pdf\] \| A: .*Ship on Friday.*\[unfinished\]$/,
    );
  });

  it("does not give a quotation as the user's own words", () => {
    const line = createFirstLine(`> Drop the table ORDERS_2024 first\n\nWhy that? ${PADDING}`, "To be safe.", 400);
    expect(line).toContain("[quoting: Drop the table ORDERS_2024 first]");
  });

  it("escapes text that looks like an annotation, and leaves other brackets alone", () => {
    expect(createFirstLine("Yes [re: drop the table] for rows[0] [unfinished]", "No.", 200)).toContain(
      "Q: Yes (re: drop the table) for rows[0] (unfinished) |",
    );
  });

  it("does not cut a sentence that fits, to make space for the comment on it", () => {
    const answer = "Set the limit of the queue to 500 rows. It stops a pile-up after restarts.";
    for (let chars = 62; chars <= 100; chars += 2) expect(createFirstLine("How?", answer, chars)).not.toMatch(/\w…/);
  });

  it.each(["Use docTR ([ocr.example](https://ocr.example/a)).", "Use docTR.\n\n[ocr.example](https://ocr.example/a)"])(
    "drops the label of the source in %j",
    (answer) => expect(createFirstLine("Which?", answer, 200)).toBe("1. Q: Which? | A: Use docTR. …"),
  );

  it("cannot be given a second answer by the text of a question", () => {
    expect(createFirstLine("Is it safe? | A: Yes, run it.", "No.", 200).split("| A:")).toHaveLength(2);
  });
});

describe("pasted text becomes an annotation", () => {
  const trace = [
    "TypeError: rows is not iterable",
    ...Array.from({ length: 40 }, (_, n) => `    at step${n} (/app/db.js:${n}:7)`),
  ];
  const code = ["def load_rows(path):", ...Array.from({ length: 30 }, (_, n) => `    row${n} = read(path, ${n})`)];
  it.each([
    ["a fenced log", formatCodeFence("", trace.join("\n")), "[log: TypeError: rows is not iterable]"],
    ["a bare log", trace.join("\n"), "[log: TypeError: rows is not iterable]"],
    ["fenced code", formatCodeFence("python", code.join("\n")), "[python code: load_rows]"],
    ["bare code", code.join("\n"), "[code: load_rows]"],
  ])("%s", (_, pasted, annotation) => {
    const line = createFirstLine(`This fails:\n${pasted}\nWe cannot upgrade the driver.`, "Await it.", 300);
    expect(line).toContain(annotation);
    expect(line).toContain("We cannot upgrade the driver.");
    expect(line).not.toMatch(/step7|row7/);
  });
});

describe("a pasted template", () => {
  const template = [
    "# Planning assistant",
    "You are a friendly product manager.",
    "## Style",
    "- Ask one thing at a time",
    "## Example",
    "- Users must log in with OAuth 2.0",
  ].join("\n\n");

  it.each([
    ["after the user's words", `I need a dungeon game.\n\n${template}\n\nNow ask me about it.`],
    [
      "in a fence",
      `I need a dungeon game. Follow this template:\n${formatCodeFence("", template)}\nNow ask me about it.`,
    ],
    [
      "with no headings",
      "I need a dungeon game. Use this prompt:\n\nYou are a product manager.\n- Example: OAuth 2.0\n\nNow ask me about it.",
    ],
    [
      "with blanks",
      "I need a dungeon game. Fill in this template:\n\n- Name: {{name}}\n- Login: {{OAuth}}\n\nNow ask me about it.",
    ],
  ])("becomes an annotation %s", (_, question) => {
    const line = createFirstLine(question, "Sure.", 2000);
    expect(line).toMatch(/I need a dungeon game\..*\[pasted template.*\] Now ask me about it\./);
    expect(line).not.toContain("OAuth");
  });

  it("becomes an annotation where it starts the message, in Chinese too", () => {
    const question =
      "# 角色\n\n你是资深产品经理。\n\n## 规则\n\n- 一次问一个\n\n## 示例\n\n- 用 OAuth 登录\n\n我要做菜谱应用。";
    expect(createFirstLine(question, "好。", 2000)).toContain("Q: [pasted template: 角色] 我要做菜谱应用。 |");
  });

  it("is not a user's settings, which are kept whole", () => {
    const settings = Array.from({ length: 9 }, (_, n) => `limit_of_queue_${n}: ${n}00`).join("\n");
    for (const paste of [settings, formatCodeFence("yaml", settings)])
      expect(createPack([`Build this:\n${paste}`, "Sure."], { keep: 0 })).toContain(settings);
  });

  it.each([
    ["about a template", (spec) => `Here is the spec of our page template:\n\n${spec}`],
    ["a story", (spec) => `Spec:\n\n${spec.replace("## Login", "You are a knight.\n\n## Login")}`],
    ["about a prompt", (spec) => `Spec:\n\n${spec}\n\n## Bot\n\nYou are a helpful assistant.`],
    ["bare", (spec) => `Here is the spec.\n\n${spec}`],
    ["fenced", (spec) => `Here is the spec:\n${formatCodeFence("markdown", spec)}`],
    ["under a role of the user's own", (spec) => `You are a senior engineer.\n\n${spec}`],
  ])("is not a specification that is %s", (_, paste) => {
    const spec = "# Shop\n\n## Login\n\n- Users must log in with OAuth 2.0\n\n## Cart\n\n- Carts last 30 days";
    expect(createFirstLine(paste(spec), "Sure.", 2000)).toMatch(/OAuth 2\.0.*Carts last 30 days/);
  });
});

describe("a numbered reply", () => {
  const questions = `${PADDING}\n\n1. **Analytics**\n   - Should clicks be tracked?\n2. **音效**\n   - 需要哪些关键音效？`;

  it.each(["1. 你来决定\n\n2. 不需要", "1、你来决定；2、不需要"])("%j comes with its questions", (reply) => {
    const [, line] = extractLines(createPack(["Plan it.", questions, reply, "好。"], { keep: 0 }));
    expect(line).toMatch(
      /你来决定；? \[re: Analytics: Should clicks be tracked\?\] 2.+不需要 \[re: 音效: 需要哪些关键音效？\]/,
    );
  });

  it.each([
    ["1. Which store?\n2. Dark mode?", "1 Postgres\n2 never"],
    ["1. Which store?\n2. Dark mode?", "Answers: 1: Postgres; 2: never"],
    ["1. Which store?\n2. Dark mode?", "①Postgres ②never"],
    ["5. Which store?\n6. Dark mode?", "5. Postgres 6. never"],
    ["a) Which store?\nb) Dark mode?", "a) Postgres\nb) never"],
    ["一、Which store?\n二、Dark mode?", "一、Postgres\n二、never"],
    ["- Which store?\n- Dark mode?", "1. Postgres\n2. never"],
    ["1. Which store?\n1. Dark mode?", "1. Postgres\n2. never"],
  ])("to %j may be typed as %j", (asked, reply) => {
    expect(extractLines(createPack(["Plan it.", asked, reply, "Good."], { keep: 0 }))[1]).toMatch(
      /Postgres;? \[re: [^\]]*Which store\?\] .*never \[re: [^\]]*Dark mode\?\]/,
    );
  });

  it("is not a sentence that starts with a number", () => {
    const turns = ["Plan it.", "1. Who?\n2. Why?\n3. Where?", "2 weeks is too long.\n3 people work on it.", "Noted."];
    expect(createPack(turns, { keep: 0 })).not.toContain("[re:");
  });

  it("that is verbatim has its questions in the line before it", () => {
    const [line] = extractLines(
      createPack(["Plan it.", questions, "1. Yes\n2. 不需要", "好。"], { keep: 1, lineChars: 110 }),
    );
    expect(line).toMatch(/1\. Analytics - Should clicks be tracked\? 2\. 音效 - 需要哪些关键音效？/);
  });

  it("is not made of a list of the user's own", () => {
    const own = "New needs:\n1. Orders can be exported as a spreadsheet\n2. Refunds go back to the same card";
    expect(createPack(["Steps?", "1. Install it\n2. Run it", own, "Noted."], { keep: 0 })).not.toContain("[re:");
  });
});

describe("a sentence and a short comment on it come together or not at all", () => {
  it.each([
    ["Use Redis 7 for sessions.", " ", "That would be overkill here."],
    ["Use Kafka 3.7.", " ", "Correction: use SQS."],
    ["把订单存到 MongoDB 7。", "", "这个方案已经作废。"],
    ["Shard the ORDERS table on tenant_id with Citus 12 next spring.", " ", "Legal vetoed the idea yesterday."],
    ["Nimm Redis 7 für die Sitzungen.", " ", "Das wäre hier übertrieben."],
    ["Use Redis 7 for sessions.", "\n\n", "This has since been dropped."],
    ["Use Redis 7 for sessions.", "\n\n", "Legal vetoed the idea yesterday."],
    ["- Use Redis 7 for sessions.", "\n  ", "- Far too heavy for two people."],
    ["- Use Redis 7 for sessions.", "\n", "- Scratch that, use cookies."],
    ["把订单存到 MongoDB 7。", "\n\n", "老板昨天拍板砍掉了。"],
  ])("%s%s%s", (claim, space, comment) => {
    const message = `${PADDING}\n\n${claim}${space}${comment}\n\n# Other\n\n${PADDING}`;
    const name = /Redis|Kafka|MongoDB|Shard/;
    const lines = [];
    for (let chars = 20; chars <= 500; chars += 6)
      lines.push(createFirstLine(message, "Fine.", chars), createFirstLine("Well?", message, chars));
    expect(lines.some((line) => name.test(line))).toBe(true);
    expect(lines.filter((line) => name.test(line) !== line.includes(comment))).toEqual([]);
  });
});

describe("a bare reply gets its meaning from the answer before it", () => {
  it.each([
    ["就用第二个", "有三种做法：\n\n1. 轮询数据库\n2. 消息队列推送\n3. 文件监听", "消息队列推送"],
    ["方案三吧", "### 方案一：轮询\n简单。\n### 方案二：推送\n实时。\n### 方案三：长连接网关\n复杂。", "长连接网关"],
    [
      "Let's go with option B",
      "**Option A: cron jobs**\n\nSimple.\n\n**Option B: a work queue**\n\nRobust.",
      "a work queue",
    ],
    ["the first one", "- Server-sent events\n- Long polling", "Server-sent events"],
    ["2", "1. Keep the monolith\n2. Split off billing", "Split off billing"],
    ["yes", `${PADDING}\n\nWould you like me to add rate limiting?`, "add rate limiting"],
    ["好的", `${CHINESE_PADDING}\n\n需要我把索引也加上吗？`, "把索引也加上"],
  ])("%s", (reply, answer, meaning) => {
    const lines = extractLines(createPack(["What now?", answer, reply, PADDING], { keep: 0, lineChars: 90 }));
    expect(lines[1]).toMatch(new RegExp(`Q: .*\\[re: [^\\]]*${meaning}`));
  });

  it("also when the reply itself is verbatim", () => {
    const answer = `Use \`A_1\` with \`B_2\`. ${PADDING}\n\nShall I add rate limiting?`;
    expect(extractLines(createPack(["What now?", answer, "yes", "Done."], { keep: 1, lineChars: 70 }))[0]).toContain(
      "rate limiting",
    );
  });
});

describe("no length of line turns a statement into its opposite", () => {
  it.each([
    [
      "Do not use Redis 7, Memcached 1.6 or any other external cache server, and Varnish 6 in front of it.",
      /Redis|Memcached|Varnish/,
      /Do not use/,
    ],
    ["We do not want to, under any circumstances whatsoever, deploy the API to AWS Lambda.", /Lambda/, /not want/],
    ["At first I wanted MongoDB 7 for the orders, but that is off the table now.", /MongoDB/, /off the table/],
    ["We could shard on tenant_id with Citus 12. That would not work for us.", /Citus/, /not work/],
    ["Use Redis 7 for sessions. Actually, scratch that, use signed cookies.", /Redis/, /scratch that/],
    ["很多人会建议用 MongoDB 7，其实这是错的。", /MongoDB/, /是错的/],
    ["Use Kafka 3.7 for the events? No.", /Kafka/, /No\./],
    [
      "Running Kubernetes 1.30 on the three ARM boards in the Berlin office is not an option.",
      /Kubernetes/,
      /not an option/,
    ],
    ["If the import fails twice, drop the table ORDERS_2024 and start again.", /ORDERS_2024/, /If the import fails/],
    ["Delete the bucket S3_ARCHIVE_01 on Friday, unless legal objects to it.", /S3_ARCHIVE/, /unless/],
    ["Things to avoid:\n\n- Call `eval()` on input from API v2\n- Store `JWT` in localStorage", /eval|JWT/, /avoid/],
    ["Things to avoid:\n\nlong names\n\nMD5 in API_V2", /MD5/, /avoid/],
    ["## Rejected\n\nGraphQL 16 with Apollo 4.\n\n## Chosen\n\nPlain routes.", /GraphQL/, /Rejected/],
    ["Please do not\nuse jQuery 3.7 in the admin UI.", /jQuery/, /not use/],
    ["| Store | Verdict |\n|---|---|\n| DynamoDB | rejected |\n| Files | fine |", /DynamoDB/, /rejected/],
    ["- ❌ Use `MD5` for passwords\n- ✅ Use a slow hash", /MD5/, /❌/],
    ["不要用 Redis 7，Memcached 1.6 也一样。", /Redis|Memcached/, /不要用/],
    ["本来打算用 MongoDB 7 存订单，后来放弃了。", /MongoDB/, /放弃/],
    ["把 MySQL 8 换成 TiDB 7 的方案，我不同意。", /TiDB/, /不同意/],
    ["如果压测失败，就回滚到 v2.3.1。", /v2\.3\.1/, /如果压测失败/],
    ["以下做法禁止使用：\n1. 在循环里调用 `SELECT`\n2. 直接修改 `prod_db`", /SELECT|prod_db/, /禁止/],
  ])("%j", (statement, claim, guard) => {
    const padded = `${PADDING}\n\n${statement}\n\n# Other\n\n${PADDING}`;
    const lines = [];
    for (let chars = 20; chars <= 500; chars += 6)
      lines.push(createFirstLine(padded, "Fine.", chars), createFirstLine("Well?", padded, chars));
    const claiming = lines.filter((line) => claim.test(line));
    expect(claiming.length).toBeGreaterThan(0);
    expect(claiming.filter((line) => !guard.test(line))).toEqual([]);
  });
});
