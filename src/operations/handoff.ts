import type { PackChat } from "../handoff/format/template.ts";
import { buildPack, type PackLimits } from "../handoff/pack.ts";
import { getRoundSize, maskRound } from "../handoff/segment/maskedRounds.ts";
import { DECITOKENS_PER_TOKEN, estimateTokens, sumBy } from "../handoff/tokens.ts";
import { formatEnglish } from "../i18n/english.ts";
import { type Msg, msg } from "../i18n/msg.ts";
import { getRounds, type Round } from "../model/branches.ts";
import type { Chat, ChatSummary } from "../model/chat.ts";
import { type RoundRange, selectRounds } from "../model/roundRanges.ts";
import { Masker } from "../secrets/mask.ts";
import { DswebError } from "../shared/errors.ts";
import { toSingleLine } from "../shared/text.ts";
import { findSite } from "../sites/registry.ts";
import { toShellSafeId } from "../sources/chatNames.ts";

/** Formats the one-line commands that a pack suggests, in a frontend's syntax. `rounds` is a list such as `3` or `21-`. */
export interface PackCommands {
  show(chat: ChatSummary, rounds: string): string;
  search(chat: ChatSummary): string;
  handoff(chat: ChatSummary, rounds: string): string;
  code?(chat: ChatSummary): string;
}

export interface PackOptions extends PackLimits {
  /** The agent's task. */
  goal?: string;
  keepSecrets?: boolean;
  /** Limits the pack to these rounds. Requires a single chat. */
  rounds?: RoundRange[];
  /** Every round is verbatim. */
  full?: boolean;
  /** Returns the time at which an archive saved its snapshot of `chat`. */
  savedAt?: (chat: Chat) => number | undefined;
  /** See `ChatsToPack`. */
  listProblems?: Msg[];
  commands: PackCommands;
}

/** For several chats, `id` and `title` are the last one's, and the counts are sums. */
export interface Handoff {
  id: string;
  title: string;
  pack: string;
  /** The number of rounds on the current branch, including those not in the pack. */
  rounds: number;
  estimatedTokens: number;
  /** The token estimate for the questions and answers of all `rounds`. */
  chatTokens: number;
  secretsMasked: number;
  /** Much of the chat is missing from the pack, and a wrap-up would help. */
  leavesMuchOut: boolean;
}

function selectRequestedRounds(rounds: Round[], ranges: RoundRange[] | undefined): Round[] {
  if (!ranges) return rounds;
  // An open range that starts just after the last round asks for new rounds, so it is empty and not an error.
  return selectRounds(
    rounds,
    ranges.filter(([first, last]) => first !== rounds.length + 1 || last !== Infinity),
  );
}

function toPackChat(chat: Chat, chatIndex: number, rounds: Round[], options: PackOptions, masker: Masker): PackChat {
  const { commands } = options;
  const maskText = (text: string): string => masker.mask(text);
  const listReasons =
    chatIndex === 0 ? (options.listProblems ?? []).map((problem) => msg("live.chosenFromPartialList", problem)) : [];
  const shellSafeChat = { ...chat, id: toShellSafeId(chat.id) };
  const maskedRounds = selectRequestedRounds(rounds, options.rounds).map((round, index, requested) => {
    const previousRound = rounds[round.number - 2];
    const isSkipped = previousRound && previousRound !== requested[index - 1];
    // Its secrets are not counted, since the round is not in the pack.
    const previous = isSkipped
      ? maskRound(chatIndex, previousRound, (text) => new Masker(options.keepSecrets).mask(text))
      : undefined;
    return { ...maskRound(chatIndex, round, maskText), previousAnswer: previous?.answer };
  });
  return {
    title: toSingleLine(maskText(chat.title)),
    site: findSite(chat.site)?.packLabel ?? findSite(chat.site)?.displayName ?? toSingleLine(chat.site),
    updatedAt: chat.updatedAt,
    savedAt: options.savedAt?.(chat),
    url: chat.url && toSingleLine(chat.url),
    incompleteReasons: [...listReasons, ...chat.gaps].map((reason) => toSingleLine(maskText(formatEnglish(reason)))),
    roundCount: rounds.length,
    rounds: maskedRounds,
    formatShowCommand: (roundList) => commands.show(shellSafeChat, roundList),
    searchCommand: commands.search(shellSafeChat),
    formatHandoffCommand: (roundList) => commands.handoff(shellSafeChat, roundList),
    codeCommand: commands.code?.(shellSafeChat),
  };
}

/** Builds one pack from `chats`, which must be ordered oldest first. */
export function buildHandoff(chats: Chat[], options: PackOptions): Handoff {
  if (options.rounds && chats.length > 1) throw new DswebError("usage", msg("handoff.roundsOfOneChat"));
  const masker = new Masker(options.keepSecrets);
  const branches = chats.map(getRounds);
  const packChats = chats.map((chat, chatIndex) =>
    toPackChat(chat, chatIndex, branches[chatIndex] ?? [], options, masker),
  );
  const goal = masker.mask(options.goal ?? "").trim();
  const limits = options.full ? { ...options, keep: Infinity } : options;
  const { pack, leavesMuchOut } = buildPack(packChats, goal, limits, masker.count);
  const rounds = branches.flat();
  return {
    id: chats.at(-1)?.id ?? "",
    title: packChats.at(-1)?.title ?? "",
    pack,
    rounds: rounds.length,
    estimatedTokens: estimateTokens(pack),
    chatTokens: sumBy(rounds, (round) => Math.ceil(getRoundSize(maskRound(0, round, String)) / DECITOKENS_PER_TOKEN)),
    secretsMasked: masker.count,
    leavesMuchOut,
  };
}
