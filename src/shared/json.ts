// Lenient readers for JSON that sites change without notice: a field of the wrong type counts as absent.
// A schema library would copy every object that it checks, which a large import cannot afford.

export type JsonObject = Record<string, unknown>;

/** Returns the value that `text` encodes, or undefined if `text` is not valid JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asObjects = (value: unknown): JsonObject[] => asArray(value).filter(isObject);

export const asNonEmptyString = (value: unknown): string | undefined =>
  typeof value === "string" && value ? value : undefined;

export const asNumber = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

export const asId = (value: unknown): string | undefined =>
  typeof value === "number" ? String(value) : asNonEmptyString(value);

const MAX_EPOCH_MILLISECONDS = 253_402_300_799_999;

/** Smaller epoch values are seconds. This value is the year 5138 in seconds, and 1973 in milliseconds. */
const MIN_EPOCH_MILLISECONDS = 1e11;

/** Converts epoch seconds, epoch milliseconds or an ISO 8601 string to epoch milliseconds, up to the year 9999. */
export function asTime(value: unknown): number | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  const epoch = Number(value);
  const time = Number.isNaN(epoch)
    ? Date.parse(String(value))
    : Math.round(epoch < MIN_EPOCH_MILLISECONDS ? epoch * 1000 : epoch);
  return time > 0 && time <= MAX_EPOCH_MILLISECONDS ? time : undefined;
}
