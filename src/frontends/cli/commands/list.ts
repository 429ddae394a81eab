import stringWidth from "fast-string-width";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { DEFAULT_COUNT } from "../../../model/chat.ts";
import { createSiteLabelFormatter, listChats, toListedChat } from "../../../operations/listChats.ts";
import { toSingleLine } from "../../../shared/text.ts";
import { formatLocalMinute } from "../../../shared/time.ts";
import { createIdShortener } from "../../../sources/chatNames.ts";
import { getRemainingColumns, truncateToWidth } from "../columns.ts";
import type { CommandInput } from "../commandTable.ts";
import { parseIntegerFlag, parsePeriodFlags } from "../flagValues.ts";
import { colorize, printHint, printJson, printStderr, printStdout } from "../terminal.ts";
import { withSource } from "../withSource.ts";

export async function runCommand(input: CommandInput): Promise<void> {
  const { flags, args } = input;
  const requestedCount = parseIntegerFlag(flags, "count", 1);
  const count = flags.all ? undefined : (requestedCount ?? DEFAULT_COUNT);
  const query = { ...parsePeriodFlags(flags), words: args.join(" "), count };
  await withSource(input, async (context) => {
    const { chats, seen } = await listChats(context, query);
    if (flags.json) return printJson(chats.map(toListedChat));
    if (chats.length === 0) return printStderr(msg("list.none"));
    const shortenId = createIdShortener(seen);
    const formatSiteColumn = createSiteLabelFormatter(seen);
    const rows = chats.map(({ id, site, updatedAt, title, pinned }) => {
      const prefix = `${toSingleLine(shortenId(id))}  ${formatLocalMinute(updatedAt)}  ${formatSiteColumn(site)}`;
      const pinnedLabel = pinned ? formatLocalized(msg("list.pinned")) : "";
      return (
        colorize("dim", prefix) +
        truncateToWidth(title, getRemainingColumns(prefix.length + stringWidth(pinnedLabel))) +
        colorize("yellow", pinnedLabel)
      );
    });
    printStdout(rows.join("\n"));
    if (!requestedCount && chats.length === count) printHint(msg("list.more", count));
  });
}
