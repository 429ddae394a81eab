// Invented chats, in each of DeepSeek's shapes.

export const T0 = 1_790_000_000;

/** A stable id whose first eight characters differ from chat to chat. */
export const createUuid = (n) =>
  `${(Math.imul(n + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0")}-5b1a-4c57-9d53-${String(n).padStart(12, "0")}`;

/** `content` is the text, or a list of fragments. */
export function createMessage(id, parent, role, content, extra = {}) {
  const type = role === "USER" ? "REQUEST" : "RESPONSE";
  const fragments = typeof content === "string" ? [{ id: 1, type, content }] : content;
  return { message_id: id, parent_id: parent, role, status: "FINISHED", inserted_at: T0 + id, fragments, ...extra };
}

/** Creates one branch from `contents`, with alternating roles that start with the user. */
export const createBranch = (contents) =>
  contents.map((content, i) => createMessage(i + 1, i || null, i % 2 ? "ASSISTANT" : "USER", content));

/** The `biz_data` of `history_messages`. `session` overrides fields of `chat_session`. */
export function createHistory(messages, session = {}) {
  return {
    chat_session: {
      id: createUuid(0),
      title: "A chat",
      pinned: false,
      inserted_at: T0,
      updated_at: T0 + 9000,
      current_message_id: messages.at(-1)?.message_id ?? null,
      ...session,
    },
    chat_messages: messages,
    cache_control: "REPLACE",
  };
}

export const wrapInEnvelope = (data) => ({ code: 0, msg: "", data: { biz_code: 0, biz_msg: "", biz_data: data } });

/** A saved API response for a chat of one branch. */
export const createSavedResponse = (contents, session) =>
  wrapInEnvelope(createHistory(createBranch(contents), session));

/** Chats numbered from 0, each a minute older than the one before. */
export const createHistories = (count) =>
  Array.from({ length: count }, (_, n) =>
    createHistory(createBranch([`question ${n}`, `answer ${n}`]), {
      id: createUuid(n),
      title: `Chat ${n}`,
      updated_at: T0 - 60 * n + 0.125,
    }),
  );

const toIsoTime = (seconds) => new Date(Math.round(seconds * 1000)).toISOString();
const toBeijingTime = (seconds) => toIsoTime(seconds + 8 * 3600).replace("Z", "000+08:00");

/** An item of `conversations.json`. */
export function toMappingExport({ chat_session: session, chat_messages: messages }) {
  const mapping = { root: { id: "root", parent: null, children: [], message: null } };
  for (const { message_id: id, parent_id: parent, inserted_at: insertedAt, fragments } of messages) {
    const node = { files: [], model: "deepseek-chat", inserted_at: toBeijingTime(insertedAt), fragments };
    mapping[id] = { id: String(id), parent: String(parent ?? "root"), children: [], message: node };
    mapping[parent ?? "root"]?.children.push(String(id));
  }
  const { id, title, inserted_at: created, updated_at: updated } = session;
  return { id, title, inserted_at: toBeijingTime(created), updated_at: toBeijingTime(updated), mapping };
}

/** A file of `chat_sessions/` in a version 3 export. */
export function toVersion3Export({ chat_session: session, chat_messages: messages }) {
  return {
    ...session,
    inserted_at: toIsoTime(session.inserted_at),
    updated_at: toIsoTime(session.updated_at),
    messages: messages.map(({ message_id: id, inserted_at: insertedAt, ...rest }) => ({
      id,
      inserted_at: toIsoTime(insertedAt),
      ...rest,
    })),
  };
}
