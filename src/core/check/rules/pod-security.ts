import { Sourced } from '../../kube/object';
import { PodSpec } from '../../kube/types';
import { Json, JsonPath } from '../../util/json';
import { describeSourced } from '../finding';
import { Problem, Rule } from '../rule';
import { forEachContainer, placeIn, subjectOf, workloadsWhere } from '../workloads';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const HOST_NAMESPACES = ['hostNetwork', 'hostPID', 'hostIPC'] as const;

interface HostAccess {
  readonly path: JsonPath;
  readonly value: Json;
  readonly what: string;
}

export const podSecurity: Rule = {
  id: 'pod-security',
  severity: 'error',
  summary:
    'A pod uses a host path, a host namespace or a privileged container where the Pod Security level forbids that.',
  check(cluster): Problem[] {
    const guarded = new Map<string | undefined, Sourced>();
    for (const namespace of cluster.objects.ofKind('Namespace')) {
      const { name, labels } = namespace.object.metadata;
      if (name && ['baseline', 'restricted'].includes(labels?.[ENFORCE] ?? '')) guarded.set(name, namespace);
    }
    if (guarded.size === 0) return [];
    const offenders = workloadsWhere(
      cluster,
      (spec, { metadata }) => guarded.has(metadata.namespace) && !!hostAccessOf(spec),
    );
    return offenders.map((workload) => {
      const { path, value, what } = hostAccessOf(workload.spec)!;
      const namespace = guarded.get(workload.object.metadata.namespace)!;
      const place = placeIn(workload, ...path);
      const level = namespace.object.metadata.labels?.[ENFORCE];
      return {
        ...place,
        related: [namespace],
        value: place.path && value,
        message: `${subjectOf(workload)} uses ${what}, and ${describeSourced(namespace)} enforces the Pod Security level ${level}, so no pod would start.`,
        fix: `Label the namespace ${ENFORCE}=privileged, or use another namespace.`,
      };
    });
  },
};

/** The first thing of the host's that a pod asks for. */
function hostAccessOf(spec: PodSpec): HostAccess | undefined {
  const volume = Array.isArray(spec.volumes) ? spec.volumes.findIndex((entry) => entry?.hostPath) : -1;
  if (volume >= 0) {
    return {
      path: ['volumes', volume, 'hostPath', 'path'],
      value: spec.volumes![volume].hostPath!.path,
      what: 'a host path',
    };
  }
  const shared = HOST_NAMESPACES.find((field) => spec[field] === true);
  if (shared) return { path: [shared], value: true, what: shared };
  let privileged: HostAccess | undefined;
  forEachContainer(spec, ({ securityContext }, list, index) => {
    if (securityContext?.privileged !== true) return;
    privileged ??= {
      path: [list, index, 'securityContext', 'privileged'],
      value: true,
      what: 'a privileged container',
    };
  });
  return privileged;
}
