import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import {
  createAssistantMessage,
  createChatGptChat,
  createThoughts,
  createToolCall,
  createToolResult,
  createUserMessage,
  T0,
  toSlimExport,
} from "../support/chatgpt.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createZip, findFilesContaining, readChatFiles, readSingleChatFile } from "../support/files.ts";

const createChat = (n) =>
  createChatGptChat([createUserMessage(`question ${n}`), createAssistantMessage(`answer ${n}`)], {
    id: `c-${n}`,
    title: `Chat ${n}`,
  });
const SHARDS = {
  "conversations-000.json": [createChat(1), createChat(2)],
  "conversations-001.json": [createChat(3)],
  "export_manifest.json": { files: [] },
  "user.json": { email: "PRIVATE" },
  "chat.html": "<html>PRIVATE</html>",
};

async function listChats(files) {
  const run = await runCli(["list", "--json", "--from", writeTempFile("export.zip", await createZip(files))]);
  return [run.code, run.json().map(({ id }) => id)];
}

test("a sharded export is read completely", async () => {
  expect(await listChats(SHARDS)).toEqual([0, ["c-1", "c-2", "c-3"]]);
});

test("the Privacy Portal's zip of zips is read, and its other files are not opened", async () => {
  const decoy = [createChat(9)];
  const portal = {
    "report.html": "<html></html>",
    "User Profile/profile.json": decoy,
    "Financial/payments.json": decoy,
    "User Online Activity/Conversations_ab12-chatgpt-0001.zip": await createZip(SHARDS),
    "User Online Activity/Files_ab12-files-0001.zip": await createZip({ "conversations.json": decoy }),
  };
  expect(await listChats(portal)).toEqual([0, ["c-1", "c-2", "c-3"]]);
});

test("a record with no mapping is skipped with the reason, and the rest are written", async () => {
  const archive = createTestArchive();
  const run = await archive.import([toSlimExport(createChat(1)), { id: "empty", title: "Empty", create_time: T0 }]);
  expect(run.json()).toMatchObject({
    written: 1,
    failed: [{ id: "empty", reason: expect.stringContaining("no mapping") }],
  });
  expect([run.code, readSingleChatFile(archive.directory).text]).toEqual([5, expect.stringContaining("answer 1")]);
});

test("images are copied under a name that a viewer shows, and custom instructions are not archived", async () => {
  const createImagePart = (pointer) => ({ content_type: "image_asset_pointer", asset_pointer: pointer });
  const drawn = createChatGptChat([
    createUserMessage({ content_type: "user_editable_context", user_profile: "PRIVATE", user_instructions: "PRIVATE" }),
    createUserMessage([createImagePart("file-service://file-Up1"), "Redraw"], {
      metadata: { attachments: [{ id: "file-Up1", name: "猫.jpg" }] },
    }),
    createToolResult("x1.y2", [createImagePart("sediment://file_00ab")]),
  ]);
  const archive = createTestArchive();
  const files = { "conversations.json": [drawn], "file-Up1-cat.jpg": "uploaded", "file_00ab.dat": "generated" };
  expect((await archive.import(await createZip(files))).code).toBe(0);
  const shown = [...readSingleChatFile(archive.directory).text.matchAll(/!\[.*?\]\((.*?)\)/g)].map(([, path]) =>
    decodeURIComponent(path),
  );
  expect(shown.map((path) => readFileSync(join(archive.directory, path), "utf8"))).toEqual(["uploaded", "generated"]);
  expect(findFilesContaining(archive.directory, "PRIVATE")).toEqual([]);
});

test("a later slim export adds its new round and keeps the code output, in either order of import", async () => {
  const output = createToolResult("python", { content_type: "execution_output", text: "OUTPUT" });
  const first = [createUserMessage("Sum"), createToolCall("python", "1+1"), output, createAssistantMessage("It is 2.")];
  const full = createChatGptChat(first);
  const later = toSlimExport(
    createChatGptChat([...first, createUserMessage("Thanks"), createAssistantMessage("Welcome.")], {
      update_time: T0 + 99_000,
    }),
  );
  for (const chatExports of [
    [full, later],
    [later, full],
  ]) {
    const archive = createTestArchive();
    for (const chatExport of chatExports) await archive.import([chatExport]);
    const [note, ...others] = Object.values(readChatFiles(archive.directory));
    expect(note.match(/OUTPUT|It is 2|Welcome|version \d/g)).toEqual(["OUTPUT", "It is 2", "Welcome"]);
    expect(others).toEqual([]);
  }
});

