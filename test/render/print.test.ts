import { extractText, getDocumentProxy } from "unpdf";
import { expect, test } from "vitest";
import { formatCodeFence } from "../support/chats.ts";
import { createPageOpener } from "../support/page.ts";
import { exportChat } from "./exportHelpers.ts";

const openPage = await createPageOpener();
const createNumbers = (count, from) => Array.from({ length: count }, (_, index) => String(from + index));

/** Returns the text of the A4 PDF that the page of `answer` prints to. */
async function printToText(answer) {
  const page = await openPage((await exportChat(["q", answer])).pageUrl);
  const pdf = await page.pdf({ format: "A4", margin: { left: "2cm", right: "2cm" } });
  return (await extractText(await getDocumentProxy(new Uint8Array(pdf)), { mergePages: false })).text.join("\n");
}

test("a wide table prints with every column, and no number is split", async () => {
  const [headers, cells] = [
    createNumbers(14, 1).map((n) => `Heading${n}x`),
    createNumbers(14, 131).map((n) => `${n},072`),
  ];
  const text = await printToText(`|${headers.join("|")}|\n|${"-|".repeat(14)}\n|${cells.join("|")}|`);
  for (const cell of [...headers, ...cells]) expect(text).toContain(cell);
});

test("long formulas and lines of code print to their ends", async () => {
  const [sum, fraction, aligned, inLine, code] = [1000, 2000, 3000, 4000, 5000].map((from) => createNumbers(40, from));
  const text = await printToText(
    [
      `\\[${sum.join(" + ")}\\]`,
      `\\[\\frac{${fraction.join(" + ")}}{2}\\]`,
      `\\[\\begin{aligned} a &= ${aligned.join(" + ")} \\\\ &= b \\end{aligned}\\]`,
      `So \\(\\sqrt{${inLine.join(" + ")}}\\) holds.`,
      formatCodeFence("", code.join(" + ")),
    ].join("\n\n"),
  );
  for (const number of [...sum, ...fraction, ...aligned, ...inLine, ...code]) expect(text).toContain(number);
});

test("a long list's margin fits three-digit numbers", async () => {
  const list = createNumbers(120, 1)
    .map((n) => `${n}. item`)
    .join("\n");
  const page = await openPage((await exportChat(["q", list])).pageUrl);
  const [margin, needed] = await page.locator("article ol").evaluate((element) => {
    const marker = Object.assign(document.createElement("span"), { textContent: "100.\u00a0" });
    element.lastElementChild.append(marker);
    return [Number.parseFloat(getComputedStyle(element).paddingLeft), marker.offsetWidth];
  });
  expect(margin).toBeGreaterThan(needed);
});
