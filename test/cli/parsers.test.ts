import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDate } from "../../src/model/period.ts";
import { parseRoundRanges } from "../../src/model/roundRanges.ts";
import { toSafeFileName } from "../../src/shared/fileNames.ts";
import { formatLocalDate, formatLocalIso } from "../../src/shared/time.ts";

const assertProperty = (...args) => fc.assert(fc.property(...args), { seed: 20270102, numRuns: 500 });
const times = fc.integer({ min: 1e9, max: 4e9 }).map((seconds) => seconds * 1000);
const createStringArbitrary = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 14 });

test("a day runs from its first local millisecond to its last", () =>
  assertProperty(times, (time) => {
    const [first, last] = parseDate(formatLocalDate(time));
    expect(
      [first - 1, first, last, last + 1].map((boundary) => formatLocalDate(boundary) === formatLocalDate(time)),
    ).toEqual([false, true, true, false]);
  }));

test("a time with an offset reads back as the instant that it was written from", () =>
  assertProperty(times, (time) => {
    expect([parseDate(formatLocalIso(time))[0], parseDate(new Date(time).toISOString())[0]]).toEqual([time, time]);
  }));

test("a month, and a date as people write it in Chinese, are understood", () => {
  expect(parseDate("2026-02")).toEqual([parseDate("2026/2/1")[0], parseDate("2026年2月28日")[1]]);
  expect(parseDate("2026-06-01T08:00+08:00")[0]).toBe(Date.parse("2026-06-01T00:00Z"));
});

test("any text is a real period or no date at all", () =>
  assertProperty(createStringArbitrary("2026", "-", "0", "1", "13", "31", "T", ":", "Z", "+", "99", " "), (text) => {
    const [first, last] = parseDate(text) ?? [0, 1];
    expect(last).toBeGreaterThan(first);
  }));

test("round ranges read back as they were written", () =>
  assertProperty(fc.array(fc.tuple(fc.integer({ min: 1, max: 999 }), fc.nat(9)), { minLength: 1 }), (spans) => {
    const text = spans.map(([first, extraCount]) => (extraCount ? `${first}-${first + extraCount}` : first)).join(", ");
    // PowerShell turns the commas into spaces.
    expect(parseRoundRanges(text.replaceAll(",", ""))).toEqual(parseRoundRanges(text));
    expect(parseRoundRanges(text)).toEqual(spans.map(([first, extraCount]) => [first, first + extraCount]));
  }));

test("any text is a list of real ranges or no list at all", () =>
  assertProperty(createStringArbitrary("0", "1", "9", "-", ",", " ", "e", "."), (text) => {
    expect((parseRoundRanges(text) ?? []).filter(([first, last]) => !(first >= 1 && last >= first))).toEqual([]);
  }));

test("any text gives a file name that Windows accepts, within its bytes", () =>
  assertProperty(
    fc.oneof(fc.string({ unit: "binary" }), createStringArbitrary("CON", "aux", ".", " ", "/", "长", "txt")),
    (text) => {
      const name = toSafeFileName(text, 30);
      expect(name).not.toMatch(/[<>:"/\\|?*\p{Cc}]|^(con|aux)(\.|$)|^[. ]|[. ]$/iu);
      expect([Buffer.byteLength(name) <= 31, name.isWellFormed()]).toEqual([true, true]);
    },
  ));
