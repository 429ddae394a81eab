import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { findInstalledBrowser } from "../../scripts/testTools.js";
import { formatCodeFence } from "../support/chats.ts";
import { createTempDirectory, runCli, writeTempFile } from "../support/cli.ts";
import {
  createBranch,
  createHistory,
  createMessage,
  createSavedResponse,
  createUuid,
  toVersion3Export,
  wrapInEnvelope,
} from "../support/deepseek.ts";
import { BLOCK_TOKENS, generateMarkdown, INLINE_TOKENS } from "../support/markdown.ts";

const raw = String.raw;
const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

const requestedUrls = [];
const server = createServer((request, response) => response.end(String(requestedUrls.push(request.url))));
await once(server.listen(0, "127.0.0.1"), "listening");
const remote = `http://127.0.0.1:${server.address().port}`;
const browser = await chromium.launch({ executablePath: findInstalledBrowser() });
afterAll(async () => {
  await browser.close();
  server.close();
});

/** Exports the path `from` as HTML, and opens the first chat's page. */
async function exportAndOpen(from, { flags = [], ...options } = {}) {
  const out = createTempDirectory();
  const run = await runCli(["export", "--all", "--format", "html", "--from", from, "--out", out, ...flags]);
  const isChatPage = (name) => name.endsWith(".html") && name !== "index.html";
  const path = join(out, readdirSync(out, { recursive: true }).find(isChatPage) ?? expect.fail(run.stderr));
  const page = await browser.newPage(options);
  const [requests, consoleMessages] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (line) => consoleMessages.push(line.text()));
  // The browser takes many seconds to lay out the pathological pages.
  await page.goto(pathToFileURL(path).href, { timeout: 100_000 });
  const texts = (selector) => page.locator(selector).allTextContents();
  return { page, texts, requests, complaints: consoleMessages };
}

const openChat = (contents, options) =>
  exportAndOpen(writeTempFile("chat.json", createSavedResponse(contents)), options);

test("HTML in a chat is shown literally; nothing runs, loads, or links to a script", async () => {
  const tags = `<script>document.title="ran"</script> <img src="${remote}/a" onerror="document.title='ran'"> </main><!-- &`;
  const links = raw`![cat](${remote}/b) [x](javascript:alert(1)) [y](file:///c) <vbscript:d> [mail](mailto:a@b.example) \(\href{${remote}/e}{f}\)`;
  const question = `why is List<String> wrong in <details>? ${tags}`;
  const title = "</title><script>1</script>";
  const chat = createSavedResponse(
    [question, `${tags}\n\n${links}\n\n${formatCodeFence('"><b>', '<script src="a.js"></script>')}`],
    {
      title,
    },
  );
  const { page, texts, requests, complaints: consoleMessages } = await exportAndOpen(writeTempFile("chat.json", chat));
  expect(await page.title()).toBe(title);
  expect(await texts(".user .typed")).toEqual([question]);
  expect((await texts(".assistant p"))[0]).toBe(tags);
  expect(await texts("pre, figcaption")).toEqual(['"><b>', '<script src="a.js"></script>']);
  expect(await page.locator("script, img").count()).toBe(0);
  expect(await texts(".assistant p:nth-of-type(2) a")).toEqual(["Image: cat", "mail"]);
  expect([requests.length, consoleMessages]).toEqual([1, []]);

  // The Content Security Policy also blocks injected markup.
  const blocked = await page.evaluate((url) => {
    document.body.insertAdjacentHTML("beforeend", `<img src="${url}/g" onerror="document.title='ran'">`);
    return new Promise((resolve) => document.images[0].addEventListener("error", () => resolve(document.title)));
  }, remote);
  expect([blocked, requestedUrls]).toEqual([title, []]);
});

test("generated Markdown yields only dsweb's elements, and keeps the page's structure", async () => {
  const contents = fc.sample(generateMarkdown([...BLOCK_TOKENS, ...INLINE_TOKENS, "**", "中：", "|", "L0"]), {
    seed: 3,
    numRuns: 1000,
  });
  const { page } = await openChat(contents.map((text) => text || "a"));
  expect(await page.locator("main > section > article").count()).toBe(1000);
  expect(await page.locator("main :is(b, img, details, h1, a:not([href^=http], [href^=mailto]))").count()).toBe(0);
});

