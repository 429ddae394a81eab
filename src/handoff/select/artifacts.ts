// Selects the artifacts that the "Settled" section prints in full, and those that it only names.
import { groupBy } from "../../shared/collections.ts";
import {
  formatArtifactEntry,
  formatArtifactRound,
  formatArtifactSection,
  formatFullArtifact,
} from "../format/artifacts.ts";
import { getEmptyLineSize } from "../format/line.ts";
import type { PackTemplate } from "../format/template.ts";
import type { Scores } from "../score/score.ts";
import type { Artifact } from "../segment/artifacts.ts";
import { getFullSize, type ParsedRound, replaceSegments } from "../segment/parsedRounds.ts";
import { formatAnnotation, getAncestors, type Segment } from "../segment/segment.ts";
import type { ArtifactVersion } from "../segment/versions.ts";
import { countDecitokens, DECITOKENS_PER_TOKEN, sumBy } from "../tokens.ts";

interface ScoredRounds {
  readonly rounds: readonly ParsedRound[];
  readonly scores: Scores;
}

type Versions = ReadonlyMap<Artifact, ArtifactVersion>;

/** The size that each answer keeps in its line, however many artifacts there are. */
const MIN_ANSWER_SIZE = 25 * DECITOKENS_PER_TOKEN;
/** The fraction of the budget for artifact names. They get more than `min` only once all questions fit in full. */
const NAME_BUDGET_RATIO = { min: 0.1, max: 0.3 };
/**
 * Artifact classes by priority. An artifact is printed in full if the total stays within `ratio` of the budget that the
 * lines can spare. A table with one version ranks low: it is often only a comparison, and a line can hold its rows.
 */
const TIERS: { ratio: number; matches: (artifact: ArtifactVersion, revisionCount: number) => boolean }[] = [
  { ratio: 1, matches: ({ kind, isUser }, revisionCount) => kind !== "snippet" && (isUser || revisionCount > 1) },
  { ratio: 0.6, matches: ({ kind, isFile }, revisionCount) => (kind !== "snippet" || isFile) && revisionCount > 0 },
  { ratio: 0.35, matches: ({ kind }) => kind === "definition" },
  { ratio: 0.15, matches: ({ kind, isFile, isUser }) => kind === "table" || (isFile && !isUser) },
  { ratio: 0, matches: ({ isUser }) => !isUser },
];
/** If at most `count` artifacts have a positive tier ratio, each is likely to matter, and gets at least this `ratio`. */
const FEW_ARTIFACTS = { count: 4, ratio: 0.8 };

/** Replaces each artifact for which `getRemark` returns a text with one annotation, which inherits its first segment's score. */
function replaceWithAnnotations(
  input: ScoredRounds,
  versions: Versions,
  getRemark: (artifact: ArtifactVersion) => string | undefined,
): ScoredRounds {
  const originals = new Map<Segment, Segment>();
  const rounds = replaceSegments(input.rounds, ({ segments }) => {
    const annotations = new Map<Segment, Segment>();
    for (const head of segments) {
      const version = head.artifact && versions.get(head.artifact);
      const remark = version && getRemark(version);
      if (!remark) continue;
      const text = formatAnnotation(`${head.kind === "annotation" ? head.text.slice(1, -1) : "table"}, ${remark}`);
      const annotation: Segment = { ...head, kind: "annotation", text, size: countDecitokens(text) };
      annotations.set(head, annotation);
      originals.set(annotation, head);
    }
    if (annotations.size === 0) return segments;
    return segments
      .filter((segment) => !getAncestors(segment).some((ancestor) => annotations.has(ancestor)))
      .map((segment) => annotations.get(segment) ?? segment);
  });
  return { rounds, scores: { get: (segment) => input.scores.get(originals.get(segment) ?? segment) } };
}

/** Maps the latest version of each artifact, in chat order, to the best score among its segments. */
function scoreLatestArtifacts({ rounds, scores }: ScoredRounds, versions: Versions): Map<ArtifactVersion, number> {
  const artifactScores = new Map<ArtifactVersion, number>();
  for (const { segments } of rounds.flatMap(({ messages }) => messages))
    for (const segment of segments) {
      const artifact = segment.artifact ?? segment.parent?.artifact;
      const version = artifact && versions.get(artifact);
      if (version && !version.replacedBy)
        artifactScores.set(version, Math.max(scores.get(segment) ?? 0, artifactScores.get(version) ?? 0));
    }
  return artifactScores;
}

