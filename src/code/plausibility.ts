// Rejects code that follows a file's name but is not its content: a command, a log, a directory tree or a usage example.
import { escapeRegExp } from "../shared/text.ts";
import { getBaseName, getFileType, isPlainTextLanguage, isShellLanguage, matchesFileType } from "./languages.ts";

export interface CodeSnippet {
  language: string;
  code: string;
}

/** Matches a comment line, and captures its text. */
export const COMMENT = /^\s*(?:\/\/+|#+(?!include)|--|;+|%+|\/\*+|<!--|"""|::|rem\b)\s*(.*)/i;
const TREE = /^[ \t│|]*(?:[├└]─|[|+`\\]--+ ?\w)/m;
const PROMPT = /^(?:[$>] |>>> |PS [A-Z]:|[A-Z]:\\.*>|\w+@[\w.-]+:)/;
const COMMAND =
  /^(?:sudo|cd|ls|cat|mkdir|touch|chmod|cp|mv|rm|echo|source|git|npm|npx|pnpm|yarn|node|pip3?|python3?|uv|conda|java|javac|mvn|go|cargo|gcc|g\+\+|make|docker|docker-compose|kubectl|curl|apt|apt-get|brew|dotnet|bash|sh|vim?|nano|\.\/\S+)(?: (?![=:(])|$)/;

/** A line of a stack trace, of a log, or of a compiler's or package manager's errors. */
const LOG_LINE =
  /^(?:at \S.*(?::\d+|\(.*\)$)|File ".*", line \d|Traceback \(|Caused by:|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|\[?\d\d:\d\d:\d\d|\[?(?:INFO|WARN|WARNING|ERROR|DEBUG|TRACE|FATAL)[\]: ]|npm (?:ERR|WARN|error)|[\w.$]*(?:Error|Exception)(?::|$| in )|error\b.*: |[\w./\\-]+\.\w+:\d+[:)])/;
/** The start of a line suffices for `LOG_LINE`, and truncating bounds the work per line. */
const MAX_INSPECTED_LENGTH = 160;

export const isLogLine = (line: string): boolean => LOG_LINE.test(line.trimStart().slice(0, MAX_INSPECTED_LENGTH));

/** Matches a line that runs or imports `path`, which the file itself would not do. */
function buildSelfReferencePattern(path: string): RegExp {
  const name = escapeRegExp(getBaseName(path));
  const stem = name.replace(/\\\.\w+$/, "");
  if (isScript(path)) return new RegExp(String.raw`^(?!\s*echo).*(?:^|[\s/\\])${name}(?:\s|$)`);
  if (getFileType(path) === "py")
    return new RegExp(String.raw`^from \.?${stem} import|^import ${stem}$|^\S+ ${name}\b`);
  return new RegExp(String.raw`(?:from |require\(|include )["'](?:\./${stem}|(?:\./)?${name})["']`);
}

const isScript = (path: string): boolean =>
  /^(?:sh|bash|zsh|fish|bat|cmd|ps1|\w+shrc|bash_profile)$/.test(getFileType(path));

/** Whether the snippet can be the content of the file at `path`. */
export function canBeFileContent({ language, code }: CodeSnippet, path: string): boolean {
  if (!matchesFileType(language, path)) return false;
  if (code.startsWith("#!") || /^(?:markdown|md)$/.test(language)) return true;
  const head = code.slice(0, 2000);
  const statements = head.split(/\r?\n/).filter((line) => line.trim() && !COMMENT.test(line));
  const [first = ""] = statements;
  const selfReference = buildSelfReferencePattern(path);
  if (PROMPT.test(first) || first.startsWith("Traceback (") || statements.some((line) => selfReference.test(line)))
    return false;
  if (!isPlainTextLanguage(language) && !isShellLanguage(language)) return true;
  return !TREE.test(head) && !head.split("\n").some(isLogLine) && (isScript(path) || !COMMAND.test(first));
}
