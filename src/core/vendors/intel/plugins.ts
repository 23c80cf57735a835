import { KubeObject, Sourced } from '../../kube/object';
import { ObjectSet, Operand } from '../../kube/object-set';
import { isRecord, JsonObject } from '../../util/json';
import { daemonSetOf } from './daemon-set';
import { API_GROUP, Device, DEVICES, imageSlotsOf } from './devices';
import { reconciledImage } from './image-variables';
import { enables, Installation, installationsIn, variablesOf } from './installation';
import { PULL_SECRET_VARIABLE } from './names';
import { covers, has, Release, RELEASES } from './releases';
import { wellFormedSpec } from './spec-faults';
import { withDefaultImages } from './webhook';

/** A plugin's custom resource, and the operator that will see it. */
export interface Plugin {
  readonly at: Sourced;
  readonly device: Device;
  readonly installation?: Installation;
  /** The releases that may be the one installed, oldest first. Never empty. */
  readonly candidates: readonly Release[];
  /** The newest of them. */
  readonly release: Release;
  /** False where the operator is absent, or its release unknown or newer than the table. */
  readonly isKnown: boolean;
}

export function groupKindOfDevice({ kind }: Device): string {
  return `${kind}.${API_GROUP}`;
}

export function pluginsIn(objects: ObjectSet, search = installationsIn): Plugin[] {
  const used = DEVICES.filter((device) => objects.ofKind(groupKindOfDevice(device)).length > 0);
  const installations = used.length > 0 ? search(objects) : [];
  return used.flatMap((device) => {
    const installation = installations.find((candidate) => enables(candidate, device.name)) ?? installations[0];
    const recognised = installation?.candidates ?? [];
    const candidates = recognised.length > 0 ? recognised : RELEASES.filter((release) => covers(device, release));
    const isKnown = recognised.length > 0 && !installation.isGuess;
    const release = candidates[candidates.length - 1];
    return objects
      .ofKind(groupKindOfDevice(device))
      .map((at) => ({ at, device, installation, candidates, release, isKnown }));
  });
}

export function isServed({ device, installation, release }: Plugin): boolean {
  return covers(device, release) && (!installation || enables(installation, device.name));
}

export function specOf({ at, device }: Plugin, release: Release): JsonObject {
  return wellFormedSpec(device, release, at.object.spec);
}

/** The spec from which the operator makes the DaemonSet: defaults filled in, and `*_SHA` variables applied. */
export function reconciledSpecOf(plugin: Plugin): JsonObject {
  const { device, installation, release, candidates } = plugin;
  const spec = withDefaultImages(device, release, specOf(plugin, release));
  const variables = variablesOf(installation);
  // Where the release is in doubt, no tag is raised that one of them would leave.
  const lenient = { ...release, minVersion: candidates[0].minVersion };
  for (const { field } of imageSlotsOf(device, release)) {
    spec[field] &&= reconciledImage(spec[field], lenient, variables);
  }
  return spec;
}

export function workloadOf(plugin: Plugin): KubeObject {
  const { at, device, installation, release } = plugin;
  const { name = '', annotations } = at.object.metadata;
  const secret = has(release, 'pullSecretVariable') ? variablesOf(installation).get(PULL_SECRET_VARIABLE) : undefined;
  return daemonSetOf({
    device,
    release,
    name,
    annotations: isRecord(annotations) ? annotations : undefined,
    spec: reconciledSpecOf(plugin),
    namespace: installation?.pluginNamespace,
    pullSecrets: secret ? [secret] : [],
  });
}

/** The DaemonSets that the operator will make. Where its release is not known, the newest stands in. */
export function operands(objects: ObjectSet): Operand[] {
  return pluginsIn(objects)
    .filter(isServed)
    .map((plugin) => ({ workload: workloadOf(plugin), madeFrom: plugin.at }));
}
