import { type Msg, msg } from "../i18n/msg.ts";
import type { ParsedJson } from "../import/records.ts";
import { type ChatSummary, type Listing, SHARE_PREFIX } from "../model/chat.ts";
import type { ChatSnapshot } from "../model/snapshot.ts";
import { DswebError, hasFailureReason } from "../shared/errors.ts";
import type { JsonObject } from "../shared/json.ts";
import type { Reporter } from "../shared/reporter.ts";
import { PacedClient } from "../sites/client/pacedClient.ts";
import type { Account } from "../sites/client/siteClient.ts";
import { SiteError } from "../sites/client/siteErrors.ts";
import { loadLiveSite } from "../sites/registry.ts";
import { repairTruncatedTitle } from "../sites/titles.ts";
import type { BaseSource, SourceOptions } from "./source.ts";

/** A source that reads a site through the browser. */
export interface LiveSource extends BaseSource {
  kind: "live";
  site: string;
  /** One sync sends at most this many requests for chats, where the site is strict about its pace. */
  syncLimit?: number;
  improvementLimit?: number;
  /** From now on, `download` throws a `request-limit` error in place of a request beyond `syncLimit`. */
  limitRequests(): void;
  fetchAccount(signal?: AbortSignal): Promise<Account>;
  /** A chat with its JSON, for the archive. After a `bad-answer` or `no-such-chat` error, other chats may still be readable. */
  download(id: string, signal?: AbortSignal): Promise<ParsedJson>;
  /** Starts the browser, and returns its description. */
  startBrowser(signal?: AbortSignal): Promise<Msg>;
  /** Throws unless the site responds. Needs no login. */
  probe(signal?: AbortSignal): Promise<void>;
  /** The shape of the response that caused `error`, or else of the latest response. It contains no private data. */
  describeResponse(error?: unknown): Promise<string[] | undefined>;
}

/** The failures that do not depend on the login: network errors, and those that affect every visitor. */
const NETWORK_FAILURES = ["unreachable", "timeout", "redirected", "blocked", "server-error", "rate-limited"] as const;

export async function openLiveSource(options: SourceOptions, reporter: Reporter): Promise<LiveSource> {
  const site = await loadLiveSite(options.site);
  const client = new PacedClient(site, options, reporter);
  let listed: ChatSummary[] = [];

  function recordListing(listing: Listing): Listing {
    const { chats, verify } = listing;
    listed = chats;
    return { ...listing, verify: verify && (() => verify().then(recordListing)) };
  }

  async function downloadJson(id: string, signal?: AbortSignal): Promise<JsonObject> {
    const api = client.createApi(signal);
    const row = listed.find((chat) => chat.id === id);
    if (!id.startsWith(SHARE_PREFIX)) return site.downloadChat(api, id, row);
    // A share's response may lack its id, which the parser needs.
    const shareId = id.slice(SHARE_PREFIX.length);
    return { ...(await site.downloadShare(api, shareId)), share_id: shareId };
  }

  async function readSnapshot(id: string, signal?: AbortSignal): Promise<ParsedJson> {
    const json = await downloadJson(id, signal);
    let snapshot: ChatSnapshot | undefined;
    try {
      snapshot = site.parseChat(json);
    } catch (error) {
      // The parser throws an `input` error, but in a live read the cause is a change of the site's format.
      if (!(error instanceof DswebError)) throw error;
      throw client.errors.create("invalid-chat", error.problem);
    }
    if (!snapshot) throw client.errors.create("missing-field", "messages");
    repairTruncatedTitle(snapshot.chat);
    return { snapshot, json };
  }

  return {
    kind: "live",
    site: site.id,
    syncLimit: site.syncLimit,
    improvementLimit: site.improvementLimit,
    limitRequests() {
      client.requestLimit = site.syncLimit ?? Infinity;
    },
    async *list(signal, deadline) {
      for await (const listing of site.listChats(client.createApi(signal), deadline)) yield recordListing(listing);
    },
    read: async (id, signal) => (await readSnapshot(id, signal)).snapshot.chat,
    download: (id, signal) =>
      readSnapshot(id, signal).catch(async (error: unknown) => {
        if (!hasFailureReason(error, "unreachable")) throw error;
        // If the site still responds, only this chat's connection was dropped, and a sync can continue.
        await client.createApi(signal).refreshAccountJson();
        throw client.errors.create("connection-dropped");
      }),
    fetchAccount: async (signal) =>
      site.parseAccount(await client.createApi(signal).refreshAccountJson(), client.errors),
    async startBrowser(signal) {
      const { executable, version } = await client.describeBrowser(signal);
      if (!executable) return msg("doctor.attachedBrowser", version);
      const proxy = client.describeProxy() ?? msg("browser.systemProxy");
      return msg("common.lines", msg("doctor.browser", executable, version), proxy);
    },
    async probe(signal) {
      try {
        await client.createApi(signal).get({ route: site.accountRoute, withoutLogin: true });
      } catch (error) {
        // A sign-in error also proves that the site responds.
        if (!(error instanceof SiteError) || hasFailureReason(error, ...NETWORK_FAILURES)) throw error;
      }
    },
    async describeResponse(error) {
      const response = error instanceof SiteError ? error.response : client.lastResponse;
      return response && (await import("../sites/client/responseShape.ts")).describeResponse(response);
    },
    close: () => client.close(),
  };
}
