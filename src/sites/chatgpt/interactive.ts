// An interactive answer has template source in `parts`, and the site's own Markdown in `model_dil_v2.fallbackMarkdown`.

import { replaceOutsideCode } from "../../markdown/code.ts";
import type { Part } from "../../model/chat.ts";
import { asNonEmptyString, asObject } from "../../shared/json.ts";
import { getPlainText } from "./content.ts";
import type { Step } from "./steps.ts";

/** Any template block or tag, except for the tags that are converted without loss. */
const TEMPLATE_SYNTAX = /\{[@#]\w|<(?!(?:Cite|FileCite|MemoryCite|Entity|WritingBlock)\b)[A-Za-z][\w.-]*[\s/>]/;
const OMITTED_SYNTAX = /\{#(?:each|if)\b|<(?:svg|caption|AppBlock|Chart)\b|"charts_widget_v2"/g;
/** Backslashes that the site adds to prose. `1\.` at the start of a line keeps its own, or it would start a list. */
const REDUNDANT_ESCAPE = /\\(?::|(?<!^[ >]{0,20}(?:[-*+] )?\d{1,9}\\)\.|\((?=[A-Z][a-z ]{1,80}\.\)))/gm;
const ESCAPE_ELEMENT = /<escape>(.{0,200}?)<\/escape>/gs;
const ESCAPED_PUNCTUATION = /<escape>([^\p{L}\p{N}]{1,20}?)<\/escape>/gu;

const OMISSION_NOTICE: Part = {
  type: "notice",
  text: "This answer is interactive on the site. Its generated lists, captions and drawings may be missing here.",
};

const countOmittedSyntax = (text: string): number => text.match(OMITTED_SYNTAX)?.length ?? 0;

/** Ordinary answers have a `fallbackMarkdown` too. They keep their `parts`, which have more of the formatting. */
export function applyFallbackMarkdown(step: Step): Step {
  const fallback = asNonEmptyString(asObject(step.metadata.model_dil_v2).fallbackMarkdown);
  if (!fallback?.trim()) return step;
  const source = step.kind === "answer" || step.kind === "report" ? getPlainText(step) : undefined;
  if (source === undefined || !TEMPLATE_SYNTAX.test(source)) return step;
  // An escape sequence that `source` has too is the author's, such as `\:` in LaTeX.
  const authorEscapes = new Set(source.match(REDUNDANT_ESCAPE));
  const markdown = replaceOutsideCode(fallback, REDUNDANT_ESCAPE, ([sequence]) =>
    authorEscapes.has(sequence) ? sequence : sequence.slice(1),
  );
  const notices = countOmittedSyntax(source) > countOmittedSyntax(fallback) ? [OMISSION_NOTICE] : [];
  return { ...step, content: { ...step.content, parts: [markdown] }, notices };
}

/** Removes the `<escape>` tags around literal text. In code the site puts them only around punctuation. */
export function removeEscapeTags(text: string): string {
  if (!text.includes("<escape>")) return text;
  return replaceOutsideCode(text, ESCAPE_ELEMENT, ([, literal = ""]) => literal).replace(ESCAPED_PUNCTUATION, "$1");
}
