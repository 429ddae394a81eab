import { getDefaultArchivePath, isArchive } from "../../archive/layout.ts";
import { type Msg, msg } from "../../i18n/msg.ts";
import type { Chat } from "../../model/chat.ts";
import type { logIn } from "../../operations/login.ts";
import { type ChatReader, readFromSource } from "../../operations/readChat.ts";
import { Queue } from "../../shared/async.ts";
import { DswebError } from "../../shared/errors.ts";
import { STDIN } from "../../shared/paths.ts";
import type { Reporter } from "../../shared/reporter.ts";
import type { OperationContext } from "../../sources/chooseChat.ts";
import { getLiveSite, getSourcePath, isArchiveOnlySite } from "../../sources/openSource.ts";
import type { SourceOptions } from "../../sources/source.ts";
import { SourceSet } from "../../sources/sourceSet.ts";
import { ARCHIVE_SITE } from "./toolSpecs.ts";

const PACKED_CHAT_TTL_MS = 30_000;
/** MCP clients end a call after 60 seconds by default. The rest of that time is for reading a chat. */
const LIST_TIMEOUT_MS = 40_000;

/** One request to a long-running frontend. As a `Reporter`, it collects the messages for the response. */
export class AgentCall implements Reporter {
  readonly infoMessages: Msg[] = [];
  readonly incompleteReasons: Msg[] = [];
  readonly deadline = Date.now() + LIST_TIMEOUT_MS;

  constructor(
    readonly signal: AbortSignal,
    readonly debug: Reporter["debug"],
  ) {}

  readonly info = (text: Msg): void => void this.infoMessages.push(text);
  readonly incomplete = (reason: Msg): void => void this.incompleteReasons.push(reason);
}

/** Runs the calls of a long-running frontend one at a time, and reuses one browser for each site. */
export class AgentSession {
  readonly #queue = new Queue();
  readonly #closing = new AbortController();
  readonly #sources: SourceSet;
  #currentCall: AgentCall | undefined;
  #wait: { reason: Msg; until: number } | undefined;
  #cache: { chats: Chat[]; expiresAt: number } = { chats: [], expiresAt: 0 };

  constructor(
    readonly options: SourceOptions,
    /** Receives the messages that belong to no response, such as a wait for the profile's lock. */
    private readonly log: Pick<Reporter, "info" | "debug">,
  ) {
    if (options.from === STDIN) throw new DswebError("usage", msg("mcp.notFromStdin"));
    this.#sources = new SourceSet(options, {
      info: log.info,
      debug: log.debug,
      incomplete: (reason) => this.#currentCall?.incomplete(reason),
      caveat: (text) => this.#currentCall?.info(text),
      onWait: (reason, until) => {
        this.#wait = { reason, until };
      },
    });
  }

  get isLive(): boolean {
    return this.#sources.isLive;
  }

  /** The reason and end time of the current call's pause, if it is paused. */
  get currentWait(): { reason: Msg; until: number } | undefined {
    return this.#wait && this.#wait.until > Date.now() ? this.#wait : undefined;
  }

  /** Creates a call that aborts when `signal` does or the session closes. */
  createCall(signal?: AbortSignal): AgentCall {
    return new AgentCall(AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]), this.log.debug);
  }

  /** The session's options for a tool's `site` argument, which may be `ARCHIVE_SITE`. */
  getSourceOptions(site: string | undefined): SourceOptions {
    if (site !== ARCHIVE_SITE) return { ...this.options, site: site ?? this.options.site };
    if (!this.isLive) return this.options;
    const from = getDefaultArchivePath(this.options.profile);
    if (!isArchive(from)) throw new DswebError("input", msg("mcp.noArchive", from), msg("search.noArchiveFix"));
    return { from };
  }

  /** Returns ` site="…"` if a later call needs it to read a chat of `chatSite`, and otherwise "". */
  formatSiteArgument(chatSite: string, requestedSite?: string): string {
    const site = requestedSite === ARCHIVE_SITE || isArchiveOnlySite(chatSite) ? ARCHIVE_SITE : chatSite;
    return this.isLive && site !== getLiveSite(this.options) ? ` site="${site}"` : "";
  }

  read<T>(call: AgentCall, site: string | undefined, operation: (context: OperationContext) => Promise<T>): Promise<T> {
    return this.#queue.run(async () => {
      this.#currentCall = call;
      const options = this.getSourceOptions(site);
      const isLive = getSourcePath(options) === undefined;
      // A file or an archive is reopened for each call, so that changes to it are visible.
      const sources = isLive ? this.#sources : new SourceSet(options, call);
      try {
        const source = await sources.open(options.site);
        return await operation({ source, sources, reporter: call, signal: call.signal, deadline: call.deadline });
      } finally {
        this.#wait = undefined;
        if (!isLive) await sources.close();
      }
    }, call.signal);
  }

  cachePackedChats(chats: Chat[]): void {
    if (this.isLive) this.#cache = { chats, expiresAt: Date.now() + PACKED_CHAT_TTL_MS };
  }

  /** Reuses a recently packed chat, which saves a request and keeps the round numbers that its pack shows. */
  readonly readCachedChat: ChatReader = async (choice, signal) => {
    const { id, source } = choice;
    const isCacheUsable = source.kind === "live" && Date.now() < this.#cache.expiresAt;
    const cached = isCacheUsable && this.#cache.chats.find((chat) => chat.id === id && chat.site === source.site);
    return cached || readFromSource(choice, signal);
  };

  /** Opens the sign-in window. Other calls are queued meanwhile, since the window locks the profile. */
  logIn(call: AgentCall, overrides: Partial<Parameters<typeof logIn>[0]> = {}): Promise<void> {
    return this.#queue.run(async () => {
      await this.#sources.close();
      const options = { profile: this.options.profile, site: getLiveSite(this.options), ...overrides };
      await (await import("../../operations/login.ts")).logIn(options, call, call.signal);
    }, call.signal);
  }

  async close(): Promise<void> {
    this.#closing.abort(new DswebError("interrupted", msg("mcp.shuttingDown")));
    await this.#queue.waitUntilIdle();
    await this.#sources.close();
  }
}
