import type { MessageTree } from "../../model/branches.ts";
import type { Message } from "../../model/chat.ts";
import type { JsonObject } from "../../shared/json.ts";
import { sortByCreation, type TreeNode } from "../creationOrder.ts";
import { parseStepContent } from "./content.ts";
import { ReplyParser } from "./reply.ts";
import { parseStep, type Step } from "./steps.ts";
import { getEditTimes } from "./writingBlocks.ts";

export interface MappingNode extends TreeNode {
  rawMessage: JsonObject | undefined;
}

/** The nearest visible ancestor of a node, the id of an ancestor that is missing from the file, or null at the root. */
type Ancestor = VisibleNode | string | null;

interface VisibleNode {
  node: MappingNode;
  step: Step;
  ancestor: Ancestor;
  childCount: number;
  group: NodeGroup | undefined;
}

/** The nodes that become one message. */
interface NodeGroup {
  first: VisibleNode;
  steps: Step[];
  id: string;
  /** The `ID_RANKS` value of the node that provided `id`. */
  idRank: number;
  /** The last node has several children, which are alternative versions of the rest of the reply. */
  endsAtFork: boolean;
  /** The reply parsed from `steps`. For a question, the preceding reply. */
  reply: ReplyParser | undefined;
}

/**
 * A group takes the id of its first node with the highest rank. Slim exports omit tool messages but never the answer,
 * and a group grows only at its end, so every snapshot of a chat yields the same id.
 */
const ID_RANKS: Partial<Record<Step["kind"], number>> = { answer: 3, thought: 2, call: 1 };

const getGroup = (ancestor: Ancestor): NodeGroup | undefined =>
  typeof ancestor === "string" ? undefined : ancestor?.group;

const getMessageId = (ancestor: Ancestor): string | null =>
  typeof ancestor === "string" ? ancestor : (ancestor?.group?.id ?? null);

/** Groups the nodes between two questions. A fork ends a group, and each of its children starts a new one. */
function groupNodes(visibleNodes: VisibleNode[]): NodeGroup[] {
  const groups: NodeGroup[] = [];
  for (const visible of visibleNodes) {
    const { node, step, ancestor } = visible;
    const idRank = ID_RANKS[step.kind] ?? 0;
    if (
      typeof ancestor === "object" &&
      ancestor?.group &&
      ancestor.step.kind !== "question" &&
      step.kind !== "question"
    ) {
      if (ancestor.childCount === 1) visible.group = ancestor.group;
      else ancestor.group.endsAtFork = true;
    }
    if (!visible.group) {
      visible.group = { first: visible, steps: [], id: node.id, idRank, endsAtFork: false, reply: undefined };
      groups.push(visible.group);
    } else if (idRank > visible.group.idRank) Object.assign(visible.group, { id: node.id, idRank });
    visible.group.steps.push(step);
  }
  return groups;
}

function toMessage(group: NodeGroup): Message | undefined {
  const { node, step, ancestor } = group.first;
  const id = group.id;
  const parentId = getMessageId(ancestor);
  const createdAt = node.time;
  const previousReply = getGroup(ancestor)?.reply;
  if (step.kind === "question") {
    group.reply = previousReply;
    return { id, parentId, role: "user", status: "finished", createdAt, parts: parseStepContent(step) };
  }
  group.reply = new ReplyParser(group.steps, previousReply);
  const { parts } = group.reply;
  if (group.endsAtFork && parts.length === 0 && parentId !== null) {
    // The versions have no visible content in common, so the question becomes their parent.
    group.id = parentId;
    return undefined;
  }
  const status = group.endsAtFork ? "finished" : group.reply.status;
  const message: Message = { id, parentId, role: "assistant", status, createdAt, parts };
  for (const time of group.steps.flatMap(({ metadata }) => getEditTimes(metadata)))
    message.editedAt = Math.max(time, message.editedAt ?? 0);
  return message;
}

export function parseMessageTree(nodes: MappingNode[], currentNode?: string): MessageTree {
  // Maps a node's id to the node if it is visible, and otherwise to its nearest visible ancestor.
  const nearestVisible = new Map<string | null, Ancestor>([[null, null]]);
  const findNearestVisible = (id: string | null): Ancestor => {
    const found = nearestVisible.get(id);
    return found === undefined ? id : found;
  };
  const visibleNodes: VisibleNode[] = [];
  for (const node of sortByCreation(nodes)) {
    const ancestor = findNearestVisible(node.parentId);
    const step = node.rawMessage && parseStep(node.rawMessage);
    const visible = step && { node, step, ancestor, childCount: 0, group: undefined };
    nearestVisible.set(node.id, visible ?? ancestor);
    if (!visible) continue;
    visibleNodes.push(visible);
    if (ancestor && typeof ancestor === "object") ancestor.childCount++;
  }
  const messages = groupNodes(visibleNodes).flatMap((group) => toMessage(group) ?? []);
  return { messages, currentId: getMessageId(findNearestVisible(currentNode ?? null)) ?? undefined };
}
