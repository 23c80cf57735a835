import { Chart } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { describeWatched, GLOBAL_OPERATORS_NAMESPACE, Target } from '../csv/install/target';
import { InputError, propError } from '../manifest/errors';
import { deepEqual } from '../manifest/json';
import { KubeObject } from '../manifest/object';
import { namespaceWaivers } from '../synth/check-waivers';
import { clusterOf } from '../synth/pass';
import { addSharedObject, provideSharedObject, SharedObject } from '../synth/shared-objects';
import { ConstructState } from '../synth/state';

/** A construct with a say in a namespace's one OperatorGroup: a CSV install, or an `OperatorGroup`. */
interface Party {
  readonly construct: IConstruct;
  readonly isGroup: boolean;
  /** Undefined for an existing group whose targets were not given. */
  readonly target?: Target;
}

const partiesByNamespace = new ConstructState('operator-groups', () => new Map<string, Party[]>());

export function operatorGroupObject({ namespace, watched }: Omit<Target, 'where'>, name = namespace): KubeObject {
  const spec = watched ? { targetNamespaces: watched } : {};
  return { apiVersion: 'operators.coreos.com/v1', kind: 'OperatorGroup', metadata: { name, namespace }, spec };
}

/** All CSVs in a namespace watch what its one group targets. */
export function refuseOtherWatch(scope: IConstruct, target: Target): void {
  // The parties agree with each other, so the first speaks for all.
  const other = findParty(scope, target.namespace, (party) => party.target !== undefined);
  if (!other || deepEqual(other.target!.watched, target.watched)) return;
  const fix =
    `${other.construct.node.path} watches ${describeWatched(other.target!.watched)}, and the namespace ${target.namespace} ` +
    `can have only one OperatorGroup. Give both the same watch, or use two namespaces.${clusterHint(scope, other)}`;
  throw propError(target.where, 'watch', describeWatched(target.watched), fix);
}

export function refuseSecondGroup(where: string, scope: IConstruct, namespace: string): void {
  const other = findParty(scope, namespace, ({ isGroup }) => isGroup);
  if (!other) return;
  const fault = `${other.construct.node.path} is already the OperatorGroup of ${namespace}, and a second stops every install there`;
  throw new InputError(`${where}: ${fault}. Keep one.${clusterHint(scope, other)}`);
}

/** Gives a CSV install its namespace's group, which is generated unless one is declared or comes with the cluster. */
export function joinOperatorGroup(operator: Construct, target: Target): SharedObject {
  const { namespace, watched, where } = target;
  const isGlobal = namespace === GLOBAL_OPERATORS_NAMESPACE;
  if (isGlobal && watched && !findParty(operator, namespace, ({ isGroup }) => isGroup)) {
    const fix = `The OperatorGroup that ${namespace} comes with targets all namespaces. Watch all, or use another namespace.`;
    throw propError(where, 'watch', describeWatched(watched), fix);
  }
  register(namespace, { construct: operator, isGroup: false, target });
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
  register(namespace, { construct: group, isGroup: true, target });
  provideSharedObject(group, operatorGroupObject({ namespace, watched: undefined }));
}

function register(namespace: string, party: Party): void {
  const all = partiesByNamespace.of(party.construct.node.root);
  if (!all.has(namespace)) all.set(namespace, []);
  all.get(namespace)!.push(party);
}

function findParty(scope: IConstruct, namespace: string, matches: (party: Party) => boolean): Party | undefined {
  const cluster = clusterOf(scope);
  const parties = partiesByNamespace.peek(scope.node.root)?.get(namespace) ?? [];
  return parties.find((party) => matches(party) && clusterOf(party.construct) === cluster);
}

function clusterHint(scope: IConstruct, other: Party): string {
  if (Chart.of(scope) === Chart.of(other.construct)) return '';
  return ' If the charts are for different clusters, call Checks.of(chart).markCluster() before filling them.';
}
