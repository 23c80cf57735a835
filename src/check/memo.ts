/** Computes once for each subject what several rules need. */
export function oncePer<Subject extends object, T>(compute: (subject: Subject) => T): (subject: Subject) => T {
  const results = new WeakMap<Subject, T>();
  return (subject) => {
    if (!results.has(subject)) results.set(subject, compute(subject));
    return results.get(subject)!;
  };
}

/** Remembers the values that passed a test, since large apps repeat the same few. */
export function remembering(accepts: (value: unknown) => boolean): (value: unknown) => boolean {
  const accepted = new Set<unknown>();
  return (value) => accepted.has(value) || (accepts(value) && Boolean(accepted.add(value)));
}
