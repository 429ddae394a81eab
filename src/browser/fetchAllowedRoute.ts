// The only function that sends requests. It is serialized into the page, so it must not reference any outer value.
import type { Route, SiteRules } from "./guard/siteRules.ts";

/** A request, identified by its route's name. Paths are defined only in the rule file. */
export interface RouteCall {
  route: string;
  /** A value for each `{name}` in the route's path. */
  ids?: Record<string, string>;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  /** Sends the request even when nobody is signed in. */
  withoutLogin?: boolean;
}

export interface FetchInput {
  call: RouteCall;
  rules: SiteRules;
  origin: string;
  /** The request times out after the site has sent no data for this long. */
  stallTimeoutMs: number;
}

export interface RouteResponse {
  outcome: "response";
  /** The route that responded: the requested one, or the session route if that had to be read first and failed. */
  route: string;
  status: number;
  /** Only the headers in `EXPOSED_HEADERS`, which distinguish a firewall's response from the site's. */
  headers: Record<string, string>;
  /** The JSON body. Any other body is replaced by `<html>` or `[text]`, and the firewall phrases that it contained. */
  body: string;
  /** For a route with `fields`: the complete JSON body with every value cleared, which shows its structure. */
  emptiedBody?: string;
}

export type FetchResult =
  | RouteResponse
  | { outcome: "refused"; reason: "route" | "id" | "query" | "header" }
  | { outcome: "signed-out" | "redirected" | "timed-out" | "unreachable" };

