// Readers for the fields that most sites' formats have in common.
import type { Message, Part } from "../model/chat.ts";
import { asArray, asNonEmptyString, asTime, type JsonObject } from "../shared/json.ts";

/** Returns the first of `values` that is a non-empty string. */
export const findString = (...values: unknown[]): string | undefined => asNonEmptyString(values.find(asNonEmptyString));

/** Returns the non-empty strings in `value`, if it is an array. */
export const asStrings = (value: unknown): string[] => asArray(value).flatMap((item) => asNonEmptyString(item) ?? []);

/** Returns a message's `role` in lower case. Converters and hand-written files also have `User` or `USER:`. */
export const getNormalizedRole = ({ role }: JsonObject): string =>
  (asNonEmptyString(role) ?? "").normalize("NFKC").toLowerCase().trim().replace(/[.:]$/, "");

/** Parses a chat's update time from `value`. Falls back to the time of its last message, then to `createdAt`. */
export const parseUpdateTime = (value: unknown, messages: Message[], createdAt: number | undefined): number =>
  asTime(value) ?? messages.at(-1)?.createdAt ?? createdAt ?? 0;

/** Whether a reply has any part besides reasoning and searches. */
export const hasAnswerPart = (parts: Part[]): boolean =>
  parts.some(({ type }) => type !== "thinking" && type !== "search");
