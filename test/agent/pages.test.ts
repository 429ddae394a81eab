import fc from "fast-check";
import { expect, test } from "vitest";
import { splitIntoPages } from "../../src/frontends/agent/pages.ts";

test("pages join to the same text, fit their size, are well filled, and split no character", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "池", "😀", "\n"), maxLength: 300, size: "max" });
  const size = fc.integer({ min: 4, max: 60 });
  const limits = fc.record({ bytes: size, characters: size, lines: size });
  fc.assert(
    fc.property(text, limits, (input, pageLimits) => {
      const pages = splitIntoPages(input, pageLimits);
      expect(pages.join("")).toBe(input);
      for (const page of pages) {
        expect(Buffer.byteLength(page)).toBeLessThanOrEqual(pageLimits.bytes);
        expect(page.length).toBeLessThanOrEqual(pageLimits.characters);
        expect(page.replace(/\n$/, "").split("\n").length).toBeLessThanOrEqual(pageLimits.lines);
        expect(page.isWellFormed()).toBe(true);
      }
      for (const page of pages.slice(0, -1))
        expect(page.length).toBeGreaterThanOrEqual(Math.min(...Object.values(pageLimits)) / 10);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("a page ends at a line's end where one is near", () => {
  const pageLimits = { bytes: 16, characters: 99, lines: 99 };
  expect(splitIntoPages("first line\nsecond line\n", pageLimits)).toEqual(["first line\n", "second line\n"]);
  expect(splitIntoPages("a\nvery long second line", pageLimits)).toEqual(["a\nvery long seco", "nd line"]);
});
