import { schemaProblems } from '../custom-resources';
import { Rule } from '../rule';

export const unservedVersion: Rule = {
  id: 'unserved-version',
  severity: 'error',
  summary: 'A custom resource has a version that its CRD does not serve.',
  check: (cluster) => schemaProblems(cluster, 'version'),
};
