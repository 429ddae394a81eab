import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatEnglish } from "../../src/i18n/english.ts";
import { NO_MESSAGE_IDS } from "../../src/model/snapshot.ts";
import { deepseekParser } from "../../src/sites/deepseek/parser.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { createTestArchive } from "../support/archive.ts";
import { runCli, writeTempFile } from "../support/cli.ts";
import { createSavedResponse } from "../support/deepseek.ts";
import { createDirectoryWith, findFilesContaining, readSingleChatFile } from "../support/files.ts";

const SIDEBAR = '<nav><a href="https://chat.deepseek.com/a/chat/s/other-chat">SIDEBAR title</a></nav>';
const SAVED_FROM = "<!-- saved from url=(0042)https://chat.deepseek.com/a/chat/s/real-id -->";

const createPage = (body, { top = "", head = "", title = "Tides - DeepSeek" } = {}) =>
  `<!DOCTYPE html>${top}<html><head><title>${title}</title>${head}</head><body>${SIDEBAR}${body}</body></html>`;
const createQuestion = (text, after = "") =>
  `<div class="ds-message"><div class="ds-collapsible-text">${text}</div></div>${after}`;
const createAnswer = (html, before = "") =>
  `<div class="ds-message">${before}<div class="ds-markdown ds-assistant-message-main-content">${html}</div></div>`;

function createVirtualList(rows, { firstKey = 1, offset = 0, height = 0 } = {}) {
  const keyed = rows.map((row, n) => `<div data-virtual-list-item-key="${firstKey + n}">${row}</div>`).join("");
  return `<div class="ds-virtual-list"><div class="ds-virtual-list-items" style="min-height: ${height}px">
    <div class="ds-virtual-list-visible-items" style="transform: translateY(${offset}px)">${keyed}</div></div></div>`;
}

const ROUND = [createQuestion("Why two tides?"), createAnswer("<p>Two bulges.</p>")];
const parsePage = async (html) =>
  parseSnapshot(JSON.parse(JSON.stringify(await deepseekParser.convertSavedPage(html, 1e12))));
const parseChat = async (html) => (await parsePage(html)).chat;
const convertAnswer = async (html) =>
  (await parseChat(createPage(createQuestion("Go") + createAnswer(html)))).messages[1].parts[0].text;
const createFormula = (tex) =>
  `<span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math></span><span class="katex-html">DRAWN</span></span>`;

describe("messages", () => {
  test("a recent page gives questions verbatim, uploads and reasoning apart, and nothing of the sidebar", async () => {
    const upload =
      '<div class="ds-message"><div class="f3a54b52">a.pdf</div><div class="fbb737a4"><div class="ds-collapsible-text">a_b *c*\n  &lt;d&gt;</div><div>Expand</div></div></div>';
    const label = "<span>已思考（用时 4 秒）</span>";
    const thought = `${label}<div class="ds-think-content"><div class="ds-markdown"><p>Hm <b>so</b>.</p></div></div>`;
    const html = createPage(
      createVirtualList([
        upload,
        createAnswer("<p>Yes.</p>", thought),
        createQuestion("More"),
        createAnswer("<p>No.</p>", label),
      ]),
    );
    const { chat, fidelity } = await parsePage(html);
    expect(chat.messages.map(({ parts }) => parts)).toEqual([
      [
        { type: "attachment", name: "a.pdf" },
        { type: "text", text: "a_b *c*\n  <d>" },
      ],
      [
        { type: "thinking", text: "Hm **so**.", seconds: 4 },
        { type: "text", text: "Yes." },
      ],
      [{ type: "text", text: "More" }],
      [
        { type: "thinking", text: expect.stringContaining("Folded away"), seconds: 4 },
        { type: "text", text: "No." },
      ],
    ]);
    expect([chat.title, chat.gaps, fidelity]).toEqual(["Tides", [], NO_MESSAGE_IDS]);
    expect(JSON.stringify(await deepseekParser.convertSavedPage(html, 1e12))).not.toMatch(/SIDEBAR|other-chat/);
  });

  test("a page of early 2025 is read by its hashed names, and titled by its first question", async () => {
    const createQuestionElement = (text) => `<div class="fbb737a4">${text}<div class="ds-flex">Edit</div></div>`;
    const thought =
      '<div>Thought for 9 seconds</div><div class="e1675d8b"><div></div><p>Use `x`.</p><p></p><p>So.</p></div>';
    const body = `${createQuestionElement("Why?")}${thought}<div class="ds-markdown ds-markdown--block"><p>Thus.</p></div>${createQuestionElement("And?")}${thought}`;
    const chat = await parseChat(createPage(body, { title: "DeepSeek - Into the Unknown" }));
    expect([chat.title, chat.gaps]).toEqual(["Why?", []]);
    expect(chat.messages.map(({ status, parts }) => [status, ...parts.map(({ text }) => text)])).toEqual([
      ["finished", "Why?"],
      ["finished", "Use `x`.\n\nSo.", "Thus."],
      ["finished", "And?"],
      ["unfinished", "Use `x`.\n\nSo."],
    ]);
  });

  test("a question is found when its class is not known", async () => {
    const chat = await parseChat(createPage(`<div class="ds-message"><div class="new">Why?</div></div>${ROUND[1]}`));
    expect(chat.messages[0]).toMatchObject({ role: "user", parts: [{ text: "Why?" }] });
  });
});

