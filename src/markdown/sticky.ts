// Matches a sticky (`y`) pattern at one offset, which is faster than slicing the text.

/** If `pattern` is global instead of sticky, returns the next match from `offset` on. */
export function matchAtOffset(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

export function matchesAtOffset(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}
