/** Code and bold delimiters. Two asterisks between letters or digits, as in `2**10`, are an operator and stay. */
const INLINE_DELIMITERS = /`+|\*\*(?:(?<![a-z\d]\*\*)|(?![a-z\d]))/g;

/**
 * Applies NFKC and lower case, and removes `INLINE_DELIMITERS`. White space stays, since collapsing it would double the
 * cost for a whole chat. A phrase's pattern matches any white space instead.
 */
export function normalizeCharacters(text: string): string {
  // Sigma is the only letter whose lower case depends on its position in a word.
  return text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ").replace(INLINE_DELIMITERS, "");
}

/** `normalizeCharacters` with white space collapsed: `ＲＥＤＩＳ`, `Redis` and `**redis**` all become `redis`. */
export const normalizeSearchText = (text: string): string => normalizeCharacters(text).replace(/\s+/g, " ").trim();

/** Maps an offset in `normalizeCharacters(text)` to one in `text`, by bisection in linear time. */
export function toOriginalOffset(text: string, normalizedOffset: number): number {
  let [start, end, remaining] = [0, text.length + 1, normalizedOffset];
  while (end - start > 1) {
    const middle = (start + end) >>> 1;
    const { length } = normalizeCharacters(text.slice(start, middle));
    if (length > remaining) end = middle;
    else [start, remaining] = [middle, remaining - length];
  }
  return start;
}
