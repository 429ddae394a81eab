import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import {
  createClaudeChat,
  createClaudeReply,
  createHumanMessage,
  createToolBlocks,
  ROOT,
  toTimestamp,
} from "../support/claude.ts";
import { runCli, writeTempFile } from "../support/cli.ts";

const SEEDED = { seed: 6, numRuns: 300 };
const runShow = (chat, ...flags) => runCli(["show", "--from", writeTempFile("conversations.json", [chat]), ...flags]);
const parseChat = (messages, head) => parseSnapshot(createClaudeChat(messages, head)).chat;
const parseReply = (content, extra) =>
  parseChat([createHumanMessage("Go"), createClaudeReply(content, extra)]).messages[1];
const getDocumentTexts = ({ parts }) => parts.filter(({ type }) => type === "document").map(({ text }) => text);
const createArtifactCall = (input, result) => createToolBlocks("artifacts", { id: "plan", ...input }, result);
const createArtifact = (content) =>
  createArtifactCall({ command: "create", type: "text/markdown", title: "Plan", content });
const updateArtifact = (before, after, result) =>
  createArtifactCall({ command: "update", old_str: before, new_str: after }, result);

describe("the tree", () => {
  const forked = [
    createHumanMessage("Which?"),
    createClaudeReply("use MySQL"),
    createClaudeReply("use SQLite", { parent: "m1" }),
  ];

  test("the leaf that the chat names is shown, and else the newest", async () => {
    const named = await runShow(createClaudeChat(forked, { current_leaf_message_uuid: "m2" }));
    expect(named.stdout).toMatch(/version 1 of 2\*\s+use MySQL\n$/);
    const chat = createClaudeChat(forked);
    chat.chat_messages.reverse();
    expect((await runShow(chat)).stdout).toMatch(/Which\?.*version 2 of 2\*\s+use SQLite\n$/s);
  });

  test("an edited first question is a second root, and the chat is complete", () => {
    const chat = parseChat([
      createHumanMessage("a"),
      createClaudeReply("b"),
      createHumanMessage("c", { parent: ROOT }),
    ]);
    expect([chat.messages.map(({ parentId }) => parentId), chat.gaps]).toEqual([[null, "m1", null], []]);
  });

  test("a missing parent gives exit 5", async () => {
    expect(
      (await runShow(createClaudeChat([createHumanMessage("a"), createHumanMessage("c", { parent: "lost" })]))).code,
    ).toBe(5);
  });

  test("an old export with no parents or blocks is put in order, and has a lower fidelity", () => {
    const createLegacyMessage = (text, sender, time) => ({ uuid: text, text, sender, created_at: toTimestamp(time) });
    const messages = [
      createLegacyMessage("a2", "assistant", 5),
      createLegacyMessage("q2", "human", 5),
      createLegacyMessage("q1", "human", 1),
      createLegacyMessage("a1", "assistant", 1),
      createLegacyMessage("a3", "assistant", 9),
    ];
    const snapshot = parseSnapshot(createClaudeChat([], { chat_messages: messages }));
    expect(snapshot.chat.messages.map((message) => `${message.parentId}>${getMessageText(message)}`)).toEqual([
      "null>q1",
      "q1>a1",
      "a1>q2",
      "q2>a2",
      "a2>a3",
    ]);
    expect(snapshot.fidelity).toBeLessThan(parseSnapshot(createClaudeChat(forked)).fidelity);
  });

  test("a share's snapshot has its own title and link", () => {
    const chat = parseChat(forked, { name: undefined, snapshot_name: "Shared\nchat", conversation_uuid: "c-0" });
    expect([chat.title, chat.url]).toEqual(["Shared chat", "https://claude.ai/share/c-1"]);
  });

  test("messages of another shape are refused, not shown as empty", () => {
    expect(() => parseSnapshot({ uuid: "c", chat_messages: [{ speaker: "me" }] })).toThrow("sites.unreadableChat");
  });
});

