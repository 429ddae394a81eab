// Describes tables and code blocks, which a pack may print in full.
import type { CodeInfo } from "../../code/codeBlocks.ts";
import { formatCodeFence } from "../../markdown/code.ts";
import { splitInnerCells } from "../../markdown/parse/tables.ts";
import { trimLoneSurrogate } from "../../shared/text.ts";
import { REVISION_WORDS, TABLE_NAME } from "../language/words.ts";
import type { Segment } from "./segment.ts";

export interface Artifact {
  /** A `definition` is a schema, an interface or a configuration. A `snippet` is any other code block. */
  readonly kind: "table" | "definition" | "snippet";
  /** "" for code that has no path and declares nothing. */
  readonly name: string;
  /** True if `name` is a file path. */
  readonly isFile: boolean;
  readonly markdown: string;
  /** What it defines: a file path, declared names, setting names, or the first cell of each row. */
  readonly keys: readonly string[];
  readonly titleWords: readonly string[];
  /** A table's column names, or the language of settings. Versions of one artifact have similar `columns`. */
  readonly columns: readonly string[];
  /** True if it is truncated or holds only a change. */
  readonly isPartial: boolean;
}

const TYPE_DECLARATION =
  /^[ \t]*(?:(?:export|declare|public|internal|sealed|abstract|static|data|pub) ){0,4}(interface|type|struct|enum|record|trait|protocol|message|model|service|class|(?:create|alter|CREATE|ALTER) (?:table|type|view|TABLE|TYPE|VIEW)(?: if not exists| IF NOT EXISTS)?) ["`]?([\w.]+)["`]?(?= ?(?:[{(<:=]|$)| (?:extends|implements|struct|interface|as|add|drop|alter|rename|[A-Z]+)\b)/gm;
const FUNCTION_NAME = /(?<=\b(?:def|function|func|fn) )\w{3,40}/g;
const LOGIC_KEYWORD = /\b(?:return|void|await|self)\b/;
const SETTINGS_LANGUAGE = /^(?:jsonc?|ya?ml|toml|ini|properties|env)$/;
const SETTING_NAME = /[\w$.-]{1,60}(?="?(?::| ?=))(?<=^[ \t-]{0,12}"?[\w$.-]+)/gm;
const MAX_TITLE_CHARS = 60;
const MAX_LISTED_NAMES = 3;
const MAX_COMPARED_COLUMNS = 12;

const normalizeCell = (cell: string): string => cell.replace(/[*`]|[(（][^(（]*$/g, "").trim();
const getFirstCell = (row: string): string => normalizeCell(/[^|]+/.exec(row.trimStart())?.[0] ?? "");
const deduplicateTexts = (texts: string[] | null): string[] => [...new Set(texts)];
const formatNameList = (names: string[]): string =>
  trimLoneSurrogate(names.slice(0, MAX_LISTED_NAMES).join(", ").slice(0, MAX_TITLE_CHARS)) +
  (names.length > MAX_LISTED_NAMES ? ", …" : "");

function tokenizeTitle(title: string): string[] {
  const subject = title.toLowerCase().replace(REVISION_WORDS, "");
  return subject.match(/[a-z_]+|[\u4e00-\u9fff]/g) ?? [];
}

/** Returns the text of `parent` if it is a heading, else the table name in it, else the title from its own parent. */
function findTableTitle(parent: Segment | undefined): string {
  if (!parent || parent.kind === "heading") return formatNameList([parent?.text.replace(/^[#* ]+|\*\*/g, "") ?? ""]);
  const name = TABLE_NAME.exec(parent.text.slice(-200))?.findLast(Boolean) ?? "";
  return tokenizeTitle(name).length > 0 ? name : findTableTitle(parent.parent);
}

/** `rows` are the table's source lines, with the delimiter row. */
export function createTableArtifact(rows: string[], parent: Segment | undefined): Artifact {
  const title = findTableTitle(parent);
  const headers = splitInnerCells(rows[0] ?? "");
  const columns = headers.slice(0, MAX_COMPARED_COLUMNS).map(normalizeCell);
  const source = rows.map((row) => row.trim()).join("\n");
  return {
    kind: "table",
    name: title ? `table "${title}"` : `table of ${formatNameList(columns)}`,
    isFile: false,
    // Spaces and dashes that only align the columns can be half of a table's size.
    markdown: source.includes("   ") ? source.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---") : source,
    keys: deduplicateTexts(rows.slice(2).map((row) => `${columns[0]}|${getFirstCell(row)}`.toLowerCase())),
    titleWords: tokenizeTitle(title),
    columns: columns.map((column) => column.toLowerCase()),
    isPartial: false,
  };
}

/** JSON from a user does not count: it is usually data that they received, while YAML and the like state requirements. */
function isSettingsCode(code: string, language: string, isUser: boolean): boolean {
  if (!isUser) return SETTINGS_LANGUAGE.test(language);
  if (language) return SETTINGS_LANGUAGE.test(language) && !language.startsWith("json");
  return code.split("\n").every((line) => !line.trim() || /^[ -]*[\w.-]+:(?: |\r?$)/.test(line));
}

export function createCodeArtifact(code: string, language: string, isUser: boolean, metadata?: CodeInfo): Artifact {
  const types = [...code.matchAll(TYPE_DECLARATION)];
  const keywords = types.map(([, keyword = ""]) => keyword.toLowerCase());
  // A class that contains logic is an implementation, not a definition.
  const hasDataClass = keywords.length > 0 && !isUser && !LOGIC_KEYWORD.test(code);
  const definesTypes = hasDataClass || keywords.some((keyword) => keyword !== "class");
  const settingNames = isSettingsCode(code, language, isUser) ? deduplicateTexts(code.match(SETTING_NAME)) : [];
  const definesSettings = !definesTypes && settingNames.length > 2;
  const declaredNames = types.length > 0 ? types.map(([, , name = ""]) => name) : code.match(FUNCTION_NAME);
  const keys = definesSettings ? settingNames : deduplicateTexts(declaredNames);
  const path = metadata?.name;
  const isAlteration = keywords.length > 0 && keywords.every((keyword) => keyword.startsWith("alter"));
  return {
    kind: definesTypes || definesSettings ? "definition" : "snippet",
    name: path ?? (definesSettings ? `${language || "settings"} with ` : "") + formatNameList(keys),
    isFile: path !== undefined,
    markdown: formatCodeFence(code, language),
    keys: path === undefined ? keys : [`file ${path}`, ...keys],
    titleWords: [],
    columns: definesSettings ? [language] : [],
    isPartial: metadata?.incompleteKind !== undefined || isAlteration,
  };
}
