// A scheduled sync shows its errors to nobody, so `search` and `doctor` report the outcome of the last one.
import { type Msg, msg } from "../i18n/msg.ts";
import { formatLocalMinute } from "../shared/time.ts";
import { findSite } from "../sites/registry.ts";
import type { Settings, SyncState } from "./settings.ts";

/** Describes the last sync with each site, or with `siteFilter` only, and the last import. */
function describeOutcomes({ sites, imports }: Settings, siteFilter?: string): { failures: Msg[]; successes: Msg[] } {
  const syncedSites = Object.entries(sites).filter(([, { syncedAt, failure }]) => syncedAt || failure);
  const failures: Msg[] = [];
  const successes: Msg[] = [];
  for (const [site, { syncedAt, failure }] of syncedSites) {
    if ((siteFilter ?? site) !== site) continue;
    const name = syncedSites.length > 1 ? (findSite(site)?.displayName ?? site) : undefined;
    if (failure) failures.push(describeFailure(failure, name));
    if (!syncedAt) continue;
    const time = formatLocalMinute(syncedAt);
    successes.push(name ? msg("archive.siteSyncedOn", name, time) : msg("archive.syncedOn", time));
  }
  // A later sync supersedes a failed import. An import does not supersede a failed sync.
  const { failure, syncedAt: importedAt } = imports;
  if (failure && syncedSites.every(([, { syncedAt = 0 }]) => syncedAt <= failure.at))
    failures.push(describeFailure(failure));
  if (successes.length === 0)
    successes.push(importedAt ? msg("archive.importedOn", formatLocalMinute(importedAt)) : msg("archive.neverSynced"));
  return { failures, successes };
}

function describeFailure(failure: Required<SyncState>["failure"], siteName?: string): Msg {
  const time = formatLocalMinute(failure.at);
  return siteName
    ? msg("archive.siteSyncFailed", siteName, time, failure.problem)
    : msg("archive.syncFailed", time, failure.problem);
}

/** Describes when the archive was last synced, with `site` or with all sites. It names no chat and no account. */
export function describeSync(settings: Settings, site?: string): Msg {
  const { failures, successes } = describeOutcomes(settings, site);
  return [...failures, ...successes].reduce((lines, line) => msg("common.lines", lines, line));
}

export const hasLastSyncFailed = (settings: Settings, site?: string): boolean =>
  describeOutcomes(settings, site).failures.length > 0;
