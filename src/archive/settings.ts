import type { Msg } from "../i18n/msg.ts";
import { asArray, asNonEmptyString, asNumber, asObject, type JsonObject } from "../shared/json.ts";
import type { ArchiveLayout } from "./layout.ts";
import { readStateFile } from "./stateFile.ts";

export const FORMATS = ["md", "html", "json"] as const;
export type Format = (typeof FORMATS)[number];

export const isFormat = (value: unknown): value is Format => FORMATS.includes(value as Format);

/** Options for rendering chat files. */
export interface FileOptions {
  formats: Format[];
  thinking: boolean;
  branches: boolean;
}

/** The options that one run's flags set. An undefined option keeps its saved value. */
export interface OptionChanges {
  format?: Format;
  thinking?: boolean;
  branches?: boolean;
}

/** The outcome of the latest full sync with one site, or of the latest import. */
export interface SyncState {
  /** Start time of the last complete run. */
  syncedAt?: number;
  /** Set if the last run failed. */
  failure?: { at: number; problem: Msg };
}

export interface SiteState extends SyncState {
  /** The account that live reads must come from. `key` is a hash of its id. */
  account?: { key: string; label: string };
  /** Number of chats in the site's last complete listing. */
  listed?: number;
  /** Whether each of the site's lists (such as an organisation's) had chats, by the hash of the list's name. */
  hasChatsByList?: Record<string, boolean>;
}

/** State that cannot be rebuilt from the snapshots. It is stored apart from the manifest, so it survives its loss. */
export interface Settings extends FileOptions {
  /** Overrides for the chats that were exported by name, by chat key. */
  chatOptions: Record<string, Partial<FileOptions>>;
  /** `thinking` is false only by inference: no option was saved, and a chat file has no reasoning. */
  isThinkingUnknown?: true;
  sites: Record<string, SiteState>;
  imports: SyncState;
}

const mapValues = <T>(object: unknown, transform: (value: unknown) => T): Record<string, T> =>
  Object.fromEntries(Object.entries(asObject(object)).map(([name, value]) => [name, transform(value)]));

function parsePartialOptions(value: unknown): Partial<FileOptions> {
  const { formats, thinking, branches } = asObject(value);
  return {
    formats: formats ? asArray(formats).filter(isFormat) : undefined,
    thinking: typeof thinking === "boolean" ? thinking : undefined,
    branches: typeof branches === "boolean" ? branches : undefined,
  };
}

function parseSiteState(value: unknown): SiteState {
  const { account, syncedAt, failure, listed, hasChatsByList } = asObject(value);
  const { key, label } = asObject(account);
  const { at: failedAt, problem } = asObject(failure);
  const isFailure = typeof failedAt === "number" && Array.isArray(asObject(problem).values);
  return {
    account: typeof key === "string" ? { key, label: asNonEmptyString(label) ?? "" } : undefined,
    syncedAt: asNumber(syncedAt),
    failure: isFailure ? { at: failedAt, problem: problem as Msg } : undefined,
    listed: asNumber(listed),
    hasChatsByList: hasChatsByList ? mapValues(hasChatsByList, Boolean) : undefined,
  };
}

/** Parses the fields that `settings.json` shares with the options file. */
export function parseFileOptions(saved: JsonObject): FileOptions & Pick<Settings, "chatOptions"> {
  const { formats = [], thinking = true, branches = false } = parsePartialOptions(saved);
  return { formats, thinking, branches, chatOptions: mapValues(saved.chatOptions, parsePartialOptions) };
}

export function readSettings(layout: ArchiveLayout): Settings {
  const saved = readStateFile(layout, "settings");
  return {
    ...parseFileOptions(saved),
    isThinkingUnknown: saved.isThinkingUnknown === true || undefined,
    sites: mapValues(saved.sites, parseSiteState),
    imports: parseSiteState(saved.imports),
  };
}

/** Returns the mutable state of `site`, creating it if needed. */
export function ensureSiteState({ sites }: Settings, site: string): SiteState {
  sites[site] ??= {};
  return sites[site];
}

/** Returns the union of `lists`, in the order of `FORMATS`. */
export const mergeFormats = (...lists: (Format | undefined)[][]): Format[] =>
  FORMATS.filter((format) => lists.some((list) => list.includes(format)));

/**
 * Applies `changes` to the whole archive and clears the matching per-chat overrides. `changes.format` is added to the
 * formats, or replaces them if `dropsOtherFormats` is true.
 */
export function changeOptions(settings: Settings, changes: OptionChanges, dropsOtherFormats: boolean): void {
  settings.formats = mergeFormats(dropsOtherFormats ? [] : settings.formats, [changes.format]);
  settings.thinking = changes.thinking ?? settings.thinking;
  if (changes.thinking !== undefined) settings.isThinkingUnknown = undefined;
  settings.branches = changes.branches ?? settings.branches;
  for (const overrides of Object.values(settings.chatOptions)) {
    if (dropsOtherFormats) overrides.formats = undefined;
    if (changes.thinking !== undefined) overrides.thinking = undefined;
    if (changes.branches !== undefined) overrides.branches = undefined;
  }
}

/** Saves `changes` as overrides for the chat with `key`. */
export function changeChatOptions(settings: Settings, key: string, changes: OptionChanges): void {
  if (Object.values(changes).every((change) => change === undefined)) return;
  const overrides = settings.chatOptions[key] ?? {};
  settings.chatOptions[key] = {
    formats: mergeFormats(overrides.formats ?? [], [changes.format]),
    thinking: changes.thinking ?? overrides.thinking,
    branches: changes.branches ?? overrides.branches,
  };
}

export function getChatOptions(settings: Settings, key: string): FileOptions {
  const { formats = [], thinking = settings.thinking, branches = settings.branches } = settings.chatOptions[key] ?? {};
  return { formats: mergeFormats(settings.formats, formats), thinking, branches };
}
