import { Sourced } from '../../kube/object';
import { SourcedPod } from '../../kube/object-set';
import { isCsv } from '../../kube/olm';
import { nearest } from '../../util/errors';
import { isRecord, Json, JsonObject, JsonPath, recordsIn } from '../../util/json';
import { describeSourced } from '../finding';
import { forEachContainer, forEachRecord } from '../workloads';
import { PRIORITY_CLASS_KIND, Referents } from './referents';

const effect = 'the pod cannot start';

const PROBES = ['readinessProbe', 'startupProbe', 'livenessProbe'] as const;

/** A pod's account, priority, ConfigMaps, Secrets and claims, and the ports of its probes. */
export function followPods(referents: Referents): void {
  for (const pod of referents.cluster.objects.pods) {
    const { spec } = pod.template;
    // The rule on a CSV's requirements has its accounts.
    if (!isCsv(pod.owner.object)) {
      const field = spec.serviceAccountName ? 'serviceAccountName' : 'serviceAccount';
      if (spec[field]) follow(referents, pod, [field], 'ServiceAccount', spec[field]);
    }
    if ('priorityClassName' in spec) followPriority(referents, pod);
    forEachRecord(spec.imagePullSecrets, ({ name }, index) =>
      follow(referents, pod, ['imagePullSecrets', index, 'name'], 'Secret', name, 'the kubelet pulls without it'),
    );
    forEachRecord(spec.volumes, (volume, index) => followVolume(referents, pod, ['volumes', index], volume));
    forEachContainer(spec, (fields: JsonObject, list, container) => {
      const { env, envFrom } = fields;
      for (const probe of PROBES) if (fields[probe]) requirePort(referents, pod, [list, container], fields, probe);
      forEachRecord(env, ({ valueFrom }, index) => {
        if (valueFrom) followSources(referents, pod, [list, container, 'env', index, 'valueFrom'], valueFrom, 'KeyRef');
      });
      forEachRecord(envFrom, (source, index) =>
        followSources(referents, pod, [list, container, 'envFrom', index], source, 'Ref'),
      );
    });
  }
}

function follow(
  referents: Referents,
  pod: SourcedPod,
  field: JsonPath,
  kind: string,
  name: unknown,
  otherEffect = effect,
): Sourced | undefined {
  const { owner: at } = pod;
  const { namespace } = at.object.metadata;
  return referents.follow({ at, path: [...pod.path, 'spec', ...field], kind, namespace, name, effect: otherEffect });
}

/** Providers bring classes of their own, which no target lists. */
function followPriority(referents: Referents, { owner, path, template }: SourcedPod): void {
  referents.follow({
    at: owner,
    path: [...path, 'spec', 'priorityClassName'],
    kind: PRIORITY_CLASS_KIND,
    namespace: undefined,
    name: (template.spec as JsonObject).priorityClassName,
    effect: 'the server refuses the pod',
    severity: 'warning',
  });
}

/** The kubelet looks for a port's name only in the probe's own container. */
function requirePort(
  referents: Referents,
  pod: SourcedPod,
  field: JsonPath,
  container: JsonObject,
  probe: (typeof PROBES)[number],
): void {
  const handlers = container[probe];
  const handler = handlers.httpGet ? 'httpGet' : 'tcpSocket';
  const port = handlers[handler]?.port;
  if (typeof port !== 'string' || !/[a-z]/.test(port)) return;
  const names = recordsIn(container.ports).flatMap(({ name }) => name || []);
  if (names.includes(port)) return;
  const podRuns = probe === 'livenessProbe';
  referents.broken.push({
    at: pod.owner,
    path: [...pod.path, 'spec', ...field, probe, handler, 'port'],
    value: port,
    message: `The container has no port of this name, so ${podRuns ? 'the probe never runs' : 'the pod is never ready'}.`,
    fix: `Use ${[...names, 'a number'].join(' or ')}, or name the container's port.`,
    severity: podRuns ? 'warning' : undefined,
  });
}

function followVolume(referents: Referents, pod: SourcedPod, field: JsonPath, volume: Json): void {
  // A StatefulSet's own claim takes the place of a volume with its name.
  if (recordsIn(pod.owner.object.spec?.volumeClaimTemplates).some(({ metadata }) => metadata?.name === volume.name)) {
    return;
  }
  const claim = volume.persistentVolumeClaim?.claimName;
  if (claim) follow(referents, pod, [...field, 'persistentVolumeClaim', 'claimName'], 'PersistentVolumeClaim', claim);
  followSources(referents, pod, field, volume, '');
  forEachRecord(volume.projected?.sources, (source, index) =>
    followSources(referents, pod, [...field, 'projected', 'sources', index], source, ''),
  );
}

/** Follows `configMap` and `secret` in `holder`, each with `suffix` after it, to the object and to the keys. */
function followSources(referents: Referents, pod: SourcedPod, field: JsonPath, holder: Json, suffix: string): void {
  for (const [stem, kind] of [
    ['configMap', 'ConfigMap'],
    ['secret', 'Secret'],
  ]) {
    const source = holder[stem + suffix];
    if (!isRecord(source) || source.optional) continue;
    const start = [...field, stem + suffix];
    const nameField = 'secretName' in source ? 'secretName' : 'name';
    const found = follow(referents, pod, [...start, nameField], kind, source[nameField]);
    if (!found) continue;
    requireKey(referents, pod, [...start, 'key'], source.key, found);
    forEachRecord(source.items, ({ key }, index) =>
      requireKey(referents, pod, [...start, 'items', index, 'key'], key, found),
    );
  }
}

function requireKey(referents: Referents, pod: SourcedPod, field: JsonPath, key: unknown, holder: Sourced): void {
  if (typeof key !== 'string') return;
  const { data, stringData, binaryData, type } = holder.object;
  const maps = recordsIn([data, stringData, binaryData]);
  if (maps.some((map) => Object.hasOwn(map, key))) return;
  const keys = maps.flatMap(Object.keys);
  // An empty one is there for a controller to fill.
  if (keys.length === 0 || type === 'kubernetes.io/service-account-token') return;
  referents.broken.push({
    at: pod.owner,
    related: [holder],
    path: [...pod.path, 'spec', ...field],
    value: key,
    message: `${describeSourced(holder)} has no such key, so ${effect}.`,
    fix: `The nearest key is "${nearest(key, keys)}". Correct it, add the key, or set optional: true.`,
  });
}
