import { groupOf, KubeObject, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { getOwn } from '../../util/json';
import { IMAGE_REGISTRY, NEW_GROUP_API, OLD_GROUP_API, rankOf, Release } from './releases';

export const API_GROUP = 'codeflare.codeflare.dev';
export const API_VERSION = `${API_GROUP}/v1alpha1`;

export type Kind = 'MCAD' | 'InstaScale';

interface KindFacts {
  readonly repository: string;
  /** Put before the resource's name, it gives the value of the pods' `app` label. */
  readonly appPrefix: string;
  readonly deploymentPrefix: string;
  /** The fields that the first release lacked, each with the release that added it. */
  readonly addedIn: Readonly<Record<string, string>>;
}

export const KINDS: Readonly<Record<Kind, KindFacts>> = {
  MCAD: {
    repository: `${IMAGE_REGISTRY}/mcad-controller`,
    appPrefix: 'mcad-',
    deploymentPrefix: 'mcad-controller-',
    addedIn: { controllerResources: '0.0.4', controllerImage: '0.0.5' },
  },
  InstaScale: {
    repository: `${IMAGE_REGISTRY}/instascale-controller`,
    appPrefix: 'instascale-',
    deploymentPrefix: 'instascale-',
    addedIn: { controllerResources: '0.0.4', controllerImage: '0.0.4', useMachinePools: '0.0.4' },
  },
};

export type Resource = KubeObject & { kind: Kind };

/** Every MCAD and InstaScale. */
export function resourcesIn(objects: ObjectSet): Sourced<Resource>[] {
  return Object.keys(KINDS).flatMap((kind) => objects.ofKind(`${kind}.${API_GROUP}`) as Sourced<Resource>[]);
}

export function appWrappersIn(objects: ObjectSet): Sourced[] {
  return [OLD_GROUP_API, NEW_GROUP_API].flatMap((apiVersion) =>
    objects.ofKind(`AppWrapper.${groupOf({ apiVersion })}`),
  );
}

export function hasField(kind: Kind, field: string, release: Release): boolean {
  const since = getOwn(KINDS[kind].addedIn, field);
  return since === undefined || rankOf(since) <= rankOf(release.version);
}

/** The image that a release runs when the resource names none. */
export function defaultImage(kind: Kind, release: Release | undefined): string | undefined {
  return release?.tags && `${KINDS[kind].repository}:${release.tags[kind]}`;
}
