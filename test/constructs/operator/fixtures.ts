import { ChartProps, Testing } from 'cdk8s';
import {
  Operator,
  OperatorDefinition,
  OperatorDefinitionChanges,
  OperatorOptions,
  WebhookType,
} from '../../../src/constructs/operator';
import { widgetCrd } from '../../support/bundles';
import { tempFile } from '../../support/files';
import { newChart, only } from '../../support/synth';

export const CERTS_PATH = '/tmp/k8s-webhook-server/serving-certs';
export const CA_PEM = '-----BEGIN CERTIFICATE-----\nQ0E=\n-----END CERTIFICATE-----\n';
export const READ_PODS = { apiGroups: [''], resources: ['pods'], verbs: ['get', 'list'] };
export const READ_NODES = { apiGroups: [''], resources: ['nodes'], verbs: ['get'] };
export const LEASES = { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'update'] };
export const WIDGET_RULE = {
  apiGroups: ['corp.example'],
  apiVersions: ['v1'],
  operations: ['CREATE'],
  resources: ['widgets'],
};
export const VALIDATING = {
  type: WebhookType.VALIDATING,
  name: 'vwidget.corp.example',
  path: '/validate',
  rules: [WIDGET_RULE],
};
export const MUTATING = { ...VALIDATING, type: WebhookType.MUTATING, name: 'mwidget.corp.example', path: '/mutate' };
export const CONVERSION = {
  type: WebhookType.CONVERSION,
  name: 'cwidget.corp.example',
  path: '/convert',
  conversionCrds: ['widgets.corp.example'],
};

export function define(changes: OperatorDefinitionChanges = {}) {
  return new OperatorDefinition({ name: 'search', version: '2.1.0', image: 'quay.example/corp/search', ...changes });
}

export function widgetCrdFile() {
  return tempFile([widgetCrd()]);
}

/** The objects of one operator in a chart of its own. */
export function install(
  definition: OperatorDefinition,
  options: OperatorOptions = {},
  chartProps: ChartProps = {},
): any[] {
  const chart = newChart(chartProps);
  new Operator(chart, 'op', { definition, ...options });
  return Testing.synth(chart);
}

export function csvOf(definition: OperatorDefinition): any {
  return definition._toBundleContents().csv.object;
}

/** The pod template of the one Deployment, or of the CSV's first. */
export function templateIn(objects: any[]) {
  const csv = objects.find(({ kind }) => kind === 'ClusterServiceVersion');
  return (csv ? csv.spec.install.spec.deployments[0] : only(objects, 'Deployment')).spec.template;
}

export function containerIn(objects: any[], name = 'manager') {
  return templateIn(objects).spec.containers.find((container: any) => container.name === name);
}

/** `Role ops/search` for each object whose kind matches. */
export function namesOf(objects: any[], kinds = /./) {
  return objects
    .filter(({ kind }) => kinds.test(kind))
    .map(({ kind, metadata }) => `${kind} ${metadata.namespace ? `${metadata.namespace}/` : ''}${metadata.name}`);
}

/** An operator laid out as kubebuilder's installer is, with a sidecar first and all three kinds of webhook. */
export function kubebuilderObjects(namespace = 'mill-system'): any[] {
  const rbac = 'rbac.authorization.k8s.io';
  const labels = { 'control-plane': 'controller-manager' };
  const at = (name: string) => ({ name, namespace });
  const subjects = [{ kind: 'ServiceAccount', ...at('mill-controller-manager') }];
  const grant = (kind: string, metadata: any, rules: object[]) => [
    { apiVersion: `${rbac}/v1`, kind, metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: `${kind}Binding`,
      metadata: { ...metadata, name: `${metadata.name}binding` },
      roleRef: { apiGroup: rbac, kind, name: metadata.name },
      subjects,
    },
  ];
  const annotations = { 'cert-manager.io/inject-ca-from': `${namespace}/mill-serving-cert` };
  const calling = (path: string) => ({ service: { ...at('mill-webhook-service'), path } });
  const configuration = (kind: string, name: string, path: string) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${kind}WebhookConfiguration`,
    metadata: { name: `mill-${kind.toLowerCase()}`, annotations },
    webhooks: [
      { name, clientConfig: calling(path), rules: [WIDGET_RULE], admissionReviewVersions: ['v1'], sideEffects: 'None' },
    ],
  });
  const crd = widgetCrd();
  crd.metadata.annotations = annotations;
  crd.spec.conversion = {
    strategy: 'Webhook',
    webhook: { clientConfig: calling('/convert'), conversionReviewVersions: ['v1'] },
  };
  const podSpec = {
    serviceAccountName: 'mill-controller-manager',
    containers: [
      { name: 'kube-rbac-proxy', image: 'quay.example/tools/proxy:v0.15.0' },
      {
        name: 'manager',
        image: 'quay.example/corp/mill:v1.4.0',
        volumeMounts: [{ name: 'cert', mountPath: CERTS_PATH }],
      },
    ],
    volumes: [{ name: 'cert', secret: { secretName: 'webhook-server-cert' } }],
  };
  const service = (name: string, port: number, targetPort: number) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: at(name),
    spec: { selector: labels, ports: [{ port, targetPort }] },
  });
  const objects = [
    {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'baseline' } },
    },
    crd,
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...at('mill-controller-manager'), labels } },
    ...grant('Role', at('mill-leader-election-role'), [LEASES]),
    ...grant('ClusterRole', { name: 'mill-manager-role' }, [READ_PODS]),
    { apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata: { name: 'mill-viewer-role' }, rules: [READ_NODES] },
    service('mill-metrics', 8443, 8443),
    service('mill-webhook-service', 443, 9443),
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { ...at('mill-controller-manager'), labels, annotations: { team: 'mill' } },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } },
    },
    { apiVersion: 'cert-manager.io/v1', kind: 'Issuer', metadata: at('mill-issuer'), spec: { selfSigned: {} } },
    {
      apiVersion: 'cert-manager.io/v1',
      kind: 'Certificate',
      metadata: at('mill-serving-cert'),
      spec: {
        dnsNames: [`mill-webhook-service.${namespace}.svc`],
        issuerRef: { kind: 'Issuer', name: 'mill-issuer' },
        secretName: 'webhook-server-cert',
      },
    },
    configuration('Mutating', 'mwidget.kb.io', '/mutate'),
    configuration('Validating', 'vwidget.kb.io', '/validate'),
  ];
  return JSON.parse(JSON.stringify(objects));
}
