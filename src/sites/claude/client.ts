import { msg } from "../../i18n/msg.ts";
import type { ChatSummary, Listing } from "../../model/chat.ts";
import { hasFailureReason } from "../../shared/errors.ts";
import { asArray, asNonEmptyString, asObject, asObjects, asTime, type JsonObject } from "../../shared/json.ts";
import { MergedLists, type ReadPage } from "../client/mergedLists.ts";
import { getNextOffset } from "../client/offsetPages.ts";
import {
  type Account,
  maskAccountLabel,
  type SiteApi,
  type SiteClient,
  type SiteResponse,
} from "../client/siteClient.ts";
import { isRequestScopedError, type SiteError, type SiteErrors } from "../client/siteErrors.ts";
import { normalizeTitle } from "../titles.ts";
import { parseClaudeChat } from "./chats.ts";

const PAGE_SIZE = 50;
/** Asks for content blocks, with their tool calls, in place of plain text. */
const RENDERING_QUERY = { rendering_mode: "messages", render_all_tools: "true" };

interface Organisation {
  id: string;
  name: string;
  isTeam: boolean;
}

/** The organisation whose list returned a summary, so that `downloadChat` requests only that one. */
const organisationIdBySummary = new WeakMap<ChatSummary, string>();

function detectError({ route, status, json }: SiteResponse, errors: SiteErrors): SiteError | undefined {
  const code = asObject(asObject(asObject(json).error).details).error_code;
  if (code === "account_session_invalid") return errors.create("signed-out");
  if (route === "share" && [400, 403, 404].includes(status)) return errors.create("share-not-found");
  if (route === "chat" && status === 404) return errors.create("chat-not-found");
  if (status !== 403) return undefined;
  if (route === "organizations") return errors.create("login-expired");
  return errors.create("organisation-forbidden");
}

/** Returns the organisations with the `chat` capability. `json` also lists API-only organisations. */
function parseChatOrganisations(json: unknown, errors: SiteErrors): [Organisation, ...Organisation[]] {
  if (!Array.isArray(json)) throw errors.create("missing-field", "organizations");
  if (json.length === 0) throw errors.create("signed-out");
  const rows = asObjects(json).filter((row) => asNonEmptyString(row.uuid) && Array.isArray(row.capabilities));
  if (rows.length === 0) throw errors.create("missing-field", "uuid, capabilities");
  const [first, ...others] = rows
    .filter((row) => asArray(row.capabilities).includes("chat"))
    .map((row) => ({
      id: String(row.uuid),
      name: asNonEmptyString(row.name) ?? "",
      isTeam: asArray(row.capabilities).includes("raven"),
    }));
  if (first) return [first, ...others];
  throw errors.create("no-chat-organisation");
}

