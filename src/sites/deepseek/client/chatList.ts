import { msg } from "../../../i18n/msg.ts";
import type { Listing } from "../../../model/chat.ts";
import type { DswebError } from "../../../shared/errors.ts";
import { asNumber, asObject, type JsonObject } from "../../../shared/json.ts";
import { ListingBuilder } from "../../client/listingBuilder.ts";
import { isRequestScopedError, type SiteErrors } from "../../client/siteErrors.ts";
import { parseDeepSeekSummary } from "../chats.ts";

/**
 * All third-party reports confirm 50 rows per page, and most confirm 100. `large` is used only to pass rows of equal
 * time.
 */
const PAGE_SIZE = { usual: 50, large: 100 };
const MILLISECOND = 0.001;

/** The server sorts by this pair, descending. `time` is in seconds, and must be sent back unrounded. */
interface Cursor {
  pinned: boolean;
  time: number;
}

interface CursorPage {
  /** The last row was already known, with the same `updatedAt`. */
  endsInKnownRow: boolean;
  cursors: Cursor[];
  newChatCount: number;
  hasMore: boolean;
}

type Query = Record<string, string>;
type GetPage = (query: Query) => Promise<JsonObject>;

/** The web app's own first request. A cursor without a time filters nothing. */
const FIRST_PAGE_QUERY = { "lte_cursor.pinned": "false" };

const isSameCursor = (a: Cursor, b: Cursor): boolean => a.pinned === b.pinned && a.time === b.time;

const toCursorQuery = (side: "lte" | "gte", { pinned, time }: Cursor): Query => ({
  [`${side}_cursor.pinned`]: String(pinned),
  [`${side}_cursor.updated_at`]: String(time),
});

/** Reads the chat list from the newest chat, and yields one listing per page. */
export class ChatListPaginator extends ListingBuilder {
  /** Seconds added to the cursor's time, once the server is seen to exclude rows with exactly that time. */
  #overlap = 0;

  constructor(
    private readonly getPage: GetPage,
    errors: SiteErrors,
  ) {
    super(errors);
  }

  async *iterateListings(): AsyncGenerator<Listing> {
    const first = await this.#readPage(FIRST_PAGE_QUERY);
    for (let page: CursorPage | undefined = first; page; ) {
      const last = page.cursors.at(-1);
      const completeAfter = !last || (last.pinned && page.hasMore) ? Infinity : Math.round(last.time * 1000);
      const verify = async (): Promise<Listing> => {
        await this.#rereadStart();
        return this.getListing(completeAfter);
      };
      yield { ...this.getListing(completeAfter), verify: page === first ? undefined : verify };
      page = page.hasMore ? await this.#tryReadNextPage(last) : undefined;
    }
    if (first.hasMore) await this.#rereadStart();
    if (this.incompleteReasons.size === 0 && (first.hasMore || !first.cursors.some(({ pinned }) => pinned)))
      await this.#readPinned();
    yield this.getListing(-Infinity);
  }

