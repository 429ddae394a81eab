// Finds signs that the chosen interpretation is wrong. Each is reported with its line, and makes the chat incomplete.
import type { SplitWarning, TranscriptTurn } from "../../sites/transcript.ts";
import { getProseLines, MAX_INTRODUCTION_LENGTH } from "./header.ts";
import { countRounds, getInnerLabels, getUnansweredLabels, type Interpretation } from "./interpretation.ts";
import { DURATION_STYLE, findLabelCandidates } from "./labelSyntax.ts";
import { type MessageText, trimSeparators } from "./messageText.ts";

/** For each reason, the offset in the file's text of its first occurrence. */
export type AmbiguityOffsets = Partial<Record<SplitWarning["reason"], number>>;

/** Matches a model name that `findSpeaker` does not know, such as `phi-4`. */
const MODEL_NAME = /^[a-z][a-z-]*\d[\w.:-]*$/;
/** The first line of an answer whose reasoning has no delimiter at its end, as in a copy of DeepSeek's page. */
const UNDELIMITED_REASONING =
  /^[^\p{L}\n]{0,8}(?:已(?:深度)?思考[(（].*|思考过程|thought process|thinking)(?:[^\p{L}\n]{0,8}\n|\**[:：])/iu;

/** The offset of an unanswered question that may contain its answer, or of the first if over half are unanswered. */
function findUnansweredQuestion(text: string, interpretation: Interpretation): number | undefined {
  const { labels } = interpretation;
  // Without labels for the assistant, a reply that has no duration line is inside its question.
  const hasNoReplyLabels = labels.every(({ role, style }) => role === "user" || style === DURATION_STYLE);
  const multiline = new Set(
    labels.filter(({ end }, index) => trimSeparators(text.slice(end, labels[index + 1]?.start)).includes("\n")),
  );
  const unanswered = getUnansweredLabels(labels).filter((label) => multiline.has(label));
  if (unanswered.length > Math.max(1, countRounds(labels) / 2)) return unanswered[0]?.start;
  const innerLabels = getInnerLabels(interpretation);
  return labels.find((label, index) => {
    if (label.role !== "user" || labels[index + 1]?.role === "assistant") return false;
    const hasPlainLabel = label.style.startsWith("label");
    const mayBeReply = innerLabels[index]?.some(({ role, isAmbiguous, style, name }) =>
      style === label.style
        ? role === "assistant" || MODEL_NAME.test(name) || (!hasPlainLabel && index + 1 < labels.length)
        : role === "assistant" && !isAmbiguous,
    );
    return hasNoReplyLabels || mayBeReply;
  })?.start;
}

/** The offset of a skipped label in the file's style: a user's between two replies, or an assistant's before another style. */
function findSkippedLabel(interpretation: Interpretation): number | undefined {
  const { labels } = interpretation;
  const selectedStyles = new Set(labels.map(({ role, style }) => `${role} ${style}`));
  return getInnerLabels(interpretation).flatMap((inner, index) => {
    const [current, next] = [labels[index], labels[index + 1]];
    if (next?.role !== "assistant") return [];
    return inner.filter(
      ({ role, style }) =>
        role !== current?.role &&
        style !== DURATION_STYLE &&
        selectedStyles.has(`${role} ${style}`) &&
        (role === "user" || style !== next.style),
    );
  })[0]?.start;
}

export const findAmbiguities = (text: string, interpretation: Interpretation): AmbiguityOffsets => ({
  unanswered: findUnansweredQuestion(text, interpretation),
  skippedMark:
    interpretation.codeBlocks.find(({ isAmbiguous }) => isAmbiguous)?.start ?? findSkippedLabel(interpretation),
});

/** Whether `introduction`, the text above the first label, may contain messages. */
export function canContainMessages(introduction: string): boolean {
  const prose = getProseLines(introduction)
    .filter((line) => !line.startsWith("#"))
    .join("\n");
  // A question with a label in another style has the form of a header field.
  const hasLabelledQuestion = findLabelCandidates(introduction).some(
    ({ role, end }) => role === "user" && /^.*[?？][ \t]*(?:\n|$)/.test(introduction.slice(end, end + 500)),
  );
  // Text copied from a whole page begins with the sidebar.
  return (
    !/^Skip to content/.test(introduction) &&
    (hasLabelledQuestion || prose.length > MAX_INTRODUCTION_LENGTH || /[?？]$/m.test(prose))
  );
}

/** The offset of the first reply whose reasoning has no end delimiter. `turns` are the parsed `messages`. */
export function findUndelimitedReasoning(messages: MessageText[], turns: TranscriptTurn[]): number | undefined {
  const lastClosingIndex = messages.findLastIndex(({ text }) => text.includes("</think>") && !text.includes("<think>"));
  return messages.find(({ label, text }, index) => {
    // A speaker label inside the reasoning has ended the message before its closing tag.
    if (text.startsWith("<think>") && !text.includes("</think>")) return index < lastClosingIndex;
    const part = turns[index]?.parts[0];
    if (label.role !== "assistant" || part?.type !== "text") return false;
    // DeepSeek's page has the reasoning below the duration line, where ChatGPT's has the answer.
    const isDeepSeekPage = label.name.startsWith("deepseek") && text.startsWith("Thought for ");
    return isDeepSeekPage || UNDELIMITED_REASONING.test(part.text);
  })?.label.start;
}
