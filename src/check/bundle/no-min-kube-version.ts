import { Problem } from '../rule';
import { BundleRule } from './rule';

export const noMinKubeVersion: BundleRule = {
  id: 'bundle-no-min-kube-version',
  severity: 'warning',
  summary: 'A CSV has no minKubeVersion, so OLM installs it on a cluster of any age.',
  *check({ csv }): Iterable<Problem> {
    if (csv.object.spec?.minKubeVersion) return;
    yield {
      at: csv,
      path: ['spec', 'minKubeVersion'],
      message: 'Without it, OLM installs the operator on a cluster of any age.',
      fix: 'Set minKubeVersion to the oldest Kubernetes that it runs on, as in "1.25.0".',
    };
  },
};
