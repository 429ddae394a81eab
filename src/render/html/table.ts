import { renderInlineHtml } from "./inline.ts";

/** Captures an unbreakable run of text. Skips link targets, which are not shown, and CJK text, which breaks anywhere. */
const WORD = /\]\([^)]{0,2000}\)|([^\s\]\u2e80-\uffef]+)/g;
/** A longer word, such as a URL or a hash, may break anywhere in print. */
const MAX_WORD_LENGTH = 24;
/** In em. `CHARACTER_WIDTH` is that of a wide character in a bold or monospaced font. */
const [CHARACTER_WIDTH, CELL_PADDING, MIN_COLUMN_WIDTH] = [0.74, 1.2, 2.2];

function measureLongestWord(cell: string): number {
  let longest = 0;
  for (const [, word = ""] of cell.matchAll(WORD)) longest = Math.max(longest, word.length);
  return longest;
}

function formatAlignment(delimiter = ""): string {
  if (delimiter.endsWith(":")) return delimiter.startsWith(":") ? ' align="center"' : ' align="right"';
  return delimiter.startsWith(":") ? ' align="left"' : "";
}

/** Sets `--width` to the table's minimum width in em, by which the print style scales it to the page. */
export function renderTableHtml([header, delimiter, ...body]: string[][]): string {
  const widths = header?.map(() => MIN_COLUMN_WIDTH) ?? [];
  const renderRow = (tag: string, cells: string[]): string => {
    let html = "<tr>";
    for (const [column, cell] of cells.entries()) {
      const longest = measureLongestWord(cell);
      widths[column] = Math.max(widths[column] ?? 0, Math.min(longest, MAX_WORD_LENGTH) * CHARACTER_WIDTH);
      const attributes = formatAlignment(delimiter?.[column]) + (longest > MAX_WORD_LENGTH ? ' class="long"' : "");
      html += `<${tag}${attributes}>${renderInlineHtml(cell, "cell")}</${tag}>`;
    }
    // Padding each short row cell by cell would make the output of a very wide table quadratic in size.
    const missingCount = widths.length - cells.length;
    return `${html}${missingCount > 30 ? `<td colspan="${missingCount}"></td>` : "<td></td>".repeat(missingCount)}</tr>\n`;
  };
  const head = header ? renderRow("th", header) : "";
  const rows = body.map((row) => renderRow("td", row)).join("");
  const width = Math.ceil(widths.reduce((sum, column) => sum + column + CELL_PADDING, 0));
  return `<div class="table"><table style="--width:${width}"><thead>${head}</thead><tbody>${rows}</tbody></table></div>`;
}
