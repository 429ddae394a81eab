// The three sites' list walkers, on an in-process request function whose chats change between two requests.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { client as chatgpt } from "../../src/sites/chatgpt/client.ts";
import { client as claude } from "../../src/sites/claude/client.ts";
import { ExpiringCache } from "../../src/sites/client/expiringCache.ts";
import { SiteErrors } from "../../src/sites/client/siteErrors.ts";
import { client as deepseek } from "../../src/sites/deepseek/client.ts";
import { readListing } from "../../src/sources/chooseChat.ts";

const START_TIME = 1_700_000_000;
const PAGE_SIZE = 12;
const SESSION = { user: { id: "user" } };
const ORGANISATIONS = [{ uuid: "org", name: "Team", capabilities: ["chat"] }];

const makeChats = (count) =>
  Array.from({ length: count }, (_, index) => ({ id: `old-${index}`, time: START_TIME - index, pinned: false }));
const toIso = ({ time }) => new Date(time * 1000).toISOString();
const toItem = (chat) => ({ id: chat.id, update_time: toIso(chat) });

function getPage(chats, offset) {
  const end = Number(offset) + PAGE_SIZE;
  return {
    rows: chats.toSorted((a, b) => b.time - a.time).slice(Number(offset), end),
    end,
    hasMore: end < chats.length,
  };
}

function getChatgptResponse(chats, { route, query }) {
  if (route === "projects" || query.is_archived || query.conversation_origin) return { items: [], total: 0 };
  const { rows, end, hasMore } = getPage(chats, query.offset);
  return { items: rows.map(toItem), total: hasMore ? end + 1 : chats.length };
}

function getChatgptProjectResponse(chats, { route, query }) {
  if (route === "list") return { items: [], total: 0 };
  if (route === "projects") return { items: [{ gizmo: { id: "g-p-1" } }] };
  const { rows, end, hasMore } = getPage(chats, query.cursor);
  return { items: rows.map(toItem), cursor: hasMore ? String(end) : null };
}

function getClaudeResponse(chats, { query }) {
  const { rows, hasMore } = getPage(query.archived ? [] : chats, query.offset);
  return { data: rows.map((chat) => ({ uuid: chat.id, updated_at: toIso(chat) })), has_more: hasMore };
}

function getDeepseekResponse(chats, { query }) {
  const getRank = ({ pinned, time }) => (pinned ? 1e10 : 0) + time;
  const cursor = {
    pinned: query["lte_cursor.pinned"] === "true",
    time: Number(query["lte_cursor.updated_at"] ?? Infinity),
  };
  const rows = chats
    .filter((chat) => (query["gte_cursor.pinned"] ? chat.pinned : getRank(chat) <= getRank(cursor)))
    .sort((a, b) => getRank(b) - getRank(a))
    .map(({ id, pinned, time }) => ({ id, pinned, updated_at: time }));
  return { data: { biz_data: { chat_sessions: rows.slice(0, PAGE_SIZE), has_more: rows.length > PAGE_SIZE } } };
}

const SITES = {
  chatgpt: [chatgpt, SESSION, getChatgptResponse],
  "a chatgpt project": [chatgpt, SESSION, getChatgptProjectResponse],
  claude: [claude, ORGANISATIONS, getClaudeResponse],
  deepseek: [deepseek, {}, getDeepseekResponse],
};

function walkList(reader, account, respond, { isEnough = () => false, deadline = undefined } = {}) {
  const getAccount = async () => account;
  const api = {
    errors: new SiteErrors({ displayName: "Site" }, { flags: "" }),
    cache: new ExpiringCache(),
    getAccountJson: getAccount,
    refreshAccountJson: getAccount,
    get: async (call) => respond(call),
  };
  return readListing({ source: { list: () => reader.listChats(api, deadline) } }, isEnough);
}

/** `changesByRequest[n]` is applied after request `n`. Also returns the original chats that were never deleted. */
async function walkChangingList(siteName, chatCount, changesByRequest, options = {}) {
  const [reader, account, respond] = SITES[siteName];
  const chats = makeChats(chatCount);
  const pendingChanges = [...changesByRequest];
  let time = START_TIME;
  const respondAndChange = (call) => {
    const response = respond(chats, call);
    for (const [kind, position] of pendingChanges.shift() ?? []) {
      const index = position % chats.length;
      if (kind === "add" || chats.length === 0) chats.push({ id: `new-${++time}`, time, pinned: false });
      else if (kind === "delete") chats.splice(index, 1);
      else if (kind === "pin") chats[index].pinned = true;
      else chats[index].time = ++time;
    }
    return response;
  };
  const listing = await walkList(reader, account, respondAndChange, options);
  return { listing, remainingChats: chats.filter(({ id }) => id.startsWith("old-")) };
}

const changeArbitrary = fc.tuple(fc.constantFrom("update", "add", "delete", "pin"), fc.nat(99));

test.each(Object.keys(SITES))(
  "a list of %s has every chat that existed throughout, or is reported as incomplete",
  async (siteName) => {
    const RUN_COUNT = 400;
    let completeCount = 0;
    const changes = fc.array(
      fc.oneof(fc.array(changeArbitrary, { maxLength: 2 }), fc.array(changeArbitrary, { maxLength: 15, size: "max" })),
    );
    const property = fc.asyncProperty(fc.integer({ min: 1, max: 70 }), changes, async (chatCount, changesByRequest) => {
      const { listing, remainingChats } = await walkChangingList(siteName, chatCount, changesByRequest);
      if (listing.gaps.length > 0) return;
      completeCount++;
      const listedIds = new Set(listing.chats.map(({ id }) => id));
      expect(remainingChats.filter(({ id }) => !listedIds.has(id))).toEqual([]);
    });
    await fc.assert(property, { seed: 19, numRuns: RUN_COUNT });
    expect(completeCount).toBeGreaterThan(RUN_COUNT / 2);
  },
);

test.each(["chatgpt", "claude", "deepseek"])(
  "a caller that stops early on %s gets a chat that moved up",
  async (name) => {
    const isEnough = ({ chats }) => chats.length > PAGE_SIZE;
    const { listing } = await walkChangingList(name, 70, [[["update", 60]]], { isEnough });
    expect(listing.chats[0].id).toBe("old-60");
    expect(listing.gaps).toEqual([]);
  },
);

test("an archived list that is empty once is read again at the end", async () => {
  let archivedRequestCount = 0;
  const respond = (call) =>
    call.query.is_archived && ++archivedRequestCount > 1
      ? { items: [toItem({ id: "archived", time: 1 })] }
      : getChatgptResponse(makeChats(1), call);
  expect((await walkList(chatgpt, SESSION, respond)).chats.map(({ id }) => id)).toEqual(["old-0", "archived"]);
});

test("projects that are unread at the deadline make the list incomplete", async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ["Date"], now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const respond = (call) => {
    vi.setSystemTime(Date.now() + 1000);
    if (call.route === "list") return getChatgptResponse(makeChats(1), call);
    const projects = Array.from({ length: 56 }, (_, index) => ({ gizmo: { id: `g-p-${index}` } }));
    return { items: call.route === "projects" ? projects : [] };
  };
  const listing = await walkList(chatgpt, SESSION, respond, { deadline: 40_000 });
  expect(listing).toMatchObject({ chats: [{ id: "old-0" }], gaps: [{ code: "live.listTimedOut" }] });
  expect(Date.now()).toBe(41_000);
});
