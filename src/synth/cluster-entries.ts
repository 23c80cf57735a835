import { IConstruct } from 'constructs';
import { clusterOf } from './pass';
import { ConstructState } from './state';

/** Something that a construct has told the others in its cluster. */
export interface ClusterEntry {
  readonly scope: IConstruct;
}

const lists = new ConstructState('cluster-entries', () => new Map<string, ClusterEntry[]>());

/** The live list under `key` in the cluster of `scope`, oldest first. It is kept there, so no look-up sees another cluster. */
export function clusterEntries<T extends ClusterEntry>(scope: IConstruct, key: string): T[] {
  const all = lists.of(clusterOf(scope));
  if (!all.has(key)) all.set(key, []);
  return all.get(key) as T[];
}

/** Hands a newly marked cluster the entries that were made below it, and gives the keys that had any. */
export function claimEntries(marked: IConstruct): string[] {
  const outer = marked.node.scope && lists.peek(clusterOf(marked.node.scope));
  if (!outer) return [];
  return [...outer].flatMap(([key, entries]) => {
    const claimed = new Set(entries.filter(({ scope }) => clusterOf(scope) === marked));
    if (claimed.size === 0) return [];
    for (const entry of claimed) clusterEntries(marked, key).push(entry);
    const left = entries.filter((entry) => !claimed.has(entry));
    if (left.length > 0) outer.set(key, left);
    else outer.delete(key);
    return [key];
  });
}