test("Chinese bold, ranges and URLs render as intended", async () => {
  const { page, texts } = await openChat([
    "q",
    "**注意：**这是**“重点”**，**Note:**见 https://a.example/b，约3~5或7~9个，~~错~~ `中**：**`",
  ]);
  expect(await texts(".assistant strong")).toEqual(["注意：", "“重点”", "Note:"]);
  expect(await texts(".assistant :is(a, del, code)")).toEqual(["https://a.example/b", "错", "中**：**"]);
  expect(await page.getAttribute(".assistant a", "href")).toBe("https://a.example/b");
});

test("formulas are rendered in every delimiter and container; money, code and bad TeX stay as written", async () => {
  const answer = raw`\( a_1 * b_2 * c \) and $f'$ cost $5 or $6 in $HOME/$USER, \(\nosuch x\)

> \[
> g \\[2pt] h
> \]

| A | B |
|---|---|
| \(|x|\)<br>y | ${"`a || b`"} |

${formatCodeFence("py", raw`re.sub(r"\(x\)", "", s)`)}`;
  const { texts, complaints: consoleMessages } = await openChat(["q", answer]);
  expect(await texts("math")).toEqual(["a1∗b2∗c", "f′", "gh", "|x|"]);
  expect((await texts(".assistant p"))[0]).toContain(raw`cost $5 or $6 in $HOME/$USER, \(\nosuch x\)`);
  expect(await texts("td")).toEqual(["|x|y", "a || b"]);
  expect(await texts("pre .hljs-string")).toEqual([raw`r"\(x\)"`, '""']);
  expect(consoleMessages).toEqual([]);
});

test("code is highlighted, also after a regex literal with quotes, and its text is unchanged", async () => {
  const [script, style] = ['// it\'s <b>\na.split(/[\'"]/g); if (a.if) go("x\\"", 12)', "a { color: red }"];
  const { texts } = await openChat([
    "q",
    [formatCodeFence("ts", script), formatCodeFence("css", style), formatCodeFence("sql", "SELECT 1")].join("\n"),
  ]);
  expect(await texts("pre")).toEqual([script, style, "SELECT 1"]);
  expect(await texts(".hljs-comment, .hljs-keyword, .hljs-string, .hljs-attribute")).toEqual([
    "// it's <b>",
    "if",
    '"x\\""',
    "color",
    "SELECT",
  ]);
});

test("lists and quotes keep their nesting, start number, spacing and task boxes", async () => {
  const { page } = await openChat(["q", "3. a\n   - [x] b\n   - [ ] c\n\n> - d\n>\n> - e"]);
  const blocks = await page
    .locator(".assistant > :not(header)")
    .evaluateAll((all) => all.map((node) => node.outerHTML));
  const checkbox = 'disabled="" type="checkbox">';
  expect(blocks.map((html) => html.replaceAll("\n", ""))).toEqual([
    `<ol start="3"><li>a<ul><li><input checked="" ${checkbox} b</li><li><input ${checkbox} c</li></ul></li></ol>`,
    "<blockquote><ul><li><p>d</p></li><li><p>e</p></li></ul></blockquote>",
  ]);
});

test("what a user pasted keeps its lines, indentation and punctuation", async () => {
  const pasted = "# note\ndef __init__(self, *a, **b):\n\n    pass";
  const { page, texts } = await openChat([`${pasted}\n${formatCodeFence("js", "let a")}`, "a"]);
  expect(await page.innerText(".typed")).toContain(pasted);
  expect(await texts(".typed .hljs-keyword")).toEqual(["let"]);
});

