import { KubeObject } from './object';

const MARKS: readonly (readonly [key: string, keeps: RegExp])[] = [
  ['helm.sh/resource-policy', /^\s*keep\s*$/i],
  ['argocd.argoproj.io/sync-options', /(?:^|,)\s*(?:Prune|Delete)=(?:false|confirm)\s*(?:,|$)/],
  ['kustomize.toolkit.fluxcd.io/prune', /^disabled$/i],
];

/** The annotation or label, as `key: value`, by which Helm, Argo CD or Flux is told not to delete an object. */
export function keepMarkOf({ metadata }: KubeObject): string | undefined {
  for (const [key, keeps] of MARKS) {
    const value = [metadata.annotations?.[key], metadata.labels?.[key]].find((each) => keeps.test(String(each)));
    if (value) return `${key}: ${value}`;
  }
  return undefined;
}
