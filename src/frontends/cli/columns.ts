import stringWidth from "fast-string-width";

/** Truncates `line` to `columns` terminal columns, with an ellipsis. A Chinese character is two columns wide. */
export function truncateToWidth(line: string, columns: number): string {
  if (line.length * 2 <= columns || stringWidth(line) <= columns) return line;
  let truncated = "";
  let usedColumns = 0;
  for (const character of line) {
    usedColumns += stringWidth(character);
    if (usedColumns >= columns) break;
    truncated += character;
  }
  return `${truncated}…`;
}

/** Returns the width of stdout minus `usedColumns`, or Infinity if stdout is not a terminal. */
export const getRemainingColumns = (usedColumns: number): number =>
  process.stdout.isTTY ? Math.max(10, (process.stdout.columns || 80) - usedColumns) : Infinity;
