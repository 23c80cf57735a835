import { isKubeObject, KubeObject, Sourced } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { InputError, show } from '../util/errors';
import { Json, recordsIn } from '../util/json';
import { describeOrigin } from '../util/origin';
import { Collected, CollectedImage } from './collected';
import { ContainerImages, substituteContainerImages } from './containers';
import { findImages, FoundDefault, FoundImage } from './find';
import { Gaps } from './gaps';
import { LOCK_COMMAND, Pins } from './lock-file';
import { Location, nodeTagsOf, Occurrence } from './places';
import { isUnder, NARROWER_TARGET, Policy, Rule } from './policy';
import {
  DEFAULT_TAG,
  formatReference,
  ImageReference,
  LONGEST_PATH,
  normalizeReference,
  pinKeyOf,
  referenceFault,
  repositoryOf,
} from './reference';
import { Search } from './search';
import { ImageVendor } from './vendor';

/** What the rewriters of one pass share. */
export interface RewriteContext {
  readonly vendors: readonly ImageVendor[];
  /** Set for `lock` and `copy-list`: images are recorded, and a missing pin is no error. */
  readonly isCollecting: boolean;
  /** The rules and sites that have matched. */
  readonly used: Set<object>;
  /** By subject, so that an image in a thousand places is reported once. */
  readonly errors: Map<string, string>;
  readonly warnings: Map<string, string>;
  /** The pins of a policy's lock file. Undefined where the file is missing or broken, which is reported apart. */
  pinsOf(policy: Policy): Pins | undefined;
}

/** Applies a set of nested policies to documents. */
export class Rewriter {
  /** The images met, before and after overrides, for suggestions. */
  public readonly seen: Occurrence[] = [];
  public readonly gaps: Gaps;
  private readonly search: Search;
  private readonly containerImages?: ContainerImages;
  /** The longest prefix first, and then the nearest policy. */
  private readonly mirrors: [prefix: string, rule: Rule<string>][];
  private readonly systems: readonly string[];
  private readonly lockOwner?: Policy;
  private readonly pins?: Pins;
  private readonly images = new Map<string, CollectedImage>();
  private readonly mistakenKeys = new Set<string>();
  private readonly written = new Set<string>();
  /** For the document in hand, the pins that lost their tag to a vendor's site, by what they would else have been. */
  private readonly tagless = new Map<string, string>();

  /** @param policies the nearest first */
  constructor(
    public readonly policies: readonly Policy[],
    private readonly context: RewriteContext,
  ) {
    const outerFirst = [...policies].reverse();
    const containers = outerFirst.flatMap((policy) => [...policy.containers]);
    if (containers.length > 0) {
      this.containerImages = Object.fromEntries(containers.map(([name, { value }]) => [name, formatReference(value)]));
    }
    this.mirrors = policies.flatMap(({ mirrors }) => [...mirrors]).sort(([a], [b]) => b.length - a.length);
    this.systems = policies.find((policy) => policy.nodeOperatingSystems)?.nodeOperatingSystems ?? [];
    this.gaps = new Gaps(policies, context);
    this.lockOwner = policies.find(({ lockFile }) => lockFile !== undefined);
    this.pins = this.lockOwner && context.pinsOf(this.lockOwner);
    this.search = new Search(
      {
        vendors: context.vendors,
        sites: outerFirst.flatMap(({ sites, ignoredSites }) => [...sites, ...ignoredSites]),
        isOverridden: (reference) => policies.some(({ overrides }) => overrides.has(repositoryOf(reference))),
        onSite: (site) => context.used.add(site),
        hosts: this.gaps.hosts,
        onLeftover: this.gaps.isWatching ? (...leftover): void => this.gaps.leftover(...leftover) : undefined,
      },
      (occurrence, locate) => this.rewriteImage(occurrence, locate),
    );
  }

  public get collected(): Collected {
    return {
      lockFile: this.lockOwner?.lockFile,
      images: [...this.images.values()],
      mistakenKeys: [...this.mistakenKeys],
      isStrict: this.gaps.isStrict,
    };
  }

