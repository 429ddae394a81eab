import type { FetchResult, RouteResponse } from "../../browser/fetchAllowedRoute.ts";
import { STALL_TIMEOUT_SECONDS } from "../../browser/tab.ts";
import { tryParseJson } from "../../shared/json.ts";
import type { LiveSite, SiteResponse } from "./siteClient.ts";
import type { SiteError, SiteErrors } from "./siteErrors.ts";

/** CloudFront blocks with 403, Huawei's firewall with 418, and AWS's interstitial page comes with 202. */
const FIREWALL_STATUSES = [202, 403, 418];

export const isHtmlResponse = ({ body }: RouteResponse): boolean => /^\s*</.test(body);

/** A challenge is identified by a header or its page, and the user can pass it. Any other firewall response is a block. */
function detectFirewallError({ status, headers, body, json }: SiteResponse, errors: SiteErrors): SiteError | undefined {
  if (headers["x-amzn-waf-action"] || headers["cf-mitigated"]) return errors.create("challenge");
  if (json === undefined && /Just a moment/i.test(body)) return errors.create("challenge");
  const isBlockPage = json === undefined && (FIREWALL_STATUSES.includes(status) || /Request blocked/i.test(body));
  return isBlockPage || status === 418 || headers["block-event-id"] ? errors.create("blocked", status) : undefined;
}

function detectHttpError(response: SiteResponse, errors: SiteErrors): SiteError | undefined {
  const { status, json } = response;
  if (status === 429) return errors.create("rate-limited");
  if (status === 401) return errors.create("login-expired");
  if (status >= 500) return errors.create("server-error", status);
  if (status !== 200) return errors.create("unexpected-status", status);
  if (json !== undefined) return undefined;
  if (isHtmlResponse(response)) return errors.create("html-response");
  return errors.create("invalid-json");
}

function createRequestError(result: Exclude<FetchResult, RouteResponse>, errors: SiteErrors): SiteError {
  switch (result.outcome) {
    case "signed-out":
      return errors.create("signed-out");
    case "unreachable":
      return errors.create("unreachable");
    case "timed-out":
      return errors.create("timeout", STALL_TIMEOUT_SECONDS);
    case "redirected":
      return errors.create("redirected");
    case "refused":
      if (result.reason === "id") return errors.create("chat-not-found");
      return errors.create("route-not-allowed");
  }
}

/** Returns the JSON of a successful response. Throws a `SiteError` for any other `result`. */
export function parseResponse(result: FetchResult, site: LiveSite, errors: SiteErrors): unknown {
  if (result.outcome !== "response") throw createRequestError(result, errors);
  const response = { ...result, json: tryParseJson(result.body) };
  const error =
    detectFirewallError(response, errors) ?? site.detectError(response, errors) ?? detectHttpError(response, errors);
  if (error) throw error;
  return response.json;
}
