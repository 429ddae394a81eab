// The syntaxes of speaker labels. `interpretation.ts` decides which of the matching lines begin a message.

import type { Range } from "../../markdown/parse/blocks.ts";
import type { Message } from "../../model/chat.ts";
import { REASONING_DURATION } from "../../sites/reasoningTags.ts";
import { findSpeaker, normalizeSpeakerName } from "./speakers.ts";

/** A line that may name a speaker. The message's text begins at `end`. */
export interface SpeakerLabel extends Range {
  /** The name of its syntax, with its heading level or emphasis and its indent. */
  style: string;
  name: string;
  role: Message["role"] | undefined;
  /** The name is unknown, or is one that other documents use too. */
  isAmbiguous: boolean;
}

const DATE = "\\d{1,4}[-/.年]\\d{1,2}[-/.月]\\d{1,4}日?";
const CLOCK =
  "(?:[上下]午 ?)?\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?(?: ?[AaPp][Mm]|Z|[+-]\\d\\d:?\\d\\d)?(?!:?\\d)";
export const TIME = `(?:${DATE}(?:[,T ]{1,2}${CLOCK})?|${CLOCK})`;
export const EMOJI = "\\p{Extended_Pictographic}[\\p{Extended_Pictographic}\\p{Emoji_Modifier}\\u200d\\ufe0f]{0,8}";

/** A time, or anything short in brackets, such as the model. */
const DETAIL = `(?:[[(（][^\\n\\])）]{1,40}[\\])）]|${TIME})`;
const BEFORE_NAME = `(?:${DETAIL} ?(?:[-|] )?)?(?:${EMOJI} ?)?`;
const AFTER_NAME = `(?: ?(?:[-–—·•|@] )?[*_\`]?${DETAIL}[*_\`]?){0,2}[ \\t]{0,8}`;
/** The colon in `10:30` or `https://` does not end a label. */
const COLON = "(?:：|(?<!\\d):(?!//)|:(?![\\d/]))";
const END_OF_EMPHASIS = "\\k<inner>\\k<outer>";

/** Each pattern captures `name`. They are tried in this order. */
const LABEL_SYNTAXES = Object.entries({
  headingWithText: `(?<outer>#{1,6})[ \\t]+(?<name>[^\\n:：]{1,30}?)${AFTER_NAME}${COLON}(?![*_ \\t]{0,8}${TIME}?[ \\t]{0,8}$)`,
  heading: "(?<outer>#{1,6})[ \\t]+(?<name>[^\\n]{1,80})$",
  emphasis: `${BEFORE_NAME}(?<outer>[*_]?)(?<inner>\\*\\*|__|[*_])(?<name>[^\\s*_][^\\n*]{0,59}?)(?:[:：] ?${END_OF_EMPHASIS}|${END_OF_EMPHASIS}${AFTER_NAME}(?:[:：]|$))`,
  banner: "(?<outer>[=-])[=-]{1,40} ?(?<name>[^\\s=-][^\\n]{0,39}?) ?[=-]{2,40}[ \\t]*$",
  brackets: "[【[](?<name>[^\\n\\]】]{1,30})(?:】[:：]?|\\](?:[:：]|(?= |$)(?! [^\\n:：]{1,30}[:：])))",
  label: `${BEFORE_NAME}(?<name>[^\\s:：*#>|\`-][^\\n:：(（[*]{0,40}?)${AFTER_NAME}${COLON}`,
  bare: `${BEFORE_NAME}(?<name>\\p{L}[^\\n]{0,19}?)(?<![.!?。！？])${AFTER_NAME}$(?:\\n[-=]{3,80}[ \\t]*$)?`,
}).map(([syntax, pattern]): [string, RegExp] => [syntax, new RegExp(pattern, "muy")]);

/** Alone on a line, these are the only ambiguous names that mark a speaker. */
const PRONOUNS = ["我", "me"];

/** The style and name of the empty label before `Thought for 5s`, where a copied page has no label for the reply. */
export const DURATION_STYLE = "duration";
const DURATION_LINE = new RegExp(`${REASONING_DURATION}[ \\t>›]*$`, "muy");
/** The start of a line, or a label that a copy of a page has joined to the end of the previous message. */
const LABEL_START = /^ {0,3}(?=\S)|(?=You said:|Claude responded:)(?<=[\p{L}\p{N}.!?。])/gmu;

function parseLabel(text: string, start: number, indent: string): SpeakerLabel | undefined {
  DURATION_LINE.lastIndex = start;
  if (DURATION_LINE.test(text)) {
    return { start, end: start, style: DURATION_STYLE, name: DURATION_STYLE, role: "assistant", isAmbiguous: false };
  }
  for (const [syntax, pattern] of LABEL_SYNTAXES) {
    pattern.lastIndex = start + indent.length;
    const { outer = "", inner = "", name: rawName } = pattern.exec(text)?.groups ?? {};
    if (rawName === undefined) continue;
    const name = normalizeSpeakerName(rawName);
    const { role, isAmbiguous = true } = findSpeaker(name) ?? {};
    if (syntax === "headingWithText" && !role) continue;
    if (!name || (syntax === "bare" && isAmbiguous && !PRONOUNS.includes(name))) return undefined;
    return { start, end: pattern.lastIndex, style: outer + inner + syntax + indent, name, role, isAmbiguous };
  }
  return undefined;
}

/** Every line of `source` that has the syntax of a label, whether or not it names a known speaker. */
export function findLabelCandidates(source: string): SpeakerLabel[] {
  // Text copied from a web page has no-break spaces. Each becomes one plain space, so that offsets stay the same.
  const text = source.replace(/[\u00a0\u2002-\u200a\u202f\u3000]/g, " ");
  const labels: SpeakerLabel[] = [];
  for (const { 0: indent, index } of text.matchAll(LABEL_START)) {
    const label = parseLabel(text, index, indent);
    if (label) labels.push(label);
  }
  // A transcript that begins with `## User: Why?` may put a longer message under its heading instead.
  const firstHeadings = labels.filter(({ role, style }) => role && style.startsWith("#")).slice(0, 2);
  if (!firstHeadings.some(({ style }) => style.includes("WithText"))) return labels;
  return labels.map((label) => ({ ...label, style: label.style.replace("WithText", "") }));
}
