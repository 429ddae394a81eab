import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { ChatSummary } from "../../../model/chat.ts";
import { createTitleMatcher } from "../../../sources/chatNames.ts";
import type { PackSize } from "../protocol.ts";
import { ChatFilter, ChatList, useListKeys } from "./ChatList.tsx";
import { IconButton, SizePicker } from "./controls.tsx";
import { type Destination, ExportBar, useExport } from "./ExportBar.tsx";
import { LoginProgress, loginStore } from "./Login.tsx";
import { FailureNotice, Placeholder, ResultNotices, WaitNotice } from "./states.tsx";
import { createStore, useStore } from "./store.ts";
import { useStrings } from "./strings.ts";
import { useChatList } from "./useChatList.ts";
import { type PackReply, usePack } from "./usePack.ts";

interface Props {
  /** Absent when the chats come from a file or an archive. */
  site: string | undefined;
  destination: Destination;
  /** Rendered at the start of the toolbar. */
  children: ReactNode;
}

const MAX_ROW_COUNT = 300;

const packSize = createStore<PackSize>("usual");

/** Shows the pack as plain text. An export reads the chat again, so it may be newer than this preview. */
function Preview({ reply, retry }: { reply: PackReply | undefined; retry(): void }): ReactNode {
  const strings = useStrings();
  if (!reply) return <Placeholder text={strings.loadingPack} busy />;
  if (reply.failure) return <FailureNotice failure={reply.failure} retry={retry} />;
  const { title, pack, rounds, estimatedTokens, secretsMasked, leavesMuchOut } = reply.value;
  const metadata = [
    strings.rounds(rounds),
    strings.tokens(estimatedTokens),
    secretsMasked > 0 && strings.masked(secretsMasked),
  ];
  return (
    <>
      <div className="dsweb-facts">
        <h3>{title}</h3>
        <small>{metadata.filter(Boolean).join(" · ")}</small>
      </div>
      {leavesMuchOut && <small>{strings.leavesMuchOut}</small>}
      <ResultNotices gaps={reply.gaps} notes={reply.notes} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="dsweb-pack" aria-label={strings.preview} tabIndex={0}>
        {pack}
      </section>
    </>
  );
}

/** Shows the chats of `site`, a preview of the selected chat, and the export buttons. */
export function Chooser({ site, destination, children }: Props): ReactNode {
  const strings = useStrings();
  const size = useStore(packSize);
  const { successCount: loginCount, window: loginWindow } = useStore(loginStore);
  const [filter, setFilter] = useState("");
  const [attempt, setAttempt] = useState(0);

  const list = useChatList(site);
  const matches = useMemo(() => list.chats.filter(createTitleMatcher(filter)), [list.chats, filter]);
  const rows = matches.filter(({ pinned }, index) => pinned || index < MAX_ROW_COUNT);
  const searching = filter.trim() !== "" && list.hasOlder && !list.failure;
  useEffect(() => {
    if (searching && !list.loading) list.loadOlder();
  }, [searching, list.loading, list.loadOlder]);

  // A selected chat stays selected after it leaves the list, so that another chat is never exported by accident.
  const [chosen, choose] = useState<ChatSummary>();
  if (!chosen && rows[0]) choose(rows[0]);
  function changeFilter(text: string): void {
    setFilter(text);
    if (chosen && !createTitleMatcher(text)(chosen)) choose(undefined);
  }

  const pack = usePack(chosen && { site, chat: chosen.id, size, attempt: String(attempt) });
  const exporter = useExport(pack.read, destination);
  const keys = useListKeys(rows, chosen, choose, () => loginWindow || exporter.exportToDestination(true));

  const refresh = useCallback(() => {
    list.refresh();
    setAttempt((count) => count + 1);
  }, [list.refresh]);
  const initialLoginCount = useRef(loginCount);
  useEffect(() => {
    if (loginCount !== initialLoginCount.current) refresh();
  }, [loginCount, refresh]);

  const packFailure = pack.reply?.failure;
  function retryPreview(): void {
    // `refresh` discards the older pages, so it is used only when the list is known to be stale.
    if (packFailure?.cause === "chatGone") list.refresh();
    else if (list.failure) list.retry();
    setAttempt(attempt + 1);
  }
  // If the list and the preview failed with the same `cause`, only the preview's notice is shown.
  const listFailure = loginWindow || list.failure?.cause === packFailure?.cause ? undefined : list.failure;
  const nothingListed = list.chats.length === 0 && (loginWindow || listFailure);
  const reading = list.loading || exporter.busy || (chosen && !pack.reply);
  const progress = loginWindow && <LoginProgress window={loginWindow} />;
  return (
    <>
      <div className="dsweb-row dsweb-tools">
        {children}
        <ChatFilter keys={keys} value={filter} onChange={changeFilter} />
        <IconButton icon="refresh" label={strings.refresh} onClick={refresh} />
        <SizePicker value={size} onChange={packSize.set} />
      </div>
      {reading && !loginWindow && <WaitNotice />}
      <ResultNotices gaps={list.gaps} notes={list.notes} />
      {listFailure && <FailureNotice failure={listFailure} retry={list.retry} compact={!nothingListed} />}
      {nothingListed ? (
        progress
      ) : (
        <div className="dsweb-columns">
          <ChatList {...{ rows, keys, choose, list, searching }} notShown={matches.length - rows.length} />
          <div className="dsweb-preview">
            {progress ?? (chosen && <Preview reply={pack.reply} retry={retryPreview} />)}
          </div>
        </div>
      )}
      <ExportBar exporter={exporter} destination={destination} ready={Boolean(chosen) && !loginWindow} />
    </>
  );
}
