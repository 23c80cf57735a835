import { Problem } from '../rule';
import { BundleRule, deploymentEntries } from './rule';

export const serviceAccountBundled: BundleRule = {
  id: 'bundle-service-account-bundled',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A bundle holds the ServiceAccount of one of its CSV's deployments, which OLM creates itself.",
  *check({ csv, objects }): Iterable<Problem> {
    const users = new Map(
      deploymentEntries(csv).map(({ entry }) => [entry.spec?.template?.spec?.serviceAccountName, entry]),
    );
    for (const at of objects.filter(({ object }) => object.kind === 'ServiceAccount' && object.metadata.name)) {
      const user = users.get(at.object.metadata.name);
      if (!user) continue;
      const message = `The CSV's deployment ${user.name} runs as it, so OLM creates it too.`;
      yield { at, message, fix: 'Take it out of the bundle.' };
    }
  },
};
