import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Sourced } from '../../core/kube/object';
import { Json } from '../../core/util/json';
import { ConstructState } from '../cdk8s-adapter/state';

/** The JSON of one `ApiObject`. What a stage changes in `object` is what gets written. */
export interface Rendered extends Sourced {
  readonly construct: ApiObject;
}

/** One look at a whole app. Each pass starts from freshly rendered objects. */
export interface SynthPass {
  readonly root: IConstruct;
  /** A later pass has the last word, so this one changes the objects and reports nothing. */
  readonly isDraft: boolean;
  /** Every object in the app, grouped by the cluster that it is for. */
  readonly clusters: readonly ClusterObjects[];
}

export interface ClusterObjects {
  /** The root, or a construct marked as a cluster. */
  readonly scope: IConstruct;
  readonly objects: readonly Rendered[];
}

/** Documents that a construct writes by itself, outside `dist/`: a bundle or a catalog. */
export interface SideOutput {
  readonly construct: IConstruct;
  /** Fresh copies, before any policy. */
  documents(): Sourced<Json>[];
}

/** Kept on the root. */
export const sideOutputs = new ConstructState('side-outputs', (): SideOutput[] => []);

/** Present on each construct that stands for a cluster of its own. */
export const clusterMark = new ConstructState('cluster', () => true);

/** The nearest construct, from this one up, that is marked as a cluster; else the root. */
export function clusterOf(construct: IConstruct): IConstruct {
  let scope = construct;
  while (!clusterMark.peek(scope) && scope.node.scope) scope = scope.node.scope;
  return scope;
}
