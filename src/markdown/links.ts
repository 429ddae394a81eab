import { toSingleLine } from "../shared/text.ts";

const MARKUP =
  /[\\`*[\]<$|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|%(?=%)|(?<==)=|(?<= )[#^](?=\S)|^[#>+-]|(?<=^\d{1,9})[.)](?= |$)|#$/gu;

/** A fast path for text that needs no escape, as most titles do: a search lists many. */
const NEEDS_NO_ESCAPE = /^(?:[a-zA-Z\d\u4e00-\u9fff“”，。：？,]|(?<=\S) (?=\S)){1,200}$/;

/** Escapes plain `text`, such as a title or a file name, as one line of Markdown. */
export function escapeInline(text: string): string {
  if (NEEDS_NO_ESCAPE.test(text)) return text;
  const line = toSingleLine(text).replace(MARKUP, "\\$&");
  // A viewer would include a backslash in the autolink before it, so such a URL is escaped too.
  return line.includes("\\") ? line.replace(/(?::(?=\/\/)|(?<=www)\.)(?=[^\s\\]{0,2000}\\)/gi, "\\$&") : line;
}

/** Percent-encodes the characters of `url` that could end a link or a table cell. */
export function encodeLinkTarget(url: string): string {
  return url.replace(/[\s()<>\\|`"$]/g, (character) =>
    character === "(" ? "%28" : character === ")" ? "%29" : encodeURIComponent(character),
  );
}

/** Encodes a relative `path` as a link target, including colons, which would be read as a URL scheme. */
export const encodePathTarget = (path: string): string => encodeLinkTarget(path.replace(/[%#?:]/g, encodeURIComponent));

export const isWebUrl = (url: string): boolean => /^https?:\/\/\S/i.test(url);

export const isFollowableUrl = (url: string): boolean => isWebUrl(url) || /^mailto:\S/i.test(url);

/** Returns a link, or only the escaped `label` if `url` is not http or https. */
export function formatWebLink(label: string, url: string): string {
  return isWebUrl(url) ? `[${escapeInline(label)}](${encodeLinkTarget(url)})` : escapeInline(label);
}

/** Formats a citation as `[(3)](https://…)`, since Obsidian would read `[[3]]` as a wiki link. */
export function formatCitationLink(number: number, url: string): string {
  return isWebUrl(url) ? `[(${number})](${encodeLinkTarget(url)})` : "";
}

/** Matches what `formatCitationLink` returns. */
export const CITATION_LINK = /\[\(\d+\)\]\(https?:[^\s()]+\)/gi;
