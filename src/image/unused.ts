import { show } from '../manifest/errors';
import { nearest } from '../manifest/nearest';
import { isUnder, Policy, Rule } from './policy';
import { ImageReference, pinKeyOf, repositoryOf } from './reference';
import { Occurrence } from './search';

const FIX = 'Correct or remove it, or set allowUnusedRules.';

/** An error for each rule and site of a policy that is not in `used`. `seen` gives the images under the policy. */
export function unusedRuleErrors(policy: Policy, used: ReadonlySet<object>, seen: () => Occurrence[]): string[] {
  if (policy.allowUnusedRules) return [];
  const unused = <T>(rules: ReadonlyMap<string, Rule<T>>): [string, Rule<T>][] =>
    [...rules].filter(([, rule]) => !used.has(rule));
  const report = (prop: string, noun: string, suggestion: string | undefined): string => {
    const hint = suggestion === undefined ? `There is no ${noun} under this policy` : `The nearest is ${suggestion}`;
    return `${policy.where}: ${prop} matches no ${noun}. ${hint}. ${FIX}`;
  };
  const closest = (key: string, describe: (image: Occurrence) => string | undefined): string | undefined =>
    nearest(key, new Set(seen().flatMap((image) => describe(image) ?? [])));
  const reportImage = (prop: string, image: string | undefined): string => {
    const isLeftAlone = [...policy.mirrors.values()].some(({ value }) =>
      isUnder(image?.replace(/:[^/]*$/, '') ?? '', value),
    );
    return report(prop, 'image', isLeftAlone ? `${image}, which is under a mirror's target and so left alone` : image);
  };

  const mirrors = new Map(
    unused(policy.mirrors)
      .reverse()
      .map(([prefix, rule]) => [rule, prefix]),
  );
  return [
    ...unused(policy.containers).map(([name, { prop }]) => {
      const container = closest(name, (image) => (typeof image.container === 'string' ? image.container : undefined));
      const image = seen().find((other) => other.container === container)?.image;
      return report(prop, 'container', container && `${show(container)}, which runs ${image}`);
    }),
    ...unused(policy.overrides).map(([key, { prop }]) =>
      reportImage(
        prop,
        closest(key, ({ reference }) => repositoryOf(reference)),
      ),
    ),
    // In a policy's own output a pin may have moved to the mirror, or lost its tag.
    ...unused(policy.digests)
      .filter(([key, { value }]) => !seen().some(({ reference }) => isPinnedAs(reference, key, value)))
      .map(([key, { prop }]) => reportImage(prop, closest(key, pinnableName))),
    ...[...mirrors].reverse().map(([{ prop }, prefix]) => reportImage(prop, nearestByPrefix(prefix, seen()))),
    ...policy.sites.flatMap((site, index) =>
      used.has(site)
        ? []
        : `${policy.where}: sites[${index}] matches nothing: no ${site.kind} in the group ${show(site.apiGroup)} has ${site.path}. ${FIX}`,
    ),
  ];
}

function isPinnedAs({ path, tag, digest }: ImageReference, key: string, pinned: string): boolean {
  return digest === pinned && `${key}@`.includes(`/${path.split('/').at(-1)}:${tag === undefined ? '' : `${tag}@`}`);
}

function pinnableName({ reference, isPulled }: Occurrence): string {
  const hasTag = reference.tag !== undefined || (isPulled && reference.digest === undefined);
  return hasTag ? pinKeyOf(reference) : repositoryOf(reference);
}

/** Compares like with like: a prefix with as many segments of each repository. */
function nearestByPrefix(prefix: string, seen: readonly Occurrence[]): string | undefined {
  const depth = prefix.split('/').length;
  const repositories = seen.map(({ reference }) => repositoryOf(reference));
  const byPrefix = new Map(repositories.map((repository) => [repository.split('/', depth).join('/'), repository]));
  return byPrefix.get(nearest(prefix, byPrefix.keys()) ?? '');
}
