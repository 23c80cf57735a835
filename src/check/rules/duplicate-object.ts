import { deepEqual } from '../../manifest/json';
import { groupKindOf, KubeObject, Sourced } from '../../manifest/object';
import { KindScopes } from '../../manifest/scope';
import { crdsOf } from '../custom-resources';
import { describeSourced } from '../finding';
import { Problem, Rule } from '../rule';

/** Separate installs each bring these along, and equal copies do no harm. */
const OFTEN_SHARED = ['Namespace', 'CustomResourceDefinition'];

export const duplicateObject: Rule = {
  id: 'duplicate-object',
  severity: 'error',
  summary:
    'One object is defined twice, so one definition overwrites the other. Equal copies of a Namespace or a CRD only warn.',
  check(cluster): Problem[] {
    const scopes = new KindScopes(Array.from(crdsOf(cluster).values(), ({ object }) => object));
    const problems: Problem[] = [];
    for (const groupKind of kindsIn(cluster.objects.all)) {
      const entries = cluster.objects.ofKind(groupKind);
      // The server ignores a namespace on a cluster-scoped object.
      const isNamespaced = !scopes.isClusterScoped(entries[0].object);
      const byNamespace = new Map<string, Map<string, Sourced>>();
      for (const at of entries) {
        const { name, namespace } = at.object.metadata;
        if (!name) continue;
        const scope = (isNamespaced && namespace) || '';
        const byName = byNamespace.get(scope) ?? byNamespace.set(scope, new Map()).get(scope)!;
        const first = byName.get(name);
        if (first) problems.push(problem(first, at));
        else byName.set(name, at);
      }
    }
    return problems;
  },
};

/** Objects come in runs of one kind, so most need no look-up. */
function kindsIn(all: readonly Sourced[]): Set<string> {
  const kinds = new Set<string>();
  let last: KubeObject | undefined;
  for (const { object } of all) {
    if (object.kind !== last?.kind || object.apiVersion !== last.apiVersion) kinds.add(groupKindOf(object));
    last = object;
  }
  return kinds;
}

function problem(first: Sourced, at: Sourced): Problem {
  const isHarmless = OFTEN_SHARED.includes(at.object.kind) && deepEqual(first.object, at.object);
  const apart =
    at.origin.constructPath === undefined ? 'check them apart (see --each)' : 'mark each with markCluster()';
  return {
    at,
    related: [first],
    message: `It is defined twice. The first is ${describeSourced(first)}.`,
    fix: `Remove or rename one. If they are for different clusters, ${apart}.`,
    severity: isHarmless ? 'warning' : undefined,
  };
}
