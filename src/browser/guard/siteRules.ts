// Parses one site's block of the rule file. It uses no schema library, whose import would add 10 ms to every command.
import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { asNonEmptyString, asObject, isObject } from "../../shared/json.ts";

/** The location of the login: the cookies, the `localStorage` item `key`, or `field` in the response of `route`. */
type Auth =
  { kind: "cookie" } | { kind: "localStorage"; key: string } | { kind: "session"; route: string; field: string };

export interface Route {
  /** A template, such as `/chats/{id}`. */
  path: string;
  /** The names of the placeholders in `path`. */
  ids: string[];
  /** The allowed query parameter names. */
  query: string[];
  /** If defined, only these fields of the response are returned to Node. */
  fields?: string[];
  /** Whether the route can be read without a login. */
  public: boolean;
}

/** Must be serializable, since it is passed to `fetchAllowedRoute` in the page. */
export interface SiteRules {
  auth: Auth;
  /** Maps each placeholder name to the pattern that its entire value must match. */
  ids: Record<string, string>;
  /** The headers that a caller may add. */
  headers: string[];
  /** Maps a header name to the `localStorage` key that holds its value. */
  storedHeaders: Record<string, string>;
  routes: Record<string, Route>;
  /** Patterns for the endpoints that change something. */
  writeEndpoints: string[];
}

const PATH_TEMPLATE = /^(?:\/[\w-]+)(?:\/(?:[\w-]+|\{\w+\}))*$/;

export function throwInvalidField(field: string): never {
  throw new DswebError("self-check", msg("guard.invalidField", field));
}

export const requireString = (value: unknown, field: string): string =>
  asNonEmptyString(value) ?? throwInvalidField(field);

export function requireStrings(value: unknown, field: string): string[] {
  return Array.isArray(value) ? value.map((item) => requireString(item, field)) : throwInvalidField(field);
}

export function parseRecord<T>(
  value: unknown,
  field: string,
  parseValue: (value: unknown, field: string) => T,
): Record<string, T> {
  if (!isObject(value)) throwInvalidField(field);
  return Object.fromEntries(
    Object.entries(value).map(([name, child]) => [name, parseValue(child, `${field}.${name}`)]),
  );
}

function parseRoute(value: unknown, field: string, idPatterns: Record<string, string>): Route {
  const route = asObject(value);
  const path = requireString(route.path, `${field}.path`);
  const ids = path.split("/").flatMap((part) => (part.startsWith("{") ? part.slice(1, -1) : []));
  if (!PATH_TEMPLATE.test(path) || !ids.every((id) => Object.hasOwn(idPatterns, id)))
    throwInvalidField(`${field}.path`);
  const fields = route.fields === undefined ? undefined : requireStrings(route.fields, `${field}.fields`);
  if (fields?.some((name) => name.toLowerCase().includes("token"))) throwInvalidField(`${field}.fields`);
  return {
    path,
    ids,
    query: requireStrings(route.query ?? [], `${field}.query`),
    fields,
    public: route.public === true,
  };
}

function parseAuth(value: unknown, field: string, routes: Record<string, Route>): Auth {
  const auth = asObject(value);
  if (auth.kind === "cookie") return { kind: auth.kind };
  if (auth.kind === "localStorage") return { kind: auth.kind, key: requireString(auth.key, `${field}.key`) };
  const route = requireString(auth.route, `${field}.route`);
  const session = routes[route];
  // A session route may have no query, which can switch the workspace, and needs `fields`: its response has the token.
  if (auth.kind !== "session" || !session?.fields || session.query.length + session.ids.length > 0)
    throwInvalidField(field);
  return { kind: "session", route, field: requireString(auth.field, `${field}.field`) };
}

export function parseSiteRules(value: unknown, field: string): SiteRules {
  const site = asObject(value);
  const ids = parseRecord(site.ids ?? {}, `${field}.ids`, requireString);
  const routes = parseRecord(site.routes, `${field}.routes`, (route, routeField) => parseRoute(route, routeField, ids));
  return {
    auth: parseAuth(site.auth, `${field}.auth`, routes),
    ids,
    headers: requireStrings(site.headers ?? [], `${field}.headers`),
    storedHeaders: parseRecord(site.storedHeaders ?? {}, `${field}.storedHeaders`, requireString),
    routes,
    writeEndpoints: requireStrings(site.writeEndpoints, `${field}.writeEndpoints`),
  };
}

/** Formats a route like `/chats/{id}?limit&offset`. */
export const formatRoute = ({ path, query }: Route): string => (query.length > 0 ? `${path}?${query.join("&")}` : path);

/** Whether `url` matches one of `routes`, with valid ids and only allowed query parameter names. */
export function isAllowedRoute({ routes, ids }: SiteRules, url: URL): boolean {
  return Object.values(routes).some(({ path, query }) => {
    const pattern = path.replace(/\{(\w+)\}/g, (_, name: string) => `(?=[\\w-]+(?:/|$))(?:${ids[name]})`);
    return (
      new RegExp(`^${pattern}$`).test(url.pathname) &&
      [...url.searchParams.keys()].every((name) => query.includes(name))
    );
  });
}
