import { describe, expect, test } from "vitest";
import { formatEnglish } from "../../src/i18n/english.ts";
import { msg } from "../../src/i18n/msg.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import {
  createAssistantMessage,
  createChatGptChat,
  createSystemMessage,
  createThoughts,
  createToolCall,
  createToolResult,
  createUserMessage,
  T0,
  toSlimExport,
} from "../support/chatgpt.ts";
import { runCli, writeTempFile } from "../support/cli.ts";

const runShow = (chat, ...flags) => runCli(["show", "--from", writeTempFile("conversations.json", [chat]), ...flags]);
const parseChat = (messages, head) => parseSnapshot(createChatGptChat(messages, head)).chat;
const parseReply = (...steps) => parseChat([createUserMessage("Go"), ...steps]).messages[1];
const listParentLinks = ({ messages }) => messages.map(({ id, parentId }) => `${parentId}>${id}`);
const createImagePart = (pointer) => ({
  content_type: "image_asset_pointer",
  asset_pointer: pointer,
  size_bytes: 2000,
});

const matchFormatError = (code) =>
  expect.objectContaining({ problem: msg("sites.unreadableChat", "ChatGPT", msg(code)) });

describe("the tree", () => {
  const forked = [
    createUserMessage("Which database?"),
    createAssistantMessage("use MySQL"),
    createAssistantMessage("use SQLite", { parent: "n1" }),
    createUserMessage("Why?"),
  ];

  test("the current branch is shown, even when it is older and shorter", async () => {
    const { stdout, code } = await runShow(createChatGptChat(forked, { current_node: "n2" }));
    expect(code).toBe(0);
    expect(stdout).toMatch(/version 1 of 2\*\s+use MySQL/);
    expect(stdout).not.toMatch(/SQLite|Why/);
  });

  test("with no current node, the newest leaf is shown, whatever the order of the mapping", async () => {
    const chat = createChatGptChat(forked, { current_node: null });
    chat.mapping = Object.fromEntries(Object.entries(chat.mapping).reverse());
    expect((await runShow(chat)).stdout).toMatch(/Which database.*version 2 of 2\*\s+use SQLite.*Why/s);
  });

  test("a slim export with no children, ids or metadata is read", async () => {
    const createNode = (parent, role, text) => ({ parent, message: { author: { role }, content: { parts: [text] } } });
    const mapping = {
      r: { parent: null, message: null },
      a: createNode("r", "user", "Hi"),
      b: createNode("a", "assistant", "Hello"),
    };
    const { stdout, code } = await runShow({ title: null, create_time: 1767225600.123456, mapping });
    expect([stdout, code]).toEqual(["# Untitled chat\n\n## Round 1: User\n\nHi\n\n## Assistant\n\nHello\n", 0]);
  });

  test("a record with no mapping, or with messages of another shape, is refused with the reason", () => {
    expect(() => parseSnapshot({ id: "c", create_time: T0 })).toThrow(matchFormatError("sites.noMapping"));
    expect(() => parseSnapshot(createChatGptChat([{ speaker: "me" }]))).toThrow(matchFormatError("sites.noAuthors"));
  });

  test("a missing message makes the chat incomplete, and its ancestors are still shown", async () => {
    const chat = createChatGptChat([
      createUserMessage("one"),
      createAssistantMessage("two"),
      createUserMessage("three"),
      createAssistantMessage("four"),
    ]);
    delete chat.mapping.n2;
    const { stdout, stderr, code } = await runShow(chat);
    expect(stdout).toMatch(/one.*three.*four/s);
    expect([code, stderr]).toEqual([5, expect.stringContaining("gap")]);
  });

  test("a cycle terminates, and the chat is reported as incomplete", () => {
    expect(parseChat([createUserMessage("a", { parent: "n2" }), createAssistantMessage("b")]).gaps).toHaveLength(1);
  });

  test("a reply with an earlier timestamp than its question, or none, is sorted after it", () => {
    const chat = parseChat([
      createUserMessage("a"),
      createAssistantMessage("b", { create_time: T0 - 50 }),
      createUserMessage("c", { create_time: null }),
    ]);
    expect(listParentLinks(chat)).toEqual(["null>n1", "n1>n2", "n2>n3"]);
  });

  test("a chat of 20,000 messages is read completely", () => {
    const chat = parseChat(
      Array.from({ length: 20_000 }, (_, n) => (n % 2 ? createAssistantMessage : createUserMessage)(`text ${n}`)),
    );
    expect([chat.messages.length, chat.gaps]).toEqual([20_000, []]);
  });

  test("a slim snapshot has the same message ids as a full one, and a lower fidelity", () => {
    const output = createToolResult("python", { content_type: "execution_output", text: "2" });
    const chat = createChatGptChat([
      ...[
        createSystemMessage(""),
        createUserMessage("Sum"),
        createSystemMessage(""),
        createThoughts("Plan", "Add."),
        createToolCall("python", "1+1"),
        output,
      ],
      ...[
        createAssistantMessage("It is 2."),
        createToolCall("python", "2"),
        output,
        createAssistantMessage("Checked."),
        createUserMessage("Again"),
      ],
      createAssistantMessage("Two.", { parent: "n3" }),
    ]);
    const full = parseSnapshot(chat);
    const isTextMessage = ({ author, content }) =>
      /user|assistant/.test(author.role) && content.content_type === "text";
    expect(listParentLinks(full.chat)).toEqual(["null>n2", "n2>n7", "n7>n11", "n2>n12"]);
    for (const poorer of [parseSnapshot(toSlimExport(chat)), parseSnapshot(toSlimExport(chat, isTextMessage))]) {
      expect(listParentLinks(poorer.chat)).toEqual(listParentLinks(full.chat));
      expect(poorer.fidelity).toBeLessThan(full.fidelity);
    }
  });

  test("a fork inside a reply keeps the versions apart", async () => {
    const { stdout } = await runShow(
      createChatGptChat([
        createUserMessage("Go"),
        createAssistantMessage("Start"),
        createAssistantMessage("left"),
        createAssistantMessage("right", { parent: "n2" }),
      ]),
    );
    expect(stdout).toMatch(/Start.*version 2 of 2\*\s+right/s);
    expect(stdout).not.toContain("left");
  });

  test("the common prefix of two reply versions is finished, and is omitted if it has no visible part", () => {
    const createFork = (shared) =>
      parseChat([
        createUserMessage("Go"),
        shared,
        createAssistantMessage("left"),
        createAssistantMessage("right", { parent: "n2" }),
      ]);
    expect(createFork(createThoughts("Plan", "Hm.")).messages[1].status).toBe("finished");
    expect(listParentLinks(createFork(createToolResult("context", "For the model")))).toEqual([
      "null>n1",
      "n1>n3",
      "n1>n4",
    ]);
  });

  test("a share links to its share page, and one page of a paged response is incomplete", () => {
    expect(parseChat([createUserMessage("Hi")], { linear_conversation: [] }).url).toBe("https://chatgpt.com/share/c-1");
    const messages = [
      { id: "u", ...createUserMessage("Hi") },
      { id: "a", ...createAssistantMessage("Hello") },
    ];
    const { chat } = parseSnapshot({
      conversation_id: "c",
      current_node: "a",
      messages,
      page_info: { has_previous_page: true },
    });
    expect([listParentLinks(chat), chat.gaps.map(formatEnglish)]).toEqual([
      ["null>u", "u>a"],
      [expect.stringContaining("earlier messages")],
    ]);
  });
});