  /** Rewrites a document in place. `defaults` are those that an operator applies to it. */
  public rewrite(document: Sourced<Json>, cluster?: ObjectSet, defaults: readonly FoundDefault[] = []): void {
    const { object, origin } = document;
    this.gaps.enter(document, cluster);
    // The search would miss a container whose image is empty or a placeholder.
    if (this.containerImages && isKubeObject(object)) substituteContainerImages(object, this.containerImages);
    try {
      this.search.run(object, cluster);
      for (const found of defaults) this.rewriteDefault(found);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.context.errors.set(error.message, `${describeOrigin(origin)}: ${error.message}`);
    }
    if (this.tagless.size === 0) return;
    // A CSV lists an image exactly as its operator will pull it.
    for (const entry of recordsIn(object.spec?.relatedImages)) {
      entry.image &&= this.tagless.get(entry.image) ?? entry.image;
    }
    this.tagless.clear();
  }

  /** The images in a document, with the policies' sites and without what they ignore. */
  public find({ object }: Sourced<Json>): FoundImage[] {
    const sites = [...this.policies].reverse().flatMap((policy) => [...policy.sites, ...policy.ignoredSites]);
    const found = findImages(object, { vendors: this.context.vendors, sites });
    return found.filter(({ reference }) => !this.gaps.isIgnored(reference) && !this.isStandIn(reference));
  }

  /** Records the images of a workload that an operator will make, bar those that it takes from a manifest. */
  public collectOperand(workload: KubeObject, madeFrom: Sourced): void {
    for (const { reference, isPulled } of findImages(workload)) {
      const isKnown = this.written.has(formatReference(reference)) || this.isAtMirror(repositoryOf(reference));
      if (!isPulled || isKnown || this.gaps.isIgnored(reference) || this.isStandIn(reference)) continue;
      const source = normalizeReference(withDefaultTag(reference));
      this.gaps.implicit(madeFrom, reference);
      this.record({ source, mirror: this.mirrorOf(repositoryOf(reference)), isImplicit: true });
    }
  }

  private rewriteDefault(found: FoundDefault): void {
    if (this.gaps.ignoresPlace(found.at.object, found.path)) return;
    const image = this.rewriteImage(found, () => found);
    if (image === undefined || image === found.image) return;
    found.write(image);
    if (!found.doubt) return;
    const warning = `${describeOrigin(found.at.origin)}: ${found.doubt}`;
    this.context.warnings.set(warning, warning);
  }

  private rewriteImage(occurrence: Occurrence, locate: () => Location): string | undefined {
    if (occurrence.isMistaken) return this.passOver(occurrence);
    this.seen.push(occurrence);
    const chosen = occurrence.container === undefined ? undefined : this.match('containers', occurrence.container);
    const given = chosen?.value ?? occurrence.reference;
    if (this.gaps.isIgnored(given) || this.isStandIn(given)) return formatReference(given);
    if (!chosen && this.isAtMirror(repositoryOf(given))) return this.leaveAtMirror(occurrence, locate);

    const overridden = this.override(given);
    if (overridden !== occurrence.reference) this.seen.push({ ...occurrence, reference: overridden });
    const mirror = this.mirrorOf(repositoryOf(overridden), occurrence.isPrefix);
    if (!mirror && !occurrence.isDormant) this.gaps.unmirrored(overridden, locate);
    if (occurrence.nodeSuffix && !overridden.digest) {
      this.lockNodeTags(overridden, mirror, occurrence, locate);
      return formatReference({ name: mirror ?? overridden.name, tag: overridden.tag });
    }

    const pinned = this.lock(overridden, mirror, occurrence, locate);
    if (mirror && !pinned.tag && !pinned.digest && !occurrence.isPulled && !occurrence.isDormant) {
      this.gaps.unknownTag(overridden, mirror, occurrence, locate);
    }
    const source = occurrence.takesNoPin ? overridden : pinned;
    const isTouched = source !== occurrence.reference || mirror !== undefined;
    const tag = isTouched && occurrence.digestOnly && source.digest ? undefined : source.tag;
    const image = formatReference({ name: mirror ?? source.name, tag, digest: source.digest });
    if (tag !== source.tag) this.tagless.set(formatReference({ ...source, name: mirror ?? source.name }), image);
    this.written.add(image);
    return image;
  }

