import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getCurrentBranch } from "../../src/model/branches.ts";
import { getMessageText } from "../../src/model/chat.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { createTestArchive } from "../support/archive.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { findFilesContaining, readChatFiles } from "../support/files.ts";
import { createAnswerBlock, createOpenWebUiChat, createQwenChat, createSearchBlock } from "../support/qwen.ts";

const SEEDED = { seed: 14, numRuns: 200 };
const createPage = (name) => ({ title: name, url: `https://${name}.example/` });
const formatCitation = (number, name) => `[(${number})](https://${name}.example/)`;

describe("Qwen", () => {
  const parseReply = (blocks, fields) =>
    parseSnapshot(createQwenChat(["Go", { content_list: blocks, ...fields }])).chat.messages[1];

  test("reasoning, searches and citations are kept, and numbering continues across searches", () => {
    const summary = { summary_title: { content: ["Plan"] }, summary_thought: { content: ["Look first."] } };
    const blocks = [
      { phase: "thinking_summary", content: "", extra: summary },
      createSearchBlock(["tides"], [createPage("a"), createPage("b")]),
      { phase: "think", content: "More." },
      createSearchBlock(["moon"], [createPage("c")]),
      createAnswerBlock("Two [[3]][[1]], not [[9]]`x[[1]]`."),
    ];
    expect(parseReply(blocks).parts).toEqual([
      { type: "thinking", text: "**Plan**\n\nLook first." },
      { type: "search", queries: ["tides"], pages: [createPage("a"), createPage("b")] },
      { type: "thinking", text: "More." },
      { type: "search", queries: ["moon"], pages: [createPage("c")] },
      { type: "text", text: `Two ${formatCitation(1, "c")}${formatCitation(2, "a")}, not \`x[[1]]\`.` },
    ]);
    expect(getMessageText(parseReply([createAnswerBlock("In R, x[[1]].")]))).toBe("In R, x[[1]].");
  });

  test.each([
    [null, { done: false }, "generating"],
    [[createAnswerBlock("Half")], { is_stop: true }, "unfinished"],
    [[{ phase: "think", content: "Hm" }], {}, "unfinished"],
    [null, { error: { code: "Internal", details: "Try again" } }, "failed"],
    [null, { content: "An older chat's words" }, "finished"],
  ])("the reply %j with %j is %s", (blocks, fields, status) => {
    expect(parseReply(blocks, fields).status).toBe(status);
  });

  test("an export of all chats is archived without the keys to its files or the account's id", async () => {
    const url = "https://cdn.qwenlm.ai/output/apple.png?key=PRIVATE";
    const asked = { content: "Draw", files: [{ name: "a.pdf", size: 9, url, file: { user_id: "PRIVATE" } }] };
    const drawn = { content_list: [{ phase: "image_gen", content: url }, createAnswerBlock(`See ![it](${url})`)] };
    const data = [createQwenChat([asked, drawn]), createQwenChat(["Why?", "So."], { id: "q-2" })];
    const archive = createTestArchive();
    expect((await archive.import({ success: true, request_id: "r", data })).json().written).toBe(2);
    expect(Object.values(readChatFiles(archive.directory)).join()).toMatch(/site: qwen.*a\.pdf.*apple\.png/s);
    expect(findFilesContaining(archive.directory, "PRIVATE")).toEqual([]);
  });

  test("a saved response is read, one page of it is incomplete, and a saved error is explained", async () => {
    const chat = createQwenChat(["Why?", "So."]);
    chat.chat.history.pagination = { has_more_older: true };
    const runShow = (success, data) =>
      runCli(["show", "--from", writeTempFile("a.json", { success, request_id: "r", data })]);
    expect(await runShow(true, chat)).toMatchObject({
      code: 5,
      stdout: expect.stringMatching(/earlier messages.*So\./s),
    });
    expect((await runShow(false, { code: "Unauthorized" })).stderr).toContain(
      "error from Qwen, not a chat: Unauthorized",
    );
  });
});

