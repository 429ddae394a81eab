import { getRoundMessages, getRounds, type Round } from "../model/branches.ts";
import { type Chat, getPartTexts, type Part } from "../model/chat.ts";
import { normalizeCharacters } from "./normalize.ts";

/** Separates the title and the texts, so that no phrase matches across two of them. */
export const SEPARATOR = "\0";

function listPartTexts(part: Part): string[] {
  if (part.type === "attachment" || part.type === "document") return [part.name, ...getPartTexts(part)];
  return part.type === "text" || part.type === "thinking" || part.type === "tool" ? getPartTexts(part) : [];
}

/** Lists the searchable texts of `round`. Reasoning comes last, since other text makes a better snippet. */
export function listSearchableTexts(round: Round): string[] {
  const contentTexts: string[] = [];
  const reasoning: string[] = [];
  for (const { parts } of getRoundMessages(round)) {
    for (const part of parts) {
      for (const text of listPartTexts(part))
        if (text) (part.type === "thinking" ? reasoning : contentTexts).push(text);
    }
  }
  return contentTexts.concat(reasoning);
}

/** Returns the title and the texts of the current branch, normalized and joined by `SEPARATOR`. */
export function buildSearchText(chat: Chat): string {
  const texts = [normalizeCharacters(chat.title)];
  for (const round of getRounds(chat))
    for (const text of listSearchableTexts(round)) texts.push(normalizeCharacters(text));
  return texts.join(SEPARATOR);
}