  /** Pins an image, and records it for `lock` and `copy-list`. */
  private lock(
    image: ImageReference,
    mirror: string | undefined,
    place: Occurrence,
    locate: () => Location,
  ): ImageReference {
    const [pinned, lockKey] = this.pin(image, place, locate);
    if (this.context.isCollecting) {
      const source = normalizeReference(place.isPulled ? withDefaultTag(pinned) : pinned);
      this.record({ source, mirror, lockKey, isDormant: place.isDormant, isNewlyFound: place.isNewlyFound });
    }
    return pinned;
  }

  /** A digest would serve one operating system alone, so the manifest keeps its tag and only the copies are pinned. */
  private lockNodeTags(
    image: ImageReference,
    mirror: string | undefined,
    place: Occurrence,
    locate: () => Location,
  ): void {
    if (image.tag) this.passOver({ ...place, reference: image });
    if (place.isDormant) return;
    const tags = nodeTagsOf(image, place, this.systems);
    for (const tag of tags) {
      this.seen.push({ ...place, reference: { ...image, tag } });
      this.lock({ ...image, tag }, mirror, { ...place, isNewlyFound: true }, locate);
    }
    if (tags.length > 0) return;
    if (mirror) this.gaps.unknownTag(image, mirror, place, locate);
    const needsSystems = place.nodeSuffix?.on && this.systems.length === 0;
    if (this.context.isCollecting) this.record({ source: repositoryOf(image), mirror, needsSystems });
  }

  /** Leaves alone what is no image. The rules and the lock entry that an app has for it must not start to fail. */
  private passOver({ reference, isPulled, nodeSuffix }: Occurrence): undefined {
    const overridden = this.override(reference);
    this.mirrorOf(repositoryOf(overridden), true);
    if (!isPulled && !overridden.tag) return;
    const key = pinKeyOf(overridden);
    this.mistakenKeys.add(key);
    const rule = this.match('digests', key);
    if (!rule || !nodeSuffix) return;
    const fault = `${rule.prop} is not applied, since nodes pull that tag with ${nodeSuffix.shown} after it`;
    this.context.warnings.set(key, `${this.policies[0].where}: ${fault}. Give a digest for each such tag.`);
  }

  /** Nothing tells such an image from a policy's own output, so no rule may change it. Says where that may surprise. */
  private leaveAtMirror(occurrence: Occurrence, locate: () => Location): undefined {
    const { image, reference, isPulled, nodeSuffix, takesNoPin, isDormant } = occurrence;
    const { warnings } = this.context;
    const repository = repositoryOf(reference);
    const hidden = this.mirrors.find(
      ([prefix, { value }]) => prefix !== value && isUnder(repository, prefix) && isUnder(prefix, value),
    )?.[1];
    const wantsPin = this.lockOwner && !nodeSuffix && !takesNoPin && !isDormant;
    const isUnpinned = wantsPin && reference.digest === undefined && (isPulled || reference.tag !== undefined);
    if (warnings.has(image) || !(hidden || isUnpinned)) return undefined;
    const outcome = hidden
      ? `${hidden.prop} does not move it. Give a target that does not hold its own key`
      : `it is not pinned. Write its digest, or list it in ignore. If it is your own, ${NARROWER_TARGET}`;
    warnings.set(image, `${this.gaps.describe(locate())}: ${image} is already under a mirror's target, so ${outcome}.`);
    return undefined;
  }

