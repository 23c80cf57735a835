import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { hasRegistryHost, parseReference } from '../../core/image/reference';
import { OLM_V1_API_VERSION } from '../../core/kube/olm';
import { propError } from '../../core/util/errors';
import { ManifestObject } from '../app/manifest-object';
import { pathOf } from '../props/diagnostics';
import * as read from '../props/read';
import { minutes, NAME_FROM_ID, priority } from './common';

export interface ClusterCatalogProps {
  /** The catalog image, with its registry host and a tag or digest. */
  readonly image: string;

  /**
   * The name of the ClusterCatalog.
   *
   * @default - the construct's id
   */
  readonly name?: string;

  /**
   * Labels by which a `ClusterExtension` can select the catalog.
   *
   * @default - only the one with its name, which OLM adds
   */
  readonly labels?: Record<string, string>;

  /**
   * When several catalogs have a package, the highest priority wins.
   *
   * @default 0
   */
  readonly priority?: number;

  /**
   * How often OLM looks for a new image behind the tag. An image with a digest cannot be polled.
   *
   * @default - never
   */
  readonly pollIntervalMinutes?: number;
}

const READERS: Record<keyof ClusterCatalogProps, read.PropReader> = {
  image: read.image,
  name: read.dnsLabel,
  labels: read.labels,
  priority,
  pollIntervalMinutes: minutes,
};

/** Makes a catalog image available to ClusterExtensions, with OLM v1. */
export class ClusterCatalog extends Construct {
  /** The name of the ClusterCatalog. */
  public readonly name: string;
  /** The ClusterCatalog. */
  public readonly apiObjects: ApiObject[];

  constructor(scope: Construct, id: string, props: ClusterCatalogProps) {
    const where = pathOf(scope, id);
    const given: ClusterCatalogProps = read.struct(READERS, ['image'])(where, '', props);
    const name = given.name ?? READERS.name(where, NAME_FROM_ID, id);
    checkImage(where, given);
    super(scope, id);
    this.name = name;
    this.apiObjects = [
      new ManifestObject(this, 'Resource', {
        apiVersion: OLM_V1_API_VERSION,
        kind: 'ClusterCatalog',
        metadata: { name, labels: given.labels },
        spec: {
          source: { type: 'Image', image: { ref: given.image, pollIntervalMinutes: given.pollIntervalMinutes } },
          priority: given.priority,
        },
      }),
    ];
  }
}
read.register('ClusterCatalog', ClusterCatalog);

function checkImage(where: string, { image, pollIntervalMinutes }: ClusterCatalogProps): void {
  const reference = parseReference(image)!;
  if (!hasRegistryHost(reference) || !(reference.tag ?? reference.digest)) {
    const fix = 'Give a registry host and a tag or digest, as in "quay.io/corp/catalog:latest".';
    throw propError(where, 'image', image, fix);
  }
  if (pollIntervalMinutes !== undefined && reference.digest) {
    const fix = 'An image with a digest never changes. Remove it, or give a tag.';
    throw propError(where, 'pollIntervalMinutes', pollIntervalMinutes, fix);
  }
}
