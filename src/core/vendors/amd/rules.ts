import { describeSourced } from '../../check/finding';
import { Cluster, Problem, Rule } from '../../check/rule';
import { Sourced } from '../../kube/object';
import { PodSpec } from '../../kube/types';
import { getOwn, isRecord } from '../../util/json';
import { featureDiscoveriesIn, isLabelProvided, mayShareNode, showsAllOfNfd } from '../gpu-nodes';
import { buildsDriver, hasPlugin } from './images';
import { DEVICE_CONFIG } from './releases';
import { pluginsIn } from './upgrade';

const PCI_LABEL = 'feature.node.kubernetes.io/pci-0300_1002.present';
const PLUGIN_ARGUMENTS: Readonly<Record<string, readonly string[]>> = {
  resource_naming_strategy: ['single', 'mixed'],
  driver_type: ['container', 'vf-passthrough', 'pf-passthrough'],
};

function* operatorRefused({ objects }: Cluster): Iterable<Problem> {
  const configs = objects.ofKind(DEVICE_CONFIG);
  for (const [index, at] of configs.entries()) {
    yield* fieldFaults(at);
    const other = configs.slice(0, index).find((each) => mayShareNode(podOf(at), podOf(each)));
    if (!other) continue;
    const message = `It may select the same node as ${describeSourced(other)}, which the operator refuses.`;
    yield {
      at,
      related: [other],
      path: ['spec', 'selector'],
      message,
      fix: 'Give the two different values for one label.',
    };
  }
}

function* fieldFaults(at: Sourced): Iterable<Problem> {
  const { spec } = at.object;
  const { draDriver, devicePlugin, remediationWorkflow: remediation, driver } = spec ?? {};
  if (draDriver?.enable === true && hasPlugin(spec)) {
    const message = 'The operator refuses the DRA driver beside the device plugin, which is on by default.';
    yield {
      at,
      path: ['spec', 'draDriver', 'enable'],
      value: true,
      message,
      fix: 'Set devicePlugin.enableDevicePlugin to false.',
    };
  }
  const given =
    hasPlugin(spec) && isRecord(devicePlugin?.devicePluginArguments) ? devicePlugin.devicePluginArguments : {};
  for (const [name, value] of Object.entries<string>(given)) {
    const allowed = getOwn(PLUGIN_ARGUMENTS, name);
    if (allowed?.includes(value)) continue;
    const fix = allowed
      ? `Use one of: ${allowed.join(', ')}.`
      : `Give only ${Object.keys(PLUGIN_ARGUMENTS).join(' and ')}.`;
    yield {
      at,
      path: ['spec', 'devicePlugin', 'devicePluginArguments', name],
      value,
      message: 'The operator refuses this argument.',
      fix,
    };
  }
  if (remediation?.enable === true && !remediation.config?.name && !remediation.configMapImage) {
    const message = 'The operator refuses remediation that has no config.';
    yield { at, path: ['spec', 'remediationWorkflow'], message, fix: 'Give config.name or configMapImage.' };
  }
  if (
    buildsDriver(spec) &&
    typeof driver.image === 'string' &&
    /\/.*[A-Z]/.test(driver.image.replace(/\$\{?\w+/g, '').replace(/:[^/]*$/, ''))
  ) {
    const message =
      "The cluster pushes the drivers that it builds here, and no registry takes a name with capitals, such as the chart's placeholder.";
    yield {
      at,
      path: ['spec', 'driver', 'image'],
      value: driver.image,
      message,
      fix: 'Give a repository of your own, with no tag.',
    };
  }
}

function* pluginConflict({ objects }: Cluster): Iterable<Problem> {
  const configs = objects
    .ofKind(DEVICE_CONFIG)
    .filter(({ object: { spec } }) => hasPlugin(spec) || spec.draDriver?.enable === true);
  for (const { owner: at, template } of pluginsIn(objects)) {
    const other = configs.find((each) => mayShareNode(template.spec, podOf(each)));
    if (!other) continue;
    const rival = hasPlugin(other.object.spec) ? 'device plugin' : 'DRA driver';
    const message = `It may run beside the ${rival} of ${describeSourced(other)}, and both would hand out the same GPUs.`;
    yield { at, related: [other], message, fix: 'Give the two different values for one node label, or remove one.' };
  }
}

function* nodeLabels(cluster: Cluster): Iterable<Problem> {
  const discoveries = featureDiscoveriesIn(cluster);
  if (discoveries.some(({ pciFields }) => !pciFields || [...pciFields].sort().join() === 'class,vendor')) return;
  // A NodeTarget that names NFD's own label does not show that the nodes have it.
  if (isLabelProvided({ ...cluster, nodePools: [] }, [PCI_LABEL])) return;
  for (const { owner: at, template } of pluginsIn(cluster.objects)) {
    if (!getOwn(template.spec.nodeSelector, PCI_LABEL) || (discoveries.length === 0 && !showsAllOfNfd(cluster, at))) {
      continue;
    }
    const [discovery] = discoveries;
    const cause = discovery
      ? `${describeSourced(discovery.at)} labels PCI devices by ${discovery.pciFields!.join(' and ')}`
      : 'the cluster has no Node Feature Discovery to set it';
    const message = `It runs only on nodes with the label ${PCI_LABEL}, and ${cause}.`;
    yield {
      at,
      related: discovery && [discovery.at],
      message,
      fix: 'Give it nodes, with a label that the GPU nodes have.',
    };
  }
}

function podOf({ object }: Sourced): PodSpec {
  return { nodeSelector: object.spec?.selector };
}

export const RULES: readonly Rule[] = [
  {
    id: 'amd-operator-refused',
    severity: 'warning',
    summary: "AMD's GPU Operator refuses a DeviceConfig as it stands.",
    check: operatorRefused,
  },
  {
    id: 'amd-plugin-conflict',
    severity: 'warning',
    summary: "AMD's device plugin may share a node with the GPU Operator's own, or with its DRA driver.",
    check: pluginConflict,
  },
  {
    id: 'amd-node-labels',
    severity: 'warning',
    summary: "AMD's device plugin selects a label that Node Feature Discovery, as it is set up, does not set.",
    check: nodeLabels,
  },
];
