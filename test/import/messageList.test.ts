import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getCurrentBranch } from "../../src/model/branches.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { formatMessages, formatTexts, readChat, readChats, toMessageList } from "../support/transcripts.ts";

const SEEDED = { seed: 14, numRuns: 150 };
const TEXTS = ["Why knead?", "It builds gluten.\n\n- Ten minutes\n- Then rest", "多久？", "十分钟。"];
const FENCE = "```";

describe("a list of messages", () => {
  const list = toMessageList(TEXTS);

  test.each([
    ["bare", list],
    ["under messages", { model: "m", create_time: 1, messages: [{ role: "system", content: "Be brief" }, ...list] }],
    ["under history", { history: list }],
    ["in a code block", `${FENCE}json\n${JSON.stringify(list)}\n${FENCE}\n`],
    ["one message a line", list.map((message) => JSON.stringify(message)).join("\n")],
    ["with blocks", list.map(({ role, content }) => ({ role, content: [{ type: "text", text: content }] }))],
    [
      "with parts",
      list.map(({ role, content }) => ({ role: role === "user" ? role : "model", parts: [{ text: content }] })),
    ],
  ])("is read %s", async (_, content) => {
    expect(formatMessages(await readChat(content))).toEqual(formatTexts(TEXTS));
  });

  test("keeps any text as it is", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit: "grapheme" }), { minLength: 1, maxLength: 5 }), async (texts) => {
        const marked = texts.map((text) => `.${text}`);
        expect(formatMessages(await readChat(toMessageList(marked)))).toEqual(formatTexts(marked));
      }),
      SEEDED,
    ));

  test("reasoning, a call, its result and the answer are one reply", async () => {
    const call = { id: "c1", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
    const { messages } = await readChat([
      {
        role: "user",
        content: [
          { type: "text", text: "Cold?" },
          { type: "image_url", image_url: { url: "data:," } },
        ],
      },
      { role: "assistant", content: null, reasoning_content: "Look it up", tool_calls: [call] },
      { role: "tool", tool_call_id: "c1", content: "-3" },
      { role: "assistant", content: "Yes." },
    ]);
    expect(messages.map(({ parts }) => parts)).toMatchObject([
      [{ text: "Cold?" }, { type: "attachment", name: "image" }],
      [{ type: "thinking" }, { type: "tool", name: "weather", output: "-3" }, { type: "text", text: "Yes." }],
    ]);
  });

  test.each([
    [
      { role: "assistant", content: null, function_call: { name: "weather", arguments: "{}" } },
      { role: "function", content: { celsius: -3 } },
    ],
    [
      { type: "function_call", call_id: "c1", name: "weather", arguments: "{}" },
      { type: "function_call_output", call_id: "c1", output: '{"celsius":-3}' },
    ],
  ])("a call keeps its input and its result: %j", async (...items) => {
    const { messages } = await readChat([list[0], ...items, list[1]]);
    const tool = { name: "weather", input: "{}", output: '{"celsius":-3}' };
    expect(messages[1].parts).toMatchObject([tool, { text: TEXTS[1] }]);
  });

  test("a truncated list is incomplete, and one with unknown speakers is refused", async () => {
    const cut = await runCli(["show", "--from", writeTempFile("a.json", JSON.stringify(list).slice(0, -8))]);
    expect(cut).toMatchObject({ code: 5, stdout: expect.stringMatching(/Incomplete.*gluten/s) });
    const messages = [{ role: "ann", content: "hi" }];
    for (const json of [messages, { messages }]) {
      const unknown = await runCli(["show", "--from", writeTempFile("a.json", json)]);
      expect(unknown).toMatchObject({ code: 2, stderr: expect.stringMatching(/"ann".*"role": "user"/s) });
    }
  });
});

describe("a message list with parent ids", () => {
  const createMessage = (id, parent, content) => ({ id, parent, role: id[0] === "u" ? "user" : "assistant", content });
  const messages = [
    createMessage("u1", null, "Which flour?"),
    createMessage("a1", "u1", "Rye."),
    createMessage("a2", "u1", "Spelt."),
    createMessage("u2", "a2", "How much?"),
  ];
  const readBranch = async (json) => formatMessages({ messages: getCurrentBranch(await readChat(json)) });

  test("shows the current branch, or else the newest, and keeps the others", async () => {
    const json = { conv: { name: "Flour", currNode: "a1" }, messages };
    expect(await readBranch(json)).toEqual(formatTexts(["Which flour?", "Rye."]));
    expect(await readChat(json)).toMatchObject({ title: "Flour", messages: { length: 4 } });
    expect(await readBranch(messages)).toEqual(formatTexts(["Which flour?", "Spelt.", "How much?"]));
  });

  test("keeps every round when only the replies have a parent", async () => {
    const list = [...messages.slice(0, 2), createMessage("u2", null, "Why?"), createMessage("a3", "u2", "Taste.")];
    expect(await readBranch(list)).toEqual(formatTexts(["Which flour?", "Rye.", "Why?", "Taste."]));
  });

  test("loses no message, whatever the parent ids are", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.option(fc.nat(7)), { minLength: 1, maxLength: 6 }), async (parents) => {
        const list = toMessageList(parents.map((_, index) => `text ${index}`));
        const chat = await readChat(list.map((message, id) => ({ ...message, id, parent_id: parents[id] })));
        expect(formatMessages(chat).sort()).toEqual(formatTexts(list.map(({ content }) => content)).sort());
      }),
      SEEDED,
    ));
});

describe("message lists of other tools", () => {
  test("Gemini's parallel calls get their results in order, within one reply", async () => {
    const { messages } = await readChat([
      { role: "user", parts: [{ text: "Compare them" }] },
      {
        role: "model",
        parts: ["a", "b"].map((path) => ({ thoughtSignature: "x", functionCall: { name: "cat", args: { path } } })),
      },
      {
        role: "user",
        parts: ["one", "two"].map((output) => ({ functionResponse: { name: "cat", response: { output } } })),
      },
      { role: "model", parts: [{ text: "They differ." }] },
    ]);
    expect(messages.map(({ parts }) => parts)).toMatchObject([
      [{ text: "Compare them" }],
      [{ name: "cat", input: '{"path":"a"}', output: "one" }, { output: "two" }, { text: "They differ." }],
    ]);
  });

  test("`type` names the role, and a think block is reasoning", async () => {
    const content = [{ type: "think", think: "Rye? No." }, { text: "Spelt." }];
    const { messages } = await readChat({
      messages: [
        { type: "user", content: "Flour?" },
        { type: "gemini", content },
      ],
    });
    expect(messages[1]).toMatchObject({
      role: "assistant",
      parts: [{ type: "thinking", text: "Rye? No." }, { text: "Spelt." }],
    });
    await expect(readChat([{ type: "error", text: "Disk full" }])).rejects.toMatchObject({ kind: "input" });
  });

  test("each chat under `history` is read", async () => {
    const history = ["Rye", "Spelt"].map((name) => ({ name, messages: toMessageList(TEXTS) }));
    const chats = await readChats(
      writeTempFile("backup.json", { version: 4, history: [...history, { messages: [] }] }),
    );
    expect(chats.map(({ title }) => title).sort()).toEqual(["Rye", "Spelt"]);
  });

  test.each([
    ["Google AI Studio", { chunkedPrompt: { chunks: [{ role: "user", text: "Flour?" }] } }],
    ["Grok", { conversations: [{ conversation: { id: "c" }, responses: [] }] }],
  ])("the refusal of an export of %s names the format", async (name, json) => {
    const run = await runCli(["show", "--from", writeTempFile("export.json", json)]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining(name) });
  });
});
