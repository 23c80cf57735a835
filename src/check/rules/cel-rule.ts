import { schemaProblems } from '../custom-resources';
import { Rule } from '../rule';

export const celRule: Rule = {
  id: 'cel-rule',
  severity: 'error',
  summary: 'A custom resource breaks a CEL rule of its CRD.',
  check: (cluster) => schemaProblems(cluster, 'rule'),
};
