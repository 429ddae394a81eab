import { join } from "node:path";
import { getDefaultArchivePath, isArchive } from "../archive/layout.ts";
import { msg } from "../i18n/msg.ts";
import type { ChatRef } from "../model/chat.ts";
import { DswebError } from "../shared/errors.ts";
import { expandHome, packageRoot, STDIN } from "../shared/paths.ts";
import { formatSiteFlag, getDefaultSite } from "../shared/profile.ts";
import type { Reporter } from "../shared/reporter.ts";
import { LIVE_SITE_IDS } from "../sites/liveSiteList.ts";
import type { ChatSource, SourceOptions } from "./source.ts";

/** The path that the flags select, or undefined for the live site. */
export function getSourcePath({ from, demo, attach }: SourceOptions): string | undefined {
  if ([from !== undefined, demo, attach !== undefined].filter(Boolean).length > 1) {
    throw new DswebError("usage", msg("usage.severalSources"), msg("usage.giveOneSource"));
  }
  return demo ? join(packageRoot, "dist/demo.json") : from && expandHome(from);
}

/** A chat of a site that cannot be read live is read from the archive instead. */
export const isArchiveOnlySite = (site: string): boolean => !LIVE_SITE_IDS.includes(site);

export const getLiveSite = ({ site }: SourceOptions): string => site ?? getDefaultSite();

/** Opens the source that `options` select. A live source starts its browser on first use. */
export async function openSource(options: SourceOptions, reporter: Reporter): Promise<ChatSource> {
  const path = getSourcePath(options);
  if (path === undefined) {
    return (await import("./liveSource.ts")).openLiveSource({ ...options, site: getLiveSite(options) }, reporter);
  }
  if (path !== STDIN && isArchive(path))
    return (await import("./archiveSource.ts")).openArchiveSource(path, options.site);
  return new (await import("./fileSource.ts")).FileSource(path, options.site);
}

/** Control characters, line separators and direction overrides, which would break or reorder a printed line. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/u;

const escapeUtf8Bytes = (text: string): string => Buffer.from(text).toString("hex").replace(/../g, "\\x$&");

/** Quotes `argument` for a shell. Double quotes work in every shell, so others are used only where those would alter it. */
function quoteShellArgument(argument: string): string {
  if (/^[\p{L}\p{N}_./:@=+-]+$/u.test(argument)) return argument;
  if (UNPRINTABLE.test(argument)) return `$'${argument.replace(/[^\p{L}\p{N} _./-]/gu, escapeUtf8Bytes)}'`;
  // PowerShell takes typographic double quotes for plain ones.
  return /["“”„$`!]|\\(?:\\|$)/.test(argument) ? `'${argument.replaceAll("'", "'\\''")}'` : `"${argument}"`;
}

/** The flags that make another `dsweb` command read the chat from the same source, each with a space before it. */
export function formatSourceFlags(options: SourceOptions, chat?: Pick<ChatRef, "site">): string {
  const isLive = getSourcePath(options) === undefined;
  // Without --from, a chat of a site that has no client was selected by its file name in the default archive.
  if (chat && isLive && isArchiveOnlySite(chat.site)) {
    return formatSourceFlags({ from: getDefaultArchivePath(options.profile) });
  }
  const { demo, attach, profile } = options;
  // Standard input cannot be read twice, so whoever runs the command must name a file with the same text.
  const from = options.from === STDIN ? "FILE" : options.from;
  const valued = Object.entries({ from, attach, profile });
  const flags = valued.flatMap(([flag, value]) =>
    value === undefined ? [] : ` --${flag} ${quoteShellArgument(value)}`,
  );
  const siteFlag = isLive ? formatSiteFlag(chat?.site ?? getLiveSite(options)) : "";
  return (demo ? " --demo" : "") + siteFlag + flags.join("");
}
