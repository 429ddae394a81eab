import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { createAssistantMessage, createChatGptChat, createMarker, createUserMessage } from "../support/chatgpt.ts";

const SEEDED = { seed: 6, numRuns: 500 };
const createPage = (name) => ({ title: name, url: `https://${name}.example/` });
const formatCitation = (number, name) => `[(${number})](https://${name}.example/)`;
const CITE = createMarker("cite", "turn0search1");

const readText = (text, metadata = {}) =>
  getMessageText(
    parseSnapshot(createChatGptChat([createUserMessage("Go"), createAssistantMessage(text, { metadata })])).chat
      .messages[1],
  );
const readWithReference = (text, reference) =>
  readText(text, { content_references: [{ matched_text: text, ...reference }] });
const createSearchResults = (name) => [
  { entries: [{ ...createPage(name), ref_id: { turn_index: 0, ref_type: "search", ref_index: 1 } }] },
];

describe("markers", () => {
  test.each([
    [
      CITE,
      { type: "grouped_webpages", items: [{ ...createPage("a"), supporting_websites: [createPage("b")] }] },
      formatCitation(1, "a") + formatCitation(2, "b"),
    ],
    [CITE, { type: "grouped_webpages", items: [], fallback_items: [createPage("a")] }, formatCitation(1, "a")],
    [CITE, { type: "webpage", ...createPage("a") }, formatCitation(1, "a")],
    [CITE, { type: "webpage", url: "javascript:alert(1)" }, ""],
    [CITE, { alt: "([A](https://a.example/))" }, "([A](https://a.example/))"],
    [CITE, { type: "hidden" }, ""],
    [createMarker("filecite", "turn0file0"), { type: "file", name: "spec.pdf", alt: null }, "(spec.pdf)"],
    [createMarker("entity", '["city","Lisbon","capital"]'), {}, "Lisbon"],
    [createMarker("product_entity", '["turn0product1","Kettle"]'), {}, "Kettle"],
    [createMarker("products", '{"selections":[["turn0product1","Kettle"]]}'), {}, "- Kettle\n"],
    [
      createMarker("navlist", "More", "turn0news1"),
      { items: [createPage("a")] },
      "More\n\n- [a](https://a.example/)\n",
    ],
    [createMarker("image_group", '{"query":["sea"]}'), { type: "image_group" }, ""],
    [createMarker("url", "Docs", "https://a.example/"), {}, "[Docs](https://a.example/)"],
    [createMarker("genui", '{"math_block_widget":{"content":"x^2"}}'), {}, "\\[x^2\\]"],
    [createMarker("genui", '{"clock":{}}'), {}, "*(widget not shown)*"],
    [createMarker("forecast", "turn0forecast0"), {}, "*(forecast widget not shown)*"],
    ["\ue203A cited passage.\ue204", {}, "A cited passage."],
    ["Cut off\ue200cite\ue202turn0se", {}, "Cut off"],
    ["An icon \uf8ff stays", {}, "An icon \uf8ff stays"],
  ])("%j with %j reads %j", (text, reference, expected) => {
    expect(readWithReference(text, reference)).toBe(expected);
  });

  test("each answer's citation leads to its own source, and one with no source is dropped", () => {
    const createAnswer = (metadata) => createAssistantMessage(`Tides turn.${CITE}`, { metadata });
    const steps = [
      { search_result_groups: createSearchResults("a") },
      { search_result_groups: createSearchResults("b") },
      {},
    ];
    const { messages } = parseSnapshot(
      createChatGptChat(steps.flatMap((metadata) => [createUserMessage("Go"), createAnswer(metadata)])),
    ).chat;
    expect([1, 3, 5].map((n) => getMessageText(messages[n]))).toEqual(
      [formatCitation(1, "a"), formatCitation(1, "b"), ""].map((end) => `Tides turn.${end}`),
    );
  });

  test("a source list keeps the spaces, and adds the sources that no marker cites", () => {
    const references = [
      { matched_text: CITE, type: "webpage", ...createPage("a") },
      { matched_text: " ", type: "sources_footnote", sources: [createPage("a"), createPage("b")] },
      { matched_text: " ", type: "hidden", start_idx: 1 },
    ];
    expect(readText(`a b c!${CITE}`, { content_references: references })).toBe(
      `a b c! ${formatCitation(1, "a")}\n\n${formatCitation(2, "b")}`,
    );
  });

  test("hidden text is removed at its offset, counted in code points", () => {
    expect(readText("😀 x y x", { content_references: [{ type: "hidden", matched_text: "x", start_idx: 6 }] })).toBe(
      "😀 x y ",
    );
  });

  test("old brackets find their sources after an emoji, and Chinese brackets stay", () => {
    const citations = [{ start_ix: 16, metadata: createPage("b") }];
    expect(readText("😀【注意】a【1†source】【2†source】", { citations })).toBe(`😀【注意】a${formatCitation(1, "b")}`);
  });
});

