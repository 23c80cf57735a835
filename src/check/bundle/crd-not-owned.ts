import { Problem } from '../rule';
import { BundleRule, crdsOf, csvEntries } from './rule';

export const crdNotOwned: BundleRule = {
  id: 'bundle-crd-not-owned',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A bundle holds a CRD that its CSV does not own.',
  *check(bundle): Iterable<Problem> {
    const owned = new Set(csvEntries(bundle.csv, 'customresourcedefinitions', 'owned').map(({ entry }) => entry.name));
    for (const crd of crdsOf(bundle).filter(({ object }) => !owned.has(object.metadata.name))) {
      const fix = 'List it under spec.customresourcedefinitions.owned, or take it out of the bundle.';
      yield { at: crd, message: 'The CSV does not own this CRD.', fix };
    }
  },
};
