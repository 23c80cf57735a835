import type { k8s } from 'cdk8s-plus-27';
import { IConstruct } from 'constructs';
import { propError } from '../manifest/errors';
import { isRecord } from '../manifest/json';
import { LABEL_KEY, LABEL_VALUE } from '../manifest/names';
import { NodePool, parseTaint, TAINT_EFFECTS, tolerationFor } from '../manifest/taints';
import { nodePools } from './node-pools';

export interface NodeTargetProps {
  /**
   * The labels that all of the nodes carry.
   *
   * @default - every node
   */
  readonly labels?: Record<string, string>;

  /**
   * The taints on the nodes, as `kubectl taint` takes them: `key=value:Effect` or `key:Effect`.
   *
   * @default - no taints
   */
  readonly taints?: string[];
}

/** A set of nodes. Given as `nodes` to a construct, it adds the selector and the tolerations that put pods there. */
export class NodeTarget {
  private readonly pool: NodePool;

  constructor({ labels = {}, taints = [] }: NodeTargetProps = {}) {
    if (!isRecord(labels)) throw propError('NodeTarget', 'labels', labels, 'Give a map from label keys to values.');
    for (const [key, value] of Object.entries(labels)) {
      if (!LABEL_KEY.accepts(key)) throw propError('NodeTarget', 'a key of labels', key, LABEL_KEY.fix);
      if (!LABEL_VALUE.accepts(value)) throw propError('NodeTarget', `labels["${key}"]`, value, LABEL_VALUE.fix);
    }
    if (!Array.isArray(taints)) throw propError('NodeTarget', 'taints', taints, 'Give a list of taints.');
    const parsed = taints.map((text, index) => {
      const taint = typeof text === 'string' ? parseTaint(text) : undefined;
      if (taint) return taint;
      const fix = `Write "key=value:Effect" or "key:Effect", with a valid label key and value, and one of ${TAINT_EFFECTS.join(', ')}.`;
      throw propError('NodeTarget', `taints[${index}]`, text, fix);
    });
    this.pool = { labels: { ...labels }, taints: parsed };
  }

  /** The `nodeSelector` of a pod that runs on these nodes. */
  public get nodeSelector(): Record<string, string> {
    return { ...this.pool.labels };
  }

  /** The `tolerations` of a pod that runs on these nodes. */
  public get tolerations(): k8s.Toleration[] {
    return this.pool.taints.map(tolerationFor);
  }

  /**
   * The pool as plain data. Asking for it tells the checks that the cluster of `user` has such nodes.
   *
   * @internal
   */
  public _usedBy(user: IConstruct): NodePool {
    nodePools.of(user.node.root).push({ user, pool: this.pool });
    return this.pool;
  }
}