  async #readPage(query: Query, count = PAGE_SIZE.usual): Promise<CursorPage> {
    const { chat_sessions: list, has_more: hasMore } = await this.getPage({ count: String(count), ...query });
    if (!Array.isArray(list)) throw this.errors.create("missing-field", "chat_sessions");
    const rows = this.filterValidRows(
      list.map(asObject).map((row) => (row.id && asNumber(row.updated_at) !== undefined ? row : undefined)),
    );
    const previousCount = this.chatsById.size;
    const chats = rows.map(parseDeepSeekSummary);
    const last = chats.at(-1);
    const endsInKnownRow = last !== undefined && this.chatsById.get(last.id)?.updatedAt === last.updatedAt;
    this.addChats(chats);
    return {
      endsInKnownRow,
      cursors: rows.map((row) => ({ pinned: row.pinned === true, time: Number(row.updated_at) })),
      newChatCount: this.chatsById.size - previousCount,
      // If `has_more` is absent, only a page without new chats ends the list.
      hasMore: typeof hasMore === "boolean" ? hasMore : this.chatsById.size > previousCount,
    };
  }

  #readPageFrom(cursor: Cursor, shift: number, count?: number): Promise<CursorPage> {
    return this.#readPage(toCursorQuery("lte", { ...cursor, time: cursor.time + shift }), count);
  }

  /** Returns the page after `cursor`. If it fails or makes no progress, records an incomplete reason instead. */
  async #tryReadNextPage(cursor: Cursor | undefined): Promise<CursorPage | undefined> {
    let failure: DswebError | undefined;
    try {
      const page = cursor && (await this.#readNextPage(cursor));
      // A page repeats at least the cursor's row, so an empty page does not prove the end of the list.
      if (page && (page.newChatCount > 0 || (!page.hasMore && page.cursors.length > 0))) return page;
    } catch (error) {
      if (!isRequestScopedError(error)) throw error;
      failure = error;
    }
    const cause = failure?.problem ?? msg("live.listRepeats", this.errors.siteName);
    this.addIncompleteReason(msg("live.listStopped", this.chatsById.size, cause), failure);
    return undefined;
  }

  async #readNextPage(cursor: Cursor): Promise<CursorPage> {
    const isTied = (row: Cursor): boolean => isSameCursor(row, cursor);
    const isStuck = (page: CursorPage): boolean =>
      page.hasMore && page.cursors.length > 0 && page.cursors.every(isTied);
    let page = await this.#readPageFrom(cursor, this.#overlap);
    if (!this.#overlap && !page.cursors.some(isTied)) {
      this.#overlap = MILLISECOND;
      const overlapping = await this.#readPageFrom(cursor, this.#overlap);
      page = { ...overlapping, newChatCount: overlapping.newChatCount + page.newChatCount };
    }
    if (!isStuck(page)) return page;

    // All rows of the page have the same time, so the cursor cannot advance.
    const large = await this.#readPageFrom(cursor, this.#overlap, PAGE_SIZE.large).catch((error: unknown) => {
      if (isRequestScopedError(error)) return undefined;
      throw error;
    });
    if (large?.cursors.length && !isStuck(large)) return large;
    this.addIncompleteReason(msg("live.listTied"));
    return this.#readPageFrom(cursor, -MILLISECOND / 2);
  }

  /** A chat that is updated or pinned during the paging moves before the cursor, to the start of the list. */
  async #rereadStart(): Promise<void> {
    if (this.incompleteReasons.size > 0) return;
    try {
      let previous: Cursor | undefined;
      let page = await this.#readPage(FIRST_PAGE_QUERY);
      for (let last = page.cursors.at(-1); page.hasMore && last?.pinned; last = page.cursors.at(-1)) {
        if (previous && last.time >= previous.time) return this.addIncompleteReason(msg("live.listChanged"));
        previous = last;
        page = await this.#readPageFrom(last, this.#overlap);
      }
      if (page.hasMore && !page.endsInKnownRow) this.addIncompleteReason(msg("live.listChanged"));
    } catch (error) {
      if (!isRequestScopedError(error)) throw error;
      this.addIncompleteReason(msg("live.listPartFailed", error.problem), error);
    }
  }

  /** Only one third-party report confirms that pinned chats sort first. If they do not, the main pass has skipped them. */
  async #readPinned(): Promise<void> {
    try {
      for (let from = 0; ; ) {
        const { cursors, hasMore } = await this.#readPage(toCursorQuery("gte", { pinned: true, time: from }));
        const last = cursors.at(-1);
        if (!hasMore || !last?.pinned || last.time <= from) return;
        from = last.time;
      }
    } catch (error) {
      if (!isRequestScopedError(error)) throw error;
      const hasPinned = [...this.chatsById.values()].some((chat) => chat.pinned);
      if (!hasPinned) this.addIncompleteReason(msg("live.listLacksPinned", error.problem), error);
    }
  }
}
