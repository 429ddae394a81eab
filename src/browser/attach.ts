import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, posix, win32 } from "node:path";
import type { Browser } from "playwright-core";
import { type Msg, msg } from "../i18n/msg.ts";
import { withAbortSignal } from "../shared/async.ts";
import { DswebError, getErrorMessage } from "../shared/errors.ts";
import type { Reporter } from "../shared/reporter.ts";
import { openBlankTab } from "./newTab.ts";
import { connectBrowser, getDefaultContext } from "./playwright.ts";
import type { Tab } from "./tab.ts";

/** Time for the user to allow the connection in the browser. It is below the 60-second tool timeout of some agents. */
const CONSENT_TIMEOUT_SECONDS = 45;
const DEBUGGING_URL = /^((https?|wss?):\/\/|remote-debugging:\/\/)\S+$/i;

export function listTabbitDirectories(platform: NodeJS.Platform, env: NodeJS.ProcessEnv, home: string): string[] {
  if (platform === "win32") {
    return [
      win32.join(env.LOCALAPPDATA ?? home, "Tabbit Browser", "User Data"),
      win32.join(env.APPDATA ?? home, "Tabbit", "User Data"),
    ];
  }
  const root = platform === "darwin" ? posix.join(home, "Library/Application Support") : posix.join(home, ".config");
  return [posix.join(root, "Tabbit"), posix.join(root, "Tabbit Browser")];
}

/** Returns the endpoint for `connectOverCDP` that corresponds to `target`, the value of `--attach`. */
export function resolveDebuggingEndpoint(target: string): string {
  const name = target.toLowerCase();
  if (name === "chrome") return "remote-debugging://chrome";
  if (name === "edge" || name === "msedge") return "remote-debugging://msedge";
  if (name === "tabbit") {
    const directories = listTabbitDirectories(process.platform, process.env, homedir());
    const directory = directories.find((path) => existsSync(join(path, "DevToolsActivePort"))) ?? directories[0] ?? "";
    return `remote-debugging://chrome?userDataDir=${encodeURIComponent(directory)}`;
  }
  if (DEBUGGING_URL.test(target)) return target;
  if (/^[\w.-]+:\d+$/.test(target)) return `http://${target}`;
  throw new DswebError("usage", msg("browser.badAttach", target), msg("browser.badAttachFix"));
}

function createAttachError(target: string, cause: unknown): DswebError {
  const createError = (problem: Msg, fix: Msg): DswebError =>
    new DswebError("unavailable", problem, fix, { reason: "attach-failed", cause });
  // The setting on the inspect page opens a port, but serves no /json/version with the endpoint's URL.
  if (/Unexpected status 404/.test(getErrorMessage(cause)))
    return createError(msg("browser.noEndpoint", target), msg("browser.noEndpointFix"));
  if (cause instanceof Error && cause.name === "TimeoutError")
    return createError(msg("browser.noConsent", target, CONSENT_TIMEOUT_SECONDS), msg("browser.noConsentFix"));
  const settingsUrl = `${/edge$/i.test(target) ? "edge" : "chrome"}://inspect/#remote-debugging`;
  const isHttpEndpoint = /^https?:/i.test(resolveDebuggingEndpoint(target));
  return createError(msg("browser.cannotAttach", target), msg("browser.cannotAttachFix", settingsUrl, isHttpEndpoint));
}

interface Connection {
  browser: Promise<Browser>;
  users: Set<AttachedBrowser>;
}

/** Connections by endpoint. All sites share one, since Chrome prompts the user for each new connection. */
const connections = new Map<string, Connection>();

function getOrCreateConnection(endpoint: string): Connection {
  const existing = connections.get(endpoint);
  if (existing) return existing;
  // Without the untyped option `maxPageAttachTime`, Playwright waits for every tab, and a suspended one never responds.
  const options = { timeout: CONSENT_TIMEOUT_SECONDS * 1000, maxPageAttachTime: 1 };
  const connection = { browser: connectBrowser(endpoint, options), users: new Set<AttachedBrowser>() };
  const removeConnection = (): void => {
    if (connections.get(endpoint) === connection) connections.delete(endpoint);
  };
  connection.browser.then((browser) => {
    browser.on("disconnected", removeConnection);
    // With no listener, Playwright would dismiss the dialogs of the user's own tabs.
    for (const context of browser.contexts()) context.on("dialog", () => {});
  }, removeConnection);
  connections.set(endpoint, connection);
  return connection;
}

/** A browser that the user is running. The connection outlasts the tabs that dsweb opens in it. */
export class AttachedBrowser {
  readonly #target: string;
  #endpoint: string;

  constructor(target: string) {
    this.#target = target;
    this.#endpoint = resolveDebuggingEndpoint(target);
  }

  async openTab(reporter: Reporter, signal?: AbortSignal): Promise<Tab> {
    // Resolved again, since Tabbit may have started in either of its directories since the last attempt.
    if (!connections.has(this.#endpoint)) this.#endpoint = resolveDebuggingEndpoint(this.#target);
    const connection = getOrCreateConnection(this.#endpoint);
    connection.users.add(this);
    try {
      const page = await openBlankTab(getDefaultContext(await withAbortSignal(connection.browser, signal)));
      reporter.debug(`attached to ${this.#target}`);
      return { page, hasWaiter: () => false, close: () => page.close().catch(() => {}) };
    } catch (error) {
      signal?.throwIfAborted();
      throw createAttachError(this.#target, error);
    }
  }

  /** Ends the connection, unless another site is using it. The browser goes on running. */
  async disconnect(): Promise<void> {
    const connection = connections.get(this.#endpoint);
    if (!connection?.users.delete(this) || connection.users.size > 0) return;
    connections.delete(this.#endpoint);
    // Not awaited: the browser may still be asking for consent.
    connection.browser.then((browser) => browser.close()).catch(() => {});
  }
}
