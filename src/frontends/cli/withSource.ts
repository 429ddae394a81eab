import { setImmediate } from "node:timers/promises";
import { msg } from "../../i18n/msg.ts";
import type { Chat, ChatSummary } from "../../model/chat.ts";
import { readChat } from "../../operations/readChat.ts";
import { maskTitle } from "../../secrets/mask.ts";
import { DswebError } from "../../shared/errors.ts";
import { formatLocalDate } from "../../shared/time.ts";
import { findSiteByUrl, type OperationContext } from "../../sources/chooseChat.ts";
import { SourceSet } from "../../sources/sourceSet.ts";
import type { CommandInput } from "./commandTable.ts";
import { getSourceOptions } from "./flagValues.ts";
import { printHint } from "./terminal.ts";

/** Opens the source that the command line names, runs `operation` on it, and closes it. */
export async function withSource<T>(
  { args, flags, reporter, signal }: CommandInput,
  operation: (context: OperationContext) => Promise<T>,
): Promise<T> {
  const options = getSourceOptions(flags);
  if (flags.pick && !options.interactive) {
    throw new DswebError("usage", msg("pick.needsTerminal"), msg("pick.nameItInstead"));
  }
  const sources = new SourceSet(options, reporter);
  // URLs select the site only if every chat name is a URL. An id or a title belongs to the site that the flags select.
  const sites = sources.isLive ? (flags.in ? [flags.in] : args).map(findSiteByUrl) : [];
  const source = await sources.open(sites.every(Boolean) ? sites[0] : undefined);
  const canPrompt = options.interactive && !flags.json;
  const pick = async (candidates: ChatSummary[]): Promise<ChatSummary> =>
    (await import("./picker.ts")).pickChat(candidates, signal);
  try {
    return await operation({ source, sources, reporter, signal, pick: canPrompt ? pick : undefined });
  } finally {
    await sources.close();
  }
}

/**
 * Starts closing the sources, so that the browser exits while the command computes, and prints the titles of `chats`.
 */
export async function finishReading({ sources }: OperationContext, chats: Chat[]): Promise<void> {
  void sources.close();
  // Lets the close request reach the browser before synchronous work blocks the event loop.
  await setImmediate();
  for (const { title, updatedAt } of chats) {
    printHint(msg("choose.chosen", maskTitle(title), formatLocalDate(updatedAt)));
  }
}

/** Reads the one chat that `args` name, and starts closing the sources. */
export async function readRequestedChat(context: OperationContext, args: string[]): Promise<Chat> {
  const chat = await readChat(context, args.join(" "));
  await finishReading(context, [chat]);
  return chat;
}
