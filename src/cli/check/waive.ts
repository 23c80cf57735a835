import { ruleIdFix } from '../../core/check/cluster';
import { Finding } from '../../core/check/finding';
import { EVERY_RULE, isWaivedByAnnotation } from '../../core/check/waivers';
import { show } from '../../core/util/errors';
import { VENDORS } from '../../core/vendors';
import { Arguments, UsageError } from '../command';

/** Reads `--waive`, and tells whether that or an annotation silences a finding. */
export function waiversIn(args: Arguments): (finding: Finding) => boolean {
  const ids = args.values('waive');
  for (const ruleId of ids) {
    const fix = ruleIdFix(ruleId, VENDORS);
    if (fix) throw new UsageError(`--waive is ${show(ruleId)}. ${fix}`);
  }
  return (finding) => ids.includes(EVERY_RULE) || ids.includes(finding.ruleId) || isWaivedByAnnotation(finding);
}
