import { schemaProblems } from '../custom-resources';
import { Rule } from '../rule';

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary:
    "A custom resource breaks its CRD's schema: a type, enum, pattern, format, bound, required field or list key.",
  check: (cluster) => schemaProblems(cluster, 'type', 'invalid'),
};
