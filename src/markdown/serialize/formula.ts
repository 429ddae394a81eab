// Serializes a formula with the dollar delimiters that GitHub, VS Code and Obsidian all support, without changing its meaning.
import type { Formula } from "../parse/math.ts";

/** The start of a tag, an image, a script link or an Obsidian comment. A space after it disables it, and TeX ignores that. */
const ACTIVE_MARKUP = /<(?=[a-z/!?])|!(?=\[)|\](?=\([\w\s]*:)|%(?=%)|\$(?=\$)/gi;
/** A line break before a blank line or a block marker, where a viewer that parses blocks first would end the formula. */
const BREAK_BEFORE_BLOCK = /\n(?=[ \t]*(?:(?:[-+*]|\d+[.)])\s|[#>\n]|[=-]+[ \t]*(?:\n|$)|~~~))/g;

/** A block marker on the first line, which cannot be joined to an earlier line and gets a `{}` before it instead. */
const OPENS_BLOCK = /^\s*(?:[#>]|~~~|\d+[.)]\s)|^\s*[=-]+\s*(?:\n|$)/;

const sanitizeTex = ({ tex }: Formula): string => tex.replace(ACTIVE_MARKUP, "$& ");

/** In VS Code, `$$` at the start of a line opens a block, after which no text may follow on the same line. */
export function needsOwnLines({ tex, display }: Formula, isAtLineStart: boolean): boolean {
  return (display && tex.includes("\n")) || ((display || tex.includes("$")) && isAtLineStart);
}

export function serializeBlockFormula(formula: Formula): string {
  if (!formula.tex.includes("\n")) return serializeInlineFormula(formula, true, false);
  const lines = sanitizeTex(formula)
    .replace(/^\s*\n/, "")
    .trimEnd();
  const tex = lines
    .replace(/\n\s*\n/g, "\n")
    .replace(BREAK_BEFORE_BLOCK, " ")
    .replace(/^(\s*[-+*])\s+/, "$1");
  return `$$\n${OPENS_BLOCK.test(tex) ? "{}" : ""}${tex}\n$$`;
}

/** For a formula in a table, where a pipe would end the cell. */
const replaceBarsWithCommands = (tex: string): string =>
  tex.replace(/\\\\|\\\||\|/g, (match) => (match === "|" ? "\\vert " : match === "\\|" ? "\\Vert " : match));

export function serializeInlineFormula(formula: Formula, isDisplayed: boolean, isInCell: boolean): string {
  const line = sanitizeTex(formula).replace(/\n[ \t]*/g, " ");
  // Obsidian rejects a space just inside single dollar signs. A trailing `\ ` is kept by appending `{}`.
  const tex = (isInCell ? replaceBarsWithCommands(line) : line).trim().replace(/(?<!\\)(?:\\\\)*\\$/, "$& {}");
  // A dollar sign in the TeX would end a formula between single ones.
  if (tex.includes("$")) return `$$ ${tex} $$`;
  return isDisplayed ? `$$${tex}$$` : `$${tex}$`;
}
