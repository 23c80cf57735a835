import { KubeObject } from '../../kube/object';
import { JsonObject } from '../../util/json';
import { NODE_MANAGER } from './parts';

const API_VERSION = 'admissionregistration.k8s.io/v1';

/** AWS cannot turn a load balancer into one of another type. */
export function awsLoadBalancerTypePolicy(): KubeObject[] {
  const key = 'service.beta.kubernetes.io/aws-load-balancer-type';
  const valueIn = (object: string): string => `${object}.metadata.annotations['${key}']`;
  const expression = [
    `(${isAnnotated('object', key)}) ==`,
    `(${isAnnotated('oldObject', key)}) &&`,
    `(${isAnnotated('object', key)} ?`,
    `${valueIn('object')} == ${valueIn('oldObject')} : true)\n`,
  ].join('\n  ');
  const message = `A load balancer keeps its type for life. To set, change or drop ${key}, create the Service anew.`;
  return policy('openshift-cloud-controller-manager-cloud-provider-aws', {
    failurePolicy: 'Fail',
    matchConstraints: matching('services', 'UPDATE'),
    validations: [{ expression, message, reason: 'Invalid' }],
  });
}

/** RBAC lets the node manager update every Node; this holds each of its pods to the Node that it runs on. */
export function azureOwnNodePolicy(namespace: string): KubeObject[] {
  const claim = 'authentication.kubernetes.io/node-name';
  return policy('openshift-cloud-controller-manager-cloud-provider-azure-node-admission', {
    failurePolicy: 'Fail',
    matchConditions: [
      {
        name: 'check-only-machine-config-daemon-requests',
        expression: `request.userInfo.username == 'system:serviceaccount:${namespace}:${NODE_MANAGER}'`,
      },
    ],
    matchConstraints: matching('nodes', 'UPDATE'),
    validations: [
      {
        expression: `has(request.userInfo.extra) && ('${claim}' in request.userInfo.extra)`,
        message: `The node manager's token names no node: it lacks ${claim}.`,
      },
      {
        expression: `object.metadata.name == request.userInfo.extra["${claim}"][0]`,
        messageExpression: "'This node manager does not run on ' + string(object.metadata.name) + '.'",
      },
    ],
  });
}

export function azureIdleTimeoutPolicy(): KubeObject[] {
  const key = 'service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout';
  const whenChanged = (condition: string): string =>
    `!variables.hasIdleTimeout || !variables.valueHasChanged || ${condition}`;
  const value = 'variables.idleTimeoutValue';
  const spec = {
    matchConstraints: matching('services', 'CREATE', 'UPDATE'),
    variables: annotationVariables('IdleTimeout', key),
    validations: [
      { expression: whenChanged(`${value}.matches('^[0-9]+$')`), message: `Give ${key} as a whole number of minutes.` },
      {
        expression: whenChanged(`(int(${value}) >= 4 && int(${value}) <= 100)`),
        message: `Keep ${key} between 4 and 100 minutes.`,
      },
    ],
  };
  const stem = 'azure-load-balancer-tcp-idle-timeout';
  return policy(`${stem}-annotation-validation-policy`, spec, `${stem}-validation-annotation-binding`);
}

export function gcpNetworkTierPolicy(): KubeObject[] {
  const key = 'cloud.google.com/network-tier';
  const spec = {
    matchConstraints: matching('services', 'CREATE', 'UPDATE'),
    variables: annotationVariables('NetworkTier', key),
    validations: [
      {
        expression: "!variables.valueHasChanged || variables.networkTierValue in ['Standard', 'Premium']\n",
        message: `Set ${key} to Standard or Premium, or leave it out.`,
      },
    ],
  };
  return policy('network-tier-annotation-validation-policy', spec, 'network-tier-annotation-binding');
}

function policy(name: string, spec: JsonObject, bindingName = name): KubeObject[] {
  return [
    { apiVersion: API_VERSION, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec },
    {
      apiVersion: API_VERSION,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name: bindingName },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];
}

function matching(resource: string, ...operations: string[]): JsonObject {
  return { resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations, resources: [resource] }] };
}

function isAnnotated(object: string, key: string): string {
  return `has(${object}.metadata.annotations) && '${key}' in ${object}.metadata.annotations`;
}

/** CEL variables for an annotation's value before and after, so that a Service with an old bad value can be updated. */
function annotationVariables(title: string, key: string): JsonObject[] {
  const [has, had] = [`has${title}`, `hasOld${title}`];
  const [value, oldValue] = [`${title[0].toLowerCase()}${title.slice(1)}Value`, `old${title}Value`];
  const valueIn = (object: string): string => `${object}.metadata.?annotations['${key}'].orValue("")`;
  const expressions = {
    [has]: isAnnotated('object', key),
    [value]: valueIn('object'),
    [had]: `oldObject != null && oldObject.metadata.?annotations != null && '${key}' in oldObject.metadata.annotations`,
    [oldValue]: valueIn('oldObject'),
    valueHasChanged: `variables.${has} && (!variables.${had} || variables.${oldValue} != variables.${value})`,
  };
  return Object.entries(expressions).map(([name, expression]) => ({ name, expression }));
}
