// The host side of DSH releases after 0.1.0-rc.8, as their source has it. None of them can be installed for a test.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { ROOT } from "../support/cli.ts";

export const COOKIE = "dsh-login=1";
const PREFIX = "/behind/a/proxy";

/**
 * Loads the built plugin. With `routes: "fetch"` DSH checks the login cookie before it calls a route; with
 * `"rejection"` a route must ask. `files` are served beside the routes, all below a path prefix.
 */
export async function startFakeHost({ config, routes = "fetch", root = ROOT, files = {} }) {
  const [handlers, tools, disposers] = [new Map(), new Map(), []];
  const registerEntry = (table, key, value) => {
    table.set(key, value);
    return () => table.delete(key);
  };
  const requestRejection = (req) => (req.headers.cookie === COOKIE ? undefined : 401);
  const toNodeHandler = (route) => async (req, res) => {
    const rejectionStatus = requestRejection(req) ?? (route.methods.includes(req.method) ? undefined : 404);
    if (rejectionStatus) return res.writeHead(rejectionStatus).end();
    const response = await route.fetch(new Request(new URL(req.url, "http://dsh.internal"), { headers: req.headers }));
    res.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
  };
  const services = {
    tools: { register: (tool) => registerEntry(tools, tool.name, tool) },
    webServer: { register: ({ path, handler }) => registerEntry(handlers, path, handler) },
    connection: {
      requestRejection,
      ...(routes === "fetch" && {
        fetch: { register: (route) => registerEntry(handlers, route.path, toNodeHandler(route)) },
      }),
    },
  };
  // A context has only the services that were asked for.
  const createContext = (names) => ({
    ...Object.fromEntries(names.map((name) => [name, services[name]])),
    effect: (start) => disposers.push(start()),
    inject: (more, start) => start(createContext([...names, ...more])),
  });
  const plugin = await import(pathToFileURL(join(root, "dist/dsh.js")).href);
  plugin.apply(createContext(plugin.inject), config);

  const server = createServer((req, res) => {
    const path = req.url.split("?")[0].slice(PREFIX.length);
    if (!req.url.startsWith(PREFIX) || !(handlers.has(path) || path in files)) return res.writeHead(404).end();
    if (handlers.has(path)) return handlers.get(path)(req, res);
    const type = path.endsWith(".js") ? "text/javascript" : "text/html";
    res.writeHead(200, { "content-type": `${type}; charset=utf-8`, "set-cookie": COOKIE }).end(files[path]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const unload = () => Promise.all(disposers.splice(0).map((dispose) => dispose()));
  onTestFinished(async () => {
    await unload();
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}/`, tools, unload };
}
