import { schemaProblems } from '../custom-resources';
import { Rule } from '../rule';

export const unknownField: Rule = {
  id: 'unknown-field',
  severity: 'error',
  summary: 'A custom resource has a field that its CRD lacks, which the server would prune.',
  check: (cluster) => schemaProblems(cluster, 'pruned'),
};
