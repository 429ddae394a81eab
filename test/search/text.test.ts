import fc from "fast-check";
import { expect, test } from "vitest";
import { createBloomMatcher, createBloomFilter as createBytesFilter } from "../../src/search/bloomFilter.ts";
import { normalizeSearchText } from "../../src/search/normalize.ts";
import { highlightMatches, parseQuery } from "../../src/search/query.ts";

const createTextFilter = (text) => createBytesFilter(Buffer.from(text, "utf16le"));
const matchesFilter = (filter, word) => createBloomMatcher([word], new DataView(filter.buffer))(0, filter.length);

test.each([
  ["ＲＥＤＩＳ　Pool", "redis pool"],
  [" **Connection**\r\n  `pool` ", "connection pool"],
  ["2**10", "2**10"],
  ["cafe\u0301", "café"],
  ["ΟΔΟΣ οδος", "οδοσ οδοσ"],
])("%j normalizes to %j", (text, normalized) => {
  expect(normalizeSearchText(text)).toBe(normalized);
});

test("matches are highlighted in the original text, though normalization changes its length", () => {
  const highlighted = highlightMatches(
    "… ﬁle ＲＥＤＩＳ, İ 连接池 redis",
    parseQuery("redis 连接"),
    (match) => `<${match}>`,
  );
  expect(highlighted).toBe("… ﬁle <ＲＥＤＩＳ>, İ <连接>池 <redis>");
});

test("a filter never rules out a text that has the word", () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(..."ab c池接😀"), fc.string({ unit: "grapheme", maxLength: 1 })),
  });
  fc.assert(
    fc.property(text, text, fc.nat(400), (around, word, repeats) => {
      expect(matchesFilter(createTextFilter(around.repeat(repeats) + word + around), word)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a filter rules out most words that its text lacks, in Chinese too", () => {
  const getCharacter = (n) => String.fromCharCode(0x4e00 + ((n * n * 31 + n) % 2003));
  const filter = createTextFilter(Array.from({ length: 5000 }, (_, n) => getCharacter(n)).join(""));
  const absent = Array.from({ length: 300 }, (_, n) => String.fromCharCode(0x7000 + n, 0x7400 + n));
  expect(absent.filter((word) => matchesFilter(filter, word)).length).toBeLessThan(100);
});
