// "Continue generating" stores the rest of an answer as a new message below the truncated one.
import { asNumber, asObject, asObjects, type JsonObject } from "../../shared/json.ts";
import type { ContinuationRules } from "../continuations.ts";
import { getPlainText } from "./content.ts";
import type { Step } from "./steps.ts";

/** The lists of `metadata` that belong to the text, each with the field that holds an entry's offset. */
const OFFSET_FIELDS = { content_references: "start_idx", citations: "start_ix" };

function isTruncated({ metadata }: Step): boolean | undefined {
  const { type } = asObject(metadata.finish_details);
  return type === undefined || type === "interrupted" ? undefined : type === "max_tokens";
}

function mergeMetadata(steps: Step[]): JsonObject {
  const merged: JsonObject = {
    ...steps.at(-1)?.metadata,
    attachments: steps.flatMap(({ metadata }) => asObjects(metadata.attachments)),
    search_result_groups: steps.flatMap(({ metadata }) => asObjects(metadata.search_result_groups)),
    writing_blocks: Object.fromEntries(
      steps.flatMap(({ metadata }) => Object.entries(asObject(metadata.writing_blocks))),
    ),
  };
  for (const [list, field] of Object.entries(OFFSET_FIELDS)) {
    let end = 0;
    merged[list] = steps.flatMap((step) => {
      const start = end;
      end += [...(getPlainText(step) ?? "")].length;
      return asObjects(step.metadata[list]).map((entry) => ({
        ...entry,
        [field]: start + (asNumber(entry[field]) ?? 0),
      }));
    });
  }
  return merged;
}

export const CONTINUATION_RULES: ContinuationRules<Step> = {
  getText: (step) => (step.kind === "answer" ? getPlainText(step) : undefined),
  isTruncated,
  join: (steps, text) => ({
    ...(steps.at(-1) as Step),
    content: { content_type: "text", parts: [text] },
    metadata: mergeMetadata(steps),
    notices: [...new Set(steps.flatMap(({ notices }) => notices ?? []))],
  }),
};
