import { msg } from "../i18n/msg.ts";
import type { Chat, Listing } from "../model/chat.ts";
import { DswebError } from "../shared/errors.ts";
import type { ArchiveSource } from "./archiveSource.ts";
import type { FileSource } from "./fileSource.ts";
import type { LiveSource } from "./liveSource.ts";

export type LocalSource = FileSource | ArchiveSource;

export type ChatSource = LiveSource | LocalSource;

/** The methods that every `ChatSource` has. A source may be used again after `close`. */
export interface BaseSource {
  /** Yields a cumulative listing after each page, at least once. A caller may stop early to avoid reading further pages. */
  list(signal?: AbortSignal, deadline?: number): AsyncIterable<Listing>;
  /** Throws a `no-such-chat` error for an unknown id. */
  read(id: string, signal?: AbortSignal): Promise<Chat>;
  close(): Promise<void>;
}

/** The global flags that choose a source. */
export interface SourceOptions {
  /** Which site is read live. With `from`, only this site's chats are read. */
  site?: string;
  attach?: string;
  profile?: string;
  headed?: boolean;
  /** A person is at a terminal, so a window may be opened unasked. */
  interactive?: boolean;
  /** A path, or `-` for standard input. */
  from?: string;
  demo?: boolean;
}

export function createNoSuchChatError(query: string): DswebError {
  return new DswebError("no-such-chat", msg("choose.noMatch", query), msg("choose.listOrSearch"));
}
