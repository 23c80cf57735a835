import { valueAt } from '../../manifest/json';
import { Problem } from '../rule';
import { BundleRule } from './rule';

const REQUIRED: readonly [path: string[], fix: string][] = [
  [['displayName'], 'Give the name that people see.'],
  [['install', 'strategy'], 'Set it to "deployment".'],
  [['install', 'spec', 'deployments'], "List the operator's deployments."],
  [['installModes'], 'List the install modes, and support at least one.'],
];

export const requiredFields: BundleRule = {
  id: 'bundle-required-fields',
  severity: 'error',
  summary: 'A CSV has no displayName, install strategy or installModes.',
  *check({ csv }): Iterable<Problem> {
    for (const [steps, fix] of REQUIRED) {
      const value = valueAt(csv.object.spec, steps);
      if (value === undefined || value === null || value === '') {
        yield { at: csv, path: ['spec', ...steps], message: 'This field is missing, and OLM needs it.', fix };
      }
    }
  },
};
