import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY } from '../../../kube/names';
import { JsonObject, recordsIn } from '../../../util/json';
import { between, format, IP, matching, nanosOf, POSITIVE } from '../formats';
import { Place, TypeRules } from '../place';
import { judgeAmounts } from './containers';
import { judgePodSecurity, judgeProfileAnnotations } from './security';
import { judgeMounts } from './volumes';

const WEIGHT = between(1, 100);
const DEADLINE = between(1, 2 ** 31 - 1);
const SEARCH = format((value) => DNS_SUBDOMAIN.accepts(value.replace(/\.$/, '')), DNS_SUBDOMAIN.fix);
const RELAXED_SEARCH = format(
  (value) => value === '.' || SEARCH.accepts(value.replace(/(^|\.)_(?=[a-z0-9])/g, '$1').replaceAll('_', '-')),
  DNS_SUBDOMAIN.fix,
);
const POD_RESOURCE = matching(/^(cpu$|memory$|hugepages-)/, 'Use cpu, memory or hugepages-SIZE for a whole pod.');
const DELETION_COST = matching(/^(0|-\d{1,10}|[1-9]\d{0,9})$/, 'Use a whole number, in quotes.');

/** A StatefulSet's pods also get a volume for each of its claim templates. */
function addedVolumesOf(pod: Place): readonly string[] {
  const claims = pod.parent?.parent?.value.volumeClaimTemplates;
  return claims ? recordsIn(claims).map(({ metadata }) => metadata?.name) : pod.inspection.addedVolumes;
}

function judgeHostPorts(pod: Place): void {
  const taken = new Set<string>();
  const { hostNetwork } = pod.value;
  for (const port of pod.each('containers').flatMap((container) => container.each('ports'))) {
    const { containerPort, protocol, hostIP = '' } = port.value;
    // Only a Pod's host ports are filled in from its container ports.
    const hostPort = port.value.hostPort || (hostNetwork && pod.inspection.kind === 'Pod' && containerPort);
    if (!hostPort) continue;
    if (hostNetwork && hostPort !== containerPort) {
      port.refuse(
        'hostPort',
        "On the host's network it must equal containerPort.",
        `Use ${containerPort}, or remove it.`,
      );
    }
    if (taken.size === taken.add(`${protocol || 'TCP'}/${hostIP}/${hostPort}`).size) {
      port.refuse('hostPort', 'The pod takes this port of the host twice.', 'Change or remove one.');
    }
  }
}

function judgeClaims(pod: Place, container: Place): void {
  const names = pod.each('resourceClaims').map(({ value }) => value.name);
  for (const claim of container.at('resources').each('claims')) {
    if (names.includes(claim.value.name)) continue;
    claim.refuse('name', 'The pod has no resource claim of this name.', "Add it to the pod's resourceClaims.");
  }
}

function judgeOwnResources(pod: Place): void {
  const resources = pod.at('resources').forbid('for a whole pod', 'claims');
  resources.entries('limits', POD_RESOURCE).entries('requests', POD_RESOURCE);
  const containers = pod.each('containers').map((container) => container.at('resources'));
  const { limits = {}, requests = {} } = resources.value;
  for (const name in requests) {
    const sum = containers.reduce((total, { value }) => total + nanosOf(value.requests?.[name] ?? 0)!, 0n);
    if (sum > nanosOf(requests[name])!) {
      resources.refuse(['requests', name], 'Its containers request more together.', 'Raise it, or lower theirs.');
    }
  }
  for (const name in limits) {
    const above = containers.find(({ value }) => nanosOf(value.limits?.[name] ?? 0)! > nanosOf(limits[name])!);
    above?.refuse(['limits', name], "It is above the whole pod's limit.", "Lower it, or raise the pod's.");
  }
}

