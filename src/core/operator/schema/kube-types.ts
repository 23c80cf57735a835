import { fieldsOfType, holdsIn, KubeField, NEWEST_MINOR } from '../../kube/fields';

const SCALARS: Readonly<Record<string, string>> = {
  string: '',
  boolean: 'bool',
  int32: 'int',
  int64: 'int',
  intOrString: 'port',
};

/** Operators' own pods hardly use the other kinds of volume, so what those hold is left to the checks. */
const COMMON_VOLUME_FIELDS = 'name configMap downwardAPI emptyDir hostPath persistentVolumeClaim projected secret';

/**
 * Where a CSV differs from Kubernetes's table of fields, in the notation of `CSV_TYPES`. Most of it is which zero values
 * OLM leaves out when it writes a CSV back, which no OpenAPI document tells.
 */
const DIFFERENCES: Readonly<Record<string, string>> = {
  'apps.DeploymentSpec': 'minReadySeconds:count paused:flag strategy+:apps.DeploymentStrategy',
  Container: 'resources+:ResourceRequirements restartPolicyRules:any stdin:flag stdinOnce:flag tty:flag',
  ContainerPort: 'hostPort:count',
  EnvVarSource: 'fileKeyRef:any',
  GRPCAction: 'service:text',
  HostAlias: 'ip',
  HostPathVolumeSource: 'type:text',
  LifecycleHandler: 'sleep:any',
  PersistentVolumeClaimVolumeSource: 'readOnly:flag',
  PodDNSConfigOption: 'value:text',
  PodSecurityContext: 'windowsOptions:any',
  PodSpec: 'ephemeralContainers:any hostIPC:flag hostNetwork:flag hostPID:flag schedulingGroup:any',
  PodTemplateSpec: 'metadata:PodMetadata',
  Probe:
    'failureThreshold:count initialDelaySeconds:count periodSeconds:count successThreshold:count timeoutSeconds:count',
  ResourceFieldSelector: 'divisor+:quantity',
  SecurityContext: 'windowsOptions:any',
  VolumeMount: 'readOnly:flag',
  VolumeProjection: 'clusterTrustBundle:any podCertificate:any',
};

/** The short names by which the readers of props ask for these types. */
export const SHORT_NAMES: Readonly<Record<string, string>> = {
  Claim: 'ResourceClaim',
  ContainerSecurity: 'SecurityContext',
  EnvFrom: 'EnvFromSource',
  EnvSource: 'EnvVarSource',
  PolicyRule: 'rbac.PolicyRule',
  Resources: 'ResourceRequirements',
  Selector: 'LabelSelector',
};

/** The fields of one of Kubernetes's own types as a CSV holds them. A later entry replaces one of the same name. */
export function kubeFieldsInCsv(type: string): string[] {
  const spell = ({ name, isRequired, collection, type: inner }: KubeField): string => {
    if (type === 'Volume' && !COMMON_VOLUME_FIELDS.split(' ').includes(name)) return `${name}:any`;
    const suffix = collection === undefined ? '' : collection === 'list' ? '[]' : '{}';
    return `${name}${isRequired ? '!' : ''}:${SCALARS[inner] ?? inner}${suffix}`;
  };
  const newest = fieldsOfType(type).filter((field) => holdsIn(field, NEWEST_MINOR));
  return [...newest.map(spell), ...(DIFFERENCES[type]?.split(' ') ?? [])];
}
