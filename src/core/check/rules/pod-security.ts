import { Sourced } from '../../kube/object';
import { PodSpec } from '../../kube/types';
import { Json, JsonPath, valueAt } from '../../util/json';
import { describeSourced } from '../finding';
import { violationsOf } from '../pod-security';
import { Problem, Rule } from '../rule';
import { forEachContainer, placeIn, subjectOf, Workload, workloadsWhere } from '../workloads';

const PREFIX = 'pod-security.kubernetes.io/';
const ENFORCE = `${PREFIX}enforce`;
const LEVELS = ['privileged', 'baseline', 'restricted'];
const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;
const NEWEST_KNOWN = 34;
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
    'A pod breaks the Pod Security level of its namespace. Host paths, host namespaces and privileged containers are errors, and the rest warn.',
  check(cluster): Problem[] {
    const namespaces = cluster.objects.ofKind('Namespace');
    const guarded = new Map<string | undefined, Sourced>();
    for (const namespace of namespaces) {
      const { name, labels } = namespace.object.metadata;
      if (name && ['baseline', 'restricted'].includes(labels?.[ENFORCE] ?? '')) guarded.set(name, namespace);
    }
    const workloads =
      guarded.size > 0 ? workloadsWhere(cluster, (_, { metadata }) => guarded.has(metadata.namespace)) : [];
    const podProblems = workloads.flatMap((workload) => {
      const namespace = guarded.get(workload.object.metadata.namespace)!;
      const minor = cluster.targetOf(workload.at).kubernetes?.minor ?? NEWEST_KNOWN;
      return hostProblem(workload, namespace) ?? levelProblem(workload, namespace, minor) ?? [];
    });
    return [...namespaces.flatMap(labelProblems), ...podProblems];
  },
};

function enforces(namespace: Sourced): string {
  const level = namespace.object.metadata.labels?.[ENFORCE];
  return `${describeSourced(namespace)} enforces the Pod Security level ${level}, so no pod would start`;
}

function hostProblem(workload: Workload, namespace: Sourced): Problem | undefined {
  const access = hostAccessOf(workload.spec);
  if (!access) return undefined;
  const place = placeIn(workload, ...access.path);
  return {
    ...place,
    related: [namespace],
    value: place.path && access.value,
    message: `${subjectOf(workload)} uses ${access.what}, and ${enforces(namespace)}.`,
    fix: `Label the namespace ${ENFORCE}=privileged, or use another namespace.`,
  };
}

/** One finding for each pod, which lists all that it must change. */
function levelProblem(workload: Workload, namespace: Sourced, minor: number): Problem | undefined {
  const labels = namespace.object.metadata.labels!;
  const pinned = Number(VERSION.exec(labels[`${ENFORCE}-version`])?.[1] ?? minor);
  const policy = { isRestricted: labels[ENFORCE] === 'restricted', version: Math.min(pinned, minor), minor };
  const violations = violationsOf(valueAt(workload.object, workload.path), policy);
  if (violations.length === 0) return undefined;
  const [first] = violations;
  const { at, object, path } = workload;
  return {
    at,
    ...(at.object === object && { path: [...path, ...first.path], value: first.value }),
    related: [namespace],
    message: `${subjectOf(workload)} falls short where ${enforces(namespace)}.`,
    fix: `In the pod and each container, ${[...new Set(violations.map(({ fix }) => fix))].join('; ')}. Or lower the level.`,
    // The server refuses a Pod. It takes a workload, and refuses only the pods that are made of it.
    ...(at.object.kind === 'Pod' ? { errorUnder: 'kubernetes' } : { severity: 'warning' }),
  };
}

function labelProblems(at: Sourced): Problem[] {
  return Object.entries(at.object.metadata.labels ?? {}).flatMap(([key, value]): Problem[] => {
    if (!key.startsWith(PREFIX)) return [];
    const [, mode, isVersion] = /^(enforce|audit|warn)(-version)?$/.exec(key.slice(PREFIX.length)) ?? [];
    if (mode && (isVersion ? VERSION.test(value) : LEVELS.includes(value))) return [];
    const choices = isVersion ? 'latest, or a version such as v1.34' : `one of ${LEVELS.join(', ')}`;
    const fix = mode ? `Use ${choices}.` : 'Name the label enforce, audit or warn, with or without -version.';
    const path = ['metadata', 'labels', key];
    if (!mode) return [{ at, path, value, message: 'Pod Security ignores this label.', fix, severity: 'warning' }];
    const message = 'Pod Security does not know it, so the server refuses the namespace.';
    return [{ at, path, value, message, fix, errorUnder: 'kubernetes' }];
  });
}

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
