import { type Msg, msg } from "../../i18n/msg.ts";
import type { Reporter } from "../../shared/reporter.ts";
import { LIVE_SITE_IDS } from "../../sites/liveSiteList.ts";

type GlobalStringFlag = "site" | "from" | "attach" | "profile";
type GlobalBooleanFlag = "demo" | "headed" | "json" | "verbose";
export type IntegerFlag = "count" | "keep" | "line-chars" | "max-tokens";
export type NegatableFlag = "thinking" | "branches";
type StringFlag = GlobalStringFlag | IntegerFlag | "since" | "until" | "out" | "rounds" | "goal" | "format" | "in";
type BooleanFlag =
  | GlobalBooleanFlag
  | NegatableFlag
  | `no-${NegatableFlag}`
  | "all"
  | "copy"
  | "full"
  | "keep-secrets"
  | "pick"
  | "plain";

/** The flags of a command line. A flag that was not given is undefined. */
export type Flags = Partial<Record<StringFlag, string> & Record<BooleanFlag, true>>;

/** A flag as the help shows it. The parser derives the flag's name and type from this text. */
type FlagSyntax = `--${BooleanFlag}` | `--${StringFlag} <${string}>` | "-h, --help" | "-v, --version";

/** The argument of each command's `runCommand`. */
export interface CommandInput {
  /** The positional arguments after the command's name. */
  args: string[];
  flags: Flags;
  reporter: Reporter;
  signal: AbortSignal;
}

export interface CommandSpec {
  usage: string;
  summary: Msg;
  /** Maps each flag to its description. */
  flags: Partial<Record<FlagSyntax, Msg>>;
  /** An example that contains a chat title is a `Msg`, so that the title is translated. */
  examples: (string | Msg)[];
  load(): Promise<{ runCommand(input: CommandInput): Promise<void> }>;
}

export const GLOBAL_FLAGS: CommandSpec["flags"] = {
  "--site <name>": msg("flag.site", ...LIVE_SITE_IDS),
  "--from <path>": msg("flag.from"),
  "--demo": msg("flag.demo"),
  "--attach <browser>": msg("flag.attach"),
  "--profile <name>": msg("flag.profile"),
  "--headed": msg("flag.headed"),
  "--json": msg("flag.json"),
  "--verbose": msg("flag.verbose"),
  "-h, --help": msg("flag.help"),
  "-v, --version": msg("flag.version"),
};

const PERIOD_FLAGS: CommandSpec["flags"] = { "--since <date>": msg("flag.since"), "--until <date>": msg("flag.until") };
const CHAT_OUTPUT_FLAGS: CommandSpec["flags"] = {
  "--copy": msg("flag.copy"),
  "--out <file>": msg("flag.outFile"),
  "--pick": msg("flag.pick"),
  "--rounds <list>": msg("flag.rounds"),
  "--keep-secrets": msg("flag.keepSecrets"),
};

export const COMMANDS: CommandSpec[] = [
  {
    usage: "login",
    summary: msg("command.login"),
    flags: { "--plain": msg("flag.plain") },
    examples: ["login", "login --plain", "login --site claude", "login --profile work"],
    load: () => import("./commands/login.ts"),
  },
  {
    usage: "handoff [...chat]",
    summary: msg("command.handoff"),
    flags: {
      ...CHAT_OUTPUT_FLAGS,
      "--goal <text>": msg("flag.goal"),
      "--full": msg("flag.full"),
      "--keep <n>": msg("flag.keep"),
      "--line-chars <n>": msg("flag.lineChars"),
      "--max-tokens <n>": msg("flag.maxTokens"),
    },
    examples: [
      "handoff --copy",
      msg("example.handoffGoal"),
      msg("example.handoffSeveral"),
      "handoff 3f2a9c1e --rounds 21-",
      "handoff --demo",
    ],
    load: () => import("./commands/handoff.ts"),
  },
  {
    usage: "wrap-up",
    summary: msg("command.wrapUp"),
    flags: { "--copy": msg("flag.copy") },
    examples: ["wrap-up --copy"],
    load: () => import("./commands/wrapUp.ts"),
  },
  {
    usage: "export [...chat]",
    summary: msg("command.export"),
    flags: {
      "--all": msg("flag.exportAll"),
      ...PERIOD_FLAGS,
      "--out <dir>": msg("flag.outArchive"),
      "--format <format>": msg("flag.format"),
      "--no-thinking": msg("flag.noThinking"),
      "--thinking": msg("flag.thinkingAgain"),
      "--branches": msg("flag.branches"),
      "--no-branches": msg("flag.noBranches"),
    },
    examples: ["export --all", "export --all --from deepseek_data.zip", msg("example.export")],
    load: () => import("./commands/export.ts"),
  },
  {
    usage: "list [...words]",
    summary: msg("command.list"),
    flags: { "--count <n>": msg("flag.count"), "--all": msg("flag.listAll"), ...PERIOD_FLAGS },
    examples: ["list", "list redis --since 2026-06-01", "list --all --json"],
    load: () => import("./commands/list.ts"),
  },
  {
    usage: "search [...words]",
    summary: msg("command.search"),
    flags: { "--in <chat>": msg("flag.in"), "--count <n>": msg("flag.count"), ...PERIOD_FLAGS },
    examples: [msg("example.search"), msg("example.searchPhrase"), msg("example.searchIn")],
    load: () => import("./commands/search.ts"),
  },
  {
    usage: "show [...chat]",
    summary: msg("command.show"),
    flags: { ...CHAT_OUTPUT_FLAGS, "--thinking": msg("flag.thinking") },
    examples: [msg("example.show"), "show 3f2a9c1e --rounds 3-5,9 --thinking", "show --pick --copy"],
    load: () => import("./commands/show.ts"),
  },
  {
    usage: "code [...chat]",
    summary: msg("command.code"),
    flags: { "--out <dir>": msg("flag.outCode") },
    examples: ["code", msg("example.code")],
    load: () => import("./commands/code.ts"),
  },
  {
    usage: "mcp",
    summary: msg("command.mcp"),
    flags: {},
    examples: ["mcp", "mcp --from ~/dsweb-archive"],
    load: () => import("./commands/mcp.ts"),
  },
  {
    usage: "doctor",
    summary: msg("command.doctor"),
    flags: {},
    examples: ["doctor", "doctor --site claude", "doctor --attach chrome"],
    load: () => import("./commands/doctor.ts"),
  },
  {
    usage: "selftest",
    summary: msg("command.selftest"),
    flags: {},
    examples: ["selftest", "selftest --json"],
    load: () => import("./commands/selftest.ts"),
  },
  {
    usage: "logout",
    summary: msg("command.logout"),
    flags: {},
    examples: ["logout", "logout --site chatgpt", "logout --profile work"],
    load: () => import("./commands/logout.ts"),
  },
];

export const getCommandName = ({ usage }: CommandSpec): string => usage.split(" ", 1).join();
