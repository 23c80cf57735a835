import { show } from '../../manifest/errors';
import { Problem } from '../rule';
import { BundleRule, csvEntries, deploymentEntries } from './rule';

export const webhookDeployment: BundleRule = {
  id: 'bundle-webhook-deployment',
  severity: 'error',
  summary: 'A webhook or an owned APIService names a deployment that the CSV does not have.',
  *check({ csv }): Iterable<Problem> {
    const names = deploymentEntries(csv).map(({ entry }) => entry.name);
    const served = [...csvEntries(csv, 'webhookdefinitions'), ...csvEntries(csv, 'apiservicedefinitions', 'owned')];
    for (const { entry, path } of served.filter((each) => !names.includes(each.entry.deploymentName))) {
      yield {
        at: csv,
        path: [...path, 'deploymentName'],
        value: entry.deploymentName,
        message: 'The CSV has no such deployment to serve it.',
        fix: `Use one of ${show(names)}.`,
      };
    }
  },
};
