import { DNS_SUBDOMAIN, LABEL_VALUE } from '../../manifest/names';
import { Problem } from '../rule';
import { BundleRule } from './rule';

/** A CSV's name is a label value as well. */
export const CSV_NAME = {
  accepts: (name: unknown): boolean => DNS_SUBDOMAIN.accepts(name) && LABEL_VALUE.accepts(name),
  fix: 'Use at most 63 lower-case letters, digits, "-" and ".", as in "name.v1.2.0". "+build" cannot be part of it.',
};

export const csvName: BundleRule = {
  id: 'bundle-csv-name',
  severity: 'error',
  summary: "A CSV's name is over 63 characters or is not a DNS subdomain.",
  *check({ csv }): Iterable<Problem> {
    const value = csv.object.metadata.name;
    if (CSV_NAME.accepts(value)) return;
    yield { at: csv, path: ['metadata', 'name'], value, message: 'OLM refuses this name.', fix: CSV_NAME.fix };
  },
};
