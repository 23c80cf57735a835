const MOST_EDITS_IN_A_TYPO = 2;

/** What `name` was most likely meant to be: a typo of a candidate, else the start or end of one, else the least unlike. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  // Only error paths come here, and the module fills a large table as it loads.
  const { distance } = require('fastest-levenshtein') as typeof import('fastest-levenshtein');
  const given = name.toLowerCase();
  let best: string | undefined;
  let lowestCost = Infinity;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const edits = distance(given, known);
    const isPart = known.startsWith(given) || known.endsWith(given);
    const cost = isPart ? Math.min(edits, MOST_EDITS_IN_A_TYPO + edits / (edits + 1)) : edits;
    if (cost < lowestCost) [best, lowestCost] = [candidate, cost];
  }
  return best;
}
