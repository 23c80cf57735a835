import { Problem } from '../rule';
import { exampleApis, ownedApis } from './example-apis';
import { BundleRule } from './rule';

export const noExample: BundleRule = {
  id: 'bundle-no-example',
  severity: 'warning',
  summary: 'A kind that a CSV owns has no entry in alm-examples, so consoles offer an empty form.',
  *check({ csv }): Iterable<Problem> {
    const { path, apis } = exampleApis(csv);
    if (!apis) return;
    // An example of one version serves a kind.
    const kindOf = (api: string): string => api.slice(api.indexOf(' ') + 1);
    const shown = new Set(apis.map(kindOf));
    const missing = [...new Set(ownedApis(csv).map(kindOf))].filter((kind) => !shown.has(kind));
    if (missing.length === 0) return;
    const message = `There is no example of ${missing.join(', ')}, so consoles offer an empty form.`;
    yield { at: csv, path, message, fix: 'Add one of each to the examples.' };
  },
};
