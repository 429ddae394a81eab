import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import * as chatgpt from "../support/chatgpt.ts";
import * as claude from "../support/claude.ts";
import {
  createBranch,
  createHistory,
  createMessage,
  createUuid,
  T0,
  toMappingExport,
  toVersion3Export,
} from "../support/deepseek.ts";
import {
  findFilesContaining,
  getWriteTimes,
  listFiles,
  readChatFiles,
  readFiles,
  readSingleChatFile,
} from "../support/files.ts";

const march = createHistory(createBranch(["q1", "a1"]), { title: "Old name", updated_at: T0 });
const april = createHistory(createBranch(["q1", "a1", "q2", "a2"]), { title: "New name", updated_at: T0 + 3e6 });
const other = createHistory(createBranch(["x", "y"]), { id: createUuid(1) });

test("importing again writes nothing, a newer export updates one file, and an older one does not roll it back", async () => {
  const archive = createTestArchive();
  const importChat = async (chat) => (await archive.import([chat, other].map(toMappingExport))).json();
  expect(await importChat(march)).toMatchObject({ written: 2, unchanged: 0 });
  const before = getWriteTimes(archive.directory);
  expect(await importChat(march)).toMatchObject({ written: 0, unchanged: 2 });
  expect(getWriteTimes(archive.directory)).toEqual(before);

  expect(await importChat(april)).toMatchObject({ written: 1, unchanged: 1 });
  const notes = readChatFiles(archive.directory);
  expect(Object.keys(notes)).toEqual([expect.stringMatching(/^A chat/), expect.stringMatching(/^New name/)]);
  expect(Object.values(notes)[1].match(/^[qa]\d$/gm)).toEqual(["q1", "a1", "q2", "a2"]);
  expect(await importChat(march)).toMatchObject({ written: 0, unchanged: 2 });
  expect(readChatFiles(archive.directory)).toEqual(notes);
  expect(listFiles(archive.directory).filter((path) => path.includes("/raw/"))).toHaveLength(2);
});

async function importAndReadNote(snapshots) {
  const archive = createTestArchive();
  for (const createSnapshot of snapshots) await archive.import(createSnapshot);
  // `aliases` does depend on the import order.
  return readSingleChatFile(archive.directory).text.replace(/^aliases:\n( .*\n)+/m, "");
}

async function importInEveryOrder(snapshots) {
  const [forwards, ...others] = await Promise.all(
    [snapshots, snapshots.toReversed(), [snapshots]].map(importAndReadNote),
  );
  for (const note of others) expect(note).toBe(forwards);
  return forwards;
}

test("a newer export without citations adds its messages, and the older read keeps its links", async () => {
  const url = "https://example.com/tides";
  const cited = [
    { type: "SEARCH", results: [{ url, cite_index: 1 }] },
    { type: "RESPONSE", content: "Twice a day.[citation:1]" },
  ];
  const stripped = [
    { type: "TOOL_SEARCH", results: [{ url }] },
    { type: "RESPONSE", content: "Twice a day." },
  ];
  const later = createHistory(createBranch(["q1", stripped, "q2", "a2"]), { updated_at: T0 + 9e4 });
  const note = await importInEveryOrder([
    createHistory(createBranch(["q1", cited])),
    toVersion3Export(later),
    toMappingExport(later),
  ]);
  expect(note).toContain(`Twice a day.[(1)](${url})`);
  expect(note).toMatch(/a2\n$/);
});

