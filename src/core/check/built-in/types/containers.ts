import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY } from '../../../kube/names';
import { formatQuantity, parseQuantity } from '../../../kube/quantity';
import { show } from '../../../util/errors';
import { JsonObject } from '../../../util/json';
import {
  AMOUNT,
  CONFIG_KEY,
  format,
  matching,
  NANOS_PER_UNIT,
  nanosOf,
  NOT_NEGATIVE,
  oneOf,
  PORT,
  PORT_NAME,
  PORT_OR_NAME,
  POSITIVE,
  RELATIVE_PATH,
} from '../formats';
import { Place, TypeRules } from '../place';

const STRICT_VARIABLE = matching(
  /^(?!\.$|\.\.)[-._a-zA-Z][-.\w]*$/,
  'Use letters, digits, "_", "-" and ".", with no digit first.',
);
const VARIABLE = matching(/^[ -<>-~]+$/, 'Use printable ASCII characters other than "=".');
const variableName = ({ minor }: Place): typeof VARIABLE => (minor >= 32 ? VARIABLE : STRICT_VARIABLE);

const POD_FIELDS = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const VARIABLE_FIELDS = [
  ...POD_FIELDS,
  'spec.nodeName',
  'spec.serviceAccountName',
  'status.hostIP',
  'status.hostIPs',
  'status.podIP',
  'status.podIPs',
];
const FILE_FIELDS = [...POD_FIELDS, 'metadata.labels', 'metadata.annotations'];
const RESOURCE_FIELD = matching(
  /^(limits|requests)\.(cpu$|memory$|ephemeral-storage$|hugepages-)/,
  'Use "limits." or "requests.", and then cpu, memory, ephemeral-storage or hugepages-SIZE.',
);
const CPU_DIVISORS = ['1m', '1'];
const BYTE_DIVISORS = '1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei'.split(' ');

const HEADER_NAME = matching(/^[-A-Za-z0-9]+$/, 'Use letters, digits and "-".');
const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'];
const PROBE_TIMES = ['initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'];
const DEFAULT_GRACE_SECONDS = 30;

const isNative = (name: string): boolean => !name.includes('/') || name.includes('kubernetes.io/');

/** A device or the like: counted in whole units, and never overcommitted. */
export function isExtendedResource(name: string): boolean {
  return !isNative(name) && !name.startsWith('requests.') && LABEL_KEY.accepts(`requests.${name}`);
}

export const CONTAINER_RESOURCE = format((name) => {
  if (name === 'cpu' || name === 'memory' || name === 'ephemeral-storage') return true;
  if (!LABEL_KEY.accepts(name)) return false;
  return name.includes('/') ? isNative(name) || isExtendedResource(name) : name.startsWith('hugepages-');
}, 'Use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain, such as "example.com/device".');

export const canOvercommit = (name: string): boolean => isNative(name) && !name.startsWith('hugepages-');

/** The server rounds an amount up to thousandths first. */
export const isWhole = (amount: unknown): boolean => ((nanosOf(amount)! + 999_999n) / 1_000_000n) % 1000n === 0n;

export function judgeAmounts(place: Place, field: string): void {
  place.entries(field, CONTAINER_RESOURCE, AMOUNT);
  const amounts = place.value[field];
  for (const name in amounts) {
    if (canOvercommit(name)) continue;
    if (name.startsWith('hugepages-')) {
      const page = nanosOf(name.slice('hugepages-'.length));
      if (page && page > 0n && page % NANOS_PER_UNIT === 0n && nanosOf(amounts[name])! % page === 0n) continue;
      place.refuse([field, name], 'It is not a whole number of pages.', "Use a multiple of the page's size.");
    } else if (!isWhole(amounts[name])) {
      place.refuse([field, name], 'Such a resource cannot be divided.', 'Use a whole number.');
    }
  }
}

function judgeRequests(resources: Place, { limits = {}, requests = {} }: JsonObject): void {
  for (const name in requests) {
    const request = nanosOf(requests[name])!;
    const limit = Object.hasOwn(limits, name) ? nanosOf(limits[name]) : undefined;
    if (!canOvercommit(name) && request !== limit) {
      resources.refuse(['requests', name], 'Such a resource cannot be overcommitted.', 'Give it an equal limit.');
    } else if (limit !== undefined && request > limit) {
      const message = `It is more than the limit, ${show(limits[name])}.`;
      resources.refuse(['requests', name], message, 'Lower the request, or raise the limit.');
    }
  }
  if ('cpu' in limits || 'memory' in limits || 'cpu' in requests || 'memory' in requests) return;
  if (Object.keys({ ...limits, ...requests }).some((name) => name.startsWith('hugepages-'))) {
    resources.refuse([], 'Huge pages need cpu or memory beside them.', 'Add a request or a limit for one of those.');
  }
}

/** Only a sidecar, which is an init container that always restarts, may have a restart policy of its own. */
function judgeRole(container: Place, { restartPolicy }: JsonObject): void {
  const isInit = container.field !== 'containers';
  if (isInit && restartPolicy === 'Always') return;
  if (restartPolicy !== undefined && container.minor >= 34) {
    const message = `Kubernetes 1.${container.minor} drops it, unless its feature gate is turned on.`;
    container.refuse(
      'restartPolicy',
      message,
      'Remove it, or waive this rule if the cluster has the gate on.',
      'gated',
    );
  } else if (isInit) {
    container.given('restartPolicy', oneOf('Always'));
  } else {
    container.absent('on a container that is not an init container', 'restartPolicy');
  }
  if (isInit) container.absent('on an init container, unless its restartPolicy is Always', 'lifecycle', ...PROBES);
}

