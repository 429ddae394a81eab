// Finds secrets that a header labels: table columns, the columns of an SQL insert, and a Kubernetes Secret.

import type { Range } from "../markdown/parse/blocks.ts";
import { matchAtOffset } from "../markdown/sticky.ts";
import { getSecretKind, type SecretKind } from "./names.ts";
import { createRange, iterateMatches, type SecretRule } from "./rule.ts";
import { type Confidence, isPlaceholder, isSecret } from "./values.ts";

interface Cell extends Range {
  text: string;
}

const COMMA_SEPARATED = /(?:"[^"]{0,200}"|'[^']{0,200}'|\([^()]{0,200}\)|[^,，])+/g;
/** The cells of a row in Markdown or a database client's output, in tab-separated text, in CSV, and lined up with spaces. */
const CELL_PATTERNS = [/[^|│]+/g, /[^\t;]+/g, COMMA_SEPARATED, /\S+(?: \S+)*/g];
/** A secret's name at the end of a header cell. */
const HEADING =
  /(?:pass(?:word|wd)?|pwd|secret|token|key|\bsk|密[码碼钥]|秘钥|口令|令牌|授权码)(?=[*"`]{0,2}(?: ?[|│\t;,，\r\n(（]| {2})| [一-龥])/gi;
const MAX_HEADER_LENGTH = 200;
const NEXT_LINE = /\r?\n([^\r\n]{1,2000})/y;
const SEPARATOR_ROW = /^[-+=|:\s─-╿]+$/;

function splitCells(row: string, offset: number, pattern: RegExp): Cell[] {
  return Array.from(iterateMatches(pattern, row), ({ index: matchOffset, 0: cell }) => {
    const [, prefix = "", text = ""] = /^(\s*(?:\*\*|["'`])?)(.*?)(?:\*\*|["'`])?$/s.exec(cell.trimEnd()) ?? [];
    return { ...createRange(offset + matchOffset + prefix.length, text), text };
  });
}

/** The `SecretKind` of each column. Undefined if `cells` are not headers, or none names a secret. */
function getColumnKinds(cells: Cell[]): (SecretKind | undefined)[] | undefined {
  if (cells.length < 2 || cells.some(({ text }) => text.length > 30)) return undefined;
  const kinds = cells.map(({ text }) => getSecretKind(text.replace(/ ?[(（].*/, "")));
  return kinds.some(Boolean) ? kinds : undefined;
}

const filterSecretCells = (cells: Cell[], kinds: (SecretKind | undefined)[], confidence: Confidence): Cell[] =>
  cells.filter(({ text }, column) => kinds[column] && isSecret(text, kinds[column], confidence));

function* iterateRows(
  text: string,
  startOffset: number,
  pattern: RegExp,
  kinds: (SecretKind | undefined)[],
): Generator<Cell[]> {
  for (
    let offset = startOffset, line = matchAtOffset(NEXT_LINE, text, offset);
    line;
    line = matchAtOffset(NEXT_LINE, text, offset)
  ) {
    const row = line[1] ?? "";
    offset += line[0].length;
    if (SEPARATOR_ROW.test(row)) continue;
    const cells = splitCells(row, offset - row.length, pattern);
    if (cells.length !== kinds.length) return;
    yield cells;
  }
}

function* findTableSecrets(text: string): Generator<Range> {
  let scannedOffset = 0;
  for (const { index: matchOffset } of iterateMatches(HEADING, text)) {
    if (matchOffset < scannedOffset) continue;
    const left = text.slice(Math.max(0, matchOffset - MAX_HEADER_LENGTH), matchOffset);
    const start = matchOffset - left.length + left.lastIndexOf("\n") + 1;
    const [header = ""] = text.slice(start, matchOffset + MAX_HEADER_LENGTH).split(/\r?\n/, 1);
    scannedOffset = start + header.length;
    if (/[=:：。']|[.;] |;$/.test(header)) continue;
    // Single spaces separate columns only in a short Chinese header. Elsewhere they indicate a sentence.
    const patterns = /^(?:IP|[^!-~]){2,30}$/i.test(header) ? [...CELL_PATTERNS, /\S+/g] : CELL_PATTERNS;
    for (const pattern of patterns) {
      const kinds = getColumnKinds(splitCells(header, start, pattern));
      if (!kinds) continue;
      // In a table of accounts, even a plain word is a password.
      const confidence = /user|login|account|e-?mail|^\W*name|[账帐][号户]|用户/i.test(header) ? "bare" : "hinted";
      for (const cells of iterateRows(text, scannedOffset, pattern, kinds)) {
        yield* filterSecretCells(cells, kinds, confidence);
        scannedOffset = cells.at(-1)?.end ?? scannedOffset;
      }
      break;
    }
  }
}

const INSERT = /\binsert into [\w.`"]{1,80} ?\(([^()]{1,500})\)\s{0,20}values/gi;
const ROW = /[\s,]{0,20}\(((?:'[^']{0,200}'|\([^()]{0,200}\)|[^()']){1,1000})\)/y;

function* findSqlInsertSecrets(text: string): Generator<Range> {
  for (const { index: matchOffset, 0: insert, 1: columns = "" } of iterateMatches(INSERT, text)) {
    const kinds = getColumnKinds(splitCells(columns, 0, COMMA_SEPARATED));
    for (
      let offset = matchOffset + insert.length, row = matchAtOffset(ROW, text, offset);
      kinds && row;
      row = matchAtOffset(ROW, text, offset)
    ) {
      const values = row[1] ?? "";
      offset += row[0].length;
      const cells = splitCells(values, offset - 1 - values.length, COMMA_SEPARATED);
      yield* filterSecretCells(cells, kinds, "literal").filter(({ start }) => /["']/.test(text.charAt(start - 1)));
    }
  }
}

const BEFORE_DOCUMENT = /^(?=---|```)/m;
const DATA_BLOCK = /^( {0,20})(?:data|stringData):\r?\n(?:\1 .*\r?\n?){1,10000}/gm;
const DATA_VALUE = /^ +[\w.-]+: +["']?([^\s"']{4}[^\s"']*)/gm;

/** Every data value of a Kubernetes Secret is masked, whatever its key. */
function* findKubernetesSecrets(text: string): Generator<Range> {
  let offset = 0;
  for (const document of text.split(BEFORE_DOCUMENT)) {
    for (const block of /kind: Secret\b/.test(document) ? iterateMatches(DATA_BLOCK, document) : []) {
      for (const { index: matchOffset, 0: line, 1: value = "" } of iterateMatches(DATA_VALUE, block[0])) {
        if (!isPlaceholder(value))
          yield createRange(offset + block.index + matchOffset + line.length - value.length, value);
      }
    }
    offset += document.length;
  }
}

export const TABLE_RULES: SecretRule[] = [findTableSecrets, findSqlInsertSecrets, findKubernetesSecrets];
