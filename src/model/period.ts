import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";

/** Bounds on a chat's last update, both inclusive. */
export interface Period {
  since?: number;
  until?: number;
}

export const isInPeriod = ({ since = -Infinity, until = Infinity }: Period, time: number): boolean =>
  time >= since && time <= until;

const DATE =
  /^(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?|月?)$/;

/** Returns the first and last millisecond of the month, day, minute or second in `text`. The default zone is local. */
export function parseDate(text: string): [first: number, last: number] | undefined {
  const match = DATE.exec(text.trim());
  if (!match) return undefined;
  const fields = match.slice(1, 7).filter(Boolean).map(Number);
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0] = fields;
  const daysInMonth = new Date(Date.UTC(year, month, 0)).getUTCDate();
  if (year < 1970 || month < 1 || month > 12 || day < 1 || day > daysInMonth) return undefined;
  if (hour > 23 || minute > 59 || second > 59) return undefined;

  const zone = match[8];
  const offset = zone ? Date.parse(`1970-01-01T00:00${zone}`) : 0;
  const toTimestamp = ([y = 0, m = 1, d = 1, ...clock]: number[]): number =>
    zone ? Date.UTC(y, m - 1, d, ...clock) + offset : new Date(y, m - 1, d, ...clock).getTime();
  const nextFields = fields.with(-1, (fields.at(-1) ?? 0) + 1);
  return Number.isNaN(offset) ? undefined : [toTimestamp(fields), toTimestamp(nextFields) - 1];
}

/** Parses `since` and `until`. `prefix` precedes their names in error messages: `--` on the command line. */
export function parsePeriod(input: { since?: string; until?: string }, prefix = ""): Period {
  const parseBounds = (name: "since" | "until"): [number, number] | undefined => {
    const text = input[name];
    const parsed = text === undefined ? undefined : parseDate(text);
    if (text === undefined || parsed) return parsed;
    throw new DswebError("usage", msg("usage.notADate", prefix + name, text), msg("usage.dateForm"));
  };
  const [since, until] = [parseBounds("since")?.[0], parseBounds("until")?.[1]];
  if (since !== undefined && until !== undefined && since > until) {
    throw new DswebError("usage", msg("usage.emptyPeriod", `${prefix}since`, `${prefix}until`));
  }
  return { since, until };
}
