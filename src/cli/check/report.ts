import { describeSubject, Finding, formatFinding } from '../../core/check/finding';
import { formatPointer } from '../../core/util/json';
import { originAt } from '../../core/util/origin';
import { Inputs } from './inputs';

export function findingAsText(finding: Finding): string {
  return `${finding.severity}: ${formatFinding(finding)}`;
}

export function findingsAsJson(findings: readonly Finding[]): string {
  const entries = findings.map(({ ruleId, severity, at, path = [], value, message, fix }) => {
    const { file, line } = originAt(at.origin, path);
    return {
      ruleId,
      severity,
      file,
      line,
      object: describeSubject(at),
      path: formatPointer(path),
      value,
      message,
      fix,
    };
  });
  return JSON.stringify(entries, null, 2);
}

/** `Checked 14 objects and 1 bundle: 0 errors, 2 warnings, 1 waived.` */
export function summary(
  { clusters, malformed, bundleFolders, catalogs }: Inputs,
  findings: readonly Finding[],
  waived: number,
): string {
  const objects = clusters.reduce((sum, { length }) => sum + length, malformed.length);
  const checked = [
    objects > 0 && count(objects, 'object') + (clusters.length > 1 ? ` in ${count(clusters.length, 'cluster')}` : ''),
    bundleFolders.length > 0 && count(bundleFolders.length, 'bundle'),
    catalogs.length > 0 && count(catalogs.length, 'catalog'),
  ];
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const found = [count(errors, 'error'), count(findings.length - errors, 'warning'), waived > 0 && `${waived} waived`];
  return `Checked ${checked
    .filter(Boolean)
    .join(', ')
    .replace(/, (?!.*, )/, ' and ')}: ${found.filter(Boolean).join(', ')}.`;
}

function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
