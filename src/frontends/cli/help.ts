import { type Command, cac } from "cac";
import { formatLocalized } from "../../i18n/language.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { LIVE_SITE_DISPLAY_NAMES } from "../../sites/liveSiteList.ts";
import { COMMANDS, type CommandSpec, GLOBAL_FLAGS } from "./commandTable.ts";

/** Maps the title of each section of cac's help to its translated heading. Other sections are omitted. */
const SECTION_HEADINGS: Record<string, Msg | undefined> = {
  Usage: msg("help.usage"),
  Commands: msg("help.commands"),
  Options: msg("help.options"),
  Examples: msg("help.examples"),
};

function describeCommand(selected: CommandSpec | undefined): Msg {
  if (!selected) return msg("help.about", ...LIVE_SITE_DISPLAY_NAMES);
  const summary = msg("deliver.sentence", selected.summary);
  return selected.usage.includes("chat") ? msg("common.lines", summary, msg("help.chatNames")) : summary;
}

function addOptions(command: Command, flags: CommandSpec["flags"]): void {
  for (const [flag, description] of Object.entries(flags)) command.option(flag, formatLocalized(description as Msg));
}

/** Prints the help of the command `selected`, or the program's help if it is undefined. */
export function printHelp(selected: CommandSpec | undefined): void {
  const cli = cac("dsweb");
  addOptions(cli.globalCommand, GLOBAL_FLAGS);
  for (const spec of selected ? [selected] : COMMANDS) {
    const command = cli.command(spec.usage, formatLocalized(spec.summary));
    if (!selected) continue;
    addOptions(command, spec.flags);
    for (const example of spec.examples) {
      command.example(`  dsweb ${typeof example === "string" ? example : formatLocalized(example)}`);
    }
    cli.matchedCommand = command;
  }
  const firstSteps = selected ? [] : [{ title: "Examples", body: formatLocalized(msg("help.firstSteps")) }];
  cli.globalCommand.helpCallback = (sections) => [
    { body: formatLocalized(describeCommand(selected)) },
    ...[...sections, ...firstSteps].flatMap(({ title = "", body }) => {
      const heading = SECTION_HEADINGS[title];
      // cac appends "(default: true)" to each --no-… flag, which reads as the opposite of the actual default.
      return heading ? { body: `${formatLocalized(heading)}\n${body.replace(/ (\(default: true\))?$/gm, "")}` } : [];
    }),
  ];
  cli.outputHelp();
}
