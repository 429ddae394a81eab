import { prepareLiveRead } from "../../archive/prepare.ts";
import { getFreshness, isOlderThan } from "../../archive/store/freshness.ts";
import { msg } from "../../i18n/msg.ts";
import { type ChatSummary, SHARE_PREFIX } from "../../model/chat.ts";
import { hasFailureReason } from "../../shared/errors.ts";
import { isRequestScopedError } from "../../sites/client/siteErrors.ts";
import type { LiveSource } from "../../sources/liveSource.ts";
import { addSnapshot, formatChatProblem } from "./addSnapshot.ts";
import type { ExportContext } from "./exportContext.ts";
import { checkAccount, readSyncList } from "./syncList.ts";
import { planSync } from "./syncPlan.ts";

/**
 * After this many consecutive failures the queue is reversed, so that a sequence of broken chats does not block the
 * others. After twice as many, the site is assumed to be failing and the sync stops.
 */
const MAX_CONSECUTIVE_FAILURES = 15;
/** After this many consecutive lossy reads, the remaining improvements are deferred to a later sync. */
const MAX_LOSSY_IMPROVEMENTS = 2;

/** A chat to read, with its row in the site's list unless the user named it. */
interface QueuedChat {
  id: string;
  row?: ChatSummary;
  /** The stored snapshot is up to date, but may lack details that a live read has. */
  isImprovement?: boolean;
}

/** Reads and stores one chat. Returns whether the site's snapshot was lossy. */
async function syncChat(run: ExportContext, source: LiveSource, { id, row }: QueuedChat): Promise<boolean> {
  const { archive, context } = run;
  const download = await source.download(id, context.signal);
  const { chat, lossy } = download.snapshot;
  const prepared = prepareLiveRead(archive.layout, download);
  await addSnapshot(run, prepared, { bytes: prepared.scrubbed, live: { row } });
  // If `chat.updatedAt` always lags `row.updatedAt`, `getFreshness` stops returning "outdated" after some reads.
  if (row && isOlderThan(chat, row.updatedAt) && getFreshness(archive.store.getEntry(row), row) === "outdated")
    context.reporter.incomplete(formatChatProblem(row.title, msg("archive.staleRead")));
  return lossy;
}

/** Reads the chats of `queue`, and returns those that were left for a later sync. */
async function readChats(run: ExportContext, source: LiveSource, queue: QueuedChat[]): Promise<QueuedChat[]> {
  const { context, ids, stats } = run;
  const deferred: QueuedChat[] = [];
  const total = queue.length;
  let consecutiveFailures = 0;
  let lossyImprovementCount = 0;
  for (let chat = queue.shift(); chat; chat = queue.shift()) {
    if (chat.isImprovement && lossyImprovementCount >= MAX_LOSSY_IMPROVEMENTS) {
      deferred.push(chat);
      continue;
    }
    run.onProgress({ done: total - queue.length - 1, total });
    try {
      const isLossy = await syncChat(run, source, chat);
      if (chat.isImprovement) lossyImprovementCount = isLossy ? lossyImprovementCount + 1 : 0;
      consecutiveFailures = 0;
    } catch (error) {
      if (hasFailureReason(error, "request-limit")) return [...deferred, chat, ...queue];
      if (!isRequestScopedError(error) || ids?.length === 1) throw error;
      stats.fail(chat.id, chat.row ? formatChatProblem(chat.row.title, error.problem) : error.problem);
      if (++consecutiveFailures === MAX_CONSECUTIVE_FAILURES) queue.reverse();
      if (consecutiveFailures < 2 * MAX_CONSECUTIVE_FAILURES || queue.length === 0) continue;
      context.reporter.incomplete(msg("archive.tooManyFailures", consecutiveFailures, queue.length));
      break;
    }
    // The limit starts to apply after the first chat, so that a chat with more pages than the limit can be read.
    if (!ids) source.limitRequests();
  }
  return deferred;
}

/** Reads what is new or changed on the site, and saves each chat as it arrives. */
export async function syncLive(run: ExportContext, source: LiveSource): Promise<void> {
  const { archive, context, ids, stats } = run;
  // A share is public, and needs no login.
  if (!ids?.every((id) => id.startsWith(SHARE_PREFIX))) await checkAccount(run, source);
  const namedChats = ids?.map((id) => ({ id }));
  if (namedChats) return void (await readChats(run, source, namedChats));

  const rows = await readSyncList(run, source.site);
  const plan = planSync(archive.store, rows, source.improvementLimit);
  const confirmRow = (row: ChatSummary): void => {
    stats.count(row, false);
    archive.store.markUnchanged(row);
  };
  plan.unchanged.forEach(confirmRow);
  const queue = [
    ...plan.toRead.map((row) => ({ id: row.id, row })),
    ...plan.toImprove.map((row) => ({ id: row.id, row, isImprovement: true })),
  ];
  const unreadCounts = { outdated: 0, improvable: plan.postponed, current: 0 };
  for (const row of (await readChats(run, source, queue)).flatMap((chat) => chat.row ?? [])) {
    const freshness = getFreshness(archive.store.getEntry(row), row);
    unreadCounts[freshness]++;
    if (freshness !== "outdated") confirmRow(row);
  }
  if (unreadCounts.outdated > 0) {
    context.reporter.incomplete(msg("archive.syncLimit", source.syncLimit ?? 0, unreadCounts.outdated));
    context.reporter.info(msg("archive.useOfficialExport"));
  }
  if (unreadCounts.improvable > 0) context.reporter.info(msg("archive.postponed", unreadCounts.improvable));
}
