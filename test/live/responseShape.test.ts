import { expect, test } from "vitest";
import { describeResponse } from "../../src/sites/client/responseShape.ts";
import { createChatgptChat } from "../support/chatgptMockServer.ts";
import { createMockClaudeChat } from "../support/claudeMockServer.ts";
import { createHistories, wrapInEnvelope } from "../support/deepseek.ts";

const describeJsonShape = (json) =>
  describeResponse({ outcome: "response", route: "chat", status: 200, headers: {}, body: JSON.stringify(json) }).join(
    "\n",
  );

const toLetters = (n) => [...String(n)].map((digit) => "abcdefghij"[digit]).join("");

/** Replaces every leaf of `json` with a unique `createMarker(n)`, and adds such a marker as a key to every object. */
function injectMarkers(json, createMarker) {
  let count = 0;
  const visitValue = (value) => {
    if (Array.isArray(value)) return value.map(visitValue);
    if (typeof value !== "object" || value === null) return createMarker(count++);
    const entries = Object.entries(value).map(([key, inner]) => [key, visitValue(inner)]);
    return Object.fromEntries([...entries, [createMarker(count), createMarker(count++)]]);
  };
  return visitValue(json);
}

test.each([
  ["a short word", (n) => `qx${toLetters(n)}`],
  ["capitals", (n) => `QX${toLetters(n).toUpperCase()}`],
  ["snake case", (n) => `qx_${toLetters(n)}`],
  ["an id", (n) => `qx-${n}`],
  ["a number", () => 4711],
])("%s in every field and as a key is nowhere in the shape", (_, createMarker) => {
  for (const chat of [wrapInEnvelope(createHistories(1)[0]), createMockClaudeChat(0), createChatgptChat(0)]) {
    const shape = describeJsonShape(injectMarkers(chat, createMarker));
    expect(shape).toMatch(/(role|sender): (string|number)/);
    expect(shape).not.toMatch(/qx|4711/i);
  }
});

test.each([
  ["a postcode", { id: "a", postal_code: 47110, state: "QX" }],
  ["an invitation", { id: "a", invite_code: "QXFRIEND" }],
  ["a number in a row", { rows: [{ id: "a", code: 4711, mode: 4712 }] }],
  ["a map with one familiar key", { rows: [{ default: true, qxalice: true, qxbob: false }] }],
  ["a title as a key", { rows: [{ "new-project-plan": 1 }] }],
  ["a title as a type", { title: "new_project_plan", type: "new_project_plan" }],
  ["a date", { type: "v2-47-11" }],
  ["tags", { id: "a", tags: [{ type: "QXHEALTH" }] }],
])("%s is not mistaken for an identifier", (_, json) => {
  expect(describeJsonShape(json)).not.toMatch(/qx|47|project/i);
});

test.each([
  [wrapInEnvelope({ thread_digest: [] }), "thread_digest: empty array"],
  [{ detail: { code: "conversation_quarantined" } }, 'code: "conversation_quarantined"'],
  [{ rows: [{ id: "a", hologram: true, kind: "TOOL_VIDEO" }] }, /hologram: boolean\s+kind: "TOOL_VIDEO"/],
])("what the site has added to %j is shown", (json, expected) => {
  expect(describeJsonShape(json)).toMatch(expected);
});
