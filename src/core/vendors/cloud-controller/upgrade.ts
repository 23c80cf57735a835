import { Effect } from '../../diff/vendor';
import { describeObject, groupKindOf, KubeObject } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { restartCommand } from '../../kube/pods';
import { deepEqual, recordsIn } from '../../util/json';
import { CLOUD_CONFIG_MAP, CONTROLLER, NODE_MANAGER, TRUSTED_CA_MAP } from './parts';

/** A provider reads its mounted files once, and outside OpenShift no operator restarts it when they change. */
export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const workloads = [...after.ofKind('Deployment.apps'), ...after.ofKind('DaemonSet.apps')].map(({ object }) => object);
  return workloads.filter(isProvider).flatMap((workload) => {
    const { name, namespace } = workload.metadata;
    const { template } = workload.spec ?? {};
    if (!deepEqual(before.find(groupKindOf(workload), namespace, name!)?.object.spec?.template, template)) return [];
    const mounted = recordsIn(template?.spec?.volumes).map(({ configMap }) => configMap?.name);
    const changed = [CLOUD_CONFIG_MAP, TRUSTED_CA_MAP].filter((map) => {
      const [from, to] = [before, after].map((objects) => objects.find('ConfigMap', namespace, map)?.object.data);
      return mounted.includes(map) && from && to && !deepEqual(from, to);
    });
    if (changed.length === 0) return [];
    const message = `It reads ${changed.join(' and ')} only at start, and keeps the old content until you restart it.`;
    return [{ kind: 'note' as const, subject: describeObject(workload), message, command: restartCommand(workload) }];
  });
}

function isProvider({ metadata: { labels } }: KubeObject): boolean {
  return [CONTROLLER, NODE_MANAGER].some((role) => labels?.[`infrastructure.openshift.io/${role}`] !== undefined);
}
