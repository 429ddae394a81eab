// The subset of DSH's host API that the plugin uses. No other host file depends on DSH's version.
import { isLoopbackHost } from "../../shared/loopback.ts";
import { OWN_PAGE_HEADER, ROUTES, type Route } from "./protocol.ts";

type Dispose = () => unknown;
type FetchRoute = {
  path: string;
  methods: string[];
  requestBody: "buffered";
  fetch: (request: Request) => Promise<Response>;
};

interface NodeRequest {
  method?: string;
  url?: string;
  headers: Record<string, string | string[] | undefined>;
}

interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): unknown;
  end(body: string): unknown;
  once(event: "close", listener: () => void): unknown;
}

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: object;
  output: { schema: object; render(args: unknown, text: string): object[] };
  execute(args: unknown, execution?: { signal?: AbortSignal }): Promise<string>;
}

export interface Harness {
  effect(start: () => Dispose): unknown;
  inject(services: string[], start: (scope: Harness) => void): unknown;
  tools: { register(tool: ToolDefinition): Dispose };
  webServer: {
    register(route: { kind: "exact"; path: string; handler(req: NodeRequest, res: NodeResponse): unknown }): Dispose;
  };
  /** 0.1.0-rc.8 has neither member. */
  connection: {
    fetch?: { register(route: FetchRoute): Dispose };
    requestRejection?(req: NodeRequest): number | undefined;
  };
}

type QueryHandler = (query: URLSearchParams, signal: AbortSignal) => Promise<unknown>;
type RouteHandler = (route: Route, ...args: Parameters<QueryHandler>) => Promise<unknown>;

const FORBIDDEN = 403;
// Without no-store, the browser may keep chat text in its disk cache.
const HEADERS = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };

/**
 * Returns the HTTP status that rejects `req`, if any. DSH does not check plain routes. The Host check stops DNS
 * rebinding.
 */
function getRejectionStatus(req: NodeRequest, { connection }: Harness): number | undefined {
  const { host, origin, [OWN_PAGE_HEADER]: ownPageHeader } = req.headers;
  if (req.method !== "GET" || !ownPageHeader) return FORBIDDEN;
  if (connection.requestRejection) return connection.requestRejection(req);
  const isSameOrigin = origin === undefined || origin === `http://${host}`;
  return isSameOrigin && isLoopbackHost(String(host).replace(/:\d+$/, "")) ? undefined : FORBIDDEN;
}

function addPlainRoute(scope: Harness, path: string, handleQuery: QueryHandler): Dispose {
  async function handleRequest(req: NodeRequest, res: NodeResponse): Promise<void> {
    const rejectionStatus = getRejectionStatus(req, scope);
    const disconnect = new AbortController();
    res.once("close", () => disconnect.abort());
    const body = rejectionStatus
      ? null
      : await handleQuery(new URL(req.url ?? "", "http://host").searchParams, disconnect.signal);
    res.writeHead(rejectionStatus ?? 200, HEADERS);
    res.end(JSON.stringify(body));
  }
  return scope.webServer.register({ kind: "exact", path, handler: handleRequest });
}

function addRoute(scope: Harness, path: string, handleQuery: QueryHandler): Dispose {
  // For a fetch route, DSH has already checked Host, Origin and its login cookie.
  const handleRequest = async ({ headers, url, signal }: Request): Promise<Response> =>
    headers.has(OWN_PAGE_HEADER)
      ? Response.json(await handleQuery(new URL(url).searchParams, signal), { headers: HEADERS })
      : new Response(null, { status: FORBIDDEN });
  const route: FetchRoute = { path, methods: ["GET"], requestBody: "buffered", fetch: handleRequest };
  return scope.connection.fetch?.register(route) ?? addPlainRoute(scope, path, handleQuery);
}

/** Registers each of `ROUTES` until the plugin unloads. They serve JSON to DSH's own page only. */
export function addRoutes(ctx: Harness, handleRoute: RouteHandler, onError: (error: unknown) => void): void {
  // The headless profile has neither service, so they cannot be in the plugin's own `inject`.
  ctx.inject(["webServer", "connection"], (scope) => {
    try {
      for (const route of ROUTES)
        scope.effect(() => addRoute(scope, `/api/dsweb/${route}`, handleRoute.bind(null, route)));
    } catch (error) {
      // DSH ignores errors from this callback.
      onError(error);
    }
  });
}
