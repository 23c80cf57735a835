import { isPlain, Json, JsonObject, setOwn } from '../../core/util/json';

// The fields that cdk8s-plus spells in its own way, outside CRD schemas. A test holds this to its generated code.
const RESPELT_FIELDS = (
  'targetCPUUtilizationPercentage externalID podCIDR podCIDRs providerID scaleIO hostIPC hostPID setHostnameAsFQDN ' +
  'clusterIP loadBalancerIP nonResourceURLs insecureSkipTLSVerify volumeID diskURI targetWWNs datasetUUID pdID ' +
  'storagePolicyID downwardAPI clientIP nodeID hostIP clusterIPs externalIPs'
).split(' ');
const UPSTREAM_SPELLING = new Map(RESPELT_FIELDS.map((field) => [field.toLowerCase(), field]));

/** Fields whose keys are the user's, and are never respelt. */
const MAP_FIELDS = new Set(
  'annotations labels matchLabels nodeSelector limits requests overhead data stringData binaryData options parameters volumeAttributes'.split(
    ' ',
  ),
);

/**
 * A `k8s.*` struct of any cdk8s-plus release, or a list of them, as the JSON that a cluster takes.
 * Unlike cdk8s-plus's own `toJson_*`, it keeps fields that are newer than 1.27.
 */
export function structToJson(value: unknown): Json {
  return convert(value, false);
}

function convert(value: Json, isMap: boolean): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => convert(item, false));
  if (value instanceof Date) return value.toISOString();
  const keys = Object.keys(value);
  // Quantity and IntOrString wrap a value; a lazy value is left for synth.
  if (!isPlain(value) && keys.length === 1 && keys[0] === 'value') return value.value;
  if (typeof value.produce === 'function' || typeof value.resolve === 'function') return value;
  const json: JsonObject = {};
  for (const key of keys) {
    if (value[key] === undefined) continue;
    const field = isMap ? key : (UPSTREAM_SPELLING.get(key.toLowerCase()) ?? key);
    setOwn(json, field, convert(value[key], MAP_FIELDS.has(key)));
  }
  return json;
}
