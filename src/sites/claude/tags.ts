import { createRangeCursor, findCodeRanges } from "../../markdown/code.ts";
import type { Part } from "../../model/chat.ts";
import { parseTagAttributes } from "../markup.ts";
import { parseArtifactHeader, type Workspace } from "./documents.ts";

const LEGACY_ELEMENT =
  /(?<!`)<(?<name>antArtifact|antThinking)(?<attributes>(?: +\w+="[^"\n]*"){0,20}) *>(?<body>.*?)(?<end><\/\1>|$)/gs;
/** The fenced sentences that an export has in place of a tool call, reasoning or an artifact. */
const PLACEHOLDER =
  /```\r?\n(This block is not supported on your current device yet|Viewing artifacts [^\n`]{0,100}(?:isn['’]t|is not) yet supported on [\w ]{1,30})\.?\r?\n```/;

const describePlaceholder = (placeholder: string): string =>
  `The export leaves out ${placeholder.startsWith("Viewing") ? "an artifact" : "a tool call or reasoning"} here.`;

/** The elements' bodies are removed before the code ranges are computed, because a body may have an unclosed fence. */
function findTagsOutsideCode(text: string): RegExpExecArray[] {
  const isInCode = createRangeCursor(findCodeRanges(text.replace(LEGACY_ELEMENT, "<>")));
  let removedLength = 0;
  return [...text.matchAll(LEGACY_ELEMENT)].filter((tag) => {
    const offset = tag.index - removedLength;
    removedLength += tag[0].length - "<>".length;
    return !isInCode(offset);
  });
}

function parseProse(prose: string): Part[] {
  return prose.split(PLACEHOLDER).flatMap((segment, index): Part[] => {
    if (index % 2 === 1) return [{ type: "notice", text: describePlaceholder(segment) }];
    // Claude's answers begin with a space. More than one may be the indentation of code.
    const text = segment.replace(/^(?: ?\r?\n)*(?: (?! ))?/, "").trimEnd();
    return text ? [{ type: "text", text }] : [];
  });
}

/** Splits an answer at the `antArtifact` and `antThinking` elements of 2024. `isTruncated` means that it ends inside one. */
export function parseLegacyTags(text: string, workspace: Workspace): { parts: Part[]; isTruncated: boolean } {
  const partGroups: Part[][] = [];
  let offset = 0;
  let isTruncated = false;
  for (const tag of text.includes("<ant") ? findTagsOutsideCode(text) : []) {
    const { name, attributes = "", body = "", end } = tag.groups ?? {};
    partGroups.push(parseProse(text.slice(offset, tag.index)));
    if (name === "antThinking") partGroups.push([{ type: "thinking", text: body.trim() }]);
    else {
      const attributeValues = parseTagAttributes(attributes);
      const content = body.replace(/^\r?\n/, "").trimEnd();
      partGroups.push([
        workspace.write(attributeValues.identifier ?? "", parseArtifactHeader(attributeValues), content),
      ]);
    }
    offset = tag.index + tag[0].length;
    isTruncated = !end;
  }
  partGroups.push(parseProse(text.slice(offset)));
  return { parts: partGroups.flat(), isTruncated };
}
