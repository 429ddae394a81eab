import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { ROUTES } from "../../src/frontends/dsh/protocol.ts";
import { createPlanningChats, listBrowserPids, SECRET, sendRawRequest } from "../support/agents.ts";
import { CLI, createTempDirectory, ROOT, writeTempFile } from "../support/cli.ts";
import { createSavedResponse, createUuid } from "../support/deepseek.ts";
import { startSignedInSite } from "../support/live.ts";
import { createPageOpener } from "../support/page.ts";
import { createDshHome, spawnDsh, startDsh } from "./dsh.ts";

const { site, env: liveEnv, run } = await startSignedInSite();
const env = { ...liveEnv, DSWEB_ARCHIVE: join(createTempDirectory(), "archive") };
const openPage = await createPageOpener();
const dsh = await startDsh({ env });
afterAll(() => dsh.stop());
const OWN_PAGE = { "x-dsweb": "1" };
const PATCH = "profiles/web/cordis.patch.yml";

beforeEach(() => {
  site.chats = createPlanningChats();
});

test("the model lists, reads and opens rounds through read_deepseek_web, and sees no secret", async () => {
  expect(await dsh.callTool({ action: "list" })).toContain(`${createUuid(1)}  2026-09-20 14:13  连接池泄漏`);
  const pack = await dsh.callTool({ action: "read", query: "cache" });
  expect(pack).toContain("The rollout takes one day.");
  expect(pack).toContain(`read_deepseek_web action="rounds" chat="${createUuid(0)}"`);
  const round = await dsh.callTool({ action: "rounds", query: createUuid(0), rounds: "2" });
  expect(round.match(/The \S+ takes one day/g)).toEqual(["The index takes one day"]);
  expect(await dsh.callTool({ action: "read", query: createUuid(2) })).toContain("Keep that key out of the script.");
  expect(JSON.stringify(dsh.model.requests)).not.toContain(SECRET);
});

test("the model searches the archive, which a command filled while DSH held the browser", async () => {
  await dsh.callTool({ action: "list" });
  expect(await run(["export", "--all"], env)).toMatchObject({ code: 0 });
  expect(await dsh.callTool({ action: "search", query: "关闭" })).toMatch(/连接池泄漏\n.*没有关闭连接/);
});

test("a long result reaches the model in pages, which DSH does not cut", async () => {
  site.chats = [createSavedResponse(["Write a lot", `${"很长的回答。\n".repeat(3500)}The end.`]).data.biz_data];
  let text = await dsh.callTool({ action: "rounds", rounds: "1" });
  const pages = Number(/\[Page 1 of (\d+)\..*page=2\.\]$/.exec(text)[1]);
  for (let page = 2; page <= pages; page++) text += await dsh.callTool({ action: "rounds", rounds: "1", page });
  expect(text.match(/很长的回答。/g)).toHaveLength(3500);
  expect(site.getRequests("chat")).toHaveLength(1);
});

test("an error tells the model what to do, or what the user must", async () => {
  expect(await dsh.callTool({ action: 42 })).toMatch(/^Error: action must be one of/);
  site.token = "another";
  expect(await dsh.callTool({ action: "list" })).toMatch(/"Web export"[\s\S]*Only the user/);
});

test("the routes refuse a foreign Host, another origin, a request without our header, and any write", async () => {
  for (const route of ROUTES) {
    const url = new URL(`api/dsweb/${route}`, dsh.url);
    const refused = [
      await sendRawRequest(url, { ...OWN_PAGE, host: `rebound.example:${url.port}` }),
      await sendRawRequest(url, { ...OWN_PAGE, host: `localhost.rebound.example:${url.port}` }),
      await sendRawRequest(url, { ...OWN_PAGE, origin: site.origin }),
      await sendRawRequest(url, { ...OWN_PAGE, origin: "null" }),
      await sendRawRequest(url),
      await sendRawRequest(url, OWN_PAGE, "POST"),
      await sendRawRequest(url, OWN_PAGE, "OPTIONS"),
    ];
    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
  }
  expect(site.log).toEqual([]);
  const own = await sendRawRequest(new URL("api/dsweb/list", dsh.url), { ...OWN_PAGE, origin: dsh.url.origin });
  expect(own.body).toContain("Cache design");
});

test("a page on another local origin can neither read a route nor make it run", async () => {
  const other = createServer((_, response) => response.end("Another local app"));
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => other.close());
  const page = await openPage(`http://127.0.0.1:${other.address().port}`);
  const outcomes = await page.evaluate(
    async ([url, headers]) => {
      const attempts = [{ headers }, { mode: "no-cors", headers }, {}].map((init) => fetch(url, init));
      return (await Promise.allSettled(attempts)).map(({ value }) => value?.type ?? "refused");
    },
    [`${dsh.url}api/dsweb/list`, OWN_PAGE],
  );
  expect(outcomes).toEqual(["refused", "opaque", "refused"]);
  expect(site.log).toEqual([]);
});

test("the tool also works in the headless profile, which then exits and leaves no browser", async () => {
  const first = dsh.model.requests.length;
  dsh.model.nextCall = { name: "read_deepseek_web", args: { action: "read" } };
  const headless = spawnDsh(["--profile", "headless", "Look it up."], { home: createDshHome(), model: dsh.model, env });
  expect(await headless.exited, headless.output).toEqual([0, null]);
  expect(dsh.model.toolResultSince(first)).toContain("The rollout takes one day.");
  await expect.poll(() => listBrowserPids(env.DSWEB_HOME)).toEqual([]);
});

test("DSH's own MCP client works with the set-up in the docs", async () => {
  const home = createDshHome();
  const [, documented] = /```yaml\n([^`]*dsh-mcp-client[^`]*)```/.exec(
    readFileSync(join(ROOT, "docs/agents.md"), "utf8"),
  );
  const local = documented.replace("command: dsweb", "command: node");
  writeTempFile(PATCH, local.replace("args: [mcp]", `args: ${JSON.stringify([CLI, "mcp"])}`), home);
  const withMcp = await startDsh({ home, env });
  onTestFinished(() => withMcp.stop());
  expect(await withMcp.callTool({ chat: "泄漏" }, "mcp__dsweb__handoff")).toContain("因为没有关闭连接。");
});

test("unloading the plugin closes the browser at once, and DSH runs on", async () => {
  await dsh.callTool({ action: "list" });
  expect(listBrowserPids(env.DSWEB_HOME)).toHaveLength(1);
  // A request that hangs keeps the browser from closing for being idle.
  site.intercept = () => "hang";
  const url = new URL("api/dsweb/pack", dsh.url);
  const pendingRequest = sendRawRequest(url, OWN_PAGE);
  await expect.poll(() => site.log).toHaveLength(2);
  writeTempFile(PATCH, "- id: dsweb\n  disabled: true\n", dsh.home);
  expect((await pendingRequest).body).toContain("shutting down");
  await expect.poll(() => listBrowserPids(env.DSWEB_HOME)).toEqual([]);
  expect((await sendRawRequest(url, OWN_PAGE)).status).toBe(404);
  await dsh.addWorkspace("still-running");
});
