import { type Msg, msg } from "../i18n/msg.ts";
import { LIMITS } from "../import/limits.ts";
import {
  type ChatRecord,
  createFileError,
  formatSkippedChat,
  type ParsedRecord,
  type ParseFailure,
  parseRecord,
} from "../import/records.ts";
import { yieldToEventLoop } from "../shared/async.ts";
import { DswebError } from "../shared/errors.ts";

/** Yields the records of a source, and appends the errors that concern whole files to `problems`. */
export type ReadRecords = (problems: DswebError[]) => AsyncIterable<ChatRecord> | Iterable<ChatRecord>;

/** The error for a source at `path` whose chats are all from `otherSites`, and none from `site`. */
export function createNoChatsOfSiteError(path: string, site: string, otherSites: Iterable<string>): DswebError {
  const problem = msg("files.noChatsOfSite", path, site, [...new Set(otherSites)].sort().join(", "));
  return new DswebError("input", problem, msg("files.leaveOutSite"));
}

/** One pass over the chats on disk, and the errors that occurred in it. */
export class RecordStream {
  /** The errors that concern whole files. */
  readonly problems: DswebError[] = [];
  /** Single chats that could not be parsed. A caller that parses the records itself appends to this. */
  readonly failures: ParseFailure[] = [];
  readonly #otherSites = new Set<string>();

  /** With a `site`, a caller that parses the records itself must filter them with `matchSite`. */
  constructor(
    private readonly path: string,
    private readonly read: ReadRecords,
    readonly site?: string,
  ) {}

  /** The error to throw if the stream gave no chat. */
  get emptyError(): DswebError {
    const [[problem], [failure]] = [this.problems, this.failures];
    if (problem) return problem;
    if (this.site && this.#otherSites.size > 0) return createNoChatsOfSiteError(this.path, this.site, this.#otherSites);
    if (failure) return createFileError(failure.origin, failure.problem, failure.fix);
    return new DswebError("input", msg("files.noChats", this.path), msg("files.whatFromTakes"));
  }

  /** The messages of all `problems` and `failures`. */
  get gaps(): Msg[] {
    return [...this.problems.map(({ problem }) => problem), ...this.failures.map(formatSkippedChat)];
  }

  /** Whether a chat of `site` passes the filter. A rejected site is remembered for `emptyError`. */
  matchSite(site: string): boolean {
    const isMatch = site === (this.site ?? site);
    if (!isMatch) this.#otherSites.add(site);
    return isMatch;
  }

  async *readRecords(signal?: AbortSignal): AsyncGenerator<ChatRecord> {
    for await (const record of this.read(this.problems)) {
      await yieldToEventLoop(signal);
      if (this.failures.length + this.problems.length >= LIMITS.unreadableChats) {
        this.problems.unshift(createFileError(this.path, msg("files.tooManyFailures", LIMITS.unreadableChats)));
        return;
      }
      yield record;
    }
  }

  /** The parsed records of `site`. `position` is the index among all records, including the skipped ones. */
  async *parseRecords(signal?: AbortSignal): AsyncGenerator<ParsedRecord & { position: number }> {
    let position = 0;
    for await (const record of this.readRecords(signal)) {
      const parsed = parseRecord(record);
      if ("failure" in parsed) this.failures.push(parsed.failure);
      else if (this.matchSite(parsed.snapshot.chat.site)) yield { ...record, ...parsed, position };
      position++;
    }
  }
}
