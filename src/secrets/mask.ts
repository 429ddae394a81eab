// Each rule in `RULES` finds candidate values. `isSecret` (values.ts) then classifies each candidate by the
// `SecretKind` of its label (names.ts) and the `Confidence` of its position.

import { applyEdits, type Edit } from "../markdown/code.ts";
import type { ChatSummary } from "../model/chat.ts";
import { type MaskedTitle, stripControlCharacters } from "../shared/text.ts";
import { COMMAND_RULES } from "./commands.ts";
import { KNOWN_FORMAT_RULES } from "./knownFormats.ts";
import { findLabelledSecrets } from "./labelled.ts";
import { LOGIN_RULES } from "./logins.ts";
import { findNearbySecrets } from "./nearby.ts";
import type { SecretRule } from "./rule.ts";
import { TABLE_RULES } from "./tables.ts";

export const MASK = "[REDACTED]";

const RULES: SecretRule[] = [
  ...KNOWN_FORMAT_RULES,
  findLabelledSecrets,
  ...LOGIN_RULES,
  ...COMMAND_RULES,
  ...TABLE_RULES,
  findNearbySecrets,
];

function findSecrets(text: string): Edit[] {
  const ranges = RULES.flatMap((find) => [...find(text)]).sort((a, b) => a.start - b.start);
  // Merge overlapping ranges, since two rules may match one secret.
  const merged: Edit[] = [];
  for (const { start, end } of ranges) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end, text: MASK });
  }
  return merged;
}

/** Markdown escapes, as in `API\_KEY`, and zero-width characters. Either would hide a name or split a key. */
const IGNORED = /\\(?=[_*#-])|[\u200b\u2060\ufeff]/g;

/** Maps sorted `edits` from offsets in `text.replace(IGNORED, "")` to offsets in `text`. */
function restoreOffsets(edits: Edit[], text: string): Edit[] {
  const ignoredOffsets = Array.from(text.matchAll(IGNORED), ({ index }, count) => index - count);
  let ignoredCount = 0;
  const toOriginalOffset = (offset: number): number => {
    while ((ignoredOffsets[ignoredCount] ?? Infinity) < offset) ignoredCount++;
    return offset + ignoredCount;
  };
  return edits.map((edit) => ({ ...edit, start: toOriginalOffset(edit.start), end: toOriginalOffset(edit.end) }));
}

/**
 * Replaces the keys, tokens and passwords in `text` with `MASK`, and counts them. Call it before truncating. Control
 * characters are stripped first, since one inside a key would hide it.
 */
export function maskSecrets(text: string): { text: string; count: number } {
  const printableText = stripControlCharacters(text);
  const secrets = findSecrets(printableText.replace(IGNORED, ""));
  return { text: applyEdits(printableText, restoreOffsets(secrets, printableText)), count: secrets.length };
}

/** A site derives a title from the first question, so a title can contain a secret too. */
export const maskTitle = (title: string): MaskedTitle => maskSecrets(title).text as MaskedTitle;

export type MaskedSummary = ChatSummary & { title: MaskedTitle };

export const maskSummary = (chat: ChatSummary): MaskedSummary => ({ ...chat, title: maskTitle(chat.title) });

/** Masks several texts and totals their secrets in `count`. With `keepSecrets`, it only strips control characters. */
export class Masker {
  count = 0;

  constructor(private readonly keepSecrets = false) {}

  mask(text: string): string {
    if (this.keepSecrets) return stripControlCharacters(text);
    const masked = maskSecrets(text);
    this.count += masked.count;
    return masked.text;
  }
}
