import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { splitReasoning } from "../../src/sites/reasoningTags.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { readChat, readChats as readChatsAt, toMarkdown } from "../support/transcripts.ts";

const FENCE = "```";
const TEXTS = ["Which glaze?", "Celadon.", "How hot?", "Cone ten.", "How long?", "Nine hours."];
const HEADINGS = ["## User\n\n", "## Assistant\n\n"];

const readChats = (content) => readChatsAt(writeTempFile("chat.md", content));
const getMessages = (chat) => chat.messages.map((message) => [message.role, getMessageText(message)]);
const toMessages = (texts) => texts.map((text, index) => [index % 2 ? "assistant" : "user", text]);

async function expectMessages(content, texts) {
  const chat = await readChat(content);
  expect({ messages: getMessages(chat), gaps: chat.gaps }).toEqual({ messages: toMessages(texts), gaps: [] });
  return chat;
}

describe("speaker labels", () => {
  test.each(["**User:** Mei\n**Created:** 5/20/2026 8:00", "User: Mei\nAssistant: Kimi", "**User:** Mei"])(
    "the header %j and a bold label in an answer are not speakers",
    async (header) => {
      const texts = TEXTS.with(3, "Send this.\n\n**Prompt:**\n\n> Fire it.\n\n**Response:**\n\nDone.");
      await expectMessages(`# Kiln\n\n${header}\n\n${toMarkdown(texts, ["## Prompt:\n", "## Response:\n"])}`, texts);
    },
  );

  test("an unpaired fence does not hide later rounds", async () => {
    const texts = TEXTS.with(1, `${FENCE}\n${FENCE}\noutput\n${FENCE}`).with(5, `${FENCE}\nfire\n${FENCE}`);
    await expectMessages(toMarkdown(texts), texts);
  });

  test("two unpaired fences do not hide labels that follow a rule", async () => {
    const texts = TEXTS.with(1, "````js:kiln.js\nheat(").with(3, "1200)\n````");
    await expectMessages(toMarkdown(texts, ["---\n\n_**User**_\n\n", "---\n\n_**Assistant**_\n\n"]), texts);
  });

  test("a sample dialogue with more rounds than the chat stays in its answer", async () => {
    const texts = ["A sample?", `Here.\n\n${toMarkdown(TEXTS, ["User: ", "AI: "]).trim()}`, "Thanks", "Welcome"];
    await expectMessages(toMarkdown(texts), texts);
  });

  test("a sample dialogue stays in its answer after several questions in a row", async () => {
    const answer = "Here.\n\nUser: Hello\nAssistant: Welcome";
    const chat = await readChat(`## User\nHello\n\n## User\nAnyone?\n\n${toMarkdown(["A sample?", answer])}`);
    expect(getMessages(chat).map(([, text]) => text)).toEqual(["Hello", "Anyone?", "A sample?", answer]);
    expect(chat.gaps).toEqual([]);
  });

  test("a sample dialogue in the file's own style stays in its code block", async () => {
    const texts = TEXTS.with(1, `${FENCE}\nSystem: Be brief\nUser: Hello\nAssistant: Welcome\n${FENCE}`);
    await expectMessages(toMarkdown(texts, ["User:\n", "Assistant:\n"]), texts);
  });

  test("a label in another style does not answer the last question", async () => {
    const texts = [...TEXTS, "Fix my template.\n\nAssistant: {reply}"];
    expect(getMessages(await readChat(toMarkdown(texts)))).toEqual(toMessages(texts));
  });

  test("a list of questions and answers stays in its answer", async () => {
    const texts = ["A FAQ?", `Here.\n\n${toMarkdown(TEXTS, ["Q: ", "A: "]).trim()}`, "Thanks", "Welcome"];
    await expectMessages(toMarkdown(texts, ["User: ", "Assistant: "]), texts);
  });

  test("a label in one of an agent's consecutive replies is not a question", async () => {
    const replies = ["Reading.", "The log has:\n\nUser: root", "Done."].map((text) => `${HEADINGS[1]}${text}\n\n`);
    const chat = await readChat(`${HEADINGS[0]}Check the log.\n\n${replies.join("")}`);
    expect(getMessages(chat).filter(([role]) => role === "user")).toEqual([["user", "Check the log."]]);
  });

  test("GitHub Copilot answers a user who has an account name", async () => {
    await expectMessages(toMarkdown(TEXTS, ["mei: ", "GitHub Copilot: "]), TEXTS);
  });

  test.each([2, 6])("text above a first assistant label is the question, with %i messages", async (count) => {
    const texts = TEXTS.slice(0, count).with(0, "Goal: a matte bowl\nIt must be food safe.");
    await expectMessages(toMarkdown(texts, ["You said:\n", "ChatGPT said:\n"]).replace("You said:\n", ""), texts);
  });

  test.each(["###### Gemini said:\n\n", ""])("quoted questions under headings, with the label %j", async (label) => {
    const rounds = [0, 1, 2].map(
      (round) =>
        `## chat-${round + 1}\n\n> ${TEXTS[2 * round]}\n\n${label}${TEXTS[2 * round + 1]}\n\n___\n###### [top](#toc)\n`,
    );
    await expectMessages(`# Kiln\n\n## Table of Contents\n\n- [1: Which glaze?](#chat-1)\n\n${rounds.join("")}`, TEXTS);
  });

  test("one label in another style begins its answer", async () => {
    await expectMessages(
      toMarkdown(TEXTS, ["## User: ", "**Claude:** "]).replace("**Claude:** Cone", "## Claude: Cone"),
      TEXTS,
    );
  });

  test("a duration line begins an answer that has no label", async () => {
    await expectMessages(toMarkdown(TEXTS, ["You said:\n", "Thought for 1m 4s\n"]), TEXTS);
  });

  test.each(["Response", "Assistant"])("User and %s alone in a diagram are not speakers", async (name) => {
    const text = `Draw the flow.\n\nHere it is.\n\nUser\n↓\n${name}\n↓\nUser\n↓\n${name}\n\nAdd a cache.`;
    await expect(readChat(text)).rejects.toMatchObject({ kind: "input" });
  });
});

