import { KubeObject, Labels } from './object';

/** A namespace whose pods may mount host paths, which only this Pod Security level allows. */
export function privilegedNamespace(name: string, ownLabels: Labels = {}): KubeObject {
  const levels = ['audit', 'enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'privileged']);
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: { ...ownLabels, ...Object.fromEntries(levels) } },
  };
}
