import { expect, test } from "vitest";
import { createTestArchive } from "../support/archive.ts";
import { createClaudeChat, createClaudeReply, createHumanMessage } from "../support/claude.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import { createZip, findFilesContaining, readSingleChatFile } from "../support/files.ts";

const createChat = (n) =>
  createClaudeChat([createHumanMessage(`question ${n}`), createClaudeReply(`answer ${n}`)], { uuid: `c-${n}` });
const MANIFEST = {
  total_files: 3,
  data_files: ["conversations-000", "conversations-001", "light_metadata-000"].map((name) => ({
    category: name.split("-")[0],
    filename: `${name}.zip`,
    export_url: "https://claude.ai/export/PRIVATE",
  })),
};

/** Creates a directory with the manifest and `files`. */
async function createDownloadDirectory(files) {
  const directory = createTempDirectory();
  for (const [name, chats] of Object.entries(files)) {
    writeTempFile(name, name.endsWith(".zip") ? await createZip({ "conversations.json": chats }) : chats, directory);
  }
  return { directory, manifest: writeTempFile("manifest-1234.json", MANIFEST, directory) };
}

const runList = (path) => runCli(["list", "--json", "--verbose", "--from", path]);
const getChatIds = (run) => run.json().map(({ id }) => id);

test("a manifest, or its directory, resolves to the sibling conversation zips", async () => {
  const { directory, manifest } = await createDownloadDirectory({
    "conversations-000.zip": [createChat(1)],
    "conversations-001.zip": [createChat(2)],
    "light_metadata-000.zip": [createChat(9)],
  });
  for (const run of [await runList(manifest), await runList(directory)])
    expect([run.code, getChatIds(run)]).toEqual([0, ["c-1", "c-2"]]);
});

test("zips that were unpacked beside the manifest count as present", async () => {
  const { directory } = await createDownloadDirectory({
    "conversations-000/conversations.json": [createChat(1)],
    "conversations-001/conversations.json": [createChat(2)],
  });
  const run = await runList(directory);
  expect([run.code, getChatIds(run)]).toEqual([0, ["c-1", "c-2"]]);
});

test("a missing zip is named and makes the list partial, and no link is printed", async () => {
  const { manifest } = await createDownloadDirectory({ "conversations-000.zip": [createChat(1)] });
  const run = await runList(manifest);
  expect([run.code, getChatIds(run), run.stderr]).toEqual([
    5,
    ["c-1"],
    expect.stringContaining("conversations-001.zip"),
  ]);
  expect(run.stderr).not.toContain("PRIVATE");
});

test("a manifest alone says what to download", async () => {
  const { code, stderr } = await runList((await createDownloadDirectory({})).manifest);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/conversations-000\.zip.*\n.*Download/s)]);
  expect(stderr).not.toContain("PRIVATE");
});

test("an older zip is archived with no account data, and a newer export then separates its branches", async () => {
  const forked = createClaudeChat([
    createHumanMessage("Which?"),
    createClaudeReply("use MySQL"),
    createClaudeReply("use SQLite", { parent: "m1" }),
  ]);
  const old = {
    ...forked,
    chat_messages: forked.chat_messages.map(({ parent_message_uuid: _parent, ...rest }) => rest),
  };
  const archive = createTestArchive();
  const others = { "users.json": [{ uuid: "account-1" }], "projects.json": [], "design_chats/a.json": createChat(9) };
  expect((await archive.import(await createZip({ "conversations.json": [old], ...others }))).code).toBe(0);
  expect(readSingleChatFile(archive.directory).text).toMatch(/MySQL.*SQLite/s);
  expect(findFilesContaining(archive.directory, "account-1")).toEqual([]);
  await archive.import([forked]);
  expect(readSingleChatFile(archive.directory).text.match(/MySQL|version 2 of 2|SQLite/g)).toEqual([
    "version 2 of 2",
    "SQLite",
  ]);
});
