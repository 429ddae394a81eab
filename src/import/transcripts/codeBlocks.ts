// A transcript is many Markdown texts joined together, so Markdown's own pairing of fences is wrong for it: a fence
// that one reply leaves open would be closed by a later reply's, and hide every speaker in between.
import type { Range } from "../../markdown/parse/blocks.ts";
import { hasBothRoles, isAfterRule, isCapitalized } from "./labelFilters.ts";
import type { SpeakerLabel } from "./labelSyntax.ts";

const FENCE = /^ {0,3}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?(?<fence>`{3,}(?=[^`\n]*$)|~{3,})(?<info>.*)/gm;
const PROSE_LANGUAGE = /^(?:markdown|md|text|txt|plaintext)$/i;
/** A block in a `PROSE_LANGUAGE` with up to this many labels is a sample dialogue. */
const MAX_SAMPLE_LABELS = 8;

interface Fence extends Range {
  fence: string;
  info: string;
  /** The index of the segment, which is the text between two labels. */
  segment: number;
  /** A label is on the next line, in a file that has blank lines between its messages. */
  precedesLabel: boolean;
}

export interface CodeBlock extends Range {
  /** It contains labels, and may instead be two unpaired fences with messages between them. */
  isAmbiguous: boolean;
}

function findFences(text: string, { start, end }: Range, segment: number, isSpaced: boolean): Fence[] {
  const source = text.slice(start, end);
  return [...source.matchAll(FENCE)].map(({ 0: line, index, groups = {} }) => ({
    start: start + index,
    end: start + index + line.length,
    fence: groups.fence ?? "",
    info: groups.info?.trim() ?? "",
    segment,
    precedesLabel: isSpaced && index + line.length + 1 === source.length,
  }));
}

/** Updates the stack `open`, and returns the pairs that close. A fence with an info string opens a block, even a nested one. */
function matchFences(fences: Fence[], open: Fence[]): [Fence, Fence][] {
  const pairs: [Fence, Fence][] = [];
  for (const fence of fences) {
    const enclosing = open.at(-1);
    if (enclosing && !fence.fence.startsWith(enclosing.fence)) continue;
    if (enclosing && !fence.info) {
      pairs.push([enclosing, fence]);
      open.pop();
    } else open.push(fence);
  }
  return pairs;
}

/** Whether `fence` has a blank line or a colon before it and text directly below it, which a closing fence rarely has. */
const isSpacedAsOpening = (text: string, fence: Fence | undefined): boolean =>
  fence !== undefined &&
  /[\n:：][ \t]*\n$/.test(text.slice(Math.max(0, fence.start - 10), fence.start)) &&
  /\S/.test(text.charAt(fence.end + 1));

const isAfterBlankLine = (text: string, { start }: SpeakerLabel): boolean =>
  /\n[ \t]*\n$/.test(text.slice(Math.max(0, start - 10), start));

const isSampleOpening = ({ precedesLabel, info }: Fence): boolean =>
  precedesLabel && (!info || PROSE_LANGUAGE.test(info));

/** Classifies two fences by the `labels` between them. `isContinuous`: no message between them has a block of its own. */
function classifyPair(
  text: string,
  labels: SpeakerLabel[],
  [opening, closing]: [Fence, Fence],
  isContinuous: boolean,
): "code" | "ambiguous" | "unrelated" {
  const labelCount = closing.segment - opening.segment;
  const isProse = PROSE_LANGUAGE.test(opening.info) || (!opening.info && opening.fence !== "```");
  if (labelCount === 0 || isSampleOpening(opening) || (isProse && labelCount <= MAX_SAMPLE_LABELS)) return "code";
  const [before, first, after] = [opening.segment - 1, opening.segment, closing.segment].map((index) => labels[index]);
  // If the labels between the fences were code, the roles would not alternate.
  const fillsTurn =
    before && !first?.isAmbiguous && before.role !== first?.role && before.role === (after?.role ?? "user");
  if (!isContinuous || fillsTurn || (first && isAfterRule(text, first))) return "unrelated";
  // Where the file has a blank line before each message, a label without one is a line of a sample.
  const isSpaced = [before, after].some((label) => label && isAfterBlankLine(text, label));
  const unambiguous = labels
    .slice(opening.segment, Math.min(closing.segment, opening.segment + 100))
    .filter((label) => !label.isAmbiguous && (!isSpaced || isAfterBlankLine(text, label)));
  return hasBothRoles(unambiguous) ? "ambiguous" : "code";
}

/** The closed code blocks of `text` in order. `styledLabels` are the labels at which messages may begin. */
export function findCodeBlocks(text: string, styledLabels: SpeakerLabel[]): CodeBlock[] {
  // A line such as `user: root` is a setting, unless the file's first label is in lower case too.
  const labels = styledLabels.filter(
    (label) => isCapitalized(text, label) || !isCapitalized(text, styledLabels[0] ?? label),
  );
  const blocks: CodeBlock[] = [];
  const open: Fence[] = [];
  const isSpaced = labels.slice(1).some((label) => isAfterBlankLine(text, label));
  let lastBalancedSegment = -1;
  for (let segment = 0; segment <= labels.length; segment++) {
    const range = { start: labels[segment - 1]?.end ?? 0, end: labels[segment]?.start ?? text.length };
    const fences = findFences(text, range, segment, isSpaced);
    const unpaired: Fence[] = [];
    const localPairs = matchFences(fences, unpaired);
    // A segment whose fences pair among themselves does not close an earlier segment's block.
    const isBalanced = unpaired.length === 0 && !(open.length > 0 && isSpacedAsOpening(text, fences.at(-1)));
    for (const [opening, closing] of isBalanced ? localPairs : matchFences(fences, open)) {
      const isContinuous = lastBalancedSegment <= opening.segment;
      const kind = classifyPair(text, labels, [opening, closing], isContinuous);
      if (kind === "unrelated") continue;
      while ((blocks.at(-1)?.start ?? -1) > opening.start) blocks.pop();
      blocks.push({ start: opening.start, end: closing.end, isAmbiguous: kind === "ambiguous" });
    }
    if (isBalanced && fences.length > 0) lastBalancedSegment = segment;
  }
  return blocks;
}
