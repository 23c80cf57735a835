import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { SERVICE_PORT } from '../../core/operator/install/webhooks';
import { propError } from '../../core/util/errors';
import { deepCopy, JsonObject } from '../../core/util/json';
import {
  kube,
  listOf,
  matching,
  objectName,
  oneOf,
  PropReader,
  satisfying,
  struct,
  text,
  wholeNumber,
  word,
} from '../props/read';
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

const rule = struct(
  {
    apiGroups: listOf(text, 1),
    apiVersions: listOf(word, 1),
    operations: listOf(oneOf(['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*']), 1),
    resources: listOf(word, 1),
    scope: oneOf(['Cluster', 'Namespaced', '*']),
  },
  ['apiGroups', 'apiVersions', 'operations', 'resources'],
);

const webhook = struct(
  {
    type: oneOf(Object.values(WebhookType)),
    name: satisfying(
      (name) => DNS_SUBDOMAIN.accepts(name) && name.split('.').length >= 3,
      'Use a lower-case name of three or more parts, such as "vindex.example.com".',
    ),
    path: matching(/^\/\S*$/, 'Give a URL path, such as "/validate".'),
    port: wholeNumber(1, 65535),
    rules: listOf(rule, 1),
    conversionCrds: listOf(objectName, 1),
    failurePolicy: oneOf(Object.values(FailurePolicy)),
    objectSelector: kube('Selector'),
    timeoutSeconds: wholeNumber(1, 30),
    sideEffects: oneOf(['None', 'NoneOnDryRun']),
    matchPolicy: oneOf(['Exact', 'Equivalent']),
    reinvocationPolicy: oneOf(['Never', 'IfNeeded']),
    admissionReviewVersions: listOf(word, 1),
  },
  ['type', 'name', 'path'],
);

/** Gives a CSV's `webhookdefinitions`. */
export const webhookList: PropReader = (where, prop, value) => {
  const webhooks: JsonObject[] = listOf(webhook)(where, prop, value);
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
