import { hasLabels } from '../../kube/labels';
import { Labels } from '../../kube/object';
import { groupBy } from '../../util/collections';
import { isRecord } from '../../util/json';

/** Finds the items whose labels a pod carries, without trying each of them. */
export class LabelIndex<T> {
  private readonly byRarestPair: Map<string, T[]>;

  constructor(
    items: readonly T[],
    private readonly labelsOf: (item: T) => Labels,
  ) {
    const uses = groupBy(
      items.flatMap((item) => pairsIn(labelsOf(item))),
      (pair) => pair,
    );
    const byRarity = (left: string, right: string): number => uses.get(left)!.length - uses.get(right)!.length;
    this.byRarestPair = groupBy(items, (item) => pairsIn(labelsOf(item)).sort(byRarity)[0]);
  }

  public matching(labels: Labels | undefined): T[] {
    const candidates = pairsIn(labels).flatMap((pair) => this.byRarestPair.get(pair) ?? []);
    return candidates.filter((item) => hasLabels(labels, this.labelsOf(item)));
  }
}

function pairsIn(labels: unknown): string[] {
  return Object.entries(isRecord(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`);
}
