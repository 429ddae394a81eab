import { msg } from "../i18n/msg.ts";
import { DswebError } from "../shared/errors.ts";

/** First and last round number, inclusive. */
export type RoundRange = [first: number, last: number];

/** Parses a list such as `3-5,9` or `12-`. Returns undefined if `text` is invalid. */
export function parseRoundRanges(text: string): RoundRange[] | undefined {
  const ranges: RoundRange[] = [];
  // PowerShell parses an unquoted `3-5,9` as an array, and passes it as `3-5 9`.
  for (const item of text.split(/[,，、]|(?<=\d) +(?=\d)/)) {
    const [, from, dash, to] = /^(\d{1,9})(?: ?([-–~]) ?(\d{1,9})?)?$/.exec(item.trim()) ?? [];
    const first = Number(from);
    const last = dash ? Number(to ?? Infinity) : first;
    if (!(first >= 1 && last >= first)) return undefined;
    ranges.push([first, last]);
  }
  return ranges;
}

/** `parseRoundRanges` for an optional argument; throws if it is invalid. Call it before any request. */
export function parseRoundsOption(text: string | undefined): RoundRange[] | undefined {
  const ranges = text === undefined ? undefined : parseRoundRanges(text);
  if (text === undefined || ranges) return ranges;
  throw new DswebError("usage", msg("usage.notRounds", text), msg("usage.roundsForm"));
}

/** Returns the `rounds` within `ranges`. Throws if a range starts after the last round. */
export function selectRounds<T extends { number: number }>(rounds: T[], ranges: RoundRange[]): T[] {
  const outOfRange = ranges.find(([first]) => first > rounds.length);
  if (outOfRange) throw new DswebError("usage", msg("usage.noSuchRound", outOfRange[0], rounds.length));
  return rounds.filter(({ number }) => ranges.some(([first, last]) => number >= first && number <= last));
}
