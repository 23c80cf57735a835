import { groupKindOf, KubeObject } from './object';
import { DATA_KINDS } from './phases';

const MARKS: readonly (readonly [key: string, keeps: RegExp])[] = [
  ['helm.sh/resource-policy', /^\s*keep\s*$/i],
  ['argocd.argoproj.io/sync-options', /(?:^|,)\s*(?:Prune|Delete)=(?:false|confirm)\s*(?:,|$)/],
  ['kustomize.toolkit.fluxcd.io/prune', /^disabled$/i],
];

/** Whether deleting the object loses what no manifest can bring back. */
export function holdsData(object: KubeObject): boolean {
  return DATA_KINDS.includes(groupKindOf(object)) || takesClaimsWithIt(object);
}

/** A StatefulSet whose volume claims are deleted when it is. */
export function takesClaimsWithIt(object: KubeObject): boolean {
  return (
    groupKindOf(object) === 'StatefulSet.apps' &&
    object.spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === 'Delete' &&
    object.spec.volumeClaimTemplates?.length > 0
  );
}

/** The annotation or label, as `key: value`, by which Helm, Argo CD or Flux is told not to delete an object. */
export function keepMarkOf({ metadata }: KubeObject): string | undefined {
  for (const [key, keeps] of MARKS) {
    const value = [metadata.annotations?.[key], metadata.labels?.[key]].find((each) => keeps.test(String(each)));
    if (value) return `${key}: ${value}`;
  }
  return undefined;
}
