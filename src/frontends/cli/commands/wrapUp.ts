import { WRAP_UP_REQUESTS } from "../../../handoff/wrapUp.ts";
import { getUserLanguage } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import type { CommandInput } from "../commandTable.ts";
import { deliverOutput, printPhrases } from "../deliver.ts";
import { printHint } from "../terminal.ts";

export async function runCommand({ flags, reporter }: CommandInput): Promise<void> {
  const request = WRAP_UP_REQUESTS[getUserLanguage()];
  printPhrases(await deliverOutput(request, { request }, flags, reporter));
  printHint(msg("wrapUp.next"));
}
