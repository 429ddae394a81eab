import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { mergeSnapshots } from "../../src/model/merge/merge.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { createTestArchive } from "../support/archive.ts";
import { createAssistantMessage, createChatGptChat, createMarker, createUserMessage, T0 } from "../support/chatgpt.ts";
import { findFilesContaining, readSingleChatFile } from "../support/files.ts";

const createChat = (text, metadata = {}, head = {}) =>
  createChatGptChat([createUserMessage("Go"), createAssistantMessage(text, { metadata })], head);
const readReply = (text, metadata) => parseSnapshot(createChat(text, metadata)).chat.messages[1];
const readText = (text, metadata) => getMessageText(readReply(text, metadata));

describe("writing blocks", () => {
  const FORMS = [
    (body) => `<WritingBlock id="7" variant="document">${body}</WritingBlock>`,
    (body) => `:::writing{variant="document" id="7"}\n${body}\n:::`,
  ];
  const createEdit = (content, editedAt?) => ({
    writing_blocks: { 7: { content, edited: true, edited_at: editedAt } },
  });

  test.each([
    ["the original text", {}, "```sh\nsleep 30\n```"],
    ["an edit", createEdit("Wait 10 s.\n"), "Wait 10 s."],
    ["an edit with an unclosed fence", createEdit("```sh\nsleep 10"), "```sh\nsleep 10\n```"],
    ["an edit that deletes everything", createEdit(""), ""],
  ])("both forms give %s", (_, metadata, expected) => {
    for (const wrap of FORMS) {
      const text = readText(`Before\n\n${wrap("```sh\nsleep 30\n```")}\n\nAfter`, metadata);
      expect(text.split(/\n{2,}/)).toEqual(["Before", expected, "After"].filter(Boolean));
    }
  });

  test("an edit replaces the body in fallbackMarkdown too", () => {
    const metadata = { ...createEdit("New"), model_dil_v2: { fallbackMarkdown: FORMS[1]("Old") } };
    expect(readText(`<card/>\n${FORMS[0]("Old")}`, metadata).trim()).toBe("New");
  });

  const original = FORMS[0]("The timeout is 30 seconds. Retry twice.");

  test("the archive shows the latest edit in any import order, and keeps the earlier text", async () => {
    const snapshots = [
      createChat(original),
      createChat(original, createEdit("The timeout is 20 seconds. Retry twice. Log it.", "2026-06-01T00:00:00Z")),
      createChat(original, createEdit("The timeout is 20", "2026-06-02T00:00:00Z")),
    ];
    for (const ordered of [snapshots, snapshots.toReversed()]) {
      const archive = createTestArchive();
      for (const chatExport of ordered) await archive.import(chatExport);
      expect(readSingleChatFile(archive.directory).text.match(/The timeout.*/g)).toEqual(["The timeout is 20"]);
      for (const text of ["30 seconds", "Log it."])
        expect(findFilesContaining(archive.directory, text)).not.toEqual([]);
    }
  });

  test("an edit is shown beside a snapshot that has more answer parts", () => {
    const longer = createChatGptChat([
      createUserMessage("Go"),
      createAssistantMessage(original),
      createAssistantMessage("Anything else?"),
    ]);
    const edited = createChat(original, createEdit("The timeout is 10 seconds. Retry twice.", "2026-06-01T00:00:00Z"));
    const text = getMessageText(mergeSnapshots([parseSnapshot(longer), parseSnapshot(edited)]).messages[1]);
    for (const expected of ["10 seconds", "Anything else?"]) expect(text).toContain(expected);
  });

  test("edits without a time are ordered by their snapshots, and are both shown if those are equally old", () => {
    const createSnapshot = (content, time) =>
      parseSnapshot(createChat(original, createEdit(content), { update_time: time }));
    const getMergedText = (...snapshots) => getMessageText(mergeSnapshots(snapshots).messages[1]);
    expect(getMergedText(createSnapshot("Wait", T0 + 2), createSnapshot("Wait longer", T0 + 1))).toBe("Wait");
    expect(getMergedText(createSnapshot("Wait", T0), createSnapshot("Wait longer", T0))).toBe("Wait\n\nWait longer");
  });
});

