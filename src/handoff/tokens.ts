const FIRST_WIDE_CODE_UNIT = 0x2e80;
const WIDE_CHARACTER = /[\u2e80-\uffff]/;

/** Sizes are counted in decitokens (tenths of a token), so that sums are exact. */
export const DECITOKENS_PER_TOKEN = 10;

/** Returns the size of `text` in a budget's unit: decitokens or characters. */
export type Measure = (text: string) => number;

/** DeepSeek's published rule: 0.6 tokens for a CJK character, and 0.3 for any other. */
export function countDecitokens(text: string): number {
  let wideCount = 0;
  for (let offset = text.search(WIDE_CHARACTER); offset >= 0 && offset < text.length; offset++)
    if (text.charCodeAt(offset) >= FIRST_WIDE_CODE_UNIT) wideCount++;
  return 3 * (text.length + wideCount);
}

/** Same as `countDecitokens(text) > size`, but skips the count for a long `text`. */
export const isLargerThan = (text: string, size: number): boolean =>
  3 * text.length > size || countDecitokens(text) > size;

export const estimateTokens = (text: string): number => Math.ceil(countDecitokens(text) / DECITOKENS_PER_TOKEN);

export function sumBy<Item>(items: readonly Item[], getValue: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += getValue(item);
  return total;
}

/** Returns the length of the longest prefix of `text` (or suffix, with `fromEnd`) that fits in `budget`. */
export function getFittingLength(text: string, budget: number, measure: Measure, fromEnd = false): number {
  let length = 0;
  for (let remaining = budget; length < text.length; length++) {
    remaining -= measure(text.charAt(fromEnd ? text.length - 1 - length : length));
    if (remaining < 0) break;
  }
  return length;
}