describe("an ambiguous transcript", () => {
  test.each([
    ["files.skippedMark", 7, toMarkdown(TEXTS.with(1, `${FENCE}js\nheat(`).with(3, `1200)\n${FENCE}`))],
    ["files.unansweredQuestion", 9, toMarkdown(TEXTS).replace("## Assistant\n\nCone", "## Potter\n\nCone")],
    [
      "files.unansweredQuestion",
      7,
      toMarkdown(TEXTS, ["You said:\n", "Thought for 4s\n"]).replace("Thought for 4s\nCone", "Cone"),
    ],
    ["files.leadingText", 5, `---\ntitle: Kiln\n---\n\nWhich clay?\nStoneware.\n\n${toMarkdown(TEXTS)}`],
    ["files.leadingText", 1, `**User:** Which clay?\n\n**Assistant:** Stoneware.\n\n${toMarkdown(TEXTS)}`],
    ["files.unansweredQuestion", 5, toMarkdown(TEXTS, ["User: ", "GPT-4o: "]).replace("GPT-4o: Cone", "phi-4: Cone")],
    ["files.undelimitedReasoning", 5, toMarkdown(TEXTS.with(1, "思考过程：也许用天目釉。\n\n用青瓷釉。"))],
    ["files.undelimitedReasoning", 3, "User: Which glaze?\n\nDeepSeek:\nThought for 3 seconds\nTenmoku?\n\nCeladon."],
    [
      "files.undelimitedReasoning",
      5,
      toMarkdown(TEXTS.with(1, "已深度思考（用时 3 秒）\n也许用天目釉。\n\n用青瓷釉。")),
    ],
  ])("is reported as %s at line %i", async (code, line, content) => {
    expect((await readChat(content)).gaps).toEqual([{ code, values: [line] }]);
  });

  test("ends the run with exit 5", async () => {
    const run = await runCli(["handoff", "--from", writeTempFile("a.md", `Which clay?\n\n${toMarkdown(TEXTS)}`)]);
    expect(run).toMatchObject({ code: 5, stderr: expect.stringContaining("line 1") });
  });

  test("is not reported for one repeated question or a last question with no answer", async () => {
    expect((await readChat(`## User\n\nHello\n\n${toMarkdown([...TEXTS, "And then?"])}`)).gaps).toEqual([]);
  });
});

const REASONING_FORMS = [
  "<think>IDEA</think>\n",
  "IDEA\n</think>\n\n",
  "<details>\n<summary>Thought for 3 seconds</summary>\n\nIDEA\n\n</details>\n\n",
  '<details type="reasoning" done="true">\n<summary>Réflexion</summary>\n> IDEA\n</details>\n',
  '<details style="padding: 5px;">\n  <summary>已深度思考</summary><hr>\n    IDEA\n</details>',
  '<div style="border: 2px">\n  <details>\n    <summary>Deep reasoning</summary>\n    IDEA\n  </details>\n</div>\n',
  "<think><details><summary>Thought Process</summary>\nIDEA</details></think>\n\n",
  "**Thought for 25 seconds**\n\n### Thought Process\n\n> IDEA\n\n",
  "> **思考过程：**\n> IDEA\n\n",
  "````plaintext\nThought process: IDEA\n````\n\n",
  "#### 🤔 思考过程\n\nIDEA\n\n#### 💡 回答\n\n",
];

