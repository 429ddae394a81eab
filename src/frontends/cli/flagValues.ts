import { msg } from "../../i18n/msg.ts";
import { type Period, parsePeriod } from "../../model/period.ts";
import { DswebError } from "../../shared/errors.ts";
import { getLiveSite } from "../../sources/openSource.ts";
import type { SourceOptions } from "../../sources/source.ts";
import type { Flags, IntegerFlag } from "./commandTable.ts";

/** Returns the first of `names` that was given on the command line. */
export const findGivenFlag = (flags: Flags, ...names: (keyof Flags)[]): string | undefined =>
  names.find((name) => flags[name] !== undefined);

export function parseIntegerFlag(flags: Flags, name: IntegerFlag, minimum: number): number | undefined {
  const value = flags[name];
  if (value === undefined) return undefined;
  if (/^\d{1,9}$/.test(value) && Number(value) >= minimum) return Number(value);
  throw new DswebError("usage", msg("usage.notANumber", name, minimum, value));
}

export const parsePeriodFlags = ({ since, until }: Flags): Period => parsePeriod({ since, until }, "--");

export function getSourceOptions({ site, from, demo, attach, profile, headed }: Flags): SourceOptions {
  const interactive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  return { site: site?.toLowerCase(), from, demo, attach, profile, headed, interactive };
}

/** Returns the profile and site for `command`, `login` or `logout`. Throws if `flags` name another source of chats. */
export function getProfileOptions(flags: Flags, command: string): { profile?: string; site: string } {
  const conflictingFlag = findGivenFlag(flags, "from", "demo", "attach");
  if (conflictingFlag)
    throw new DswebError("usage", msg("usage.needsNoLogin", conflictingFlag, command), msg("usage.giveItToReader"));
  return { profile: flags.profile, site: getLiveSite(getSourceOptions(flags)) };
}
