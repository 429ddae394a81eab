import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";
import { msg } from "../../i18n/msg.ts";
import { packageRoot } from "../../shared/paths.ts";
import { createSelfCheckError, RULE_FILE, type Rule, type RuleFile, readRuleFile } from "./ruleFile.ts";
import { formatRoute } from "./siteRules.ts";

interface Violation {
  file: string;
  line: number;
  rule: string;
  forbids: string;
}

export interface ScanResult {
  ruleFile: RuleFile;
  /** The scanned paths, relative to the package directory. */
  files: string[];
  violations: Violation[];
}

const CLI_ENTRY_PATH = "dist/cli.js";
const LINE_FEED = 0x0a;
const INITIAL_BUFFER_BYTES = 4_000_000;
const CODE_FILE = /\.[cm]?[jt]sx?$/;

// fast-glob is not used: it would add 20 ms to every command.
function listCodeFiles(directory: string, thirdParty: string[]): string[] {
  if (thirdParty.includes(directory)) return [];
  return readdirSync(packageRoot + directory, { withFileTypes: true }).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return listCodeFiles(path, thirdParty);
    // Skips a dangling symlink, such as an editor's lock file.
    return CODE_FILE.test(path) && (entry.isFile() || existsSync(packageRoot + path)) ? path : [];
  });
}

/** Concatenated files, each with its byte range. A pattern scans one long text much faster than many short ones. */
interface ConcatenatedCode {
  bytes: Buffer;
  files: { name: string; start: number; end: number }[];
}

/** Reads the files `names` into one buffer, with a line feed after each. */
function readCode(names: string[]): ConcatenatedCode {
  let bytes = Buffer.allocUnsafe(INITIAL_BUFFER_BYTES);
  let end = 0;
  const files = names.map((name) => {
    const start = end;
    const descriptor = openSync(packageRoot + name, "r");
    for (;;) {
      end += readSync(descriptor, bytes, end, bytes.length - end, null);
      // A read that does not fill the buffer has reached the end of the file.
      if (end < bytes.length - 1) break;
      bytes = Buffer.concat([bytes], 2 * bytes.length);
    }
    closeSync(descriptor);
    bytes[end++] = LINE_FEED;
    return { name, start, end };
  });
  return { bytes: bytes.subarray(0, end), files };
}

/** The allowed routes are scanned like code, so that no write endpoint can be allowed by mistake. */
function formatRoutesAsCode({ sites }: RuleFile): ConcatenatedCode {
  const routes = Object.values(sites).flatMap((site) => Object.values(site.routes));
  const bytes = Buffer.from(routes.map((route) => `${formatRoute(route)}\n`).join(""));
  return { bytes, files: [{ name: `${RULE_FILE} (routes)`, start: 0, end: bytes.length }] };
}

/** Returns at most one violation of `rule` for each of `files`, whose ranges are offsets into `text`. */
function matchRule(rule: Rule, text: string, files: ConcatenatedCode["files"]): Violation[] {
  const { id, forbids, patterns, only, except } = rule;
  const hasPathPrefix = (prefixes: string[], name: string): boolean =>
    prefixes.some((prefix) => name.startsWith(prefix));
  const filesInScope = only.length > 0 ? files.filter(({ name }) => hasPathPrefix(only, name)) : files;
  const startOffset = filesInScope[0]?.start ?? 0;
  const searchedText = text.slice(startOffset, filesInScope.at(-1)?.end ?? 0);
  const violationsByFile = new Map<string, Violation>();
  for (const match of patterns.flatMap((pattern) => [...searchedText.matchAll(pattern)])) {
    const offset = startOffset + match.index;
    const file = filesInScope.find(({ start, end }) => start <= offset && offset < end);
    if (!file || violationsByFile.has(file.name) || hasPathPrefix(except, file.name)) continue;
    const line = text.slice(file.start, offset).split("\n").length;
    violationsByFile.set(file.name, { file: file.name, line, rule: id, forbids });
  }
  return [...violationsByFile.values()];
}

function findViolations({ rules }: RuleFile, { bytes, files }: ConcatenatedCode): Violation[] {
  // Latin-1 keeps byte offsets and needs no decoding. The patterns are ASCII.
  const text = bytes.toString("latin1");
  return rules.flatMap((rule) => matchRule(rule, text, files));
}

/** Matches every rule against all of dsweb's own code and the allowed routes. */
export function scanOwnCode(): ScanResult {
  const ruleFile = readRuleFile();
  const directories = ruleFile.scan.filter((directory) => existsSync(packageRoot + directory));
  const files = directories.flatMap((directory) => listCodeFiles(directory, ruleFile.thirdParty).sort());
  if (!files.includes(CLI_ENTRY_PATH)) throw createSelfCheckError(msg("guard.programUnscanned", RULE_FILE));
  const ownCode = [readCode(files), formatRoutesAsCode(ruleFile)];
  return { ruleFile, files, violations: ownCode.flatMap((code) => findViolations(ruleFile, code)) };
}

export function assertNoViolations(violations: Violation[]): void {
  if (violations.length === 0) return;
  const lines = violations.map(({ file, line, rule, forbids }) => msg("guard.violation", file, line, rule, forbids));
  throw createSelfCheckError(lines.reduce((all, line) => msg("common.sentences", all, line)));
}

/** Throws if dsweb's own code violates a rule. Every frontend calls this first, and no result is cached. */
export function runSelfCheck(): void {
  assertNoViolations(scanOwnCode().violations);
}
