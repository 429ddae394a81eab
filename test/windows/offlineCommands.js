// The offline commands on Windows' Node: `npm run test:windows`. It uses node:test, because a checkout that was
// installed on Linux has no Windows binaries for vitest.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import clipboard from "clipboardy";
import yazl from "yazl";

assert.equal(process.platform, "win32");

const CLI = fileURLToPath(new URL("../../bin/dsweb.js", import.meta.url));
const tempRoot = fs.mkdtempSync(join(tmpdir(), "用户 数据-"));
after(() => fs.rmSync(tempRoot, { recursive: true, force: true, maxRetries: 10 }));

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("DSWEB_"))),
  DSWEB_LANG: "en",
  DSWEB_HOME: join(tempRoot, "home"),
  DSWEB_ARCHIVE: join(tempRoot, "archive"),
  DSWEB_ORIGIN: "http://127.0.0.1:9",
};

const createTempPath = (name) => join(fs.mkdtempSync(join(tempRoot, "测试-")), name);
const readText = (...segments) => fs.readFileSync(join(...segments), "utf8");

function writeTempFile(name, content) {
  const path = createTempPath(name);
  fs.writeFileSync(path, content);
  return path;
}

/** Runs the built program, and asserts that it exits with `exitCode`. `options` go to `spawnSync`. */
function runCli(args, { exitCode = 0, ...options } = {}) {
  const result = spawnSync(process.execPath, [CLI, ...args], { env, cwd: tempRoot, encoding: "utf8", ...options });
  assert.equal(result.status, exitCode, result.stderr);
  return result;
}

const runJson = (args, options) => JSON.parse(runCli([...args, "--json"], options).stdout);
const exportChats = (source, archive, ...flags) =>
  runJson(["export", "--all", "--from", source, "--out", archive, ...flags]);

/** The chat files of `archive`, as relative paths. */
const listChatFiles = (archive, extension = ".md") =>
  fs
    .readdirSync(archive, { recursive: true })
    .filter((path) => path.endsWith(extension) && !/^(\.|index\.)/.test(path));

const QUESTION = "连接池为什么泄漏？";
const RESPONSE = "因为没有关闭连接。\n\n```js:src/连接池.js\nexport const size = 8;\n```";

/** One chat in the format of Claude's export. */
function createChat(number, title, texts = [QUESTION, RESPONSE]) {
  const time = new Date(Date.UTC(2026, 5, number, texts.length)).toISOString();
  return {
    uuid: `0000000${number}-0000-4000-8000-000000000000`,
    name: title,
    created_at: "2026-06-01T00:00:00.000Z",
    updated_at: time,
    chat_messages: texts.map((text, index) => ({
      uuid: `m${index}`,
      sender: index % 2 ? "assistant" : "human",
      text,
      content: [{ type: "text", text }],
      created_at: "2026-06-01T00:00:00.000Z",
    })),
  };
}

const writeExport = (...chats) => writeTempFile("对话 导出.json", JSON.stringify(chats));
const exportPath = writeExport(
  createChat(1, "连接池泄漏"),
  createChat(2, "Cache design", ["Which cache?", "Use Redis."]),
);

test("selftest passes, and has scanned the built program", () => {
  const { ok, files } = runJson(["selftest"]);
  assert.equal(ok, true);
  assert.ok(files.includes("dist/cli.js"));
});

test("--help follows DSWEB_LANG", () => {
  assert.match(runCli(["--help"]).stdout, /dsweb handoff/);
  assert.match(runCli(["--help"], { env: { ...env, DSWEB_LANG: "zh" } }).stdout, /\p{sc=Han}/u);
});

test("handoff --demo prints the lines that the README shows, with LF line ends", () => {
  const readme = fs.readFileSync(new URL("../../README.md", import.meta.url), "utf8").replaceAll("\r", "");
  const [, command, sample] = /`dsweb (handoff[^`]*--demo)`[^`]*```text\n(.*?)```/s.exec(readme);
  const outputLines = runCli(command.split(" ")).stdout.split("\n");
  const expectedLines = sample.split("\n").filter((line) => line && line !== "…");
  assert.ok(expectedLines.length > 4);
  for (const line of expectedLines) assert.ok(outputLines.includes(line), line);
});

test("handoff gives the same pack to a pipe, a redirected file, --out and --copy, and warns only for the pipe", () => {
  const args = ["handoff", "连接池", "--from", exportPath];
  const piped = runCli(args);
  assert.ok(piped.stdout.includes(QUESTION));
  assert.match(piped.stderr, /--copy/);

  const redirectPath = createTempPath("重定向.md");
  const descriptor = fs.openSync(redirectPath, "w");
  const redirected = runCli(args, { stdio: ["ignore", descriptor, "pipe"] });
  fs.closeSync(descriptor);
  assert.equal(readText(redirectPath), piped.stdout);
  assert.doesNotMatch(redirected.stderr, /--copy/);

  const outPath = createTempPath("交接 包.md");
  runCli([...args, "--out", outPath]);
  runCli([...args, "--out", outPath, "--copy"]);
  assert.equal(readText(outPath), piped.stdout);
  assert.equal(clipboard.readSync().replaceAll("\r", "").trimEnd(), piped.stdout.trimEnd());
});

