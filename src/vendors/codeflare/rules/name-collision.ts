import { Problem, Rule } from '../../../check/rule';
import { describeObject, describeOrigin, identityOf, Sourced } from '../../../manifest/object';
import { Resource, resourcesIn } from '../resources';

export const nameCollision: Rule = {
  id: 'codeflare-name-collision',
  severity: 'error',
  summary: 'Two MCADs or InstaScales of one name in different namespaces, or two InstaScales in one namespace.',
  *check({ objects }): Iterable<Problem> {
    const resources = resourcesIn(objects);
    for (const [at, other] of clashes(resources, ({ kind, metadata }) => `${kind}/${metadata.name}`)) {
      yield {
        at,
        path: ['metadata', 'name'],
        value: at.object.metadata.name,
        message: `The operator names cluster roles and bindings after it, without the namespace, so it and ${other} would overwrite each other's.`,
        fix: 'Give one of the two another name.',
      };
    }
    const scalers = resources.filter(({ object }) => object.kind === 'InstaScale');
    for (const [at, other] of clashes(scalers, ({ metadata }) => metadata.namespace ?? '')) {
      yield {
        at,
        message: `It and ${other} would both write the namespace's one ConfigMap, instascale-config.`,
        fix: 'Remove one of the two, or move it to another namespace.',
      };
    }
  },
};

/** Each resource whose key an earlier one has, with that one described. One object defined twice is another rule's. */
function* clashes(
  resources: readonly Sourced<Resource>[],
  keyOf: (resource: Resource) => string,
): Iterable<[Sourced, string]> {
  const firsts = new Map<string, Sourced>();
  for (const entry of resources) {
    const first = firsts.get(keyOf(entry.object));
    if (!first) {
      firsts.set(keyOf(entry.object), entry);
    } else if (identityOf(first.object) !== identityOf(entry.object)) {
      yield [entry, `${describeObject(first.object)} (${describeOrigin(first.origin)})`];
    }
  }
}
