import { diffObjects, DiffOptions } from '../../../src/core/diff/diff';
import { ObjectSet } from '../../../src/core/kube/object-set';

export function planOf(before: any[], after: any[], options: Partial<DiffOptions> = {}) {
  const setOf = (objects: any[]) => new ObjectSet(objects.map((each) => ({ object: each, origin: {} })));
  return diffObjects({ before: setOf(before), after: setOf(after) }, { vendors: [], ...options });
}

export const NO_CHANGES = planOf([], []);

export const lines = (entries: readonly { subject: string; message: string }[]) =>
  entries.map(({ subject, message }) => `${subject}: ${message}`);

export function object(type: string, name: string, fields: object = {}): any {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name, namespace: 'ops' }, ...fields };
}

export function workloadSpec(container: object = {}, labels: object = { app: 'a' }) {
  const containers = [{ name: 'main', image: 'quay.example/app:1', ...container }];
  return { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
}

export function deployment(container: object = {}, spec: object = {}) {
  return object('apps/v1 Deployment', 'app', { spec: { ...workloadSpec(container), ...spec } });
}

export function csv(version: string, spec: object = {}, annotations?: object) {
  const install = { strategy: 'deployment', spec: { deployments: [{ name: 'app', spec: workloadSpec() }] } };
  const made = object('operators.coreos.com/v1alpha1 ClusterServiceVersion', `app.v${version}`, {
    spec: { version, install, ...spec },
  });
  return annotations ? { ...made, metadata: { ...made.metadata, annotations } } : made;
}

export function crdVersion(name: string, spec: object, fields: object = {}) {
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', ...spec } } };
  return { name, served: true, storage: name === 'v1', schema: { openAPIV3Schema }, ...fields };
}

export function crd(versions: object[], spec: object = {}) {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'kilns.example.com' },
    spec: { group: 'example.com', scope: 'Namespaced', names: { kind: 'Kiln', plural: 'kilns' }, versions, ...spec },
  };
}
