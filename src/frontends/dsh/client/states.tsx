// Components for the loading, waiting, empty and error states.
import { Component, createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { getErrorMessage } from "../../../shared/errors.ts";
import type { Failure, SiteChoice, Wait } from "../protocol.ts";
import { startRequest } from "./api.ts";
import { Button } from "./controls.tsx";
import { LoginButton, loginStore, resetLogin, UnautomatedLoginLink } from "./Login.tsx";
import { useStore } from "./store.ts";
import { useStrings } from "./strings.ts";

const POLL_INTERVAL_MS = 1000;

/** The selected site, if the panel can log in to it. */
export const LoginSiteContext = createContext<SiteChoice | undefined>(undefined);

export function Placeholder({ text, busy }: { text: string; busy?: boolean }): ReactNode {
  return (
    <div className="dsweb-state" role="status">
      {busy && <span className="dsweb-spinner" />}
      <p>{text}</p>
    </div>
  );
}

/** Shows why a result is incomplete (`gaps`) and its non-fatal warnings (`notes`), such as a skipped organisation. */
export function ResultNotices({ gaps, notes }: { gaps: string[]; notes: string[] }): ReactNode {
  const strings = useStrings();
  return (
    <>
      {gaps.length > 0 && (
        <p className="dsweb-warning" role="alert">
          <strong>{strings.incomplete}</strong> {gaps.join(" ")}
        </p>
      )}
      {notes.length > 0 && <small role="note">{notes.join(" ")}</small>}
    </>
  );
}

/** Mounted during a read. Polls the `waiting` route, and shows the reason and countdown of a pause. */
export function WaitNotice(): ReactNode {
  const strings = useStrings();
  // Each reply stores a new object, which triggers the next poll.
  const [polled, setPolled] = useState<{ wait?: Wait | null }>({});
  useEffect(() => {
    let cancel: (() => void) | undefined;
    const timer = setTimeout(() => {
      cancel = startRequest("waiting", {}, (reply) => setPolled(reply.failure ? {} : { wait: reply.value }));
    }, POLL_INTERVAL_MS);
    return () => {
      clearTimeout(timer);
      cancel?.();
    };
  }, [polled]);
  if (!polled.wait) return null;
  return (
    <p className="dsweb-warning" role="timer">
      {polled.wait.reason} {strings.waiting(polled.wait.secondsLeft)}
    </p>
  );
}

interface FailureProps {
  failure: Failure;
  retry?(): void;
  /** Renders a banner above the list instead of a full pane. */
  compact?: boolean;
}

/** Shows the heading, detail and next step for `failure`, with the login and retry buttons that apply. */
export function FailureNotice({ failure, retry, compact }: FailureProps): ReactNode {
  const strings = useStrings();
  const site = useContext(LoginSiteContext);
  const { failed } = useStore(loginStore);
  const needsLogin = failure.cause === "login" || failure.cause === "challenge";
  const { cause, detail } = needsLogin && failed && failed.site === site?.name ? failed.failure : failure;
  const [heading, step] = strings.causes[cause];

  function tryAgain(): void {
    if (failed) resetLogin();
    retry?.();
  }

  return (
    <div className={compact ? "dsweb-strip" : "dsweb-state"} role="alert">
      <h3>{heading}</h3>
      {detail && <p>{detail}</p>}
      <p>{needsLogin && !site ? strings.logInInYourBrowser : step}</p>
      <div className="dsweb-row">
        {needsLogin && site && <LoginButton site={site} />}
        {retry && <Button onClick={tryAgain}>{strings.retry}</Button>}
      </div>
      {needsLogin && site && <UnautomatedLoginLink site={site} />}
    </div>
  );
}

/** Shows a render error in place. DSH's own error boundary would render nothing. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failure?: Failure }> {
  override state: { failure?: Failure } = {};

  static getDerivedStateFromError(error: unknown): { failure: Failure } {
    return { failure: { cause: "other", detail: getErrorMessage(error) } };
  }

  override render(): ReactNode {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return <FailureNotice failure={failure} retry={() => this.setState({ failure: undefined })} />;
  }
}
