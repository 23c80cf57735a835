import { Problem } from '../rule';
import { BundleRule, csvEntries, deploymentEntries } from './rule';

export const serviceAccountMissing: BundleRule = {
  id: 'bundle-service-account-missing',
  severity: 'warning',
  summary: "A CSV's deployment runs as a ServiceAccount that nothing in the bundle creates.",
  *check({ csv, objects }): Iterable<Problem> {
    const grants = ['permissions', 'clusterPermissions'].flatMap((list) => csvEntries(csv, 'install', 'spec', list));
    const created = new Set([
      'default',
      ...grants.map(({ entry }) => entry.serviceAccountName),
      ...objects.filter(({ object }) => object.kind === 'ServiceAccount').map(({ object }) => object.metadata.name),
    ]);
    for (const { entry, path } of deploymentEntries(csv)) {
      const value = entry.spec?.template?.spec?.serviceAccountName;
      if (!value || created.has(value)) continue;
      yield {
        at: csv,
        path: [...path, 'spec', 'template', 'spec', 'serviceAccountName'],
        value,
        message: 'OLM creates only the ServiceAccounts that have permissions, and without it no pod starts.',
        fix: 'Give it an entry in permissions, which may have no rules.',
      };
    }
  },
};
