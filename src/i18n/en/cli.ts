import { formatCount, type MaskedTitle } from "../../shared/text.ts";

export const cli = {
  "usage.noCommand": (name: string) => `There is no command ${name}.`,
  "usage.noFlag": (flag: string, command: string) => `There is no ${command && `${command} `}flag ${flag}.`,
  "usage.see": (help: string) => `See \`${help}\`.`,
  "usage.didYouMean": (suggestion: string, help: string) => `Did you mean ${suggestion}? See \`${help}\`.`,
  "usage.takesNoValue": (flag: string) => `${flag} takes no value.`,
  "usage.needsValue": (flag: string) => `${flag} needs a value.`,
  "usage.takesNoWords": (command: string, args: string) => `dsweb ${command} takes no arguments, but got "${args}".`,
  "usage.contradiction": (flag: string, other: string) => `--${flag} and --${other} contradict each other.`,
  "usage.notANumber": (flag: string, minimum: number, input: string) =>
    `--${flag} needs a whole number of ${minimum} or more, not "${input}".`,
  "usage.notADate": (name: string, input: string) => `${name} needs a date, not "${input}".`,
  "usage.dateForm": "Write it year first, as in 2026-06-01.",
  "usage.emptyPeriod": (since: string, until: string) => `${since} is later than ${until}, so no chat can match.`,
  "usage.notRounds": (input: string) => `"${input}" is not a list of rounds.`,
  "usage.roundsForm": "Write it like 3-5,9. Rounds count from 1.",
  "usage.noSuchRound": (round: number, rounds: number) =>
    `There is no round ${round}: this chat has ${formatCount(rounds, "round")}.`,
  "usage.severalSources": "--from, --demo and --attach each select a source of chats.",
  "usage.giveOneSource": "Pass only one of them.",
  "usage.needsNoLogin": (flag: string, command: string) => `--${flag} needs no ${command}.`,
  "usage.giveItToReader": "Pass that flag to a command that reads chats, such as `dsweb handoff`.",
  "usage.badProfile": (name: string) => `"${name}" cannot be a profile name.`,
  "usage.profileForm": "Use up to 40 letters, digits, - and _.",

  "choose.chosen": (title: MaskedTitle, day: string) => `Chat: ${title} (${day})`,
  "choose.noMatch": (input: string) => `No chat matches "${input}".`,
  "choose.listOrSearch": "`dsweb list` shows the titles and ids, and `dsweb search WORDS` looks inside the chats.",
  "choose.inArchive": (flag: string) => `The archive has a copy. To read it, add \`${flag}\`.`,
  "choose.noChats": "This source has no chats.",
  "choose.onlyEmptyChats": "Every chat in this source is empty.",
  "choose.emptyChat": (title: MaskedTitle) => `The chat "${title}" is empty, so there is nothing to hand off.`,
  "choose.skippedEmpty": (count: number) => `Skipped ${formatCount(count, "newer chat")} with no messages.`,
  "choose.severalChats": (count: number, input: string, rows: string, more: number) =>
    `${count} chats match "${input}":${rows}${more > 0 ? `\n  and ${more} more` : ""}`,
  "choose.narrowDown": "Pass one of these ids, or more words of the title.",
  "choose.siteNotLive": (host: string) => `dsweb does not read chats live from ${host}.`,
  "choose.saveItFirst": "Export the chat or save its text, and pass that file to --from.",
  "choose.notAChatUrl": "That URL is not a chat or a share.",
  "choose.copyTheUrl": "Open the chat on its site, and copy the URL from the address bar.",
  "choose.otherSite": "One run reads one site, and a chat that you named is not on it.",
  "choose.oneSiteARun":
    "Run the command once for each site, with --site. For a chat that came from a file, use --from.",

  "pick.needsTerminal": "--pick needs a terminal.",
  "pick.nameItInstead": "Pass a chat id or title instead; `dsweb list` shows the ids.",
  "pick.question": "Which chat? Type to filter.",
  "pick.matches": (count: number) => `(${count} ${count === 1 ? "match" : "matches"})`,
  "pick.keys": "↑/↓ moves, Enter chooses, Esc cancels",
  "pick.keysForSeveral": (selectedCount: number) =>
    `↑/↓ moves, Tab marks several${selectedCount > 0 ? ` (${selectedCount} marked)` : ""}, Enter chooses, Esc cancels`,
  "pick.cancelled": "No chat was chosen.",
  "pick.amongNewest": (count: number) => `Among the newest ${count} chats. For an older one, add words of its title.`,

  "list.pinned": " (pinned)",
  "list.none": "No chats found.",
  "list.more": (count: number) => `These are the newest ${count}. For more, add --count N or --all.`,

  "deliver.sentence": (phrases: string) => `${phrases.charAt(0).toUpperCase()}${phrases.slice(1)}.`,
  "deliver.phrases": (first: string, second: string) => `${first}; ${second}`,
  "deliver.packSize": (rounds: number, chatTokens: number, packTokens: number) =>
    `${formatCount(rounds, "round")}, about ${chatTokens} tokens, packed into ${packTokens}`,
  "deliver.masked": (count: number) => `${formatCount(count, "secret")} masked`,
  "deliver.maskedInTranscript": (count: number) => `${formatCount(count, "secret")} masked; --keep-secrets shows them.`,
  "deliver.written": (path: string) => `written to ${path}`,
  "deliver.copied": "copied",
  "deliver.printedInstead": "printed instead",
  "deliver.notCopied": (cause: string) => `The result is not on the clipboard. ${cause}`,
  "deliver.noDisplay": "There is no display, and so no clipboard.",
  "deliver.helperFailed": (reason: string) => `The system's clipboard program failed: ${reason}`,
  "deliver.powershellFailed": (code: number) => `powershell.exe exited with code ${code}.`,
  "deliver.pipeMayGarble":
    "Windows pipes can garble Chinese and other non-ASCII text. --copy and --out FILE keep it intact.",

  "out.isInput": "--out names the file that the chat is read from.",
  "out.isFolder": (path: string) => `Cannot write ${path}: the path is a directory.`,
  "out.notOurs": (path: string) => `${path} contains text that dsweb did not write, so it was not overwritten.`,
  "out.cannotWrite": (path: string, cause: string) => `Cannot write ${path}: ${cause}`,
  "out.anotherFile": "Pass another file to --out.",
  "out.anotherFileOrDelete": "Pass another file to --out, or delete this one first.",

  "wrapUp.next": "Send this as the last message of your chat. Once it is answered, run `dsweb handoff`.",
  "wrapUp.wouldHelp": "Much is left out. For a better pack, end the chat with the request from `dsweb wrap-up --copy`.",

  "mcp.forAgents": "This is a server for an agent to start: give `dsweb mcp` as its command. Ctrl+C stops it.",
  "mcp.notFromStdin": "A server cannot read its chats from standard input. Pass a file to --from.",
  "mcp.noArchive": (path: string) => `There is no archive at ${path}.`,
  "mcp.shuttingDown": "dsweb is shutting down.",

  "terminal.incomplete": (reason: string) => `Incomplete: ${reason}`,
  "terminal.stdoutFailed": (cause: string) => `The output is incomplete: writing to stdout failed. ${cause}`,
  "terminal.interrupted": "Interrupted.",
  "terminal.unexpected": (cause: string) => `Unexpected error: ${cause}`,
  "terminal.reportIt": "Run the command again with --verbose, and include its output in a bug report.",
};
