import { Sourced } from '../kube/object';
import { isCrd } from '../kube/scope';
import { InputError } from '../util/errors';
import { displayName } from '../util/files';
import { Json } from '../util/json';
import { asObject, readDocuments } from '../yaml/read';

/** What the user has said of the cluster that an object is for. */
export interface Target {
  readonly kubernetes?: KubernetesVersion;
  /** The objects are all that the cluster will have, beyond Kubernetes's own, `crds` and `provides`. */
  readonly complete: boolean;
  /** API groups that the cluster has already. */
  readonly provides: readonly string[];
  /** CRDs that the cluster has already. */
  readonly crds: readonly Sourced[];
}

export const NO_TARGET: Target = { complete: false, provides: [], crds: [] };

export type TargetFinder = (at: Sourced<Json>) => Target;

export interface KubernetesVersion {
  /** `1.34` or `1.34.3`. */
  readonly text: string;
  readonly minor: number;
  readonly patch?: number;
}

export const KUBERNETES_VERSION_FIX = 'Give a Kubernetes version as text, such as "1.34" or "1.34.3".';

/** Also reads what a server reports, such as `v1.34.3-eks-1`. A number is refused, since 1.30 would be 1.3. */
export function parseKubernetesVersion(value: unknown): KubernetesVersion | undefined {
  const match = typeof value === 'string' && /^v?(1\.(0|[1-9]\d{0,2})(?:\.(\d{1,3}))?)(?:[-+][\w.+-]*)?$/.exec(value);
  if (!match) return undefined;
  return { text: match[1], minor: Number(match[2]), patch: match[3] === undefined ? undefined : Number(match[3]) };
}

/** The CRDs in a file, a folder or a bundle. Other documents there are passed over. */
export function readCrds(given: string, option: string): Sourced[] {
  const crds = readDocuments(given, { onRepeatedKey: () => {} })
    .filter(({ object }) => object?.kind === 'CustomResourceDefinition')
    .map(asObject)
    .filter(({ object }) => isCrd(object));
  if (crds.length > 0) return crds;
  throw new InputError(
    `${displayName(given)}: ${option} finds no CustomResourceDefinition here. Give a path that has one.`,
  );
}
