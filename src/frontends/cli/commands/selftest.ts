import { assertNoViolations, type ScanResult, scanOwnCode } from "../../../browser/guard/selfCheck.ts";
import { formatRoute } from "../../../browser/guard/siteRules.ts";
import { formatEnglish } from "../../../i18n/english.ts";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { getErrorProblem } from "../../../shared/errors.ts";
import type { CommandInput } from "../commandTable.ts";
import { colorize, printJson, printStdout } from "../terminal.ts";

function scanOrReport(asJson: boolean): ScanResult {
  try {
    return scanOwnCode();
  } catch (error) {
    if (asJson) printJson({ ok: false, files: [], violations: [], error: formatEnglish(getErrorProblem(error)) });
    throw error;
  }
}

export async function runCommand({ flags }: CommandInput): Promise<void> {
  const { files, violations, ruleFile } = scanOrReport(flags.json === true);
  if (flags.json) printJson({ ok: violations.length === 0, files, violations });
  assertNoViolations(violations);
  if (flags.json) return;
  const builtFileCount = files.filter((file) => file.startsWith("dist/")).length;
  printStdout(
    [
      colorize("green", formatLocalized(msg("guard.passed"))),
      "",
      formatLocalized(msg("guard.scanned", builtFileCount, files.length - builtFileCount)),
      ...ruleFile.rules.map(({ id, forbids }) => `  ${formatLocalized(msg("guard.forbids", id, forbids))}`),
      "",
      formatLocalized(msg("guard.onlyRequests")),
      ...Object.entries(ruleFile.sites).flatMap(([site, { routes }]) => [
        `  ${site}`,
        ...Object.values(routes).map((route) => `    GET ${formatRoute(route)}`),
      ]),
      "",
      formatLocalized(msg("guard.limits")),
    ].join("\n"),
  );
}
