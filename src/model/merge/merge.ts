import { groupBy } from "../../shared/collections.ts";
import { findIncompleteReasons } from "../branches.ts";
import { type Chat, getMessageLength, type Message } from "../chat.ts";
import { type ChatSnapshot, NO_MESSAGE_IDS } from "../snapshot.ts";
import { attachFiles } from "../unattachedFiles.ts";
import { appendLaterMessages, isSavedPageOrChatFile } from "./continuation.ts";
import { restoreOmittedParents } from "./omissions.ts";
import { compareByAge, type OrderedSnapshot } from "./order.ts";
import { mergeVersions } from "./versions.ts";

const removeUnattachedFiles = (snapshot: ChatSnapshot): ChatSnapshot => ({
  ...snapshot,
  chat: { ...snapshot.chat, ...snapshot.unattached?.baseTree },
});

function mergeMessages(oldestFirst: ChatSnapshot[]): Message[] {
  const versions = oldestFirst.flatMap((snapshot) => snapshot.chat.messages.map((message) => ({ message, snapshot })));
  const byId = groupBy(versions, ({ message }) => message.id);
  const messages = restoreOmittedParents([...byId.values()].map(mergeVersions), oldestFirst);
  // A later snapshot may add an earlier message. Numeric ids give the order of creation.
  return messages.every(({ id }) => /^\d+$/.test(id)) ? messages.sort((a, b) => Number(a.id) - Number(b.id)) : messages;
}

/**
 * Returns the `currentId` of the newest snapshot that has a usable one. A snapshot is skipped if it lacks messages of a
 * newer one, or if it lacks some messages and its `currentId` is not a leaf in `messages`.
 */
function selectCurrentId(oldestFirst: ChatSnapshot[], messages: Message[]): string | undefined {
  const parents = new Set(messages.map((message) => message.parentId));
  const newerIds = new Set<string>();
  for (const { chat } of oldestFirst.toReversed()) {
    const ids = new Set(chat.messages.map((message) => message.id));
    const hasAllNewer = [...newerIds].every((id) => ids.has(id));
    if (chat.currentId && hasAllNewer && (!parents.has(chat.currentId) || ids.size === messages.length))
      return chat.currentId;
    for (const id of ids) newerIds.add(id);
  }
  return undefined;
}

const getChatTextLength = ({ messages }: Chat): number =>
  messages.reduce((sum, message) => sum + getMessageLength(message), 0);

const compareByCompleteness = (a: ChatSnapshot, b: ChatSnapshot): number =>
  (a.revision ?? 0) - (b.revision ?? 0) ||
  a.chat.messages.length - b.chat.messages.length ||
  b.chat.gaps.length - a.chat.gaps.length ||
  Number(b.isReimported ?? false) - Number(a.isReimported ?? false) ||
  getChatTextLength(a.chat) - getChatTextLength(b.chat) ||
  a.chat.updatedAt - b.chat.updatedAt;

/** Merges the snapshots that have message ids. If none has, returns the most complete snapshot's chat. */
function mergeBase(snapshots: OrderedSnapshot[]): Chat {
  const mergeable = snapshots.filter((snapshot) => snapshot.fidelity !== NO_MESSAGE_IDS);
  if (mergeable[0] && mergeable.length === 1) return mergeable[0].chat;
  const oldestFirst = mergeable.map(removeUnattachedFiles).sort(compareByAge);
  const newest = oldestFirst.at(-1);
  if (!newest) return snapshots.reduce((a, b) => (compareByCompleteness(a, b) < 0 ? b : a)).chat;

  const files = oldestFirst.flatMap(({ unattached }) => unattached?.files ?? []);
  const messages = mergeMessages(oldestFirst);
  const tree = attachFiles({ messages, currentId: selectCurrentId(oldestFirst, messages) }, files);
  const highestFidelity = oldestFirst.reduce((a, b) => (b.fidelity >= a.fidelity ? b : a));
  const pinned = newest.chat.pinned || highestFidelity.chat.pinned;
  return { ...newest.chat, ...tree, pinned, gaps: findIncompleteReasons(tree) };
}

/**
 * Merges `snapshots`, in any order, into one chat: the best version of every message, followed by later messages that
 * only a saved page or a reimported Markdown file has.
 */
export function mergeSnapshots(snapshots: [OrderedSnapshot, ...OrderedSnapshot[]]): Chat {
  const base = mergeBase(snapshots);
  const continuations = snapshots.filter((snapshot) => isSavedPageOrChatFile(snapshot) && snapshot.chat !== base);
  // Oldest first, since a partial page may overlap only the page that was saved before it.
  return continuations.sort(compareByAge).reduce((chat, snapshot) => appendLaterMessages(chat, snapshot.chat), base);
}
