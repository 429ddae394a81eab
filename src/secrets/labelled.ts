// Finds secrets of the form label, separator, value, in settings, code, markup, flags and sentences.

import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";
import { getSecretKind, isActionName, NAME_PART, type SecretKind } from "./names.ts";
import { type ParsedValue, parseValue } from "./parseValue.ts";
import { type Confidence, isRandomLooking, isSecret } from "./values.ts";

/** A name that indicates a secret, such as `DB_PASSWORD`. */
interface Label {
  name: string;
  /** Up to `CONTEXT_LENGTH` characters before the name. */
  before: string;
  kind: SecretKind;
}

/** The syntax between a label and its value. */
interface Separator {
  /** The possible first characters of `pattern`, a prefilter that skips most patterns. */
  firstCharacters?: string;
  pattern: RegExp;
  /** Returns undefined when `value` is not a value of `label`. */
  getConfidence(label: Label, value: ParsedValue, separator: string): Confidence | undefined;
}

const CONTEXT_LENGTH = 60;
const NAME_START = /(?<![\w.-])[\w.-]*$/;
const NAME_SUFFIX = /[\w.-]{0,40}(?<![.-])/y;
/** The closing quote, bracket or bold delimiter of a name, also when escaped inside a string. */
const NAME_CLOSE = /(?:\\{0,3}["'`]|\*\*|】|&quot;|%22)?\]?/y;

const isChinese = ({ name }: Label): boolean => name.charCodeAt(0) >= 0x80;
const isVariable = ({ name }: Label): boolean => name === name.toUpperCase() && /^\w+$/.test(name);
const isFlag = ({ name }: Label): boolean => name.startsWith("-");
const startsLine = ({ before }: Label): boolean => /(?:^|\n)[ \t>#*"'-]*$/.test(before);
const isAfterUserName = ({ before }: Label): boolean =>
  /(?:(?:[Uu]ser(?:name|(?!name))|[Ee]mail|[Ll]ogin|[Aa]ccount)\**(?:[:=]| is)?|邮箱|[账帐][号户]|用户名)[\s:：=是为*]*[\w.@-]+[\s,，;；/|*]*(?:and )?$/.test(
    before,
  );

/** In a sentence, a plain word counts as a password only if it ends a clause and follows a user name or "my". */
function scoreSentenceValue(label: Label, value: ParsedValue): Confidence {
  const isFirstPersonPassword =
    (isChinese(label) || /\b(?:[Mm]y|[Oo]ur) $/.test(label.before)) && /^[a-z]{8,}$/.test(value.text);
  return value.endsClause && (isAfterUserName(label) || isFirstPersonPassword) ? "bare" : "hinted";
}

function scoreAssignedValue(label: Label, value: ParsedValue, operator: string): Confidence {
  if (value.quote) return operator === "=" && isVariable(label) ? "setting" : "literal";
  // In code, `=` has spaces around it, or punctuation follows the value.
  const isUnspaced = operator === "=" && !value.hasCodeAfter;
  const isProperty = /^(?!this\.|self\.)[a-z][\w-]*\./.test(label.name) && value.endsLine;
  if (isUnspaced && (isVariable(label) || isFlag(label) || isProperty)) return "setting";
  // A field of a query or of a connection string.
  if (operator === "=" && /[?&;=]$/.test(label.before)) return "setting";
  if (isChinese(label) && (value.endsClause || value.text.length >= 8 || /\d/.test(value.text))) return "bare";
  // A parenthetical in a sentence: `the server (password: …)`.
  if (operator === ": " && label.before.endsWith(" (") && value.hasCodeAfter) return "bare";
  const isSetting =
    (startsLine(label) || isVariable(label)) &&
    value.endsLine &&
    (isUnspaced || operator.includes(":") || value.text.length >= 8);
  if (isSetting && operator.includes(":") && (isProperty || /^[A-Z\d]+_\w+$/.test(label.name))) return "setting";
  const endsSentence = operator === ": " && value.endsLine && /^[a-z]{6,}$/.test(value.text);
  return isSetting || endsSentence ? "bare" : scoreSentenceValue(label, value);
}

function scoreValueAfterSpace(label: Label, value: ParsedValue): Confidence | undefined {
  const { name, before } = label;
  if (value.text.startsWith("-")) return undefined;
  // `pass` is also a verb, and the command `passwd` takes a user's name.
  if (
    /^[Pp]ass(?:wd)?$/.test(name) &&
    /^[\w=]+$/.test(value.text) &&
    !/\d\d\d/.test(value.text) &&
    !isRandomLooking(value.text)
  )
    return undefined;
  const isDirective = isFlag(label) || /(?:requirepass|masterauth|rootpw|bindpw|_pass)$/.test(name);
  // An upper-case name is an SQL keyword or a C macro.
  const isStatement = isDirective || isVariable(label) || (/[a-z]P/.test(name) && startsLine(label));
  if (value.quote) return value.quote !== "`" && isStatement ? "literal" : scoreProseValue(label, value);
  const isSet = isDirective || /(?:ENV|ARG|setx?|login \S+) $/.test(before);
  return isFlag(label) || (isSet && value.endsLine) ? "bare" : scoreSentenceValue(label, value);
}

function scoreArgumentValue({ name, before }: Label, value: ParsedValue, operator: string): Confidence | undefined {
  if (!value.quote) return undefined;
  const isSetter = operator.includes("(")
    ? /(?:^|\.)(?:set|with|password$|PASSWORD$)/.test(name)
    : /(?:define|put|set\w*|[Ee]nv\w*(?:\.get)?)\( ?["']$/.test(before);
  if (isSetter) return "literal";
  // In a method's two arguments, the name is most often that of an option.
  return operator.startsWith(",") && /\.\w+\(["']$/.test(before) ? "bare" : "hinted";
}

function scoreElementValue({ before }: Label): Confidence | undefined {
  if (/<(?:\w+:)?$/.test(before)) return "literal";
  return /(?:name|key)="$/.test(before) ? "bare" : undefined;
}

function scoreChineseValue(label: Label, value: ParsedValue, separator: string): Confidence {
  const isFullClause = value.endsClause && (value.text.length >= 6 || /\d/.test(value.text));
  const isLongWord = /^[是为為]$/.test(separator) && /^[a-z]{8,}$/.test(value.text);
  return isChinese(label) && (isFullClause || isLongWord) ? "bare" : scoreProseValue(label, value);
}

const scoreFieldValue = (_: Label, value: ParsedValue): Confidence => (value.quote ? "literal" : "bare");
const scoreQuotedValue = (_: Label, value: ParsedValue): Confidence | undefined =>
  value.quote ? "literal" : undefined;
function scoreProseValue(label: Label, value: ParsedValue, separator = ""): Confidence {
  // A code span, or several words written as one, after "is".
  if (separator === " is " && value.endsClause && /^(?:[A-Z][a-z]+){3}/.test(value.text)) return "bare";
  if (separator === " is " && value.quote === "`") return "bare";
  if (!value.quote || value.quote === "`") return scoreSentenceValue(label, value);
  if (/phrase$/.test(label.name)) return "literal";
  return value.text.includes(" ") ? scoreSentenceValue(label, value) : "bare";
}

const SEPARATORS: Separator[] = [
  // A name and its value as two fields: Kubernetes, XML properties and property lists, and Terraform's variables.
  {
    firstCharacters: " ,\r\n",
    pattern: /[\s,]{1,40}\\?["']?(?:Parameter|android:)?[Vv]alue\\?["']? ?[:=] ?/y,
    getConfidence: scoreFieldValue,
  },
  {
    firstCharacters: "<",
    pattern: /<\/[\w-]{0,20}(?:[Nn]ame|[Kk]ey)>\s{0,40}<[\w-]{0,20}(?:[Vv]alue|string)>/y,
    getConfidence: scoreFieldValue,
  },
  { firstCharacters: " ", pattern: / \{[^{}]{0,200}?default {0,20}= /y, getConfidence: scoreFieldValue },
  // An element's content.
  {
    firstCharacters: " >",
    pattern: /(?: [^<>\n]{1,200}")?>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\s]{1,2000}\s{0,40}(?:<\/|\]\]>))/y,
    getConfidence: scoreElementValue,
  },
  // A declaration with a type, a comparison, and the default for a variable that is not set.
  {
    firstCharacters: " :[!=)",
    pattern: /(?::[\w &<>[\]|']{2,30}| string|\[\d*\]) ?= ?| ?[!=]==? ?|\)? (?:\|\||\?\?|or) /y,
    getConfidence: scoreQuotedValue,
  },
  {
    firstCharacters: ":",
    pattern: /:[-=]?/y,
    getConfidence: ({ before }) => (before.endsWith("${") ? "bare" : undefined),
  },
  // A string argument of a wrapping call, as in `password = md5('…')`.
  {
    firstCharacters: " :=",
    pattern: / ?[:=] ?(?:new )?[\w.:]{2,30}\(/y,
    getConfidence: (_, value) => (value.quote && /\d\d/.test(value.text) ? "hinted" : undefined),
  },
  // An assignment, including a YAML block scalar whose value is on the next line.
  {
    firstCharacters: " \t:=-%：＝",
    pattern: /[ \t]{0,40}(?::=|=>|->|%3[AD]|[=:：＝])(?:\*\*)?[ \t]{0,40}(?:[|>]-?\r?\n[ \t]{1,40})?/y,
    getConfidence: scoreAssignedValue,
  },
  // A value on the next line, or in the next cell of a table.
  {
    firstCharacters: " :：|",
    pattern: / ?[:：]\s{1,20}(?:```\w*\n)?(?![\w.-]{1,60}[:=] )| {0,40}\| {0,40}/y,
    getConfidence: () => "hinted",
  },
  // A setter, or a name and its value as two arguments.
  { firstCharacters: " (,", pattern: / ?[(,] ?(?:default ?= ?)?/y, getConfidence: scoreArgumentValue },
  // A flag, a directive or SQL. A router's settings have the number of a cipher in between.
  {
    firstCharacters: " \t",
    pattern: /[ \t]{1,40}(?:(?:[05789]|cipher|simple) )?/y,
    getConfidence: scoreValueAfterSpace,
  },
  // A sentence: `password for the server is …`, `密码（测试）改成了…`.
  {
    firstCharacters: " ",
    pattern: /(?: (?:for|of|on|to|I|we) [\w @.'-]{1,40}?)?(?: (?:is|was|to|as|be)(?: now| still| set to)?:?|:| [-—]) /y,
    getConfidence: scoreProseValue,
  },
  {
    pattern: / ?(?:[(（][^()（）\n]{1,20}[)）]|[\u4e00-\u9fff]{0,6}?) ?(?:[是为為成用填]了?[:：]?|[:：]) ?/y,
    getConfidence: scoreChineseValue,
  },
  { firstCharacters: "(（", pattern: /(?<=[^ -~])[(（]/y, getConfidence: () => "hinted" },
  // Chinese needs no separator. After a colon, though, the label is itself part of a password.
  {
    pattern: /(?<=[^ -~])/y,
    getConfidence: (label, value) => (label.before.endsWith(":") ? undefined : scoreSentenceValue(label, value)),
  },
];

/** `pass` is also the result of a check, and `PIN` also a pin of a chip. */
function hasOtherMeaning({ name, before }: Label, { text }: ParsedValue, after: string): boolean {
  if (name === "PIN") return /\D/.test(text) || before.endsWith("#define ");
  if (!/pass$/i.test(name) || !/^[A-Za-z]+$/.test(text)) return false;
  return (
    /^(?:pass|fail|approve|succe|accept|ok$)/i.test(text) || /\b(?:fail|reject)(?:ed)?["']? ?[:=]/i.test(before + after)
  );
}

const toLetters = (name: string): string => name.toLowerCase().replace(/^x-|[_-]/g, "");

function findSecretAfterLabel(text: string, nameEnd: number, label: Label): Range | undefined {
  const offset = nameEnd + (matchAtOffset(NAME_CLOSE, text, nameEnd)?.[0].length ?? 0);
  for (const { firstCharacters, pattern, getConfidence } of SEPARATORS) {
    const separator =
      (firstCharacters?.includes(text.charAt(offset)) ?? true) ? matchAtOffset(pattern, text, offset)?.[0] : undefined;
    if (separator === undefined) continue;
    const value = parseValue(text, offset + separator.length, label.before);
    const confidence = value && getConfidence(label, value, separator);
    if (!confidence || hasOtherMeaning(label, value, text.slice(offset, offset + CONTEXT_LENGTH))) continue;
    // `CLIENT_SECRET = "client_secret"` defines the name of a field.
    if (
      confidence === "literal" &&
      /[a-z][A-Z]|[_-]/.test(label.name) &&
      toLetters(value.text) === toLetters(label.name)
    )
      continue;
    const isAction = isActionName(label.name) && !(confidence === "setting" && /_[A-Z]+_/.test(label.name));
    if (isSecret(value.text, label.kind, isAction ? "hinted" : confidence)) return value;
  }
  return undefined;
}

export function* findLabelledSecrets(text: string): Generator<Range> {
  for (let part = matchAtOffset(NAME_PART, text, 0); part; ) {
    const left = text.slice(Math.max(0, part.index - CONTEXT_LENGTH), part.index);
    const partEnd = part.index + part[0].length;
    // A Chinese word is a name by itself.
    const isAscii = part[0].charCodeAt(0) < 0x80;
    const head = (isAscii && NAME_START.exec(left)?.[0]) || "";
    const tail = (isAscii && matchAtOffset(NAME_SUFFIX, text, partEnd)?.[0]) || "";
    const [name, before] = [head + part[0] + tail, left.slice(0, left.length - head.length)];
    // In a sentence, a name may be two words: `API key`.
    const kind = getSecretKind(name.toLowerCase() === "key" && before.endsWith(" ") ? before.slice(-15) + name : name);
    const secret = kind && findSecretAfterLabel(text, partEnd + tail.length, { name, before, kind });
    if (secret) yield secret;
    part = matchAtOffset(NAME_PART, text, secret?.end ?? partEnd + tail.length);
  }
}
