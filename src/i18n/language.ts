import { formatMessage, type MessageTable, type Msg } from "./msg.ts";

export type Language = "en" | "zh";

/** Returns the language of `DSWEB_LANG`, or else of the system's locale. */
export function getUserLanguage(env = process.env): Language {
  // Windows sets none of these variables. PluralRules is the Intl class that resolves the system's locale fastest.
  const locale =
    env.DSWEB_LANG || env.LC_ALL || env.LC_MESSAGES || env.LANG || new Intl.PluralRules().resolvedOptions().locale;
  return /^zh/i.test(locale) ? "zh" : "en";
}

/** Imports only the table of `language`, to keep start-up fast. */
export async function loadMessageTable(language: Language): Promise<MessageTable> {
  return language === "zh" ? (await import("./zh.ts")).zh : (await import("./en.ts")).en;
}

let userTable: MessageTable;

/** Must be called once before `formatLocalized`. */
export async function loadUserLanguage(): Promise<void> {
  userTable = await loadMessageTable(getUserLanguage());
}

export const formatLocalized = (message: Msg): string => formatMessage(userTable, message);
