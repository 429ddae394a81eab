export interface TreeNode {
  id: string;
  parentId: string | null;
  time: number | undefined;
}

/** `time` is the sort key: the node's own time, or its parent's if that is later. */
interface SortEntry<Node> {
  node: Node;
  seen: boolean;
  time: number | undefined;
  parent: SortEntry<Node> | undefined;
}

/**
 * Sorts `nodes` from oldest to newest, and drops duplicate ids. Timestamps may be missing or earlier than the parent's,
 * so a node counts as no older than its parent. Only a node in a cycle can precede its parent.
 */
export function sortByCreation<Node extends TreeNode>(nodes: Node[]): Node[] {
  const entries = new Map<string | null, SortEntry<Node>>();
  for (const node of nodes) entries.set(node.id, { node, seen: false, time: undefined, parent: undefined });
  const ordered: SortEntry<Node>[] = [];
  const ancestors: SortEntry<Node>[] = [];
  for (const start of entries.values()) {
    for (let entry: SortEntry<Node> | undefined = start; entry && !entry.seen; entry = entry.parent) {
      entry.seen = true;
      entry.parent = entries.get(entry.node.parentId);
      ancestors.push(entry);
    }
    for (let entry = ancestors.pop(); entry; entry = ancestors.pop()) {
      const parentTime = entry.parent?.time;
      entry.time = Math.max(parentTime ?? 0, entry.node.time ?? parentTime ?? ordered.at(-1)?.time ?? 0);
      ordered.push(entry);
    }
  }
  return ordered.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)).map(({ node }) => node);
}
