import { Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { OPERATOR_GROUP_API_VERSION } from '../../core/kube/olm';
import { describeWatched, GLOBAL_OPERATORS_NAMESPACE, Target, watchError } from '../../core/operator/install/target';
import { InputError } from '../../core/util/errors';
import { deepEqual } from '../../core/util/json';
import { namespaceWaivers } from '../app/check-pass';
import {
  addSharedObject,
  clusterEntries,
  ClusterEntry,
  provideSharedObject,
  SharedObject,
} from '../app/shared-objects';

/** A CSV install, or an `OperatorGroup` whose targets are known. */
interface Watcher extends ClusterEntry {
  readonly target: Target;
}

export function operatorGroupObject({ namespace, watched }: Omit<Target, 'where'>, name = namespace): KubeObject {
  const spec = watched ? { targetNamespaces: watched } : {};
  return { apiVersion: OPERATOR_GROUP_API_VERSION, kind: 'OperatorGroup', metadata: { name, namespace }, spec };
}

/** All CSVs in a namespace watch what its one group targets. */
export function refuseOtherWatch(scope: IConstruct, target: Target): void {
  // The watchers agree with each other, so the first speaks for all.
  const [other] = watchersOf(scope, target.namespace);
  if (!other || deepEqual(other.target.watched, target.watched)) return;
  const fix =
    `${other.scope.node.path} watches ${describeWatched(other.target.watched)}, and the namespace ${target.namespace} ` +
    `can have only one OperatorGroup. Give both the same watch, or use two namespaces.${clusterHint(scope, other)}`;
  throw watchError(target, fix);
}

export function refuseSecondGroup(where: string, scope: IConstruct, namespace: string): void {
  const [other] = groupsOf(scope, namespace);
  if (!other) return;
  const fault = `${other.scope.node.path} is already the OperatorGroup of ${namespace}, and a second stops every install there`;
  throw new InputError(`${where}: ${fault}. Keep one.${clusterHint(scope, other)}`);
}

/** Gives a CSV install its namespace's group, which is generated unless one is declared or comes with the cluster. */
export function joinOperatorGroup(operator: Construct, target: Target): SharedObject {
  const { namespace, watched } = target;
  const isGlobal = namespace === GLOBAL_OPERATORS_NAMESPACE;
  if (isGlobal && watched && groupsOf(operator, namespace).length === 0) {
    const fix = `The OperatorGroup that ${namespace} comes with targets all namespaces. Watch all, or use another namespace.`;
    throw watchError(target, fix);
  }
  watchersOf(operator, namespace).push({ scope: operator, target });
  if (!isGlobal) return addSharedObject(operator, operatorGroupObject(target));
  vouchForGroup(operator, namespace);
  return { apiObject: undefined };
}

/** Tells the checks of a group that is in no manifest. */
export function vouchForGroup(user: IConstruct, namespace: string): void {
  const reason = 'The namespace has an OperatorGroup already.';
  namespaceWaivers.of(user.node.root).push({ user, namespace, ruleId: 'operator-group-missing', reason });
}

/** Makes `group` its namespace's, in place of a generated one. */
export function declareOperatorGroup(group: IConstruct, namespace: string, target: Target | undefined): void {
  groupsOf(group, namespace).push({ scope: group });
  if (target) watchersOf(group, namespace).push({ scope: group, target });
  provideSharedObject(group, operatorGroupObject({ namespace, watched: undefined }));
}

function watchersOf(scope: IConstruct, namespace: string): Watcher[] {
  return clusterEntries(scope, `watches from ${namespace}`);
}

function groupsOf(scope: IConstruct, namespace: string): ClusterEntry[] {
  return clusterEntries(scope, `is the group of ${namespace}`);
}

function clusterHint(scope: IConstruct, other: ClusterEntry): string {
  if (Chart.of(scope) === Chart.of(other.scope)) return '';
  return ' If the charts are for different clusters, call Checks.of(chart).markCluster() before filling them.';
}
