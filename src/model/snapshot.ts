import type { MessageTree } from "./branches.ts";
import type { Chat } from "./chat.ts";
import type { UnattachedFile } from "./unattachedFiles.ts";

/** A chat as parsed from one download or one export. The archive merges the snapshots of a chat. */
export interface ChatSnapshot {
  chat: Chat;
  /**
   * Ranks the source format among the site's formats by how much it preserves. If two snapshots have the same message,
   * the one with the higher `fidelity` is used.
   */
  fidelity: number;
  /** The source format omits data that a live read has, such as citations or the current branch. */
  lossy: boolean;
  /** Parsed from a file that dsweb wrote, so any other snapshot of the same length is preferred. */
  isReimported?: boolean;
  /** For a transcript in an archive: it replaces the snapshots with a lower `revision` or none. */
  revision?: number;
  /** Files whose reply was inferred, and the tree without them, so that a merge can attach them again. */
  unattached?: { files: UnattachedFile[]; baseTree: MessageTree };
}

/** The `fidelity` of a snapshot without the site's message ids. It cannot be merged, and any other replaces it. */
export const NO_MESSAGE_IDS = 0;
