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
  return (value) => results.get(value) ?? results.set(value, compute(value)).get(value)!;
}
