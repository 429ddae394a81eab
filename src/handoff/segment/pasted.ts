// Recognizes code and logs, which a line replaces with an annotation.
import { isPlainTextLanguage, isShellLanguage } from "../../code/languages.ts";
import { isLogLine } from "../../code/plausibility.ts";
import { formatCount } from "../../shared/text.ts";
import { truncateAtWord } from "../language/sentences.ts";

const CODE_START =
  /^(?:(?:import|from|export|const|let|var|def|class|function|func|fn|public|private|return|package|using|async|elif|else|try|except|for|if|while)\b.*[=(){};:"']|import [\w.]+$|[\w.[\]"'$-]+ ?[-+:]?= ?\S|[\w.]+\(.*\)$|"[\w-]+": |[a-z_][\w-]*:(?: \S+)?$|<(?!http)\/?[a-zA-Z!?]|[)}\]│├└┌]|\/\/|\/\*|(?:SELECT|FROM|WHERE|WITH|(?:ORDER|GROUP) BY|(?:LEFT |INNER )?JOIN|HAVING|LIMIT|AND|ON|CASE|WHEN|END)\b|[\w.]*_[\w.]*,$|.* AS \w+,?$|#include|@\w+(?:\(|$)|\$ \w)/;
const CODE_END = /[{}[(]$|[)\]"'\w];$|[)\]}"'],$/;
const ERROR_WORD = /error|exception|fail|fatal|panic|denied|refused|cannot|错误|失败|异常/i;
const LOG_PREFIX = /^(?:[\d\s:.,/TZ+-]{8,}|\[[^\]]{1,40}\]\s*|(?:ERROR|FATAL) +|(?:[a-z]+\.){2,})+/;
const PROSE_LINE = /^\s*(?:[-*#•]+|\d+[.、)]) |[a-z]{2}[.?!:]\s*$|[\u4e00-\u9fff]{4}/;
/** A timestamp near the start of a line. `isLogLine` excludes it, because data files have timestamps too. */
const TIMESTAMP = /^.{0,50}\d[ :T]\d\d:\d\d:\d\d/;
/** Code up to this length is printed as it is, since an annotation would save little. */
export const SHORT_CODE_CHARS = 160;
const MAX_INSPECTED_CHARS = 160;
const MAX_ERROR_CHARS = 100;

function isCodeOrLogLine(line: string): boolean {
  const text = line.trim();
  const prefix = text.slice(0, MAX_INSPECTED_CHARS);
  if (isLogLine(prefix) || (CODE_END.test(text.slice(-2)) && !/^[-*•] /.test(text))) return true;
  return (CODE_START.test(prefix) || TIMESTAMP.test(prefix)) && !/[。，？]|\w{3}[.?]$/.test(prefix);
}

/** Returns the index after the unfenced code or log that starts at `lines[start]`, or 0 if there is none or it is short. */
export function findPasteEnd(lines: string[], start: number): number {
  if (!isCodeOrLogLine(lines[start] ?? "")) return 0;
  let end = start + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (isCodeOrLogLine(line) || (/^\s\s+\S/.test(line) && !PROSE_LINE.test(line))) end = index + 1;
    else if (line.trim()) break;
  }
  const code = lines.slice(start, end).join("\n");
  return (end - start >= 3 ? code.length > SHORT_CODE_CHARS : code.length > 800 && !/[.。] ?\W/.test(code)) ? end : 0;
}

export const isMarkdownLanguage = (language: string): boolean => language === "markdown" || language === "md";

/** True if the non-blank `lines` of a code block are prose, such as a specification or a prompt. */
export function isProseBlock(lines: string[], language: string): boolean {
  if (!isPlainTextLanguage(language)) return isMarkdownLanguage(language);
  return lines.filter((line) => PROSE_LINE.test(line) && !isCodeOrLogLine(line)).length * 2 >= lines.length;
}

/** Returns the annotation text for a block: a log's first error, the `names` that code declares, or its line count. */
export function describeCode(lines: string[], language: string, names: string): string {
  const lineCount = formatCount(lines.length, "line");
  if (
    (isPlainTextLanguage(language) || isShellLanguage(language) || /^(?:log|console)$/.test(language)) &&
    lines.some((line) => isLogLine(line) || TIMESTAMP.test(line))
  ) {
    const errorLine = lines.find((line) => ERROR_WORD.test(line) && !/^\s*at |[;{]$/.test(line));
    const errorText = errorLine?.trim().slice(0, 400).replace(LOG_PREFIX, "");
    return errorText
      ? `log: ${truncateAtWord(errorText, MAX_ERROR_CHARS)}${errorText.length > MAX_ERROR_CHARS ? "…" : ""}`
      : `log, ${lineCount}`;
  }
  return `${language.slice(0, 12)} code${names ? `: ${names}` : `, ${lineCount}`}`;
}
