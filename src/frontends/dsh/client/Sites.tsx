import { type ReactNode, useEffect, useState } from "react";
import type { Reply, Sites as SiteList } from "../protocol.ts";
import { startRequest } from "./api.ts";
import { Chooser } from "./Chooser.tsx";
import { SitePicker } from "./controls.tsx";
import type { Destination } from "./ExportBar.tsx";
import { LoginProgress, loginStore } from "./Login.tsx";
import { FailureNotice, LoginSiteContext, Placeholder } from "./states.tsx";
import { createStore, useStore } from "./store.ts";
import { useStrings } from "./strings.ts";

/** The last selected site, shared by the panel and the tab. */
const lastSite = createStore<string | undefined>(undefined);

/** Shows the site picker, and either the selected site's chats or its login prompt. */
export function Sites({ destination }: { destination: Destination }): ReactNode {
  const strings = useStrings();
  const selectedSite = useStore(lastSite);
  const { successCount, window } = useStore(loginStore);
  const [attempt, setAttempt] = useState(0);
  const [reply, setReply] = useState<Reply<SiteList>>();
  // Reload after a login from the panel (`successCount`) or a retry, which detects a login from a terminal.
  useEffect(() => startRequest("sites", {}, setReply), [successCount, attempt]);
  const retry = (): void => setAttempt(attempt + 1);

  if (!reply) return <Placeholder text={strings.loadingChats} busy />;
  if (reply.failure) return <FailureNotice failure={reply.failure} retry={retry} />;
  const { choices, first, canLogIn } = reply.value;
  const site = choices.find(({ name }) => name === (selectedSite ?? first));
  const picker = site && <SitePicker choices={choices} value={site.name} onChange={lastSite.set} />;
  return (
    <LoginSiteContext.Provider value={canLogIn ? site : undefined}>
      {site?.needsLogin ? (
        <>
          <div className="dsweb-row">{picker}</div>
          {window ? <LoginProgress window={window} /> : <FailureNotice failure={{ cause: "login" }} retry={retry} />}
        </>
      ) : (
        // The host translates its messages, so the key also remounts the chooser when the language changes.
        <Chooser key={`${site?.name} ${strings.language}`} site={site?.name} destination={destination}>
          {picker}
        </Chooser>
      )}
    </LoginSiteContext.Provider>
  );
}
