// Invented chats in the shape of ChatGPT's export.

export const T0 = 1_780_000_000;

/** `content` is the text, a list of parts, or a whole content object. */
function createRawMessage(role, content, { name = null, ...extra } = {}) {
  const contentObject = Array.isArray(content) ? { content_type: "multimodal_text", parts: content } : content;
  return {
    author: { role, name },
    content: typeof content === "string" ? { content_type: "text", parts: [content] } : contentObject,
    status: "finished_successfully",
    recipient: "all",
    metadata: {},
    ...extra,
  };
}

export const createUserMessage = (content, extra) => createRawMessage("user", content, extra);
export const createAssistantMessage = (content, extra) => createRawMessage("assistant", content, extra);
export const createSystemMessage = (content) => createRawMessage("system", content);
export const createToolCall = (recipient, text) =>
  createAssistantMessage({ content_type: "code", language: "unknown", text }, { recipient, end_turn: false });
export const createToolResult = (name, content, metadata = {}) => createRawMessage("tool", content, { name, metadata });
export const createThoughts = (summary, content) =>
  createAssistantMessage({ content_type: "thoughts", thoughts: [{ summary, content }] });

export const createMarker = (...pieces) => `\ue200${pieces.join("\ue202")}\ue201`;

/** Nodes are `n1`, `n2`, …, each a child of the previous one unless its message names a `parent`. The last is current. */
export function createChatGptChat(messages, overrides = {}) {
  const mapping = { root: { id: "root", parent: null, children: [], message: null } };
  for (const [index, { parent = index ? `n${index}` : "root", ...message }] of messages.entries()) {
    const id = `n${index + 1}`;
    mapping[id] = { id, parent, children: [], message: { id, create_time: T0 + index, ...message } };
    mapping[parent]?.children.push(id);
  }
  const id = overrides.id ?? "c-1";
  const current = messages.length > 0 ? `n${messages.length}` : "root";
  const times = { create_time: T0, update_time: T0 + 9000 };
  return { id, conversation_id: id, title: "A chat", ...times, current_node: current, mapping, ...overrides };
}

/** The same chat as a slim export gives it: no children, and only the messages that `keep` accepts. */
export function toSlimExport(chat, keep = ({ author }) => author.role === "user" || author.role === "assistant") {
  const isKept = (id) => !chat.mapping[id].message || keep(chat.mapping[id].message);
  const findKeptAncestor = (id) => (id === null || isKept(id) ? id : findKeptAncestor(chat.mapping[id].parent));
  const nodes = Object.values(chat.mapping).filter(({ id }) => isKept(id));
  const mapping = Object.fromEntries(
    nodes.map(({ id, parent, message }) => [id, { id, parent: findKeptAncestor(parent), message }]),
  );
  return { ...chat, mapping, current_node: findKeptAncestor(chat.current_node) };
}
