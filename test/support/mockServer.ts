// The base of every site's mock server: an HTTP server on loopback that logs each request.
import { once } from "node:events";
import { createServer } from "node:http";

export const createHtmlResponse = (status, body, headers = {}) => ({
  status,
  body,
  headers: { "content-type": "text/html", ...headers },
});

export const CLOUDFLARE_CHALLENGE = createHtmlResponse(403, "<title>Just a moment...</title>", {
  "cf-mitigated": "challenge",
});

export const isHeadless = ({ headers }) => headers["user-agent"].includes("Headless");

/** Returns a web app page that sets `cookie` if `site.signsIn`. Like the real apps, it then sends a POST. */
export function createCookieAppResponse(site, cookie) {
  const page = `<!doctype html><h1>Mock server</h1><script>fetch("/loaded", { method: "POST" })</script>`;
  return createHtmlResponse(
    200,
    page,
    site.signsIn ? { "set-cookie": `${cookie}; Path=/; Max-Age=86400; HttpOnly` } : {},
  );
}

/** Returns a function that finds a request's route name in `routes`: `{ name: [path pattern, ...allowed query names] }`. */
export const createRouteFinder =
  (routes) =>
  ({ path, query }) =>
    Object.entries(routes).find(
      ([, [pattern, ...names]]) =>
        new RegExp(`^${pattern}$`).test(path) && Object.keys(query).every((name) => names.includes(name)),
    )?.[0];

/**
 * Responds with `handleRequest(site, request)`. `findRoute(request)` names the allowed route that a request is for, if any.
 * On the result, `log` holds every request, and `intercept(request)` may return, or resolve to,
 * `{ status, headers, body }` to override the response, or "hang" or "drop".
 */
export async function startMockServer({ createDefaults, handleRequest, findRoute }) {
  const createInitialState = () => ({ log: [], intercept: undefined, maxConcurrency: 0, ...createDefaults() });
  let activeRequestCount = 0;
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, site.origin);
    const { method, headers } = incoming;
    const query = Object.fromEntries(url.searchParams);
    const request = { method, path: url.pathname, query, headers, time: Date.now(), route: undefined };
    if (method === "GET") request.route = findRoute(request);
    site.log.push(request);
    site.maxConcurrency = Math.max(site.maxConcurrency, ++activeRequestCount);
    outgoing.on("close", () => activeRequestCount--);
    const response = (await site.intercept?.(request)) ?? handleRequest(site, request);
    if (response === "drop") incoming.socket.destroy();
    if (typeof response === "string") return;
    // API responses are cacheable, so that tests can verify that dsweb bypasses the browser's cache.
    const defaultHeaders = {
      "content-type": "application/json",
      "cache-control": /^\/(backend-)?api/.test(request.path) ? "max-age=600" : "no-store",
    };
    outgoing.writeHead(response.status ?? 200, { ...defaultHeaders, ...response.headers });
    outgoing.end(typeof response.body === "string" ? response.body : JSON.stringify(response.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = {
    ...createInitialState(),
    origin: `http://127.0.0.1:${server.address().port}`,
    reset: () => Object.assign(site, createInitialState()),
    getRequests: (route) => site.log.filter((request) => request.route === route),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return site;
}
