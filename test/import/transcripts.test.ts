import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { CLI, createEnvironment, runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";
import { createDirectoryWith, createZip, readSingleChatFile } from "../support/files.ts";
import { formatMessages, formatTexts, readChat, toMarkdown, toMessageList } from "../support/transcripts.ts";

const SEEDED = { seed: 14, numRuns: 150 };
const FENCE = "```";

const TEXTS = ["Why knead?", "It builds gluten.\n\n- Ten minutes\n- Then rest", "多久？", "十分钟。"];
const STYLES = [
  ["## User\n\n", "## Kimi\n\n"],
  ["**You:** ", "**ChatGPT:** "],
  ["**You**:\n", "**Gemini 2.5 Pro**:\n"],
  ["### 用户\n", "### 豆包\n"],
  ["用户：", "元宝："],
  ["**用户：**", "**助手：**"],
  ["You said:\n", "ChatGPT said:\n"],
  ["---\n\n## 🧑 User (2026-03-01 10:00)\n\n", "---\n\n## 🤖 DeepSeek-R1\n\n"],
  ["## Prompt:\n", "## Response:\n"],
  ["【用户】\n", "【AI】\n"],
  ["[User]\n", "[Assistant]\n"],
  ["[10:00] Me: ", "[10:01] Claude: "],
  ["Q: ", "A: "],
  ["## User\n", "**Kimi:** "],
  ["## User\n", "## Little Helper\n"],
  ["You\n", "ChatGPT\n"],
  ["我\n", "豆包\n"],
  ["👤 **You:**\n\n", "🤖 **Gemini:**\n\n"],
  ["_**User**_\n\n", "_**Assistant**_\n\n"],
  ["**User** · _2026-03-01 10:00_\n\n", "**Assistant** - 10:01 AM\n\n"],
  ["2026-03-01 10:00:01 用户：", "2026-03-01 10:00:03 元宝："],
  ["用户 2026-03-01 10:00:01\n", "豆包 10:00:03\n"],
  ["## Prompt:\n3/1/2026, 10:00:01 AM\n\n", "## Response:\n3/1/2026, 10:00:05 AM\n\n"],
  ["## 👤 用户 - 2026/3/1 10:00\n", "## Doubao-Seed-1.6 (轮次 2)\n"],
  ["## 来自你的消息:\n", "## Message From ChatGPT:\n"],
  ["---\n\n## 第 1 轮\n\n### 用户\n", "### 豆包\n"],
  ["=== USER ===\n", "=== ASSISTANT ===\n"],
  ["User\n----\n", "Assistant\n---------\n"],
  ["##\u00a0You\u00a0said:\n", "##\u00a0Gemini\u00a0said:\n"],
  ["\x1b[1mUser:\x1b[0m ", "\x1b[32mAssistant:\x1b[0m "],
  ["**Q1:** ", "**A1:** "],
  ["### User: ", "### Assistant:\n"],
];

describe("a transcript", () => {
  test.each(STYLES)("is split at %j and %j", async (...labels) => {
    expect(formatMessages(await readChat(toMarkdown(TEXTS, labels)))).toEqual(formatTexts(TEXTS));
  });

  test("keeps as text what only looks like a label, in any style and however it is saved", () => {
    const lookalikes = [
      `${FENCE}md\n## User\nhi\n\n**You:** there\n用户：你好\n## Kimi\n${FENCE}`,
      "~~~\nYou said:\nChatGPT said:\n~~~",
      "So:\n\n    ## User\n    用户：x",
      "> **You:** quoted",
      "See\n\n#### User\nA table.\n\n#### Assistant\nAnother.",
      "One\n\n## Answer\n\nTwo\n\n## Summary",
      "Note: plain words",
      "汉字 🙂",
    ];
    const text = fc.array(fc.constantFrom(...lookalikes), { minLength: 1, maxLength: 3 });
    const texts = fc.array(text, { minLength: 2, maxLength: 6 }).map((all) => all.map((parts) => parts.join("\n\n")));
    const encoders = [
      (file) => file,
      (file) => `\ufeff${file.replaceAll("\n", "\r\n")}`,
      (file) => Buffer.from(`\ufeff${file}`, "utf16le"),
    ];
    return fc.assert(
      fc.asyncProperty(
        texts,
        fc.constantFrom(...STYLES.slice(0, 7)),
        fc.constantFrom(...encoders),
        async (all, labels, encode) => {
          expect(formatMessages(await readChat(encode(toMarkdown(all, labels))))).toEqual(formatTexts(all));
        },
      ),
      SEEDED,
    );
  });

  test("any text gives a chat or a clear error", () => {
    const unit = fc.constantFrom(
      "## ",
      "**",
      "User",
      "Kimi",
      ":",
      "\n",
      "---\n",
      FENCE,
      "[",
      "]",
      "<",
      "{",
      " ",
      "用户",
    );
    return fc.assert(
      fc.asyncProperty(fc.string({ unit, maxLength: 40 }), async (text) => {
        const outcome = await readChat(text).catch((error) => error);
        expect(outcome.kind === "input" || outcome.messages.length >= 2).toBe(true);
      }),
      SEEDED,
    );
  });

  test.each([
    ["is cut off in its code", `${FENCE}js\nlet a =`],
    ["nests code blocks", `${FENCE}md\n## User\n${FENCE}sh\nls\n${FENCE}\n## Assistant\n${FENCE}`],
    ["compares assistants", "## Claude\nOne.\n## Assistant\nAnother."],
    ["has headings that begin with a name", "## User (admin) roles\n## User - facing text\n## User: a table"],
    ["shows a prompt and its response", "## Prompt\nSay hi.\n## Response\nHi."],
  ])("a reply that %s stays one reply, in the middle and at the end", async (_, reply) => {
    const texts = ["Write it", reply, "Go on", `${FENCE}js\ndone()\n${FENCE}`, "Again", reply];
    expect(formatMessages(await readChat(toMarkdown(texts)))).toEqual(formatTexts(texts));
  });

  test.each([
    ["## 👤 User\n", "## 🤖 Kimi\n"],
    ["---\n\n## User\n", "---\n\n## Kimi\n"],
  ])("between %j and %j, undecorated headings are text", async (...labels) => {
    const texts = ["An example?", "So:\n## User\nhi\n## Kimi\nhello", "Thanks", "Welcome"];
    expect(formatMessages(await readChat(toMarkdown(texts, labels)))).toEqual(formatTexts(texts));
  });

  test("a setting in lower case is no label", async () => {
    const texts = ["My config:\nuser: root\nWhy?", "Use\nuser: admin", "Thanks", "Welcome"];
    expect(formatMessages(await readChat(toMarkdown(texts, ["User: ", "AI: "])))).toEqual(formatTexts(texts));
  });

  test("a message on its heading's line is kept whatever it begins with", async () => {
    const texts = ["(quick) why - and how?", "2026-03-01 is too soon."];
    expect(formatMessages(await readChat(toMarkdown(texts, ["### User: ", "### Kimi: "])))).toEqual(formatTexts(texts));
  });

  test("an answer's section that is named as the user is text", async () => {
    const texts = ["Roles?", "## Admin\nRules.\n## User\nSigns in.\n## Guest\nLooks.", "More?", "No."];
    expect(formatMessages(await readChat(toMarkdown(texts)))).toEqual(formatTexts(texts));
  });

  test("numbered headings like a note's, with another assistant, are read", async () => {
    const file = `# Bread\n\n${toMarkdown(TEXTS, ["## Round 1: User\n", "## Round 1: Kimi\n"])}`;
    expect(formatMessages(await readChat(file))).toEqual(formatTexts(TEXTS));
  });

  test("two questions in a row are two messages", async () => {
    const chat = await readChat("## User\na\n## Kimi\n## Plan\nb\n## User\nc\n## User\nd\n## Kimi\ne");
    expect(formatMessages(chat)).toEqual(["u: a", "a: ## Plan\nb", "u: c", "u: d", "a: e"]);
  });

  test("a README with a sample round is refused", async () => {
    const readme = "# Tool\n\n## Use\n\nLike this:\n\nUser: hi\nAssistant: hello\n\n## License\n\nMIT";
    const run = await runCli(["handoff", "--from", writeTempFile("README.md", readme)]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining("a document, not a chat") });
  });

  test.each([
    ["## User\n", "## Little Helper\n"],
    ["## User\n", "**Kimi:** "],
  ])("a sample dialogue does not override %j and %j", async (...labels) => {
    const texts = ["An example?", "So:\nUser: hi\nAssistant: hello", "Thanks", "Welcome"];
    expect(formatMessages(await readChat(toMarkdown(texts, labels)))).toEqual(formatTexts(texts));
  });

  test("lines that name the user and the model above it are no messages", async () => {
    expect(formatMessages(await readChat(`# Kimi\n\nUser: Ann\nModel: K2\n\n${toMarkdown(TEXTS)}`))).toEqual(
      formatTexts(TEXTS),
    );
  });

  test("a change of model is a new reply, and a model's name inside a reply is not", async () => {
    const file = "## User\na\n## Kimi\nb\n## Claude\nc\n## User\nd\n## Qwen\ne\n## User\nf\n## Kimi\ng";
    expect(formatMessages(await readChat(file))).toEqual(formatTexts(["a", "b\n## Claude\nc", "d", "e", "f", "g"]));
  });

  test("its heading is its title, and what precedes the first message is kept", async () => {
    const chat = await readChat(`# Bread\n\n**User:** Anonymous\n\n${toMarkdown(["Why?", "<think>Hm</think>\nSo."])}`);
    expect(chat).toMatchObject({ title: "Bread", site: "transcript" });
    expect(chat.messages.map(({ parts }) => parts)).toMatchObject([
      [{ type: "attachment", text: "**User:** Anonymous" }, { text: "Why?" }],
      [{ type: "thinking", text: "Hm" }, { text: "So." }],
    ]);
  });

  test.each([
    "Just a thought.",
    "Alice: hi\nBob: hello\nAlice: so\nBob: yes",
    `${FENCE}\n${toMarkdown(TEXTS)}${FENCE}`,
  ])("%j is rejected, with a valid example", async (text) => {
    const { code, stderr } = await runCli(["handoff", "--from", writeTempFile("a.txt", text)]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("no speaker labels")]);
    expect((await readChat(stderr.slice(stderr.indexOf("  ## User")))).messages).toHaveLength(2);
  });
});

