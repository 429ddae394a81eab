// The two components that DSH renders inside a conversation: the Web tab, and the dock above the composer.
import { type ReactNode, useEffect } from "react";
import { Button, IconButton } from "./controls.tsx";
import {
  addToDraft,
  awaitedComposerStore,
  containsPack,
  focusComposer,
  getComposer,
  mixedDraftStore,
} from "./draft.ts";
import { Sites } from "./Sites.tsx";
import type { Composer, SessionProps, Shell } from "./shell.ts";
import { ErrorBoundary } from "./states.tsx";
import { useStore } from "./store.ts";
import { useStrings } from "./strings.ts";

interface Props {
  shell: Shell;
  session: SessionProps;
}

function ComposerExport({ shell, session }: Props): ReactNode {
  const strings = useStrings();
  const { draft } = useStore(getComposer(shell, session.sessionId).state);
  return (
    <Sites
      destination={{
        action: strings.toComposer,
        deliver: async (pack) => addToDraft(shell, session, pack),
        containsPack: (pack) => containsPack(draft, pack),
      }}
    />
  );
}

export function Tab(props: Props): ReactNode {
  return (
    // This attribute makes DSH give the view the column's height, and overlay the composer on its bottom edge.
    <div className="dsweb dsweb-tab" data-conversation-composer-overlay="">
      <ErrorBoundary>
        <ComposerExport {...props} />
      </ErrorBoundary>
    </div>
  );
}

function dismissNotice(): void {
  mixedDraftStore.set(undefined);
  focusComposer();
}

/** Warns that the draft has text besides `pack`, which the composer may have scrolled out of view. */
function EarlierDraftNotice({ composer, pack }: { composer: Composer; pack: string }): ReactNode {
  const strings = useStrings();
  const hasPack = containsPack(useStore(composer.state).draft, pack);
  useEffect(() => {
    if (!hasPack) mixedDraftStore.set(undefined);
  }, [hasPack]);

  function keepOnlyPack(): void {
    composer.setDraft(pack);
    dismissNotice();
  }

  return (
    <div className="dsweb-notice" role="alert">
      <p>{strings.earlierDraft}</p>
      <Button onClick={keepOnlyPack}>{strings.keepOnlyPack}</Button>
      <IconButton icon="close" label={strings.keepBoth} onClick={dismissNotice} />
    </div>
  );
}

/** Notifies a pending export that the session's composer has mounted, and shows `EarlierDraftNotice` if needed. */
export function Dock({ shell, session }: Props): ReactNode {
  const { sessionId, inputActions } = session;
  const awaited = useStore(awaitedComposerStore);
  const mixedDraft = useStore(mixedDraftStore);
  useEffect(() => {
    if (awaited?.sessionId === sessionId) awaited.onMount({ sessionId, inputActions });
  }, [awaited, sessionId, inputActions]);
  if (mixedDraft?.sessionId !== sessionId) return null;
  return <EarlierDraftNotice composer={getComposer(shell, sessionId)} pack={mixedDraft.pack} />;
}
