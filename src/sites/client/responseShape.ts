// Describes a response for a bug report: its keys, their types, and its enum values.

import type { RouteResponse } from "../../browser/fetchAllowedRoute.ts";
import { isObject, tryParseJson } from "../../shared/json.ts";
import { isMadeOfApiWords, type JsonPosition, NameFilter } from "./nameFilter.ts";

const LIMITS = { depth: 12, lines: 150, fields: 60, values: 12 };
const REDACTED_KEY = "<key>";
/** Below these fields, a user or a model chose the keys and the values. */
const FREE_FORM_FIELD =
  /^(inputs?|output|args|arguments|params|parameters|variables|constants|properties|attributes|tags|labels)$/;
const ROOT_POSITION: JsonPosition = { key: "", depth: 0, isInArray: false, isFreeForm: false };

/** The union of the values at one JSON path, across all array items. */
interface Shape {
  types: Set<string>;
  fields: Map<string, Shape>;
}

const createShape = (): Shape => ({ types: new Set(), fields: new Map() });

function describeType(value: unknown, position: JsonPosition, filter: NameFilter): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return value.length > 0 ? "array" : "empty array";
  return filter.isPrintableValue(value, position) ? JSON.stringify(value) : typeof value;
}

function addToShape(shape: Shape, value: unknown, position: JsonPosition, filter: NameFilter): Shape {
  shape.types.add(describeType(value, position, filter));
  if (position.depth === LIMITS.depth) return shape;
  const addField = (name: string, inner: unknown, overrides: Partial<JsonPosition>): void => {
    const childPosition = { ...position, depth: position.depth + 1, ...overrides };
    shape.fields.set(name, addToShape(shape.fields.get(name) ?? createShape(), inner, childPosition, filter));
  };
  if (Array.isArray(value)) for (const item of value) addField("[]", item, { isInArray: true });
  if (!isObject(value)) return shape;
  const shownKeys = filter.getPrintableKeys(value, position);
  for (const [key, inner] of Object.entries(value)) {
    const isFreeForm = position.isFreeForm || FREE_FORM_FIELD.test(key);
    if (shownKeys.has(key)) addField(key, inner, { key, isFreeForm });
    else addField(REDACTED_KEY, inner, { key: "", isFreeForm });
  }
  return shape;
}

function addMissingFields(shape: Shape, source: Shape): void {
  for (const [name, field] of source.fields) {
    const existing = shape.fields.get(name);
    if (existing) addMissingFields(existing, field);
    else shape.fields.set(name, field);
  }
}

function formatShape(name: string, { types, fields }: Shape, maxDepth: number): string[] {
  const shownTypes = [...types].slice(0, LIMITS.values).join(" | ") + (types.size > LIMITS.values ? " | …" : "");
  if (maxDepth === 0) return [`${name}: ${shownTypes}${fields.size > 0 ? " …" : ""}`];
  const inner = [...fields].slice(0, LIMITS.fields).flatMap(([key, field]) => formatShape(key, field, maxDepth - 1));
  if (fields.size > LIMITS.fields) inner.push("…");
  return [`${name}: ${shownTypes}`, ...inner.map((line) => `  ${line}`)];
}

function describeBody({ body, emptiedBody }: RouteResponse): string[] {
  const json = tryParseJson(body);
  // `fetchAllowedRoute` has already replaced a non-JSON body with a fixed summary.
  if (json === undefined) return [`body: ${body || "empty"}`];
  const shape = addToShape(createShape(), json, ROOT_POSITION, new NameFilter(json));
  // For the account route, `body` has only the allowed fields. `emptiedBody` has the other keys, with empty values.
  if (emptiedBody)
    addMissingFields(
      shape,
      addToShape(createShape(), tryParseJson(emptiedBody), ROOT_POSITION, new NameFilter(undefined)),
    );
  // Reduces `maxDepth` until the output has at most `LIMITS.lines` lines.
  for (let maxDepth = LIMITS.depth; ; maxDepth--) {
    const lines = formatShape("body", shape, maxDepth);
    if (lines.length <= LIMITS.lines) return lines;
  }
}

/** Returns lines with the route, status, firewall headers, keys, types and enum values of `response`. */
export function describeResponse(response: RouteResponse): string[] {
  const headers = Object.entries(response.headers).map(
    ([name, value]) => `${name}: ${isMadeOfApiWords(value.toLowerCase()) ? value : "present"}`,
  );
  return [`GET ${response.route}: HTTP ${response.status}`, ...headers, ...describeBody(response)];
}
