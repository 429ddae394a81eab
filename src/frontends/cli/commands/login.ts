import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { logIn } from "../../../operations/login.ts";
import { formatSourceFlags } from "../../../sources/openSource.ts";
import type { CommandInput } from "../commandTable.ts";
import { getProfileOptions } from "../flagValues.ts";
import { printHint, printJson, printStdout } from "../terminal.ts";

/**
 * Returns a signal that aborts when the user presses Enter. EOF does not abort it, since a script may provide no stdin.
 */
function createEnterKeySignal(): AbortSignal {
  const controller = new AbortController();
  process.stdin.on("error", () => {});
  process.stdin.on("data", (input) => /[\r\n]/.test(String(input)) && controller.abort());
  return controller.signal;
}

export async function runCommand({ flags, reporter, signal }: CommandInput): Promise<void> {
  const options = getProfileOptions(flags, "login");
  const signInOptions = { ...options, plain: flags.plain === true, finish: createEnterKeySignal() };
  const { label } = await logIn(signInOptions, reporter, signal).finally(() => process.stdin.destroy());
  if (flags.json) return printJson({ account: label });
  printStdout(formatLocalized(msg("live.signedInAs", label)));
  printHint(msg("live.nextSteps", formatSourceFlags(options)));
}
