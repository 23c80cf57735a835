import type { k8s } from 'cdk8s-plus-27';
import { IConstruct } from 'constructs';
import { NodePool, parseTaint, TAINT_EFFECTS, tolerationFor } from '../../core/kube/taints';
import { propError } from '../../core/util/errors';
import * as read from '../props/read';
import { nodePools } from './check-pass';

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

const taint: read.PropReader = (where, prop, value) => {
  const parsed = typeof value === 'string' ? parseTaint(value) : undefined;
  if (parsed) return parsed;
  const fix = `Write "key=value:Effect" or "key:Effect", with a valid label key and value, and one of ${TAINT_EFFECTS.join(', ')}.`;
  throw propError(where, prop, value, fix);
};
const readProps = read.struct({ labels: read.labels, taints: read.listOf(taint) });

/** A set of nodes. Given as `nodes` to a construct, it adds the selector and the tolerations that put pods there. */
export class NodeTarget {
  private readonly pool: NodePool;

  constructor(props: NodeTargetProps = {}) {
    const { labels = {}, taints = [] } = readProps('NodeTarget', '', props);
    this.pool = { labels, taints };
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
read.register('NodeTarget', NodeTarget);
