import { formatCount, type MaskedTitle } from "../../shared/text.ts";

export const search = {
  "search.noWords": "The search query is empty.",
  "search.noWordsFix": "For example: dsweb search redis 连接池",
  "search.noArchive": (path: string) => `There is no archive to search at ${path}.`,
  "search.noArchiveFix":
    "Make one with `dsweb export --all`, or from an official export: `dsweb export --all --from FILE.zip`.",
  "search.notWithIn": (flag: string) =>
    `--${flag} filters chats, and cannot be combined with --in, which searches one chat.`,
  "search.notWithInFix": (flag: string) => `Remove --${flag}.`,
  "search.unindexed": (chats: number) =>
    `The search index lacks ${formatCount(chats, "chat")}, so this search is slower. The next \`dsweb export --all\` adds them.`,
  "search.lost": (title: MaskedTitle, others: number) =>
    `Raw copies of "${title}"${others ? ` and ${formatCount(others, "other chat")}` : ""} are lost, so the result may lack some of their text. The notes are kept, and \`dsweb export --all\` or an import fetches the chats again.`,

  "search.round": (round: number) => `Round ${round}: `,
  "search.noChat": "No chat has all of those words.",
  "search.noRound": "No round of this chat has all of those words.",
  "search.chats": (chats: number) => `${formatCount(chats, "chat")}.`,
  "search.bestChats": (shown: number, total: number) => `The best ${shown} of ${total} chats.`,
  "search.rounds": (rounds: number) => `${formatCount(rounds, "round")}.`,
  "search.next": (command: string) => `Next: ${command}`,
};
