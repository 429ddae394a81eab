import type { Chat } from "../model/chat.ts";
import { formatLocalIso } from "../shared/time.ts";

/** The front matter properties that dsweb writes, in order. Any other property belongs to the user. */
export const MANAGED_PROPERTIES = [
  "id",
  "dsweb_stamp",
  "title",
  "site",
  "url",
  "created",
  "updated",
  "pinned",
  "incomplete",
] as const;

export type ManagedProperties = Partial<Record<(typeof MANAGED_PROPERTIES)[number], unknown>>;

/** These have untrusted values. Quoting keeps YAML from reading one as a number, a date or another property. */
const QUOTED_PROPERTIES = new Set(["id", "dsweb_stamp", "title", "url"]);

/** A JSON string is valid YAML once the characters that only YAML forbids are escaped. */
export const toYamlString = (text: string): string =>
  JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export function getManagedProperties(chat: Chat, signature: string): ManagedProperties {
  return {
    id: chat.id,
    dsweb_stamp: signature,
    title: chat.title,
    site: chat.site,
    url: chat.url,
    created: chat.createdAt && formatLocalIso(chat.createdAt),
    updated: chat.updatedAt && formatLocalIso(chat.updatedAt),
    pinned: chat.pinned,
    incomplete: chat.gaps.length > 0,
  };
}

/** Renders the YAML with its two `---` lines. Falsy properties are omitted. */
export function renderFrontMatter(properties: ManagedProperties): string {
  const lines = MANAGED_PROPERTIES.filter((name) => properties[name]).map((name) => {
    const value = String(properties[name]);
    return `${name}: ${QUOTED_PROPERTIES.has(name) ? toYamlString(value) : value}\n`;
  });
  return `---\n${lines.join("")}---\n`;
}
