/** A trie of field paths, so that a chat is traversed once for all paths. */
interface PathTrieNode {
  name: string;
  children: PathTrieNode[];
}

function buildPathTrie(paths: string[][]): PathTrieNode[] {
  const names = new Set(paths.flatMap((path) => path.slice(0, 1)));
  return [...names].map((name) => ({
    name,
    children: buildPathTrie(paths.filter(([first]) => first === name).map((path) => path.slice(1))),
  }));
}

function removeMatches(value: unknown, trie: PathTrieNode[]): boolean {
  if (typeof value !== "object" || value === null) return false;
  const object = value as Record<string, unknown>;
  let removed = false;
  for (const { name, children } of trie) {
    if (name === "*")
      for (const item of Array.isArray(value) ? value : Object.values(value))
        removed = removeMatches(item, children) || removed;
    else if (object[name] !== undefined)
      removed = (children.length > 0 ? removeMatches(object[name], children) : delete object[name]) || removed;
  }
  return removed;
}

const trieCache = new WeakMap<string[], PathTrieNode[]>();

/**
 * Deletes the fields at `paths`, such as `messages.*.author.email`, where `*` matches each item or value. Returns
 * whether any existed. Full paths are needed because a chat's content can use any field name.
 */
export function removePaths(json: unknown, paths: string[]): boolean {
  const trie = trieCache.get(paths) ?? buildPathTrie(paths.map((path) => path.split(".")));
  trieCache.set(paths, trie);
  return removeMatches(json, trie);
}

/** Returns `PARENT.FIELD` for each combination of `parents` and `fields`. */
export const joinPaths = (parents: string[], fields: string[]): string[] =>
  parents.flatMap((parent) => fields.map((field) => `${parent}.${field}`));