test("reasoning is collapsed or omitted, and citations, versions, statuses and incomplete reasons are shown", async () => {
  const fragments = [
    { type: "THINK", content: "pondering", elapsed_secs: 2.6 },
    {
      type: "SEARCH",
      results: [{ url: "https://a.example/", title: "Tides", cite_index: 1 }, { url: "https://b.example/\x1b[" }],
    },
    { type: "RESPONSE", content: "They turn![citation:1]" },
    { type: "HOLOGRAM" },
    { type: "TIP", content: "Check this" },
  ];
  const messages = [
    createMessage(2, 1, "USER", "q"),
    createMessage(3, 2, "ASSISTANT", "discarded"),
    createMessage(4, 2, "ASSISTANT", fragments, { status: "INCOMPLETE" }),
  ];
  const from = writeTempFile("chat.json", wrapInEnvelope(createHistory(messages)));
  const { page, texts } = await exportAndOpen(from);
  expect(await texts("main summary")).toEqual(["Reasoning (3 s)", "Web: 2 pages"]);
  expect(await page.getAttribute(".search li:last-child a", "href")).toBe("https://b.example/[");
  expect(await page.innerText("body")).toMatch(
    /Incomplete: There is a gap.*version 2 of 2.*They turn!.*HOLOGRAM.*Notice: Check this.*Unfinished reply/s,
  );
  expect(await page.innerText("body")).not.toMatch(/pondering|discarded/);
  expect(await texts(".sources li")).toEqual(["1 Tides", "https://b.example/["]);
  expect(await page.getAttribute(".citation", "href")).toBe("https://a.example/");
  await page.click(".thinking summary");
  expect(await page.innerText("body")).toContain("pondering");

  const other = await exportAndOpen(from, { flags: ["--no-thinking", "--branches"] });
  expect(await other.page.content()).not.toContain("pondering");
  expect((await other.texts(".version"))[0]).toMatch(
    /Other version 1, from round 1.*In answer to: “q”.*version 1 of 2.*discarded/s,
  );
  for (const [link, target] of [
    ["#round-1 .versions a", "discarded"],
    [".version .versions a", "They turn"],
    [".asked a", "User"],
  ]) {
    await other.page.click(link);
    expect((await other.texts(":target"))[0]).toContain(target);
  }
});

test("a copied image is shown, and a missing file is named", async () => {
  const directory = createTempDirectory();
  const files = [
    { file_name: "图 #1.png", file_size: PIXEL.length, export_path: "files/图 #1.png" },
    { file_name: "spec.pdf", file_size: 2000, export_path: null },
  ];
  writeTempFile("manifest.json", { export_format_version: 3 }, directory);
  writeTempFile("files/图 #1.png", PIXEL, directory);
  writeTempFile(
    `chat_sessions/${createUuid(0)}.json`,
    toVersion3Export(createHistory(createBranch([[{ type: "FILE", files }], "a"]))),
    directory,
  );
  const { page, texts } = await exportAndOpen(directory);
  expect(await page.evaluate(() => document.images[0].naturalWidth)).toBe(1);
  expect((await texts(".attachment"))[1]).toBe("Attachment: spec.pdf (2.0 KB), not included");
});

test("the outline leads to each round, a phone needs no sideways scrolling, and print is light", async () => {
  const wide = `${formatCodeFence("", "x".repeat(300))}\n\n|${"cell|".repeat(30)}\n|${"-|".repeat(30)}\n\n$$${"a+".repeat(99)}a$$\n\n\\(\\frac{${"a".repeat(99)}}2\\)`;
  const { page, texts } = await openChat(["first", wide, "y".repeat(300), "z".repeat(300)], {
    viewport: { width: 360, height: 400 },
    colorScheme: "dark",
  });
  const getBackgroundColor = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect((await texts("nav a"))[0]).toBe("1 first");
  await page.click("nav li:last-child a");
  expect(await texts(":target h2")).toEqual(["Round 2: User", "Assistant"]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expect(await getBackgroundColor()).toBe("rgb(22, 24, 29)");
  await page.emulateMedia({ media: "print" });
  expect([await getBackgroundColor(), await page.isVisible("nav")]).toEqual(["rgb(255, 255, 255)", false]);
});

test("pathological input is rendered completely", async () => {
  const pathologicalTexts = [
    `${"*a ".repeat(20_000)}${"b* ".repeat(20_000)}end`,
    `${"> ".repeat(20_000)}end`,
    `${"__a".repeat(50_000)}end`,
    `> - a\nb\n${"| \n".repeat(10_000)}end`,
    `${"|a".repeat(5000)}\n${"|-".repeat(5000)}\n${"a\n".repeat(10_000)}end`,
    raw`\(\def\a#1{\a{#1#1}}\a{x}\)`,
    raw`\(${"{".repeat(2400)}x${"}".repeat(2400)}\)`,
  ];
  const code = "word\n".repeat(9000).trim();
  const { texts } = await openChat(
    [...pathologicalTexts, formatCodeFence("c", code)].flatMap((answer) => ["q", answer]),
  );
  const shown = await texts(".assistant");
  expect(shown.slice(0, 5).map((text) => text.trim().slice(-3))).toEqual(Array(5).fill("end"));
  expect(await texts(".assistant :is(.tex, pre)")).toEqual([...pathologicalTexts.slice(5), code]);
});
