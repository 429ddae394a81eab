import { msg } from "../../i18n/msg.ts";
import type { ChatSummary, Listing, SkippedList } from "../../model/chat.ts";
import { hasFailureReason } from "../../shared/errors.ts";
import { ListingBuilder } from "./listingBuilder.ts";
import { containsAllUpdates, hasUnchangedRow } from "./offsetPages.ts";
import { hasHttpStatus, isRequestScopedError, type SiteErrors } from "./siteErrors.ts";

/** The HTTP statuses with which a site rejects an unsupported filter. */
export const UNKNOWN_FILTER_STATUSES = [400, 404, 422];
/** The maximum number of extra passes over a cursor list to get two equal results. */
const MAX_REREAD_COUNT = 2;

interface ListPage<Row> {
  /** An invalid row is undefined. */
  rows: (Row | undefined)[];
  /** The response indicates that more rows follow. */
  hasMore: boolean;
  /** Absent when this page is known to be the last. */
  next?: ReadPage<Row>;
}

export type ReadPage<Row> = () => Promise<ListPage<Row>>;

type ParsedPage<Row> = Omit<ListPage<Row>, "rows"> & { rows: Row[] };

/** One pass over a list that is paged by cursor. */
export interface CursorPass<Row> {
  rows: Row[];
  pageCount: number;
}

/** The paging state of a list that is paged by offset. */
interface OffsetList {
  readFirst: ReadPage<ChatSummary>;
  firstPage: ParsedPage<ChatSummary>;
  latestPage: ParsedPage<ChatSummary>;
  seenIds: Set<string>;
  /** No unread row has a later `updatedAt`. */
  completeAfter: number;
}

/** An old pinned chat may be listed first, so its time is no bound for the rows after it. */
const getLastUnpinnedTime = (rows: ChatSummary[]): number | undefined =>
  rows.findLast((chat) => !chat.pinned)?.updatedAt;

/**
 * Merges the lists that contain one account's chats: one per organisation or project, and the filtered lists. Pages are
 * read only as the caller iterates.
 */
export class MergedLists extends ListingBuilder {
  readonly skippedLists: SkippedList[] = [];
  readonly #populatedLists = new Set<string>();
  readonly #openLists = new Set<OffsetList>();
  readonly #firstPageIds = new Set<string>();
  /** By list: the extra reads that find the chats which moved while that list was paged. */
  readonly #pendingChecks = new Map<unknown, () => Promise<unknown>>();
  #isRateLimited = false;

  /** After `deadline` (epoch milliseconds), `tryRead` sends no more requests. */
  constructor(
    errors: SiteErrors,
    private readonly deadline = Infinity,
  ) {
    super(errors);
  }

