const DELIMITER_CELL = /^[ \t]*:?-+:?[ \t]*$/;
const CODE_OR_FORMULA = /(?<![`\\])(`+)[^`].{0,300}?(?<!`)\1(?!`)|\\\(.{1,300}?\\\)|\\\[.{1,300}?\\\]/g;
const DOLLAR_FORMULA = /\$\$[^$]{1,300}\$\$|\$(?![\s)])[^$]{1,300}(?<![\s(])\$(?!\d)|\$ [^$]{1,300} \$/g;

/** Splits `row` at each unescaped pipe, even inside backticks, as GFM does. The cells are not trimmed. */
export const splitCells = (row: string): string[] => row.split(row.includes("\\") ? /(?<!\\)\|/ : "|");

const dropEmptyEdgeCells = (cells: string[]): string[] => cells.slice(cells[0] ? 0 : 1, cells.at(-1) ? undefined : -1);

export const splitInnerCells = (row: string): string[] => dropEmptyEdgeCells(splitCells(row.trim()));

/** Splits `row` at the pipes that are left in `masked`, a text of the same length. */
function splitByMask(row: string, masked: string): string[] {
  let end = -1;
  return dropEmptyEdgeCells(
    splitCells(masked).map(({ length }) => {
      end += length + 1;
      return row.slice(end - length, end);
    }),
  );
}

/** Models seldom escape a pipe in code or a formula. Ignores such pipes if `line` has more than `columnCount` cells. */
function inferCells(line: string, columnCount: number): string[] {
  const row = line.trim();
  let cells = splitInnerCells(row);
  let masked = row;
  for (const pattern of [CODE_OR_FORMULA, DOLLAR_FORMULA]) {
    if (cells.length <= columnCount) break;
    masked = masked.replace(pattern, ({ length }) => "x".repeat(length));
    const joined = splitByMask(row, masked);
    if (pattern === CODE_OR_FORMULA || joined.length >= columnCount) cells = joined;
  }
  return cells;
}

/** Returns the trimmed cells of `row`. Cells beyond `columnCount`, which viewers would drop, are merged into the last. */
export function parseRowCells(row: string, columnCount: number): string[] {
  const cells = inferCells(row, columnCount);
  if (cells.length > columnCount) cells.push(cells.splice(columnCount - 1).join("|"));
  return cells.map((cell) => cell.trim());
}

/** Returns the column count of a table that starts with the rows `header` and `delimiter`, or 0 if they start none. */
export function countTableColumns(header: string, delimiter: string): number {
  const cells = splitInnerCells(delimiter);
  const isValid =
    cells.every((cell) => DELIMITER_CELL.test(cell)) && inferCells(header, cells.length).length === cells.length;
  return isValid ? cells.length : 0;
}
