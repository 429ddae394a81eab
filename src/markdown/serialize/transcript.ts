import { applyEdits, createClosingFenceEdits, createInsertion } from "../code.ts";
import { scanBlocks } from "../parse/blocks.ts";
import { matchesAtOffset } from "../sticky.ts";

const SPEAKER_HEADING = /##?[ \t]+(?:Round \d+|User|Assistant)\b/y;

/**
 * Serializes a message for a reader of the source, such as an agent, so nothing is escaped. Closes an open fence and
 * demotes any heading that looks like a speaker's, so that the message can neither hide nor forge the next one.
 */
export function serializeTranscriptText(text: string): string {
  const blocks = scanBlocks(text);
  const edits = blocks
    .filter(({ kind, start }) => kind === "heading" && matchesAtOffset(SPEAKER_HEADING, text, start))
    .map(({ start }) => createInsertion(start, "####"));
  return applyEdits(text, edits.concat(createClosingFenceEdits(text, blocks)));
}
