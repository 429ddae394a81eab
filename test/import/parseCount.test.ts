import { afterEach, expect, test, vi } from "vitest";
import { exportChats } from "../../src/operations/export/exportChats.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { FileSource } from "../../src/sources/fileSource.ts";
import { createTempDirectory, writeTempFile } from "../support/cli.ts";
import { createBranch, createHistory, createUuid, toMappingExport, wrapInEnvelope } from "../support/deepseek.ts";
import { createDirectoryWith, createZip } from "../support/files.ts";
import { toMarkdown, toMessageList } from "../support/transcripts.ts";

const MARKER = "marker-in-each-chat";
const TEXTS = ["Why knead?", MARKER];
const createChat = (index) => createHistory(createBranch(TEXTS), { id: createUuid(index) });
const createExport = () => [0, 1, 2].map(createChat).map(toMappingExport);

function createLiveSource() {
  const json = createChat(0);
  return {
    kind: "live",
    site: "deepseek",
    fetchAccount: async () => ({ id: "me", label: "me" }),
    download: async () => ({ json, snapshot: parseSnapshot(json) }),
  };
}

afterEach(() => vi.restoreAllMocks());

// `parseCount` is the number of chats whose JSON text is an input. dsweb never parses JSON that it has serialized itself.
test.each([
  {
    route: "an export filtered by site",
    createSource: () => new FileSource(writeTempFile("a.json", createExport()), "deepseek"),
    writtenCount: 3,
    parseCount: 3,
  },
  {
    route: "one chat of a zip",
    createSource: async () =>
      new FileSource(writeTempFile("a.zip", await createZip({ "conversations.json": createExport() }))),
    chats: [createUuid(1)],
    parseCount: 3,
  },
  {
    route: "a saved response in a directory",
    createSource: () => new FileSource(createDirectoryWith({ "a.json": wrapInEnvelope(createChat(0)) })),
    parseCount: 1,
  },
  {
    route: "a message list",
    createSource: () => new FileSource(writeTempFile("a.json", { messages: toMessageList(TEXTS) })),
    parseCount: 1,
  },
  {
    route: "a transcript",
    createSource: () => new FileSource(writeTempFile("a.md", toMarkdown(TEXTS))),
    parseCount: 0,
  },
  {
    route: "a saved page",
    createSource: () => {
      const body = `<div class="ds-message"><div class="ds-markdown">${MARKER}</div></div>`;
      return new FileSource(
        writeTempFile("a.html", `<html><title>Bread - DeepSeek</title><body>${body}</body></html>`),
      );
    },
    parseCount: 0,
  },
  { route: "a live read", createSource: createLiveSource, chats: [createUuid(0)], parseCount: 0 },
])("importing $route parses $parseCount chats", async ({ createSource, chats, writtenCount = 1, parseCount }) => {
  const source = await createSource();
  const context = { source, sources: { isLive: source.kind === "live" }, reporter: { info() {}, incomplete() {} } };
  const request = { directory: createTempDirectory(), chats, period: {}, options: {}, onProgress() {} };
  const spy = vi.spyOn(JSON, "parse");
  const { result, stoppedBy } = await exportChats(context, request);
  expect([stoppedBy, result.written]).toEqual([undefined, writtenCount]);
  expect(spy.mock.calls.filter(([text]) => text.includes(MARKER)).length).toBe(parseCount);
});