describe("Open WebUI", () => {
  const parseReply = (fields) => parseSnapshot(createOpenWebUiChat(["Go", fields])).chat.messages[1];

  test("reasoning and tool calls leave the text, unless they are an example in code", () => {
    const reasoning =
      '<details type="reasoning" done="true" duration="4">\n<summary>Thought</summary>\n&gt; One\n&gt; \n&gt; Two\n</details>';
    const call =
      '<details type="tool_calls" name="add" arguments="{&quot;a&quot;:1}" result="2">\n<summary>Tool</summary>\n</details>';
    const example = `\`\`\`html\n${call}\n\`\`\``;
    expect(parseReply(`${reasoning}\n${call}\n${example}`).parts).toEqual([
      { type: "thinking", text: "One\n\nTwo", seconds: 4 },
      { type: "tool", name: "add", language: "json", input: '{"a":1}', output: "2" },
      { type: "text", text: example },
    ]);
  });

  test("a citation counts each source once, and other brackets stay", () => {
    const metadata = ["upload-1", createPage("a").url, createPage("a").url, createPage("b").url].map((source) => ({
      source,
    }));
    const message = parseReply({
      content: "Two [3], see [1] and [7].",
      sources: [{ source: { name: "search" }, metadata }],
    });
    expect(getMessageText(message)).toBe(`Two ${formatCitation(1, "b")}, see [1] and [7].`);
  });

  test("a chat with no id, in the old layout, is the same chat each time", () => {
    const ids = [
      ["a", "b"],
      ["a", "b", "c", "d"],
    ].map((texts) => parseSnapshot(createOpenWebUiChat(texts).chat).chat);
    expect(ids[1]).toMatchObject({ id: ids[0].id, site: "openwebui" });
  });

  test("a role may be in capitals", () => {
    expect(parseSnapshot(createOpenWebUiChat([{ role: "USER", content: "Hi" }])).chat.messages[0].role).toBe("user");
  });

  test("two chats without ids stay apart though their messages are numbered alike", () => {
    const [bread, tides] = ["Bread?", "Tides?"].map((question) => ({
      history: createOpenWebUiChat([question]).chat.history,
    }));
    expect(parseSnapshot(bread).chat.id).not.toBe(parseSnapshot(tides).chat.id);
  });
});

describe.each([
  ["Qwen", createQwenChat],
  ["Open WebUI", createOpenWebUiChat],
])("the tree of %s", (_, chatOf) => {
  test("keeps every message, and shows the branch that it names, in whatever order it is stored", () =>
    fc.assert(
      fc.property(
        fc.array(fc.nat(), { minLength: 1, maxLength: 12 }),
        fc.nat(),
        fc.boolean(),
        (picks, leaf, reversed) => {
          const parents = picks.map((pick, index) => (pick % (index + 1)) - 1);
          const json = chatOf(
            parents.map((parent, index) => ({ content: `t${index}`, parentId: parent < 0 ? null : `m${parent}` })),
          );
          const { history } = json.chat;
          history.currentId = `m${leaf % picks.length}`;
          if (reversed) history.messages = Object.fromEntries(Object.entries(history.messages).reverse());
          const path = [];
          for (let index = leaf % picks.length; index >= 0; index = parents[index]) path.unshift(`t${index}`);
          const { chat } = parseSnapshot(json);
          expect([chat.messages.length, getCurrentBranch(chat).map(getMessageText), chat.gaps]).toEqual([
            picks.length,
            path,
            [],
          ]);
        },
      ),
      SEEDED,
    ));

  test("accepts any value in any field of a reply", () => {
    const field = fc.constantFrom(
      "content",
      "content_list",
      "extra",
      "files",
      "sources",
      "output",
      "error",
      "timestamp",
    );
    fc.assert(
      fc.property(fc.dictionary(field, fc.jsonValue({ maxDepth: 3 })), (fields) => {
        expect(parseSnapshot(chatOf(["Go", fields])).chat.messages).toHaveLength(2);
      }),
      SEEDED,
    );
  });
});
