import { describeObject, Sourced } from '../kube/object';
import { isInsideSecret } from '../kube/secrets';
import { oneLine, show } from '../util/errors';
import { compareText, formatPointer, Json } from '../util/json';
import { describeOrigin, Origin, originAt } from '../util/origin';
import { Problem, Rule, Severity } from './rule';
import { NO_TARGET, TargetFinder } from './target';

export interface Finding extends Omit<Problem, 'severity'> {
  readonly ruleId: string;
  readonly severity: Severity;
}

/** Every rule's problems, in a stable order. None carries a value from a Secret. */
export function runRules<Subject>(
  rules: readonly Rule<Subject>[],
  subject: Subject,
  targetOf: TargetFinder = () => NO_TARGET,
): Finding[] {
  const findings = rules.flatMap((rule) =>
    Array.from(rule.check(subject), (problem) => ({
      ...problem,
      ...(isInsideSecret(problem.at.object, problem.path ?? []) && { value: undefined }),
      ruleId: rule.id,
      severity: severityOf(problem, rule, targetOf),
    })),
  );
  return findings.sort((left, right) => compareOrigins(left.at.origin, right.at.origin));
}

function severityOf(problem: Problem, rule: Omit<Rule, 'check'>, targetOf: TargetFinder): Severity {
  if (problem.severity) return problem.severity;
  const part = problem.errorUnder ?? rule.errorUnder;
  if (!part) return rule.severity;
  return targetOf(problem.at)[part] ? 'error' : 'warning';
}

function compareOrigins(left: Origin, right: Origin): number {
  return (
    compareText(left.file ?? '', right.file ?? '') ||
    (left.line ?? 0) - (right.line ?? 0) ||
    compareText(left.constructPath ?? '', right.constructPath ?? '')
  );
}

/** `Deployment ops/search`, or `olm.channel stable` in a catalog. */
export function describeSubject({ object }: Sourced<Json>): string {
  if (object?.kind) return object.metadata ? describeObject(object) : String(object.kind);
  return `${object?.schema ?? 'document'} ${object?.name ?? ''}`.trim();
}

/** For naming the other end of a fault: `Deployment ops/search at prod/search`. */
export function describeSourced(entry: Sourced<Json>): string {
  return `${describeSubject(entry)} at ${describeOrigin(entry.origin)}`;
}

export function formatFinding({ ruleId, at, path = [], value, message, fix }: Finding): string {
  const place = describeOrigin(originAt(at.origin, path));
  const field = path.length > 0 ? ` ${formatPointer(path)}` : '';
  const shown = value === undefined ? '' : ` is ${show(value)}`;
  return oneLine(`[${ruleId}] ${place}: ${describeSubject(at)}${field}${shown}: ${message} ${fix}`);
}
