import * as fs from 'node:fs';
import { extname } from 'node:path';
import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { describeObject, Sourced } from '../../core/kube/object';
import { isCrd } from '../../core/kube/scope';
import { Changes } from '../../core/operator/definition/changes';
import { SERVICE_PORT } from '../../core/operator/install/webhooks';
import { isVersion, parseRange, RANGE_FIX, VERSION_FIX } from '../../core/operator/version-range';
import { InputError, propError, withFileErrors } from '../../core/util/errors';
import { deepCopy, getOwn, isRecord, JsonObject } from '../../core/util/json';
import { describeOrigin } from '../../core/util/origin';
import * as read from '../props/read';
import { InstallMode } from './definition-props';
import { CapabilityLevel } from './listing';
import { objectsAt, refuseRepeats } from './read-objects';
import { omitValue } from './read-options';
import { FailurePolicy, WebhookType } from './webhook';

const DEFAULT_PORT = 9443;
const ADMISSION_ONLY = [
  'rules',
  'failurePolicy',
  'objectSelector',
  'timeoutSeconds',
  'matchPolicy',
  'reinvocationPolicy',
];
const FOREIGN_FIELDS: Record<string, readonly string[]> = {
  [WebhookType.VALIDATING]: ['conversionCrds', 'reinvocationPolicy'],
  [WebhookType.MUTATING]: ['conversionCrds'],
  [WebhookType.CONVERSION]: ADMISSION_ONLY,
};

const admissionRule = read.struct(
  {
    apiGroups: read.listOf(read.text, 1),
    apiVersions: read.listOf(read.word, 1),
    operations: read.listOf(read.oneOf(['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*']), 1),
    resources: read.listOf(read.word, 1),
    scope: read.oneOf(['Cluster', 'Namespaced', '*']),
  },
  ['apiGroups', 'apiVersions', 'operations', 'resources'],
);

const webhook = read.struct(
  {
    type: read.oneOf(Object.values(WebhookType)),
    name: read.satisfying(
      (name) => DNS_SUBDOMAIN.accepts(name) && name.split('.').length >= 3,
      'Use a lower-case name of three or more parts, such as "vindex.example.com".',
    ),
    path: read.matching(/^\/\S*$/, 'Give a URL path, such as "/validate".'),
    port: read.wholeNumber(1, 65535),
    rules: read.listOf(admissionRule, 1),
    conversionCrds: read.listOf(read.objectName, 1),
    failurePolicy: read.oneOf(Object.values(FailurePolicy)),
    objectSelector: read.kube('Selector'),
    timeoutSeconds: read.wholeNumber(1, 30),
    sideEffects: read.oneOf(['None', 'NoneOnDryRun']),
    matchPolicy: read.oneOf(['Exact', 'Equivalent']),
    reinvocationPolicy: read.oneOf(['Never', 'IfNeeded']),
    admissionReviewVersions: read.listOf(read.word, 1),
  },
  ['type', 'name', 'path'],
);

/** Gives a CSV's `webhookdefinitions`. */
const webhookList: read.PropReader = (where, prop, value) => {
  const webhooks: JsonObject[] = read.listOf(webhook)(where, prop, value);
  const seen = new Set<string>();
  return webhooks.map((fields, index) => {
    const at = `${prop}[${index}]`;
    const { type, name, path, port = DEFAULT_PORT, conversionCrds, ...rest } = fields;
    const foreign = FOREIGN_FIELDS[type].find((field) => fields[field] !== undefined);
    if (foreign) throw propError(where, `${at}.${foreign}`, fields[foreign], `A ${type} has none. Remove it.`);
    const needed = type === WebhookType.CONVERSION ? 'conversionCrds' : 'rules';
    if (!fields[needed]) throw propError(where, `${at}.${needed}`, undefined, `A ${type} needs them.`);
    if (seen.has(`${type}/${name}`)) throw propError(where, `${at}.name`, name, 'Give each webhook its own name.');
    seen.add(`${type}/${name}`);
    const isOnFirstPort = port === (webhooks[0].port ?? DEFAULT_PORT);
    if (port === SERVICE_PORT && !isOnFirstPort) {
      throw propError(
        where,
        `${at}.port`,
        port,
        "The Service's port 443 leads to the first webhook. List this one first.",
      );
    }
    return deepCopy({
      type,
      generateName: name,
      webhookPath: path,
      // In a CSV this is the Service's port, and each can lead to only one of the pod's.
      containerPort: isOnFirstPort ? SERVICE_PORT : port,
      targetPort: port,
      conversionCRDs: conversionCrds,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: conversionCrds ? undefined : FailurePolicy.FAIL,
      ...rest,
    });
  });
};

const ICON_TYPES = {
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
};
/** A whole bundle may be no larger. */
const LARGEST_ICON = 2 ** 20;

const version = read.satisfying(isVersion, VERSION_FIX);
const url = read.satisfying(
  (value) => typeof value === 'string' && URL.canParse(value),
  'Give a URL, such as "https://example.com".',
);
const operandName = read.matching(/^[A-Za-z0-9][\w.-]*$/, 'Use letters, digits, "-", "_" and ".".');
const variableName = read.matching(/^[A-Za-z_][\w.-]*$/, 'Use the name of a variable, such as "WORKER_IMAGE".');

