import stringWidth from "fast-string-width";
import { formatLocalized } from "../../../i18n/language.ts";
import { msg } from "../../../i18n/msg.ts";
import { searchChats } from "../../../operations/searchChats.ts";
import { type SearchHit, toSearchHit } from "../../../operations/searchHits.ts";
import { searchRounds } from "../../../operations/searchRounds.ts";
import { highlightMatches, joinQueryArguments, parseQuery, type Term } from "../../../search/query.ts";
import { DswebError } from "../../../shared/errors.ts";
import { stripControlCharacters, toSingleLine } from "../../../shared/text.ts";
import { formatLocalDate } from "../../../shared/time.ts";
import { toShellSafeId } from "../../../sources/chatNames.ts";
import { formatSourceFlags } from "../../../sources/openSource.ts";
import { getRemainingColumns, truncateToWidth } from "../columns.ts";
import type { CommandInput } from "../commandTable.ts";
import { findGivenFlag, getSourceOptions, parseIntegerFlag, parsePeriodFlags } from "../flagValues.ts";
import { colorize, printHint, printJson, printStderr, printStdout } from "../terminal.ts";

const INDENT = "    ";

/**
 * Returns `label` dimmed, followed by `text` truncated to the terminal's width, with matches of `terms` highlighted.
 */
function formatLabelledLine(label: string, text: string, terms: Term[]): string {
  const truncated = truncateToWidth(text, getRemainingColumns(stringWidth(label)));
  const highlighted = process.stdout.isTTY
    ? highlightMatches(truncated, terms, (match) => colorize("bold", colorize("yellow", match)))
    : truncated;
  return colorize("dim", label) + highlighted;
}

const formatRoundLabel = (round: number | null): string =>
  round === null ? "" : formatLocalized(msg("search.round", round));

function formatHit(hit: SearchHit, terms: Term[], site: string): string {
  // The id is not shortened: with a full id, `handoff` need not page through the site's list to find an old chat.
  const prefix = `${toSingleLine(hit.id)}  ${formatLocalDate(Date.parse(hit.updatedAt))}  ${site}`;
  const lines = [
    formatLabelledLine(prefix, hit.title, terms),
    formatLabelledLine(INDENT + formatRoundLabel(hit.round), hit.snippet, terms),
  ];
  if (hit.note) lines.push(colorize("dim", INDENT + stripControlCharacters(hit.note)));
  return lines.join("\n");
}

async function searchAllChats({ flags, reporter, signal }: CommandInput, queryText: string): Promise<void> {
  const query = { words: queryText, count: parseIntegerFlag(flags, "count", 1), ...parsePeriodFlags(flags) };
  const options = getSourceOptions(flags);
  const { hits, total, hasSeveralSites, bestSource } = await searchChats(query, options, reporter, signal);
  if (flags.json) return printJson(hits);
  const [bestHit] = hits;
  if (!bestHit) return printStderr(msg("search.noChat"));

  const terms = parseQuery(queryText);
  const siteWidth = Math.max(...new Set(hits.map(({ site }) => site.length))) + 2;
  printStdout(hits.map((hit) => formatHit(hit, terms, hasSeveralSites ? hit.site.padEnd(siteWidth) : "")).join("\n"));
  printHint(total > hits.length ? msg("search.bestChats", hits.length, total) : msg("search.chats", total));
  printHint(msg("search.next", `dsweb handoff ${toShellSafeId(bestHit.id)}${formatSourceFlags(bestSource, bestHit)}`));
}

async function searchInChat(input: CommandInput, queryText: string, chatName: string): Promise<void> {
  const { flags } = input;
  const conflict = findGivenFlag(flags, "count", "since", "until");
  if (conflict) throw new DswebError("usage", msg("search.notWithIn", conflict), msg("search.notWithInFix", conflict));
  // Parsed first, so that an invalid query is rejected before a browser starts.
  const terms = parseQuery(queryText);
  const { readRequestedChat, withSource } = await import("../withSource.ts");
  await withSource(input, async (context) => {
    const chat = await readRequestedChat(context, [chatName]);
    const rounds = searchRounds(chat, queryText);
    if (flags.json) return printJson(rounds.map((round) => toSearchHit(chat, round)));
    const lastRound = rounds.at(-1);
    if (!lastRound) return printStderr(msg("search.noRound"));

    printStdout(
      rounds.map(({ round, snippet }) => formatLabelledLine(formatRoundLabel(round), snippet, terms)).join("\n"),
    );
    printHint(msg("search.rounds", rounds.length));
    const source = formatSourceFlags(getSourceOptions(flags), chat);
    printHint(msg("search.next", `dsweb show ${toShellSafeId(chat.id)} --rounds ${lastRound.round}${source}`));
  });
}

export function runCommand(input: CommandInput): Promise<void> {
  const queryText = joinQueryArguments(input.args);
  const chatName = input.flags.in;
  return chatName === undefined ? searchAllChats(input, queryText) : searchInChat(input, queryText, chatName);
}
