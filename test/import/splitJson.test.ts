import fc from "fast-check";
import { expect, test } from "vitest";
import { splitJson } from "../../src/import/containers/splitJson.ts";

const seeded = { seed: 20270102, numRuns: 400 };
const tricky = fc.string({
  unit: fc.constantFrom('"', "\\", "[", "]", "{", "}", ",", "汉", "🙂", "a".repeat(45), "\n"),
});
const chats = fc.array(fc.record({ title: tricky, rest: fc.jsonValue({ stringUnit: "grapheme", maxDepth: 3 }) }), {
  maxLength: 6,
});
const chunkSizes = fc.array(fc.integer({ min: 1, max: 120 }), { minLength: 1 });

async function splitInChunks(bytes, sizes) {
  const chunks = [];
  for (let offset = 0; offset < bytes.length; offset += chunks.at(-1).length) {
    chunks.push(bytes.subarray(offset, offset + sizes[chunks.length % sizes.length]));
  }
  const items = [];
  try {
    for await (const item of splitJson(chunks)) items.push(item.toString());
    return { items };
  } catch (error) {
    return { items, error };
  }
}

const layouts = {
  "an array": (list) => JSON.stringify(list),
  "an indented array with a BOM and CRLF": (list) =>
    `\ufeff${JSON.stringify(list, null, 2).replaceAll("\n", "\r\n")}\r\n`,
  "a wrapper with other keys": (list) =>
    JSON.stringify({ before: [{ a: "]" }], conversations: list, after: [{ b: ["["] }] }, null, 1),
  "a site's response": (list) => JSON.stringify({ success: true, request_id: "r", data: list }),
  "one object a line": (list) => list.map((chat) => JSON.stringify(chat)).join("\n"),
};

test.each(Object.keys(layouts))("%s gives the same chats however it is chunked", (layout) =>
  fc.assert(
    fc.asyncProperty(chats, chunkSizes, async (list, sizes) => {
      const { items, error } = await splitInChunks(Buffer.from(layouts[layout](list)), sizes);
      expect(error).toBeUndefined();
      expect(items.map((item) => JSON.stringify(JSON.parse(item)))).toEqual(list.map((chat) => JSON.stringify(chat)));
    }),
    seeded,
  ),
);

test("a file truncated anywhere gives exactly the chats before the truncation, and reports it", () =>
  fc.assert(
    fc.asyncProperty(chats, chunkSizes, fc.nat(), async (list, sizes, n) => {
      const bytes = Buffer.from(JSON.stringify(list));
      const length = 1 + (n % (bytes.length - 1));
      const completeChats = list.filter(
        (_, offset) => Buffer.byteLength(JSON.stringify(list.slice(0, offset + 1))) - 1 <= length,
      );
      const { items, error } = await splitInChunks(bytes.subarray(0, length), sizes);
      expect(items).toEqual(completeChats.map((chat) => JSON.stringify(chat)));
      expect(error.problem.code).toBe("files.jsonTruncated");
    }),
    seeded,
  ));

test("any bytes end in items or in a clear error", () =>
  fc.assert(
    fc.asyncProperty(tricky, chunkSizes, async (text, sizes) => {
      const { error } = await splitInChunks(Buffer.from(text), sizes);
      expect(error?.kind ?? "input").toBe("input");
    }),
    seeded,
  ));
