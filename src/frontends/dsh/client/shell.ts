// The subset of DSH's browser API that the plugin uses. An optional member is missing either from 0.1.0-rc.8 or from
// later releases. index.tsx and draft.ts detect features, never version numbers.
import type { ComponentType } from "react";
import type { Observable } from "./store.ts";

export type Dispose = () => void;
type SelectionRange = { start: number; end: number };

/** The props that DSH passes to a component in a conversation's slot. */
export interface SessionProps {
  sessionId: string;
  inputActions?: { captureInsertion?(): SelectionRange; insertText?(text: string, span: SelectionRange): boolean };
}

export interface Composer {
  state: Observable<{ draft: string; phase: string; occurrences?: unknown[] }>;
  setDraft(text: string): void;
  notify?(level: "error", text: string): void;
  /** Present for a rich editor, in which `setDraft` flattens reference chips. */
  editor?: unknown;
}

interface Workspaces {
  items: { workspaceId: string; title: string }[];
  recentWorkspaceId?: string;
}

export interface Shell {
  effect(start: () => Dispose): unknown;
  get(service: "uiWorkspace"): { openSession?(id: string): void } | undefined;
  get(service: "layout"): { selectPanel?(id: null): void } | undefined;
  slots: {
    /** Calls `start` only if the slot exists. */
    inject(name: string, start: () => Dispose): Dispose | undefined;
    register<Props>(options: { name: string }, component: ComponentType<Props>): Dispose;
  };
  sessions: {
    create(options: { workspaceId: string }): Promise<string>;
    open?(id: string): void;
    scope(id: string): unknown;
    binding(id: string): unknown;
  };
  workspaces: { list: Observable<Workspaces>; connectWorkspace?(workspaceId: string): Promise<string> };
  conversation: {
    input: {
      for(scope: unknown): Composer;
      requestDraftInitialization?(binding: unknown, options: { prompt: string; whenDraftExists: "append" }): string;
    };
  };
}
