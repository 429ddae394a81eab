import { msg } from "../i18n/msg.ts";
import { DswebError } from "./errors.ts";

export const DEFAULT_PROFILE = "default";
/** The site that needs no `--site`. Its profile directory has no `.SITE` suffix. */
export const DEFAULT_SITE = "deepseek";

/** Returns `profileFlag`, `DSWEB_PROFILE` or the default. The name is validated, since it becomes part of a path. */
export function resolveProfileName(profileFlag: string | undefined): string {
  const name = profileFlag ?? (process.env.DSWEB_PROFILE || DEFAULT_PROFILE);
  if (/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,39}$/u.test(name)) return name;
  throw new DswebError("usage", msg("usage.badProfile", name), msg("usage.profileForm"));
}

/** Returns the site that a command without `--site` reads live. `DSWEB_SITE` never filters a file or an archive. */
export const getDefaultSite = (): string => process.env.DSWEB_SITE?.toLowerCase() || DEFAULT_SITE;

/** Returns ` --site SITE` for a suggested command, or "" if it reads `site` both with and without `DSWEB_SITE`. */
export const formatSiteFlag = (site: string): string =>
  site === DEFAULT_SITE && getDefaultSite() === DEFAULT_SITE ? "" : ` --site ${site}`;
