// @clack/prompts has English-only hints, so this module renders the list itself and uses @clack/core for input.
import { AutocompletePrompt, isCancel } from "@clack/core";
import { formatLocalized } from "../../i18n/language.ts";
import { msg } from "../../i18n/msg.ts";
import type { ChatSummary } from "../../model/chat.ts";
import { createSiteLabelFormatter } from "../../operations/listChats.ts";
import { maskTitle } from "../../secrets/mask.ts";
import { DswebError } from "../../shared/errors.ts";
import { formatLocalDate } from "../../shared/time.ts";
import { createTitleMatcher } from "../../sources/chatNames.ts";
import { listUntil, MIN_TITLE_SEARCH_COUNT, type OperationContext } from "../../sources/chooseChat.ts";
import { createNoSuchChatError } from "../../sources/source.ts";
import { truncateToWidth } from "./columns.ts";
import { colorize } from "./terminal.ts";

type PickerOption = { value: ChatSummary; label: string };
type Prompt = Omit<AutocompletePrompt<PickerOption>, "prompt">;

const MAX_ROW_COUNT = 12;
/** Lines for the question, the filter and the key hints, and one spare line so that the terminal does not scroll. */
const RESERVED_LINE_COUNT = 4;

function renderPrompt(prompt: Prompt): string {
  if (prompt.state === "submit" || prompt.state === "cancel") return "";
  const { columns = 80, rows = 24 } = process.stderr;
  const truncateLine = (line: string): string => truncateToWidth(line, (columns || 80) - 1);
  const dimLine = (line: string): string => colorize("dim", line, process.stderr);
  const { filteredOptions: matches, cursor, multiple, selectedValues } = prompt;
  const height = Math.max(1, Math.min(MAX_ROW_COUNT, (rows || 24) - RESERVED_LINE_COUNT));
  const firstIndex = Math.max(0, Math.min(cursor - Math.floor(height / 2), matches.length - height));
  const visibleRows = matches.slice(firstIndex, firstIndex + height).map(({ value, label }, index) => {
    const checkbox = multiple ? (selectedValues.includes(value) ? "[x] " : "[ ] ") : "";
    const isFocused = firstIndex + index === cursor;
    const line = truncateLine(`${isFocused ? ">" : " "} ${checkbox}${label}`);
    return isFocused ? colorize("green", line, process.stderr) : line;
  });
  return [
    colorize("bold", truncateLine(formatLocalized(msg("pick.question"))), process.stderr),
    `  ${prompt.userInputWithCursor}  ${dimLine(formatLocalized(msg("pick.matches", matches.length)))}`,
    ...visibleRows,
    dimLine(
      truncateLine(formatLocalized(multiple ? msg("pick.keysForSeveral", selectedValues.length) : msg("pick.keys"))),
    ),
  ].join("\n");
}

/** Prompts for one or `multiple` of `candidates`. It renders on stderr, so that stdout can be a pipe. */
async function showChatPrompt(
  candidates: ChatSummary[],
  multiple: boolean,
  signal?: AbortSignal,
): Promise<ChatSummary[]> {
  const formatSiteColumn = createSiteLabelFormatter(candidates);
  const getSelectedChats = (): ChatSummary[] => {
    if (multiple && prompt.selectedValues.length > 0) return prompt.selectedValues;
    // If no row is selected, Enter returns the focused row.
    return prompt.focusedValue ? [prompt.focusedValue] : [];
  };
  const prompt: AutocompletePrompt<PickerOption> = new AutocompletePrompt<PickerOption>({
    options: candidates.map((chat) => ({
      value: chat,
      label: `${formatLocalDate(chat.updatedAt)}  ${formatSiteColumn(chat.site)}${maskTitle(chat.title)}`,
    })),
    multiple,
    filter: (input, { value }) => createTitleMatcher(input)(value),
    validate: () => (getSelectedChats().length > 0 ? undefined : formatLocalized(msg("pick.matches", 0))),
    render: () => renderPrompt(prompt),
    output: process.stderr,
    signal,
  });
  if (isCancel(await prompt.prompt())) throw new DswebError("interrupted", msg("pick.cancelled"));
  return getSelectedChats();
}

export const pickChat = async (candidates: ChatSummary[], signal?: AbortSignal): Promise<ChatSummary> =>
  (await showChatPrompt(candidates, false, signal))[0] as ChatSummary;

/**
 * Prompts for chats whose titles match `args`, and returns their ids. Older list pages are read only until one matches.
 */
export async function pickChatIds(context: OperationContext, args: string[], multiple: boolean): Promise<string[]> {
  const titleQuery = args.join(" ");
  const matchesTitle = createTitleMatcher(titleQuery);
  const listing = await listUntil(
    context,
    ({ chats }) => chats.length >= MIN_TITLE_SEARCH_COUNT && chats.some(matchesTitle),
  );
  const candidates = listing.chats.filter(matchesTitle);
  if (candidates.length === 0)
    throw titleQuery ? createNoSuchChatError(titleQuery) : new DswebError("no-such-chat", msg("choose.noChats"));
  if (listing.completeAfter > -Infinity) context.reporter.info(msg("pick.amongNewest", listing.chats.length));
  return (await showChatPrompt(candidates, multiple, context.signal)).map(({ id }) => id);
}
