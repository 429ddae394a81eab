import type { Archive } from "../../archive/archive.ts";
import type { PreparedChat } from "../../archive/prepare.ts";
import type { IncomingSnapshot } from "../../archive/store/chatStore.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import { countMissingMessages, isSavedPageOrChatFile } from "../../model/merge/continuation.ts";
import type { ChatSnapshot } from "../../model/snapshot.ts";
import { maskTitle } from "../../secrets/mask.ts";
import type { ExportContext } from "./exportContext.ts";

/** Prefixes `problem` with `title`, which is masked because a scheduler may log the line. */
export const formatChatProblem = (title: string, problem: Msg): Msg =>
  msg("archive.aboutChat", maskTitle(title), problem);

/** The saved pages and chat files whose text the merge may omit: `snapshot`, and the stored ones that were shown. */
function listUndatedSnapshots({ store }: Archive, { metadata, snapshot }: PreparedChat): ChatSnapshot[] {
  const entry = store.getEntry(metadata);
  if (!entry) return [];
  const stored = entry.undated ? [...store.loadSnapshots(entry).values()] : [];
  return [...stored, ...(snapshot ? [snapshot] : [])].filter(isSavedPageOrChatFile);
}

/** Adds a snapshot to the archive, counts its chat in `run.stats`, and reports why it is incomplete. */
export async function addSnapshot(
  run: ExportContext,
  prepared: PreparedChat,
  incoming: Omit<IncomingSnapshot, "metadata" | "snapshot">,
): Promise<void> {
  const { archive, stats, context, reportedParts } = run;
  const { metadata, snapshot, prerendered, gaps, unknownParts } = prepared;
  const written = await stats.attempt(metadata.id, async () => {
    const snapshots = listUndatedSnapshots(archive, prepared);
    const isWritten = await archive.add({ ...incoming, metadata, snapshot }, prerendered);
    const entry = snapshots.length > 0 && archive.store.getEntry(metadata);
    const missingCount = entry ? countMissingMessages(archive.store.load(entry), snapshots) : 0;
    if (missingCount > 0)
      context.reporter.incomplete(formatChatProblem(metadata.title, msg("files.messagesNotShown", missingCount)));
    return isWritten;
  });
  if (written === undefined) return;
  stats.count(metadata, written);
  for (const reason of gaps) context.reporter.incomplete(formatChatProblem(metadata.title, reason));
  for (const name of unknownParts) {
    if (!reportedParts.has(name)) context.reporter.info(msg("chat.unknownPart", name));
    reportedParts.add(name);
  }
}
