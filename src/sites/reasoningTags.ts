// The forms in which models and exporters write reasoning into the text of an answer.

import { createRangeCursor, findCodeRanges } from "../markdown/code.ts";
import type { Part } from "../model/chat.ts";

const UNIT = "(?:h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|分钟?|秒)";
/** The status line that a page shows above an answer, such as `Thought for 1m 5s`. */
export const REASONING_DURATION = `(?:(?:Thought|Reasoned|Worked)(?: about [^\\n]{1,80}?)? for|已思考) ?(?:(?:[\\d.]{1,6} ?${UNIT} ?){1,3}|(?:a few|a couple of) seconds|a second|若干秒)`;
export const REASONING_TITLE =
  "(?:(?:thought|thinking|reasoning) (?:process|content)|chain of thought|deep(?:ly)? (?:thinking|thought|reasoning)|thinking|thoughts?|think|reasoning|已?深度思考|已思考|思考(?:过程|過程|内容|链)?|思维链|推理(?:过程|内容))";

/** Heading signs, emphasis, emoji and punctuation around a title. */
const DECORATION = "(?:</?(?:p|b|strong)>|\\[!\\w+\\]|[^\\p{L}\\p{N}\\n>`]){0,16}";
const TITLE = `${DECORATION}(?:${REASONING_DURATION}|${REASONING_TITLE}(?: ?[(（][^\\n)）]{1,30}[)）])?)${DECORATION}`;
const ANSWER_TITLE = `(?=[#*<【])${DECORATION}(?:(?:final )?(?:answer|response)|(?:正式|最终)?(?:回答|回复|答案))${DECORATION}`;
const QUOTE = "(?<quote>(?:>[^\\n]*(?:\\n+(?=>)|\\n|$))+)";
const DETAILS_BODY = "(?:\\s*<hr>)?(?<text>.*?)(?:</details>(?:\\s*</(?:div|think)>)?|$)";

/** Each matches at the start of an answer. A truncated reply lacks the closing tag. */
const LEADING_FORMS = [
  `(?:<(?:div|think)\\b[^>\\n]*>\\s*)?<details[^>\\n]*>\\s*<summary>${TITLE}</summary>${DETAILS_BODY}`,
  `<details type="reasoning"[^>\\n]*>\\s*(?:<summary>[^\\n]{0,200}?</summary>)?${DETAILS_BODY}`,
  "<(?<tag>think|thinking)>(?<text>.*?)(?:</\\k<tag>>|$)",
  "(?<fence>`{3,8})(?:plaintext[ \\t]*\\n\\s*Thought process:|thinking[ \\t]*\\n)(?<text>.*?)\\n\\k<fence>(?!`)",
  `(?:> ?)?${TITLE}\\n\\s*${QUOTE}`,
  `${DECORATION}${REASONING_DURATION}${DECORATION}(?:>[ \\t]*)?(?:\\n|$)`,
  // Answers have sections named "Reasoning" of their own, so that title needs a tag or a quote.
  `(?!${DECORATION}(?:reasoning|推理))${TITLE}\\n(?<text>.*?)\\n${ANSWER_TITLE}\\n`,
].map((form) => new RegExp(`^${form}`, "isu"));
/** An agent reasons again after each tool call. Only unambiguous forms are recognized below the start of an answer. */
const LATER_BLOCK =
  /^(?:<think>|<details type="reasoning"|<details>\s*<summary>Thought for |`{3,8}plaintext\s*Thought process:)/gm;
/** Some chat templates put the opening tag in the prompt, so the answer has only the closing tag. */
const CLOSING_TAG = /(?<=^|[.!?。！？])<\/think>|<\/think>(?=[ \t]*$)/gm;
const BLANK_START = /^\s*\n|^[ \t]+/;

function findOutsideCode(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return [];
  const isInCode = createRangeCursor(findCodeRanges(text).map(({ start, end }) => ({ start: start + 1, end })));
  return matches.filter(({ index }) => !isInCode(index));
}

function matchLeadingForm(text: string): RegExpExecArray | undefined {
  const trimmed = text.trimStart();
  for (const form of LEADING_FORMS) {
    const match = form.exec(trimmed);
    if (match) return match;
  }
  return undefined;
}

function toThinkingParts(source: string): Part[] {
  const lines = source.trim().replaceAll("<br>", "\n");
  const text = (/^(?:>|&gt;)/.test(lines) ? lines.replace(/^(?:>|&gt;) ?/gm, "") : lines).trim();
  return text ? [{ type: "thinking", text }] : [];
}

function splitLeadingReasoning(section: string): Part[] {
  const parts: Part[] = [];
  let text = section;
  for (let match = matchLeadingForm(text); match; match = matchLeadingForm(text)) {
    parts.push(...toThinkingParts(match.groups?.text ?? match.groups?.quote ?? ""));
    text = match.input.slice(match[0].length).replace(BLANK_START, "");
  }
  return text.trim() ? [...parts, { type: "text", text }] : parts;
}

/** Splits the text of an answer into `thinking` and `text` parts. */
export function splitReasoning(answer: string): Part[] {
  const [closingTag] = answer.includes("<think>") ? [] : findOutsideCode(answer, CLOSING_TAG);
  const text = closingTag ? answer.slice(closingTag.index + closingTag[0].length).replace(BLANK_START, "") : answer;
  const lastClosingTag = text.lastIndexOf("</think>");
  const blocks = findOutsideCode(text, LATER_BLOCK).filter(
    ({ 0: opening, index }) => opening !== "<think>" || index < lastClosingTag,
  );
  const starts = [0, ...blocks.map(({ index }) => index)];
  const sections = starts.map((start, index) =>
    index + 1 < starts.length ? text.slice(start, starts[index + 1]).trimEnd() : text.slice(start),
  );
  return [...toThinkingParts(answer.slice(0, closingTag?.index ?? 0)), ...sections.flatMap(splitLeadingReasoning)];
}
