import { useCallback, useEffect, useRef, useState } from "react";
import type { Reply, RouteResults } from "../protocol.ts";
import { type Query, requestRoute } from "./api.ts";

export type PackReply = Reply<RouteResults["pack"]>;

/** Debounces previews, since each one is a request to the site. */
const PREVIEW_DELAY_MS = 250;

interface PackReader {
  /** The latest reply for the current query. Undefined until the first arrives. */
  reply: PackReply | undefined;
  /** Reads the chat now, or awaits a pending read of it. Returns undefined if the query changes meanwhile. */
  read(): Promise<PackReply | undefined>;
}

/** Loads the pack for `query`. A new query waits for the pending read, since cancelling would restart the browser. */
export function usePack(query: Query | undefined): PackReader {
  const key = query && JSON.stringify(query);
  const [latest, setLatest] = useState<{ key: string; reply: PackReply }>();
  const requestedKey = useRef(key);
  const timer = useRef<ReturnType<typeof setTimeout>>();
  const pending = useRef<{ key: string; request: AbortController; reply: Promise<PackReply> }>();

  const read = useCallback(async () => {
    clearTimeout(timer.current);
    while (pending.current && pending.current.key !== key) await pending.current.reply;
    if (!key || requestedKey.current !== key) return undefined;
    if (!pending.current) {
      const request = new AbortController();
      const reply = requestRoute("pack", JSON.parse(key), request.signal).finally(() => {
        pending.current = undefined;
      });
      pending.current = { key, request, reply };
    }
    const reply = await pending.current.reply;
    if (requestedKey.current !== key) return undefined;
    setLatest({ key, reply });
    return reply;
  }, [key]);

  useEffect(() => {
    requestedKey.current = key;
    timer.current = setTimeout(read, PREVIEW_DELAY_MS);
    return () => {
      requestedKey.current = undefined;
      clearTimeout(timer.current);
    };
  }, [key, read]);
  useEffect(() => () => pending.current?.request.abort(), []);

  return { reply: latest?.key === key ? latest?.reply : undefined, read };
}