/** No allowed route identifies the user, so the account is their personal organisation, which is named after them. */
function parseAccount(json: unknown, errors: SiteErrors): Account {
  const organisations = parseChatOrganisations(json, errors);
  const personal = organisations.find(({ name, isTeam }) => !isTeam && /@|['’]s Org|^personal/i.test(name));
  const { id, name } = personal ?? organisations[0];
  const otherIds = organisations.map((other) => other.id).filter((otherId) => otherId !== id);
  const label = name.replace(/['’]s Organi[sz]ation$/i, "") || id;
  return { id, otherIds, isShared: !personal, label: maskAccountLabel(label) };
}

function parseSummary(value: unknown, org: string): ChatSummary | undefined {
  const row = asObject(value);
  const [id, updatedAt] = [asNonEmptyString(row.uuid), asTime(row.updated_at) ?? asTime(row.created_at)];
  if (!id || !updatedAt) return undefined;
  const title = normalizeTitle(row.name);
  const chat = { site: "claude", id, title, updatedAt, pinned: row.is_starred === true };
  organisationIdBySummary.set(chat, org);
  return chat;
}

function createPageReader(
  api: SiteApi,
  org: string,
  filter: Record<string, string>,
  offset = 0,
): ReadPage<ChatSummary> {
  return async () => {
    const query = { limit: String(PAGE_SIZE), offset: String(offset), ...filter };
    const json = await api.get({ route: "list", ids: { org }, query });
    // The older form of this list is a bare array.
    const { data: rows, has_more: hasMore } = Array.isArray(json)
      ? { data: json, has_more: undefined }
      : asObject(json);
    if (!Array.isArray(rows)) throw api.errors.create("missing-field", "data");
    return {
      rows: rows.map((row) => parseSummary(row, org)),
      hasMore: hasMore === undefined ? rows.length === PAGE_SIZE : hasMore === true,
      next: hasMore === false ? undefined : createPageReader(api, org, filter, getNextOffset(offset, rows.length)),
    };
  };
}

const isForbiddenOrganisation = (error: unknown): boolean => hasFailureReason(error, "organisation-forbidden");

/** An expired login also gets HTTP 403. Throws in that case, so that it is not reported as a forbidden organisation. */
async function confirmLoginIfRefused(api: SiteApi, failures: unknown[]): Promise<void> {
  if (failures.some(isForbiddenOrganisation)) await api.refreshAccountJson();
}

/** HTTP 403 for the archived list of an otherwise readable organisation makes the listing incomplete. */
async function addArchivedList(api: SiteApi, lists: MergedLists, org: string): Promise<void> {
  const name = `${org}/archived`;
  await lists.addOffsetList(name, createPageReader(api, org, { archived: "true" })).catch(async (error: unknown) => {
    if (!isForbiddenOrganisation(error)) return lists.skipUnknownFilter(name, error);
    await api.refreshAccountJson();
    throw api.errors.create("archived-list-forbidden");
  });
}

/** The main list includes project chats. It may or may not include archived chats. */
async function* listChats(api: SiteApi, deadline?: number): AsyncGenerator<Listing> {
  const lists = new MergedLists(api.errors, deadline);
  const organisations = parseChatOrganisations(await api.getAccountJson(), api.errors);
  const errorsByOrg = new Map<string, unknown>();
  for (const { id } of organisations) {
    try {
      await lists.addOffsetList(id, createPageReader(api, id, {}));
      await lists.tryRead(() => addArchivedList(api, lists, id));
    } catch (error) {
      if (!isRequestScopedError(error)) throw error;
      errorsByOrg.set(id, error);
    }
  }
  const failures = [...errorsByOrg.values()];
  await confirmLoginIfRefused(api, failures);
  if (failures.length === organisations.length) throw failures[0];
  const reason = msg("live.organisationSkipped", api.errors.siteName);
  for (const [name, error] of errorsByOrg) {
    if (isForbiddenOrganisation(error)) lists.skippedLists.push({ name, reason, isExclusive: true });
    else lists.recordFailure(error);
  }
  yield* lists.iterateListings();
}

/** A chat's URL does not contain its organisation, so without a `summary` each organisation is tried in turn. */
async function downloadChat(api: SiteApi, id: string, summary: ChatSummary | undefined): Promise<JsonObject> {
  const knownOrgId = summary && organisationIdBySummary.get(summary);
  const candidates = knownOrgId
    ? [knownOrgId]
    : parseChatOrganisations(await api.getAccountJson(), api.errors).map((org) => org.id);
  const failures: unknown[] = [];
  for (const org of candidates) {
    try {
      return asObject(await api.get({ route: "chat", ids: { org, id }, query: { tree: "True", ...RENDERING_QUERY } }));
    } catch (error) {
      if (!isRequestScopedError(error)) throw error;
      failures.push(error);
    }
  }
  await confirmLoginIfRefused(api, failures);
  // A chat counts as missing only if no organisation failed with another error.
  const unexpectedError = failures.find(
    (error) => !hasFailureReason(error, "chat-not-found", "organisation-forbidden"),
  );
  if (unexpectedError) throw unexpectedError;
  const isPartlyForbidden = failures.some(isForbiddenOrganisation) && !failures.every(isForbiddenOrganisation);
  throw isPartlyForbidden ? api.errors.create("chat-not-in-allowed-organisations") : failures[0];
}

export const client: SiteClient = {
  origin: "https://claude.ai",
  pace: { chatMs: 500, listMs: 400, mixedMs: 400 },
  accountRoute: "organizations",
  listRoutes: ["list"],
  redirectAdvice: msg("live.unsupportedRegion", "Claude"),
  detectError,
  parseAccount,
  listChats,
  downloadChat,
  downloadShare: async (api, id) => asObject(await api.get({ route: "share", ids: { id }, query: RENDERING_QUERY })),
  parseChat: parseClaudeChat,
};
