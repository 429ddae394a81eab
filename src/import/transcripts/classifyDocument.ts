// Distinguishes transcripts from manuals, FAQs and other documents in which "User" is a heading or a label.

import { msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import type { ChatFile } from "../containers/exportLayout.ts";
import { getProseLines, MAX_INTRODUCTION_LENGTH, splitTitle } from "./header.ts";
import { countRounds, isPageLabel } from "./interpretation.ts";
import type { SpeakerLabel } from "./labelSyntax.ts";
import { trimSeparators } from "./messageText.ts";
import { findSpeaker } from "./speakers.ts";

/** Beside `User:`, these labels are more often the fields of a record than a speaker. */
const FIELD_NAMES = ["model", "agent"];
const LIST_OF_QUESTIONS = /faq|q ?& ?a|questions|常见问题|问答|答疑/i;

type Verdict = "read" | "report" | "ignore";

const isHeading = (line: string): boolean => /^#{1,6} /.test(line);

/** Whether any of `texts` has a heading of the level with which `example` begins. */
function hasHeadingLike(example: string | undefined, texts: string[]): boolean {
  const level = /^#+/.exec(example ?? "")?.[0];
  return level !== undefined && texts.some((text) => `\n${text}`.includes(`\n${level} `));
}

/**
 * Classifies a file that was found in a directory. `names` is its path and title, `prose` the prose lines above the first
 * of `labels`, and `texts` the text after each label. A file that may be a chat, but is not clearly one, is "report".
 */
function classifyDiscoveredFile(names: string, prose: string[], labels: SpeakerLabel[], texts: string[]): Verdict {
  const roundCount = countRounds(labels);
  const opensAsChat = prose.join("").length <= MAX_INTRODUCTION_LENGTH && !prose.some(isHeading);
  const hasQuestionMark = /[?？]/.test(texts[0] ?? "");
  const hasPlainLabels = labels[0]?.style.startsWith("label");
  const isGuessed = labels.some(({ name }) => !findSpeaker(name));
  if (roundCount === 0) return "ignore";

  // "Q" and "A" also occur in a FAQ, and "User" with another label in a data record or in meeting minutes.
  if (labels.every(({ isAmbiguous }) => isAmbiguous))
    return opensAsChat && !LIST_OF_QUESTIONS.test(names) ? "report" : "ignore";
  if (hasPlainLabels && (isGuessed || labels.some(({ name }) => FIELD_NAMES.includes(name)))) {
    const namesModel = labels.some(({ role, isAmbiguous }) => role === "assistant" && !isAmbiguous);
    return opensAsChat && (namesModel || (hasQuestionMark && labels[0]?.role === "user")) ? "report" : "ignore";
  }
  if (roundCount > 1) return opensAsChat && !isGuessed ? "read" : "report";

  // One round is weak evidence: it must have no `prose` above it, and if it has sibling headings, a question mark.
  if (!opensAsChat || (prose.length > 0 && hasPlainLabels)) return "ignore";
  return prose.length === 0 && (hasQuestionMark || !hasHeadingLike(labels[0]?.style, texts)) ? "read" : "report";
}

/** Whether to read `file` as a chat. Throws for a document that is `expected`, and for an unclear file that is not. */
export function checkIsChat(body: string, labels: SpeakerLabel[], file: ChatFile, defaultTitle = ""): boolean {
  const { title = defaultTitle, introduction } = splitTitle(body.slice(0, labels[0]?.start));
  const opensWithQuestion = labels[0]?.role === "assistant" && isPageLabel(body, labels[0]) && labels.length > 1;
  const prose = getProseLines(opensWithQuestion ? "" : trimSeparators(introduction));
  const texts = labels.map((label, index) => body.slice(label.end, labels[index + 1]?.start).trim());
  if (!file.expected) {
    const verdict = classifyDiscoveredFile(`${file.entry.path} ${title}`, prose, labels, texts);
    if (verdict === "report") throw new DswebError("input", msg("files.unclearTranscript"));
    return verdict === "read";
  }
  // A single round between a document's own sections is an example, as in a README.
  if (countRounds(labels) <= 1 && !prose.every(isHeading) && hasHeadingLike(prose.find(isHeading), texts.slice(-1)))
    throw new DswebError("input", msg("files.notTranscript"), msg("files.notTranscriptFix"));
  return true;
}