describe("blocks", () => {
  test("reasoning, voice notes and unknown blocks are shown; injected prompts and the lossy text field are not", async () => {
    const blocks = [
      {
        type: "thinking",
        thinking: "Gluten.",
        summaries: [{ summary: "Early" }, { summary: "Dough" }],
        start_timestamp: toTimestamp(1),
        stop_timestamp: toTimestamp(4),
      },
      { type: "thinking", thinking: "", summaries: [{ summary: "Only a summary" }] },
      ...[
        " ",
        { type: "token_budget" },
        { type: "voice_note", title: "Note", text: "Spoken" },
        { type: "hologram" },
        " Knead.",
      ],
    ];
    const question = createHumanMessage(["Why?", { type: "injected_prompt_block", text: "PRIVATE" }]);
    const { stdout } = await runShow(
      createClaudeChat([question, createClaudeReply(blocks, { text: "PRIVATE" })]),
      "--thinking",
    );
    expect(stdout).toMatch(/Reasoning \(3 s\).*Dough.*Gluten.*Only a summary.*Note.*Spoken.*hologram\n\nKnead\.\n$/s);
    expect(stdout).not.toMatch(/PRIVATE|token_budget/);
  });

  test("an upload in several lists appears once, and two of one name twice", () => {
    const files = [
      { file_name: "notes.txt" },
      { file_name: "image", file_uuid: "1" },
      { file_name: "image", file_uuid: "2" },
    ];
    const attachments = [
      { file_name: "notes.txt", file_size: 3, extracted_content: "rye" },
      { file_name: "", extracted_content: "log" },
    ];
    const [{ parts }] = parseChat([createHumanMessage([], { attachments, files, files_v2: files })]).messages;
    expect(parts.map(({ name, text }) => [name, text])).toEqual([
      ["notes.txt", "rye"],
      ["pasted text", "log"],
      ["image", undefined],
      ["image", undefined],
    ]);
  });

  test("searches and code runs are folded, and results pair by id", () => {
    const page = { url: "https://a.example/", title: "A" };
    const { parts } = parseReply([
      createToolBlocks("web_search", { query: "rye" }, { content: [{ type: "knowledge", ...page }] }),
      ...["ls", "pwd"].map((command) => ({ type: "tool_use", id: command, name: "bash_tool", input: { command } })),
      ...["pwd", "ls"].map((id) => ({ type: "tool_result", tool_use_id: id, content: `ran ${id}` })),
    ]);
    expect(parts).toEqual([
      { type: "search", queries: ["rye"], pages: [page] },
      ...["ls", "pwd"].map((input) => ({
        type: "tool",
        name: "bash_tool",
        language: "bash",
        input,
        output: `ran ${input}`,
      })),
    ]);
  });

  test("a citation follows its passage, never splits a word or code, and is never lost", () => {
    const createCitation = (end, name) => ({ end_index: end, details: { url: `https://${name}.example/` } });
    const citations = [
      createCitation(6, "a"),
      createCitation(9, "b"),
      createCitation(15, "c"),
      { end_index: 999, url: "https://d.example/" },
    ];
    expect(getMessageText(parseReply({ type: "text", text: "😀 Rye. Dense `a b c`", citations }))).toBe(
      "😀 Rye.[(1)](https://a.example/) Dense[(2)](https://b.example/) `a b c`\n\n[(3)](https://c.example/)[(4)](https://d.example/)",
    );
  });

  test.each([
    ["max_tokens", "unfinished"],
    ["user_canceled", "unfinished"],
    ["refusal", "filtered"],
    ["end_turn", "finished"],
  ])("a reply that stopped for %s is %s", (reason, status) =>
    expect(parseReply("Text", { stop_reason: reason }).status).toBe(status),
  );

  test("an export's placeholder for a block becomes a notice", () => {
    const text = "One\n```\nThis block is not supported on your current device yet.\n```\nTwo";
    expect(parseReply([], { text }).parts.map(({ type }) => type)).toEqual(["text", "notice", "text"]);
  });
});