describe("reasoning", () => {
  test.each(REASONING_FORMS)("is split from the answer in %j", (form) => {
    expect(splitReasoning(`${form}Celadon.`)).toEqual([
      { type: "thinking", text: "IDEA" },
      { type: "text", text: "Celadon." },
    ]);
  });

  test.each([
    "Strip the </think> tag first.",
    "Split at `</think>`\nand keep the rest.",
    `Like this:\n${FENCE}\nidea\n</think>\n${FENCE}`,
    "<details>\n<summary>Full log</summary>\n\nok\n</details>",
    "Thinking about it, no.\n\n> A quote",
    "## Reasoning\n\nIron turns it green.\n\n## Answer\n\nCeladon.",
    "### 推理过程\n\n铁使釉发青。\n\n### 答案\n\n青瓷釉。",
    "Start with\n<think>\nand go on.",
  ])("is not found in %j", (text) => {
    expect(splitReasoning(text)).toEqual([{ type: "text", text }]);
  });

  test("is found between an agent's steps", () => {
    expect(splitReasoning("One.\n\n<think>IDEA</think>\n\nTwo.").map(({ type }) => type)).toEqual([
      "text",
      "thinking",
      "text",
    ]);
  });

  test("under its own heading belongs to the answer", async () => {
    const chat = await expectMessages(toMarkdown(TEXTS, [HEADINGS[0], `## Thinking\n\nIDEA\n\n${HEADINGS[1]}`]), TEXTS);
    expect(chat.messages[1].parts[0]).toMatchObject({ type: "thinking", text: "IDEA" });
  });
});

describe("what exporters add", () => {
  test("an inlined image becomes an attachment with only a name", async () => {
    const chat = await expectMessages(
      toMarkdown(TEXTS.with(0, `![bowl](data:image/png;base64,QUJD)\n${TEXTS[0]}`)),
      TEXTS,
    );
    expect(chat).toMatchObject({ title: TEXTS[0] });
    expect(chat.messages[0].parts[0]).toMatchObject({ type: "attachment", name: "bowl", text: undefined });
  });

  test.each([
    "# Green Bowls",
    "Try this:\n\n# Green Bowls",
    "Fired today.\n\n# pottery # celadon",
    "One.\n\n### How hot?",
  ])("the last heading of the answer %j stays in it", async (answer) => {
    const texts = TEXTS.with(1, answer);
    await expectMessages(`# Kiln\n\n${toMarkdown(texts)}`, texts);
  });

  test("a title begins a chat after a question with no answer", async () => {
    const files = [TEXTS.slice(0, 3), TEXTS.slice(4)];
    const chats = await readChats(`# Glaze\n\n${toMarkdown(files[0])}\n# Kiln\n\n${toMarkdown(files[1])}`);
    expect(chats.map(getMessages).sort((a, b) => b.length - a.length)).toEqual(files.map(toMessages));
  });

  test("each title begins a chat, unless it numbers a section", async () => {
    const [first, second] = [TEXTS.slice(0, 2), TEXTS.slice(2)];
    const chats = await readChats(
      `# Glaze\n\n${toMarkdown(first)}\n---\n\n# Kiln \\#2\n\nDate: 2025-05-20\n\n${toMarkdown(second)}`,
    );
    expect(Object.fromEntries(chats.map((chat) => [chat.title, getMessages(chat)]))).toEqual({
      Glaze: toMessages(first),
      "Kiln #2": toMessages(second),
    });
    expect(await readChats(`# Glaze\n\n${toMarkdown(first)}\n# Part 2\n\n${toMarkdown(second)}`)).toHaveLength(1);
  });

  test.each([
    ["**Updated:** 5/20/2025 14:30:00\n**Exported:** 1/1/2027 9:00\n\n", ""],
    ["", "5/20/2025, 2:30:00 PM\n\n"],
    ["", "20/05/2025, 14:30:00\n\n"],
    ["", "2025/5/20 下午2:30\n\n"],
    ["", `<time datetime="${new Date(2025, 4, 20, 14, 30).toISOString()}">14:30</time>\n\n`],
  ])("the chat's date is read from %j or %j", async (header, time) => {
    const chat = await expectMessages(
      header +
        toMarkdown(
          TEXTS,
          HEADINGS.map((heading) => heading + time),
        ),
      TEXTS,
    );
    expect(chat.updatedAt).toBe(new Date(2025, 4, 20, 14, 30).getTime());
  });

  test("concatenated files are separate chats, also when a title repeats its first question", async () => {
    const files = [TEXTS.slice(0, 4), TEXTS.slice(4)];
    const chats = await readChats(
      files.map((texts) => `---\nsource: web\n---\n\n# ${texts[0]}\n\n${toMarkdown(texts)}`).join(""),
    );
    expect(chats.map(getMessages).sort((a, b) => b.length - a.length)).toEqual(files.map(toMessages));
  });

  test("a fence around every message and a signature are removed", async () => {
    const fenced = TEXTS.map((text) => `${FENCE}\n${text}\n${FENCE}`);
    const signature = '--------------------\n\n<a href="https://chatboxai.app">\n<b>Chatbox AI</b>\n</a>\n';
    await expectMessages(`${toMarkdown(fenced, ["**user**: \n\n", "**assistant**: \n\n"])}\n${signature}`, TEXTS);
  });

  test.each(["\n", ""])("previews and times are removed from a copy of claude.ai joined by %j", async (separator) => {
    const lines = [
      "You said: Which glaze?",
      "Which glaze? A green one.",
      "4:10 PM",
      "Claude responded: Celadon.",
      "Celadon. It is green.",
    ];
    await expectMessages(lines.join(separator), ["Which glaze? A green one.", "Celadon. It is green."]);
  });

  test("a heading that repeats the next question is removed", async () => {
    const file = toMarkdown(TEXTS, ["**You:**\n\n", "**ChatGPT:**\n\n"]).replace(/\*\*You:\*\*\n\n(.*)/g, "# $1\n\n$&");
    await expectMessages(file, TEXTS);
  });
});

