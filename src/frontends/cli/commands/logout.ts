import { listSignedInSites } from "../../../browser/profile.ts";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { logOut } from "../../../operations/login.ts";
import type { CommandInput } from "../commandTable.ts";
import { getProfileOptions } from "../flagValues.ts";
import { printHint, printJson, printStdout } from "../terminal.ts";

export async function runCommand({ flags, reporter, signal }: CommandInput): Promise<void> {
  const options = getProfileOptions(flags, "logout");
  const { title, removed } = await logOut(options, reporter, signal);
  if (flags.json) printJson({ removed });
  else printStdout(formatLocalized(msg(removed ? "live.loggedOut" : "live.noLogin", title)));
  const otherSites = listSignedInSites(options.profile);
  if (otherSites.length > 0) printHint(msg("live.stillSignedIn", otherSites.join(", ")));
}