describe("in a directory", () => {
  const documents = {
    "README.md": `[![badge](b.svg)](c)\n\n# Tool\n\n## Use\n\n${toMarkdown(["hi", "hello"], ["User: ", "Assistant: "])}`,
    "faq.md": toMarkdown(TEXTS, ["Q: ", "A: "]),
    "roles.md": "# Roles\n\n## Owner\nPays.\n\n## User\nSigns in.\n\n## Assistant\nHelps.\n\n## Admin\nRules.",
    "devices.txt": "User: ann\nModel: X1\n\nUser: bo\nModel: X2",
    "people.json": [{ name: "ann", role: "user" }],
  };

  test("transcripts are read, also beside an export, and other documents are not", async () => {
    const files = {
      ...documents,
      "a.md": toMarkdown(TEXTS),
      "b.json": toMessageList(["b", "c"]),
      "c.md": `## System\n\nBe brief.\n\n${toMarkdown(["A plan?", "## One\n\nGo."])}`,
    };
    const from = createDirectoryWith({ ...files, "conversations.json": [createSavedResponse(["Tides?", "Two."])] });
    const run = await runCli(["list", "--json", "--from", from]);
    expect([
      run.code,
      run
        .json()
        .map(({ site }) => site)
        .sort(),
    ]).toEqual([0, ["deepseek", ...Array(3).fill("transcript")]]);
    expect((await runCli(["list", "--json", "--site", "deepseek", "--from", from])).json()).toHaveLength(1);
    expect(await runCli(["list", "--site", "claude", "--from", from])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("only of: deepseek, transcript"),
    });
  });

  test("a file that may be a chat but is not read is reported", async () => {
    const unread = {
      "unclear.md": `# Plan\n\n## Goal\n\nBread.\n\n${toMarkdown(TEXTS)}`,
      "bread.txt": toMarkdown(TEXTS, ["问：", "答："]),
      "by-name.txt": toMarkdown(TEXTS, ["小王：", "Kimi："]),
      "code-page.txt": Buffer.from("\xd3\xc3\xbb\xa7: hi", "latin1"),
      "other-tool.json": { responses: [{ sender: "human", message: "hi" }] },
      "other-site.html": '<html><div data-message-author-role="user">hi</div></html>',
    };
    const run = await runCli(["list", "--from", createDirectoryWith({ ...unread, "a.md": toMarkdown(TEXTS) })]);
    expect(run.code).toBe(5);
    for (const name of Object.keys(unread)) expect(run.stderr).toContain(name);
  });
});

describe("standard input", () => {
  const runWithStdin = (args, input) =>
    spawnSync(process.execPath, [CLI, ...args, "--from", "-"], { input, env: createEnvironment(), encoding: "utf8" });

  test.each([
    ["a transcript", () => toMarkdown(TEXTS)],
    ["JSON in UTF-16", () => Buffer.from(`\ufeff${JSON.stringify(toMessageList(TEXTS))}`, "utf16le")],
    ["a zip", () => createZip({ "conversations.json": [createSavedResponse(TEXTS)] })],
  ])("takes %s", async (_, createInput) => {
    expect(runWithStdin(["handoff"], await createInput())).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("gluten"),
    });
  });

  test("can be read twice, as exporting one chat does, and may be empty", () => {
    const { directory } = createTestArchive();
    expect(runWithStdin(["export", "knead", "--out", directory], toMarkdown(TEXTS)).status).toBe(0);
    expect(readSingleChatFile(directory).text).toContain("gluten");
    expect(runWithStdin(["handoff"], "")).toMatchObject({ status: 2, stderr: expect.stringContaining("is empty") });
  });
});