function judgeAnnotations(template: Place, { metadata, spec }: JsonObject): void {
  if (!metadata?.annotations) return;
  const annotations = template.at('metadata').at('annotations');
  const containers: JsonObject[] = [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
  annotations.given('controller.kubernetes.io/pod-deletion-cost', DELETION_COST);
  judgeProfileAnnotations(
    annotations,
    containers.map(({ name }) => name),
  );
}

function judgeLabelKeys(term: Place, field: string): void {
  term.given(field, LABEL_KEY);
  if (!term.value.labelSelector) term.forbid('without a labelSelector', field);
}

export const PODS: TypeRules = {
  Pod(pod, value) {
    judgeAnnotations(pod.need('spec'), value);
    const spec = pod.at('spec');
    if (spec.value.schedulingGates?.length > 0) spec.forbid('while the pod has scheduling gates', 'nodeName');
  },
  PodTemplate: (template) => template.need('template'),
  PodTemplateSpec: (template, value) => judgeAnnotations(template.need('spec'), value),
  PodSpec(pod, value) {
    pod.need('containers').unique('containers', 'name').unique('volumes', 'name');
    const containers = pod.each('containers');
    if (value.initContainers) {
      const names = new Set(containers.map((container) => container.value.name));
      for (const init of pod.each('initContainers')) {
        if (names.size === names.add(init.value.name).size) {
          init.refuse('name', 'Another container of the pod has this name.', 'Rename one.');
        }
        containers.push(init);
      }
    }
    let hasMounts = false;
    let hasHostPorts = value.hostNetwork;
    for (const container of containers) {
      const { volumeMounts, volumeDevices, ports, resources, resizePolicy } = container.value;
      hasMounts ||= volumeMounts || volumeDevices;
      hasHostPorts ||= ports?.some((port: JsonObject) => port.hostPort);
      if (resources?.claims) judgeClaims(pod, container);
      if (!resizePolicy || value.restartPolicy !== 'Never') continue;
      for (const policy of container.each('resizePolicy')) {
        if (policy.value.restartPolicy !== 'RestartContainer') continue;
        policy.refuse('restartPolicy', 'The pod never restarts a container.', 'Use NotRequired.');
      }
    }
    if (hasMounts) judgeMounts(pod, containers, addedVolumesOf(pod));
    if (hasHostPorts) judgeHostPorts(pod);
    judgePodSecurity(pod, containers);

    if (value.ephemeralContainers) pod.forbid('before the pod runs', 'ephemeralContainers');
    pod.may(value.serviceAccountName ? 'serviceAccountName' : 'serviceAccount', DNS_SUBDOMAIN);
    pod.may('nodeName', DNS_SUBDOMAIN).may('priorityClassName', DNS_SUBDOMAIN).given('runtimeClassName', DNS_SUBDOMAIN);
    pod.may('hostname', DNS_LABEL).may('subdomain', DNS_LABEL).given('activeDeadlineSeconds', DEADLINE);
    if (value.dnsPolicy === 'None') pod.at('dnsConfig').need('nameservers');
    if (value.overhead) judgeAmounts(pod, 'overhead');
    if (value.resources) judgeOwnResources(pod);
    if (!value.topologySpreadConstraints) return;
    const spreads = new Set<string>();
    for (const spread of pod.each('topologySpreadConstraints')) {
      if (spreads.size === spreads.add(`${spread.value.topologyKey} ${spread.value.whenUnsatisfiable}`).size) {
        spread.refuse('topologyKey', 'An earlier constraint has the same key and whenUnsatisfiable.', 'Keep one.');
      }
    }
  },
  PodDNSConfig(config) {
    config.atMost('nameservers', 3).given('nameservers', IP);
    config.atMost('searches', 32).given('searches', config.minor >= 33 ? RELAXED_SEARCH : SEARCH);
  },
  PodDNSConfigOption: (option) => option.need('name'),
  HostAlias: (alias) => alias.must('ip', IP).given('hostnames', DNS_SUBDOMAIN),
  PodReadinessGate: (gate) => gate.must('conditionType', LABEL_KEY),
  PodSchedulingGate: (gate) => gate.must('name', LABEL_KEY),
  PodResourceClaim(claim) {
    claim.must('name', DNS_LABEL).exactlyOne('resourceClaimName', 'resourceClaimTemplateName');
    claim.given('resourceClaimName', DNS_SUBDOMAIN).given('resourceClaimTemplateName', DNS_SUBDOMAIN);
  },

  PreferredSchedulingTerm: (term) => term.must('weight', WEIGHT),
  WeightedPodAffinityTerm: (term) => term.must('weight', WEIGHT).need('podAffinityTerm'),
  PodAffinityTerm(term, { matchLabelKeys, mismatchLabelKeys }) {
    term.must('topologyKey', LABEL_KEY).given('namespaces', DNS_LABEL);
    judgeLabelKeys(term, 'matchLabelKeys');
    judgeLabelKeys(term, 'mismatchLabelKeys');
    if (matchLabelKeys?.some((key: string) => mismatchLabelKeys?.includes(key))) {
      term.refuse('matchLabelKeys', 'One of its keys is in mismatchLabelKeys too.', 'Keep that key in one of the two.');
    }
  },
  TopologySpreadConstraint(spread, { whenUnsatisfiable, labelSelector, matchLabelKeys = [] }) {
    spread.must('maxSkew', POSITIVE).need('topologyKey', 'whenUnsatisfiable').given('minDomains', POSITIVE);
    if (whenUnsatisfiable === 'ScheduleAnyway') spread.absent('with ScheduleAnyway', 'minDomains');
    judgeLabelKeys(spread, 'matchLabelKeys');
    if (spread.minor >= 34) return;
    const selected = [
      ...Object.keys(labelSelector?.matchLabels ?? {}),
      ...recordsIn(labelSelector?.matchExpressions).map(({ key }) => key),
    ];
    if (matchLabelKeys.some((key: string) => selected.includes(key))) {
      spread.refuse('matchLabelKeys', 'The labelSelector has one of its keys too.', 'Keep that key in one of the two.');
    }
  },
};
