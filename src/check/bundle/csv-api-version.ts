import { OLM_API_VERSION } from '../../manifest/olm';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const csvApiVersion: BundleRule = {
  id: 'bundle-csv-api-version',
  severity: 'warning',
  refusedByWrite: true,
  summary: 'A CSV has an apiVersion that no cluster serves. OLM corrects it in a bundle; kubectl does not.',
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.apiVersion;
    if (value === OLM_API_VERSION) return;
    yield { at: csv, path: ['apiVersion'], value, message: 'No cluster serves it.', fix: `Use "${OLM_API_VERSION}".` };
  },
};