describe("Markdown", () => {
  const createCodeBlock = (label, text) =>
    `<div class="md-code-block"><div class="md-code-block-banner-wrap">${label}<div role="button">Copy</div></div><pre>${text}</pre></div>`;

  test.each([
    [
      createCodeBlock('<span class="d813de27">python</span>', "<span>if</span> a &lt; b:\n\n    ```"),
      "````python\nif a < b:\n\n    ```\n````",
    ],
    [createCodeBlock('<span class="rehashed">go</span>', "x"), "```go\nx\n```"],
    [createCodeBlock("", "x"), "```\nx\n```"],
    [
      `<ol start="9"><li><p>Run</p>${createCodeBlock("sh", "a\n b")}</li><li><p>See</p><ul><li>it</li></ul></li></ol>`,
      "9. Run\n\n   ```sh\n   a\n    b\n   ```\n10. See\n    - it",
    ],
    [
      `<p>So ${createFormula("a_1 * b")} is</p><span class="katex-display">${createFormula("\\frac{1}{2}")}</span>`,
      "So \\(a_1 * b\\) is\n\n\\[\n\\frac{1}{2}\n\\]",
    ],
    [
      '<table><thead><tr><th>A</th><th style="text-align: right">B</th></tr></thead><tbody><tr><td><code>a || b</code></td><td></td></tr><tr><td>x<br>y</td><td>2</td></tr></tbody></table>',
      "| A | B |\n| --- | --: |\n| `a \\|\\| b` |  |\n| x<br>y | 2 |",
    ],
    [
      '<p>Fact<a href="https://a.example/"><span class="ds-markdown-cite"><span>-</span><span>3</span></span></a><span class="ds-markdown-cite">4</span>.</p>',
      "Fact[(3)](https://a.example/).",
    ],
    ["<h3>1. a[0] and snake_case, 2 * 3</h3>", "### 1. a[0] and snake_case, 2 \\* 3"],
    [
      '<p><a href="javascript:alert(1)">bad</a> <a href="https://a.example/">good</a> <del>old</del><script>RUN</script></p>',
      "bad [good](https://a.example/) ~~old~~",
    ],
  ])("%s", async (html, markdown) => {
    expect(await convertAnswer(html)).toBe(markdown);
  });
});

describe("the id", () => {
  test.each([
    [{ top: SAVED_FROM }, "real-id"],
    [{ head: '<link rel="canonical" href="https://chat.deepseek.com/a/chat/s/real-id">' }, "real-id"],
    [{ top: "<!--\n url: https://chat.deepseek.com/share/abc123 \n-->" }, "share-abc123"],
  ])("is the real one when the page names its address: %j", async (options, id) => {
    expect((await parseChat(createPage(createVirtualList(ROUND), options))).id).toBe(id);
  });

  test("is otherwise the same after the chat grew and was renamed, and differs for another chat", async () => {
    const first = await parseChat(createPage(createVirtualList(ROUND)));
    const grown = await parseChat(createPage(createVirtualList([...ROUND, ...ROUND]), { title: "Sea - DeepSeek" }));
    const other = await parseChat(createPage(createVirtualList([ROUND[0], createAnswer("<p>The moon.</p>")])));
    expect([grown.id === first.id, other.id === first.id, first.url]).toEqual([true, false, undefined]);
  });
});

