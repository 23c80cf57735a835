import { Effect } from '../../diff/vendor';
import { DNS_SUBDOMAIN } from '../../kube/names';
import { describeObject, KubeObject } from '../../kube/object';
import { PodSpec, Workload } from '../../kube/types';
import { deepEqual } from '../../util/json';
import { imageSlotsOf } from './devices';
import { reconciledImage } from './image-variables';
import { variablesOf } from './installation';
import { Plugin, reconciledSpecOf, specOf, workloadOf } from './plugins';
import { has } from './releases';
import { imageRefusal } from './webhook';

/** What the operator will leave as it is in the DaemonSet and the resource that it already has. */
export function missedEdits(before: Plugin, after: Plugin): Effect[] {
  const subject = describeObject(after.at.object);
  const existing = workloadOf(before);
  const kept = [
    ...keptFromRelease(before, after),
    ...keptInit(before, after),
    ...keptFromCreation(existing, workloadOf(after)),
  ];
  const effects = keptImages(before, after).map(({ field, stored, running, wanted }): Effect => {
    const message = `The stored resource has the ${field} ${stored}, so its pods will run ${running} and not ${wanted}. Set ${field}.`;
    return { kind: 'note', subject, message };
  });
  if (kept.length === 0) return effects;
  const message = `The operator will not update these in the existing ${describeObject(existing)}: ${kept.join(', ')}. Delete the DaemonSet after applying, and the operator makes it again.`;
  return [{ kind: 'note', subject, message, command: deleteCommand(existing) }, ...effects];
}

function deleteCommand({ metadata: { name, namespace } }: KubeObject): string | undefined {
  // Valid names need no quoting.
  const isSafe = DNS_SUBDOMAIN.accepts(name) && DNS_SUBDOMAIN.accepts(namespace);
  return isSafe ? `kubectl delete daemonset ${name} --namespace ${namespace}` : undefined;
}

type Parts = Record<string, (daemonSet: Workload, pod: PodSpec) => unknown>;

function differing(parts: Parts, left: KubeObject, right: KubeObject): string[] {
  const of = (read: Parts[string], daemonSet: KubeObject): unknown => read(daemonSet, daemonSet.spec.template.spec);
  return Object.keys(parts).filter((name) => !deepEqual(of(parts[name], left), of(parts[name], right)));
}

function keptFromRelease(before: Plugin, after: Plugin): string[] {
  const parts: Parts = {
    'its name': ({ metadata }) => metadata.name,
    "the plugin's volumes": (_, { containers }) => containers![0].volumeMounts,
    'requests and limits': (_, { containers }) => containers![0].resources,
    'the security context': (_, { containers }) => containers![0].securityContext,
    'the service account': (_, { serviceAccountName = 'default' }) => serviceAccountName,
  };
  return differing(parts, workloadOf(before), workloadOf({ ...before, release: after.release }));
}

function keptFromCreation(existing: KubeObject, wanted: KubeObject): string[] {
  const parts: Parts = {
    'its namespace': ({ metadata }) => metadata.namespace,
    'the pull secret': (_, { imagePullSecrets }) => imagePullSecrets,
  };
  return differing(parts, existing, wanted);
}

/** The operator makes the init container again only when it sees certain changes. */
export function keptInit(before: Plugin, after: Plugin): string[] {
  const { device, release } = after;
  const [old, now] = [reconciledSpecOf(before), reconciledSpecOf(after)];
  if (!old.initImage || old.initImage !== now.initImage || has(release, 'initContainerAlwaysRenewed')) return [];
  const configChanged = (old.provisioningConfig || '') !== (now.provisioningConfig || '');
  const seesConfig = device.name === 'qat' ? has(release, 'qatFollowsConfig') : Boolean(old.provisioningConfig);
  if ((configChanged && seesConfig) || (old.driver ?? 'idxd') !== (now.driver ?? 'idxd')) return [];
  const driversChanged = !deepEqual(old.kernelVfDrivers ?? [], now.kernelVfDrivers ?? []);
  return [
    ...(configChanged ? ['the mount of provisioningConfig'] : []),
    ...(driversChanged ? ["the init container's PCI ids, which come from kernelVfDrivers"] : []),
  ];
}

interface KeptImage {
  readonly field: string;
  readonly stored: string;
  readonly running: string;
  readonly wanted: string;
}

/** An image that the operator once wrote into a resource stays there while the manifest leaves the field out. */
export function keptImages(before: Plugin, after: Plugin): KeptImage[] {
  const { device, release, installation } = after;
  return imageSlotsOf(device, release).flatMap((slot) => {
    const { field } = slot;
    const [stored, wanted] = [reconciledSpecOf(before)[field], reconciledSpecOf(after)[field]];
    const isLeftOut = !specOf(before, before.release)[field] && !specOf(after, release)[field];
    if (!isLeftOut || !stored || !wanted || imageRefusal(slot, before.release, stored)) return [];
    const running = reconciledImage(stored, release, variablesOf(installation));
    return running === wanted ? [] : [{ field, stored, running, wanted }];
  });
}
