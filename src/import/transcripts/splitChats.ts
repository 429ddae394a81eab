// Finds the chats in a file that has several, each under a title like the first one's.
import type { Range } from "../../markdown/parse/blocks.ts";
import { scanBlocks } from "../../markdown/parse/blocks.ts";
import { findContentStart, splitTitle } from "./header.ts";
import { type Interpretation, partitionByOffset } from "./interpretation.ts";
import type { SpeakerLabel } from "./labelSyntax.ts";
import { isQuestionHeading } from "./messageText.ts";

/** A heading that numbers or dates a section of one chat. */
const SECTION_HEADING = /^# [^\p{L}]*(?:$|(?:round|turn|exchange|part|day|step|question|q|第|对话|轮次|问题) ?#?\d)/iu;
/** Chatbox numbers the threads of a session, each of which is a separate conversation. */
const THREAD_HEADING = /^## \d+\. /m;
const HASHTAG = /\s# ?\p{L}/u;
const TRAILING_FRONT_MATTER = /(?<=\n)---\n(?:\w+:.*\n){1,30}---\s*$/;

/** The range of one chat in the file, with the labels and code blocks in that range. */
export type ChatSection = Range & Interpretation;

/** The last heading of `reply` that matches `titlePattern`, if only metadata follows it and no colon introduces it. */
function findTrailingTitle(reply: string, titlePattern: RegExp): { offset: number; line: string } | undefined {
  if (!titlePattern.test(reply)) return undefined;
  const heading = scanBlocks(reply).findLast(
    ({ kind, start, end }) => kind === "heading" && titlePattern.test(reply.slice(start, end)),
  );
  if (!heading || findContentStart(reply.slice(heading.end)) >= 0) return undefined;
  const [before, line] = [reply.slice(0, heading.start).trimEnd(), reply.slice(heading.start, heading.end).trim()];
  if (/^$|[:：]$/.test(before.slice(-1)) || HASHTAG.test(line)) return undefined;
  const frontMatter = TRAILING_FRONT_MATTER.exec(reply.slice(Math.max(0, heading.start - 2000), heading.start));
  return { offset: heading.start - (frontMatter?.[0].length ?? 0), line };
}

/** The offsets at which the second and later chats begin. */
function findLaterChats(body: string, labels: SpeakerLabel[]): number[] {
  const head = body.slice(0, labels[0]?.start);
  if (!splitTitle(head).title) return [];
  const titlePattern =
    THREAD_HEADING.test(head) && /^\*\*\w+\*\*:/.test(body.slice(head.length)) ? THREAD_HEADING : /^# /m;
  const titles = labels.flatMap((label, index) => {
    const previous = labels[index - 1];
    if (label.role !== "user" || !previous) return [];
    const title = findTrailingTitle(body.slice(previous.end, label.start), titlePattern);
    const question = body.slice(label.end, labels[index + 1]?.start).replace(/^\s*<time .*/, "");
    return {
      start: title && !SECTION_HEADING.test(title.line) ? previous.end + title.offset : undefined,
      repeatsQuestion: title !== undefined && isQuestionHeading(title.line, question),
    };
  });
  // Some exporters put each question in a heading above it.
  const hasQuestionHeadings = 2 * titles.filter(({ repeatsQuestion }) => repeatsQuestion).length > titles.length;
  return hasQuestionHeadings ? [] : titles.flatMap(({ start }) => start ?? []);
}

export function splitChats(body: string, interpretation: Interpretation): ChatSection[] {
  const starts = [0, ...findLaterChats(body, interpretation.labels)];
  const labels = partitionByOffset(interpretation.labels, starts);
  const candidates = partitionByOffset(interpretation.candidates, starts);
  const codeBlocks = partitionByOffset(interpretation.codeBlocks, starts);
  return starts.map((start, index) => ({
    start,
    end: starts[index + 1] ?? body.length,
    labels: labels[index] ?? [],
    candidates: candidates[index] ?? [],
    codeBlocks: codeBlocks[index] ?? [],
  }));
}
