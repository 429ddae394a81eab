import { expect, test } from "vitest";
import { runCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistory,
  createMessage,
  T0,
  toMappingExport,
  toVersion3Export,
  wrapInEnvelope,
} from "../support/deepseek.ts";

const runShow = async (json, ...flags) =>
  (await runCli(["show", "--from", writeTempFile("chat.json", json), ...flags])).stdout;
const createChatWithReply = (fragments, extra) =>
  createHistory([createMessage(1, null, "USER", "q"), createMessage(2, 1, "ASSISTANT", fragments, extra)]);
const findMessageLabels = (text) => text.match(/\bm\d+\b/g);

const forked = [
  createMessage(1, null, "USER", "m1"),
  createMessage(2, 1, "ASSISTANT", "m2", { inserted_at: T0 - 5 }),
  createMessage(3, 1, "ASSISTANT", "m3"),
  createMessage(9, 3, "USER", "m9"),
  createMessage(10, 9, "ASSISTANT", "m10"),
];

test.each([
  ["the pointer", createHistory(forked.toReversed(), { current_message_id: 10 }), ["m1", "m3", "m9", "m10"]],
  ["a pointer to an older, shorter branch", createHistory(forked, { current_message_id: 2 }), ["m1", "m2"]],
  ["the newest leaf, with no pointer", createHistory(forked, { current_message_id: null }), ["m1", "m3", "m9", "m10"]],
  ["the numerically highest id of a mapping", toMappingExport(createHistory(forked)), ["m1", "m3", "m9", "m10"]],
  [
    "the pointer of a version 3 export",
    toVersion3Export(createHistory(forked, { current_message_id: 2 })),
    ["m1", "m2"],
  ],
  ["a second root", createHistory([...forked, createMessage(11, null, "USER", "m11")]), ["m11"]],
])("the current branch follows %s", async (_, json, expected) => {
  expect(findMessageLabels(await runShow(json))).toEqual(expected);
});

test("a cycle of parent links terminates, and the chat is reported as incomplete", async () => {
  const circle = createHistory([createMessage(1, 2, "USER", "m1"), createMessage(2, 1, "ASSISTANT", "m2")]);
  const result = await runCli(["show", "--from", writeTempFile("a.json", circle)]);
  expect([result.code, findMessageLabels(result.stdout)]).toEqual([5, ["m1", "m2"]]);
});

test("each citation leads to its own answer's source, by cite_index, and none is invented", async () => {
  const createFragments = (url) => [
    {
      type: "SEARCH",
      results: [
        { url: "https://uncited.example/", cite_index: null },
        { url, cite_index: 1 },
        { url: "javascript:x", cite_index: 2 },
      ],
    },
    { type: "RESPONSE", content: "Yes[citation:1][citation:2][citation:9], `a[citation:1]`" },
  ];
  const text = await runShow(
    createHistory(
      createBranch(["q", createFragments("https://a.example/x_(y)"), "q", createFragments("https://b.example/")]),
    ),
  );
  expect(text.match(/^Yes.*/gm)).toEqual([
    "Yes[(1)](https://a.example/x_%28y%29), `a[citation:1]`",
    "Yes[(1)](https://b.example/), `a[citation:1]`",
  ]);
});

test("a reference counts from 0 in its fragment's list, and only an opened page gives a link", async () => {
  const text = await runShow(
    createChatWithReply([
      { id: 3, type: "TOOL_SEARCH", queries: [{ query: "tides" }], results: [{ url: "https://list.example/" }] },
      { id: 4, type: "TOOL_OPEN", result: { url: "https://opened.example/" } },
      { id: 5, type: "TOOL_OPEN" },
      {
        id: 6,
        type: "RESPONSE",
        content: "A[reference:0] B[reference:1] C[reference:2] D[!reference:1] E[reference:7]",
        references: [{ id: 3 }, { id: 4 }, { id: 5 }],
      },
    ]),
  );
  expect(text).toContain("A B[(1)](https://opened.example/) C D E");
  expect(text).toContain("searched “tides”");
});

test("a time may be in seconds or milliseconds, as a number or as text", async () => {
  const times = [T0, T0 * 1000, String(T0), "2026-09-21T22:13:20.000000+08:00"];
  const chat = createHistory(
    times.map((time, n) => createMessage(n + 1, n || null, "USER", "q", { inserted_at: time })),
  );
  expect((await runShow(chat)).match(/2026-09-21 14:13 \+00:00/g)).toHaveLength(4);
});

test("citation markers in a user's message are kept", async () => {
  expect(await runShow(createHistory(createBranch(["what is [citation:1]?", "a"])))).toContain("what is [citation:1]?");
});

test("every fragment type of every generation is known", async () => {
  const fragments = [
    { type: "TOOL_SEARCH", queries: ["a query"], results: [] },
    { type: "TOOL_OPEN", url: "https://example.com/", title: null },
    { type: "TOOL_FIND", status: "NO_RESULT", pattern: "a pattern" },
    { type: "READ_LINK", results: [{ signature: "opaque" }] },
    { type: "TOOL_IMAGE_SEARCH", results: [{ source_page_url: "https://example.com/cat" }] },
    { type: "PARTIAL_FILE_READ", ratio: 42 },
    { type: "RESPONSE", content: "the answer" },
    { type: "TIP", content: "a tip" },
    { type: "CONTENT_RISK", content: "a banner" },
  ];
  const text = await runShow(toVersion3Export(createChatWithReply(fragments)));
  expect(text).toMatch(/a query.*a pattern.*42%.*the answer.*a tip.*a banner/s);
  expect(text).not.toMatch(/unknown|Unfinished|opaque/);
});

test.each([
  ["INCOMPLETE", [{ type: "THINK", content: "hmm" }], /Assistant.*stopped or cut off/s],
  ["WIP", [], /still being written/],
  ["CONTENT_FILTER", [{ type: "TEMPLATE_RESPONSE", content: "Sorry" }], /Notice:\*\* Sorry.*content filter/s],
  ["FINISHED", [{ type: "TEMPLATE_RESPONSE", content: "Busy" }], /Busy.*it failed/s],
  ["TIMEOUT", "part", /part.*it failed/s],
  ["CONTEXT_LENGTH_EXCEEDED", [], /it failed/],
  ["SOMETHING_NEW", "part", /part.*Unfinished/s],
])("a reply with status %s is marked", async (status, fragments, mark) => {
  expect(await runShow(wrapInEnvelope(createChatWithReply(fragments, { status })))).toMatch(mark);
});

test("an upload is named, whether the message or a fragment holds it", async () => {
  const createFiles = (name) => [{ file_name: name, file_size: 4676 }];
  const chat = createHistory([
    createMessage(1, null, "USER", [{ type: "FILE", files: createFiles("new.pdf") }], { files: createFiles("old.md") }),
  ]);
  expect(await runShow(chat)).toMatch(/old\.md \(4\.7 KB\).*new\.pdf/s);
});

test("in a mapping, a message with no fragments takes the role opposite to its parent's", async () => {
  expect((await runShow(toMappingExport(createHistory(createBranch(["q", [], "q2", "a"]))))).match(/^## .*/gm)).toEqual(
    ["## Round 1: User", "## Assistant", "## Round 2: User", "## Assistant"],
  );
});

test("the site's fixed refusal is a filtered reply, not an answer", async () => {
  const text = await runShow(createChatWithReply("你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。"));
  expect(text).toMatch(/Notice:.*无法回答.*withheld/s);
});
