// A Bloom filter with one hash function over a chat's n-grams: three characters, or two if the last is not ASCII. If
// the bit of any n-gram of a query word is clear, the chat cannot contain that word and its text is not read.

/** With this many bits or more for each distinct n-gram, at most about a quarter of a filter's bits are set. */
const BITS_PER_GRAM = 3;
/** The top 14 bits of a hash select a 32-bit word of the filter, and the next five select a bit. */
const MAX_BITS = 2 ** 19;
const SAMPLE_WORD_COUNT = 64;

/**
 * Hashes an n-gram. A pair packs two characters into an int32, the later one in the high half: `pair` has the last two,
 * and `previousPair` the two that end one earlier. This runs for every character, so a mask replaces a branch.
 */
function hashNgram(previousPair: number, pair: number): number {
  const onesIfAscii = ((pair >>> 16) - 0x80) >> 31;
  return Math.imul(pair ^ ((previousPair << 7) & onesIfAscii), 0x9e3779b1);
}

/** Returns the pair of the last character of `pair` and the character in the low half of `next`. */
const shiftPair = (pair: number, next: number): number => (pair >>> 16) | (next << 16);

/** The word count is a power of two, so that the top bits of a hash select a word. */
const getWordCount = (bits: number): number => 2 ** Math.ceil(Math.log2(Math.max(2, bits / 32)));
const getHashShift = (wordCount: number): number => Math.clz32(wordCount) + 1;

/** A shift uses only the five lowest bits of its count. */
function getBitMask(hash: number): number {
  return 1 << (hash >>> 13);
}

/** Shrinks a sparse filter by ORing adjacent words, since every search reads every filter. */
function shrinkFilter(fullFilter: Int32Array): Int32Array {
  let bitsSet = 0;
  // The bits are evenly distributed, so a sample estimates `bitsSet`.
  const sample = fullFilter.subarray(0, SAMPLE_WORD_COUNT);
  for (let word of sample) for (; word; word &= word - 1) bitsSet += fullFilter.length / sample.length;
  const filter = new Int32Array(Math.min(fullFilter.length, getWordCount(bitsSet * BITS_PER_GRAM)));
  const shift = getHashShift(filter.length) - getHashShift(fullFilter.length);
  for (let index = 0; index < fullFilter.length; index++)
    (filter[index >>> shift] as number) |= fullFilter[index] as number;
  return filter;
}

/** Creates the filter of a text, given as UTF-16 bytes. */
export function createBloomFilter({ buffer, byteOffset, length }: Uint8Array): Uint8Array {
  const text = new DataView(buffer, byteOffset, length);
  const fullFilter = new Int32Array(getWordCount(Math.min(length / 2, MAX_BITS)));
  const shift = getHashShift(fullFilter.length);
  let offset = 0;
  let pair = 0;
  // Reading two characters at once is faster.
  for (; offset + 4 <= length; offset += 4) {
    const next = text.getInt32(offset, true);
    const between = shiftPair(pair, next);
    const first = hashNgram(pair, between);
    const second = hashNgram(between, next);
    (fullFilter[first >>> shift] as number) |= getBitMask(first);
    (fullFilter[second >>> shift] as number) |= getBitMask(second);
    pair = next;
  }
  if (offset < length) {
    const last = hashNgram(pair, shiftPair(pair, text.getUint16(offset, true)));
    (fullFilter[last >>> shift] as number) |= getBitMask(last);
  }
  return new Uint8Array(shrinkFilter(fullFilter).buffer);
}

/** Returns a predicate on the filter at `start` in `file`. It is false only if the text lacks one of `words`. */
export function createBloomMatcher(words: string[], file: DataView): (start: number, length: number) => boolean {
  const hashes: number[] = [];
  for (const word of words) {
    for (let index = 1, pair = shiftPair(0, word.charCodeAt(0)); index < word.length; index++) {
      const last = word.charCodeAt(index);
      const previousPair = pair;
      pair = shiftPair(previousPair, last);
      if (index > 1 || last >= 0x80) hashes.push(hashNgram(previousPair, pair));
    }
  }
  return (start, length) => {
    const shift = getHashShift(length / 4);
    return hashes.every((hash) => file.getInt32(start + 4 * (hash >>> shift), true) & getBitMask(hash));
  };
}
