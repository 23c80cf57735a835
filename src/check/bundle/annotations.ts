import { BUNDLE_ANNOTATIONS, channelsOf, LAYOUT_ANNOTATIONS } from '../../csv/bundle-annotations';
import { show } from '../../manifest/errors';
import { DNS_LABEL } from '../../manifest/names';
import { Problem } from '../rule';
import { BundleRule } from './rule';

export const annotations: BundleRule = {
  id: 'bundle-annotations',
  severity: 'warning',
  refusedByWrite: true,
  summary: "A bundle's annotations lack its channels, misstate its layout, or name a package that a catalog refuses.",
  *check({ csv, annotations: given }): Iterable<Problem> {
    if (Object.keys(given).length === 0) return;
    const fault = (key: string, fix: string): Problem => {
      const state = given[key] === undefined ? 'missing' : show(given[key]);
      return { at: csv, message: `In metadata/annotations.yaml, ${key} is ${state}.`, fix };
    };
    for (const [key, wanted] of Object.entries(LAYOUT_ANNOTATIONS)) {
      if (given[key] !== wanted) yield fault(key, `Set it to "${wanted}".`);
    }
    if (channelsOf(given).length === 0) yield fault(BUNDLE_ANNOTATIONS.channels, 'List the channels, with commas.');
    const name = given[BUNDLE_ANNOTATIONS.package];
    if (name && !DNS_LABEL.accepts(name)) yield fault(BUNDLE_ANNOTATIONS.package, DNS_LABEL.fix);
  },
};
