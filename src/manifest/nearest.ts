/** The candidate that is fewest edits from `name`, or undefined when there are none. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  // Only error paths come here, and the module fills a large table as it loads.
  const { distance } = require('fastest-levenshtein') as typeof import('fastest-levenshtein');
  let best: string | undefined;
  let fewestEdits = Infinity;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < fewestEdits) [best, fewestEdits] = [candidate, edits];
  }
  return best;
}
