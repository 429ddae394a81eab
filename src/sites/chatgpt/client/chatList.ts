import type { RouteCall } from "../../../browser/fetchAllowedRoute.ts";
import { msg } from "../../../i18n/msg.ts";
import type { ChatSummary, Listing } from "../../../model/chat.ts";
import { asId, asNonEmptyString, asNumber, asObject, asTime, type JsonObject } from "../../../shared/json.ts";
import { MergedLists, type ReadPage, UNKNOWN_FILTER_STATUSES } from "../../client/mergedLists.ts";
import { getNextOffset } from "../../client/offsetPages.ts";
import type { SiteApi } from "../../client/siteClient.ts";
import { hasHttpStatus, isRequestScopedError } from "../../client/siteErrors.ts";
import { findString } from "../../fields.ts";
import { normalizeTitle } from "../../titles.ts";
import { getAuthenticatedJson, isSharedWorkspace, parseSessionAccount } from "./session.ts";

/** The maximum page size of each route. A larger one gets HTTP 422. */
const PAGE_SIZE = { chats: 100, projects: 50 };
/** The query parameters of each filtered list, by list name. */
const FILTERS = { archived: { is_archived: "true" }, tpp: { conversation_origin: "tpp" } };
type FilterName = keyof typeof FILTERS;

function parseSummary(value: unknown): ChatSummary | undefined {
  const row = asObject(value);
  const [id, updatedAt] = [asNonEmptyString(row.id), asTime(row.update_time) ?? asTime(row.create_time)];
  if (!id || !updatedAt) return undefined;
  const title = normalizeTitle(row.title);
  return { site: "chatgpt", id, title, updatedAt, pinned: row.is_starred === true || Boolean(row.pinned_time) };
}

function parseProject(value: unknown): { id: string } | undefined {
  const outer = asObject(asObject(value).gizmo);
  const id = findString(asObject(outer.gizmo).id, outer.id);
  return id ? { id } : undefined;
}

/**
 * Requests the page at `offset` of the main list, or of the list that `filter` selects. An expired token gets no error,
 * only `{items: [], total: 0}`, so an unexpectedly empty page is requested again with a new token.
 */
async function getListPage(api: SiteApi, filter: Record<string, string>, offset: number): Promise<JsonObject> {
  const query = { offset: String(offset), limit: String(PAGE_SIZE.chats), order: "updated", ...filter };
  const page = await getAuthenticatedJson(api, { route: "list", query });
  const isEmpty = Array.isArray(page.items) && page.items.length === 0;
  const isSuspect = offset > 0 ? page.total === 0 : Object.keys(filter).length === 0;
  if (!isEmpty || !isSuspect) return page;
  await api.refreshAccountJson();
  return getAuthenticatedJson(api, { route: "list", query });
}

/** `total` may be null or wrong, so only a page without a new chat ends the list. */
function createOffsetPageReader(api: SiteApi, filter: Record<string, string>, offset = 0): ReadPage<ChatSummary> {
  return async () => {
    const { items, total } = await getListPage(api, filter, offset);
    if (!Array.isArray(items)) throw api.errors.create("missing-field", "items");
    return {
      rows: items.map(parseSummary),
      hasMore: items.length >= PAGE_SIZE.chats || (asNumber(total) ?? 0) > offset + items.length,
      next: createOffsetPageReader(api, filter, getNextOffset(offset, items.length)),
    };
  };
}

function createCursorPageReader<Row>(
  api: SiteApi,
  call: RouteCall,
  parseRow: (value: unknown) => Row | undefined,
): ReadPage<Row> {
  return async () => {
    const page = await getAuthenticatedJson(api, call);
    if (!Array.isArray(page.items)) throw api.errors.create("missing-field", "items");
    const cursor = asId(page.cursor);
    return {
      rows: page.items.map(parseRow),
      hasMore: cursor !== undefined,
      next: cursor ? createCursorPageReader(api, { ...call, query: { ...call.query, cursor } }, parseRow) : undefined,
    };
  };
}

/** If the projects route returns 404, the project lists are skipped. The main list normally includes their chats. */
function createProjectsPageReader(api: SiteApi, lists: MergedLists): ReadPage<{ id: string }> {
  const query = { conversations_per_gizmo: "0", limit: String(PAGE_SIZE.projects) };
  return () =>
    createCursorPageReader(api, { route: "projects", query }, parseProject)().catch((error: unknown) => {
      if (!hasHttpStatus(error, [404])) throw error;
      lists.skippedLists.push({ name: "projects", reason: msg("live.noProjectList", api.errors.siteName) });
      return { rows: [], hasMore: false };
    });
}

