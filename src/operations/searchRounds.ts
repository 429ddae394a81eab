import type { Chat } from "../model/chat.ts";
import { parseQuery } from "../search/query.ts";
import { findMatchingRounds, type RoundHit } from "../search/snippet.ts";

/** Every round of one chat that has all the words, in order. Text in double quotes is a phrase. */
export const searchRounds = (chat: Chat, query: string): RoundHit[] => findMatchingRounds(chat, parseQuery(query));
