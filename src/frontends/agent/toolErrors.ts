import { formatEnglish } from "../../i18n/english.ts";
import { createVerbatimMsg } from "../../i18n/msg.ts";
import { DswebError, describeError, type ErrorKind } from "../../shared/errors.ts";
import type { ToolNames } from "./toolSpecs.ts";

const TELL_USER = "Tell the user. Calling again will not help until that is fixed.";
const ADVICE: Partial<Record<ErrorKind, string>> = {
  "sign-in": "Only the user can do this. Ask them to, and call again when they have.",
  unavailable: "Tell the user, and do not retry in a loop.",
  "bad-answer": "Tell the user. Other chats may still be readable.",
  input: TELL_USER,
  "self-check": TELL_USER,
};

export const createUsageError = (text: string): DswebError => new DswebError("usage", createVerbatimMsg(text));

/** Formats `error` for an agent: the problem, and what the agent or the user should do next. */
export function formatToolError(error: unknown, { tools, signIn }: ToolNames): string {
  const explanation = formatEnglish(describeError(error));
  if (!(error instanceof DswebError)) return `Unexpected error in dsweb: ${explanation}\nTell the user.`;
  if (error.kind === "no-such-chat") {
    const next = `Call ${tools.list} for titles and ids, or ${tools.search} to look inside the chats.`;
    return `${formatEnglish(error.problem)}\n${next}`;
  }
  return [explanation, error.kind === "sign-in" && signIn, ADVICE[error.kind]].filter(Boolean).join("\n");
}
