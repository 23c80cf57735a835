import { JsonPath, recordsIn, valueAt } from '../../manifest/json';
import { JsonObject, KubeObject } from '../../manifest/object';
import { Problem } from '../rule';
import { BundleRule } from './rule';

const DEFAULT_SCCS = 'privileged restricted anyuid hostaccess hostmount-anyuid hostnetwork node-exporter nonroot';

export const disruptiveObject: BundleRule = {
  id: 'bundle-disruptive-object',
  severity: 'warning',
  refusedByWrite: true,
  summary:
    "A bundled disruption budget blocks every drain, a PriorityClass is the cluster's default, or a role may change OpenShift's own SCCs.",
  *check({ objects }): Iterable<Problem> {
    for (const at of objects) {
      for (const [path, message, fix] of faultsOf(at.object)) {
        yield { at, path, value: valueAt(at.object, path), message, fix };
      }
    }
  },
};

function* faultsOf(object: KubeObject): Iterable<[path: JsonPath, message: string, fix: string]> {
  if (object.kind === 'PodDisruptionBudget') {
    const blocksDrains = ['No node with these pods can be drained.', 'Let at least one pod be down.'] as const;
    if ([0, '0%'].includes(object.spec?.maxUnavailable)) yield [['spec', 'maxUnavailable'], ...blocksDrains];
    if (object.spec?.minAvailable === '100%') yield [['spec', 'minAvailable'], ...blocksDrains];
  } else if (object.kind === 'PriorityClass' && object.globalDefault === true) {
    yield [['globalDefault'], 'It changes the priority of pods all over the cluster.', 'Set it to false.'];
  } else if (object.kind === 'Role' || object.kind === 'ClusterRole') {
    for (const [index, rule] of recordsIn(object.rules).entries()) {
      if (!changesDefaultScc(rule)) continue;
      yield [['rules', index, 'verbs'], "It may change one of OpenShift's own SCCs.", 'Grant only "use" and "get".'];
    }
  }
}

function changesDefaultScc(rule: JsonObject): boolean {
  const has = (field: string, words: string): boolean =>
    Array.isArray(rule[field]) && words.split(' ').some((word) => rule[field].includes(word));
  return (
    has('apiGroups', 'security.openshift.io') &&
    has('resources', 'securitycontextconstraints') &&
    has('verbs', '* delete update patch') &&
    has('resourceNames', DEFAULT_SCCS)
  );
}
