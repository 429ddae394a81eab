import { en } from "./en.ts";
import { formatMessage, type Msg } from "./msg.ts";

/**
 * Formats `message` in English, for packs, Markdown files, JSON and agents, whose output must not depend on the locale.
 */
export const formatEnglish = (message: Msg): string => formatMessage(en, message);