describe("files that a slim export lists only in library_files.json", () => {
  const createImageResult = (id) =>
    createToolResult("x1.y2", [{ content_type: "image_asset_pointer", asset_pointer: `sediment://${id}` }]);
  const full = createChatGptChat([
    createUserMessage("Draw a cat"),
    createImageResult("file_cat"),
    createUserMessage("Now a dog"),
    createImageResult("file_dog"),
    createAssistantMessage("Here it is."),
    createUserMessage("And a report"),
    createAssistantMessage("Written."),
    createUserMessage("And two birds"),
    createThoughts("Plan", "Wings first."),
    createImageResult("file_b1"),
    createImageResult("file_b2"),
    createUserMessage("Last, a fish"),
    createImageResult("file_fish"),
  ]);
  const createLibraryRow = (name, node, more = { image_gen_generation_id: "g" }) => ({
    file_id: `file_${name}`,
    file_name: `${name}.png`,
    origination_thread_id: "c-1",
    origination_message_id: `n${node}`,
    created_at: new Date((T0 + node - 1) * 1000).toISOString(),
    uploading_account_user_id: "PRIVATE",
    ...more,
  });
  const library = [
    createLibraryRow("fish", 13),
    createLibraryRow("b2", 11),
    createLibraryRow("b1", 10),
    createLibraryRow("cat", 2),
    createLibraryRow("dog", 4),
    createLibraryRow("report", 7, { library_artifact_type: "report", file_name: "report.docx", created_at: null }),
    createLibraryRow("upload", 1, {}),
    createLibraryRow("other", 2, { image_gen_generation_id: "g", origination_thread_id: "c-9" }),
    "junk",
  ];
  const assets = Object.fromEntries(["cat", "dog", "report", "b1", "b2"].map((name) => [`file_${name}.dat`, name]));
  const createExport = (chats, more) =>
    createZip({ "conversations.json": JSON.stringify(chats, null, 1), ...assets, ...more });
  const createExportWithLibrary = (chats) => createExport(chats, { "library_files.json": library });
  const readOutline = ({ directory }) =>
    [
      ...readSingleChatFile(directory).text.matchAll(
        /^## (\w+)|\]\((attachments.*?)\)|not included|Unfinished|version \d/gm,
      ),
    ]
      .map(([all, speaker, path]) =>
        path ? readFileSync(join(directory, decodeURIComponent(path)), "utf8") : (speaker ?? all),
      )
      .join(" ");
  const WHOLE =
    "Round Assistant cat Round Assistant dog Round Assistant report Round Assistant b1 b2 Round Assistant not included";

  test("are attached to the replies that generated them, also in an archive that had the chat without them", async () => {
    const [fresh, older] = [createTestArchive(), createTestArchive()];
    await older.import([toSlimExport(full)]);
    for (const archive of [fresh, older]) {
      expect((await archive.import(await createExportWithLibrary([toSlimExport(full)]))).code).toBe(0);
      expect(readOutline(archive)).toBe(WHOLE);
      expect(findFilesContaining(archive.directory, "PRIVATE")).toEqual([]);
    }
    expect((await fresh.import(await createExportWithLibrary([toSlimExport(full)]))).json().written).toBe(0);
    expect((await runCli(["show", "--from", fresh.directory])).stdout).toContain("cat.png");
  });

  test("are shown once where a full export has them too, in either order of import", async () => {
    const chatExports = [await createExportWithLibrary([full]), await createExportWithLibrary([toSlimExport(full)])];
    for (const imports of [chatExports.slice(0, 1), chatExports, chatExports.toReversed()]) {
      const archive = createTestArchive();
      for (const chatExport of imports) await archive.import(chatExport);
      expect(readOutline(archive)).toBe(WHOLE);
    }
  });

  test("stay when a later export no longer lists them", async () => {
    const archive = createTestArchive();
    await archive.import(await createExportWithLibrary([toSlimExport(full)]));
    await archive.import([{ ...toSlimExport(full), update_time: T0 + 99_000 }]);
    expect(readOutline(archive)).toBe(WHOLE);
  });

  test.each([
    [
      "a regenerated reply",
      [
        createUserMessage("Draw"),
        createImageResult("file_cat"),
        createAssistantMessage("One."),
        { ...createImageResult("file_dog"), parent: "n1" },
        createAssistantMessage("Two."),
      ],
      [createLibraryRow("cat", 2), createLibraryRow("dog", 4)],
      "Round Assistant version 2 cat dog",
    ],
    [
      "a refusal that was regenerated as an image",
      [
        createUserMessage("Draw"),
        createAssistantMessage("No."),
        { ...createImageResult("file_cat"), parent: "n1" },
        createUserMessage("Thanks"),
        createAssistantMessage("Welcome."),
      ],
      [createLibraryRow("cat", 3)],
      "Round Assistant version 2 cat Round Assistant",
    ],
    [
      "a later message with no time",
      [
        createUserMessage("Draw"),
        createImageResult("file_cat"),
        createUserMessage("Thanks", { create_time: null }),
        createAssistantMessage("Welcome."),
      ],
      [createLibraryRow("cat", 2)],
      "Round Assistant cat Round Assistant",
    ],
    [
      "a file with no time",
      [
        createUserMessage("Draw"),
        createImageResult("file_cat"),
        createUserMessage("Thanks"),
        createAssistantMessage("Welcome."),
      ],
      [{ ...createLibraryRow("cat", 2), created_at: null }],
      "Round Assistant cat Round Assistant",
    ],
  ])("are seen in their round despite %s", async (_, messages, rows, expected) => {
    const archive = createTestArchive();
    await archive.import(
      await createExport([toSlimExport(createChatGptChat(messages))], { "library_files.json": rows }),
    );
    expect(readOutline(archive)).toBe(expected);
  });

  test("keep the versions that a full export gave them", async () => {
    const twice = createChatGptChat([
      createUserMessage("Draw"),
      createImageResult("file_cat"),
      { ...createImageResult("file_dog"), parent: "n1" },
    ]);
    const archive = createTestArchive();
    await archive.import([twice]);
    await archive.import(
      await createExport([toSlimExport(twice)], {
        "library_files.json": [createLibraryRow("cat", 2), createLibraryRow("dog", 3)],
      }),
    );
    expect(readOutline(archive)).toBe("Round Assistant version 2 dog");
  });

  test("stay before a question that only a later slim export has", async () => {
    const twice = [
      createUserMessage("Draw"),
      createImageResult("file_cat"),
      { ...createImageResult("file_dog"), parent: "n1" },
    ];
    const later = [...twice, createUserMessage("Thanks", { parent: "n2" }), createAssistantMessage("Welcome.")];
    const archive = createTestArchive();
    await archive.import(await createExport([createChatGptChat(twice, { current_node: "n2" })]));
    await archive.import([toSlimExport(createChatGptChat(later, { update_time: T0 + 99_000 }))]);
    expect(readOutline(archive)).toBe("Round Assistant version 1 cat Round Assistant");
  });

  test("are reported as missing when the library is damaged", async () => {
    const run = await createTestArchive().import(
      await createExport([toSlimExport(full)], { "library_files.json": '[{"file_id' }),
    );
    expect([run.code, run.json().written]).toEqual([5, 1]);
    expect(run.stderr).toContain("library_files.json: The file is not valid JSON");
  });
});

