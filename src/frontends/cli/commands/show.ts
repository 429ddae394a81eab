import { msg } from "../../../i18n/msg.ts";
import { parseRoundsOption } from "../../../model/roundRanges.ts";
import { buildTranscript } from "../../../operations/transcript.ts";
import type { CommandInput } from "../commandTable.ts";
import { checkOutFlag, deliverOutput, printPhrases } from "../deliver.ts";
import { printStderr } from "../terminal.ts";
import { readRequestedChat, withSource } from "../withSource.ts";

export async function runCommand(input: CommandInput): Promise<void> {
  const { flags, args } = input;
  const options = {
    rounds: parseRoundsOption(flags.rounds),
    thinking: flags.thinking === true,
    keepSecrets: flags["keep-secrets"] === true,
  };
  await checkOutFlag(flags);
  await withSource(input, async (context) => {
    const names = flags.pick ? await (await import("../picker.ts")).pickChatIds(context, args, false) : args;
    const result = buildTranscript(await readRequestedChat(context, names), options);
    printPhrases(await deliverOutput(result.transcript, result, flags, context.reporter));
    if (result.secretsMasked > 0) printStderr(msg("deliver.maskedInTranscript", result.secretsMasked));
  });
}
