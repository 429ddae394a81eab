import { getRounds } from "../model/branches.ts";
import type { Chat } from "../model/chat.ts";
import { type RoundRange, selectRounds } from "../model/roundRanges.ts";
import { renderTranscript } from "../render/markdown.ts";
import { Masker } from "../secrets/mask.ts";

export interface TranscriptOptions {
  /** Every round when absent. */
  rounds?: RoundRange[];
  thinking?: boolean;
  keepSecrets?: boolean;
}

export interface Transcript {
  id: string;
  title: string;
  transcript: string;
  /** The number of rounds on the current branch, including those not selected. */
  rounds: number;
  secretsMasked: number;
}

export function buildTranscript(chat: Chat, options: TranscriptOptions): Transcript {
  const rounds = getRounds(chat);
  const selectedRounds = options.rounds ? selectRounds(rounds, options.rounds) : rounds;
  const masker = new Masker(options.keepSecrets);
  const title = masker.mask(chat.title);
  const transcript = masker.mask(renderTranscript({ ...chat, title }, selectedRounds, options.thinking ?? false));
  return { id: chat.id, title, transcript, rounds: rounds.length, secretsMasked: masker.count };
}
