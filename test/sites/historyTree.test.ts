import { expect, test } from "vitest";
import { getMessageText } from "../../src/model/chat.ts";
import { parseSnapshot } from "../../src/sites/parseSnapshot.ts";

const createChat = (reply) => ({
  id: "c-1",
  title: "Tides",
  chat: { history: { currentId: "a", messages: { a: { role: "assistant", parentId: null, content: "", ...reply } } } },
});

test("Open WebUI pairs each tool call with its output by call_id", () => {
  const output = [
    { type: "function_call", call_id: "1", name: "high", arguments: "{}" },
    { type: "function_call", call_id: "2", name: "low", arguments: "{}" },
    { type: "function_call_output", call_id: "2", output: "06:10" },
    { type: "function_call_output", call_id: "1", output: [{ type: "input_text", text: "12:20" }] },
    { type: "function_call_output", call_id: "3", output: "no call" },
  ];
  expect(parseSnapshot(createChat({ output })).chat.messages[0].parts).toMatchObject([
    { name: "high", input: "{}", output: "12:20" },
    { name: "low", input: "{}", output: "06:10" },
    { name: "tool", output: "no call" },
  ]);
});

test("Qwen's saved response is read without request_id", () => {
  const { chat } = parseSnapshot({
    success: true,
    data: createChat({ content_list: [{ phase: "answer", content: "Noon." }] }),
  });
  expect([chat.site, getMessageText(chat.messages[0])]).toEqual(["qwen", "Noon."]);
});