test("a random chat in a known form reads back with the same rounds, or an ambiguity is reported", () => {
  const labels = fc.constantFrom(
    HEADINGS,
    ["#### You:\n", "#### ChatGPT:\n"],
    ["## Prompt:\n", "## Response:\n"],
    ["---\n\n_**User**_\n\n", "---\n\n_**Agent (model x)**_\n\n"],
    ["You said:\n", "ChatGPT said:\n"],
    ["### USER\n", "### ASSISTANT\n"],
    ["## 用户\n", "**豆包：**\n"],
  );
  const block = fc.constantFrom(
    "Plain words.",
    "汉字。",
    "## Summary\n\nShort.",
    "Note: see above",
    "- a\n- b",
    `${FENCE}\nls\n${FENCE}`,
    `${FENCE}yaml\nuser: root\nmodel: x\n${FENCE}`,
    `${FENCE}js\ncut(`,
    FENCE,
    "[User] hi\n[Assistant] hello",
  );
  const message = fc.array(block, { maxLength: 3 }).map((blocks) => ["Start.", ...blocks].join("\n\n"));
  const rounds = fc.array(fc.tuple(message, fc.constantFrom("", ...REASONING_FORMS), message), {
    minLength: 1,
    maxLength: 5,
  });
  const header = fc.constantFrom("", "# Kiln\n\n", "# Kiln\n\n**User:** Mei\n**Created:** 5/20/2026\n\n");
  const encode = fc.constantFrom(
    (text) => text,
    (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
    (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text) => text.replaceAll("\n", "  \n"),
    (text) => text.replaceAll("\n\n", "\n\n\n"),
  );
  const removeSpaces = (messages) => messages.map(([role, text]) => [role, text.replace(/\s/g, "")]);
  return fc.assert(
    fc.asyncProperty(rounds, labels, header, encode, async (rounds, labels, header, encode) => {
      const texts = rounds.flatMap(([question, reasoning, answer]) => [question, reasoning + answer]);
      const chat = await readChat(encode(header + toMarkdown(texts, labels)));
      fc.pre(chat.gaps.length === 0);
      const expected = toMessages(rounds.flatMap(([question, , answer]) => [question, answer]));
      expect(removeSpaces(getMessages(chat))).toEqual(removeSpaces(expected));
    }),
    { seed: 19, numRuns: 300, maxSkipsPerRun: 1 },
  );
});

test("reasoning in several block quotes stays out of the answer", async () => {
  const reply = "### Thought Process\n\n> Perhaps tenmoku.\n\n> No, lighter.\n\nCeladon.";
  await expectMessages(toMarkdown(["Which glaze?", reply]), ["Which glaze?", "Celadon."]);
});

test("a speaker label inside reasoning is reported", async () => {
  const chat = await readChat(toMarkdown(["Which glaze?", "<think>\nA sample:", "Hi", "Hello.\n</think>\nCeladon."]));
  expect(chat.gaps).toHaveLength(1);
});
