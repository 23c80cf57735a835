import { describeSourced } from '../../../check/finding';
import { Cluster, Problem } from '../../../check/rule';
import { nodeTermsOf } from '../../../check/scheduling';
import { Sourced } from '../../../kube/object';
import { PodSpec } from '../../../kube/types';
import { compareVersions } from '../../../operator/version-range';
import { recordsIn } from '../../../util/json';
import { featureDiscoveriesIn, isLabelProvided, mayShareNode, NFD_GROUP, showsAllOfNfd } from '../../gpu-nodes';
import { CLUSTER_POLICY, GFD_PROGRAM, GPU_CLUSTER, GPU_NODE_LABELS, PLUGIN_PROGRAM } from '../names';
import { isEnabled } from '../operands';
import { NODE_FEATURE_API_SINCE } from '../releases';
import { Daemon, daemonsIn, DRA_PROGRAM } from '../workloads';

const OPERATOR_PLUGIN_LABEL = 'nvidia.com/gpu.deploy.device-plugin';
const NODE_FEATURE_CRD = `nodefeatures.${NFD_GROUP}`;

export function* nodeLabels(cluster: Cluster): Iterable<Problem> {
  const { objects } = cluster;
  const labels = Object.keys(GPU_NODE_LABELS);
  const discoveries = featureDiscoveriesIn(cluster);
  // The GPU Operator sets one of the labels from either form of NFD's.
  const isLabelled =
    isLabelProvided(cluster, labels) ||
    discoveries.some(({ pciFields }) => !pciFields || pciFields.join() === 'vendor') ||
    (discoveries.length > 0 && objects.ofKind(CLUSTER_POLICY).length > 0);
  for (const { at, pod } of isLabelled ? [] : daemonsIn(objects, PLUGIN_PROGRAM)) {
    const terms = nodeTermsOf(pod);
    const needsLabels = terms.every((term) => term.some(({ key }) => labels.includes(key)));
    if (!needsLabels || !terms.flat().some(({ key }) => key === labels[0])) continue;
    const need = `It runs only on nodes with a label such as ${labels[0]}`;
    const fix = 'Give it nodes, with a label that the GPU nodes have';
    if (discoveries.length > 0) {
      const message = `${need}, and ${describeSourced(discoveries[0].at)} labels PCI devices by ${discoveries[0].pciFields!.join(' and ')}.`;
      yield {
        at,
        related: [discoveries[0].at],
        message,
        fix: `${fix}, or set sources.pci.deviceLabelFields to [vendor] for Node Feature Discovery.`,
      };
    } else if (showsAllOfNfd(cluster, at)) {
      yield {
        at,
        message: `${need}, and the cluster has no Node Feature Discovery to set it.`,
        fix: `${fix}, or add Node Feature Discovery.`,
      };
    }
  }

  const hasCrd =
    objects.find('CustomResourceDefinition.apiextensions.k8s.io', undefined, NODE_FEATURE_CRD) !== undefined;
  for (const daemon of daemonsIn(objects, GFD_PROGRAM).filter(({ at }) => showsAllOfNfd(cluster, at))) {
    const fix = `Add Node Feature Discovery, or list "${NFD_GROUP}" in the target's provides if the cluster has it.`;
    if (publishesObjects(daemon) && !hasCrd) {
      yield {
        at: daemon.at,
        message: `It publishes NodeFeature objects, and the cluster will not have the CRD ${NODE_FEATURE_CRD}.`,
        fix,
      };
    } else if (discoveries.length === 0) {
      yield {
        at: daemon.at,
        message: 'What it finds becomes labels only through Node Feature Discovery, which the cluster will not have.',
        fix,
      };
    }
  }
}

function publishesObjects({ env, version }: Daemon): boolean {
  const setting = env.GFD_USE_NODE_FEATURE_API ?? env.USE_NODE_FEATURE_API;
  return setting ? setting === 'true' : !version || compareVersions(version, NODE_FEATURE_API_SINCE) >= 0;
}