describe("artifacts", () => {
  const opening = '<antArtifact identifier="x" type="application/vnd.ant.code" language="python" title="T">';

  test("tags become a document and reasoning, also after one that contains an unclosed fence", () => {
    const text = ` Sure.\n\n<antThinking>Fits.</antThinking>\n\n${opening}\n\`\`\`\n</antArtifact>\n\n${opening}\n  x = 1\n</antArtifact>\n\nDone.`;
    expect(parseReply(text).parts).toEqual([
      { type: "text", text: "Sure." },
      { type: "thinking", text: "Fits." },
      { type: "document", name: "T", language: "python", text: "```" },
      { type: "document", name: "T", language: "python", text: "  x = 1" },
      { type: "text", text: "Done." },
    ]);
  });

  test("a tag in code is an example, and an unclosed one is an unfinished reply", () => {
    const example = `\`\`\`xml\n${opening}x</antArtifact>\n\`\`\``;
    expect(parseReply(example).parts).toEqual([{ type: "text", text: example }]);
    expect(parseReply(`${opening}\nx =`)).toMatchObject({
      status: "unfinished",
      parts: [{ type: "document", text: "x =" }],
    });
  });

  test("updates replay along each message's own branch, literally", () => {
    const { messages } = parseChat([
      ...[createHumanMessage("Plan"), createClaudeReply([createArtifact("Bake 30 min")]), createHumanMessage("Longer")],
      createClaudeReply([updateArtifact("30", "45"), updateArtifact("Bake", "$& Roast")]),
      createClaudeReply([updateArtifact("30", "60")], { parent: "m3" }),
      ...[
        createHumanMessage("Simpler"),
        createClaudeReply([
          createArtifactCall({ command: "rewrite", content: "Buy" }),
          createArtifactCall({ command: "update", content: "Skip" }),
        ]),
      ],
    ]);
    expect([1, 3, 4, 6].map((n) => getDocumentTexts(messages[n]))).toEqual([
      ["Bake 30 min"],
      ["$& Roast 45 min"],
      ["Bake 60 min"],
      ["Buy", "Skip"],
    ]);
    expect(messages[6].parts[0]).toEqual({ type: "document", name: "Plan", text: "Buy" });
  });

  test("a failed call changes nothing, and an edit that does not apply is shown with a warning", () => {
    const message = parseReply([
      createArtifact("a a b"),
      updateArtifact("b", "FAILED", { is_error: true }),
      updateArtifact("a", "c"),
      updateArtifact("z", "c"),
      updateArtifact("b", "d"),
    ]);
    expect(getDocumentTexts(message)).toEqual(["a a b", "a a d"]);
    expect(message.parts.filter(({ type }) => type === "notice").map(({ text }) => text)).toEqual([
      expect.stringContaining("more than once"),
      expect.stringContaining("not in it"),
    ]);
  });

  test("a research report keeps its sources", () => {
    const citations = [{ end_index: 6, url: "https://a.example/" }];
    const report = createArtifactCall({
      command: "create",
      type: "text/markdown",
      content: "Tides. More.",
      md_citations: citations,
    });
    expect(getDocumentTexts(parseReply([report]))).toEqual(["Tides.[(1)](https://a.example/) More."]);
  });

  test("file tools replay by path, and a file that a command made is named as not included", () => {
    const path = "/mnt/user-data/outputs/src/app.py";
    const { parts } = parseReply([
      createToolBlocks("create_file", { path, file_text: "a = a" }),
      createToolBlocks("Edit", { file_path: path, old_string: "a", new_string: "b", replace_all: true }),
      createToolBlocks("str_replace", { path, old_str: " = b", new_str: "" }),
      createToolBlocks("Write", { file_path: "/home/claude/page.html", content: "<p>" }),
      createToolBlocks("Artifact", { file_path: "/home/claude/page.html" }),
      createToolBlocks("present_files", { filepaths: [path, "/mnt/user-data/outputs/deck.pptx"] }),
      createToolBlocks("visualize:show_widget", { title: "Dial", widget_code: "<svg/>" }),
    ]);
    expect(parts).toEqual([
      { type: "document", name: "src/app.py", language: "py", text: "a = a" },
      { type: "document", name: "src/app.py", language: "py", text: "b" },
      { type: "document", name: "page.html", language: "html", text: "<p>" },
      { type: "tool", name: "Published page.html" },
      { type: "attachment", name: "deck.pptx" },
      { type: "document", name: "Dial", language: "html", text: "<svg/>" },
    ]);
  });

  test("edits that multiply a file stop being replayed", () => {
    const growth = createToolBlocks("Edit", {
      file_path: "f",
      old_string: "a",
      new_string: "a".repeat(1000),
      replace_all: true,
    });
    const { parts } = parseReply([
      createToolBlocks("Write", { file_path: "f", content: "a" }),
      ...Array.from({ length: 5 }, () => structuredClone(growth)),
    ]);
    expect(parts.at(-2).text).toContain("too many edits");
  });
});

describe("any text", () => {
  const generateConcatenation = (items) =>
    fc.array(fc.constantFrom(...items), { maxLength: 30 }).map((chosen) => chosen.join(""));

  test("no word is lost or doubled among tags", () => {
    const text = generateConcatenation([
      "<antThinking>",
      "</antThinking>",
      '<antArtifact title="t">',
      "</antArtifact>",
      "\n",
      "```",
      "`",
      " ",
      "字",
    ]);
    const countMarkers = (words) => words.split("字").length;
    fc.assert(
      fc.property(
        text,
        (words) =>
          countMarkers(
            parseReply(words)
              .parts.map((part) => part.text)
              .join(),
          ) === countMarkers(words),
      ),
      SEEDED,
    );
  });

  test("a citation at any offset only adds its link", () => {
    const isOnlyAdded = (middle, end) => {
      const text = `a${middle}z`;
      const cited = getMessageText(
        parseReply({ type: "text", text, citations: [{ end_index: end, url: "https://a.example/" }] }),
      );
      const link = "[(1)](https://a.example/)";
      return (
        cited.isWellFormed() &&
        cited.includes(link) &&
        [link, ` ${link}`, `\n\n${link}`].some((added) => cited.replace(added, "") === text)
      );
    };
    fc.assert(
      fc.property(generateConcatenation([..."😀潮a !|`$\n[]()", "```"]), fc.integer({ min: -2, max: 40 }), isOnlyAdded),
      SEEDED,
    );
  });
});

test("the placeholder for an artifact is a notice, not code", () => {
  const sentence = "Viewing artifacts made by a preview feature isn’t yet supported on mobile.";
  expect(parseReply(`Here.\n\n\`\`\`\n${sentence}\n\`\`\`\n\nRun it.`).parts).toEqual([
    { type: "text", text: "Here." },
    { type: "notice", text: "The export leaves out an artifact here." },
    { type: "text", text: "Run it." },
  ]);
});

test("a share in a file is found by its own URL", async () => {
  const id = "0a1b2c3d-0000-4000-8000-00000000000e";
  const share = createClaudeChat([createHumanMessage("Go"), createClaudeReply("Shared words")], {
    uuid: id,
    snapshot_name: "Shared",
  });
  const other = createClaudeChat([createHumanMessage("Go"), createClaudeReply("Other words")]);
  const run = await runCli([
    "show",
    `https://claude.ai/share/${id}`,
    "--from",
    writeTempFile("a.json", [other, share]),
  ]);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("Shared words") });
});
