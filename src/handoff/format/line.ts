// Formats the line of an earlier round: `N. Q: … | A: …`.
import type { ParsedMessage, ParsedRound } from "../segment/parsedRounds.ts";
import type { Segment } from "../segment/segment.ts";
import type { Measure } from "../tokens.ts";

export const ELLIPSIS = "…";
const ANSWER_LABEL = "| A:";

/** Maps each selected segment to the text that its line prints. */
export type Excerpts = Map<Segment, string>;

export const formatSegment = ({ text, reference }: Segment): string => (reference ? `${text} ${reference}` : text);

/** Joins the selected `segments`, with one ellipsis for each run of the others. The result never contains `ANSWER_LABEL`. */
function formatExcerpts({ segments, suffix }: ParsedMessage, excerpts: Excerpts): string {
  let joined = "";
  let isPreviousOmitted = false;
  for (const segment of segments) {
    const text = excerpts.get(segment);
    if (isPreviousOmitted && text?.startsWith(`${ELLIPSIS} `)) joined += text.slice(ELLIPSIS.length);
    else if (text !== undefined) joined += (segment.isUnspaced && !isPreviousOmitted ? "" : " ") + text;
    else if (!isPreviousOmitted && !joined.endsWith(ELLIPSIS)) joined += ` ${ELLIPSIS}`;
    isPreviousOmitted = text === undefined;
  }
  return (suffix ? `${joined} ${suffix}` : joined).replaceAll(ANSWER_LABEL, "/ A:");
}

export const formatLine = ({ source, messages: [question, answer] }: ParsedRound, excerpts: Excerpts): string =>
  `${source.number}. Q:${formatExcerpts(question, excerpts)} ${ANSWER_LABEL}${formatExcerpts(answer, excerpts)}`;

/** Returns the size of the line of `round` with no segment selected, including its line break. */
export const getEmptyLineSize = (round: ParsedRound, measure: Measure): number =>
  measure(`${formatLine(round, new Map())}\n`);
