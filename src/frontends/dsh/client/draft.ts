// Inserts a pack into a composer's draft, on every supported DSH release.
import type { Composer, SessionProps, Shell } from "./shell.ts";
import { createStore } from "./store.ts";
import { getStrings } from "./strings.ts";

/** "added" and "alreadyThere" are successes. Each other value is a reason why the draft is unchanged. */
export type DeliveryResult = "added" | "alreadyThere" | "sending" | "hasCommand" | "hasReferences" | "refused";

const MOUNT_TIMEOUT_MS = 10_000;

export const isDelivered = (delivery: DeliveryResult): boolean => delivery === "added" || delivery === "alreadyThere";

export const getComposer = (shell: Shell, sessionId: string): Composer =>
  shell.conversation.input.for(shell.sessions.scope(sessionId));

/** A rich editor may change a pack's line breaks, so texts are compared without whitespace. */
const removeWhitespace = (text: string): string => text.replace(/\s+/g, "");

export const containsPack = (draft: string, pack: string): boolean =>
  removeWhitespace(draft).includes(removeWhitespace(pack));

/** Adds `pack` to the session's draft, unless the draft already contains it or would be corrupted. */
export function addToDraft(shell: Shell, { sessionId, inputActions }: SessionProps, pack: string): DeliveryResult {
  const composer = getComposer(shell, sessionId);
  const { draft, phase, occurrences = [] } = composer.state.getSnapshot();
  // A draft is "claimed" when it starts with a command, such as /plan. The pack then becomes the command's text.
  if (phase !== "plain" && phase !== "claimed") return "sending";
  if (containsPack(draft, pack)) return "alreadyThere";
  const separator = draft ? "\n\n" : "";

  // This call adds one line break itself. Before 0.2.1-rc.3 it cannot append, and returns "preserved".
  const request = { prompt: separator.slice(1) + pack, whenDraftExists: "append" } as const;
  const status = shell.conversation.input.requestDraftInitialization?.(shell.sessions.binding(sessionId), request);
  if (status !== "applied" && status !== "blocked") {
    const selection = inputActions?.captureInsertion?.();
    // Collapse the selection, or the pack would replace the selected text.
    if (selection) inputActions?.insertText?.(separator + pack, { ...selection, start: selection.end });
    else if (composer.editor && occurrences.length > 0) return "hasReferences";
    else composer.setDraft(draft + separator + pack);
  }
  if (composer.state.getSnapshot().draft.length > draft.length) return "added";
  return phase === "claimed" ? "hasCommand" : "refused";
}

/** The session whose composer an export is waiting for. `Dock` calls `onMount`. */
export const awaitedComposerStore = createStore<{ sessionId: string; onMount(props: SessionProps): void } | null>(null);

/** Set when a pack was added to a reused blank conversation that had a draft. `Dock` shows a warning. */
export const mixedDraftStore = createStore<{ sessionId: string; pack: string } | undefined>(undefined);

/** Before the composer mounts, a saved draft reads as empty and writes are lost. Undefined on timeout. */
function waitForComposer(sessionId: string): Promise<SessionProps | undefined> {
  return new Promise<SessionProps | undefined>((resolve) => {
    awaitedComposerStore.set({ sessionId, onMount: resolve });
    setTimeout(resolve, MOUNT_TIMEOUT_MS);
  });
}

/** Opens a new conversation with the pack in its composer. */
export async function startConversation(shell: Shell, workspaceId: string, pack: string): Promise<DeliveryResult> {
  // `connectWorkspace` reuses the blank conversation. A second one would hide the first and its draft.
  const sessionId = await (shell.workspaces.connectWorkspace?.(workspaceId) ?? shell.sessions.create({ workspaceId }));
  const navigation = shell.get("uiWorkspace");
  if (navigation?.openSession) navigation.openSession(sessionId);
  else {
    shell.sessions.open?.(sessionId);
    shell.get("layout")?.selectPanel?.(null);
  }
  // Releases with `requestDraftInitialization` load a saved draft on first access, and need no wait.
  const session = shell.conversation.input.requestDraftInitialization
    ? { sessionId }
    : await waitForComposer(sessionId);
  const delivery = session ? addToDraft(shell, session, pack) : "refused";
  const composer = getComposer(shell, sessionId);
  const hasOtherText = removeWhitespace(composer.state.getSnapshot().draft) !== removeWhitespace(pack);
  mixedDraftStore.set(isDelivered(delivery) && hasOtherText ? { sessionId, pack } : undefined);
  // In newer DSH the panel has unmounted by now, so the composer shows the error.
  if (!isDelivered(delivery)) composer.notify?.("error", getStrings().results[delivery]);
  return delivery;
}

/** 0.1.0-rc.8 has no focus API. Later releases have no textarea, and focus the composer themselves. */
export const focusComposer = (): void => document.querySelector<HTMLElement>("[data-composer-seat] textarea")?.focus();
