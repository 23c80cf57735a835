import { Labels } from '../kube/object';
import { NodePool, Taint, tolerates } from '../kube/taints';
import { PodSpec, Requirement } from '../kube/types';
import { addToGroup } from '../util/collections';
import { isRecord, recordsIn } from '../util/json';

/** What a node must satisfy, all at once: entries of `matchExpressions`. */
export type NodeTerm = readonly Requirement[];

/** Nearly every node has these, so they single out no pool. */
const UNIVERSAL_LABEL = /^(beta\.)?kubernetes\.io\/(os|arch)$/;
/** The DaemonSet controller adds tolerations for these by itself. */
const CONDITION_TAINT =
  /^node\.kubernetes\.io\/(not-ready|unreachable|unschedulable|network-unavailable|\w+-pressure)$/;

/** The alternatives under which a pod fits a node, from its `nodeSelector` and its required node affinity. */
export function nodeTermsOf(spec: PodSpec): NodeTerm[] {
  const selector = Object.entries(isRecord(spec.nodeSelector) ? spec.nodeSelector : {});
  const always = selector.map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  const terms = recordsIn(
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
  );
  if (terms.length === 0) return [always];
  return terms.map(({ matchExpressions, matchFields }) => [
    ...always,
    ...recordsIn(matchExpressions),
    ...recordsIn(matchFields),
  ]);
}

/** The labels that every node which satisfies the term has. */
export function labelsFixedBy(term: NodeTerm): Labels {
  const fixed = term.filter(
    ({ operator, values }) => operator === 'In' && Array.isArray(values) && values.length === 1,
  );
  return Object.fromEntries(fixed.map(({ key, values }) => [key, values![0]]));
}

/** Whether some node could satisfy the term. `Gt` and `Lt` count as `Exists`. */
export function isSatisfiable(term: NodeTerm): boolean {
  return term.every(({ key, operator, values }) => {
    if (operator === 'NotIn' || operator === 'DoesNotExist') return true;
    const onKey = term.filter((other) => other.key === key);
    if (onKey.some((other) => other.operator === 'DoesNotExist')) return false;
    if (operator !== 'In' || !Array.isArray(values)) return true;
    return values.some((value) => onKey.every((other) => admits(other, value)));
  });
}

function admits({ operator, values }: Requirement, value: string): boolean {
  const isListed = Array.isArray(values) && values.includes(value);
  return operator === 'In' ? isListed : operator !== 'NotIn' || !isListed;
}

/** The pool's taints that keep the pods of a DaemonSet off its nodes. */
export function blockingTaints(spec: PodSpec, pool: NodePool): Taint[] {
  const tolerations = recordsIn(spec.tolerations);
  return pool.taints.filter(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' &&
      !CONDITION_TAINT.test(taint.key) &&
      !tolerations.some((toleration) => tolerates(toleration, taint)),
  );
}

/** The tainted pools of a cluster, found by label. */
export class TaintedPools {
  private readonly byLabel = new Map<string, NodePool[]>();

  constructor(pools: readonly NodePool[]) {
    const distinct = new Map(pools.map((pool) => [JSON.stringify(pool), pool]));
    for (const pool of distinct.values()) {
      if (pool.taints.length === 0) continue;
      for (const label of tellingLabels(pool.labels)) {
        addToGroup(this.byLabel, label, pool);
      }
    }
  }

  /** The pools that have one of these labels. */
  public sharingALabelWith(labels: Labels): NodePool[] {
    return [...new Set(tellingLabels(labels).flatMap((label) => this.byLabel.get(label) ?? []))];
  }
}

/** As `key=value`. */
export function tellingLabels(labels: Readonly<Labels>): string[] {
  return Object.entries(labels).flatMap(([key, value]) => (UNIVERSAL_LABEL.test(key) ? [] : [`${key}=${value}`]));
}
