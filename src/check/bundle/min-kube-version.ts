import { isVersion, VERSION_FIX } from '../../csv/version-range';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const minKubeVersion: BundleRule = {
  id: 'bundle-min-kube-version',
  severity: 'error',
  refusedByWrite: true,
  summary: "A CSV's minKubeVersion is not a whole version, such as 1.25 for 1.25.0.",
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.spec?.minKubeVersion;
    if (!value || isVersion(value)) return;
    const problem = { at: csv, path: ['spec', 'minKubeVersion'], value, fix: VERSION_FIX };
    // OLM itself takes a leading "v".
    if (typeof value === 'string' && isVersion(value.replace(/^v/, ''))) {
      yield { ...problem, message: 'The validators refuse the "v".', severity: 'warning' };
    } else {
      yield { ...problem, message: 'OLM cannot compare this with the version of a cluster.' };
    }
  },
};
