import { type ReactNode, useRef, useState } from "react";
import { getErrorMessage } from "../../../shared/errors.ts";
import { Button } from "./controls.tsx";
import type { DeliveryResult } from "./draft.ts";
import { type Strings, useStrings } from "./strings.ts";
import type { PackReply } from "./usePack.ts";

/** The target of an export: a new conversation, or the current draft. */
export interface Destination {
  /** The label of the primary button. */
  action: string;
  /** Undefined while no target exists, which disables the primary button. */
  deliver?(pack: string, byKeyboard: boolean): Promise<DeliveryResult>;
  /** Whether the target still contains the delivered `pack`. */
  containsPack?(pack: string): boolean;
  /** Rendered at the start of the export bar. */
  controls?: ReactNode;
}

type Result = keyof Strings["results"];
type ReadPack = () => Promise<PackReply | undefined>;
type PendingPack = Promise<string | undefined>;

interface Outcome {
  result: Result;
  pack?: string;
  detail?: string;
}

interface Exporter {
  busy: boolean;
  outcome: Outcome | undefined;
  exportToDestination(byKeyboard: boolean): void;
  exportToClipboard(): void;
}

const SUCCESSES: Result[] = ["added", "alreadyThere", "copied"];

/** Each export calls `read` for the latest pack. Further exports are ignored while one is running. */
export function useExport(read: ReadPack, { deliver }: Destination): Exporter {
  // A new chat or size gives a new `read`, which cancels a running export and hides its outcome.
  const running = useRef<ReadPack>();
  const [state, setState] = useState<{ read: ReadPack; outcome?: Outcome }>();

  async function runExport(send: (pack: PendingPack) => Promise<Result>, errorResult: Result): Promise<void> {
    if (running.current === read) return;
    running.current = read;
    setState({ read });
    const packPromise = read().then((reply) => (reply?.failure ? undefined : reply?.value.pack));
    const outcome = await send(packPromise).then(
      (result): Outcome => ({ result }),
      (error): Outcome => ({ result: errorResult, detail: getErrorMessage(error) }),
    );
    const pack = await packPromise;
    if (running.current !== read) return;
    setState({ read, outcome: pack === undefined ? { result: "notRead" } : { ...outcome, pack } });
    running.current = undefined;
  }

  async function copyToClipboard(packPromise: PendingPack): Promise<Result> {
    // A clipboard write needs a recent user gesture, so it starts now with a promise of the text.
    const text = packPromise.then((pack) => (pack ? new Blob([pack], { type: "text/plain" }) : Promise.reject()));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
    return "copied";
  }

  return {
    busy: state?.read === read && !state.outcome,
    outcome: state?.read === read ? state.outcome : undefined,
    exportToDestination(byKeyboard) {
      if (!deliver) return;
      void runExport((pending) => pending.then((pack) => (pack ? deliver(pack, byKeyboard) : "notRead")), "refused");
    },
    exportToClipboard: () => void runExport(copyToClipboard, "notCopied"),
  };
}

interface Props {
  exporter: Exporter;
  destination: Destination;
  /** False disables both buttons. */
  ready: boolean;
}

export function ExportBar({ exporter, destination, ready }: Props): ReactNode {
  const strings = useStrings();
  const { busy, outcome } = exporter;
  const inDraft = outcome?.result === "added" || outcome?.result === "alreadyThere";
  const visibleOutcome = inDraft && !destination.containsPack?.(outcome.pack ?? "") ? undefined : outcome;
  return (
    <div className="dsweb-row dsweb-actions">
      {destination.controls}
      <output className={visibleOutcome && !SUCCESSES.includes(visibleOutcome.result) ? "dsweb-failed" : undefined}>
        {busy && strings.exporting}
        {visibleOutcome && strings.results[visibleOutcome.result]}
        {visibleOutcome?.detail && ` (${visibleOutcome.detail})`}
      </output>
      <div className="dsweb-row">
        <Button disabled={!ready} onClick={exporter.exportToClipboard}>
          {strings.copy}
        </Button>
        <Button
          primary
          disabled={!ready || !destination.deliver}
          // `detail` is the click count: 0 from the keyboard, and 2 for the second click of a double click.
          onClick={({ detail }) => detail < 2 && exporter.exportToDestination(detail === 0)}
        >
          {destination.action}
        </Button>
      </div>
    </div>
  );
}
