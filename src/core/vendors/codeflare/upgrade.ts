import { Effect } from '../../diff/vendor';
import { describeObject, groupKindOf, KubeObject } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { podTemplatesOf, restartCommand } from '../../kube/pods';
import { deepEqual, Json } from '../../util/json';
import { configMapsIn, parseConfig } from './config';
import { findInstallation, OPERATOR_DEPLOYMENT } from './installation';
import { deploymentNameOf } from './operands';
import { EMBEDDED_CONTROLLER_API, NEW_GROUP_API, rankOf, Release, RELEASES } from './releases';
import { Resource, resourcesIn } from './resources';

export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  return [...releaseEffects(before, after), ...staleMcads(before, after), ...staleOperator(before, after)];
}

function releaseEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const [from, installed] = [findInstallation(before)?.release, findInstallation(after)];
  const to = installed?.release;
  if (!from || !to || from === to) return [];
  const subject = describeObject(installed.by.object);
  const [first, last] = [rankOf(from.version), rankOf(to.version)];
  const crossed = RELEASES.slice(Math.min(first, last) + 1, Math.max(first, last) + 1).filter(({ note }) => note);
  const notes = crossed.map(({ version, note }): Effect => {
    const message = first < last ? `CodeFlare ${version}: ${note}` : `This undoes CodeFlare ${version}: ${note}`;
    return { kind: 'note', subject, message };
  });
  return [...abandonedResources(before, from, to), ...refusedCrd(from, to, subject), ...notes];
}

function abandonedResources(before: ObjectSet, from: Release, to: Release): Effect[] {
  if (!from.tags || to.tags) return [];
  return resourcesIn(before).map(({ object }) => ({
    kind: 'breaking',
    id: 'resource-abandoned',
    subject: describeObject(object),
    message: `CodeFlare ${to.version} does not run it, nor remove its finalizer. Delete it while ${from.version} is still installed, or stay on that release.`,
  }));
}

/** Behind a Subscription the CRDs are in no manifest, so the generic comparison cannot see this. */
function refusedCrd(from: Release, to: Release, subject: string): Effect[] {
  const apis = [from.appWrapperApi, to.appWrapperApi];
  if (!apis.includes(NEW_GROUP_API) || !apis.includes(EMBEDDED_CONTROLLER_API)) return [];
  const message = `The AppWrapper CRD goes from ${apis[0]} to ${apis[1]} alone, and the API server refuses to drop a stored version. Let all AppWrappers finish, and delete the CRD appwrappers.workload.codeflare.dev first.`;
  return [{ kind: 'breaking', id: 'crd-version-removed', subject, message }];
}

/** The fields that reach MCAD through a ConfigMap, with the defaults that make an absent one no change. */
const MCAD_SETTINGS = {
  dispatcherMode: false,
  preemptionEnabled: false,
  agentConfigs: '',
  quotaRestURL: '',
  podCreationTimeout: -1,
};

function staleMcads(before: ObjectSet, after: ObjectSet): Effect[] {
  return resourcesIn(after).flatMap(({ object }) => {
    const old = before.find(groupKindOf(object), object.metadata.namespace, object.metadata.name!)?.object;
    if (!old || object.kind !== 'MCAD') return [];
    const differs = (field: string, stock?: Json): boolean =>
      !deepEqual(old.spec?.[field] ?? stock, object.spec?.[field] ?? stock);
    const changed = Object.entries(MCAD_SETTINGS).flatMap(([field, stock]) => (differs(field, stock) ? [field] : []));
    if (changed.length === 0 || differs('controllerImage', '') || differs('controllerResources', {})) return [];
    return [restartNote(deploymentOf(object), `${changed.join(', ')} of ${describeObject(object)}`)];
  });
}

function deploymentOf(resource: Resource): KubeObject {
  return deployment(resource.metadata.namespace, deploymentNameOf(resource));
}

function staleOperator(before: ObjectSet, after: ObjectSet): Effect[] {
  return configMapsIn(after).flatMap((map) => {
    const { name, namespace } = map.object.metadata;
    const old = before.find('ConfigMap', namespace, name!);
    if (!old || deepEqual(parseConfig(old)?.content, parseConfig(map)?.content)) return [];
    if (!deepEqual(operatorPodsIn(before), operatorPodsIn(after))) return [];
    return [restartNote(deployment(namespace, OPERATOR_DEPLOYMENT), describeObject(map.object))];
  });
}

/** Whatever restarts the operator when it changes. */
function operatorPodsIn(objects: ObjectSet): Json {
  const installer = findInstallation(objects)?.by.object;
  if (installer?.kind === 'Subscription') return [installer.spec.config, installer.spec.startingCSV];
  return installer && podTemplatesOf(installer).map(({ template }) => template);
}

function deployment(namespace: string | undefined, name: string): KubeObject {
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace } };
}

function restartNote(workload: KubeObject, source: string): Effect {
  const message = `It reads ${source} only at start, and keeps the old values until you restart it.`;
  return { kind: 'note', subject: describeObject(workload), message, command: restartCommand(workload) };
}
