import { groupBy } from '../util/collections';
import { compareText, recordsIn, stringsIn } from '../util/json';
import { PolicyRule } from './types';

/** One verb on one resource: the unit that RBAC rules are compared in. */
export interface Access {
  /** Undefined for a non-resource URL, which `resource` then holds. */
  readonly group?: string;
  readonly resource: string;
  /** Undefined for every object of the resource. */
  readonly name?: string;
  readonly verb: string;
}

/** All that a list of RBAC rules allows. */
export function accessIn(rules: readonly PolicyRule[] | undefined): Access[] {
  return recordsIn(rules).flatMap((rule) => {
    const names = stringsIn(rule.resourceNames);
    const targets = stringsIn(rule.apiGroups).flatMap((group) =>
      stringsIn(rule.resources).flatMap((resource) =>
        (names.length > 0 ? names : [undefined]).map((name) => ({ group, resource, name })),
      ),
    );
    const urls = stringsIn(rule.nonResourceURLs).map((resource) => ({ resource }));
    return [...targets, ...urls].flatMap((target) => stringsIn(rule.verbs).map((verb) => ({ ...target, verb })));
  });
}

/** Answers whether some access is held, directly or through a wildcard. */
export class AccessSet {
  private readonly keys = new Set<string>();
  private readonly urlPrefixes: Access[] = [];

  constructor(held: Iterable<Access> = []) {
    for (const access of held) this.add(access);
  }

  public add(access: Access): void {
    this.keys.add(keyOf(access));
    if (access.group === undefined && access.resource.endsWith('*')) this.urlPrefixes.push(access);
  }

  public covers({ group, resource, name, verb }: Access): boolean {
    const verbs = [verb, '*'];
    if (group === undefined) {
      const isBelow = (url: Access): boolean =>
        verbs.includes(url.verb) && resource.startsWith(url.resource.slice(0, -1));
      return verbs.some((each) => this.keys.has(keyOf({ resource, verb: each }))) || this.urlPrefixes.some(isBelow);
    }
    const resources = [resource, '*', resource.replace(/^[^/]+\//, '*/')];
    return [group, '*'].some((g) =>
      resources.some((r) =>
        [name, undefined].some((n) =>
          verbs.some((v) => this.keys.has(keyOf({ group: g, resource: r, name: n, verb: v }))),
        ),
      ),
    );
  }
}

/** Few rules that allow exactly this access, in an order that does not depend on the order given. */
export function rulesFor(all: readonly Access[]): PolicyRule[] {
  const unnamed = new AccessSet(all.filter(({ name }) => name === undefined));
  const needed = all.filter((access) => access.name === undefined || !unnamed.covers(access));
  const byTarget = groupBy(needed, (access) => keyOf({ ...access, verb: '' }));
  const targets = [...byTarget.keys()].sort(compareText).map((key) => {
    const same = byTarget.get(key)!;
    return { ...same[0], verbs: [...new Set(same.map(({ verb }) => verb))].sort() };
  });
  const alike = groupBy(targets, ({ group, name, verbs }) => JSON.stringify([group, name, verbs]));
  return Array.from(alike.values(), (same) => {
    const { group, name, verbs } = same[0];
    const resources = same.map(({ resource }) => resource);
    if (group === undefined) return { nonResourceURLs: resources, verbs };
    return { apiGroups: [group], resources, ...(name === undefined ? {} : { resourceNames: [name] }), verbs };
  });
}

/** For messages: `get, list on deployments.apps, statefulsets.apps`. */
export function describeRule({ apiGroups, resources, nonResourceURLs, resourceNames, verbs }: PolicyRule): string {
  const group = apiGroups?.[0];
  const targets =
    nonResourceURLs ??
    resources!.map((resource) => resource.replace(/^[^/]+/, (type) => (group ? `${type}.${group}` : type)));
  return `${verbs!.join(', ')} on ${targets.join(', ')}${resourceNames ? ` named ${resourceNames.join(', ')}` : ''}`;
}

function keyOf({ group, resource, name, verb }: Access): string {
  return `${group ?? '\0'}\n${resource}\n${name ?? ''}\n${verb}`;
}
