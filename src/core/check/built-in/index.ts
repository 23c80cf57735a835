import { ObjectSet } from '../../kube/object-set';
import { isCrd } from '../../kube/scope';
import { BundleContents } from '../../operator/model';
import { groupBy, oncePer } from '../../util/collections';
import { Finding, runRules } from '../finding';
import { Cluster, Problem, Rule } from '../rule';
import { Target } from '../target';
import type { Verdict, VerdictKind } from './verdicts';

/** The table of fields loads here, when the first object is judged. */
const verdictsOf = oncePer((cluster: Cluster): Verdict[] =>
  (require('./verdicts') as typeof import('./verdicts')).judgeObjects(cluster),
);

function builtInRule(id: string, kinds: readonly VerdictKind[], summary: string): Rule {
  return {
    id,
    severity: 'warning',
    errorUnder: 'kubernetes',
    summary,
    check: (cluster): Problem[] =>
      verdictsOf(cluster).flatMap(({ kind, ...problem }) => (kinds.includes(kind) ? [problem] : [])),
  };
}

export const BUILT_IN_RULES: readonly Rule[] = [
  builtInRule('built-in-api', ['api'], 'Kubernetes does not serve a kind at this apiVersion, or no longer does.'),
  builtInRule(
    'built-in-field',
    ['unknown', 'type'],
    'An object of a built-in kind has a field that the kind lacks, or a value of the wrong type.',
  ),
  builtInRule(
    'built-in-value',
    ['enum', 'value'],
    "An object of a built-in kind, or a deployment in a CSV, breaks one of the API server's rules for its values.",
  ),
  builtInRule(
    'built-in-list-key',
    ['key'],
    'A list repeats or lacks the key of an item, such as the name of a variable, which server-side apply refuses.',
  ),
  builtInRule('target-too-old', ['too-old'], "A CSV's minKubeVersion is above the target's version of Kubernetes."),
  {
    ...builtInRule('gated-field', ['gated'], 'The server drops a field, since its feature gate is off by default.'),
    errorUnder: undefined,
  },
  {
    ...builtInRule('target-unknown', ['beyond'], 'The target is a version of Kubernetes that the checks do not know.'),
    errorUnder: undefined,
  },
];

const BUILT_IN_IDS = new Set(BUILT_IN_RULES.map(({ id }) => id));

/** The rules that were there first see some of the same faults, and waivers name them. So they speak alone. */
export function withoutEchoes(findings: Finding[]): Finding[] {
  if (!findings.some(({ ruleId }) => BUILT_IN_IDS.has(ruleId))) return findings;
  const older = findings.filter(({ ruleId, path }) => !BUILT_IN_IDS.has(ruleId) && path?.length);
  const byObject = groupBy(older, ({ at }) => at.object);
  const echoes = ({ path = [], severity }: Finding, other: Finding): boolean =>
    (other.severity === 'error' || severity === 'warning') && other.path!.every((step, depth) => path[depth] === step);
  return findings.filter(
    (finding) =>
      !BUILT_IN_IDS.has(finding.ruleId) || !byObject.get(finding.at.object)?.some((one) => echoes(finding, one)),
  );
}

/** OLM creates these through its own typed clients, whatever their apiVersion says. */
const CONVERTED_BY_OLM = /^((Cluster)?Role(Binding)?|Service(Account)?|Secret|ConfigMap)$/;

/**
 * Adds to a bundle's findings what the target's server would say to the objects that OLM makes of it. OLM creates them
 * leniently, and the bundle's own rules look at the CSV's fields and at removed versions.
 */
export function withServerFindings(
  own: readonly Finding[],
  { csv, objects }: BundleContents,
  target: Target,
): Finding[] {
  const targetOf = (): Target => target;
  const cluster = { objects: new ObjectSet([csv, ...objects]), operands: [], nodePools: [], targetOf };
  // OLM and opm load a CRD into Go's types, and fail on a value that does not fit.
  const unloadable = new Set(
    verdictsOf(cluster).flatMap(({ kind, at, path }) => (kind === 'type' && isCrd(at.object) ? [path] : [])),
  );
  const added = runRules(BUILT_IN_RULES, cluster, targetOf).flatMap((finding): Finding[] => {
    const { ruleId, at } = finding;
    if (ruleId === 'built-in-list-key') return [];
    if (unloadable.has(finding.path)) return [{ ...finding, severity: 'error' }];
    if (ruleId === 'built-in-field') return at === csv ? [] : [{ ...finding, severity: 'warning' }];
    if (ruleId === 'built-in-api' && CONVERTED_BY_OLM.test(at.object.kind)) return [];
    return target.kubernetes || ruleId === 'built-in-value' ? [finding] : [];
  });
  return withoutEchoes([...own, ...added]);
}