  /** Follows one override to the next, since a second run over the output would. */
  private override(given: ImageReference): ImageReference {
    let current = given;
    const applied: Rule<ImageReference>[] = [];
    for (let rule; (rule = this.match('overrides', repositoryOf(current))) && rule !== applied.at(-1);) {
      if (applied.includes(rule)) {
        const props = applied.slice(applied.indexOf(rule)).map(({ prop }) => prop);
        throw new InputError(`${props.sort().join(' and ')} lead to each other in a circle. Remove one of them.`);
      }
      applied.push(rule);
      const { value } = rule;
      current = value.tag || value.digest ? value : { ...value, tag: current.tag, digest: current.digest };
    }
    return current;
  }

  private pin(image: ImageReference, place: Occurrence, locate: () => Location): [ImageReference, lockKey?: string] {
    if (image.tag === undefined && (image.digest !== undefined || !place.isPulled)) return [image];
    const key = pinKeyOf(image);
    const named = this.match('digests', key)?.value;
    if (named) return [named === image.digest ? image : { ...withDefaultTag(image), digest: named }];
    if (!this.lockOwner || image.digest || place.isExemptFromLock) return [image];

    const digest = this.pins?.get(key);
    if (digest) return [{ ...withDefaultTag(image), digest }, key];
    if (place.isDormant) return [image];
    const { errors, warnings, isCollecting } = this.context;
    const { where, lockFile } = this.lockOwner;
    const subject = `${lockFile} ${key}`;
    const reports = place.isNewlyFound && !this.gaps.isStrict ? warnings : errors;
    if (this.pins && !isCollecting && !reports.has(subject)) {
      const fault = `${key} (at ${this.gaps.describe(locate())}) is not in ${lockFile}`;
      reports.set(subject, `${where}: ${fault}. Run "${LOCK_COMMAND}", or list it in ignore if it is no image.`);
    }
    return [image, key];
  }

  private mirrorOf(repository: string, isPrefix = false): string | undefined {
    if (this.isAtMirror(repository)) return undefined;
    let mirror: string | undefined;
    for (const [prefix, rule] of this.mirrors) {
      if (!isUnder(repository, prefix)) continue;
      this.context.used.add(rule);
      if (mirror !== undefined) continue;
      mirror = rule.value + repository.slice(prefix.length);
      const fault = isPrefix ? undefined : mirrorFault(mirror);
      if (fault) throw new InputError(`${rule.prop} turns ${repository} into ${show(mirror)}. ${fault}`);
    }
    return mirror;
  }

  private isAtMirror(repository: string): boolean {
    let isAtMirror = false;
    for (const [, rule] of this.mirrors) {
      if (!isUnder(repository, rule.value)) continue;
      this.context.used.add(rule);
      isAtMirror = true;
    }
    return isAtMirror;
  }

  /** The nearest policy's rule. Those that it hides have matched too. */
  private match<K extends 'containers' | 'overrides' | 'digests'>(kind: K, key: string): ReturnType<Policy[K]['get']> {
    let nearest;
    for (const policy of this.policies) {
      const rule = policy[kind].size > 0 ? policy[kind].get(key) : undefined;
      if (rule) this.context.used.add(rule);
      nearest ??= rule;
    }
    return nearest as ReturnType<Policy[K]['get']>;
  }

  private isStandIn(reference: ImageReference): boolean {
    const image = formatReference(reference);
    return this.context.vendors.some(({ images }) => images?.isStandIn?.(image));
  }

  private record(image: CollectedImage): void {
    this.images.set(JSON.stringify(image), image);
  }
}

/** Both halves of a mirrored name are valid, so only its length can be wrong. */
function mirrorFault(mirror: string): string | undefined {
  if (!mirror.includes('/')) return 'Add a repository to the target.';
  return mirror.length > LONGEST_PATH ? referenceFault(mirror) : undefined;
}

function withDefaultTag(reference: ImageReference): ImageReference {
  return reference.tag || reference.digest ? reference : { ...reference, tag: DEFAULT_TAG };
}
