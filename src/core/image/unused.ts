import { nearest, show } from '../util/errors';
import { isUnder, NARROWER_TARGET, Policy, Rule } from './policy';
import { ImageReference, pinKeyOf, repositoryOf } from './reference';
import { Occurrence } from './search';

const FIX = 'Correct or remove it, or set allowUnusedRules.';

/** A prop that matched nothing, and what to tell of it. */
type Miss = [prop: string, fault: string];

/** An error for each rule of a policy that is not in `used`. `seen` holds the images under the policy. */
export function unusedRuleErrors(policy: Policy, used: ReadonlySet<object>, seen: readonly Occurrence[]): string[] {
  if (policy.allowUnusedRules) return [];
  const image = (suggestion: string | undefined): string => imageFault(policy, suggestion);
  const misses: Miss[] = [
    ...unused(policy.containers, used).map(([name, { prop }]): Miss => [prop, containerFault(name, seen)]),
    ...unused(policy.overrides, used).map(([key, { prop }]): Miss => [prop, image(nearest(key, repositoriesOf(seen)))]),
    // In a policy's own output a pin may have moved to the mirror, or lost its tag.
    ...unused(policy.digests, used)
      .filter(([key, { value }]) => !seen.some(({ reference }) => isPinnedAs(reference, key, value)))
      .map(([key, { prop }]): Miss => [prop, image(nearest(key, new Set(seen.map(pinnableName))))]),
    ...unused(policy.mirrors, used).map(([prefix, { prop }]): Miss => [prop, image(nearestByPrefix(prefix, seen))]),
  ];
  return misses.map(([prop, fault]) => `${policy.where}: ${prop} matches ${fault}`);
}

/** A site only describes a kind, whose field may well be optional, so one that leads nowhere is no error. */
export function unusedSiteWarnings({ where, sites, allowUnusedRules }: Policy, used: ReadonlySet<object>): string[] {
  return sites.flatMap((site, index) => {
    if (allowUnusedRules || used.has(site)) return [];
    const fault = `no ${site.kind} in the group ${show(site.apiGroup)} has ${site.path}`;
    return `${where}: sites[${index}] matches nothing: ${fault}. ${FIX}`;
  });
}

/** A rule that is listed under two keys is given once, under the first. */
function unused<T>(rules: ReadonlyMap<string, Rule<T>>, used: ReadonlySet<object>): [string, Rule<T>][] {
  const given = new Set<object>();
  return [...rules].filter(([, rule]) => !used.has(rule) && !given.has(rule) && given.add(rule));
}

function containerFault(name: string, seen: readonly Occurrence[]): string {
  const named = seen.filter(({ container }) => typeof container === 'string');
  const images = new Map(named.map(({ container, image }) => [container!, image]));
  const container = nearest(name, images.keys());
  if (container === undefined) return `no container. There is none under this policy. ${FIX}`;
  return `no container. The nearest is ${show(container)}, which runs ${images.get(container)}. ${FIX}`;
}

function imageFault({ mirrors }: Policy, suggestion: string | undefined): string {
  if (suggestion === undefined) return `no image. There is none under this policy. ${FIX}`;
  const repository = suggestion.replace(/:[^/]*$/, '');
  const fault = `no image. The nearest is ${suggestion}`;
  const mirror = [...mirrors.values()].find(({ value }) => isUnder(repository, value));
  if (!mirror) return `${fault}. ${FIX}`;
  const reason = `which is left alone, since it is under the target of ${mirror.prop}`;
  return `${fault}, ${reason}. For a rule to reach it, ${NARROWER_TARGET}.`;
}

function repositoriesOf(seen: readonly Occurrence[]): Set<string> {
  return new Set(seen.map(({ reference }) => repositoryOf(reference)));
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
  const repositories = [...repositoriesOf(seen)];
  const byPrefix = new Map(repositories.map((repository) => [repository.split('/', depth).join('/'), repository]));
  return byPrefix.get(nearest(prefix, byPrefix.keys()) ?? '');
}