function rules(isClusterWide: boolean): read.PropReader {
  const names = read.listOf(read.text);
  const fields = { apiGroups: names, resources: names, resourceNames: names, verbs: read.listOf(read.word, 1) };
  // cdk8s-plus respells the last of these.
  const rule = read.struct({ ...fields, nonResourceURLs: names, nonResourceUrLs: names }, ['verbs']);
  return read.listOf((where, prop, value) => {
    const json = read.kube('PolicyRule')(where, prop, rule(where, prop, value));
    if (json.nonResourceURLs?.length > 0) {
      if (isClusterWide) return json;
      throw propError(where, `${prop}.nonResourceURLs`, json.nonResourceURLs, 'Move this rule to clusterPermissions.');
    }
    if (!json.apiGroups?.length) {
      throw propError(where, `${prop}.apiGroups`, json.apiGroups, 'Give them; the core group is "".');
    }
    if (!json.resources?.length) throw propError(where, `${prop}.resources`, json.resources, 'Give them, as plurals.');
    return json;
  });
}

function objectFiles(areCrds: boolean): read.PropReader {
  return (where, prop, value) => {
    const objects: Sourced[] = read
      .listOf(objectsAt(areCrds ? 'pass over' : 'refuse'))(where, prop, value)
      .flat();
    const stray = objects.find(({ object }) => isCrd(object) !== areCrds);
    if (!stray) return refuseRepeats(where, objects);
    const fault = `${describeOrigin(stray.origin)}: ${describeObject(stray.object)} does not belong in ${prop}`;
    throw new InputError(`${where}: ${fault}. Give it in ${areCrds ? 'manifests' : 'crds'}.`);
  };
}

const icon: read.PropReader = (where, prop, file) => {
  const mediatype = typeof file === 'string' ? getOwn(ICON_TYPES, extname(file).toLowerCase()) : undefined;
  if (!mediatype) throw propError(where, prop, file, `Give the path of a file: ${Object.keys(ICON_TYPES).join(', ')}.`);
  const onFile = <T>(operation: () => T): T => read.leadErrors(where, () => withFileErrors(file, operation));
  const stats = onFile(() => fs.statSync(file));
  if (!stats.isFile() || stats.size > LARGEST_ICON) throw propError(where, prop, file, 'Give a file of at most 1 MiB.');
  return [{ base64data: onFile(() => fs.readFileSync(file, 'base64')), mediatype }];
};

const example: read.PropReader = (where, prop, value) => {
  if (isRecord(value) && typeof value.apiVersion === 'string' && typeof value.kind === 'string') return deepCopy(value);
  throw propError(where, prop, value, 'Give a whole custom resource, with apiVersion and kind.');
};

const labelled = { displayName: read.word, description: read.text };
const descriptors = read.listOf((where, prop, value) => {
  const fields = { path: read.word, xDescriptors: read.listOf(read.word), ...labelled };
  const { xDescriptors, ...rest } = read.struct(fields, ['path'])(where, prop, value);
  return { ...rest, 'x-descriptors': xDescriptors };
});

export const CHANGE_READERS: Record<keyof Changes, read.PropReader> = {
  name: read.dnsLabel,
  version,
  image: read.image,
  operands: read.mapOf(operandName, read.image),
  operandEnv: read.mapOf(operandName, variableName),
  relatedImages: read.mapOf(operandName, read.image),
  crds: objectFiles(true),
  manifests: objectFiles(false),
  permissions: rules(false),
  clusterPermissions: rules(true),
  webhooks: webhookList,
  installModes: read.listOf(read.oneOf(Object.values(InstallMode)), 1),
  ownedApis: read.listOf(
    read.struct(
      {
        kind: read.word,
        version: read.word,
        specDescriptors: descriptors,
        statusDescriptors: descriptors,
        ...labelled,
      },
      ['kind'],
    ),
  ),
  requiredApis: read.listOf(
    read.struct(
      {
        name: read.matching(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, 'Give the CRD\'s name, as "<plural>.<group>".'),
        version: read.word,
        kind: read.word,
        ...labelled,
      },
      ['name', 'version', 'kind'],
    ),
  ),
  deploymentName: read.objectName,
  containerName: read.dnsLabel,
  serviceAccountName: read.objectName,
  replicas: read.wholeNumber(0, read.LARGEST_INT32),
  command: read.kube('[]'),
  args: read.kube('[]'),
  env: read.envList,
  resources: read.resources,
  ports: read.kube('ContainerPort[]'),
  livenessProbe: read.kube('Probe'),
  readinessProbe: read.kube('Probe'),
  securityContext: read.kube('ContainerSecurity'),
  volumes: read.kube('Volume[]'),
  volumeMounts: read.kube('VolumeMount[]'),
  replaces: read.satisfying(
    (value) => value === '' || DNS_SUBDOMAIN.accepts(value),
    'Give the name of a CSV, such as "search-operator.v2.0.0".',
  ),
  skips: read.listOf(read.objectName),
  skipRange: read.satisfying((value) => value === '' || parseRange(value) !== undefined, RANGE_FIX),
  displayName: read.word,
  description: read.text,
  provider: read.struct({ name: read.word, url }, ['name']),
  icon,
  links: read.listOf(read.struct({ name: read.word, url }, ['name', 'url'])),
  maintainers: read.listOf(
    read.struct({ name: read.word, email: read.matching(/^[^\s@]+@[^\s@]+$/, 'Give an email address.') }, [
      'name',
      'email',
    ]),
  ),
  keywords: read.listOf(read.word),
  categories: read.listOf(read.matching(/^[^,]+$/, 'Give each category as an item of its own.')),
  capabilities: read.oneOf(Object.values(CapabilityLevel)),
  maturity: read.word,
  minKubeVersion: version,
  examples: read.listOf(example),
  annotations: read.annotations,
  omit: omitValue,
};

export function readChanges(where: string, props: unknown, required: readonly (keyof Changes)[] = []): Changes {
  return read.struct(CHANGE_READERS, required)(where, '', props);
}
