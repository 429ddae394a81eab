import { msg } from "../../../i18n/msg.ts";
import { parseRoundsOption } from "../../../model/roundRanges.ts";
import { buildHandoff, type PackCommands } from "../../../operations/handoff.ts";
import { readChatsToPack } from "../../../operations/readChat.ts";
import { DswebError } from "../../../shared/errors.ts";
import { formatSourceFlags } from "../../../sources/openSource.ts";
import type { SourceOptions } from "../../../sources/source.ts";
import type { CommandInput } from "../commandTable.ts";
import { checkOutFlag, deliverOutput, printPhrases } from "../deliver.ts";
import { findGivenFlag, getSourceOptions, parseIntegerFlag } from "../flagValues.ts";
import { printHint } from "../terminal.ts";
import { finishReading, withSource } from "../withSource.ts";

/** Returns formatters for the commands that a pack suggests for reading more of a chat from `source`. */
const createPackCommands = (source: SourceOptions): PackCommands => ({
  show: (chat, rounds) => `dsweb show ${chat.id} --rounds ${rounds}${formatSourceFlags(source, chat)}`,
  search: (chat) => `dsweb search WORDS --in ${chat.id}${formatSourceFlags(source, chat)}`,
  handoff: (chat, rounds) => `dsweb handoff ${chat.id} --rounds ${rounds}${formatSourceFlags(source, chat)}`,
  code: (chat) => `dsweb code ${chat.id} --out DIR${formatSourceFlags(source, chat)}`,
});

export async function runCommand(input: CommandInput): Promise<void> {
  const { flags, args } = input;
  const options = {
    keep: parseIntegerFlag(flags, "keep", 0),
    lineChars: parseIntegerFlag(flags, "line-chars", 1),
    maxTokens: parseIntegerFlag(flags, "max-tokens", 1),
    rounds: parseRoundsOption(flags.rounds),
    full: flags.full === true,
    goal: flags.goal,
    keepSecrets: flags["keep-secrets"] === true,
    commands: createPackCommands(getSourceOptions(flags)),
  };
  const conflictingFlag = findGivenFlag(flags, "keep", "line-chars");
  if (options.full && conflictingFlag)
    throw new DswebError("usage", msg("usage.contradiction", "full", conflictingFlag));
  await checkOutFlag(flags);

  await withSource(input, async (context) => {
    const names = flags.pick ? await (await import("../picker.ts")).pickChatIds(context, args, true) : args;
    const { chats, savedAt, listProblems } = await readChatsToPack(context, names);
    await finishReading(context, chats);
    const { leavesMuchOut, ...result } = buildHandoff(chats, { ...options, savedAt, listProblems });
    const destinations = await deliverOutput(result.pack, result, flags, context.reporter);
    printPhrases([
      msg("deliver.packSize", result.rounds, result.chatTokens, result.estimatedTokens),
      ...(result.secretsMasked > 0 ? [msg("deliver.masked", result.secretsMasked)] : []),
      ...destinations,
    ]);
    if (leavesMuchOut) printHint(msg("wrapUp.wouldHelp"));
  });
}
