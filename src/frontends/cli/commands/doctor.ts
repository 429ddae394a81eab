import { homedir } from "node:os";
import stringWidth from "fast-string-width";
import { formatEnglish } from "../../../i18n/english.ts";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { type Check, runDiagnostics } from "../../../operations/doctor.ts";
import { DswebError } from "../../../shared/errors.ts";
import { stripControlCharacters } from "../../../shared/text.ts";
import { getLiveSite } from "../../../sources/openSource.ts";
import type { CommandInput } from "../commandTable.ts";
import { getSourceOptions } from "../flagValues.ts";
import { colorize, printJson, printStdout } from "../terminal.ts";
import { withSource } from "../withSource.ts";

const STYLES = { ok: "green", failed: "red", note: "yellow", skipped: "dim" } as const;
const COLUMNS = { status: 6, name: 12 };

const padToWidth = (text: string, columns: number): string => text + " ".repeat(columns - stringWidth(text));

/** The home directory's path often contains the user's name. */
const redactHomeDirectory = (text: string): string => (homedir().length > 1 ? text.replaceAll(homedir(), "~") : text);

function formatCheck({ name, status, detail, fix, answer }: Check): string {
  const lines = [formatLocalized(detail)];
  if (fix) lines.push(formatLocalized(fix));
  if (answer) lines.push(formatLocalized(msg("doctor.answerShape")), ...answer.map((line) => `  ${line}`));
  const indent = " ".repeat(COLUMNS.status + COLUMNS.name);
  return (
    colorize(STYLES[status], padToWidth(formatLocalized(msg(`doctor.status.${status}`)), COLUMNS.status)) +
    padToWidth(formatLocalized(msg(`doctor.check.${name}`)), COLUMNS.name) +
    stripControlCharacters(redactHomeDirectory(lines.join("\n"))).replaceAll("\n", `\n${indent}`)
  );
}

const toJson = (check: Check): object => ({
  ...check,
  detail: redactHomeDirectory(formatEnglish(check.detail)),
  fix: check.fix && redactHomeDirectory(formatEnglish(check.fix)),
});

export async function runCommand(input: CommandInput): Promise<void> {
  const { json } = input.flags;
  const options = getSourceOptions(input.flags);
  const site = options.from || options.demo ? options.site : getLiveSite(options);
  const { node } = process.versions;
  const system = `${process.platform} ${process.arch}`;
  const checks: Check[] = [];
  await withSource(input, async (context) => {
    if (!json) printStdout(`dsweb ${DSWEB_VERSION}, Node ${node}, ${system}${site ? `, ${site}` : ""}`);
    for await (const check of runDiagnostics(context, options.profile)) {
      checks.push(check);
      if (!json) printStdout(formatCheck(check));
    }
  });
  const failure = checks.find((check) => check.kind);
  if (json) printJson({ ok: !failure, dsweb: DSWEB_VERSION, node, system, site, checks: checks.map(toJson) });
  if (failure?.kind) throw new DswebError(failure.kind, msg("doctor.failed", msg(`doctor.check.${failure.name}`)));
}