describe("code blocks", () => {
  test.each([
    ['<CodeBlock language="py">def f():\n    pass</CodeBlock>', "```py\ndef f():\n    pass\n```"],
    ['Run <CodeBlock language={"sh"} editable>ls</CodeBlock> now', "Run\n\n```sh\nls\n```\n\nnow"],
    ["<box>\n  <CodeBlock>a\n  <title>b</title></CodeBlock>\n</box>", "```\na\n  <title>b</title>\n```"],
    ["<box>\n  <row>\n\n    <CodeBlock>\n    a\n      b\n    </CodeBlock>\n  </row>\n</box>", "```\na\n  b\n```"],
    ["Use `<CodeBlock>`:\n\n<CodeBlock>a</CodeBlock>", "Use `<CodeBlock>`:\n\n```\na\n```"],
    ['<CodeBlock language="py">def f(', "```py\ndef f("],
  ])("%j reads %j", (text, expected) => {
    expect(readText(text)).toBe(expected);
  });

  test("tags in code and in a user's message stay", () => {
    const tags = '<CodeBlock>a</CodeBlock> <WritingBlock id="7">b</WritingBlock> <FileCite ref_id="turn0file0" />';
    for (const text of [`\`${tags}\``, `~~~\n${tags}\n~~~`, `Example:\n\n    ${tags}`])
      expect(readText(text)).toBe(text);
    expect(getMessageText(parseSnapshot(createChatGptChat([createUserMessage(tags)])).chat.messages[0])).toBe(tags);
  });
});

describe("interactive answers", () => {
  const createMetadata = (fallbackMarkdown) => ({ model_dil_v2: { fallbackMarkdown } });

  test("fallbackMarkdown replaces the template, with its markers and escapes resolved", () => {
    const fallback = `## 1\\. Sizes\\: \`a <escape><</escape> b\` ${createMarker("entity", '["city","Porto"]')}\n\n2\\. Done`;
    expect(readReply("{@body const a = 1}\n<card>Sizes</card>", createMetadata(fallback)).parts).toEqual([
      { type: "text", text: "## 1. Sizes: `a < b` Porto\n\n2\\. Done" },
    ]);
  });

  test.each(["{#each rows as row}{row}{/each}", "<svg></svg>", "<caption>Tides</caption>"])(
    "a notice is added where %s was omitted",
    (source) => {
      expect(readReply(source, createMetadata("Text")).parts.map(({ type }) => type)).toEqual(["text", "notice"]);
    },
  );

  test("an ordinary answer, and one with a blank fallbackMarkdown, are read from parts", () => {
    expect(readText('[**A**](b)<FileCite ref_id="turn0file0" />', createMetadata("[A](b)"))).toBe("[**A**](b)");
    expect(readText("<box>\n  <text>One</text>\n</box>", createMetadata(" "))).toBe("One");
  });

  test("a chart becomes a table of its exact values", () => {
    const chart = createMarker("genui", '{"charts_widget_v2":{}}');
    const content = {
      meta: { title: "Tides" },
      xKey: "port",
      series: [{ dataKey: "level", label: "Level", valueSuffix: " mm" }],
      data: [{ level: -1280, port: "A|B" }, { port: "C" }],
    };
    expect(readText(chart, { content_references: [{ matched_text: chart, data: { content } }] }).trim()).toBe(
      "Tides\n\n| port | Level |\n| --- | --- |\n| A\\|B | -1280 mm |\n| C |  |",
    );
  });
});

test("every private-use character is removed", () => {
  expect(readText("\ue203Rye.\ue204\ue206 Oat.")).toBe("Rye. Oat.");
  expect(readText("Rye.\ue206")).toBe("Rye.");
  expect(readText("```\nls\n```\ue204\ue206\n\nDone")).toBe("```\nls\n```\n\nDone");
});

test("a reply that is resumed at any offset equals the uninterrupted reply", () => {
  const citation = createMarker("cite", "turn0search0");
  const text = `Rye${citation}\n\n\`\`\`py\nfor bed in beds:\n    water(bed)\n\`\`\`\n\n<CodeBlock>ls</CodeBlock>\n\nDone.`;
  const metadata = { content_references: [{ matched_text: citation, url: "https://a.example/" }] };
  const truncated = { ...metadata, finish_details: { type: "max_tokens" } };
  const assertJoined = (offset) => {
    const steps = [
      createAssistantMessage(text.slice(0, offset), { metadata: truncated }),
      createAssistantMessage(text.slice(offset)),
    ];
    expect(parseSnapshot(createChatGptChat([createUserMessage("Go"), ...steps])).chat.messages[1]).toEqual(
      readReply(text, metadata),
    );
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: text.length - 1 }), assertJoined), { seed: 8, numRuns: 200 });
});

test("a role is read in any letter case", () => {
  const question = createUserMessage("Go", { author: { role: "User" } });
  expect(parseSnapshot(createChatGptChat([question])).chat.messages[0].role).toBe("user");
});
