import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { resolveSettings, toSavedSettings } from "../../src/browser/launchSettings.ts";
import { parseProxy } from "../../src/browser/proxy.ts";
import { createTempDirectory, runCli } from "../support/cli.ts";
import { runPlainLogin, startMockServerAndDisplay } from "../support/live.ts";

const { site, env } = await startMockServerAndDisplay();
const isLinux = process.platform === "linux";

/** Forwards requests for the mock server, with a `via` header. It drops all others, and has no CONNECT handler. */
const proxyServer = createServer((incoming, outgoing) => {
  if (!incoming.url.startsWith(`${site.origin}/`)) return incoming.socket.destroy();
  const options = { method: incoming.method, headers: { ...incoming.headers, via: "mock-proxy" } };
  const forwarded = request(incoming.url, options, (response) =>
    response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
  );
  incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
});
await once(proxyServer.listen(0, "127.0.0.1"), "listening");
const proxyUrl = `http://127.0.0.1:${proxyServer.address().port}`;
afterAll(() => void proxyServer.close());
beforeEach(() => {
  env.DSWEB_HOME = createTempDirectory();
});

const runCommand = (args, overrides) => runCli(args, { env: { ...env, ...overrides } });
/** Empties the mock server's log, and returns the distinct `via` headers that it held. */
const takeViaHeaders = () => [...new Set(site.log.splice(0).map(({ headers }) => headers.via))];

test("login uses DSWEB_PROXY and saves it, and a later value overrides it for one run", async () => {
  expect((await runCommand(["login"], { DSWEB_PROXY: proxyUrl })).code).toBe(0);
  expect(takeViaHeaders()).toEqual(["mock-proxy"]);
  expect((await runCommand(["list"], { DSWEB_PROXY: "direct" })).code).toBe(0);
  expect(takeViaHeaders()).toEqual([undefined]);
  expect(await runCommand(["doctor"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${proxyUrl} (saved`),
  });
  expect(takeViaHeaders()).toEqual(["mock-proxy"]);

  site.intercept = () => "drop";
  expect(await runCommand(["list"], { DSWEB_PROXY: "direct" })).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/Proxy: direct.*DSWEB_PROXY/),
  });
});

test("the unautomated window uses DSWEB_PROXY", async () => {
  const isLoaded = ({ path }) => path === "/worker.js";
  await runPlainLogin(site, ["--plain"], { ...env, DSWEB_PROXY: proxyUrl }, isLoaded);
  expect(site.log[0].path).toBe("/");
  expect(takeViaHeaders()).toEqual(["mock-proxy"]);
});

test.runIf(isLinux)(
  "a bare environment gets the display and proxy variables of login, without the password",
  async () => {
    const variables = { http_proxy: proxyUrl.replace("//", "//mei:s3cr@t@"), no_proxy: "<-loopback>" };
    expect((await runCommand(["login"], variables)).code).toBe(0);
    expect(readFileSync(join(env.DSWEB_HOME, "profiles/default/state.json"), "utf8")).not.toMatch(/mei|s3cr/);
    site.log = [];
    const names = Object.keys({ ...process.env, ...env }).filter((name) => !/^(DSWEB_|PATH$|HOME$)/.test(name));
    const result = await runCommand(["doctor", "--headed"], Object.fromEntries(names.map((name) => [name, undefined])));
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(`http_proxy=${proxyUrl}`) });
    expect(takeViaHeaders()).toEqual(["mock-proxy"]);
  },
);

test.runIf(isLinux)("saved variables are not mixed with those of another display or proxy", () => {
  const environment = { DISPLAY: ":0", XAUTHORITY: "/a", https_proxy: "mei:pw@one:1", XDG_CURRENT_DESKTOP: "KDE" };
  const saved = toSavedSettings({ proxy: "system", environment: { ...environment, API_KEY: "unrelated" } });
  expect(resolveSettings(saved, { DISPLAY: ":0" }).environment).toEqual({ ...environment, https_proxy: "one:1" });
  const current = { DISPLAY: ":1", ALL_PROXY: "two:2" };
  expect(resolveSettings(saved, current).environment).toEqual({ ...current, XDG_CURRENT_DESKTOP: "KDE" });
});

test("DSWEB_PROXY is normalised to Chromium's form", () => {
  const values = [" Direct ", "system", "127.0.0.1:7890", "HTTP://proxy:80/", "socks5h://[::1]:1080", "https://proxy"];
  expect(values.map(parseProxy).join(" ")).toBe(
    "direct system http://127.0.0.1:7890 http://proxy:80 socks5://[::1]:1080 https://proxy",
  );
  for (const value of ["none", "7890", "ftp://a:1", "http://a:99999", "http://a:1/x.pac", "http://", "a:1,direct://"])
    expect(() => parseProxy(value), value).toThrow(expect.objectContaining({ kind: "usage" }));
});

test.each([
  ["login", "http://mei:s3cret@127.0.0.1:1", "user name or password"],
  ["list", "127.0.0.1:1:mei:s3cret", "not a proxy URL"],
])("%s rejects DSWEB_PROXY=%s without printing it", async (command, DSWEB_PROXY, cause) => {
  const { code, stdout, stderr } = await runCommand([command, "--verbose"], { DSWEB_PROXY });
  expect([code, stderr, site.log]).toEqual([2, expect.stringContaining(cause), []]);
  expect(stdout + stderr).not.toContain("s3cret");
});