export function* cdiDriverRoot({ objects }: Cluster): Iterable<Problem> {
  for (const { at, env, container } of daemonsIn(objects, PLUGIN_PROGRAM)) {
    const root = env.CONTAINER_DRIVER_ROOT ?? '/driver-root';
    const isMounted = recordsIn(container.volumeMounts).some(
      ({ mountPath }) => mountPath === root || mountPath === '/host',
    );
    if (!env.DEVICE_LIST_STRATEGY?.includes('cdi-') || isMounted) continue;
    const message = `It lists devices by ${env.DEVICE_LIST_STRATEGY}, and cannot describe them without the driver's files.`;
    yield {
      at,
      message,
      fix: 'Set nvidiaDriverRoot: "/" for a driver on the host, or "/run/nvidia/driver" for one in a container.',
    };
  }
}

/** Something that hands a node's GPUs to pods. */
interface Allocator {
  readonly at: Sourced;
  readonly pod: PodSpec;
  readonly what: string;
}

export function* pluginConflict({ objects }: Cluster): Iterable<Problem> {
  const plugins = daemonsIn(objects, PLUGIN_PROGRAM).map(({ at, pod }): Allocator => ({ at, pod, what: 'It' }));
  const operated = objects
    .ofKind(CLUSTER_POLICY)
    .filter(({ object }) => isEnabled(object.spec?.devicePlugin, true))
    .map((at): Allocator => ({
      at,
      pod: { nodeSelector: { [OPERATOR_PLUGIN_LABEL]: 'true' } },
      what: 'Its device plugin',
    }));
  const drivers = daemonsIn(objects, DRA_PROGRAM);
  const gpuClusters = objects.ofKind(GPU_CLUSTER).map((at) => ({ at, pod: {} }));

  for (const { at, pod } of plugins) {
    const other = operated.find((each) => mayShareNode(pod, each.pod));
    if (!other) continue;
    const message = `It may run beside the device plugin of ${describeSourced(other.at)}, and each would replace the other's registration.`;
    const fix = `Set devicePlugin.enabled to false there, or select nodes that have ${OPERATOR_PLUGIN_LABEL}=false.`;
    yield { at, related: [other.at], message, fix };
  }
  for (const allocator of [...plugins, ...operated]) {
    const { at, pod, what } = allocator;
    // A GPUCluster beside a ClusterPolicy is another rule's to report.
    const other = [...drivers, ...(plugins.includes(allocator) ? gpuClusters : [])].find((each) =>
      mayShareNode(pod, each.pod),
    );
    if (!other) continue;
    const message = `${what} may run beside the DRA driver of ${describeSourced(other.at)}, and both would hand out the same GPUs.`;
    yield { at, related: [other.at], message, fix: 'Give the two different values for one node label, or remove one.' };
  }
}

/** Each gate, with a setting of another that the driver refuses beside it. */
const GATE_CONFLICTS: readonly (readonly [gate: string, other: string, value: string, isDefault?: boolean])[] = [
  ['DynamicMIG', 'MPSSupport', 'true'],
  ['DynamicMIG', 'PassthroughSupport', 'true'],
  ['DynamicMIG', 'NVMLDeviceHealthCheck', 'true'],
  ['PassthroughSupport', 'NVMLDeviceHealthCheck', 'true'],
  ['DeviceMetadata', 'PassthroughSupport', 'false', true],
  ['ComputeDomainCliques', 'IMEXDaemonsWithDNSNames', 'false'],
];

export function* draGates({ objects }: Cluster): Iterable<Problem> {
  for (const { at, env } of daemonsIn(objects, DRA_PROGRAM)) {
    const gates = new Map(
      (env.FEATURE_GATES ?? '').split(',').map((gate) => gate.trim().split('=') as [string, string]),
    );
    for (const [gate, other, value, isDefault] of GATE_CONFLICTS) {
      if (gates.get(gate) !== 'true' || (gates.has(other) ? gates.get(other) !== value : !isDefault)) continue;
      yield {
        at,
        message: `The driver refuses the feature gate ${gate} while ${other} is ${value}.`,
        fix: 'Change one of the two in featureGates.',
      };
    }
  }
}
