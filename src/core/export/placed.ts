import { requiredParametersIn } from '../kube/admission-policies';
import { isNeverInstalled } from '../kube/helm-hooks';
import { describeObject, groupKindOf, KubeObject, Sourced } from '../kube/object';
import { Phase, phaseOf } from '../kube/phases';
import { placeObjects } from '../kube/placement';
import { isBuiltIn, kindsDefinedAmong, KindScopes } from '../kube/scope';

const MOST_NAMED = 3;

/** A test of an object, and what to say of those that pass it. */
export type Caution = readonly [applies: (object: KubeObject) => boolean, text: string];

export const PASSED_OVER_HOOKS: Caution = [
  isNeverInstalled,
  'these Helm hooks are for a deletion, a rollback or a test, so they were left out',
];

/** The parameters of admission policies that come in the last phase, after what the policy denies without them. */
export function lateParametersIn(objects: readonly KubeObject[]): KubeObject[] {
  return [...requiredParametersIn(objects)].filter((object) => phaseOf(object) === Phase.CUSTOM_RESOURCES);
}

export function warningsOf(cautions: readonly Caution[], objects: readonly KubeObject[]): string[] {
  return cautions.flatMap(([applies, text]) => {
    const concerned = objects.filter(applies);
    if (concerned.length === 0) return [];
    const more = concerned.length > MOST_NAMED ? ` and ${concerned.length - MOST_NAMED} more` : '';
    return [`${text}: ${concerned.slice(0, MOST_NAMED).map(describeObject).join(', ')}${more}.`];
  });
}

export interface PlaceOptions {
  /** For objects that name none. Without it they stay so. */
  readonly namespace?: string;
  /** CRDs that the cluster has already. */
  readonly crds: readonly KubeObject[];
  readonly clusterScopedKinds: readonly string[];
}

/** Gives the objects their final namespaces. With no cluster to ask, only its CRD tells a custom resource's scope. */
export function placeOffline(
  entries: readonly Sourced[],
  { namespace, crds, clusterScopedKinds }: PlaceOptions,
): { objects: KubeObject[]; warnings: string[] } {
  const all = [...crds, ...entries.map(({ object }) => object)];
  const scopes = new KindScopes(all, clusterScopedKinds);
  const defined = kindsDefinedAmong(all);
  const guessed: KubeObject[] = [];
  const placed = placeObjects(entries, (object) => {
    if (scopes.isClusterScoped(object)) return undefined;
    if (object.metadata.namespace) return object.metadata.namespace;
    // The kinds with an earlier phase are well known, and so is their scope.
    if (isBuiltIn(object) || defined.has(groupKindOf(object)) || phaseOf(object) !== Phase.CUSTOM_RESOURCES) {
      return namespace;
    }
    if (namespace) guessed.push(object);
    return undefined;
  });
  const guess = 'these have no namespace and no known CRD, so they were written as cluster-scoped';
  const warnings = warningsOf([[() => true, guess]], guessed);
  return {
    objects: placed.map(({ object }) => object),
    warnings: warnings.map((text) => `${text} If that is wrong, set their namespace or pass --crds.`),
  };
}
