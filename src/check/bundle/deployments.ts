import { isRecord } from '../../manifest/json';
import { selects } from '../../manifest/labels';
import { DNS_SUBDOMAIN } from '../../manifest/names';
import { Problem } from '../rule';
import { BundleRule, deploymentEntries, repeated } from './rule';

export const deployments: BundleRule = {
  id: 'bundle-deployments',
  severity: 'error',
  summary: "A CSV's deployment has an invalid or repeated name, or a selector that misses its pods.",
  *check({ csv }): Iterable<Problem> {
    const all = deploymentEntries(csv);
    for (const { entry, path } of all) {
      if (!DNS_SUBDOMAIN.accepts(entry.name)) {
        const message = 'A Deployment cannot have this name.';
        yield { at: csv, path: [...path, 'name'], value: entry.name, message, fix: DNS_SUBDOMAIN.fix };
      }
      const selector = entry.spec?.selector;
      if (!isRecord(selector) || !selects(selector, entry.spec.template?.metadata?.labels)) {
        const message = "It does not select the template's labels, so OLM cannot create the Deployment.";
        const fix = 'Select labels that the template has.';
        yield { at: csv, path: [...path, 'spec', 'selector'], value: selector, message, fix };
      }
    }
    for (const { entry: second } of repeated(all, ({ entry }) => entry.name)) {
      const message = 'Two deployments have this name, and overwrite each other.';
      yield { at: csv, path: [...second.path, 'name'], value: second.entry.name, message, fix: 'Rename one.' };
    }
  },
};
