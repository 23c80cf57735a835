import { BundleContents } from '../../src/core/operator/model';
import { tempFolder } from './files';

export const ANNOTATION = 'operators.operatorframework.io.bundle.';

export function widgetCrd(): any {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.corp.example' },
    spec: {
      group: 'corp.example',
      names: { plural: 'widgets', kind: 'Widget' },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

export const WIDGET = { apiVersion: 'corp.example/v1', kind: 'Widget', metadata: { name: 'sample' } };

export function widgetCsv(version = '1.0.0'): any {
  const containers = [{ name: 'manager', image: `quay.example/corp/widget:${version}` }];
  const template = { metadata: { labels: { app: 'widget' } }, spec: { serviceAccountName: 'widget', containers } };
  return {
    apiVersion: 'operators.coreos.com/v1alpha1',
    kind: 'ClusterServiceVersion',
    metadata: { name: `widget.v${version}`, annotations: { 'alm-examples': JSON.stringify([WIDGET]) } },
    spec: {
      displayName: 'Widget',
      version,
      minKubeVersion: '1.25.0',
      installModes: [{ type: 'AllNamespaces', supported: true }],
      customresourcedefinitions: { owned: [{ name: 'widgets.corp.example', version: 'v1', kind: 'Widget' }] },
      install: {
        strategy: 'deployment',
        spec: {
          deployments: [{ name: 'widget', spec: { selector: { matchLabels: { app: 'widget' } }, template } }],
          permissions: [{ serviceAccountName: 'widget', rules: [] }],
        },
      },
    },
  };
}

export function bundleAnnotations(packageName = 'widget'): Record<string, any> {
  return {
    [`${ANNOTATION}mediatype.v1`]: 'registry+v1',
    [`${ANNOTATION}manifests.v1`]: 'manifests/',
    [`${ANNOTATION}metadata.v1`]: 'metadata/',
    [`${ANNOTATION}package.v1`]: packageName,
    [`${ANNOTATION}channels.v1`]: 'stable',
  };
}

/** The files of a bundle with no fault, as `tempFolder` takes them. */
export function widgetBundleFiles(csv = widgetCsv()): Record<string, string | Buffer | object[]> {
  return {
    'manifests/widget.clusterserviceversion.yaml': [csv],
    'manifests/crd.yaml': [widgetCrd()],
    'metadata/annotations.yaml': [{ annotations: bundleAnnotations() }],
  };
}

/** A bundle folder with no fault, but for the files given. */
export function widgetBundle(files: Record<string, string | Buffer | object[]> = {}, csv = widgetCsv()) {
  return tempFolder({ ...widgetBundleFiles(csv), ...files });
}

/** A bundle's manifests in an order that does not depend on its file names. */
export function sortedObjects({ csv, objects }: BundleContents) {
  const keyOf = ({ kind, metadata }: any) => `${kind}/${metadata.name}`;
  return [csv, ...objects].map(({ object }) => object).sort((left, right) => keyOf(left).localeCompare(keyOf(right)));
}
