/**
 * The kinds and fields of Kubernetes, version by version. In the table, a type is a list of fields, each written as
 * `name!:Type=A|B#key,key?default~32@30-33`, where all but the name may be absent:
 *
 * - `!` marks a field that the OpenAPI document requires. The server's own code does not always agree.
 * - The type is text unless it is given. `[]` makes a list of it, and `{}` a map.
 * - `=` lists the values of an enum, with `+` for a space.
 * - `#` gives the fields that identify an item of a list. With none after it, the items themselves must differ.
 * - `~` gives the last minor version that drops the field, since its feature gate is off by default.
 * - `@` gives the first and last minor versions for which the entry holds, where those are not the type's own.
 *
 * A kind names its type, with `?` where the server has it switched off by default.
 */
import { remembering } from '../util/collections';
import { getOwn } from '../util/json';
import { KINDS, NEWEST_MINOR, OLDEST_MINOR, TYPES } from './fields-table';

export { NEWEST_MINOR, OLDEST_MINOR };

export interface Versions {
  readonly since: number;
  readonly until: number;
}

export interface ListKey {
  readonly name: string;
  /** What the server takes when an item leaves the key out. */
  readonly standIn?: string;
}

export interface KubeField extends Versions {
  readonly name: string;
  readonly isRequired: boolean;
  /** Of the value, or of each item. */
  readonly type: string;
  readonly collection?: 'list' | 'map';
  readonly values?: readonly string[];
  readonly keys?: readonly ListKey[];
  readonly droppedThrough: number;
}

export interface KubeKind extends Versions {
  readonly apiVersion: string;
  readonly kind: string;
  readonly type: string;
  readonly isOffByDefault: boolean;
}

const FIELD = /^([^!:=#~@]+)(!?)(?::([\w./]*)(\[\]|\{\})?)?(?:=([^#~@]*))?(?:#([^~@]*))?(?:~(\d+))?(?:@(.*))?$/;

export const isStruct = (type: string): boolean => Object.hasOwn(TYPES, type);

export const holdsIn = ({ since, until }: Versions, minor: number): boolean => since <= minor && minor <= until;

/** The version in the table that is nearest to this one. */
export const nearestMinor = (minor: number): number => Math.min(Math.max(minor, OLDEST_MINOR), NEWEST_MINOR);

/** The fields that a type has in any version. One that changed has an entry for each of its forms. */
export const fieldsOfType: (type: string) => readonly KubeField[] = remembering((type) =>
  TYPES[type as string].split(' ').filter(Boolean).map(parseField),
);

function parseField(text: string): KubeField {
  const [, name, required, type, collection, values, keys, dropped, range] = FIELD.exec(text)!;
  return {
    name,
    isRequired: required !== '',
    type: type || 'string',
    collection: collection === undefined ? undefined : collection === '[]' ? 'list' : 'map',
    values: values?.replaceAll('+', ' ').split('|'),
    keys: keys?.split(',').filter(Boolean).map(parseKey),
    droppedThrough: Number(dropped ?? 0),
    ...parseVersions(range),
  };
}

function parseKey(text: string): ListKey {
  const [name, standIn] = text.split('?');
  return { name, standIn };
}

function parseVersions(range: string = '-'): Versions {
  const [since, until] = range.split('-');
  return { since: Number(since || OLDEST_MINOR), until: Number(until || NEWEST_MINOR) };
}

/** How the versions in the table serve a kind at one apiVersion. Empty when none does. */
export function formsOfKind(apiVersion: string, kind: string): KubeKind[] {
  return (getOwn(KINDS, `${apiVersion} ${kind}`)?.split(' ') ?? []).map((text) => {
    const [, type, off, range] = /^([^?@]+)(\??)(?:@(.*))?$/.exec(text)!;
    return { apiVersion, kind, type, isOffByDefault: off !== '', ...parseVersions(range) };
  });
}

export function allKinds(): KubeKind[] {
  return Object.keys(KINDS).flatMap((key) => formsOfKind(...(key.split(' ') as [string, string])));
}

/** By the minor version that first lacked them, the apiVersions that went before the table begins. */
const REMOVED: readonly [minor: number, apiVersions: string, kinds?: string][] = [
  [16, 'apps/v1beta1 apps/v1beta2'],
  [16, 'extensions/v1beta1', 'DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet'],
  [22, 'extensions/v1beta1 networking.k8s.io/v1beta1', 'Ingress IngressClass'],
  [22, 'admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  [22, 'apiextensions.k8s.io/v1beta1 apiregistration.k8s.io/v1beta1 authorization.k8s.io/v1beta1'],
  [22, 'rbac.authorization.k8s.io/v1beta1 scheduling.k8s.io/v1beta1'],
  [22, 'authentication.k8s.io/v1beta1', 'TokenReview'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  [25, 'autoscaling/v2beta1 batch/v1beta1 discovery.k8s.io/v1beta1 events.k8s.io/v1beta1'],
  [25, 'node.k8s.io/v1beta1 policy/v1beta1'],
  [26, 'autoscaling/v2beta2 flowcontrol.apiserver.k8s.io/v1beta1'],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2'],
];

/** The first minor version that no longer has a kind at this apiVersion, if there is one. */
export function removedIn(apiVersion: string, kind: string): number | undefined {
  const last = formsOfKind(apiVersion, kind).at(-1);
  if (last) return last.until < NEWEST_MINOR ? last.until + 1 : undefined;
  return REMOVED.find(
    ([, apiVersions, kinds = kind]) => apiVersions.split(' ').includes(apiVersion) && kinds.split(' ').includes(kind),
  )?.[0];
}
