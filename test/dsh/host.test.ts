import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { ROUTES } from "../../src/frontends/dsh/protocol.ts";
import { copyBuiltPackage, createPlanningChats, PLANTED_WRITE, SECRET, sendRawRequest } from "../support/agents.ts";
import { createEnvironment, writeTempFile } from "../support/cli.ts";
import { createUuid, toMappingExport } from "../support/deepseek.ts";
import { COOKIE, startFakeHost } from "./fakeHost.ts";

// The plugin runs in this process.
Object.assign(process.env, createEnvironment());
const config = { from: writeTempFile("conversations.json", createPlanningChats().map(toMappingExport)) };
const OWN_PAGE = { cookie: COOKIE, "x-dsweb": "1" };
const createRouteClient = (host) => (route, headers, method) =>
  sendRawRequest(`${host.url}api/dsweb/${route}`, headers, method);
const createToolClient = (host) => (args) => host.tools.get("read_deepseek_web").execute(args, {});

describe.each(["fetch", "rejection"])("where DSH guards routes by %s", (routes) => {
  test("its own page gets the list and a pack, masked and never cached", async () => {
    const requestRoute = createRouteClient(await startFakeHost({ config, routes }));
    const [list, pack] = [
      await requestRoute("list", OWN_PAGE),
      await requestRoute(`pack?chat=${createUuid(2)}`, OWN_PAGE),
    ];
    expect(JSON.parse(list.body).value.chats.map(({ id }) => id)).toEqual([0, 1, 2, 3].map(createUuid));
    expect(JSON.parse(pack.body).value.pack).toContain("Keep that key out of the script.");
    for (const { headers, body } of [list, pack]) {
      expect(headers["cache-control"]).toBe("no-store");
      expect(body).not.toContain(SECRET);
    }
  });

  test("a request without DSH's login, without our header, or by another method is refused", async () => {
    const requestRoute = createRouteClient(await startFakeHost({ config, routes }));
    for (const route of ROUTES) {
      expect((await requestRoute(route, { "x-dsweb": "1" })).status).toBe(401);
      expect((await requestRoute(route, { cookie: COOKIE })).status).toBe(403);
      expect([403, 404]).toContain((await requestRoute(route, OWN_PAGE, "POST")).status);
    }
  });

  test("unloading takes the tool and the routes away", async () => {
    const host = await startFakeHost({ config, routes });
    await host.unload();
    expect(host.tools.size).toBe(0);
    expect((await createRouteClient(host)("list", OWN_PAGE)).status).toBe(404);
  });
});

test("the tool checks its own arguments, and lets pass those that a model fills in needlessly", async () => {
  const callTool = createToolClient(await startFakeHost({ config }));
  for (const args of [undefined, "list", {}, { action: 42 }, { action: "constructor" }]) {
    await expect(callTool(args)).rejects.toThrow("action must be one of: list, read, search, rounds");
  }
  await expect(callTool({ action: "read", query: ["cache"] })).rejects.toThrow("query must be a string");
  await expect(callTool({ action: "read", title: "泄漏" })).rejects.toThrow("The only arguments are: action, ");
  await expect(callTool({ action: "list", count: "many" })).rejects.toThrow("count");
  expect(await callTool({ action: "read", query: "泄漏", count: 20, rounds: "", goal: null })).toContain(
    "因为没有关闭连接。",
  );
});

test.each([
  ["a planted write", (root) => writeTempFile("dist/planted.js", PLANTED_WRITE, root), config, "dist/planted.js:1"],
  ["a lost rule file", (root) => rmSync(join(root, "readonly.guard.json")), config, "self-check failed"],
  ["lost libraries", (root) => rmSync(join(root, "dist/vendor"), { recursive: true }), config, "vendor"],
  ["a misspelt setting", () => {}, { form: "chats.zip" }, "cordis.patch.yml"],
])("after %s the plugin loads, serves no chat, and says why", async (_, corruptPackage, settings, reason) => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const root = copyBuiltPackage();
  corruptPackage(root);
  const host = await startFakeHost({ config: settings, root });
  const reply = JSON.parse((await createRouteClient(host)("list", OWN_PAGE)).body);
  expect(reply).toEqual({ failure: { cause: expect.any(String), detail: expect.stringContaining(reason) } });
  await expect(createToolClient(host)({ action: "list" })).rejects.toThrow(reason);
  expect(logged).toHaveBeenCalledWith(expect.stringContaining(reason));
});

test("no sign-in window opens for a source that has no login", async () => {
  const requestRoute = createRouteClient(await startFakeHost({ config }));
  expect(JSON.parse((await requestRoute("login", OWN_PAGE)).body).failure).toMatchObject({ cause: "settings" });
});

test("an action that reads one chat refuses several, and does not read the newest instead", async () => {
  const tool = createToolClient(await startFakeHost({ config }));
  await expect(tool({ action: "rounds", chats: ["泄漏"] })).rejects.toThrow("Name one chat");
  expect(await tool({ action: "rounds", chat: "泄漏", chats: [], site: "DeepSeek" })).toContain("因为没有关闭连接。");
});
