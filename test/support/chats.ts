// Invented chats in dsweb's own model, for the parts that no DeepSeek format has.

/** Creates a linear chat with alternating roles. A turn is a text, a list of parts, or the fields of a message. */
export function createChat(turns, fields = {}) {
  const messages = turns.map((turn, index) => ({
    id: `${index + 1}`,
    parentId: index ? `${index}` : null,
    role: index % 2 ? "assistant" : "user",
    status: "finished",
    ...(typeof turn === "string"
      ? { parts: [{ type: "text", text: turn }] }
      : Array.isArray(turn)
        ? { parts: turn }
        : turn),
  }));
  return {
    id: "c",
    site: "deepseek",
    title: "A chat",
    updatedAt: 1.79e12,
    pinned: false,
    gaps: [],
    messages,
    ...fields,
  };
}

export const formatCodeFence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\``;