describe("a partial page", () => {
  const createReplyRow = (names) => `<div class="${names}">${ROUND[1]}</div>`;
  const outline =
    '<div style="--scroll-nav-page-padding: 15px"><div class="ds-virtual-list-visible-items"><div>a</div><div>b</div></div></div>';

  test.each([
    ["is scrolled down", createPage(createVirtualList(ROUND, { offset: 900 })), /earlier/],
    ["begins at a later message", createPage(createVirtualList(ROUND, { firstKey: 41 })), /earlier/],
    ["begins with an answer", createPage(createVirtualList([ROUND[1], ...ROUND])), /earlier/],
    ["ends with a question", createPage(createVirtualList([...ROUND, ROUND[0]])), /later/],
    [
      "ends with a reply that is not the last",
      createPage(createVirtualList([ROUND[0], createReplyRow("_4f9bf79")])),
      /later/,
    ],
    ["reserves height for more rows", createPage(createVirtualList(ROUND, { height: 50_000 })), /later/],
    ["outlines more questions", createPage(createVirtualList(ROUND) + outline), /later/],
    ["is cut off", createPage(createVirtualList(ROUND)).split("bulges")[0], /cut off/],
  ])("is known as one when it %s", async (_, html, reason) => {
    expect((await parseChat(html)).gaps.map(formatEnglish)).toEqual([expect.stringMatching(reason)]);
  });

  test("a complete page is not reported as partial, even when its first question was edited", async () => {
    const rows = [createQuestion("Why?", "<div>2 / 2</div>"), createReplyRow("_4f9bf79 d7dc56a8")];
    expect((await parseChat(createPage(createVirtualList(rows, { firstKey: 3, height: 900 })))).gaps).toEqual([]);
  });
});

describe("other pages", () => {
  test("another site's page is not DeepSeek's, whatever it says", async () => {
    expect(
      await deepseekParser.convertSavedPage(createPage("<p>DeepSeek uses ds-markdown</p>", { title: "Blog" }), 0),
    ).toBeUndefined();
  });

  test("the empty app is refused with how to save the chat", async () => {
    await expect(parsePage(createPage('<div id="root"></div>', { title: "DeepSeek" }))).rejects.toThrow(
      "page.noMessages",
    );
  });

  test("a long run of white space in code is kept", async () => {
    const code = `a${" ".repeat(300_000)}b`;
    expect(await convertAnswer(`<pre>${code}</pre>`)).toBe(`\`\`\`\n${code}\n\`\`\``);
  });

  test("a page beyond the depth limit or the element limit is rejected", async () => {
    await expect(parsePage(createPage(createAnswer("<blockquote>".repeat(100_000))))).rejects.toThrow("page.tooDeep");
    await expect(parsePage(createPage(createAnswer("<br>".repeat(1_000_001))))).rejects.toThrow("page.tooManyElements");
  });
});

describe("through the program", () => {
  const whole = createPage(
    createVirtualList([...ROUND, createQuestion("And lakes?"), createAnswer("<p>Too small.</p>")]),
    { top: SAVED_FROM },
  );
  const partial = createPage(
    createVirtualList([createQuestion("And lakes?"), createAnswer("<p>Too small.</p>")], { offset: 900 }),
    {
      top: SAVED_FROM,
    },
  );

  test("a complete page exits with 0, and a partial one is shown and exits with 5", async () => {
    const [first, second] = await Promise.all(
      [whole, partial].map((html) => runCli(["show", "--from", writeTempFile("a.html", html)])),
    );
    expect([first.code, first.stdout]).toEqual([0, expect.stringMatching(/Two bulges.*Too small/s)]);
    expect([second.code, second.stdout, second.stderr]).toEqual([
      5,
      expect.stringContaining("Too small"),
      expect.stringContaining("partial"),
    ]);
  });

  test("a partial page does not replace a complete one", async () => {
    const archive = createTestArchive();
    await archive.import(whole);
    await archive.import(partial);
    expect(readSingleChatFile(archive.directory).text).toContain("Two bulges");
    expect(findFilesContaining(archive.directory, "SIDEBAR")).toEqual([]);
  });

  test("a snapshot from the site's JSON replaces a page that was saved later", async () => {
    const archive = createTestArchive();
    await archive.import(whole);
    await archive.import(createSavedResponse(["Why two tides?", "From the site."], { id: "real-id" }));
    expect(readSingleChatFile(archive.directory).text).toContain("From the site.");
  });

  test("a page does not replace a snapshot from the site's JSON", async () => {
    const archive = createTestArchive();
    await archive.import(
      createSavedResponse(["Why two tides?", "From the site.", "And lakes?", "Too small."], { id: "real-id" }),
    );
    await archive.import(whole);
    expect(readSingleChatFile(archive.directory).text).toContain("From the site.");
  });
});

