import { show } from '../../manifest/errors';
import { Problem } from '../rule';
import { BundleRule, crdsOf, csvEntries, versionsOf } from './rule';

export const ownedCrdMissing: BundleRule = {
  id: 'bundle-owned-crd-missing',
  severity: 'error',
  summary: 'A CSV owns a CRD, or a version or kind of one, that the bundle does not hold.',
  *check(bundle): Iterable<Problem> {
    const crds = new Map(crdsOf(bundle).map(({ object }) => [object.metadata.name, object]));
    for (const { entry, path } of csvEntries(bundle.csv, 'customresourcedefinitions', 'owned')) {
      const fault = (field: string, message: string, fix: string): Problem => {
        return { at: bundle.csv, path: [...path, field], value: entry[field], message, fix };
      };
      const crd = crds.get(entry.name);
      if (!crd) {
        yield fault('name', 'The bundle does not hold this CRD.', 'Add it, or list it as required and not as owned.');
      } else if (!versionsOf(crd).includes(entry.version)) {
        yield fault('version', `The CRD ${entry.name} has no such version.`, `Use one of ${show(versionsOf(crd))}.`);
      } else if (crd.spec?.names?.kind !== entry.kind) {
        yield fault('kind', `The CRD ${entry.name} has another kind.`, `Use ${show(crd.spec?.names?.kind)}.`);
      }
    }
  },
};