  /**
   * Reads the first page of an offset list, and returns its row count. A failure on that page throws, and one on a
   * later page makes the listing incomplete. If the page equals an earlier list's, the site ignored the filter, and the
   * list is not paged.
   */
  async addOffsetList(name: string, readFirst: ReadPage<ChatSummary>): Promise<number> {
    const page = await this.#readPage(readFirst);
    const ids = page.rows.map(({ id }) => id);
    if (ids.length === 0 && page.hasMore) this.#addRepeatedPageReason();
    if (ids.length === 0 || this.#firstPageIds.has(ids.join())) return ids.length;
    this.#firstPageIds.add(ids.join());
    this.addChats(page.rows, name);
    const completeAfter = getLastUnpinnedTime(page.rows) ?? Infinity;
    this.#openLists.add({ readFirst, firstPage: page, latestPage: page, seenIds: new Set(ids), completeAfter });
    return ids.length;
  }

  /** Reads all pages of a cursor list, since its order is unknown. Calls `onPage` for each. Returns undefined on failure. */
  async readCursorList<Row extends { id: string }>(
    readFirst: ReadPage<Row>,
    onPage: (rows: Row[]) => void,
  ): Promise<CursorPass<Row> | undefined> {
    const rowsById = new Map<string, Row>();
    let pageCount = 0;
    for (let read: ReadPage<Row> | undefined = readFirst; read; pageCount++) {
      const page: ParsedPage<Row> | undefined = await this.#tryReadPage(read);
      if (!page) return undefined;
      onPage(page.rows);
      const hasNewRows = page.rows.some(({ id }) => !rowsById.has(id));
      // Without this check, a site that ignores the cursor would cause an endless loop.
      if (!hasNewRows && page.hasMore) return void this.#addRepeatedPageReason();
      for (const row of page.rows) rowsById.set(row.id, row);
      read = page.next;
    }
    return { rows: [...rowsById.values()], pageCount };
  }

  /** An opaque cursor allows no overlap, so a list of several pages is read until two passes agree. */
  async verifyCursorList<Row extends { id: string }>(
    readFirst: ReadPage<Row>,
    onPage: (rows: Row[]) => void,
    firstPass: CursorPass<Row> | undefined,
  ): Promise<CursorPass<Row> | undefined> {
    let pass = firstPass;
    for (let rereadCount = 0; pass && pass.pageCount > 1; rereadCount++) {
      if (rereadCount === MAX_REREAD_COUNT) return void this.addIncompleteReason(msg("live.listChanged"));
      const previousRows = JSON.stringify(pass.rows);
      pass = await this.readCursorList(readFirst, onPage);
      if (JSON.stringify(pass?.rows) === previousRows) break;
    }
    return pass;
  }

  /** `check` runs before the last listing, or when the caller asks for `verify`. It replaces any with the same `key`. */
  deferCheck(key: unknown, check: () => Promise<unknown>): void {
    this.#pendingChecks.set(key, check);
  }

  /** A `listName` of the form `PARENT/PART` also marks the list `PARENT` as populated. */
  override addChats(chats: ChatSummary[], listName?: string): void {
    if (listName && chats.length > 0) this.#populatedLists.add(listName).add(listName.replace(/\/.*/, ""));
    super.addChats(chats);
  }

  /** Runs `read`. If it fails, or after a rate limit or the deadline, returns undefined and the listing is incomplete. */
  async tryRead<Result>(read: () => Promise<Result>): Promise<Result | undefined> {
    if (this.#isRateLimited) return undefined;
    if (Date.now() > this.deadline) return void this.addIncompleteReason(msg("live.listTimedOut"));
    return read().catch((error: unknown) => void this.recordFailure(error));
  }

  /** Records the list `name` as skipped if `error` has one of `statuses`. Throws any other `error`. */
  skipUnknownFilter(name: string, error: unknown, statuses = UNKNOWN_FILTER_STATUSES): undefined {
    if (!hasHttpStatus(error, statuses)) throw error;
    this.skippedLists.push({ name, reason: msg("live.listPartFailed", error.problem), isOptional: true });
  }

  /** Records a request-scoped error or a rate limit as an incomplete reason. Throws any other `error`. */
  recordFailure(error: unknown): void {
    if (hasFailureReason(error, "rate-limited")) this.#isRateLimited = true;
    else if (!isRequestScopedError(error)) throw error;
    this.addIncompleteReason(msg("live.listPartFailed", error.problem), error);
  }

  /** `onEnd` runs when every list has been read to its end, and may add further lists. */
  async *iterateListings(onEnd?: () => Promise<void>): AsyncGenerator<Listing> {
    yield* this.#paginateOpenLists();
    await onEnd?.();
    yield* this.#paginateOpenLists();
    yield await this.#verifyListing(-Infinity);
  }

  async *#paginateOpenLists(): AsyncGenerator<Listing> {
    for (;;) {
      const [nextList] = [...this.#openLists].sort((a, b) => b.completeAfter - a.completeAfter || 0);
      if (!nextList) return;
      const { completeAfter } = nextList;
      yield { ...this.getListing(completeAfter), verify: () => this.#verifyListing(completeAfter) };
      if (!(await this.#advanceList(nextList))) this.#openLists.delete(nextList);
    }
  }

  protected override getListing(completeAfter: number): Listing {
    const { skippedLists } = this;
    return { ...super.getListing(completeAfter), skippedLists, populatedLists: [...this.#populatedLists] };
  }

  async #verifyListing(completeAfter: number): Promise<Listing> {
    for (const check of this.#pendingChecks.values()) await check();
    this.#pendingChecks.clear();
    return this.getListing(completeAfter);
  }

  /** Reads the next page of `list`. Returns whether the list may have more. */
  async #advanceList(list: OffsetList): Promise<boolean> {
    const { next, rows: previousRows } = list.latestPage;
    const page = next && (await this.#tryReadPage(next));
    if (!page) return false;
    this.addChats(page.rows);
    const newRows = page.rows.filter(({ id }) => !list.seenIds.has(id));
    // An unchanged row on both pages proves that no row was skipped between them.
    if (!page.rows.some((chat) => hasUnchangedRow(previousRows, chat)))
      this.addIncompleteReason(msg("live.listChanged"));
    // The site ignores the offset.
    else if (newRows.length === 0 && page.hasMore) this.#addRepeatedPageReason();
    if (newRows.length > 0 || list.firstPage.hasMore) this.deferCheck(list, () => this.#rereadFirstPage(list));
    for (const { id } of newRows) list.seenIds.add(id);
    list.latestPage = page;
    list.completeAfter = getLastUnpinnedTime(page.rows) ?? list.completeAfter;
    return newRows.length > 0;
  }

  /** A chat that is updated during the paging moves from an unread page to the first. */
  async #rereadFirstPage({ readFirst, firstPage }: OffsetList): Promise<void> {
    const page = await this.#tryReadPage(readFirst);
    if (!page) return;
    this.addChats(page.rows);
    if (page.next && !containsAllUpdates(firstPage.rows, page.rows)) this.addIncompleteReason(msg("live.listChanged"));
  }

  #tryReadPage<Row>(read: ReadPage<Row>): Promise<ParsedPage<Row> | undefined> {
    return this.tryRead(() => this.#readPage(read));
  }

  async #readPage<Row>(read: ReadPage<Row>): Promise<ParsedPage<Row>> {
    const page = await read();
    return { ...page, rows: this.filterValidRows(page.rows) };
  }

  #addRepeatedPageReason(): void {
    this.addIncompleteReason(msg("live.listPartFailed", msg("live.listRepeats", this.errors.siteName)));
  }
}
