/** Items by key, in the order first met. Node 20 has no `Map.groupBy`. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) addToGroup(groups, keyOf(item), item);
  return groups;
}

export function addToGroup<T, K>(groups: Map<K, T[]>, key: K, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Computes once for each subject what several rules need. */
export function oncePer<Subject extends object, T>(compute: (subject: Subject) => T): (subject: Subject) => T {
  const results = new WeakMap<Subject, T>();
  return (subject) => {
    if (!results.has(subject)) results.set(subject, compute(subject));
    return results.get(subject)!;
  };
}

/** Remembers each value's result, since large apps repeat the same few values. */
export function remembering<T>(compute: (value: unknown) => T): (value: unknown) => T {
  const results = new Map<unknown, T>();
  return (value) =>
    results.get(value) ?? (results.has(value) ? results : results.set(value, compute(value))).get(value)!;
}
