// Distinguishes an excerpt of a file from a new version of it, when no comment says that code is omitted.
import type { ExtractedCode } from "./fencedCode.ts";

const EDITS_FILE =
  /\b(?:add|append|insert)\b|\b(?:replace|change|modify|update)\b.*\b(?:function|method|lines?|class|block|part|in)\b|\b(?:snippet|excerpt|section|continued|part \d)\b|添加|加入|加上|追加|插入|新增|增加|(?:修改|替换|更新).*(?:函数|方法|部分|行)|[中里](?:修改|替换)|片段|[(（]续|接上/i;
const COMPLETE_FILE_HINT = /\b(?:complete|full|entire|whole|final|simpl\w+|shorter)\b|完整|全部|整个|最终|简化|精简/i;
const TOP_DECLARATION = /^(?:export |async |pub ){0,2}(?:def|class|function|const|let|var|fn|func) (\w+)/gm;
/** A declaration or import up to any `=`: the part that contains the declared names. */
const DECLARATION = /\b(?:def|class|function|const|let|var|fn|func|import)\b[^=\n]*/g;
const NAME_REFERENCE = /(?<![\w.])\w+(?=\(|\.\w)/g;
/** Below this length in characters, a rewrite may plausibly be half as long as the previous version. */
const MIN_LENGTH_TO_COMPARE = 800;

/** The properties of a file's previous version that a later block is compared with. */
export interface CodeSummary {
  cutOff: boolean;
  length: number;
  prefix: string;
  declaredNames: Set<string | undefined>;
}

export const summarizeCode = ({ code, cutOff }: ExtractedCode): CodeSummary => ({
  cutOff,
  length: code.length,
  prefix: code.slice(0, 40),
  declaredNames: new Set(Array.from(code.matchAll(TOP_DECLARATION), ([, name]) => name)),
});

/** Whether `code` references a name that `previous` declares and `code` does not. */
function hasDependencyOn(previous: CodeSummary, code: string): boolean {
  const localNames = new Set(code.match(DECLARATION)?.join(" ").match(/\w+/g));
  return code.match(NAME_REFERENCE)?.some((name) => previous.declaredNames.has(name) && !localNames.has(name)) ?? false;
}

/** `isContinuation` means that `previous` was cut off and the user has just asked to continue. */
export function isExcerpt(
  { code, language, introduction }: ExtractedCode,
  previous: CodeSummary | undefined,
  isContinuation: boolean,
): boolean {
  if (language === "json" && /^\s*"[^"\n]*"\s*:/.test(code)) return true;
  if (!previous || code.startsWith(previous.prefix)) return false;
  if (isContinuation) return true;
  if (COMPLETE_FILE_HINT.test(introduction)) return false;
  if (hasDependencyOn(previous, code)) return true;
  const startsIndented = /^[ \t]+\S/.test(code) && !/^[ \t]/.test(previous.prefix);
  const isHalved = previous.length >= MIN_LENGTH_TO_COMPARE && code.length * 2 < previous.length;
  return code.length < previous.length && (startsIndented || isHalved || EDITS_FILE.test(introduction));
}
