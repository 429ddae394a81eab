// The dates that exporters write in a header or beside a label, in the locale and time zone of the user's browser.
import { asTime } from "../../shared/json.ts";

const ISO_WITH_ZONE = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z| ?[+-]\d\d:?\d\d)/;
const DATE_TIME =
  /(?<!\d)(\d{1,4})([-/.年])(\d{1,2})[-/.月](\d{1,4})日?(?:[,T\s]{0,3}([上下]午)? ?(\d{1,2}):(\d\d)(?::(\d\d))?\s?([ap]m)?)?/i;
const MONTH_NAME_DATE = /\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* \d{1,2}, \d{4}/;

/** Whether `samples` write the day before the month. Undefined if they do not show it. */
export function detectDayFirst(samples: string[]): boolean | undefined {
  const dates = samples.flatMap((sample) => {
    const [, first = "", separator, second, , , , , , period = ""] = DATE_TIME.exec(sample) ?? [];
    return first && first.length < 4 ? [{ first: Number(first), second: Number(second), separator, period }] : [];
  });
  if (dates.some(({ first, separator }) => first > 12 || separator === ".")) return true;
  return dates.some(({ second, period }) => second > 12 || /M/.test(period)) ? false : undefined;
}

/** Epoch milliseconds of the first date in `text`. Undefined for `1/2/2026` when `isDayFirst` is unknown. */
export function parseDate(text: string, isDayFirst: boolean | undefined): number | undefined {
  const unambiguous = ISO_WITH_ZONE.exec(text) ?? MONTH_NAME_DATE.exec(text);
  if (unambiguous) return asTime(unambiguous[0]);
  const [, first = "", , second, third = "", prefix, hour = 0, minute = 0, seconds = 0, suffix] =
    DATE_TIME.exec(text) ?? [];
  const isYearFirst = first.length === 4;
  if (!isYearFirst && (third.length !== 4 || (isDayFirst === undefined && first !== second))) return undefined;
  const yearLast = isDayFirst ? [third, second, first] : [third, first, second];
  const [year = 0, month = 0, day = 0] = (isYearFirst ? [first, second, third] : yearLast).map(Number);
  if (month > 12 || day > 31) return undefined;
  const period = prefix ?? suffix;
  const hours = period ? (Number(hour) % 12) + (/下|p/i.test(period) ? 12 : 0) : Number(hour);
  return asTime(new Date(year, month - 1, day, hours, Number(minute), Number(seconds)).getTime());
}