/** Returns the row of chat `id`, if it is on the first page of the main list. */
export async function findRecentRow(api: SiteApi, id: string): Promise<ChatSummary | undefined> {
  try {
    return (await createOffsetPageReader(api, {})()).rows.find((row) => row?.id === id);
  } catch (error) {
    if (isRequestScopedError(error)) return undefined;
    throw error;
  }
}

/** Adds the filtered lists `names`, and returns the names of those that were empty. */
async function addFilteredLists(api: SiteApi, lists: MergedLists, names: FilterName[]): Promise<FilterName[]> {
  const emptyNames: FilterName[] = [];
  for (const name of names) {
    // Every account has an archived list. The origin `tpp` may be unknown to the site, or forbidden for the account.
    const refusalStatuses = name === "tpp" ? [...UNKNOWN_FILTER_STATUSES, 403] : [];
    const rowCount = await lists.tryRead(() =>
      lists
        .addOffsetList(name, createOffsetPageReader(api, FILTERS[name]))
        .catch((error: unknown) => lists.skipUnknownFilter(name, error, refusalStatuses)),
    );
    if (rowCount === 0) emptyNames.push(name);
  }
  return emptyNames;
}

async function readProjectIds(api: SiteApi, lists: MergedLists): Promise<Set<string>> {
  const ids = new Set<string>();
  const addIds = (rows: { id: string }[]): void => {
    // Any other gizmo is a custom GPT, whose chats are in the main list.
    for (const { id } of rows) if (id.startsWith("g-p-")) ids.add(id);
  };
  const readFirst = createProjectsPageReader(api, lists);
  await lists.verifyCursorList(readFirst, addIds, await lists.readCursorList(readFirst, addIds));
  return ids;
}

/** Each project costs a request, so with `allowsCache` a project's chats may come from an earlier listing. */
async function addProjectLists(api: SiteApi, lists: MergedLists, allowsCache: boolean): Promise<void> {
  const accountId = parseSessionAccount(await api.getAccountJson(), api.errors).id;
  const addChats = (chats: ChatSummary[]): void => lists.addChats(chats, "projects");
  const query = { cursor: "0", limit: String(PAGE_SIZE.projects) };
  let usesCache = false;
  for (const project of await readProjectIds(api, lists)) {
    const cacheKey = `${accountId}/${project}`;
    const cachedChats = allowsCache && api.cache.get<ChatSummary[]>(cacheKey);
    if (cachedChats) {
      addChats(cachedChats);
      usesCache = true;
      continue;
    }
    const readFirst = createCursorPageReader(api, { route: "projectChats", ids: { project }, query }, parseSummary);
    const pass = await lists.readCursorList(readFirst, addChats);
    if (pass) api.cache.set(cacheKey, pass.rows);
    lists.deferCheck(project, async () => {
      const verifiedPass = await lists.verifyCursorList(readFirst, addChats, pass);
      if (pass !== verifiedPass) api.cache.set(cacheKey, verifiedPass?.rows);
    });
  }
  if (usesCache)
    lists.skippedLists.push({ name: "cached", reason: msg("live.projectListsCached", api.errors.siteName) });
}

/** Archived chats have a separate list. The main list may also omit project chats and those with the origin `tpp`. */
export async function* listChatGptChats(api: SiteApi, deadline?: number): AsyncGenerator<Listing> {
  if (isSharedWorkspace(await api.getAccountJson())) api.reportCaveat(msg("live.activeWorkspace", api.errors.siteName));
  const lists = new MergedLists(api.errors, deadline);
  await lists.addOffsetList("main", createOffsetPageReader(api, {}));
  const session = await api.getAccountJson();
  let emptyNames = await addFilteredLists(api, lists, ["archived", "tpp"]);
  await addProjectLists(api, lists, deadline !== undefined);

  // An expired token gets empty lists. They are read again if the token has been renewed since, or else at the end.
  const rereadEmptyLists = async (): Promise<void> => {
    await addFilteredLists(api, lists, emptyNames);
    emptyNames = [];
  };
  if ((await api.getAccountJson()) !== session) await rereadEmptyLists();
  yield* lists.iterateListings(async () => {
    if (emptyNames.length > 0) await lists.tryRead(() => api.refreshAccountJson());
    await rereadEmptyLists();
  });
}
