// Login state is global, so that the login window stays open when the user selects a chat or leaves the panel.
import type { ReactNode } from "react";
import type { Failure, SiteChoice } from "../protocol.ts";
import { requestRoute, startRequest } from "./api.ts";
import { Button } from "./controls.tsx";
import { createStore } from "./store.ts";
import { useStrings } from "./strings.ts";

interface LoginWindow {
  site: SiteChoice;
  plain: boolean;
  /** True after the user pressed "I have logged in", while dsweb verifies the login. */
  checking?: boolean;
  close(): void;
}

interface LoginState {
  /** Components reload their data when this count changes. */
  successCount: number;
  window?: LoginWindow;
  failed?: { site: string; failure: Failure };
}

export const loginStore = createStore<LoginState>({ successCount: 0 });

/** Closes an open login window, and clears a failed login. */
export function resetLogin(): void {
  const { successCount, window } = loginStore.getSnapshot();
  window?.close();
  loginStore.set({ successCount });
}

function openWindow(site: SiteChoice, plain: boolean): void {
  resetLogin();
  const { successCount } = loginStore.getSnapshot();
  const close = startRequest("login", { site: site.name, plain: plain ? "1" : undefined }, ({ failure }) =>
    loginStore.set(
      failure ? { successCount, failed: { site: site.name, failure } } : { successCount: successCount + 1 },
    ),
  );
  loginStore.set({ successCount, window: { site, plain, close } });
}

function finishUnautomatedLogin(window: LoginWindow): void {
  loginStore.set({ ...loginStore.getSnapshot(), window: { ...window, checking: true } });
  void requestRoute("login-done", {});
}

export function LoginButton({ site }: { site: SiteChoice }): ReactNode {
  const strings = useStrings();
  return (
    <Button primary onClick={() => openWindow(site, site.plainLoginOnly)}>
      {strings.logIn(site.title)}
    </Button>
  );
}

/** Links to the unautomated login window, unless that is already the default for `site`. */
export function UnautomatedLoginLink({ site }: { site: SiteChoice }): ReactNode {
  const strings = useStrings();
  if (site.plainLoginOnly) return null;
  return (
    <small className="dsweb-offer">
      {strings.whyPlain}{" "}
      <button type="button" className="dsweb-link" onClick={() => openWindow(site, true)}>
        {strings.usePlain}
      </button>
    </small>
  );
}

export function LoginProgress({ window }: { window: LoginWindow }): ReactNode {
  const strings = useStrings();
  const { site, plain, checking } = window;
  const instruction = plain ? strings.loggingInPlain(site.title) : strings.loggingIn(site.title);
  return (
    <div className="dsweb-state" role="status">
      <span className="dsweb-spinner" />
      <p>{checking ? strings.checkingLogin : instruction}</p>
      <div className="dsweb-row">
        {plain && !checking && (
          <Button primary onClick={() => finishUnautomatedLogin(window)}>
            {strings.loggedIn}
          </Button>
        )}
        <Button onClick={resetLogin}>{strings.cancel}</Button>
      </div>
      {!plain && <UnautomatedLoginLink site={site} />}
    </div>
  );
}