test("--out does not replace the input file, named in another case, or a file of the user", () => {
  const content = readText(exportPath);
  runCli(["handoff", "--from", exportPath, "--out", exportPath.toUpperCase()], { exitCode: 2 });
  assert.equal(readText(exportPath), content);
  const userPath = writeTempFile("笔记.md", "Mine");
  runCli(["handoff", "--from", exportPath, "--out", userPath], { exitCode: 2 });
  assert.equal(readText(userPath), "Mine");
});

test("JSON in a pipe is ASCII, and parses to the Chinese text", () => {
  const { stdout } = runCli(["list", "--from", exportPath, "--json"]);
  assert.match(stdout, /^[\s -~]+$/);
  assert.deepEqual(
    JSON.parse(stdout).map(({ title }) => title),
    ["Cache design", "连接池泄漏"],
  );
});

test("a zip, a UTF-16 file, a relative path and standard input give the same transcript", async () => {
  const showChat = (from, options) => runJson(["show", "连接池", "--from", from], options).transcript;
  const json = readText(exportPath);
  const expected = showChat(exportPath);
  assert.ok(expected.includes(RESPONSE));

  const zipPath = createTempPath("导出.zip");
  const zip = new yazl.ZipFile();
  zip.addBuffer(Buffer.from(json), "我的 数据/conversations.json");
  zip.end();
  await once(zip.outputStream.pipe(fs.createWriteStream(zipPath)), "close");
  assert.equal(showChat(zipPath), expected);
  assert.equal(showChat(writeTempFile("powershell.json", Buffer.from(`\ufeff${json}\r\n`, "utf16le"))), expected);
  assert.equal(showChat(`.\\${basename(exportPath)}`, { cwd: join(exportPath, "..") }), expected);
  assert.equal(showChat(join(exportPath, "..")), expected);
  assert.equal(showChat("-", { input: json }), expected);
});

test("export writes each chat once, and search finds it in both languages", () => {
  const archive = createTempPath("我的 归档");
  assert.equal(exportChats(exportPath, archive).written, 2);
  const { written, unchanged } = exportChats(exportPath, archive);
  assert.deepEqual([written, unchanged], [0, 2]);
  for (const [query, title] of Object.entries({ 关闭连接: "连接池泄漏", redis: "Cache design" })) {
    const results = runJson(["search", query, "--from", archive]);
    assert.deepEqual(
      results.map((result) => result.title),
      [title],
    );
    assert.ok(readText(results[0].note).toLowerCase().includes(query));
    assert.equal(runJson(["show", results[0].note, "--from", archive]).title, title);
  }
  assert.doesNotMatch(readText(archive, "index.md"), /\\|%5C/i);
});

test("titles that are invalid file names on Windows get one file each", () => {
  const titles = ["CON", "nul.txt", 'a<b>:"c"|d?*\\e/f', "ends with a dot.", "长".repeat(300)];
  const archive = createTempPath("归档");
  exportChats(writeExport(...titles.map((title, index) => createChat(index + 1, title))), archive);
  const paths = listChatFiles(archive);
  assert.equal(paths.length, titles.length);
  for (const path of paths) assert.ok(readText(archive, path).includes(QUESTION), path);
});

test("a title that changes only in case leaves one file, with the new text", () => {
  const archive = createTempPath("归档");
  exportChats(writeExport(createChat(1, "cache")), archive);
  exportChats(writeExport(createChat(1, "CACHE", [QUESTION, RESPONSE, "And then?", "Close it."])), archive);
  const paths = listChatFiles(archive);
  assert.equal(paths.length, 1);
  assert.match(readText(archive, paths[0]), /Close it\./);
});

test("concurrent exports to one archive both succeed", async () => {
  const archive = createTempPath("归档");
  const exits = [exportPath, writeExport(createChat(3, "第三个"))].map((source) => {
    const args = [CLI, "export", "--all", "--from", source, "--out", archive];
    return once(spawn(process.execPath, args, { env, stdio: "ignore" }), "exit");
  });
  assert.deepEqual(
    (await Promise.all(exits)).map(([code]) => code),
    [0, 0],
  );
  assert.equal(listChatFiles(archive).length, 3);
});

test("export --format html writes pages that the index links to", () => {
  const archive = createTempPath("网页");
  exportChats(exportPath, archive, "--format", "html");
  const links = [...readText(archive, "index.html").matchAll(/href="([^"]+\.html)"/g)];
  assert.equal(links.length, 2);
  const pages = links.map(([, link]) => readText(archive, decodeURIComponent(link)));
  assert.ok(pages.join().includes(QUESTION));
});

test("code --out writes a named block, and renames one whose name is reserved", () => {
  const source = writeExport(createChat(1, "Code", [QUESTION, `${RESPONSE}\n\n\`\`\`js:aux.js\nrun();\n\`\`\``]));
  const directory = createTempPath("项目");
  runCli(["code", "--from", source, "--out", directory]);
  assert.equal(readText(directory, "src", "连接池.js"), "export const size = 8;\n");
  assert.equal(readText(directory, "block-02-aux_.js"), "run();\n");
});

test("a missing input file exits with 2, and the error names it", () => {
  const path = createTempPath("不存在.json");
  assert.ok(runCli(["list", "--from", path], { exitCode: 2 }).stderr.includes(path));
});

test("mcp serves a pack over stdio", async (context) => {
  const client = new Client({ name: "test", version: "0" });
  const args = [CLI, "mcp", "--from", exportPath];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  context.after(() => client.close());
  const { content } = await client.callTool({ name: "handoff", arguments: { chats: ["连接池"] } });
  assert.ok(content[0].text.includes(QUESTION), content[0].text);
});
