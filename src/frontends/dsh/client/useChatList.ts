import { useCallback, useEffect, useState } from "react";
import { type ChatSummary, compareNewestFirst } from "../../../model/chat.ts";
import type { ChatPage, Failure, Reply } from "../protocol.ts";
import { type Query, startRequest } from "./api.ts";

interface State {
  chats: ChatSummary[];
  gaps: string[];
  notes: string[];
  /** The cursor of the next page. Absent at the end of the list. */
  next?: string;
  /** The pending request. */
  request?: Query;
  /** The last failed request. Chats from earlier pages are kept. */
  failed?: { request: Query; failure: Failure };
}

export interface ChatListing extends State {
  loading: boolean;
  hasOlder: boolean;
  failure: Failure | undefined;
  loadOlder(): void;
  /** Reloads the list from its first page. */
  refresh(): void;
  /** Repeats the failed request. */
  retry(): void;
}

/** A file can contain chats of several sites, whose ids may collide. */
export const getChatKey = ({ site, id }: ChatSummary): string => `${site}/${id}`;

const createNextPageQuery = ({ next, chats }: State): Query => ({ after: next, have: String(chats.length) });

function applyReply(state: State, request: Query, reply: Reply<ChatPage>): State {
  if (reply.failure) return { ...state, request: undefined, failed: { request, failure: reply.failure } };
  const { chats, next, failure } = reply.value;
  const byKey = new Map([...(request.after ? state.chats : []), ...chats].map((chat) => [getChatKey(chat), chat]));
  const notes = [...new Set([...(request.after ? state.notes : []), ...reply.notes])];
  const nextState = { chats: [...byKey.values()].sort(compareNewestFirst), gaps: reply.gaps, notes, next };
  return failure ? { ...nextState, failed: { request: createNextPageQuery(nextState), failure } } : nextState;
}

/** Loads the chats of `site` one page at a time, so that a preview never waits for a long list. */
export function useChatList(site: string | undefined): ChatListing {
  const [state, setState] = useState<State>({ chats: [], gaps: [], notes: [], request: {} });
  const { request } = state;
  useEffect(() => {
    if (!request) return;
    return startRequest("list", { ...request, site }, (reply) => setState((last) => applyReply(last, request, reply)));
  }, [request, site]);

  // A pending request is never cancelled, since that would restart the browser.
  const startLoading = useCallback((createQuery: (state: State) => Query) => {
    setState((last) => (last.request ? last : { ...last, request: createQuery(last), failed: undefined }));
  }, []);
  return {
    ...state,
    loading: request !== undefined,
    hasOlder: state.next !== undefined,
    failure: state.failed?.failure,
    loadOlder: useCallback(() => startLoading(createNextPageQuery), [startLoading]),
    refresh: useCallback(() => startLoading(() => ({})), [startLoading]),
    retry: () => startLoading(({ failed }) => ({ ...failed?.request })),
  };
}
