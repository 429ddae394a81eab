// Invented chats in the shape of Qwen's and Open WebUI's exports.

const T0 = 1_780_000_000;

export const createAnswerBlock = (content) => ({ phase: "answer", status: "finished", role: "assistant", content });

export const createSearchBlock = (queries, pages) => ({
  phase: "web_search",
  role: "function",
  content: "",
  function_call: { name: "web_search", arguments: JSON.stringify({ queries }) },
  extra: { web_search_info: pages },
});

/** Messages are `m0`, `m1`, …, in one branch with alternating roles. Each of `turns` is a text or a message's fields. */
export function createOpenWebUiChat(turns, overrides = {}) {
  const messages = turns.map((turn, index) => ({
    id: `m${index}`,
    parentId: index ? `m${index - 1}` : null,
    role: index % 2 ? "assistant" : "user",
    content: "",
    timestamp: T0 + (index >> 1),
    ...(typeof turn === "string" ? { content: turn } : turn),
  }));
  const history = {
    messages: Object.fromEntries(messages.map((message) => [message.id, message])),
    currentId: messages.at(-1)?.id,
  };
  return {
    id: "q-1",
    user_id: "PRIVATE",
    title: "A chat",
    chat: { history },
    created_at: T0,
    updated_at: T0 + 60,
    ...overrides,
  };
}

export function createQwenChat(turns, overrides = {}) {
  const toBlocks = (turn, index) =>
    index % 2 && typeof turn === "string" ? { content_list: [createAnswerBlock(turn)] } : turn;
  return createOpenWebUiChat(turns.map(toBlocks), { chat_type: "t2t", ...overrides });
}
