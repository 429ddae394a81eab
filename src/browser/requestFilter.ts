import type { ConnectOverCDPTransport } from "playwright-core";
import { isAllowedRoute, type SiteRules } from "./guard/siteRules.ts";
import { BLANK_TAB_COMMAND } from "./newTab.ts";

/** The parameters of the DevTools event `Fetch.requestPaused`. */
export interface PausedRequest {
  requestId: string;
  resourceType: string;
  request: Record<"method" | "url", string>;
}

export interface RequestFilter {
  origin: string;
  rules: SiteRules;
}

type FilterCommand =
  | { method: "Fetch.continueRequest"; params: { requestId: string } }
  | { method: "Fetch.failRequest"; params: { requestId: string; errorReason: "Aborted" } };

/** Returns the DevTools command that continues a GET of a route, or aborts any other request and every navigation. */
export function filterRequest({ origin, rules }: RequestFilter, paused: PausedRequest): FilterCommand {
  const { requestId, resourceType, request } = paused;
  const isSameOriginGet =
    resourceType !== "Document" && request.method === "GET" && request.url.startsWith(`${origin}/`);
  if (isSameOriginGet && isAllowedRoute(rules, new URL(request.url)))
    return { method: "Fetch.continueRequest", params: { requestId } };
  // After an aborted navigation the page stays as it was. Any other `errorReason` would show an error page.
  return { method: "Fetch.failRequest", params: { requestId, errorReason: "Aborted" } };
}

/** The id of `Fetch.enable`. The filter's command ids are negative, so that they cannot collide with Playwright's. */
const FIRST_COMMAND_ID = -1;

/**
 * Applies `filter` to every tab and worker of a browser that has no tab yet, and then opens a blank one. The browser
 * runs commands in order, so no page exists before the filter does. Returns the transport for Playwright, which
 * receives none of the filter's messages.
 */
export function installBrowserFilter(pipe: ConnectOverCDPTransport, filter: RequestFilter): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = { send: pipe.send, close: pipe.close };
  let nextId = FIRST_COMMAND_ID;
  const sendCommand = (command: object): void => pipe.send({ id: nextId--, ...command });

  pipe.onclose = (reason) => transport.onclose?.(reason);
  pipe.onmessage = (message) => {
    const received = message as { id?: number; sessionId?: string; error?: object; params: PausedRequest };
    const { id = 0, sessionId, error, params } = received;
    // If `Fetch.enable` fails, requests cannot be filtered, so the browser is closed.
    if (id === FIRST_COMMAND_ID && error) pipe.close();
    if (id < 0) return;
    const isPaused = !sessionId && "method" in message && message.method === "Fetch.requestPaused";
    if (isPaused) sendCommand(filterRequest(filter, params));
    else transport.onmessage?.(message);
  };
  sendCommand({ method: "Fetch.enable" });
  sendCommand(BLANK_TAB_COMMAND);
  return transport;
}
