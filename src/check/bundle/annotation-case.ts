import { Problem } from '../rule';
import { BundleRule } from './rule';

const KEYS = [
  'olm.skipRange',
  'olm.operatorGroup',
  'olm.operatorNamespace',
  'olm.targetNamespaces',
  'olm.providedAPIs',
];

export const annotationCase: BundleRule = {
  id: 'bundle-annotation-case',
  severity: 'warning',
  refusedByWrite: true,
  summary: "One of OLM's annotations, such as olm.skipRange, is spelt in the wrong case and so has no effect.",
  *check({ csv }): Iterable<Problem> {
    for (const key of Object.keys(csv.object.metadata.annotations ?? {})) {
      const wanted = KEYS.find((known) => known !== key && known.toLowerCase() === key.toLowerCase());
      if (!wanted) continue;
      const message = 'OLM passes over a key in the wrong case.';
      yield { at: csv, path: ['metadata', 'annotations', key], message, fix: `Spell it "${wanted}".` };
    }
  },
};
