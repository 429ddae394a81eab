import { getFileType, isPlainTextLanguage, isShellLanguage } from "./languages.ts";
import { findFileLabel, findFileMentions, isPathLike } from "./mentions.ts";
import { COMMENT, type CodeSnippet, canBeFileContent } from "./plausibility.ts";

const NAME_ATTRIBUTE = /\b(?:title|file(?:name|path)?|name|path)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s,}]+))/i;

/** Parses a fence's info string: `ts`, `ts title="a.ts"`, `ts:src/a.ts`, `ts a.ts`, `a.ts` or `3:9:a.ts`. */
export function parseFenceInfo(info: string): { language: string; name?: string } {
  const [, label = "", rest = ""] = /^(?:\d+:\d+:|\{?\.?([\w+#-]+)(?![\w+#./\\-]|:\\)[:\s]*)?(.*)$/s.exec(info) ?? [];
  const attribute = NAME_ATTRIBUTE.exec(rest)?.slice(1).find(Boolean);
  const candidate = attribute ?? rest.split(/\s/, 1)[0]?.replace(/^[[("'](.*)[\])"']$/, "$1") ?? "";
  const isName = isPathLike(candidate.replaceAll(" ", "_")) || (/^\S*\/\S+$/.test(candidate) && label !== "");
  const name = isName ? candidate : undefined;
  return { language: label.toLowerCase() || getFileType(name ?? ""), name };
}

const PREAMBLE = /^(?:#!|<\?(?:php|xml)\b|<!doctype\b|@echo off|#.*coding[:=]|["']use \w+["']|\s*$)/i;

/** Returns the file name in a comment on the first line of `snippet`, skipping `PREAMBLE` lines such as `#!/bin/sh`. */
export function findNameInComment(snippet: CodeSnippet): string | undefined {
  const first = snippet.code
    .slice(0, 1000)
    .split(/\r?\n/, 4)
    .find((line) => !PREAMBLE.test(line));
  const name = findFileLabel(COMMENT.exec(first ?? "")?.[1] ?? "");
  if (!name) return undefined;
  // Configuration files such as requirements.txt are often fenced as shell, so that their comments are highlighted.
  const isConfig = isShellLanguage(snippet.language) && /^(?:txt|conf|ini|service)$/.test(getFileType(name));
  return canBeFileContent(isConfig ? { ...snippet, language: "" } : snippet, name) ? name : undefined;
}

const SAVE_INSTRUCTION =
  /(?:\b(?:save|create|named|called|put|write|paste)\b|保存|另存|创建|新建|命名|名为|写入)(?:(?!\.\w)[^,;，；。])*$/i;
const USAGE =
  /\b(?:usage|(?:use|call|test|import) (?:it|this|them))\b|用法|使用示例|调用示例|使用方法|(?:\b(?:outputs?|prints?|gives|result)|输出|结果)(?:如下|为|是)?\W*$/i;
const RUN =
  /\b(?:run|runs|running|execute|outputs?|prints?|results?|gives|produces|returns|response|logs?|errors?|throws|fails|install)\b|运行|执行|输出|结果|返回|响应|日志|报错|安装/i;

/** Whether the last sentence of `line` introduces the snippet as a usage example, a command or its output. */
export function isUsageIntroduction(line: string, { language }: CodeSnippet): boolean {
  const sentence = line.split(/(?<=[.!?]\s|[。！？])(?=\S)/).at(-1) ?? "";
  // Names are removed so that one such as `run.py` does not match the patterns.
  const text = findFileMentions(sentence).reduce((rest, { name }) => rest.replace(name, "…"), sentence);
  const canBeOutput = isPlainTextLanguage(language) || isShellLanguage(language) || language === "json";
  return USAGE.test(text) || (canBeOutput && RUN.test(text));
}

/** Returns the file name that `line` gives `snippet`, or undefined if it gives none or is ambiguous. */
export function findNameInProse(line: string, snippet: CodeSnippet): string | undefined {
  const candidates = findFileMentions(line).filter(({ name }) => canBeFileContent(snippet, name));
  const saved = candidates.findLast(({ before }) => SAVE_INSTRUCTION.test(before));
  if (saved) return saved.name;
  const label = candidates.length > 0 ? findFileLabel(line) : undefined;
  if (label === candidates[0]?.name && !isPlainTextLanguage(snippet.language)) return label;
  if (isUsageIntroduction(line, snippet)) return undefined;
  return candidates.every(({ name }) => name === candidates[0]?.name) ? candidates[0]?.name : undefined;
}
