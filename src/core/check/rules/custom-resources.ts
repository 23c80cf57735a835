import { groupKindOf, groupOf } from '../../kube/object';
import { CRD_KIND } from '../../kube/scope';
import { Crd } from '../../kube/types';
import { groupBy } from '../../util/collections';
import { validateCrd } from '../crd';
import { crdsOf, schemaProblems } from '../custom-resources';
import { Problem, Rule } from '../rule';

export const invalidCrd: Rule = {
  id: 'invalid-crd',
  severity: 'warning',
  errorUnder: 'kubernetes',
  summary:
    'The server refuses a CRD: its names, versions, columns or conversion, a schema that is not structural, a default, or a CEL rule.',
  check: ({ objects, targetOf }) =>
    objects
      .ofKind<Crd>(CRD_KIND)
      .flatMap((at) => validateCrd(at.object, targetOf(at).kubernetes?.minor).map((fault) => ({ at, ...fault }))),
};

export const unservedVersion: Rule = {
  id: 'unserved-version',
  severity: 'error',
  summary: 'A custom resource has a version that its CRD does not serve.',
  check: (cluster) => schemaProblems(cluster, 'version'),
};

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary:
    "A custom resource breaks its CRD's schema: a type, enum, pattern, format, bound, required field or list key.",
  check: (cluster) => schemaProblems(cluster, 'type', 'invalid'),
};

export const unknownField: Rule = {
  id: 'unknown-field',
  severity: 'error',
  summary: 'A custom resource has a field that its CRD lacks, which the server would prune.',
  check: (cluster) => schemaProblems(cluster, 'pruned'),
};

export const serverSideApply: Rule = {
  id: 'server-side-apply',
  severity: 'warning',
  errorUnder: 'kubernetes',
  summary: 'A custom resource has what only a server-side apply refuses, such as a null or a repeated finalizer.',
  check: (cluster) => schemaProblems(cluster, 'apply'),
};

export const celRule: Rule = {
  id: 'cel-rule',
  severity: 'error',
  summary: 'A custom resource breaks a CEL rule of its CRD.',
  check: (cluster) => schemaProblems(cluster, 'rule'),
};

export const celSkipped: Rule = {
  id: 'cel-skipped',
  severity: 'warning',
  summary: 'A CEL rule of a CRD could not be evaluated offline, and was skipped.',
  check: (cluster) => schemaProblems(cluster, 'skipped'),
};

/** Shorter kinds of one group often differ by a letter on purpose. */
const SHORTEST_WITH_SLIP = 8;

export const misspeltKind: Rule = {
  id: 'misspelt-kind',
  severity: 'warning',
  summary: "An object's kind differs from that of a known CRD only in its case, a plural ending or one slip.",
  *check(cluster): Iterable<Problem> {
    const crds = crdsOf(cluster);
    if (crds.size === 0) return;
    const byGroup = groupBy([...crds.values()], ({ object }) => object.spec?.group);
    const meantKinds = new Map<string, string | undefined>();
    for (const at of cluster.objects.all) {
      const { kind } = at.object;
      const groupKind = groupKindOf(at.object);
      if (crds.has(groupKind)) continue;
      if (!meantKinds.has(groupKind)) {
        const kinds = (byGroup.get(groupOf(at.object)) ?? []).map(({ object }) => String(object.spec!.names?.kind));
        meantKinds.set(
          groupKind,
          kinds.find((known) => isMisspelling(kind.toLowerCase(), known.toLowerCase())),
        );
      }
      const meant = meantKinds.get(groupKind);
      if (meant) {
        yield { at, path: ['kind'], value: kind, message: 'No CRD here defines it.', fix: `Write "${meant}".` };
      }
    }
  },
};

function isMisspelling(written: string, known: string): boolean {
  if ([known, `${known}s`, `${known}es`, known.replace(/y$/, 'ies'), known.replace(/s$/, '')].includes(written)) {
    return true;
  }
  let same = 0;
  while (written[same] === known[same]) same++;
  const [ours, theirs] = [written.slice(same), known.slice(same)];
  // A digit tells real kinds apart, as in L2Advertisement and L3Advertisement.
  if (known.length < SHORTEST_WITH_SLIP || /^\d/.test(theirs)) return false;
  const swapped = `${theirs.charAt(1)}${theirs.charAt(0)}${theirs.slice(2)}`;
  return [theirs.slice(1), swapped].includes(ours) || [theirs, theirs.slice(1)].includes(ours.slice(1));
}
