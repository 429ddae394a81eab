const FENCE_LINE = /^([ \t>]*)(`{3,})([^`\r\n]*)$/gm;
const MAY_HAVE_MARKDOWN_FENCE = /```[^`\n]{0,200}(?:md|markdown)/i;
const MARKDOWN_INFO = /^(?:markdown|mdx?)\b|\.md\b/i;
/** A trailing heading or colon, after which a marker with no info string opens a fence instead of closing one. */
const INTRODUCTION = /(?:[:：]\**|(?:^|\n)#{1,6} .*)\s*$/;

/**
 * Models wrap a README that contains fences in a fence of the same length, which the first inner fence then closes.
 * For each such outer fence whose inner fences pair up, maps the offsets of its two markers to the backticks they lack.
 */
export function findFencePadding(text: string): Map<number, string> | undefined {
  if (!text.includes("```") || !MAY_HAVE_MARKDOWN_FENCE.test(text)) return undefined;
  const paddingByOffset = new Map<number, string>();
  let outer: { offset: number; marker: string; isMarkdown: boolean; longestInner: number } | undefined;
  let isInInnerFence = false;
  for (const { 0: line, 1: indentation = "", 2: marker = "", 3: rest = "", index: matchOffset } of text.matchAll(
    FENCE_LINE,
  )) {
    const [offset, info, end] = [matchOffset + indentation.length, rest.trim(), matchOffset + line.length];
    const isIntroduced = (): boolean =>
      INTRODUCTION.test(text.slice(Math.max(0, matchOffset - 200), matchOffset)) &&
      /^\r?\n *\S/.test(text.slice(end, end + 20));
    if (outer?.longestInner) outer.longestInner = Math.max(outer.longestInner, marker.length);
    if (!outer) outer = { offset, marker, isMarkdown: MARKDOWN_INFO.test(info), longestInner: 0 };
    else if (marker.length < outer.marker.length) continue;
    else if (isInInnerFence) isInInnerFence = info !== "";
    else if (outer.isMarkdown && (info || isIntroduced())) {
      isInInnerFence = true;
      outer.longestInner ||= marker.length;
    } else if (!info) {
      const padding = "`".repeat(Math.max(0, outer.longestInner + 1 - outer.marker.length));
      if (padding) paddingByOffset.set(outer.offset, padding).set(offset, padding);
      outer = undefined;
    }
  }
  return paddingByOffset;
}
