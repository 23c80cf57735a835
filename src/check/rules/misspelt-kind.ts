import { groupKindOf } from '../../manifest/object';
import { crdsOf } from '../custom-resources';
import { Problem, Rule } from '../rule';

export const misspeltKind: Rule = {
  id: 'misspelt-kind',
  severity: 'warning',
  summary: "An object's kind differs from that of a known CRD only in its case or a plural ending.",
  *check(cluster): Iterable<Problem> {
    const crds = crdsOf(cluster);
    if (crds.size === 0) return;
    const bySpelling = new Map(Array.from(crds.keys(), (groupKind) => [looseSpelling(groupKind), groupKind]));
    const meantKinds = new Map<string, string | undefined>();
    for (const at of cluster.objects.all) {
      const groupKind = groupKindOf(at.object);
      if (crds.has(groupKind)) continue;
      if (!meantKinds.has(groupKind)) meantKinds.set(groupKind, bySpelling.get(looseSpelling(groupKind)));
      const meant = meantKinds.get(groupKind)?.split('.')[0];
      if (!meant) continue;
      yield { at, path: ['kind'], value: at.object.kind, message: 'No CRD here defines it.', fix: `Write "${meant}".` };
    }
  },
};

function looseSpelling(groupKind: string): string {
  return groupKind.toLowerCase().replace(/^([^.]+?)s?\./, '$1.');
}
