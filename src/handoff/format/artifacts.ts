// Formats the "Settled" section, which lies between the lines and the verbatim rounds.
import { toSingleLine } from "../../shared/text.ts";
import type { ArtifactVersion } from "../segment/versions.ts";
import { escapeMarkers, type PackTemplate } from "./template.ts";

export const formatArtifactRound = ({ round }: ArtifactVersion, { chats }: PackTemplate): string =>
  `${chats.length > 1 ? `chat ${round.chatIndex + 1}, ` : ""}round ${round.number}`;

/** Formats "NAME (QUALIFIER, …)". `leadingQualifier` goes before the artifact's own. */
export function formatArtifactEntry(artifact: ArtifactVersion, template: PackTemplate, leadingQualifier = ""): string {
  const { name, isUser, isPartial, changedBy } = artifact;
  const qualifiers = [
    leadingQualifier,
    isUser && "from the user",
    isPartial && "only a part",
    changedBy && `partly changed in ${formatArtifactRound(changedBy, template)}`,
  ].filter(Boolean);
  return (escapeMarkers(toSingleLine(name)) || "code") + (qualifiers.length > 0 ? ` (${qualifiers.join(", ")})` : "");
}

export function formatFullArtifact(artifact: ArtifactVersion, template: PackTemplate): string {
  const entry = formatArtifactEntry(artifact, template, formatArtifactRound(artifact, template));
  return `\n${template.marker} ${entry}:\n${artifact.markdown}`;
}

/** Returns lines that print `full`, list `named` by round, and count `unnamed`. */
export function formatArtifactSection(
  full: ArtifactVersion[],
  named: ArtifactVersion[],
  unnamed: ArtifactVersion[],
  template: PackTemplate,
): string[] {
  const lines = full.map((artifact) => formatFullArtifact(artifact, template));
  const lastRound = named.at(-1)?.round;
  const chat = lastRound && template.chats[lastRound.chatIndex];
  if (chat) {
    const saveHint =
      chat.codeCommand && named.some(({ isFile }) => isFile) ? ` Save the files: \`${chat.codeCommand}\`.` : "";
    const showCommand = chat.formatShowCommand(`${lastRound.number}`);
    lines.push(`\n${template.marker} Not given whole.${saveHint} Fetch by round: ${showCommand}`);
  }
  for (const [index, artifact] of named.entries()) {
    const isSameRound = artifact.round === named[index - 1]?.round;
    const prefix = isSameRound ? `${lines.pop()};` : `- ${formatArtifactRound(artifact, template)}:`;
    lines.push(`${prefix} ${formatArtifactEntry(artifact, template)}`);
  }
  const [first, last] = [unnamed[0], unnamed.at(-1)].map(
    (artifact) => artifact && formatArtifactRound(artifact, template),
  );
  if (chat && first) lines.push(`- and ${unnamed.length} more, from ${first} to ${last}`);
  if (lines.length === 0) return [];
  return [`\n${template.marker} Settled: the last version of each table, schema and file.`, ...lines];
}
