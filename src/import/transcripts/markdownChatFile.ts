// Reads one of dsweb's Markdown chat files, or what `show` prints, back into a chat. `render/markdown.ts` writes them.

import { createRangeCursor } from "../../markdown/code.ts";
import { scanBlocks } from "../../markdown/parse/blocks.ts";
import { deserializeQuestion } from "../../markdown/serialize/question.ts";
import { asNonEmptyString, asTime, type JsonObject } from "../../shared/json.ts";
import { sortByCreation } from "../../sites/creationOrder.ts";
import type { Transcript, TranscriptTurn } from "../../sites/transcript.ts";
import { parseMarkdownMessage, unescapeAnswer, unescapeMarkdown } from "./markdownParts.ts";

const HEADING = /^(?:## (?:Round (?<round>\d+): User|Assistant)|# Other version \d+, from round (?<fork>\d+))[ \t]*$/gm;
/** The line under a heading with the message's time and version, and the links to its other versions. */
const METADATA_LINE =
  /^\s*\*(?=[\dv])(?<time>\d{4}-\d\d-\d\d \d\d:\d\d [+-]\d\d:\d\d)?(?:(?:, )?version (?<version>\d+) of (?<versions>\d+))?\* *(?:\n|$)(?:\s*###### Message-\d+\s+\*See \[version .*)?/;
const SHOW_OUTPUT = /^# .*\n\n(?:> .*\n\n){0,100}## Round \d+: User\n/;
const ANSWER_HEADING = /^## Assistant$/m;
/** Other tools number their rounds in the same way, but also number the answers. */
const NUMBERED_ANSWER = /^## Round \d+: (?!User$)/m;

export const isMarkdownChatFile = (fields: JsonObject, body: string): boolean =>
  Boolean(fields.dsweb_stamp && asNonEmptyString(fields.id)) ||
  (SHOW_OUTPUT.test(body) && (ANSWER_HEADING.test(body) || !NUMBERED_ANSWER.test(body)));

/** The inverse of the writer's escaping: none for `show`, and that of answers for format 1, whose `signature` has three fields. */
function getTextDecoder(role: TranscriptTurn["role"], signature: unknown): (markdown: string) => string {
  if (!signature) return (markdown) => markdown;
  return role === "user" && String(signature).split("-").length > 3 ? deserializeQuestion : unescapeAnswer;
}

/** One message of the file. */
interface MessageSection {
  turn: TranscriptTurn;
  round: number;
  /** The message is number `version` of `versions` siblings. */
  version: number;
  versions: number;
  /** The message is the first below an "Other version" heading. */
  opensBranch: boolean;
}

function parseSections(body: string, headings: RegExpExecArray[], signature: unknown): MessageSection[] {
  const sections: MessageSection[] = [];
  let round = 1;
  for (const [index, { 0: line, index: start, groups = {} }] of headings.entries()) {
    round = Number(groups.round ?? groups.fork ?? round);
    if (groups.fork) continue;
    const role = groups.round ? "user" : "assistant";
    const text = body.slice(start + line.length, headings[index + 1]?.index);
    const metadata = METADATA_LINE.exec(text);
    const { time, version = 1, versions = 1 } = metadata?.groups ?? {};
    const message = parseMarkdownMessage(text.slice(metadata?.[0].length), getTextDecoder(role, signature));
    sections.push({
      turn: { role, createdAt: asTime(time?.replace(" ", "T").replace(" ", "")), ...message },
      round,
      version: Number(version),
      versions: Number(versions),
      opensBranch: headings[index - 1]?.groups?.fork !== undefined,
    });
  }
  return sections;
}

/**
 * The index of each message's parent. The file does not record where a branch forks, so a branch joins an earlier
 * message with the same round, role and `versions` that lacks its `version`. Otherwise its parent is `currentLeafIndex`.
 */
function findParentIndexes(sections: MessageSection[], currentLeafIndex: number): number[] {
  const forks = new Map<string, { parent: number; found: Set<number> }[]>();
  return sections.map(({ turn, round, version, versions, opensBranch }, index) => {
    const key = `${round} ${turn.role} ${versions}`;
    const open = forks.get(key) ?? [];
    const joined = opensBranch ? open.find(({ found }) => !found.has(version)) : undefined;
    const parent = joined?.parent ?? (opensBranch ? currentLeafIndex : index - 1);
    if (joined?.found.add(version).size === versions) open.splice(open.indexOf(joined), 1);
    if (!joined && versions > 1) open.push({ parent, found: new Set([version]) });
    forks.set(key, open);
    return parent;
  });
}

/** The turns, with the versions of each message in the order in which the chat file numbers them. */
function buildTurnTree(sections: MessageSection[], currentLeafIndex: number): Pick<Transcript, "turns" | "current"> {
  // `sortByCreation` sorts by time, so each message gets a synthetic time that increases with its depth and `version`.
  const times: number[] = [];
  const parents = findParentIndexes(sections, currentLeafIndex);
  const nodes = sections.map(({ turn, version }, index) => {
    const parent = parents[index] ?? -1;
    times.push((times[parent] ?? 0) + version);
    return { turn, id: String(index), parentId: String(parent), time: times[index] };
  });
  const ordered = sortByCreation(nodes);
  const positions = new Map(ordered.map(({ id }, position) => [id, position]));
  return {
    current: positions.get(String(currentLeafIndex)),
    turns: ordered.map(({ turn, parentId }) => ({ ...turn, parent: positions.get(parentId) ?? -1 })),
  };
}

export function parseMarkdownChatFile(fields: JsonObject, body: string): Transcript {
  const isInCode = createRangeCursor(scanBlocks(body).filter(({ kind }) => kind === "fence"));
  const headings = [...body.matchAll(HEADING)].filter(({ index }) => !isInCode(index));
  const sections = parseSections(body, headings, fields.dsweb_stamp);
  const firstOther = sections.findIndex(({ opensBranch }) => opensBranch);
  const currentBranchSections = firstOther < 0 ? sections : sections.slice(0, firstOther);
  const hasMissingRounds = currentBranchSections.some(
    ({ round }, index) => round > (currentBranchSections[index - 1]?.round ?? 0) + 1,
  );
  const head = body.slice(0, headings[0]?.index);
  const isIncomplete = fields.incomplete === "true" || head.includes("\n> **Incomplete:**");
  const id = fields.dsweb_stamp ? asNonEmptyString(fields.id) : undefined;
  return {
    original: id
      ? { id, site: asNonEmptyString(fields.site), url: asNonEmptyString(fields.url), pinned: fields.pinned === "true" }
      : undefined,
    title: asNonEmptyString(fields.title) ?? unescapeMarkdown(/^# (.*)/m.exec(head)?.[1] ?? ""),
    createdAt: asTime(fields.created),
    updatedAt: asTime(fields.updated),
    missing: isIncomplete ? ["noted"] : hasMissingRounds ? ["rounds"] : [],
    ...buildTurnTree(sections, currentBranchSections.length - 1),
  };
}
