import { show } from '../../manifest/errors';
import { crdsOf } from '../custom-resources';
import { describeSourced } from '../finding';
import { Problem, Rule } from '../rule';
import { Watchers } from '../watchers';

export const unwatchedResource: Rule = {
  id: 'unwatched-resource',
  severity: 'warning',
  summary: 'A custom resource is in a namespace that its operator does not watch, so nothing would act on it.',
  *check(cluster): Iterable<Problem> {
    const { objects } = cluster;
    let index: Watchers | undefined;
    for (const [groupKind, crd] of crdsOf(cluster)) {
      const resources = objects.ofKind(groupKind);
      if (crd.object.spec?.scope !== 'Namespaced' || resources.length === 0) continue;
      const watchers = (index ??= new Watchers(objects)).of(crd);
      if (watchers.length === 0 || watchers.some(({ namespaces }) => !namespaces)) continue;
      const watched = new Set(watchers.flatMap(({ namespaces = [] }) => namespaces));
      const [{ owner }] = watchers;
      const others = watchers.length > 1 ? ` with ${watchers.length - 1} more,` : '';
      const message = `Its operator, ${describeSourced(owner)},${others} watches only ${show([...watched].join(', '))}.`;
      for (const at of resources) {
        const { namespace } = at.object.metadata;
        if (!namespace || watched.has(namespace)) continue;
        const fix = 'Move it to a watched namespace, or have the operator watch this one.';
        yield { at, related: [owner], path: ['metadata', 'namespace'], value: namespace, message, fix };
      }
    }
  },
};
