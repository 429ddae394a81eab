// Invented chats in the shape of Claude's export.

const T0 = Date.UTC(2026, 4, 1);
export const ROOT = "00000000-0000-4000-8000-000000000000";

export const toTimestamp = (seconds) => new Date(T0 + seconds * 1000).toISOString().replace("Z", "000Z");

const toBlock = (block) => (typeof block === "string" ? { type: "text", text: block, citations: [] } : block);

/** `content` is the text, or a list of texts and blocks. */
const createRawMessage = (sender, content, extra) => ({
  sender,
  text: "",
  content: [content].flat(2).map(toBlock),
  ...extra,
});

export const createHumanMessage = (content, extra) => createRawMessage("human", content, extra);
export const createClaudeReply = (content, extra) => createRawMessage("assistant", content, extra);

/** A call and its result, with no ids, as in older exports. */
export const createToolBlocks = (name, input, result = {}) => [
  { type: "tool_use", name, input },
  { type: "tool_result", name, content: [{ type: "text", text: "OK" }], is_error: false, ...result },
];

/** Messages are `m1`, `m2`, …, each a child of the previous one unless it names a `parent`. */
export function createClaudeChat(messages, overrides = {}) {
  return {
    uuid: "c-1",
    name: "A chat",
    created_at: toTimestamp(0),
    updated_at: toTimestamp(9000),
    account: { uuid: "account-1" },
    chat_messages: messages.map(({ parent, ...message }, index) => ({
      uuid: `m${index + 1}`,
      parent_message_uuid: parent ?? (index ? `m${index}` : ROOT),
      created_at: toTimestamp(index),
      attachments: [],
      files: [],
      ...message,
    })),
    ...overrides,
  };
}
