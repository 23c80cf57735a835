import { IConstruct } from 'constructs';
import { checkCluster } from '../../core/check/cluster';
import { Finding, formatFinding } from '../../core/check/finding';
import { Install } from '../../core/check/rule';
import { NO_TARGET, Target } from '../../core/check/target';
import { annotateWaiver, EVERY_RULE, isWaivedByAnnotation, partiesTo } from '../../core/check/waivers';
import { KubeObject } from '../../core/kube/object';
import { NodePool } from '../../core/kube/taints';
import { groupBy } from '../../core/util/collections';
import { InputError } from '../../core/util/errors';
import { VENDORS } from '../../core/vendors';
import { ConstructState } from '../cdk8s-adapter/state';
import { warn } from '../props/diagnostics';
import { clusterOf, Rendered, SynthPass } from './pass';

/** Runs the rules on each cluster, prints the warnings, and returns the errors. */
export function checkObjects({ root, clusters, isDraft }: SynthPass): string[] {
  // All that a draft needs of the rules is the annotations of waivers.
  if (isDraft && !namespaceWaivers.peek(root) && !root.node.findAll().some((one) => waivers.peek(one))) return [];
  const poolUses = groupBy(nodePools.peek(root) ?? [], ({ user }) => clusterOf(user));
  const implied = groupBy(namespaceWaivers.peek(root) ?? [], ({ user }) => clusterOf(user));
  const installers = groupBy(operatorInstalls.peek(root) ?? [], ({ user }) => clusterOf(user));
  return clusters.flatMap(({ scope, objects }) => {
    const usual = targetAbove(scope);
    const all = objects.map(({ construct }) => targetAbove(construct));
    const others = new Map<KubeObject, Target>();
    all.forEach((target, index) => target !== usual && others.set(objects[index].object, target));
    const findings = checkCluster(objects, VENDORS, {
      nodePools: poolUses.get(scope)?.map(({ pool }) => pool) ?? [],
      installs: installsAmong(objects, installers.get(scope) ?? []),
      installedCrds: [...new Set(all)].flatMap(({ crds }) => crds),
      targetOf: ({ object }) => others.get(object) ?? usual,
    });
    const standing = withoutWaived(findings, objects, implied.get(scope) ?? []);
    return isDraft ? [] : errorsAfterWarning(root, standing);
  });
}

/** An operator stands in a finding as its main workload, or as its first object where it runs nothing. */
function installsAmong(objects: readonly Rendered[], uses: readonly OperatorInstall[]): Install[] {
  if (uses.length === 0) return [];
  const byConstruct = new Map<IConstruct | undefined, Rendered>(objects.map((entry) => [entry.construct, entry]));
  return uses.flatMap(({ user, model }) => {
    const at = [user.node.defaultChild, ...user.node.findAll()].map((part) => byConstruct.get(part)).find(Boolean);
    return at ? [{ at, model }] : [];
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

/** On each construct that was given a target. */
export const targets = new ConstructState('target', (): Target => ({ ...NO_TARGET }));

/** The nearest target, from this construct up. */
export function targetAbove(construct: IConstruct): Target {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    const target = targets.peek(scope);
    if (target) return target;
  }
  return NO_TARGET;
}

/** On a construct, the reason for each rule id that it waives. */
export const waivers = new ConstructState('waivers', () => new Map<string, string>());

/** The reason of the nearest waiver of a rule, from this construct up. */
function waiverAbove(construct: IConstruct, ruleId: string): string | undefined {
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    const reasons = waivers.peek(scope);
    const reason = reasons?.get(ruleId) ?? reasons?.get(EVERY_RULE);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

/** A construct's word that something exists in a namespace of its cluster, which a rule would miss among the objects. */
export interface NamespaceWaiver {
  readonly user: IConstruct;
  readonly namespace: string | undefined;
  readonly ruleId: string;
  readonly reason: string;
}

/** Kept on the root. */
export const namespaceWaivers = new ConstructState('namespace-waivers', (): NamespaceWaiver[] => []);

export interface NodePoolUse {
  readonly user: IConstruct;
  readonly pool: NodePool;
}

/** Kept on the root: each use of a `NodeTarget`. */
export const nodePools = new ConstructState('node-pools', (): NodePoolUse[] => []);

interface OperatorInstall extends Pick<Install, 'model'> {
  readonly user: IConstruct;
}

/** Kept on the root: each `Operator`. */
export const operatorInstalls = new ConstructState('operator-installs', (): OperatorInstall[] => []);
