const FRONT_MATTER = /^---[ \t]*\n(.*?)(?<=\n)---[ \t]*(?:\n|$)/s;

/** Splits `text` into the lines between its leading `---` pair and the rest. Line ends must be `\n`. */
export function splitFrontMatter(text: string): { yaml: string; body: string } | undefined {
  const match = FRONT_MATTER.exec(text);
  return match ? { yaml: match[1] ?? "", body: text.slice(match[0].length) } : undefined;
}
