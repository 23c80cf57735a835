const LONGEST_REASON = 1200;
const LONG_QUOTED_VALUE = /(?<=Invalid value: )[\w.]*\{(?:(?!\}: ).){200,}\}(?=: )/g;
const MISSING_NAMESPACE = /namespaces "([^"]+)" not found/;

/** The server quotes the whole of a refused value, such as a pod template, and gives the cause after it. */
export function shorten(reason: string): string {
  const text = reason.replace(LONG_QUOTED_VALUE, '{…}');
  const half = LONGEST_REASON / 2;
  return text.length > LONGEST_REASON ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

/** What to do about the server's reasons, once for each cause. */
export function fixesFor(reasons: readonly string[]): string[] {
  const namespaces = new Set(reasons.flatMap((reason) => MISSING_NAMESPACE.exec(reason)?.[1] ?? []));
  return [...namespaces].map((name) => `Create the namespace ${name}, or add it to the input.`);
}
