// Finds which artifacts are versions of one another.
import { sumBy } from "../tokens.ts";
import type { Artifact } from "./artifacts.ts";
import type { MaskedRound } from "./maskedRounds.ts";
import type { ParsedRound } from "./parsedRounds.ts";

/** An artifact with its position in the chat and its links to later artifacts. */
export interface ArtifactVersion extends Artifact {
  readonly round: MaskedRound;
  readonly isUser: boolean;
  /** The latest version, unless this is it. */
  readonly replacedBy?: ArtifactVersion;
  /** A later artifact that redefines some of `keys` and does not replace this one. */
  readonly changedBy?: ArtifactVersion;
}

/** Only the nearest later artifacts with a given key are compared, which keeps the time linear. */
const MAX_COMPARED_COUNT = 4;

const containsAll = (words: readonly string[], others: readonly string[]): boolean =>
  others.every((word) => words.includes(word));

const hasSimilarTitle = ({ titleWords: a }: Artifact, { titleWords: b }: Artifact): boolean =>
  containsAll(a, b) || containsAll(b, a);

function isComparable(older: Artifact, later: Artifact): boolean {
  if (older.isFile && later.isFile) return older.name === later.name;
  const [olderCount, laterCount] = [older.columns.length, later.columns.length];
  const sharedCount = sumBy(older.columns, (column) => Number(later.columns.includes(column)));
  return sharedCount * 2 >= Math.max(olderCount, laterCount) && sharedCount >= Math.min(2, olderCount);
}

/** Returns one comparable artifact from `laterByKey` for each key of `older` that has any, preferring a complete one. */
function findRedefinitions(older: Artifact, laterByKey: Map<string, ArtifactVersion[]>): ArtifactVersion[] {
  const findForKey = (key: string): ArtifactVersion | undefined => {
    const candidates = laterByKey.get(key)?.filter((later) => isComparable(older, later));
    return candidates?.find(({ isPartial }) => !isPartial) ?? candidates?.[0];
  };
  return older.keys.map(findForKey).filter((later) => later !== undefined);
}

/** `siblingRowCounts` maps a table to the row count of all tables in its message that have the same first column. */
function findReplacement(
  older: Artifact,
  redefinitions: ArtifactVersion[],
  siblingRowCounts: Map<Artifact, number>,
): ArtifactVersion | undefined {
  const complete = redefinitions.filter(({ isPartial }) => !isPartial);
  const keyRatio = complete.length / older.keys.length;
  if (older.isFile) return complete.find(({ isFile }) => isFile);
  if (older.kind !== "table") return keyRatio >= (older.columns.length > 0 ? 0.75 : 1) ? complete[0] : undefined;
  const sameTitle = complete.find((later) => hasSimilarTitle(older, later));
  // Tables with different titles often share a few rows, such as "id" and "created_at".
  if (!sameTitle) return keyRatio >= 0.75 && complete.length > 4 ? complete[0] : undefined;
  // A much smaller table lists only the changed rows, unless `older` was split into several tables.
  const isLargeEnough = keyRatio === 1 || (siblingRowCounts.get(sameTitle) ?? 0) >= 0.7 * older.keys.length;
  return keyRatio >= 0.4 && isLargeEnough ? sameTitle : undefined;
}

/** Maps every artifact in `rounds` to its version. */
export function findVersions(rounds: readonly ParsedRound[]): Map<Artifact, ArtifactVersion> {
  const versions = new Map<Artifact, ArtifactVersion>();
  const laterByKey = new Map<string, ArtifactVersion[]>();
  const siblingRowCounts = new Map<Artifact, number>();
  const messages = rounds.flatMap(({ source, messages }) =>
    messages.map(({ segments, isUser }) => ({ segments, isUser, source })),
  );
  for (const { segments, isUser, source } of messages.toReversed()) {
    const siblings: ArtifactVersion[] = [];
    const siblingsByIdentity = new Map<string, ArtifactVersion>();
    const rowCounts = new Map<string | undefined, number>();
    for (const { artifact } of segments.toReversed()) {
      if (!artifact) continue;
      const { isFile, isPartial, name, markdown, columns, keys } = artifact;
      const redefinitions = findRedefinitions(artifact, laterByKey);
      // Within one message, only files and exact copies replace each other. Other artifacts are alternatives.
      const identity = isFile && !isPartial ? name : markdown.slice(markdown.indexOf("\n"));
      const next = findReplacement(artifact, redefinitions, siblingRowCounts) ?? siblingsByIdentity.get(identity);
      const changedBy = next ? undefined : redefinitions.find((later) => hasSimilarTitle(artifact, later));
      const version = { round: source, isUser, replacedBy: next?.replacedBy ?? next, changedBy, ...artifact };
      versions.set(artifact, version);
      siblings.push(version);
      siblingsByIdentity.set(identity, version);
      rowCounts.set(columns[0], (rowCounts.get(columns[0]) ?? 0) + keys.length);
    }
    for (const version of siblings.toReversed()) {
      siblingRowCounts.set(version, rowCounts.get(version.columns[0]) ?? 0);
      for (const key of version.keys)
        laterByKey.set(key, [version].concat(laterByKey.get(key) ?? []).slice(0, MAX_COMPARED_COUNT));
    }
  }
  return versions;
}
