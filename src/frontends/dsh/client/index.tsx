// The entry point of the plugin's browser bundle.

import type { ComponentType } from "react";
import { getErrorMessage } from "../../../shared/errors.ts";
import { Dock, Tab } from "./Conversation.tsx";
import { Icon } from "./controls.tsx";
import { FooterEntry, PanelDialog, PanelPage } from "./Panel.tsx";
import type { Dispose, SessionProps, Shell } from "./shell.ts";
import { getStrings } from "./strings.ts";
import styles from "./styles.css";

/** Only services that every DSH release has: a missing one replaces the page with "Failed to load plugins". */
export const inject = ["slots", "sessions", "workspaces", "conversation"];

function addStyles(): Dispose {
  const sheet = Object.assign(document.createElement("style"), { textContent: styles });
  document.head.append(sheet);
  return () => sheet.remove();
}

function registerComponents(shell: Shell): void {
  const { slots } = shell;
  const item = { id: "dsweb", order: 50 };
  const registerSlot = <Props,>(name: string, options: object, component: ComponentType<Props>): Dispose | undefined =>
    slots.inject(name, () => slots.register({ name, ...options }, component));

  const tabItem = { ...item, label: () => getStrings().tab };
  registerSlot("conversation.view", tabItem, (session: SessionProps) => <Tab shell={shell} session={session} />);
  registerSlot("conversation.input.dock", item, (session: SessionProps) => <Dock shell={shell} session={session} />);
  // On 0.1.0-rc.8, the plugin renders its own sidebar entry and dialog.
  const legacyDisposers = [
    registerSlot("sidebar.footer.action", item, FooterEntry),
    registerSlot("shell.overlay", item, () => <PanelDialog shell={shell} />),
  ];
  // Later releases render the sidebar entry around an icon, and show the panel in the main column.
  registerSlot("main", { key: item.id }, () => <PanelPage shell={shell} />);
  slots.inject("sidebar.panellist", () => {
    // These releases also have the legacy slots, which would show a second entry.
    for (const dispose of legacyDisposers) dispose?.();
    const entry = { name: "sidebar.panellist", ...item, label: () => getStrings().entry };
    return slots.register(entry, ({ size }: { size?: number }) => <Icon name="globe" size={size} />);
  });
}

export function apply(shell: Shell): void {
  try {
    shell.effect(addStyles);
    registerComponents(shell);
  } catch (error) {
    // biome-ignore lint/suspicious/noConsole: a throw would break the whole page, and no panel exists yet to show the error
    console.error(`dsweb: ${getErrorMessage(error)}`);
  }
}
