import type { Page } from "playwright-core";
import { msg } from "../i18n/msg.ts";
import { withAbortSignal } from "../shared/async.ts";
import { DswebError } from "../shared/errors.ts";
import { type FetchInput, type FetchResult, fetchAllowedRoute } from "./fetchAllowedRoute.ts";

/** A request times out after the site has sent no data for this long. */
export const STALL_TIMEOUT_SECONDS = 20;
/** Detects an unresponsive browser, in which the shorter stall timer of `fetchAllowedRoute` cannot fire. */
const EVALUATE_TIMEOUT_MS = 180_000;

/** A browser tab that dsweb opened. */
export interface Tab {
  page: Page;
  /** The path of the browser's executable. Undefined for an attached browser. */
  executable?: string;
  /** Whether another dsweb process is waiting for this browser's profile. */
  hasWaiter(): boolean;
  /** Closes the browser that dsweb started, or only the tab in an attached browser. Never throws. */
  close(): Promise<void>;
}

export function createBrowserLostError(cause: unknown): DswebError {
  return new DswebError("unavailable", msg("browser.lost"), msg("browser.tryAgain"), { cause });
}

/** Runs `fetchAllowedRoute` with `input` in the tab's page. */
export async function fetchInTab(
  { page }: Tab,
  input: Omit<FetchInput, "stallTimeoutMs">,
  signal?: AbortSignal,
): Promise<FetchResult> {
  try {
    const result = page.evaluate(fetchAllowedRoute, { ...input, stallTimeoutMs: STALL_TIMEOUT_SECONDS * 1000 });
    return await withAbortSignal(withAbortSignal(result, AbortSignal.timeout(EVALUATE_TIMEOUT_MS)), signal);
  } catch (cause) {
    signal?.throwIfAborted();
    throw createBrowserLostError(cause);
  }
}