describe("what is shown", () => {
  test("instructions, memory, hidden messages and searched uploads are left out", async () => {
    const { stdout, code } = await runShow(
      createChatGptChat([
        createSystemMessage("PRIVATE"),
        createUserMessage({ content_type: "user_editable_context", user_profile: "PRIVATE", text: "PRIVATE" }),
        createUserMessage("PRIVATE", { metadata: { is_visually_hidden_from_conversation: true } }),
        createUserMessage("Hello"),
        createAssistantMessage({ content_type: "model_editable_context", model_set_context: "PRIVATE" }),
        createAssistantMessage("PRIVATE", { recipient: "bio" }),
        createToolResult("bio", "PRIVATE"),
        createToolResult("file_search", ["PRIVATE", createImagePart("sediment://file_page")]),
        createToolResult("browser", { content_type: "tether_browsing_display", result: "PRIVATE" }),
        createAssistantMessage("Hi"),
        createSystemMessage("PRIVATE"),
      ]),
      "--thinking",
    );
    expect(stdout.replace(/\*2026.*\n\n/g, "")).toBe("# A chat\n\n## Round 1: User\n\nHello\n\n## Assistant\n\nHi\n");
    expect(code).toBe(0);
  });

  test("reasoning, searches, code runs and plots make one reply, in order", () => {
    const plot = { aggregate_result: { messages: [{ message_type: "image", image_url: "file-service://file-Plot" }] } };
    const { parts, status } = parseReply(
      createThoughts("Plan", "Look it up."),
      createThoughts("Then", "Draw."),
      createAssistantMessage(
        { content_type: "reasoning_recap", content: "Thought for 7s" },
        { metadata: { finished_duration_sec: 7 } },
      ),
      createToolCall("web.run", '{"search_query":[{"q":"tides"}]}'),
      createToolCall("browser", 'search("moon")'),
      createToolResult("browser", {
        content_type: "tether_quote",
        url: "https://sea.example/",
        title: "Sea",
        text: "Long",
      }),
      createToolCall("python", "plot()"),
      createToolResult("python", { content_type: "execution_output", text: "done\n<<ImageDisplayed>>" }, plot),
      createAssistantMessage("There."),
    );
    expect(status).toBe("finished");
    expect(parts).toEqual([
      { type: "thinking", text: "**Plan**\n\nLook it up.\n\n**Then**\n\nDraw.", seconds: 7 },
      { type: "search", queries: ["tides", "moon"], pages: [{ url: "https://sea.example/", title: "Sea" }] },
      { type: "tool", name: "python", language: "python", input: "plot()", output: "done" },
      { type: "attachment", name: "plot.png", exportPath: "file-Plot*" },
      { type: "text", text: "There." },
    ]);
  });

  test("an upload appears once, and a generated image without the tool's instructions to the model", () => {
    const attachments = [
      { id: "file-A", name: "cat.png" },
      { id: "file-B", name: "spec.pdf", size: 9 },
    ];
    const { messages } = parseChat([
      createUserMessage([createImagePart("file-service://file-A"), "Redraw"], { metadata: { attachments } }),
      createToolCall("x1.y2", '{"prompt":"a cat"}'),
      createToolResult("x1.y2", [createImagePart("sediment://file_C?shared=1")], { image_gen_title: "Cat" }),
      createToolResult("x1.y2", "Say nothing about the image."),
    ]);
    expect(messages.flatMap(({ parts }) => parts.map((part) => [part.name ?? part.text, part.exportPath]))).toEqual([
      ["spec.pdf", "file-B*"],
      ["cat.png", "file-A*"],
      ["Redraw", undefined],
      ["Image generation", undefined],
      [expect.stringContaining("Cat"), "file_C*"],
    ]);
  });

  test("a voice chat gives its transcription", () => {
    const audio = { content_type: "audio_asset_pointer", asset_pointer: "sediment://file_1" };
    const { messages } = parseChat([
      createUserMessage([audio]),
      createAssistantMessage([{ content_type: "audio_transcription", text: "Pardon?" }, audio]),
    ]);
    expect(messages.map(({ parts }) => parts)).toEqual([
      [{ type: "notice", text: "A voice message with no transcript." }],
      [{ type: "text", text: "Pardon?" }],
    ]);
  });

  test("an unknown part is a placeholder with one warning, and an unknown type with text gives its text", async () => {
    const { stdout, stderr, code } = await runShow(
      createChatGptChat([
        createUserMessage([{ type: "HOLOGRAM" }, "Look"], { metadata: undefined }),
        createAssistantMessage({ content_type: "new", text: "Nice" }),
      ]),
    );
    expect(stdout).toMatch(/unknown type HOLOGRAM.*Look.*Nice/s);
    expect([stderr.match(/HOLOGRAM/g).length, code]).toEqual([1, 0]);
  });

  test.each([
    [
      "unfinished",
      createAssistantMessage("Once upon", {
        status: "in_progress",
        metadata: { finish_details: { type: "interrupted" } },
      }),
    ],
    ["unfinished", createAssistantMessage("Long", { metadata: { finish_details: { type: "max_tokens" } } })],
    ["unfinished", createThoughts("Plan", "Hm.")],
    ["generating", createAssistantMessage("", { status: "in_progress" })],
    ["failed", createAssistantMessage({ content_type: "system_error", name: "Error", text: "Something went wrong" })],
  ])("a reply that is not whole is marked %s", (status, step) => {
    expect(parseReply(step).status).toBe(status);
  });

  test("a canvas gives its content, its replacements under the same name, and other edits as diffs", () => {
    const createUpdate = (pattern, replacement) => JSON.stringify({ updates: [{ pattern, replacement }] });
    const { messages } = parseChat([
      createUserMessage("Write"),
      createAssistantMessage('{"name":"app","type":"code/python","content":"x = 1"}', {
        recipient: "canmore.create_textdoc",
      }),
      createToolResult("canmore.create_textdoc", "Created.", { canvas: { textdoc_id: "1" } }),
      createUserMessage("Change"),
      createToolCall("canmore.update_textdoc", createUpdate(".*", "x = 2")),
      createToolCall("canmore.update_textdoc", createUpdate("(a+)+$", "b")),
      createToolCall("canmore.create_textdoc", '{"name":"cut","content":"x ='),
    ]);
    expect([...messages[1].parts, ...messages[3].parts]).toEqual([
      { type: "document", name: "app", language: "python", text: "x = 1" },
      { type: "document", name: "app", language: "python", text: "x = 2" },
      { type: "tool", name: "Edit to app", language: "diff", input: "- (a+)+$\n+ b" },
      { type: "tool", name: "canmore.create_textdoc", input: '{"name":"cut","content":"x =' },
    ]);
  });

  test("a deep research report is taken out of its hidden widget", async () => {
    const references = [{ matched_text: "【4†L1-L9】", type: "webpage_extended", url: "https://sea.example/" }];
    const report = createAssistantMessage("Tides are lunar【4†L1-L9】.", {
      metadata: { content_references: references },
    });
    const widget = {
      html_asset_pointer: "internal://deep-research",
      widget_state: JSON.stringify({ report_message: report }),
    };
    const hidden = { chatgpt_sdk: widget, is_visually_hidden_from_conversation: true };
    const { stdout } = await runShow(
      createChatGptChat([createUserMessage("Research"), createToolResult("api_tool", "", hidden)]),
    );
    expect(stdout).toContain("Tides are lunar[(1)](https://sea.example/).");
  });
});
