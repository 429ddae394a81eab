import { type MouseEvent, type ReactNode, useState } from "react";
import { Icon, IconButton } from "./controls.tsx";
import { type DeliveryResult, focusComposer, isDelivered, startConversation } from "./draft.ts";
import { suppressRepeatedInput } from "./repeatedInput.ts";
import { Sites } from "./Sites.tsx";
import type { Shell } from "./shell.ts";
import { ErrorBoundary } from "./states.tsx";
import { createStore, useStore } from "./store.ts";
import { useStrings } from "./strings.ts";

const dialogOpen = createStore(false);
const closeDialog = (): void => dialogOpen.set(false);

function NewConversationExport({ shell }: { shell: Shell }): ReactNode {
  const strings = useStrings();
  const { items, recentWorkspaceId } = useStore(shell.workspaces.list);
  const [selectedId, setSelectedId] = useState<string>();
  const workspace = items.find(({ workspaceId }) => workspaceId === (selectedId ?? recentWorkspaceId)) ?? items[0];

  async function deliverPack(workspaceId: string, pack: string, byKeyboard: boolean): Promise<DeliveryResult> {
    const delivery = await suppressRepeatedInput(startConversation(shell, workspaceId, pack), byKeyboard);
    if (!isDelivered(delivery)) return delivery;
    closeDialog();
    // The composer cannot take focus until the modal dialog has unmounted.
    requestAnimationFrame(focusComposer);
    return delivery;
  }

  const controls = workspace ? (
    <label className="dsweb-row">
      <span>{strings.workspace}</span>
      <select value={workspace.workspaceId} onChange={(event) => setSelectedId(event.target.value)}>
        {items.map(({ workspaceId, title }) => (
          <option key={workspaceId} value={workspaceId}>
            {title}
          </option>
        ))}
      </select>
    </label>
  ) : (
    <span>{strings.noWorkspace}</span>
  );
  return (
    <Sites
      destination={{
        action: strings.toNewConversation,
        deliver: workspace && ((pack, byKeyboard) => deliverPack(workspace.workspaceId, pack, byKeyboard)),
        controls,
      }}
    />
  );
}

export function PanelPage({ shell, children }: { shell: Shell; children?: ReactNode }): ReactNode {
  const strings = useStrings();
  return (
    <div className="dsweb dsweb-panel">
      <header>
        <div>
          <h2>{strings.entry}</h2>
          <small>{strings.about}</small>
        </div>
        {children}
      </header>
      <ErrorBoundary>
        <NewConversationExport shell={shell} />
      </ErrorBoundary>
    </div>
  );
}

/** A modal dialog traps focus. `closedby="any"` closes it on Escape or a click outside. */
function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.setAttribute("closedby", "any");
  if (dialog && !dialog.open) dialog.showModal();
}

const closeParentDialog = ({ currentTarget }: MouseEvent): void => currentTarget.closest("dialog")?.close();

export function PanelDialog({ shell }: { shell: Shell }): ReactNode {
  const strings = useStrings();
  if (!useStore(dialogOpen)) return null;
  return (
    <dialog ref={showModal} className="dsweb-dialog" aria-label={strings.entry} onClose={closeDialog}>
      <PanelPage shell={shell}>
        <IconButton icon="close" label={strings.close} onClick={closeParentDialog} />
      </PanelPage>
    </dialog>
  );
}

export function FooterEntry({ wide }: { wide: boolean }): ReactNode {
  const strings = useStrings();
  return (
    <button
      type="button"
      className={wide ? "dsweb-entry" : "dsweb-entry dsweb-rail"}
      aria-label={strings.entry}
      aria-haspopup="dialog"
      title={wide ? undefined : strings.entry}
      onClick={() => dialogOpen.set(true)}
    >
      <Icon name="globe" size={wide ? 16 : 18} />
      {wide && strings.entry}
    </button>
  );
}
