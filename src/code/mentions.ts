import { isKnownFile } from "./languages.ts";

/** A candidate file name in a line of prose. */
export interface FileMention {
  name: string;
  /** The line's text before and after the name. */
  before: string;
  after: string;
}

/** A quick filter: every file name has an extension or ends in "file", as `Makefile` does. */
const MAY_HAVE_FILE_NAME = /\.\w|file/;
const URL = /\b[a-z]{2,8}:\/\/[^\s)`]*/gi;
/** A quoted name, which may contain brackets and Chinese, or an unquoted run of path characters. */
const CANDIDATE = /[`"'“「《]([^\s`"'“”「」《》*]+)[`"'”」》]|(?:\b[A-Za-z]:(?=[/\\]))?[\p{L}\p{N}_.~@+/\\-]+/gu;
const PATH = /^(?:[A-Za-z]:)?[\p{L}\p{N}_.~@+$/\\[\]()-]*[\p{L}\p{N}]$/u;
/** Chinese text before or after a name, which no space separates from it. */
const ADJACENT_CHINESE = /^.*\p{sc=Han}(?=[A-Za-z]|\.(?:env|git))|(?<=\.\w+)\p{sc=Han}[^./\\]*$/gu;
const PRODUCT_NAME =
  /^(?:node|vue|next|nuxt|nest|react|angular|express|three|d3|p5|chart|moment|day|alpine|ember|backbone|pixi|anime|highlight)\.js$/i;

export const isPathLike = (text: string): boolean =>
  PATH.test(text) && (/\.[a-z]\w*$/i.test(text) || isKnownFile(text));

/** Whether the mention is a pattern such as `.py`, `*.test.js` or `<id>.json`. */
function isGlobPattern({ name, before }: FileMention): boolean {
  return /^\.(?!env)\w{1,4}$/.test(name) || (/^[./]/.test(name) && /(?:[>\]}]|(?<!\*)\*)$/.test(before));
}

export function findFileMentions(line: string): FileMention[] {
  if (!MAY_HAVE_FILE_NAME.test(line)) return [];
  const text = line.replace(URL, "");
  const mentions: FileMention[] = [];
  for (const { 0: run, 1: quoted, index: matchOffset } of text.matchAll(CANDIDATE)) {
    if (!MAY_HAVE_FILE_NAME.test(run)) continue;
    const rawName = quoted ?? run.replace(/\.+$/, "").replace(ADJACENT_CHINESE, "");
    const name = quoted ?? rawName.replaceAll("\\_", "_");
    if (!isPathLike(name) || (!quoted && PRODUCT_NAME.test(name))) continue;
    const start = matchOffset + run.indexOf(rawName);
    mentions.push({ name, before: text.slice(0, start), after: text.slice(start + rawName.length) });
  }
  return mentions.filter((mention) => !isGlobPattern(mention));
}

/** The text allowed before a label's name: punctuation, a number, and a word such as "File:". */
const LABEL_PREFIX = /^[^\p{L}]*(?:(?:file ?(?:name|path)?|path|文件名?|文件路径|路径)[^\p{L}]*)?$/iu;
/** The text allowed after it: punctuation, or a remark in parentheses or after a dash or colon. */
const LABEL_SUFFIX = /^[\s`*"'”」》=#/>-]*(?:文件)?[\s*:：]*$|^[\s`*"'”」》]*(?:[(（]|[-–—:：|]+\s|[：—])/u;

/** Returns the file name in a line such as `**src/app.ts**`, `File: a.py (updated)` or `// a.c - the parser`. */
export function findFileLabel(line: string): string | undefined {
  const [first] = findFileMentions(line);
  if (!first || !LABEL_PREFIX.test(first.before)) return undefined;
  return LABEL_SUFFIX.test(first.after) ? first.name : undefined;
}
