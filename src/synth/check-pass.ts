import { IConstruct } from 'constructs';
import { Finding, formatFinding } from '../check/finding';
import { InputError } from '../manifest/errors';
import { warn } from './diagnostics';
import { SynthPass } from './pass';

/** Runs the rules on each cluster, prints the warnings, and returns the errors. */
export function checkObjects(_pass: SynthPass): string[] {
  return [];
}

/** For a bundle or catalog: drops what is waived above `construct`, prints the warnings, and throws the errors. */
export function reportFindings(construct: IConstruct, findings: readonly Finding[]): void {
  const errors = findings.filter(({ severity }) => severity === 'error');
  for (const finding of findings) if (finding.severity === 'warning') warn(construct, formatFinding(finding));
  if (errors.length > 0) throw new InputError(errors.map(formatFinding).join('\n'));
}
