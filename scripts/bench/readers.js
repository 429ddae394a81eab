import { loadSource } from "../loadSource.js";
import { measureMedians, printHeading, printRow, runCli, writeTempFile } from "./measure.js";

const { createOpenWebUiChat, createQwenChat } = loadSource("test/support/qwen.ts");
const LINEAR_RATIO = 10;
const MESSAGE_COUNT = 10_000;

const ANSWER = "Keep the ledger in one table. 不要改动接口。\n\n```js\nconst total = sum(rows);\n```\n\n".repeat(8);
const createTexts = (count) =>
  Array.from({ length: count }, (_, index) => (index % 2 ? `${ANSWER}${index}` : `Step ${index}?`));
const createMessageList = (count) =>
  createTexts(count).map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
const createTranscript = (count, getSpeakerLabel) =>
  createTexts(count)
    .map((text, index) => `${getSpeakerLabel(index)}${text}\n\n`)
    .join("");
const createHeadingTranscript = (count) =>
  createTranscript(count, (index) => (index % 2 ? "## Kimi\n\n" : "## User\n\n"));
const formatRoundHeading = (index) => (index % 2 ? "## Assistant\n\n" : `## Round ${index / 2 + 1}: User\n\n`);
const createChats = (count, createChat) =>
  Array.from({ length: count / 10 }, (_, index) => createChat(createTexts(10), { id: `c${index}` }));

function createSingleFilePage(count) {
  const rows = createTexts(count / 10).map(
    (text, index) =>
      `<div class="ds-message"><div class="${index % 2 ? "ds-markdown" : "fbb737a4"}">${text}</div></div>`,
  );
  const page = Buffer.from(`<html><body>${rows.join("")}</body></html>`).toString("base64");
  const headers = "Content-Type: text/html\r\nContent-Transfer-Encoding: base64";
  return `Content-Type: multipart/related; boundary=b\r\n\r\n--b\r\n${headers}\r\n\r\n${page.replace(/.{76}/g, "$&\r\n")}\r\n--b--`;
}

/** Each function returns file content whose size is linear in `count`. The last three are known worst cases. */
const FILE_GENERATORS = {
  "Qwen export": (count) => ({ success: true, request_id: "r", data: createChats(count, createQwenChat) }),
  "Open WebUI export": (count) => createChats(count, createOpenWebUiChat),
  "List of messages": createMessageList,
  Transcript: createHeadingTranscript,
  "dsweb note": (count) => `---\nid: "a"\ndsweb_stamp: "a"\n---\n\n${createTranscript(count, formatRoundHeading)}`,
  "Single File page": createSingleFilePage,
  "Many chats that open alike": (count) =>
    Array.from({ length: count }, (_, index) => ({
      messages: [...createMessageList(2), { role: "user", content: `${index}.` }],
    })),
  "Transcript of nothing but marks": (count) =>
    createHeadingTranscript(2) + "User: a\n**AI:** b\n## Note\n[x]\n".repeat(10 * count),
  "Transcript with one long line": (count) => createHeadingTranscript(2) + "**[(User: <think> ".repeat(30 * count),
};

export async function measureReaders() {
  printHeading("Reading a file ten times as large, with `list`", "Large", "Small");
  for (const [name, generateFile] of Object.entries(FILE_GENERATORS)) {
    const files = [MESSAGE_COUNT, MESSAGE_COUNT / 10].map((count) => writeTempFile(generateFile(count), ".txt"));
    printRow(
      name,
      await measureMedians(3, ...files.map((from) => () => runCli(["list", "--from", from]))),
      LINEAR_RATIO,
    );
  }
}