describe("a search", () => {
  const icon = '<span class="_2ed5dee"><span style="opacity: 0; margin: 0px 6px;">-</span><svg></svg></span>';

  test("the spacer of a citation's icon is no text, and an icon that links is a citation", async () => {
    const spacer = '<span style="opacity:0">-</span>';
    expect(
      await convertAnswer(`<p>By 2${icon} metres${spacer}<a href="https://sea.example/">${icon}</a>, or 2-3.</p>`),
    ).toBe("By 2 metres[(1)](https://sea.example/), or 2-3.");
  });

  test("the pages that were opened are listed, between the reasoning around them", async () => {
    const opened =
      '<div><span>Read 2 pages</span><a href="https://a.example/">A</a><a href="https://b.example/">B</a></div>';
    const thought = '<div class="ds-think-content"><div class="ds-markdown"><p>So.</p></div></div>';
    const before = `<span>Thought for 3 seconds</span>${opened}${thought}`;
    expect(
      (await parseChat(createPage(createQuestion("Go") + createAnswer("<p>Yes.</p>", before)))).messages[1].parts,
    ).toMatchObject([
      { type: "thinking", text: "So.", seconds: 3 },
      { type: "search", pages: [{ url: "https://a.example/", title: "A" }, { title: "B" }] },
      { type: "text", text: "Yes." },
    ]);
  });
});

test("a page that an earlier version stored still says what it lacks", async () => {
  const stored = {
    ...(await deepseekParser.convertSavedPage(createPage(ROUND.join("")), 1e12)),
    missing: ["Its start is missing."],
  };
  expect(parseSnapshot(stored).chat.gaps.map(formatEnglish)).toEqual(["Its start is missing."]);
});

test.each(["quoted-printable", "base64"])(
  "a single file in %s gives the chat, with its id and date",
  async (encoding) => {
    const bytes = Buffer.from(createPage(createQuestion("为什么有潮汐？") + createAnswer("<p>Two bulges.</p>")));
    const escaped = bytes
      .toString("latin1")
      .replace(/[=\x80-\xff]/g, (byte) => `=${byte.charCodeAt(0).toString(16).toUpperCase()}`);
    const file = [
      "From: <Saved by Blink>",
      "Snapshot-Content-Location: https://chat.deepseek.com/a/chat/s/real-id",
      "Date: Tue, 3 Mar 2026 10:00:00 +0800",
      'Content-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="cut"\r\n',
      `--cut\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: ${encoding}\r\n`,
      encoding === "base64" ? bytes.toString("base64") : escaped.replace(/(?:=..|.){20}/g, "$&=\r\n"),
      "--cut\r\nContent-Type: text/css\r\n\r\nbody { color: red }\r\n--cut--\r\n",
    ].join("\r\n");
    const archive = createTestArchive();
    expect((await archive.importFile(join(writeTempFile("Tides.mhtml", file), ".."))).code).toBe(0);
    expect(readSingleChatFile(archive.directory).text).toMatch(
      /id: "real-id".*updated: 2026-03-03T02:00.*为什么有潮汐？.*Two bulges/s,
    );
  },
);

describe("a single file that is not as the browser wrote it", () => {
  const whole = [
    "From: <Saved by Blink>",
    'Content-Type: multipart/related; boundary="cut"\r\n',
    "--cut\r\nContent-Type: text/html\r\n",
    createPage(ROUND.join("")),
    "--cut--",
  ].join("\r\n");

  test("is read after a byte order mark and a blank line", async () => {
    expect((await runCli(["show", "--from", writeTempFile("a.mhtml", `\ufeff\r\n${whole}`)])).code).toBe(0);
  });

  test("is reported as corrupt wherever it is truncated before its messages, or if its parts cannot be found", async () => {
    const damaged = {
      "in-headers": whole.slice(0, 30),
      "before-title.mhtml": whole.slice(0, whole.indexOf("<title")),
      "in-sidebar.mhtml": whole.slice(0, whole.indexOf("SIDEBAR")),
      "boundary.mhtml": whole.replace('"cut"', '"other"'),
      "no-headers.mht": whole.slice(whole.indexOf("--cut")),
    };
    const { code, stderr } = await runCli([
      "list",
      "--from",
      createDirectoryWith({ ...damaged, "whole.mhtml": whole }),
    ]);
    expect(code).toBe(5);
    for (const name of Object.keys(damaged)) expect(stderr).toMatch(new RegExp(`${name}: .*cut off`));
  });
});
