// A reply that was truncated and then resumed can be stored as several records, split at any character.

import { createClosingFenceEdits } from "../markdown/code.ts";
import { scanBlocks } from "../markdown/parse/blocks.ts";

/** The open-fence test rescans the joined text, so this limit keeps the total time linear. */
const MAX_RESCANNED_RECORDS = 20;
const OPENING_FENCE = /^\s*(?:`{3,}|~{3,})\w/;

export interface ContinuationRules<T> {
  /** Returns undefined for a record that is not answer text. */
  getText(record: T): string | undefined;
  /** Returns undefined when the site does not say whether the record was truncated. */
  isTruncated?(record: T): boolean | undefined;
  join(records: [T, ...T[]], text: string): T;
}

const endsInOpenFence = (text: string): boolean => createClosingFenceEdits(text, scanBlocks(text)).length > 0;

/** Joins each text record to the one before it, if that one was truncated or ends inside a code fence. */
export function joinContinuations<T>(records: T[], { getText, isTruncated, join }: ContinuationRules<T>): T[] {
  if (records.length < 2) return records;
  const groups: { records: [T, ...T[]]; text: string | undefined }[] = [];
  for (const record of records) {
    const text = getText(record);
    const group = groups.at(-1);
    const isContinuation =
      group?.text !== undefined &&
      text !== undefined &&
      (isTruncated?.(group.records.at(-1) as T) ??
        (group.records.length < MAX_RESCANNED_RECORDS && !OPENING_FENCE.test(text) && endsInOpenFence(group.text)));
    if (isContinuation) {
      group.records.push(record);
      group.text += text;
    } else groups.push({ records: [record], text });
  }
  return groups.map((group) => (group.records.length > 1 ? join(group.records, group.text ?? "") : group.records[0]));
}
