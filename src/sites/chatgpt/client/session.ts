import type { RouteCall } from "../../../browser/fetchAllowedRoute.ts";
import { hasFailureReason } from "../../../shared/errors.ts";
import { asNonEmptyString, asObject, type JsonObject } from "../../../shared/json.ts";
import { type Account, maskAccountLabel, type SiteApi } from "../../client/siteClient.ts";
import type { SiteErrors } from "../../client/siteErrors.ts";
import { findString } from "../../fields.ts";

export function parseSessionAccount(session: unknown, errors: SiteErrors): Account {
  const user = asObject(asObject(session).user);
  const id = findString(user.id, user.email);
  if (!id) throw errors.create("missing-field", "user.id");
  return { id, label: maskAccountLabel(findString(user.email, user.name) ?? id) };
}

/** Whether the session's active workspace is a team's, and not the user's own. */
export function isSharedWorkspace(session: unknown): boolean {
  const { structure, planType } = asObject(asObject(session).account);
  return structure === "workspace" || /team|business|enterprise|edu/i.test(asNonEmptyString(planType) ?? "");
}

async function getInWorkspace(api: SiteApi, call: RouteCall, session: unknown): Promise<JsonObject> {
  const workspace = asNonEmptyString(asObject(asObject(session).account).id);
  return asObject(await api.get({ ...call, headers: workspace ? { "chatgpt-account-id": workspace } : {} }));
}

/**
 * Sends `call` for the active workspace. The session is read first, because a signed-out list is empty and not an
 * error. An expired token gets "login-expired" or "chat-inaccessible", so those are retried once with a new token.
 */
export async function getAuthenticatedJson(api: SiteApi, call: RouteCall): Promise<JsonObject> {
  const session = await api.getAccountJson();
  try {
    return await getInWorkspace(api, call, session);
  } catch (error) {
    if (!hasFailureReason(error, "login-expired", "chat-inaccessible")) throw error;
    return getInWorkspace(api, call, await api.refreshAccountJson());
  }
}
