import { show } from '../manifest/errors';
import { compareText, formatPointer } from '../manifest/json';
import { originAt } from '../manifest/lines';
import { describeObject, describeOrigin } from '../manifest/object';
import { Problem, Rule, Severity } from './rule';

export interface Finding extends Omit<Problem, 'severity'> {
  readonly ruleId: string;
  readonly severity: Severity;
}

/** Every rule's problems, in a stable order. */
export function runRules<Subject>(rules: readonly Rule<Subject>[], subject: Subject): Finding[] {
  const findings = rules.flatMap((rule) =>
    Array.from(rule.check(subject), (problem) => ({
      ...problem,
      ruleId: rule.id,
      severity: problem.severity ?? rule.severity,
    })),
  );
  return findings.sort((left, right) => compareText(describeOrigin(left.at.origin), describeOrigin(right.at.origin)));
}

export function formatFinding({ ruleId, at, path = [], value, message, fix }: Finding): string {
  const place = describeOrigin(originAt(at.origin, path));
  const subject = at.object?.kind ? describeObject(at.object) : `${at.object?.schema} ${at.object?.name ?? ''}`.trim();
  const field = path.length > 0 ? ` ${formatPointer(path)}` : '';
  return `[${ruleId}] ${place}: ${subject}${field}${value === undefined ? '' : ` is ${show(value)}`}: ${message} ${fix}`;
}
