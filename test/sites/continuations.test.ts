import { describe, expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { parseClaudeMessage as toClaudeMessage } from "../../src/sites/claude/messages.ts";
import { parseDeepSeekMessage as toDeepSeekMessage } from "../../src/sites/deepseek/messages.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";
import { createAssistantMessage, createChatGptChat, createUserMessage } from "../support/chatgpt.ts";

describe.each([
  [
    "ChatGPT",
    (texts) =>
      parseSnapshot(createChatGptChat([createUserMessage("Go"), ...texts.map((text) => createAssistantMessage(text))]))
        .chat.messages[1],
  ],
  ["Claude", (texts) => toClaudeMessage({ content: texts.map((text) => ({ type: "text", text })) }, undefined)],
  [
    "DeepSeek",
    (texts) =>
      toDeepSeekMessage({ fragments: texts.map((content) => ({ type: "RESPONSE", content })) }, "2", "1", "assistant"),
  ],
])("%s, with no record of a truncation", (_, readReply) => {
  test("text that is split inside a code fence is joined", () => {
    const texts = ["```py\nfor bed in be", "ds:\n    wa", "ter(bed)\n```\n\nDone."];
    expect(getMessageText(readReply(texts))).toBe(texts.join(""));
  });

  test("separate paragraphs, and a restarted code block, are not joined", () => {
    expect(readReply(["One.", "```py\nfor", "```py\nfor bed\n```"]).parts).toHaveLength(3);
  });
});