export const CONTAINERS: TypeRules = {
  Container(container, value) {
    container.must('name', DNS_LABEL).need('image');
    if (container.inspection.kind === 'Pod' && value.image && value.image !== value.image.trim()) {
      container.refuse('image', 'It has spaces around it.', 'Remove them.');
    }
    container.unique('ports', 'name').unique('volumeMounts', 'mountPath').unique('resizePolicy', 'resourceName');
    container.unique('volumeDevices', 'name').unique('volumeDevices', 'devicePath');
    if (container.field !== 'containers' || value.restartPolicy !== undefined) judgeRole(container, value);
  },
  ContainerPort: (port) => port.must('containerPort', PORT).may('hostPort', PORT).may('name', PORT_NAME),
  ContainerResizePolicy(policy) {
    policy.must('resourceName', oneOf('cpu', 'memory')).must('restartPolicy', oneOf('NotRequired', 'RestartContainer'));
  },
  ResourceRequirements(resources, value) {
    judgeAmounts(resources, 'limits');
    judgeAmounts(resources, 'requests');
    judgeRequests(resources, value);
  },
  ResourceClaim: (claim) => claim.need('name').may('request', DNS_LABEL),

  EnvVar(variable, { valueFrom }) {
    variable.must('name', variableName(variable));
    if (valueFrom) variable.atMostOne('valueFrom', 'value');
  },
  EnvVarSource: (source) => source.exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef'),
  ConfigMapKeySelector: (selector) => selector.must('name', DNS_SUBDOMAIN).must('key', CONFIG_KEY),
  SecretKeySelector: (selector) => selector.must('name', DNS_SUBDOMAIN).must('key', CONFIG_KEY),
  EnvFromSource(source, value) {
    source.may('prefix', variableName(source)).exactlyOne('configMapRef', 'secretRef');
    // The server takes these names for prefixes, so they may end in a dash.
    const name = format((text) => DNS_SUBDOMAIN.accepts(text.replace(/(?<=.)-$/, 'a')), DNS_SUBDOMAIN.fix);
    for (const field of ['configMapRef', 'secretRef']) if (value[field]) source.at(field).must('name', name);
  },
  ObjectFieldSelector(selector, { fieldPath = '' }) {
    selector.may('apiVersion', oneOf('v1'));
    const fields = selector.parent!.type === 'EnvVarSource' ? VARIABLE_FIELDS : FILE_FIELDS;
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
    const isField = fields.includes(fieldPath === 'spec.host' ? 'spec.nodeName' : fieldPath);
    if (map ? LABEL_KEY.accepts(map === 'labels' ? key : key.toLowerCase()) : isField) return;
    const fix = `Use metadata.labels['KEY'], metadata.annotations['KEY'], or one of ${fields.join(', ')}.`;
    selector.refuse('fieldPath', 'A pod does not offer this field here.', fix);
  },
  ResourceFieldSelector(selector, { resource = '', divisor }) {
    selector.must('resource', RESOURCE_FIELD);
    if (selector.parent!.type !== 'EnvVarSource') selector.need('containerName');
    const amount = parseQuantity(divisor);
    const divisors = resource.endsWith('.cpu') ? CPU_DIVISORS : BYTE_DIVISORS;
    if (amount?.nanos && !divisors.includes(formatQuantity(amount))) {
      selector.refuse('divisor', 'The resource cannot be counted in this unit.', oneOf(...divisors).fix);
    }
  },

  VolumeMount(mount, { readOnly, recursiveReadOnly, mountPropagation = 'None' }) {
    mount.need('name', 'mountPath').may('subPath', RELATIVE_PATH).may('subPathExpr', RELATIVE_PATH);
    mount.atMostOne('subPath', 'subPathExpr');
    if (mountPropagation === '') mount.need('mountPropagation');
    if (mountPropagation === 'Bidirectional' && !mount.parent!.value.securityContext?.privileged) {
      mount.refuse('mountPropagation', 'Only a privileged container may have it.', 'Use HostToContainer, or None.');
    }
    if (recursiveReadOnly === undefined) return;
    mount.given('recursiveReadOnly', oneOf('Disabled', 'IfPossible', 'Enabled'));
    if (recursiveReadOnly !== 'Disabled' && (!readOnly || mountPropagation !== 'None')) {
      mount.absent('unless the mount is read-only and has no propagation', 'recursiveReadOnly');
    }
  },

  Probe(probe) {
    probe.exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc').given('terminationGracePeriodSeconds', POSITIVE);
    for (const field of PROBE_TIMES) probe.may(field, NOT_NEGATIVE);
    if (probe.field === 'readinessProbe') {
      probe.absent('on a readiness probe', 'terminationGracePeriodSeconds');
    } else if (probe.value.successThreshold > 1) {
      probe.refuse('successThreshold', 'Only a readiness probe may ask for more than 1.', 'Use 1.');
    }
  },
  LifecycleHandler: (handler) => handler.exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep'),
  ExecAction: (action) => action.need('command'),
  HTTPGetAction: (action) => action.must('port', PORT_OR_NAME),
  HTTPHeader: (header) => header.must('name', HEADER_NAME),
  TCPSocketAction: (action) => action.must('port', PORT_OR_NAME),
  GRPCAction: (action) => action.must('port', PORT),
  SleepAction(action, { seconds = 0 }) {
    const pod = action.parent!.parent!.parent!.parent!.value;
    const grace = pod.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;
    const least = action.minor >= 33 ? 0 : 1;
    if (seconds >= least && seconds <= (grace < 0 ? 1 : grace)) return;
    action.refuse('seconds', "It must fit in the pod's grace period.", `Use a number from ${least} to ${grace}.`);
  },
};
