import { groupKindOf, KubeObject } from '../../kube/object';
import { formatQuantity, parseQuantity } from '../../kube/quantity';
import { CRD_KIND, isBuiltIn } from '../../kube/scope';
import { isRecord, Json, JsonObject, recordsIn, setOwn } from '../../util/json';

const words = (text: string): Set<string> => new Set(text.split(' '));

// From the types of Kubernetes 1.34. Fields are known by name, which is unambiguous but for the cases handled below.
/** Plain booleans and integers, which the server leaves out when zero. For all others, zero differs from unset. */
const OMITTED_WHEN_ZERO = words(
  'paused readOnly chapAuthDiscovery chapAuthSession sslEnabled stdin stdinOnce tty hostNetwork hostPID hostIPC ' +
    'publishNotReadyAddresses unschedulable globalDefault insecureSkipTLSVerify minReadySeconds hostPort nodePort ' +
    'healthCheckNodePort targetPort initialDelaySeconds periodSeconds successThreshold failureThreshold',
);
const PROBES = words('livenessProbe readinessProbe startupProbe');
/** Strings for which empty differs from unset. */
const KEPT_WHEN_EMPTY = words('storageClassName volumeAttributesClassName');
/** Maps with the user's own keys. An empty one is left out, unlike an empty struct such as `emptyDir`. */
const TEXT_MAPS = words(
  'labels annotations matchLabels nodeSelector data binaryData parameters options volumeAttributes',
);
/** Their `selector` is a map of labels, and not a LabelSelector. */
const MAP_SELECTOR_KINDS = words('Service ReplicationController');
const QUANTITY_MAPS = words(
  'limits requests capacity overhead podFixed hard max min default defaultRequest maxLimitRequestRatio',
);
const QUANTITIES = words('sizeLimit divisor averageValue tolerance');
const SCHEMA_VALUES = words('default example enum');
const SCHEMA_MAPS = words('properties patternProperties definitions');
const CRD_FLAGS = words(
  'preserveUnknownFields deprecated priority nullable uniqueItems exclusiveMinimum exclusiveMaximum ' +
    'x-kubernetes-embedded-resource x-kubernetes-int-or-string',
);

/**
 * The object as the server will give it back, with the same meaning.
 * The provider fails an apply, and taints the resource, when any value that it sent comes back otherwise.
 */
export function storedForm(given: KubeObject): KubeObject {
  const { status: _, ...object } = withoutNulls(given) as KubeObject;
  const groupKind = groupKindOf(object);
  if (groupKind === 'Secret') encodeSecret(object);
  if (groupKind === 'StatefulSet.apps') {
    for (const claim of recordsIn(object.spec?.volumeClaimTemplates)) delete claim.status;
  }
  const metadata = builtInFields(object.metadata, 'metadata');
  if (groupKind === CRD_KIND) return { ...object, metadata, spec: crdFields(object.spec) };
  // The server keeps a custom resource's own values as they are.
  if (!isBuiltIn(object)) return { ...object, metadata };
  const stored = builtInFields(object, '');
  if (MAP_SELECTOR_KINDS.has(groupKind) && isRecord(object.spec?.selector)) {
    stored.spec.selector = object.spec.selector;
    if (isEmpty(stored.spec.selector)) delete stored.spec.selector;
  }
  return stored;
}

function encodeSecret(secret: KubeObject): void {
  const encoded = mapFields(secret.data ?? {}, (value) =>
    typeof value === 'string' ? value.replace(/[\r\n]/g, '') : value,
  );
  const plain = mapFields(secret.stringData ?? {}, (value) =>
    typeof value === 'string' ? Buffer.from(value).toString('base64') : value,
  );
  secret.data = { ...encoded, ...plain };
  delete secret.stringData;
}

function builtInFields(value: Json, parent: string): Json {
  if (Array.isArray(value)) return value.map((item) => builtInFields(item, parent));
  if (!isRecord(value)) return value;
  return mapFields(value, (field, key) => {
    if (field === '') return KEPT_WHEN_EMPTY.has(key) ? field : undefined;
    if (field === false || field === 0) {
      if (OMITTED_WHEN_ZERO.has(key) || (key === 'timeoutSeconds' && PROBES.has(parent))) return undefined;
    }
    if (Array.isArray(field)) return field.length === 0 ? undefined : builtInFields(field, key);
    if (QUANTITIES.has(key) || (key === 'value' && parent === 'target')) return canonicalQuantity(field);
    if (!isRecord(field)) return field;
    if (TEXT_MAPS.has(key)) return isEmpty(field) ? undefined : field;
    if (QUANTITY_MAPS.has(key)) return isEmpty(field) ? undefined : mapFields(field, canonicalQuantity);
    return builtInFields(field, key);
  });
}

function crdFields(value: Json): Json {
  if (Array.isArray(value)) return value.map(crdFields);
  if (!isRecord(value)) return value;
  return mapFields(value, (field, key) => {
    if (Array.isArray(field) && field.length === 0 && key !== 'default' && key !== 'example') return undefined;
    if (SCHEMA_VALUES.has(key)) return field;
    if (field === '' || (CRD_FLAGS.has(key) && !field)) return undefined;
    if (SCHEMA_MAPS.has(key) && isRecord(field)) return isEmpty(field) ? undefined : mapFields(field, crdFields);
    return crdFields(field);
  });
}

function canonicalQuantity(value: Json): Json {
  const quantity = parseQuantity(value);
  return quantity ? formatQuantity(quantity) : value;
}

/** To Terraform, a null is a field that is not set. */
function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  return isRecord(value) ? mapFields(value, (field) => withoutNulls(field) ?? undefined) : value;
}

/** Leaves out the fields for which `change` gives undefined. */
function mapFields(record: JsonObject, change: (field: Json, key: string) => Json): JsonObject {
  const result: JsonObject = {};
  for (const [key, field] of Object.entries(record)) {
    const changed = change(field, key);
    if (changed !== undefined) setOwn(result, key, changed);
  }
  return result;
}

function isEmpty(record: JsonObject): boolean {
  return Object.keys(record).length === 0;
}
