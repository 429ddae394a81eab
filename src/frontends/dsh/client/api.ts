import { OWN_PAGE_HEADER, type Reply, type Route, type RouteResults } from "../protocol.ts";
import { getStrings } from "./strings.ts";

export type Query = Record<string, string | undefined>;

/** Some newer DSH shells provide their own transport to the host. */
const shell = globalThis as { __DSH_TRANSPORT__?: Partial<Pick<Window, "fetch">> };

/** Sends a GET to `route` of the plugin's host. Never rejects: a network or HTTP error becomes a `failure`. */
export async function requestRoute<R extends Route>(
  route: R,
  query: Query,
  signal?: AbortSignal,
): Promise<Reply<RouteResults[R]>> {
  const transport = (shell.__DSH_TRANSPORT__?.fetch ? shell.__DSH_TRANSPORT__ : window) as Pick<Window, "fetch">;
  const search = new URLSearchParams({ lang: getStrings().language });
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, value);
  try {
    // The URL is relative, since newer DSH can sit under a path prefix.
    const response = await transport.fetch(`api/dsweb/${route}?${search}`, {
      headers: { [OWN_PAGE_HEADER]: "1" },
      signal,
    });
    if (!response.ok) return { failure: { cause: "dshRefused", detail: `HTTP ${response.status}` } };
    return await response.json();
  } catch {
    return { failure: { cause: "dshStopped" } };
  }
}

/** `requestRoute` for React effects. Returns a function that aborts the request and suppresses `onReply`. */
export function startRequest<R extends Route>(
  route: R,
  query: Query,
  onReply: (reply: Reply<RouteResults[R]>) => void,
): () => void {
  const request = new AbortController();
  void requestRoute(route, query, request.signal).then((reply) => request.signal.aborted || onReply(reply));
  return () => request.abort();
}
