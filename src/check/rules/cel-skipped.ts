import { schemaProblems } from '../custom-resources';
import { Rule } from '../rule';

export const celSkipped: Rule = {
  id: 'cel-skipped',
  severity: 'warning',
  summary: 'A CEL rule of a CRD could not be evaluated offline, and was skipped.',
  check: (cluster) => schemaProblems(cluster, 'skipped'),
};
