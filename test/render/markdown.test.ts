import fc from "fast-check";
import { expect, test } from "vitest";
import { createVerbatimMsg } from "../../src/i18n/msg.ts";
import { getRounds } from "../../src/model/branches.ts";
import { renderMarkdown, renderTranscript } from "../../src/render/markdown.ts";
import { createChat } from "../support/chats.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";
import { BLOCK_TOKENS, generateMarkdown, INLINE_TOKENS, parseReferenceNodes, SEEDED } from "../support/markdown.ts";

const renderChat = (chat, options) =>
  renderMarkdown(chat, { thinking: true, branches: false, files: {}, ...options }).join("\n\n");
const getSpeakerHeadings = (nodes) =>
  nodes
    .filter(({ type, level }) => type === "heading" && level === 2)
    .map(({ parent, firstChild }) => `${parent.type} ${firstChild?.literal}`);
const SPEAKERS = ["Round 1: User", "Assistant", "Round 2: User"].map((speaker) => `document ${speaker}`);

test("reasoning keeps its order, is set apart and can be left out; a stopped reply is marked", () => {
  const parts = [
    { type: "thinking", text: "first\n\nthought", seconds: 0.2 },
    { type: "search", queries: ["tides"], pages: [{ url: "https://a.example/(x)", title: "A [b]" }] },
    { type: "thinking", text: "second" },
    { type: "text", text: "answer" },
  ];
  const chat = createChat(["q", parts, "q", { status: "unfinished", parts: [{ type: "thinking", text: "third" }] }]);
  expect(renderChat(chat)).toMatch(
    /Reasoning \(1 s\).*> first\n> \n> thought.*Searched “tides”.*> second\n\n<\/details>\n\nanswer.*> third/s,
  );
  expect(renderChat(chat)).toContain("> - [A \\[b\\]](https://a.example/%28x%29)");
  expect(renderChat(chat, { thinking: false })).not.toMatch(/first|second|third|Reasoning/);
  expect(renderChat(chat, { thinking: false })).toMatch(/## Assistant\n\n> \*\*Unfinished reply.*\n$/);
});

test("sources carry their citations' numbers, and a regenerated answer names its question and its versions", () => {
  const pages = ["a", "b"].map((name) => ({ url: `https://${name}.example/`, title: name }));
  const chat = createChat(["Why *tides*?", "old", "later", "done"]);
  const parts = [
    { type: "search", queries: [], pages },
    { type: "text", text: "The moon.[(7)](https://b.example/)" },
  ];
  chat.messages.push({ ...chat.messages[1], id: "5", parts });
  const text = renderChat({ ...chat, currentId: "4" }, { branches: true });
  expect(text).toContain("# Other version 1, from round 1\n\n*In answer to: “Why \\*tides\\*?”*\n\n## Assistant");
  expect(text).toContain("###### Message-2\n\n*See [version 2](#message-5).*\n\nold");
  expect(text).toContain("###### Message-5\n\n*See [version 1](#message-2).*");
  expect(renderChat({ ...chat, currentId: "4" })).not.toContain("Message-");
  expect(text).toContain("> - [a](https://a.example/)\n> - (7) [b](https://b.example/)");
});

test("a transcript has none of the escapes that a viewer needs", () => {
  const texts = ["# a\n  __b__ <c>", "$5 and $6, **注意：**面团, \\(x\\), #include"];
  const chat = createChat(texts);
  for (const text of texts) expect(renderTranscript(chat, getRounds(chat), true)).toContain(text);
});

test("no part of any type can break or forge the Markdown file's structure, or leave live HTML", () => {
  const text = generateMarkdown([...BLOCK_TOKENS, ...INLINE_TOKENS, "## Assistant"]);
  const part = fc.oneof(
    fc.record({ type: fc.constantFrom("text", "thinking", "notice"), text }),
    fc.record({
      type: fc.constantFrom("document", "attachment", "unknown"),
      name: text,
      text,
      language: fc.constantFrom(undefined, "js`\n"),
    }),
    fc.record({ type: fc.constant("tool"), name: text, input: text, output: text }),
    fc.record({
      type: fc.constant("search"),
      queries: fc.tuple(text),
      pages: fc.tuple(fc.record({ url: text.chain((url) => fc.constantFrom(url, `http://a${url}`)), title: text })),
    }),
  );
  fc.assert(
    fc.property(text, fc.array(part, { maxLength: 3 }), (input, parts) => {
      const nodes = parseReferenceNodes(
        renderChat(createChat([input, parts, "last"], { title: input, gaps: [createVerbatimMsg(input)] })),
      );
      expect(getSpeakerHeadings(nodes)).toEqual(SPEAKERS);
      const live = nodes.filter(({ type }) => /html|image/.test(type));
      for (const { literal, parent } of live) {
        expect(`${parent.type} ${literal}`).toMatch(
          /^document (<details>\n<summary>[\w :]+<\/summary>|<\/details>|<!-- -->)$/,
        );
      }
      expect(live.filter(({ literal }) => literal === "</details>").length).toBe(
        live.filter(({ literal }) => literal.includes("summary")).length,
      );
    }),
    SEEDED,
  );
});

test("a message cannot forge a speaker in a transcript, or leave a fence open over the next", () => {
  const text = generateMarkdown(["a", "`", "```", "~~~", " ", "## Assistant", "## Round 9: User"]);
  fc.assert(
    fc.property(text, text, (question, answer) => {
      const chat = createChat([question, answer, "last"]);
      const headings = getSpeakerHeadings(parseReferenceNodes(renderTranscript(chat, getRounds(chat), true)));
      expect(headings.filter((heading) => /^\w+ (Round \d+|Assistant\b)/.test(heading))).toEqual(SPEAKERS);
    }),
    SEEDED,
  );
});

test("a citation after an exclamation mark is a link, also when a dropped one is between", async () => {
  const fragments = [
    { type: "SEARCH", results: [{ url: "https://a.example/", cite_index: 1 }] },
    { type: "RESPONSE", content: "Yes![citation:1] No![citation:9][citation:1]" },
  ];
  const { stdout } = await runCli([
    "show",
    "--from",
    writeTempFile("chat.json", createSavedResponse(["q", fragments])),
  ]);
  expect(
    parseReferenceNodes(stdout)
      .filter(({ destination }) => destination)
      .map(({ type }) => type),
  ).toEqual(["link", "link"]);
});
