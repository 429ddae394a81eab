// The text that an exporter or a page puts above the first message and below the last.
/** A file with more prose than this before its first message may be a document with an example in it. */
export const MAX_INTRODUCTION_LENGTH = 200;

const HEADER_KEY =
  "(?:created?|updated?|exported|export)(?:[ _](?:at|on|time|date))?|date|link|url|source|model|title|author|tags|(?:创建|更新|导出)(?:时间|日期)|日期|时间|链接|来源|模型";
/** A line such as `**Exported:** 2026-03-01`, with a key that exporters are known to write. */
export const HEADER_FIELD = new RegExp(`^[^\\p{L}\\n]{0,8}(?<key>${HEADER_KEY})[*_]{0,2}[:：](?<value>.*)`, "iu");
/** A rule, or a `key: value` line with any key. */
const METADATA_LINE = /^(?:[-=*_ ]*|(?:[->] )?[*_]{0,2}[\p{L} ]{1,20}[*_]{0,2}[:：].{1,400})$/u;
/** The sections that exporters put above the first message. */
const EXPORT_HEADING =
  /^#+ [^\p{L}]{0,8}(?:metadata|conversation|messages|transcript|table of contents|(?:对话|会话|基本)(?:信息|内容|记录))[:：]?$/iu;
/** A blank line, a rule, a comment, an entry of a table of contents, or a page's navigation. */
const BOILERPLATE =
  /^(?:[-=*_ ]*|<!--.*-->|(?:[-*]|\d+\.) \[.*\]\(#[^)]*\)|Skip to content|Chat history|[*_> ]{0,4}Exported (?:by|with|from|on) .*)$/i;
const SYSTEM_PROMPT = /^[^\p{L}\n]{0,12}(?:system(?: prompt)?|系统(?:提示词?)?)[*_\]】]{0,2}(?:[:：]|[ \t]*$)/imu;
const TITLE =
  /^(?:\s*<!--[^>]*-->){0,10}\s*(?:(?:#|(?<=-->\s{1,9})##) +(?<title>\S.*)|={3,} \[\[(?<banner>.*)\]\] ={3,})/;

const CREDIT =
  "[^\\p{L}\\n]{0,8}(?:(?:powered|exported|generated) (?:by|with|from|on|at|using|via)\\b|(?:this )?(?:chat|conversation) (?:was )?exported\\b|.{0,40}导出(?:时间|于|自)|(?:本[文对].{0,4})?由.{1,40}(?:导出|生成)).*";
const SIGNATURES = [
  `(?:-{3,}|\\*{3,}|_{3,}|={3,})\\s*\\n(?<signature>${CREDIT}(?:\\s*\\n${CREDIT})?|<a href="https://chatboxai\\.app"[^]*</a>|Chatbox AI \\(.*)`,
  "(?<signature>[*_>] ?Exported (?:by|with|from|on|using|via) .*|(?:ChatGPT|Gemini|Claude)(?: is AI and)? can make mistakes[.,].*|内容由 ?AI ?生成.{0,20})",
].map((pattern) => new RegExp(`\\n${pattern}$`, "iu"));

const getLinesAboveSystemPrompt = (introduction: string): string[] =>
  (introduction.split(SYSTEM_PROMPT, 1)[0] ?? "").split("\n").map((line) => line.trimEnd());

const isHeaderLine = (line: string): boolean =>
  [BOILERPLATE, HEADER_FIELD, EXPORT_HEADING].some((pattern) => pattern.test(line));

/** The lines of `introduction` that are neither metadata nor a system prompt. */
export const getProseLines = (introduction: string): string[] =>
  getLinesAboveSystemPrompt(introduction).filter((line) => !METADATA_LINE.test(line) && !isHeaderLine(line));

/** The offset of the first line that is neither known metadata nor a system prompt, or -1. */
export function findContentStart(introduction: string): number {
  const lines = getLinesAboveSystemPrompt(introduction);
  // `User: Ann` is metadata where a known field follows it.
  const lastField = lines.findLastIndex((line) => HEADER_FIELD.test(line));
  const index = lines.findIndex(
    (line, lineIndex) => !isHeaderLine(line) && !(lineIndex < lastField && METADATA_LINE.test(line)),
  );
  return index < 0 ? -1 : introduction.split("\n", index).reduce((offset, line) => offset + line.length + 1, 0);
}

export function splitTitle(head: string): { title?: string; introduction: string } {
  const match = TITLE.exec(head);
  const title = (match?.groups?.title ?? match?.groups?.banner)?.replace(/\\([!-/:-@[-`{-~])/g, "$1").trim();
  return { title, introduction: head.slice(match?.[0].length) };
}

/** Splits the exporter's footer from `text`. Otherwise the last reply would not equal the same reply in a longer export. */
export function splitSignature(text: string): { body: string; signature?: string } {
  const trimmed = text.trimEnd();
  const match = SIGNATURES.map((pattern) => pattern.exec(trimmed.slice(-500))).find(Boolean);
  return match ? { body: trimmed.slice(0, -match[0].length), signature: match.groups?.signature } : { body: text };
}
