import { CollectedImage } from '../../core/image/collected';
import { formatReference, ImageReference, parseReference, repositoryOf } from '../../core/image/reference';
import { compareText } from '../../core/util/json';

export interface Copy {
  /** By digest where there is one, and then with no tag, since skopeo refuses a reference with both. */
  readonly source: string;
  /** Always a tag, so that the mirror does not collect the image as garbage. Absent where no mirror covers it. */
  readonly destination?: string;
}

export interface CopyPlan {
  readonly copies: readonly Copy[];
  /** The sources alone, each with the tag that it must have at the mirror, as `repository:tag@digest` if pinned. */
  readonly taggedSources: readonly string[];
  readonly warnings: readonly string[];
  readonly errors: readonly string[];
}

interface Wanted extends CollectedImage {
  readonly reference: ImageReference;
}

const HEX_IN_TAG = 64;

export function planCopies(images: readonly CollectedImage[]): CopyPlan {
  const wanted = images
    .filter(({ isDormant }) => !isDormant)
    .map((image): Wanted => ({ ...image, reference: parseReference(image.source)! }))
    .sort((left, right) => claimOrder(left) - claimOrder(right) || compareText(left.source, right.source));
  const copies = new Map<string, Copy>();
  const copied = new Set<string>();
  const taken = new Map<string, string>();
  const errors = new Set<string>();
  for (const { reference, mirror } of wanted) {
    const { tag, digest } = reference;
    if (!tag && !digest) continue;
    const source = formatReference({ name: repositoryOf(reference), tag: digest ? undefined : tag, digest });
    let destination = mirror && `${mirror}:${tag ?? digestTag(digest!)}`;
    const rival = destination && taken.get(destination);
    if (rival === source) continue;
    if (digest && (rival || !tag)) {
      // With no tag to be had, any copy of the digest will do.
      if (copied.has(`${source} ${mirror}`)) continue;
      destination &&= `${mirror}:${digestTag(digest)}`;
    } else if (rival) {
      errors.add(`${rival} and ${source} would both be copied to ${destination}. Give each its own mirror.`);
    }
    if (destination) taken.set(destination, source);
    copied.add(`${source} ${mirror}`);
    copies.set(`${source} ${destination}`, { source, destination });
  }
  return {
    copies: [...copies.values()].sort((left, right) => compareText(left.source, right.source)),
    taggedSources: taggedSourcesOf(wanted),
    warnings: [...new Set(wanted.flatMap((image) => warningAbout(image) ?? []))].sort(),
    errors: [...errors],
  };
}

function taggedSourcesOf(wanted: readonly Wanted[]): string[] {
  const sources = new Set<string>();
  const covered = new Set<string>();
  for (const { reference } of wanted) {
    const { tag, digest } = reference;
    const name = repositoryOf(reference);
    const ownTag = covered.has(`${name}:${tag}`) ? undefined : tag;
    if (!ownTag && (!digest || covered.has(`${name}@${digest}`))) continue;
    sources.add(formatReference({ name, tag: ownTag, digest }));
    if (tag) covered.add(`${name}:${tag}`);
    if (digest) covered.add(`${name}@${digest}`);
  }
  return [...sources].sort(compareText);
}

/** A tag at the mirror goes first to the image that is pulled by it, then to the one that `lock --from-mirror` seeks. */
function claimOrder({ reference, lockKey }: Wanted): number {
  if (reference.digest === undefined) return 0;
  if (lockKey !== undefined) return 1;
  return reference.tag === undefined ? 3 : 2;
}

/** Not `sha256-…`, under which registries look for an image's referrers. */
function digestTag(digest: string): string {
  return `digest-${digest.split(':')[1].slice(0, HEX_IN_TAG)}`;
}

function warningAbout({ source, reference, mirror, lockKey, isImplicit, needsSystems }: Wanted): string | undefined {
  if (needsSystems) {
    return `the tag of ${source} depends on the node's operating system, so it is not in the list. Set nodeOperatingSystems.`;
  }
  if (!reference.tag && !reference.digest) {
    return `${source} is named with no tag, so it is not in the list. Copy the tags of it that you use.`;
  }
  if (!mirror) return `no mirror covers ${source}, so it has no destination. Add "${reference.registry}" to mirrors.`;
  if (isImplicit) {
    return `an operator starts ${source} by default, and will pull it from there. Name it in the custom resource.`;
  }
  if (lockKey && !reference.digest) return `${source} is not in the lock file, so it is listed by tag. Run lock first.`;
  return undefined;
}
