import { parseArgs } from "node:util";
import { type Msg, msg } from "../../i18n/msg.ts";
import { DswebError } from "../../shared/errors.ts";
import { expandHome } from "../../shared/paths.ts";
import type { Flags } from "./commandTable.ts";
import { COMMANDS, type CommandSpec, GLOBAL_FLAGS, getCommandName } from "./commandTable.ts";
import { printStdout } from "./terminal.ts";

interface Invocation {
  command: CommandSpec;
  args: string[];
  flags: Flags;
}

type FlagTypes = Record<string, { type: "string" | "boolean"; short?: string }>;

function getFlagTypes(descriptions: CommandSpec["flags"]): FlagTypes {
  const types: FlagTypes = {};
  for (const flag of Object.keys(descriptions)) {
    const [, short, name = "", value] = /^(?:-(\w), )?--([\w-]+)( <)?/.exec(flag) ?? [];
    types[name] = { type: value ? "string" : "boolean", ...(short && { short }) };
  }
  return types;
}

/** Returns the fix for an unknown command or flag `input`: a similar one of `names`, if any, and the `help` command. */
async function createSuggestion(input: string, names: string[], help: string): Promise<Msg> {
  const { closest, distance } = await import("fastest-levenshtein");
  const suggestion = names.find((name) => input.length > 3 && name.startsWith(input)) ?? closest(input, names);
  const isSimilar = suggestion.startsWith(input) || distance(input, suggestion) <= Math.max(2, input.length / 3);
  return isSimilar ? msg("usage.didYouMean", suggestion, help) : msg("usage.see", help);
}

/** Parses and validates `argv`. For `--help` and `--version`, prints the output and returns undefined. */
export async function parseInvocation(argv: string[]): Promise<Invocation | undefined> {
  // cac's parser converts 007 to 7, and takes the argument after a boolean flag such as --keep-secrets as its value.
  const options = getFlagTypes(Object.assign({}, GLOBAL_FLAGS, ...COMMANDS.map((spec) => spec.flags)));
  const { values, positionals, tokens } = parseArgs({ args: argv, options, strict: false, tokens: true });
  const isHelpCommand = positionals[0] === "help";
  const [name, ...args] = isHelpCommand ? positionals.slice(1) : positionals;
  const command = COMMANDS.find((spec) => getCommandName(spec) === name);
  const help = command ? `dsweb ${name} --help` : "dsweb --help";
  const createError = (problem: Msg, fix = msg("usage.see", help)): DswebError => new DswebError("usage", problem, fix);
  if (name !== undefined && !command)
    throw createError(msg("usage.noCommand", name), await createSuggestion(name, COMMANDS.map(getCommandName), help));

  const allowedFlags = getFlagTypes({ ...GLOBAL_FLAGS, ...command?.flags });
  const allowedNames = Object.keys(allowedFlags).map((flag) => `--${flag}`);
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { rawName, value, inlineValue } = token;
    const type = Object.hasOwn(allowedFlags, token.name) ? allowedFlags[token.name]?.type : undefined;
    if (!type)
      throw createError(msg("usage.noFlag", rawName, name ?? ""), await createSuggestion(rawName, allowedNames, help));
    if (type === "boolean" && value !== undefined) throw createError(msg("usage.takesNoValue", rawName));
    if (type === "string" && (!value || (!inlineValue && value.startsWith("--"))))
      throw createError(msg("usage.needsValue", rawName));
  }

  if (values.version) return void printStdout(DSWEB_VERSION);
  if (values.help || isHelpCommand || !command) return void (await import("./help.ts")).printHelp(command);
  if (args.length > 0 && !command.usage.includes(" "))
    throw createError(msg("usage.takesNoWords", getCommandName(command), args.join(" ")));
  // The loop above has checked each flag's name and type.
  const flags = values as Flags;
  flags.from &&= expandHome(flags.from);
  flags.out &&= expandHome(flags.out);
  return { command, args, flags };
}