export async function fetchAllowedRoute({ call, rules, origin, stallTimeoutMs }: FetchInput): Promise<FetchResult> {
  const EXPOSED_HEADERS =
    /^(content-type|retry-after|server|via|x-cache|x-amzn-(waf-action|errortype)|cf-(mitigated|ray)|block-event-id)$/;
  const FIREWALL_PHRASES = ["Request blocked", "Just a moment"];
  const { auth, routes } = rules;
  const { ids = {}, query = {}, headers = {} } = call;
  // The token is kept between calls in a global of the page, and is never returned to Node.
  const page = globalThis as { dswebLogin?: { token?: string; secrets: string[] } };
  page.dswebLogin ??= { secrets: [] };
  const login = page.dswebLogin;
  const stallController = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function tryParseJson(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  }

  function isObject(value: unknown): value is Record<string, unknown> {
    return typeof value === "object" && value !== null;
  }

  /** Besides matching its pattern, an id must match `[\w-]+`, so that it cannot add a path segment, `..` or a query. */
  function isValidId(name: string): boolean {
    const value = ids[name] ?? "";
    return /^[\w-]+$/.test(value) && new RegExp(`^(?:${rules.ids[name]})$`).test(value);
  }

  function registerSecret(value: unknown): void {
    if (typeof value === "string" && value.length >= 16 && !login.secrets.includes(value)) login.secrets.push(value);
  }

  /** Replaces each registered secret in `text`, including occurrences with JSON-escaped punctuation. */
  function redactSecrets(text: string): string {
    const toEscapePattern = (character: string): string =>
      `(?:\\\\?\\${character}|\\\\u${character.charCodeAt(0).toString(16).padStart(4, "0")})`;
    return login.secrets.reduce(
      (redacted, secret) => redacted.replace(new RegExp(secret.replace(/\W/g, toEscapePattern), "gi"), "[login token]"),
      text,
    );
  }

  /** Returns `value` with only the primitives at `paths`. Paths apply to each item of an array. */
  function pickFields(value: unknown, paths: string[][]): unknown {
    if (Array.isArray(value)) return value.map((item) => pickFields(item, paths));
    if (!isObject(value)) return paths.some((path) => path.length === 0) ? value : null;
    const getChildPaths = (key: string): string[][] =>
      paths.filter(([first]) => first === key).map((path) => path.slice(1));
    const allowedKeys = Object.keys(value).filter((key) => getChildPaths(key).length > 0);
    return Object.fromEntries(allowedKeys.map((key) => [key, pickFields(value[key], getChildPaths(key))]));
  }

  function clearValues(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(clearValues);
    if (!isObject(value)) return { string: "", number: 0, boolean: false }[typeof value as string] ?? null;
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [/^[a-z_]{1,40}$/i.test(key) ? key : "?", clearValues(child)]),
    );
  }

  /** Redacts `text` before it is returned to Node: keeps only `fields`, and drops HTML, which can contain the token. */
  function sanitizeBody(text: string, { fields }: Route): Pick<RouteResponse, "body" | "emptiedBody"> {
    if (!fields && /^\s*(?:[{[]|$)/.test(text)) return { body: redactSecrets(text) };
    const json = tryParseJson(text);
    if (fields && isObject(json)) {
      const paths = fields.map((field) => field.split("."));
      return {
        body: redactSecrets(JSON.stringify(pickFields(json, paths))),
        emptiedBody: redactSecrets(JSON.stringify(clearValues(json))),
      };
    }
    const phrases = FIREWALL_PHRASES.filter((phrase) => text.toLowerCase().includes(phrase.toLowerCase()));
    return { body: text && [/^\s*</.test(text) ? "<html>" : "[text]", ...phrases].join(" ") };
  }

  function resetStallTimer(): void {
    clearTimeout(timer);
    timer = setTimeout(() => stallController.abort(), stallTimeoutMs);
  }

  /** Resets the stall timer on each chunk, so that a large response on a slow connection does not time out. */
  async function readResponseText(response: Response): Promise<string> {
    let text = "";
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk?.done === false; chunk = await reader?.read()) {
      text += chunk.value;
      resetStallTimer();
    }
    return text;
  }

  async function sendRequest(
    name: string,
    search: Record<string, string>,
    requestHeaders: Record<string, string>,
  ): Promise<FetchResult> {
    const route = routes[name] as Route;
    const url = new URL(origin + route.path.replace(/\{(\w+)\}/g, (_, id: string) => ids[id] ?? ""));
    url.search = new URLSearchParams(search).toString();
    resetStallTimer();
    const response = await fetch(url, {
      method: "GET",
      headers: requestHeaders,
      mode: "same-origin",
      redirect: "manual",
      cache: "no-store",
      signal: stallController.signal,
    });
    if (response.type === "opaqueredirect") return { outcome: "redirected" };
    const text = await readResponseText(response);
    const session = auth.kind === "session" && name === auth.route ? tryParseJson(text) : undefined;
    if (auth.kind === "session" && isObject(session)) {
      for (const [key, value] of Object.entries(session)) if (/token/i.test(key)) registerSecret(value);
      // An expired session's response can contain both a token and an error.
      const token = response.ok && !session.error && session[auth.field];
      if (token && typeof token === "string") login.token = token;
      else if (response.status === 200 && !call.withoutLogin) return { outcome: "signed-out" };
    }
    const exposedHeaders = [...response.headers].filter(([header]) => EXPOSED_HEADERS.test(header));
    return {
      outcome: "response",
      route: name,
      status: response.status,
      headers: Object.fromEntries(exposedHeaders.map(([header, value]) => [header, redactSecrets(value)])),
      ...sanitizeBody(text, route),
    };
  }

  /**
   * After sign-out, `key` remains with a null `value`. Old builds of DeepSeek stored the token without a JSON wrapper.
   */
  function readStoredToken(key: string): string | undefined {
    const stored = localStorage.getItem(key) ?? "";
    const parsed = tryParseJson(stored);
    const token = isObject(parsed) ? parsed.value : parsed === undefined ? stored : parsed;
    registerSecret(token);
    return typeof token === "string" ? token : undefined;
  }

  const route = Object.hasOwn(routes, call.route) ? routes[call.route] : undefined;
  if (!route) return { outcome: "refused", reason: "route" };
  if (!route.ids.every(isValidId)) return { outcome: "refused", reason: "id" };
  if (Object.keys(query).some((name) => !route.query.includes(name))) return { outcome: "refused", reason: "query" };
  if (Object.keys(headers).some((name) => !rules.headers.includes(name.toLowerCase())))
    return { outcome: "refused", reason: "header" };
  // The sign-in window can be on another site, such as Google's.
  if (location.origin !== origin) return { outcome: "unreachable" };

  try {
    const needsLogin = !route.public && !call.withoutLogin;
    if (auth.kind === "localStorage") login.token = readStoredToken(auth.key);
    if (auth.kind === "session" && (call.route === auth.route || !login.token)) {
      login.token = undefined;
      const session = await sendRequest(auth.route, {}, {});
      if (call.route === auth.route || (!login.token && needsLogin)) return session;
    }
    if (auth.kind !== "cookie" && !login.token && needsLogin) return { outcome: "signed-out" };

    const requestHeaders = { ...headers };
    for (const [header, key] of Object.entries(rules.storedHeaders)) {
      const value = localStorage.getItem(key) ?? "";
      if (/^[!-~]+$/.test(value)) requestHeaders[header] = value;
    }
    if (login.token) requestHeaders.authorization = `Bearer ${login.token}`;
    return await sendRequest(call.route, query, requestHeaders);
  } catch {
    return { outcome: stallController.signal.aborted ? "timed-out" : "unreachable" };
  } finally {
    clearTimeout(timer);
  }
}
