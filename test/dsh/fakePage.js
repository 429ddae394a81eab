// The page of DSH releases after 0.1.0-rc.8, as their source has it. `?release=` chooses what it can do.
import * as React from "react";
import * as jsxRuntime from "react/jsx-runtime";
import { createRoot } from "react-dom/client";

const h = React.createElement;
const query = new URLSearchParams(location.search);
const { canAppend, canInitialize, canInsert } = {
  "0.1.5": {},
  "0.2.0": { canInitialize: true, canInsert: true },
  "0.2.1": { canInitialize: true, canInsert: true, canAppend: true },
}[query.get("release")];

const root = createRoot(document.body.appendChild(document.createElement("div")));
const entries = new Set();
const createComposer = (workspaceId) => ({ workspaceId, draft: "", phase: "plain", occurrences: [], notices: [] });
const draftListeners = new Set();
const snapshots = new Map();
// Tests read and set this.
const dsh = { panel: null, current: "first", composers: { first: createComposer("w1") }, carried: [] };
window.dsh = dsh;

function renderPage(change) {
  Object.assign(dsh, change);
  const session = { sessionId: dsh.current, inputActions: getInputActions(dsh.current) };
  const renderSlot = (name, renderEntry) => [...entries].filter((entry) => entry.name === name).map(renderEntry);
  const renderSlotComponents = (name, props) =>
    renderSlot(name, ({ id, component }) => h(component, { key: id, ...props }));
  const renderPanelButton = ({ id, label, component }) =>
    h(
      "button",
      { key: id, type: "button", onClick: () => renderPage({ panel: id }) },
      h(component, { size: 16 }),
      label(),
    );
  const main = dsh.panel
    ? renderSlot("main", ({ key, component }) => key === dsh.panel && h(component, { key }))
    : [renderSlotComponents("conversation.view", session), renderSlotComponents("conversation.input.dock", session)];
  root.render([
    h(
      "nav",
      { key: "nav" },
      renderSlot("sidebar.panellist", renderPanelButton),
      renderSlotComponents("sidebar.footer.action", { wide: true }),
    ),
    h("main", { key: "main", style: { height: 640 } }, main, renderSlotComponents("shell.overlay")),
  ]);
}

function updateComposer(composer, change) {
  Object.assign(composer, change);
  for (const listener of draftListeners) listener();
}

/** As in DSH's stores, a snapshot is the same object until something in it changes. */
function getComposerSnapshot(composer) {
  const text = JSON.stringify(composer);
  if (!snapshots.has(text)) snapshots.set(text, JSON.parse(text));
  return snapshots.get(text);
}

function subscribe(listener) {
  draftListeners.add(listener);
  return () => draftListeners.delete(listener);
}

const getInputActions = (id) =>
  canInsert && {
    captureInsertion: () => ({ start: 0, end: dsh.composers[id].draft.length, draftRev: 7 }),
    insertText(text, { start, end, draftRev }) {
      const composer = dsh.composers[id];
      if (draftRev !== 7 || composer.locked) return false;
      updateComposer(composer, { draft: composer.draft.slice(0, start) + text + composer.draft.slice(end) });
      return true;
    },
  };

// Only an open conversation is retained, and only a retained one has a scope and a composer.
const getOpenComposer = (id) => (id === dsh.current ? dsh.composers[id] : undefined);

function requestDraftInitialization(composer, { prompt, whenDraftExists }) {
  if (composer.locked || dsh.locksAll) return "blocked";
  if (composer.draft && !(canAppend && whenDraftExists === "append")) return "preserved";
  updateComposer(composer, { draft: composer.draft ? `${composer.draft}\n${prompt}` : prompt });
  return "applied";
}

const workspaces = {
  items: ["w1", "w2"].map((workspaceId) => ({ workspaceId, title: `Workspace ${workspaceId}` })),
};
const injectable = {
  slots: {
    inject: (_name, start) => start(),
    register(options, component) {
      const entry = { ...options, component };
      entries.add(entry);
      return () => entries.delete(entry);
    },
  },
  sessions: {
    async create({ workspaceId }) {
      dsh.composers.created = createComposer(workspaceId);
      return "created";
    },
    scope: getOpenComposer,
    binding: getOpenComposer,
    ...(!canInitialize && { open: (current) => renderPage({ current }) }),
  },
  workspaces: { list: { getSnapshot: () => dsh.workspaces ?? workspaces, subscribe: () => () => {} } },
  conversation: {
    input: {
      for: (composer) => ({
        editor: {},
        state: { getSnapshot: () => getComposerSnapshot(composer), subscribe },
        setDraft: (draft) => updateComposer(composer, { draft, occurrences: [] }),
        notify: (_level, text) => composer.notices.push(text),
      }),
      ...(canInitialize && { requestDraftInitialization }),
    },
  },
};
const optional = {
  layout: { selectPanel: (panel) => renderPage({ panel }) },
  uiWorkspace: canInitialize ? { openSession: (current) => renderPage({ current, panel: null }) } : undefined,
};

if (query.has("transport")) {
  window.__DSH_TRANSPORT__ = { fetch: (route, init) => dsh.carried.push(route) && fetch(route, init) };
}

window.__ModuleLoader__ = {
  load({ id, factory }) {
    const plugin = factory((name) => ({ react: React, "react/jsx-runtime": jsxRuntime })[name]);
    const services = Object.fromEntries(plugin.inject.map((name) => [name, injectable[name]]));
    plugin.apply({ ...services, effect: (start) => start(), get: (name) => optional[name] });
    renderPage({ loaded: id });
  },
};
