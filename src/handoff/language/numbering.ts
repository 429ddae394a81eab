// Parses list item numbers in the forms that people type.

/** Digits followed by a delimiter, a circled number, a Chinese numeral or a letter. */
const NUMBER =
  /^[-#*| ]{0,9}(?:(?:Question |问题 ?|[QA(（])?(\d{1,2})\\?(?:[.．)、）:：](?!\d)|\. | [-–|] )|([①-⑳])|([一二三四五六七八九十])、|([a-h])\) )/;
/** Digits with no delimiter, as in "1 yes". They may also be the start of a sentence. */
const BARE_NUMBER = /^\s*#?(\d{1,2})(?= [^\d\s]|[\u4e00-\u9fff])/;
const NEXT_NUMBER = /(?<=[ ,;，；。：])[QA]?\d{1,2}[.．)、）:：](?!\d) ?\S|[①-⑳]/g;
const AFTER_PUNCTUATION = /[,;:，；。：] ?$/;

/** Returns the item number of `line`, or 0. Chinese numerals start at 101 and letters at 201, so that nested lists differ. */
export function parseItemNumber(line: string): number {
  const match = NUMBER.exec(line);
  if (!match) return 0;
  const [, digits, circled, numeral, letter] = match;
  if (circled) return circled.charCodeAt(0) - "①".charCodeAt(0) + 1;
  if (numeral) return 101 + "一二三四五六七八九十".indexOf(numeral);
  return letter ? 201 + "abcdefgh".indexOf(letter) : Number(digits);
}

const parseBareNumber = (line = ""): number => Number(BARE_NUMBER.exec(line)?.[1] ?? 0);

/** Returns the bare number of `lines[index]` if a neighboring line has the next or previous number, otherwise 0. */
export function findBareItemNumber(lines: string[], index: number): number {
  const number = parseBareNumber(lines[index]);
  const getNeighborNumber = (step: number): number => parseBareNumber(lines[index + step] || lines[index + 2 * step]);
  return number > 0 && (getNeighborNumber(1) === number + 1 || getNeighborNumber(-1) === (number - 1 || -1))
    ? number
    : 0;
}

/** Splits a `line` such as "Answers: 1. yes 2. no" before each item number, without dropping any character. */
export function splitAtNumbers(line: string): string[] {
  const starts = [0];
  let last = parseItemNumber(line);
  let count = Math.sign(last);
  for (const { 0: label, index: matchOffset } of line.matchAll(NEXT_NUMBER)) {
    const number = parseItemNumber(label);
    const followsPunctuation = AFTER_PUNCTUATION.test(line.slice(Math.max(0, matchOffset - 2), matchOffset));
    if (matchOffset === 0 || !(followsPunctuation ? number > last : number === last + 1 && (last > 0 || label === "①")))
      continue;
    starts.push(matchOffset);
    last = number;
    count++;
  }
  return count > 1 ? starts.map((start, index) => line.slice(start, starts[index + 1])) : [line];
}