/** Returns the `artifacts` whose names fit in `budget`. Files have priority, then later rounds. */
function selectNamed(artifacts: ArtifactVersion[], budget: number, template: PackTemplate): Set<ArtifactVersion> {
  let remaining = budget;
  const ranked = artifacts.toReversed().sort((a, b) => Number(b.isFile) - Number(a.isFile));
  return new Set(
    ranked.filter((artifact, index) => {
      const label = artifact.round === ranked[index - 1]?.round ? "" : `- ${formatArtifactRound(artifact, template)}:`;
      remaining -= countDecitokens(`${label} ${formatArtifactEntry(artifact, template)};`);
      return remaining >= 0;
    }),
  );
}

/**
 * Returns the artifacts to print in full. `budgets.spare` is what remains when the lines have their minimum size, and
 * `budgets.unused` what remains when they have their full size.
 */
function selectFull(
  artifactScores: Map<ArtifactVersion, number>,
  versions: Versions,
  budgets: { spare: number; unused: number },
  template: PackTemplate,
): Set<ArtifactVersion> {
  const olderVersions = groupBy([...versions.values()], ({ replacedBy }) => replacedBy);
  const ranked = [...artifactScores].flatMap(([artifact, score]) => {
    const tier = TIERS.find(({ matches }) => matches(artifact, olderVersions.get(artifact)?.length ?? 0));
    return tier ? [{ artifact, score, tierRatio: tier.ratio }] : [];
  });
  const areFew = ranked.filter(({ tierRatio }) => tierRatio > 0).length <= FEW_ARTIFACTS.count;
  const selected = new Set<ArtifactVersion>();
  let { spare, unused } = budgets;
  let spent = 0;
  for (const { artifact, tierRatio } of ranked.sort((a, b) => b.tierRatio - a.tierRatio || b.score - a.score)) {
    const size = countDecitokens(formatFullArtifact(artifact, template));
    // A table that moves to the section frees its space in its line. Only a question's space was part of the minimum.
    const freed = artifact.kind === "table" ? 0.9 * countDecitokens(artifact.markdown) : 0;
    const newSpare = spare + (artifact.isUser ? freed : 0);
    const ratio = tierRatio > 0 && areFew ? Math.max(tierRatio, FEW_ARTIFACTS.ratio) : tierRatio;
    if (spent + size > Math.max(ratio * newSpare, unused + freed)) continue;
    selected.add(artifact);
    spent += size;
    unused += freed;
    spare = newSpare;
  }
  return selected;
}

/**
 * Returns the section's lines, which share `budget` with the rounds' lines, and `input` with annotations in place of the
 * artifacts that are outdated or printed in the section. With `namesOnly`, no artifact is printed in full.
 */
export function selectArtifacts(
  input: ScoredRounds,
  versions: Versions,
  budget: number,
  template: PackTemplate,
  namesOnly: boolean,
): ScoredRounds & { artifactLines: string[] } {
  const current = replaceWithAnnotations(input, versions, ({ replacedBy, round }) => {
    if (replacedBy?.round === round) return "given again in this round";
    return replacedBy && `replaced in ${formatArtifactRound(replacedBy, template)}`;
  });
  const artifactScores = scoreLatestArtifacts(current, versions);
  const latest = [...artifactScores.keys()];
  const messages = current.rounds.flatMap((round) => round.messages);
  const textBudget = budget - sumBy(current.rounds, (round) => getEmptyLineSize(round, countDecitokens));
  const minTextSize = sumBy(messages, (message) =>
    Math.min(getFullSize(message), message.isUser ? Infinity : MIN_ANSWER_SIZE),
  );
  const nameBudget = Math.min(
    NAME_BUDGET_RATIO.max * budget,
    Math.max(NAME_BUDGET_RATIO.min * budget, textBudget - minTextSize),
  );
  const formatSection = (full: Set<ArtifactVersion>): string[] => {
    const rest = latest.filter((artifact) => !full.has(artifact) && (artifact.kind !== "snippet" || artifact.isFile));
    const named = selectNamed(rest, nameBudget, template);
    return formatArtifactSection(
      latest.filter((artifact) => full.has(artifact)),
      rest.filter((artifact) => named.has(artifact)),
      rest.filter((artifact) => !named.has(artifact)),
      template,
    );
  };

  const namesOnlyLines = formatSection(new Set());
  const available = textBudget - countDecitokens(namesOnlyLines.join("\n"));
  const budgets = { spare: available - minTextSize, unused: available - sumBy(messages, getFullSize) };
  const full = namesOnly ? new Set<ArtifactVersion>() : selectFull(artifactScores, versions, budgets, template);
  const annotated = replaceWithAnnotations(current, versions, (artifact) => {
    if (full.has(artifact)) return "given below";
    // Some of its rows are outdated, and a line cannot show which.
    return artifact.changedBy && `partly changed in ${formatArtifactRound(artifact.changedBy, template)}`;
  });
  return { ...annotated, artifactLines: full.size > 0 ? formatSection(full) : namesOnlyLines };
}
