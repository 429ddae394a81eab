#!/usr/bin/env node
import { runSelfCheck } from "../../browser/guard/selfCheck.ts";
import { loadUserLanguage } from "../../i18n/language.ts";
import { parseInvocation } from "./invocation.ts";
import { createInterruptSignal, createTerminalReporter, reportError } from "./terminal.ts";

async function main(argv: string[]): Promise<void> {
  await loadUserLanguage();
  // selftest runs the same check itself, so that it can report a failure as JSON.
  const isSelftest = argv.filter((arg) => arg !== "--json").join(" ") === "selftest";
  if (!isSelftest) runSelfCheck();
  const invocation = await parseInvocation(argv);
  if (!invocation) return;
  const { command, args, flags } = invocation;
  const { runCommand } = await command.load();
  await runCommand({ args, flags, reporter: createTerminalReporter(flags.verbose), signal: createInterruptSignal() });
}

const argv = process.argv.slice(2);
main(argv).catch((error: unknown) => reportError(error, argv.includes("--verbose")));
