import { ensureSiteState } from "../../archive/settings.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { getErrorProblem, hasFailureReason } from "../../shared/errors.ts";
import type { ExportContext } from "./exportContext.ts";

/** Records the outcome of an export of all chats. `error` is the one that stopped the export, if any. */
export type RecordOutcome = (error: unknown, isIncomplete: boolean) => void;

/** Omits account names, since `doctor` prints the stored problem and people paste that into bug reports. */
function toStoredProblem(error: unknown): Msg {
  return hasFailureReason(error, "wrong-account") ? msg("archive.otherAccount") : getErrorProblem(error);
}

/** Starts the record of an export in the archive's settings, which `search` and `doctor` show. */
export function startSyncRecord({ archive, context: { source }, period, stats }: ExportContext): RecordOutcome {
  const isLive = source.kind === "live";
  const state = isLive ? ensureSiteState(archive.settings, source.site) : archive.settings.imports;
  const [startedAt, earlierFailure] = [Date.now(), state.failure];

  function saveOutcome(problem?: Msg): void {
    // An export of a period has not checked the other chats, so it keeps `earlierFailure`.
    const isFull = period.since === undefined && period.until === undefined;
    if (problem) state.failure = { at: startedAt, problem };
    else state.failure = isFull ? undefined : earlierFailure;
    if (!problem && isFull) state.syncedAt = startedAt;
    archive.saveSettings();
  }

  // Saved in advance, so that a sync which is killed counts as failed.
  if (isLive) saveOutcome(msg("archive.didNotFinish"));
  return (error, isIncomplete) => {
    if (!isLive && stats.size === 0) return;
    if (error) saveOutcome(toStoredProblem(error));
    else if (stats.failed.length > 0) saveOutcome(msg("archive.chatsNotSaved", stats.failed.length));
    else saveOutcome(isIncomplete ? msg("archive.wasIncomplete") : undefined);
  };
}
