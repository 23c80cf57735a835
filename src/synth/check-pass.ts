import { IConstruct } from 'constructs';
import { checkCluster } from '../check/cluster';
import { Finding, formatFinding } from '../check/finding';
import { annotateWaiver, isWaivedByAnnotation, partiesTo } from '../check/waivers';
import { InputError } from '../manifest/errors';
import { groupBy } from '../manifest/group-by';
import { VENDORS } from '../vendors';
import { NamespaceWaiver, namespaceWaivers, waiverAbove } from './check-waivers';
import { warn } from './diagnostics';
import { nodePools } from './node-pools';
import { clusterOf, Rendered, SynthPass } from './pass';

/** Runs the rules on each cluster, prints the warnings, and returns the errors. */
export function checkObjects({ root, clusters }: SynthPass): string[] {
  const poolUses = groupBy(nodePools.peek(root) ?? [], ({ user }) => clusterOf(user));
  const implied = groupBy(namespaceWaivers.peek(root) ?? [], ({ user }) => clusterOf(user));
  return clusters.flatMap(({ scope, objects }) => {
    const findings = checkCluster(objects, VENDORS, { nodePools: poolUses.get(scope)?.map(({ pool }) => pool) ?? [] });
    return errorsAfterWarning(root, withoutWaived(findings, objects, implied.get(scope) ?? []));
  });
}

/** For a bundle or catalog: drops what is waived above `construct`, prints the warnings, and throws the errors. */
export function reportFindings(construct: IConstruct, findings: readonly Finding[]): void {
  const standing = findings.filter(({ ruleId }) => waiverAbove(construct, ruleId) === undefined);
  const errors = errorsAfterWarning(construct, standing);
  if (errors.length > 0) throw new InputError(errors.join('\n'));
}

/** Each waiver that silences a finding is written on its object, so that the `check` command agrees. */
function withoutWaived(
  findings: readonly Finding[],
  objects: readonly Rendered[],
  implied: readonly NamespaceWaiver[],
): Finding[] {
  if (findings.length === 0) return [];
  const constructs = new Map(objects.map(({ object, construct }) => [object, construct]));
  const impliedReasons = new Map(implied.map(({ namespace, ruleId, reason }) => [`${namespace}/${ruleId}`, reason]));
  return findings.filter((finding) => {
    for (const { object } of partiesTo(finding)) {
      const construct = constructs.get(object);
      if (!construct) continue;
      const reason =
        waiverAbove(construct, finding.ruleId) ?? impliedReasons.get(`${object.metadata.namespace}/${finding.ruleId}`);
      if (reason === undefined) continue;
      annotateWaiver(object, finding.ruleId, reason);
      return false;
    }
    return !isWaivedByAnnotation(finding);
  });
}

function errorsAfterWarning(scope: IConstruct, findings: readonly Finding[]): string[] {
  for (const finding of findings) if (finding.severity === 'warning') warn(scope, formatFinding(finding));
  return findings.filter(({ severity }) => severity === 'error').map(formatFinding);
}
