import { type Msg, msg } from "../../i18n/msg.ts";
import { type ChatSummary, compareNewestFirst, type Listing } from "../../model/chat.ts";
import type { DswebError } from "../../shared/errors.ts";
import type { SiteErrors } from "./siteErrors.ts";

/** Collects the chats from the pages of a list, and the reasons why the result may be incomplete. */
export class ListingBuilder {
  protected readonly chatsById = new Map<string, ChatSummary>();
  /** Keyed by their JSON, so that each reason is reported once. */
  protected readonly incompleteReasons = new Map<string, Msg>();
  #lastError: DswebError | undefined;

  constructor(protected readonly errors: SiteErrors) {}

  /** Of two rows with the same id, keeps the one with the later `updatedAt`. */
  addChats(chats: ChatSummary[]): void {
    for (const chat of chats)
      if (chat.updatedAt >= (this.chatsById.get(chat.id)?.updatedAt ?? 0)) this.chatsById.set(chat.id, chat);
  }

  protected addIncompleteReason(reason: Msg, error?: DswebError): void {
    this.incompleteReasons.set(JSON.stringify(reason), reason);
    this.#lastError = error ?? this.#lastError;
  }

  /** Drops the invalid rows of a page, which are undefined in `rows`. Throws if the page has only invalid rows. */
  protected filterValidRows<Row>(rows: (Row | undefined)[]): Row[] {
    const validRows = rows.filter((row) => row !== undefined);
    if (validRows.length === rows.length) return validRows;
    const error = this.errors.create("invalid-rows");
    if (validRows.length === 0) throw error;
    this.addIncompleteReason(msg("live.listRowsUnreadable"), error);
    return validRows;
  }

  protected getListing(completeAfter: number): Listing {
    const chats = [...this.chatsById.values()].sort(compareNewestFirst);
    return { chats, completeAfter, gaps: [...this.incompleteReasons.values()], lastError: this.#lastError };
  }
}