test("group chats are read, and those of an unknown shape are named", async () => {
  const messages = [
    { id: "a", role: "user", text: "Where to?", attachments: [] },
    { id: "b", role: "assistant", text: "The coast.", attachments: [] },
  ];
  const group = { id: "group-1", name: "Outing", assistant_name: "ChatGPT", members: [], messages };
  const from = writeTempFile("export.zip", await createZip({ ...SHARDS, "group_chats.json": { chats: [group] } }));
  expect((await runCli(["show", "outing", "--from", from])).stdout).toMatch(/User.*Where to\?.*Assistant.*The coast/s);
  expect(await listChats({ ...SHARDS, "group_chats.json": { chats: [] } })).toEqual([0, ["c-1", "c-2", "c-3"]]);
  expect((await listChats({ ...SHARDS, "group_chats.json": { rooms: [{ lines: ["hi"] }] } }))[0]).toBe(5);
});

test("chat.html points to conversations.json, unless that is in the same directory", async () => {
  const viewer = `<html><head><title>ChatGPT Data Export</title><script>var jsonData = ${JSON.stringify([createChat(1)])}`;
  expect(await runCli(["list", "--from", writeTempFile("chat.html", viewer)])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("conversations.json"),
  });
  expect((await listChats({ ...SHARDS, "chat.html": viewer }))[0]).toBe(0);
});
