// Some tools store every version of a chat in one message list, with a parent id on each message.
import { asId, asObject, type JsonObject } from "../../shared/json.ts";
import { sortByCreation } from "../../sites/creationOrder.ts";

export interface MessageNode {
  message: JsonObject;
  id: string;
  /** Null for a root. */
  parentId: string | null;
}

const ID_KEY = /^(?:id|uuid|message_?id)$/i;
const PARENT_KEY = /^parent(?:_?message)?_?(?:id|uuid)?$/i;
const CURRENT_KEY = /^curr(?:ent)?_?(?:node|leaf|message)?_?(?:id)?$/i;

const findId = (json: JsonObject, keyPattern: RegExp): string | undefined =>
  Object.keys(json)
    .filter((key) => keyPattern.test(key))
    .map((key) => asId(json[key]))
    .find(Boolean);

/** The id of the last message of the branch that the user sees, if the file names it. */
export const findCurrentId = (json: JsonObject): string | undefined =>
  findId(json, CURRENT_KEY) ?? findId(asObject(json.conv), CURRENT_KEY);

/**
 * Links `messages` to their parents, with each parent before its children. A message without a valid parent id follows
 * the previous message. `isQuestion` identifies the user's messages.
 */
export function linkMessages(
  messages: JsonObject[],
  hasCurrentId: boolean,
  isQuestion: (message: JsonObject) => boolean,
): MessageNode[] {
  const ids = messages.map((message) => findId(message, ID_KEY));
  const idSet = new Set(ids);
  const parentIds = messages.map((message) => findId(message, PARENT_KEY));
  const hasParent = (index: number): boolean => idSet.has(parentIds[index]);
  if (idSet.has(undefined) || idSet.size < ids.length || !ids.some((_, index) => hasParent(index))) {
    return messages.map((message, index) => ({ message, id: `${index}`, parentId: index ? `${index - 1}` : null }));
  }
  // Some tools link only a reply to its question. A question without a parent then starts no new branch.
  const linksQuestions = hasCurrentId || messages.some((message, index) => isQuestion(message) && hasParent(index));
  const rootParentId = parentIds.find((_, index) => !hasParent(index));
  const nodes = messages.map((message, index) => {
    const isRoot = linksQuestions && parentIds[index] === rootParentId;
    const parentId = hasParent(index) ? parentIds[index] : isRoot ? null : ids[index - 1];
    return { message, id: ids[index] ?? "", parentId: parentId ?? null, time: undefined };
  });
  return sortByCreation(nodes);
}
