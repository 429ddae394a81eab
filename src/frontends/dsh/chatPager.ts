import { randomUUID } from "node:crypto";
import type { Listing } from "../../model/chat.ts";
import { type MaskedSummary, maskSummary } from "../../secrets/mask.ts";
import { reportListing } from "../../sources/chooseChat.ts";
import type { AgentCall, AgentSession } from "../agent/session.ts";
import type { ChatPage } from "./protocol.ts";

/** The minimum number of chats per page. The site's first response fills the first page. */
const PAGE_SIZE = 50;
/** A few panels and tabs can be open at once. */
const MAX_CURSOR_COUNT = 8;

/** The state of a partly read listing. */
interface Cursor {
  listings: AsyncIterator<Listing>;
  /** The listing outlives a call, so it cannot use that call's signal. */
  cancel: AbortController;
  latest: Listing;
  sentIds: Set<string>;
}

interface PageQuery {
  site: string | undefined;
  /** The `next` value of the previous page. */
  after: string | undefined;
  /** The number of chats that the panel has. If cursor `after` has expired, the list is reread past this count. */
  have: number;
}

/** `error` is why the page ended early. */
type PageResult = Omit<ChatPage, "failure"> & { error?: unknown };

/** `completeAfter` is Infinity while only pinned chats were read, so a long listing may still lack the newest chat. */
const hasEnoughChats = ({ chats, completeAfter }: Listing, count: number): boolean =>
  chats.length >= count && completeAfter !== Infinity;

/** Paginates a source's list. It keeps cursors, so that earlier pages are not requested from the site again. */
export class ChatPager {
  readonly #cursors = new Map<string, Cursor>();

  constructor(private readonly session: AgentSession) {}

  readPage(call: AgentCall, { site, after = "", have }: PageQuery): Promise<PageResult> {
    return this.session.read(call, site, async (context) => {
      const cancel = new AbortController();
      const cursor = this.#cursors.get(after) ?? {
        listings: context.source.list(cancel.signal)[Symbol.asyncIterator](),
        cancel,
        latest: { chats: [], completeAfter: Infinity, gaps: [] },
        sentIds: new Set<string>(),
      };
      this.#cursors.delete(after);
      // A file is closed after each call and needs no requests, so it is listed in one page.
      const page = await this.#advance(cursor, call, this.session.isLive ? have + PAGE_SIZE : Infinity);
      await reportListing(context, cursor.latest);
      return page;
    });
  }

  async #advance(cursor: Cursor, call: AgentCall, count: number): Promise<PageResult> {
    const cancel = (): void => cursor.cancel.abort(call.signal.reason);
    call.signal.addEventListener("abort", cancel);
    try {
      do {
        const step = await cursor.listings.next();
        if (step.done) return { chats: takeUnsentChats(cursor) };
        cursor.latest = step.value;
      } while (!hasEnoughChats(cursor.latest, count) || cursor.latest.completeAfter === -Infinity);
      return { chats: takeUnsentChats(cursor), next: this.#storeCursor(cursor) };
    } catch (error) {
      if (cursor.latest.chats.length === 0) throw error;
      // An iterator cannot resume after an error, so `next` matches no cursor and the next page starts a new listing.
      return { chats: takeUnsentChats(cursor), next: randomUUID(), error };
    } finally {
      call.signal.removeEventListener("abort", cancel);
    }
  }

  #storeCursor(cursor: Cursor): string {
    const id = randomUUID();
    this.#cursors.set(id, cursor);
    for (const oldId of [...this.#cursors.keys()].slice(0, -MAX_CURSOR_COUNT)) this.#cursors.delete(oldId);
    return id;
  }
}

function takeUnsentChats({ latest, sentIds }: Cursor): MaskedSummary[] {
  const unsent = latest.chats.filter(({ id }) => !sentIds.has(id));
  for (const { id } of unsent) sentIds.add(id);
  return unsent.map(maskSummary);
}
