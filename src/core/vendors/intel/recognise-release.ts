import { imageNameOf } from '../../image/reference';
import { Sourced } from '../../kube/object';
import { ObjectSet, SourcedPod } from '../../kube/object-set';
import { Subscription } from '../../kube/olm';
import { containersOf } from '../../kube/pods';
import { CRD_KIND } from '../../kube/scope';
import { Container } from '../../kube/types';
import { deepEqual, isRecord, recordsIn, valueAt } from '../../util/json';
import { API_GROUP, Device, DEVICES, fieldsOf, pluralOf } from './devices';
import { IMAGE_VARIABLE } from './image-variables';
import {
  isOlder,
  isSameMinor,
  OPERATOR_IMAGE_NAME,
  PACKAGE_NAME,
  prefixed,
  RELEASE_ANNOTATION,
  selectorOf,
  versionInTag,
} from './names';
import {
  covers,
  knownRelease,
  LATEST_RELEASE,
  nearestRelease,
  RBAC_PROXY_IMAGES,
  Release,
  releaseBasedOn,
  RELEASES,
} from './releases';

export interface Recognised {
  /** The releases that it may be, oldest first: one where a version is written down, none where nothing fits. */
  readonly candidates: readonly Release[];
  /** Whether the version is of a later series than any in the table, so that its behaviour is a guess. */
  readonly isGuess?: boolean;
}

/** The release of an operator's pod, from the first clue that an image policy has left. */
export function recognisePod(
  pod: SourcedPod,
  container: Pick<Container, 'image' | 'env'>,
  objects: ObjectSet,
): Recognised {
  const { kind, metadata, spec } = pod.owner.object;
  const stated = statedRelease(metadata.annotations?.[RELEASE_ANNOTATION]);
  if (stated) return { candidates: [stated] };
  const ofCsv = kind === 'ClusterServiceVersion' && typeof spec.version === 'string' ? spec.version : '';
  const ofImage = imageNameOf(container.image) === OPERATOR_IMAGE_NAME ? versionOfImage(container.image) : undefined;
  const version = versionInTag(ofCsv) ?? ofImage;
  if (version) return recogniseVersion(version);
  const fitting = RELEASES.filter((release) => fitsPod(release, pod) && fitsCrds(release, objects));
  const tags = recordsIn(container.env).flatMap(({ name, value }) =>
    IMAGE_VARIABLE.test(name) ? [versionOfImage(value)] : [],
  );
  const tagged = fitting.filter((release) => tags.includes(release.version));
  return { candidates: tagged.length > 0 ? tagged : fitting.flatMap(withFirstOfSeries) };
}

/** Objects cannot tell 0.32.0 from 0.32.1, yet each takes tags from its own version on. */
function withFirstOfSeries(release: Release): Release[] {
  const first = release.version.replace(/\d+$/, '0');
  return first === release.version ? [release] : [releaseBasedOn(first, release), release];
}

/** A Subscription says the release only when it is held there. */
export function recogniseSubscription({ object: { spec } }: Sourced<Subscription>): Recognised {
  const prefix = `${PACKAGE_NAME}.`;
  const isHeld = spec!.installPlanApproval === 'Manual' && spec!.startingCSV?.startsWith?.(prefix);
  const version = isHeld ? versionInTag(spec!.startingCSV!.slice(prefix.length)) : undefined;
  return version ? recogniseVersion(version) : { candidates: [] };
}

function statedRelease(annotation: unknown): Release | undefined {
  if (typeof annotation !== 'string') return undefined;
  const [version, basedOn] = annotation.split(' based on ');
  const base = knownRelease(basedOn);
  return base && versionInTag(version) === version ? releaseBasedOn(version, base) : knownRelease(version);
}

function recogniseVersion(version: string): Recognised {
  const known = knownRelease(version);
  if (known) return { candidates: [known] };
  const nearest = nearestRelease(version);
  const isGuess = isOlder(LATEST_RELEASE.version, version) && !isSameMinor(LATEST_RELEASE.version, version);
  return { candidates: nearest ? [releaseBasedOn(version, nearest)] : [], isGuess };
}

function tagOf(image: unknown): string | undefined {
  return typeof image === 'string' ? /:([^/:]+)$/.exec(image.split('@', 1)[0])?.[1] : undefined;
}

export function versionOfImage(image: unknown): string | undefined {
  return versionInTag(tagOf(image) ?? '');
}

/** A pod under a name of someone's own choosing says nothing against any release. */
function fitsPod(release: Release, { name, owner, template }: SourcedPod): boolean {
  if (!RELEASES.some((other) => prefixed(other, 'controller-manager') === name)) return true;
  const selector = valueAt(owner.object, ['spec', 'selector', 'matchLabels']);
  const isUpstreams = RELEASES.some((other) => deepEqual(selectorOf(other), selector));
  const proxy = containersOf(template.spec).find((sidecar) => sidecar.name === 'kube-rbac-proxy');
  const proxyTag = tagOf(proxy?.image);
  const isShippedProxy = Object.values(RBAC_PROXY_IMAGES).some((image) => tagOf(image) === proxyTag);
  return (
    prefixed(release, 'controller-manager') === name &&
    (proxy !== undefined) === (RBAC_PROXY_IMAGES[release.basedOn] !== undefined) &&
    (!isUpstreams || deepEqual(selectorOf(release), selector)) &&
    (!isShippedProxy || tagOf(RBAC_PROXY_IMAGES[release.basedOn]) === proxyTag)
  );
}

export function findCrd(objects: ObjectSet, device: Device): Sourced | undefined {
  return objects.find(CRD_KIND, undefined, `${pluralOf(device)}.${API_GROUP}`);
}

function fitsCrds(release: Release, objects: ObjectSet): boolean {
  const path = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'properties'];
  return DEVICES.every((device) => {
    const properties = valueAt(findCrd(objects, device)?.object, path);
    if (!isRecord(properties)) return true;
    const names = fieldsOf(device, release).map(({ name }) => name);
    return covers(device, release) && deepEqual(Object.keys(properties).sort(), names.sort());
  });
}
