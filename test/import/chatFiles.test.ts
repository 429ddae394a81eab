import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { getCurrentBranch } from "../../src/model/branches.ts";
import { getMessageText } from "../../src/model/chat.ts";
import { getManagedProperties, renderFrontMatter } from "../../src/render/frontMatter.ts";
import { renderMarkdown } from "../../src/render/markdown.ts";
import { FileSource } from "../../src/sources/fileSource.ts";
import { createTestArchive } from "../support/archive.ts";
import { createChat, formatCodeFence } from "../support/chats.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";
import { readSingleChatFile } from "../support/files.ts";

const renderChatFile = (chat) =>
  `${renderFrontMatter(getManagedProperties(chat, "a-b-c-d-e"))}\n${renderMarkdown(chat, { thinking: true, branches: true, files: {} }).join("\n\n")}`;
const parseChatFile = (note, id = "c") => new FileSource(writeTempFile("note.md", note)).read(id);

test("every kind of part, the status and the other versions survive a round trip", async () => {
  const question = [
    { type: "attachment", name: "a_b [1].txt", size: 12, text: "one\n\ntwo" },
    { type: "text", text: "Is 2*3*4 <b>so</b>?\nC:\\new\\*" },
  ];
  const reply = [
    { type: "thinking", text: "Hm.\n\nSo.", seconds: 3 },
    { type: "search", queries: ["a", "b*"], pages: [{ url: "https://a.example/", title: "A [1]" }] },
    { type: "tool", name: "python", language: "python", input: "1\n\n+ 1", output: "2" },
    { type: "document", name: "app.js", language: "js", text: "let a;\n\nlet b;" },
    {
      type: "text",
      text: `It is $5 [(1)](https://a.example/).\n\n${formatCodeFence("md", "## Assistant\n\n> **Notice:** no")}`,
    },
    { type: "notice", text: "Busy." },
    { type: "unknown", name: "hologram" },
  ];
  const turns = [question, "An older reply", { role: "assistant", parentId: "1", status: "unfinished", parts: reply }];
  const chat = createChat(turns, { site: "claude", title: 'no: "1e3"', url: "https://claude.ai/chat/c", pinned: true });
  const read = await parseChatFile(renderChatFile(chat));
  expect(read).toMatchObject({ id: "c", site: "claude", title: chat.title, url: chat.url, pinned: true, gaps: [] });
  expect(read.messages).toMatchObject(chat.messages.map(({ role, status, parts }) => ({ role, status, parts })));
  expect(getCurrentBranch(read).at(-1).status).toBe("unfinished");
});

test("a version inside another version keeps its own question as its parent", async () => {
  const createReply = (parentId, text) => ({ role: "assistant", parentId, parts: [{ type: "text", text }] });
  const edited = { role: "user", parentId: null, parts: [{ type: "text", text: "Edited" }] };
  const note = renderChatFile(createChat(["First", "One", createReply("1", "Two"), edited, createReply("4", "Three")]));
  // A note does not say in which order its messages were made, so their anchors may be numbered differently.
  const renumberAnchors = (text) => {
    const numbers = text.match(/(?<=^#+ Message-)\d+/gm);
    return text.slice(text.indexOf("# A chat")).replace(/(?<=message-)\d+/gi, (number) => numbers.indexOf(number));
  };
  expect(renumberAnchors(renderChatFile(await parseChatFile(note)))).toBe(renumberAnchors(note));
});

test("whatever its messages hold, a note parses to the same number of messages and the same questions", () => {
  const lines = [
    "## Assistant",
    "## Round 2: User",
    "# Other version 1, from round 1",
    "<details>",
    "a * b _c_",
    "汉字",
  ];
  const text = fc.array(fc.constantFrom(...lines, formatCodeFence("", "## Assistant")), { minLength: 1, maxLength: 4 });
  const texts = fc.array(
    text.map((parts) => parts.join("\n\n")),
    { minLength: 1, maxLength: 5 },
  );
  return fc.assert(
    fc.asyncProperty(texts, async (all) => {
      const parsedTexts = (await parseChatFile(renderChatFile(createChat(all)))).messages.map(getMessageText);
      const getQuestions = (list) => list.filter((_, index) => index % 2 === 0);
      expect([parsedTexts.length, getQuestions(parsedTexts)]).toEqual([all.length, getQuestions(all)]);
    }),
    { seed: 14, numRuns: 150 },
  );
});

test("a note of archive format 1 is read, also after an editor has rewritten its front matter", async () => {
  const head = "---\ntags:\n  - bread\nid: 1e3\ndsweb_stamp: 0123456789abcdef-k-00000000\ntitle: Bread\nsite: deepseek";
  const body = "# Bread\n\n## Round 1: User\n\n*2026-03-01 10:00 +08:00*\n\nC:\\* \\<b>\n\n## Assistant\n\nYes.\n";
  const chat = await parseChatFile(`${head}\nincomplete: true\n---\n\n${body}`.replaceAll("\n", "\r\n"), "1e3");
  expect(chat.messages.map(getMessageText)).toEqual(["C:\\* <b>", "Yes."]);
  expect([chat.messages[0].createdAt, chat.gaps.length]).toEqual([Date.UTC(2026, 2, 1, 2), 1]);
});

test("notes in Markdown and JSON fill a new archive, and leave their own as it is", async () => {
  const archive = createTestArchive();
  await archive.import(createSavedResponse(["Why?", "Because <so>.", "And?", "That."]), ["--format", "json"]);
  const json = readSingleChatFile(archive.directory, "json").text;
  await archive.import(createSavedResponse(["Why?", "Because <so>.", "And?", "That."]), ["--format", "md"]);
  const { text } = readSingleChatFile(archive.directory);
  const shortened = text.slice(0, text.indexOf("## Round 2")).replace("Because", "Edited");
  for (const note of [text, shortened, json]) {
    expect((await archive.import(note)).json()).toMatchObject({ written: 0, unchanged: 1 });
  }
  expect(readSingleChatFile(archive.directory).text).toBe(text);

  const fresh = createTestArchive();
  await fresh.importFile(join(writeTempFile("a.json", json), ".."));
  const removeStamp = (note) => note.replace(/dsweb_stamp.*/, "");
  expect(removeStamp(readSingleChatFile(fresh.directory).text)).toBe(removeStamp(text));
});

test("what `show` prints is read too, and is incomplete if it lacks rounds", async () => {
  const from = writeTempFile("a.json", createSavedResponse(["Why?", "Because.", "And?", "That."]));
  const { stdout } = await runCli(["show", "--rounds", "2", "--from", from]);
  expect(await runCli(["handoff", "--from", writeTempFile("shown.txt", stdout)])).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(/rounds are missing.*And\?.*That\./s),
  });
});
