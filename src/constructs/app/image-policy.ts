import { Construct } from 'constructs';
import { parsePolicy } from '../../core/image/policy';
import { pathOf } from '../props/diagnostics';
import { addPolicy } from './image-pass';
import { installRootHook } from './stages';

/** The names of the fields over which one image is split. The name is `registry/repository/name`. */
export interface ImageFields {
  /**
   * The field that holds the registry's host.
   *
   * @default - the host is part of `repository`
   */
  readonly registry?: string;
  /**
   * The field that holds the repository, or with `name`, all of it but the end.
   *
   * @default - `name` holds it
   */
  readonly repository?: string;
  /**
   * The field that holds the end of the repository.
   *
   * @default - `repository` holds all of it
   */
  readonly name?: string;
  /**
   * The field that holds the tag. It may hold a digest instead.
   *
   * @default - the tag follows the repository, in its field
   */
  readonly tag?: string;
  /**
   * The field that holds the digest.
   *
   * @default - the digest follows the tag, as `1.2@sha256:…`
   */
  readonly digest?: string;
}

/** A place in the objects of one kind. */
export interface ImageSite {
  /** The API group, such as `apps`, or `''` for the core group. */
  readonly apiGroup: string;
  /** The kind, such as `Deployment`. */
  readonly kind: string;
  /** A JSON Pointer, in which `*` stands for every key or index. It leads to a string, a list of them, or a map. */
  readonly path: string;
  /**
   * Where `path` leads to a map, the fields of that map over which the image is split.
   *
   * @default - those that the map has of `registry`, `repository` or `repo`, `image` or `name`, `tag` or `version`, and `digest`
   */
  readonly fields?: ImageFields;
}

export interface ImagePolicyProps {
  /**
   * Images by container name, in any pod or pod template. Applied first.
   *
   * @default - no container is replaced
   */
  readonly containers?: Record<string, string>;
  /**
   * Images by the repository that they replace. A value with neither tag nor digest keeps those of the image.
   *
   * @default - no image is replaced
   */
  readonly overrides?: Record<string, string>;
  /**
   * Digests by `repository:tag`, as the image is named after overrides and before mirrors. They beat the lock file.
   *
   * @default - only the lock file pins
   */
  readonly digests?: Record<string, string>;
  /**
   * The file that `cdk8s-operator-kit lock` fills, relative to the working directory. Every tag must be in it.
   *
   * @default - only `digests` pins
   */
  readonly lockFile?: string;
  /**
   * Mirrors by the registry, or registry and path, that they stand for. The longest prefix wins. Applied last.
   *
   * An image that is already under a target is left alone, so give each target a path apart from your own images.
   *
   * @default - images stay at their registries
   */
  readonly mirrors?: Record<string, string>;
  /**
   * Further places that hold an image, whole or split over several fields.
   *
   * @default - only the places that the search knows or recognises
   */
  readonly sites?: ImageSite[];
  /**
   * Look-alikes to leave alone: a repository, a whole reference, or a place.
   *
   * @default - nothing is ignored
   */
  readonly ignore?: (string | ImageSite)[];
  /**
   * Whether a rule or site may match nothing, as in a policy that several apps share.
   *
   * @default false
   */
  readonly allowUnusedRules?: boolean;
  /**
   * Whether synth fails when an image may still be pulled from outside the mirrors. `ignore` and `sites` are the ways out.
   *
   * @default - that of an outer policy, else false: a policy with mirrors warns instead
   */
  readonly strict?: boolean;
  /**
   * The nodes' operating systems, such as `ubuntu24.04`, which an operator appends to the tag of a driver's image.
   *
   * @default - those of an outer policy, else none: such an image is mirrored, and cannot be locked or copied
   */
  readonly nodeOperatingSystems?: string[];
}

/**
 * Overrides, pins and mirrors every image under its parent, whoever made the object and whenever it was added.
 *
 * Nested policies merge, and where two have a rule for the same key, the nearest wins.
 */
export class ImagePolicy extends Construct {
  constructor(scope: Construct, id: string, props: ImagePolicyProps = {}) {
    const policy = parsePolicy(pathOf(scope, id), props);
    super(scope, id);
    addPolicy(scope, policy);
    installRootHook(this);
  }
}
