import { KubeObject, Labels } from '../../kube/object';
import { deepCopy, JsonObject } from '../../util/json';
import { DEFAULT_NODE_SELECTOR, Device, fieldsOf, pluginName } from './devices';
import { Field } from './fields';
import { InitLayout, Mount, POD_LAYOUTS, PodLayout } from './pod-layouts';
import { has, Release, rowsOf } from './releases';

/** A custom resource, and what the operator knows as it reconciles it. */
export interface PluginInput {
  readonly device: Device;
  readonly release: Release;
  readonly name: string;
  readonly annotations?: Labels;
  /** Well formed, with the images that are to run. */
  readonly spec: JsonObject;
  readonly namespace?: string;
  readonly pullSecrets?: readonly string[];
}

export function daemonSetName(device: Device, release: Release, resourceName: string): string {
  return has(release, 'manyPerKind') ? `${pluginName(device)}-${resourceName}` : pluginName(device);
}

/** Whether the annotations of the custom resource reach the DaemonSet and its pods. */
export function copiesAnnotations(device: Device, release: Release): boolean {
  return device.name === 'qat' && has(release, 'qatCopiesAnnotations');
}

/** The DaemonSet that the operator makes of a new custom resource. */
export function daemonSetOf(input: PluginInput): KubeObject {
  const { device, release, name, namespace } = input;
  const labels = { app: pluginName(device) };
  const annotations = copiesAnnotations(device, release) ? input.annotations : undefined;
  const updateStrategy = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } };
  return deepCopy({
    apiVersion: 'apps/v1',
    kind: 'DaemonSet',
    metadata: { name: daemonSetName(device, release, name), namespace, labels, annotations },
    spec: {
      selector: { matchLabels: labels },
      updateStrategy: has(release, 'pluginResources') ? updateStrategy : undefined,
      template: { metadata: { labels, annotations }, spec: podSpecOf(input) },
    },
  });
}

function podSpecOf({ device, release, spec: given, pullSecrets = [] }: PluginInput): JsonObject {
  const fields = fieldsOf(device, release);
  const crdDefaults = fields.filter((field) => field.defaultedByCrd).map(({ name, fallback }) => [name, fallback]);
  const spec: JsonObject = { ...Object.fromEntries(crdDefaults), ...given };
  const layout = POD_LAYOUTS[device.name](spec, release);
  const init = spec.initImage ? layout.init : undefined;
  const initMounts = (init?.mounts ?? []).map((mount) => ({ ...mount, forInit: true }));
  const mounts = rowsOf([...layout.mounts, ...initMounts, ...(layout.lastMounts ?? [])], release);
  const plugin = {
    name: pluginName(device),
    image: spec.image,
    args: fields.flatMap((field) => argumentsFor(field, spec)),
    volumeMounts: mounts.filter(({ forInit }) => !forInit).map(volumeMountOf),
    ...containerSettings(layout, release),
  };
  return {
    ...layout.pod,
    initContainers: init && [initContainerOf(init, spec.initImage, mounts)],
    containers: [plugin],
    volumes: mounts.map(({ name, source }) => ({ name, ...source })),
    nodeSelector: nodeSelectorOf(device, spec.nodeSelector),
    tolerations: unlessEmpty(spec.tolerations),
    imagePullSecrets: unlessEmpty(pullSecrets.map((name) => ({ name }))),
  };
}

function nodeSelectorOf({ keepsDefaultSelector }: Device, given: Labels = {}): Labels {
  return keepsDefaultSelector || Object.keys(given).length === 0 ? { ...given, ...DEFAULT_NODE_SELECTOR } : given;
}

function argumentsFor({ name, type, flag, fallback, onlyWith }: Field, spec: JsonObject): string[] {
  if (!flag || (onlyWith && !spec[onlyWith])) return [];
  if (type === 'boolean') return spec[name] ? [flag] : [];
  const value = [spec[name] ?? []].flat().join(',') || fallback;
  if (value === undefined) return [];
  return flag.endsWith('=') ? [flag + value] : [flag, value];
}

function containerSettings({ env, cpu, memory, hasSeLinuxType, container }: PodLayout, release: Release): JsonObject {
  const resources = { requests: { cpu: cpu[0], memory: memory[0] }, limits: { cpu: cpu[1], memory: memory[1] } };
  const hardening = { capabilities: { drop: ['ALL'] }, seccompProfile: { type: 'RuntimeDefault' } };
  return {
    ...container,
    imagePullPolicy: 'IfNotPresent',
    env: unlessEmpty(env),
    resources: has(release, 'pluginResources') ? resources : undefined,
    securityContext: {
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      seLinuxOptions: hasSeLinuxType ? { type: 'container_device_plugin_t' } : undefined,
      ...(has(release, 'pluginHardening') && hardening),
    },
  };
}

function initContainerOf({ name, env, securityContext }: InitLayout, image: string, mounts: Mount[]): JsonObject {
  return {
    name,
    image,
    imagePullPolicy: 'IfNotPresent',
    env,
    securityContext: { readOnlyRootFilesystem: true, ...securityContext },
    volumeMounts: mounts.filter(({ forInit }) => forInit).map(volumeMountOf),
  };
}

function volumeMountOf({ name, path, readOnly }: Mount): JsonObject {
  return { name, mountPath: path, readOnly };
}

function unlessEmpty<T>(list: readonly T[] | undefined): readonly T[] | undefined {
  return list?.length ? list : undefined;
}