describe("components", () => {
  test("a writing block keeps its body and subject, and other directives stay", () => {
    const text = 'Here:\n:::writing{variant="email" id="1" subject="Rent"}\nDear Sam\n:::note\nPay\n:::\n:::\nDone';
    expect(readText(text)).toBe("Here:\n\n**Subject:** Rent\n\nDear Sam\n:::note\nPay\n:::\n\nDone");
  });

  test("tags become links and text", () => {
    const text = '<Entity value="Lisbon"/> <Link url="https://b.example/" title="B"/><Cite refs={["turn0search1"]}/>';
    expect(readText(text, { search_result_groups: createSearchResults("a") })).toBe(
      `Lisbon [B](https://b.example/)${formatCitation(1, "a")}`,
    );
  });

  test("a layout container is replaced by its content, and a tag in a sentence stays", () => {
    const frame = '<box gap={2}>\n  <row>\n    <text size="sm">One</text>\n\n    **Two**\n  </row>\n</box>';
    const code = '<CodeBlock language="js">\nlet a;\n</CodeBlock>';
    expect(readText(`Use <title>x</title>.\n\n${frame}\n\n${code}`)).toBe(
      "Use <title>x</title>.\n\nOne\n\n**Two**\n\n```js\nlet a;\n```",
    );
  });
});

describe("any text", () => {
  const pieces = [
    ...'\ue200\ue201\ue202\ue203\ue204【†】\n "[]{}<>1',
    "cite",
    "entity",
    "genui",
    "url",
    "navlist",
    "products",
  ];
  const tags = [":::writing{}\n", ":::\n", "<box>", "\n</box>", "<Cite refs={[]}/>", "<CodeBlock>\n", "</CodeBlock>"];
  const generateConcatenation = (items) =>
    fc.array(fc.constantFrom(...items), { maxLength: 40 }).map((chosen) => chosen.join(""));

  test("no fragment of a marker is left in prose", () => {
    const prose = generateConcatenation(pieces.filter((piece) => piece !== " "));
    fc.assert(
      fc.property(prose, (text) => !/[\ue200-\ue204]/.test(readText(`a${CITE}${text}`))),
      SEEDED,
    );
  });

  test("code is unchanged byte for byte, except for the delimiters of a cited passage", () => {
    const isKept = (code) =>
      readText(`a${CITE}\n\n~~~\n${code}\n~~~`) === `a\n\n~~~\n${code.replace(/[\ue203\ue204]/g, "")}\n~~~`;
    fc.assert(fc.property(generateConcatenation([...pieces, ...tags]), isKept), SEEDED);
  });

  test("all text between markers is kept", () => {
    const words = fc.array(fc.stringMatching(/^[a-z潮😀]{1,8}$/u), { minLength: 1 });
    fc.assert(
      fc.property(words, (list) => readText(list.join(CITE)) === list.join("")),
      SEEDED,
    );
  });

  test("metadata of any shape causes no exception", () => {
    const keys = ["type", "alt", "items", "url", "title", "name", "products", "sources", "start_idx", "metadata"];
    const record = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }));
    const isRead = (text, fields) => {
      const metadata = { content_references: [{ ...fields, matched_text: text }], citations: [fields] };
      return readText(`start ${text}`, metadata).startsWith("start");
    };
    fc.assert(fc.property(generateConcatenation([...pieces, ...tags]), record, isRead), SEEDED);
  });
});

test.each([
  ["after the closing fence", `\ue203\`\`\`sh\nls\n\`\`\`\ue204\n\nIt lists.${CITE}`, "\n\nIt lists."],
  ["with a citation on that line", `\`\`\`sh\nls\n\`\`\`\ue204 ${CITE}`, "\n"],
])("a passage mark %s does not make code of the rest", (_, text, between) => {
  const references = [{ matched_text: CITE, type: "grouped_webpages", items: [createPage("a")] }];
  expect(readText(text, { content_references: references })).toBe(
    `\`\`\`sh\nls\n\`\`\`${between}${formatCitation(1, "a")}`,
  );
});
