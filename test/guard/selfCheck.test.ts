import { appendFileSync, cpSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { createTempDirectory, ROOT, runCli, writeTempFile } from "../support/cli.ts";
import { listFiles } from "../support/files.ts";

const RULES = "readonly.guard.json";
const packageCopy = createTempDirectory();
for (const name of ["dist", RULES, "package.json"])
  cpSync(join(ROOT, name), join(packageCopy, name), { recursive: true });
const runCopy = (...args) => runCli(args, { cli: join(packageCopy, "dist/cli.js") });

const MUTATED_FILES = ["dist/cli.js", "dist/fetchAllowedRoute.js", "dist/navigate.js", "dist/dsh-client.js", RULES];
afterEach(() => {
  for (const name of MUTATED_FILES) cpSync(join(ROOT, name), join(packageCopy, name));
  rmSync(join(packageCopy, "src"), { recursive: true, force: true });
});

/** Appends `code` to `file` in a function that is never called, and returns its line number. */
function appendCode(file, code) {
  const line = readFileSync(join(packageCopy, file), "utf8").split("\n").length;
  appendFileSync(join(packageCopy, file), `async function planted() { ${code} }\n`);
  return line;
}

test("selftest covers every built file of dsweb and every source file, and no third-party code", async () => {
  const report = (await runCli(["selftest", "--json"])).json();
  const ownFiles = ["bin", "dist", "src"].flatMap((directory) =>
    listFiles(join(ROOT, directory)).map((path) => `${directory}/${path}`),
  );
  expect(report).toMatchObject({
    ok: true,
    violations: [],
    files: ownFiles.filter((path) => /\.(c?js|tsx?)$/.test(path) && !path.includes("/vendor/")),
  });
});

const MISTAKES = [
  ["write-method", 'send(url, { method: "POST" })'],
  ["write-method", "send(url, { method: 'put' })"],
  ["write-method", "send(url, { 'method': `Delete` })"],
  ["write-method", 'send(url, { method: "PO" + "ST" })'],
  ["write-method", "options.method = verb"],
  ["write-method", "send(url, { method })"],
  ["write-method", 'const verb = "PATCH"'],
  ["write-method", "api.post(url)"],
  ["write-endpoint", 'get("/api/v0/chat/completion")'],
  ["write-endpoint", 'get("/api/v0/chat_session/create")'],
  ["write-endpoint", 'get("/api/v0/chat_session/delete")'],
  ["write-endpoint", 'get("/api/v0/chat_session/update_title")'],
  ["write-endpoint", 'get("/api/v0/file/upload_file")'],
  ["write-endpoint", 'get("/api/v0/share/create")'],
  ["write-endpoint", 'get("/api/v0/export_all")'],
  ["other-sender", "new XMLHttpRequest()"],
  ["other-sender", "navigator.sendBeacon(url)"],
  ["other-sender", "new WebSocket(url)"],
  ["other-sender", "document.forms[0].submit()"],
  ["other-sender", "context.request.get(url)"],
  ["node-client", 'await import("node:https")'],
  ["node-client", "require('net')"],
  ["node-client", 'spawn("curl", [url])'],
  ["page-input", 'page.click("button")'],
  ["page-input", 'page.fill("textarea", text)'],
  ["page-input", 'tab.locator("textarea")'],
  ["page-input", "page.keyboard.insertText(text)"],
  ["write-endpoint", 'get(organization + "/chat_conversations/" + id + "/completion")'],
  ["write-endpoint", 'get("/api/organizations/1/chat_conversations/2/title")'],
  ["write-endpoint", 'get("/backend-api/conversation")'],
  ["write-endpoint", 'get("/backend-api/f/conversation")'],
  ["write-endpoint", 'get("/api/auth/session?refresh=true")'],
  ["other-sender", "page.context().request.head(url)"],
  ["other-sender", 'document.createElement("form")'],
  ["node-client", "https.get(url)"],
  ["node-client", 'execSync("curl " + url)'],
  ["node-client", 'spawn("sh", ["-c", "sleep 1 && wget -q " + url])'],
  ["node-client", 'const command = "curl -d x " + url'],
  ["node-client", 'execFile("powershell", ["Invoke-WebRequest", url])'],
  ["navigation", "await page.goto(origin)"],
  ["page-script", "await tab.page.reload()"],
  ["page-script", "page.goBack()"],
  ["page-script", "page.setContent(html)"],
  ["page-script", "page.addScriptTag({ url })"],
  ["page-script", "context.addInitScript(script)"],
  ["page-script", "location.href = url"],
  ["page-script", "window.open(url)"],
  ["page-script", 'devtools.send("Page.navigate", { url })'],
  ["page-script", 'devtools.send("Fetch.disable")'],
  ["page-script", "page.evaluate(() => { location = url; })"],
  ["page-script", "top.location = url"],
  ["page-script", 'location.pathname = "/"'],
  ["page-script", "history.back()"],
  ["navigation", "const { goto } = page"],
  ["navigation", 'execSync("xdg-open " + origin)'],
  ["new-tab", "await page.context().newPage()"],
  ["new-tab", "const { newPage } = context"],
  ["new-tab", 'devtools.send("Target.createTarget", { url })'],
  ["sign-in-navigation", "await navigateToSignIn(page, origin)"],
  ["login-change", "context.clearCookies()"],
  ["login-change", 'localStorage.removeItem("userToken")'],
  ["login-change", 'document.cookie = "a="'],
  ["node-client", 'const tool = "/usr/bin/curl"'],
  ["node-client", 'run("curl", [url])'],
  ["node-client", 'spawn("powershell", ["-c", "iwr " + url])'],
  ["request-outside-gate", "fetch<Answer>(url)"],
  ["request-outside-gate", "fetch(url)"],
  ["request-outside-gate", "const send = fetch;"],
  ["request-outside-gate", "urls.map(fetch)"],
  ["request-outside-gate", "page.evaluate(fetch, url)"],
  ["request-outside-gate", "connect({ fetch })"],
  ["request-outside-gate", "connect({ send: given ?? fetch })"],
  ["request-outside-gate", "return fetch"],
  ["request-outside-gate", "await fetch.call(null, url)"],
  ["request-outside-gate", "const send = globalThis.fetch"],
  ["request-outside-gate", 'globalThis["fetch"](url)'],
  ["request-outside-gate", "const { fetch: send } = globalThis"],
];

test("each kind of mistake is found, under its own rule", async () => {
  for (const [index, [, code]] of MISTAKES.entries()) writeTempFile(`src/${index}.ts`, code, packageCopy);
  const { violations } = (await runCopy("selftest", "--json")).json();
  const getViolatedRules = (index) =>
    violations.filter(({ file }) => file === `src/${index}.ts`).map(({ rule }) => rule);
  expect(MISTAKES.map(([, code], index) => [...getViolatedRules(index), code])).toEqual(MISTAKES);
});

test.each([
  ["dist/fetchAllowedRoute.js", "write-method", 'send(url, { method: "POST" })'],
  ["dist/fetchAllowedRoute.js", "navigation", "page.goto(origin)"],
  ["dist/navigate.js", "page-script", "page.reload()"],
])("%s is checked for %s, and the error names the line", async (file, rule, code) => {
  const line = appendCode(file, code);
  expect(await runCopy("list", "--demo")).toMatchObject({
    code: 6,
    stdout: "",
    stderr: expect.stringContaining(`${file}:${line}  ${rule}`),
  });
});

test("a mistake is found after megabytes of code", async () => {
  writeTempFile("src/large.ts", `${"// Nothing here.\n".repeat(600_000)}page.reload()`, packageCopy);
  expect((await runCopy("--version")).stderr).toContain("src/large.ts:600001  page-script");
});

test("only fetchAllowedRoute may fetch, and the plugin's page only dsweb's routes", async () => {
  appendCode("dist/cli.js", "fetch(url)");
  appendCode("dist/dsh-client.js", 'fetch("https://example.com/")');
  const result = await runCopy("selftest", "--json");
  expect(result.code).toBe(6);
  expect(result.json()).toMatchObject({
    ok: false,
    violations: [{ rule: "request-outside-gate" }, { rule: "plugin-foreign-request" }],
  });
});

test.each([["--help"], ["--version"], ["mcp"], ["login"], ["show", "selftest"], ["nonsense"]])(
  "%s is refused too",
  async (...args) => {
    appendCode("dist/cli.js", "navigator.sendBeacon(url)");
    expect(await runCopy(...args)).toMatchObject({ code: 6, stdout: "" });
  },
);

test("in a checkout, a source file is scanned too", async () => {
  writeTempFile("src/deep/new.ts", '\nconst verb = "post";', packageCopy);
  expect((await runCopy("list", "--demo")).stderr).toContain("src/deep/new.ts:2");
});

test("an edit that keeps a built file's length and modification time is detected", async () => {
  const path = join(packageCopy, "dist/fetchAllowedRoute.js");
  const { atime, mtime } = statSync(path);
  writeFileSync(path, readFileSync(path, "utf8").replace('method: "GET"', 'method: "PUT"'));
  utimesSync(path, atime, mtime);
  expect(await runCopy("--version")).toMatchObject({ code: 6, stderr: expect.stringContaining("write-method") });
});

test("a file that is renamed loses its exception", async () => {
  renameSync(join(packageCopy, "dist/navigate.js"), join(packageCopy, "dist/navigate2.js"));
  const result = await runCopy("--version");
  rmSync(join(packageCopy, "dist/navigate2.js"));
  expect(result).toMatchObject({ code: 6, stderr: expect.stringContaining("dist/navigate2.js") });
});

test("a new rule applies to unchanged code", async () => {
  const newRule = { id: "new-rule", forbids: "parsing arguments", pattern: "parseArgs" };
  writeFileSync(join(packageCopy, RULES), JSON.stringify({ ...rules, rules: [...rules.rules, newRule] }));
  expect(await runCopy("--version")).toMatchObject({ code: 6, stderr: expect.stringContaining("new-rule") });
});

test("reading a share, Map.delete and Array.fill are legal", async () => {
  appendCode(
    "dist/fetchAllowedRoute.js",
    'get("/api/v0/share/content"); cache.delete(key); new Array(3).fill(0); row.fill(" ", 0, 2)',
  );
  expect((await runCopy("list", "--demo")).code).toBe(0);
});

test("prose that speaks of fetching or of curl is legal", async () => {
  const prose = ["// A key in `curl -u name:key`, or in (fetch).", 'say("First, fetch the list")', "/get|fetch|load/"];
  prose.push('spawn(ask("confirm"))', "const location = header(name)");
  writeTempFile("src/prose.ts", `\n${prose.join("\n")}`, packageCopy);
  expect((await runCopy("--version")).code).toBe(0);
});

const rules = JSON.parse(readFileSync(join(ROOT, RULES), "utf8"));
const withRoute = (name, route) => ({
  ...rules,
  sites: {
    ...rules.sites,
    chatgpt: { ...rules.sites.chatgpt, routes: { ...rules.sites.chatgpt.routes, [name]: route } },
  },
});
const { session } = rules.sites.chatgpt.routes;
test.each([
  ["missing", undefined],
  ["empty", ""],
  ["not JSON", "{"],
  ["an empty object", {}],
  ["without rules", { ...rules, rules: [] }],
  ["with a broken pattern", { ...rules, rules: [{ id: "a", forbids: "b", pattern: "(" }] }],
  ["scanning nothing", { ...rules, scan: ["nowhere"] }],
  ["without sites", { ...rules, sites: {} }],
  ["allowing a path prefix", withRoute("all", { path: "/api/" })],
  ["allowing an id of any form", withRoute("any", { path: "/api/{anything}" })],
  ["allowing a GET that writes", withRoute("job", { path: "/api/v0/export_all" })],
  ["allowing a query on the session", withRoute("session", { ...session, query: ["refresh"] })],
  ["returning the whole session", withRoute("session", { path: session.path })],
  ["returning a token", withRoute("session", { ...session, fields: ["accessToken"] })],
])("a rule file that is %s fails closed", async (_, content) => {
  if (content === undefined) rmSync(join(packageCopy, RULES));
  else writeFileSync(join(packageCopy, RULES), typeof content === "string" ? content : JSON.stringify(content));
  expect(await runCopy("list", "--demo")).toMatchObject({ code: 6, stderr: expect.stringContaining(RULES) });
  const report = await runCopy("selftest", "--json");
  expect([report.code, report.json().ok]).toEqual([6, false]);
});