test("a newer copy that has lost messages does not take them away", async () => {
  const truncated = createHistory(createBranch(["q1", "a1"]), { title: "Renamed", updated_at: T0 + 9e6 });
  expect(await importInEveryOrder([april, truncated])).toMatch(/# Renamed.*a2/s);
});

test("a reply that was continued shows whole, and one that the site withdrew keeps its text", async () => {
  const createVersion = (updated_at, content, status) =>
    createHistory([createMessage(1, null, "USER", "q"), createMessage(2, 1, "ASSISTANT", content, { status })], {
      updated_at,
    });
  expect(
    await importInEveryOrder([
      createVersion(T0, "First half", "INCOMPLETE"),
      toMappingExport(createVersion(T0 + 60, "First half, second half", "FINISHED")),
    ]),
  ).toMatch(/second half\n$/);
  const withdrawn = createVersion(T0 + 60, [{ type: "TEMPLATE_RESPONSE", content: "Sorry" }], "CONTENT_FILTER");
  expect(await importInEveryOrder([createVersion(T0, "The answer", "FINISHED"), withdrawn])).toContain("The answer");
});

test("an export that names no current branch does not override one that is known", async () => {
  const messages = [...createBranch(["q", "chosen"]), createMessage(3, 1, "ASSISTANT", "discarded")];
  const chat = createHistory(messages, { current_message_id: 2 });
  expect(await importInEveryOrder([chat, toMappingExport(createHistory(messages, { updated_at: T0 + 9e4 }))])).toMatch(
    /chosen\n$/,
  );
});

test("a gap is reported on every import, until another copy fills it", async () => {
  const withMissingMessage = { ...april, chat_messages: april.chat_messages.toSpliced(1, 1) };
  const archive = createTestArchive();
  expect([(await archive.import(withMissingMessage)).code, (await archive.import(withMissingMessage)).code]).toEqual([
    5, 5,
  ]);
  expect(readSingleChatFile(archive.directory).text).toContain("incomplete: true");
  await archive.import(march);
  expect(readSingleChatFile(archive.directory).text).toMatch(/^(?!.*ncomplete).*a1.*a2/s);
});

test("of two reads with one update time, the later tells which branch is current", async () => {
  const messages = [...createBranch(["q", "first"]), createMessage(3, 1, "ASSISTANT", "second")];
  const [first, second] = [2, 3].map((id) => createHistory(messages, { current_message_id: id }));
  expect(await importAndReadNote([first, second])).toMatch(/second\n$/);
  expect(await importAndReadNote([second, first])).toMatch(/first\n$/);
});

const createAnsweredChat = (updated_at, content, status = "FINISHED") =>
  createHistory([createMessage(1, null, "USER", "q"), createMessage(2, 1, "ASSISTANT", content, { status })], {
    updated_at,
  });
const readRawCopies = (archive) => Object.values(readFiles(archive.directory, (path) => path.includes("/raw/")));

test.each([
  ["as a plain answer", createAnsweredChat(T0 + 60, "I would rather talk about something else today.")],
  [
    "marked as filtered",
    createAnsweredChat(T0 + 60, "I would rather talk about something else today.", "CONTENT_FILTER"),
  ],
  [
    "in a poorer format with the same time",
    toMappingExport(createAnsweredChat(T0, "I would rather talk about something else today.")),
  ],
])("an answer stays when a later copy has a refusal in its place, %s", async (_, refusal) => {
  const archive = createTestArchive();
  await archive.import(createAnsweredChat(T0, "Forty-two."));
  await archive.import(refusal);
  expect(readSingleChatFile(archive.directory).text).toContain("Forty-two.");
  expect(readRawCopies(archive).join()).toMatch(/Forty-two.*rather talk|rather talk.*Forty-two/);
});

test("a raw copy stays while it holds a word that no other has", async () => {
  const createText = (word) =>
    `The tide turns about every six hours, and the ${word} is what moves it, far more than the wind does.`;
  const archive = createTestArchive();
  await archive.import([createAnsweredChat(T0, createText("moon")), createAnsweredChat(T0 + 60, createText("Moon"))]);
  expect(readSingleChatFile(archive.directory).text).toMatch(/^(?!.*moon).*Moon/s);
  expect(readRawCopies(archive)).toHaveLength(2);
});

test("private fields are removed by their path, and never from content", async () => {
  const input = { account: "6602", creator: "bot", amount: 120 };
  const files = [{ file_name: "a.png", preview_url: "/api/PRIVATE/preview" }];
  const messages = [
    claude.createHumanMessage("Pay it", { files }),
    claude.createClaudeReply([...claude.createToolBlocks("pay", input)]),
  ];
  const archive = createTestArchive();
  await archive.import([claude.createClaudeChat(messages, { account: { uuid: "PRIVATE" } })]);
  expect(readRawCopies(archive)).toEqual([expect.stringContaining(JSON.stringify(input))]);
  expect(findFilesContaining(archive.directory, "PRIVATE")).toEqual([]);
});

test("chats of two sites with one id stay apart, and --site reads one of them", async () => {
  const archive = createTestArchive();
  await archive.import([
    march,
    claude.createClaudeChat([claude.createHumanMessage("hello"), claude.createClaudeReply("there")], {
      uuid: createUuid(0),
    }),
  ]);
  expect(Object.keys(readChatFiles(archive.directory))).toHaveLength(2);
  const createSnapshot = createTestArchive();
  await createSnapshot.importFile(archive.directory, ["--site", "claude"]);
  expect(readSingleChatFile(createSnapshot.directory).text).toMatch(/site: claude.*there/s);
});

test.each([
  ["an answer, and the chat goes on", 2, [1]],
  ["an answer in the middle", 6, [1]],
  ["a whole round", 6, [2, 3]],
  ["the first round", 6, [0, 1]],
])("when the site hides %s, the note keeps it in its place", async (_, initialCount, hidden) => {
  const texts = ["q1", "a1", "q2", "a2", "q3", "a3"];
  const createSnapshot = (count, hiddenIndexes, update_time) =>
    chatgpt.createChatGptChat(
      texts.slice(0, count).map((createText, index) =>
        (index % 2 ? chatgpt.createAssistantMessage : chatgpt.createUserMessage)(createText, {
          metadata: { is_visually_hidden_from_conversation: hiddenIndexes.includes(index) },
        }),
      ),
      { update_time },
    );
  const snapshots = [createSnapshot(initialCount, [], chatgpt.T0 + 10), createSnapshot(6, hidden, chatgpt.T0 + 20)];
  for (const order of [snapshots, snapshots.toReversed()]) {
    const archive = createTestArchive();
    for (const snapshot of order) await archive.import([snapshot]);
    expect(readSingleChatFile(archive.directory).text.match(/^[qa]\d$/gm)).toEqual(texts);
  }
});
